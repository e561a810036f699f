#include "managed/declared_objects.hpp"

#include <link.h>

#include <clk/detail/declared_array.hpp>
#include <cstring>
#include <fstream>
#include <mutex>
#include <string_view>

#include "core/storage.hpp"
#include "managed/arena.hpp"
#include "support/own_allocations.hpp"
#include "support/process.hpp"

namespace clk::detail {
namespace heap {
namespace {

template <class Element>
std::vector<Element> read_from(std::ifstream& file, std::size_t offset, std::size_t bytes) {
  std::vector<Element> elements(file ? bytes / sizeof(Element) : 0);
  file.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(elements.data()),
            static_cast<std::streamsize>(elements.size() * sizeof(Element)));
  return file ? elements : std::vector<Element>();
}

/// A program may treat a section of its own naming as one array.
bool is_ordinary(std::string_view section) {
  return section.starts_with(".data") || section.starts_with(".bss") ||
         section.starts_with(".rodata");
}

std::vector<interval> symbols_of_program() {
  dl_phdr_info program{};
  dl_iterate_phdr(
      [](dl_phdr_info* first, std::size_t, void* result) {
        *static_cast<dl_phdr_info*>(result) = *first;
        return 1;
      },
      &program);
  std::ifstream file("/proc/self/exe", std::ios::binary);
  ElfW(Ehdr) header{};
  file.read(reinterpret_cast<char*>(&header), sizeof header);
  // That file is the loader if the program was its argument.
  const std::size_t bytes = program.dlpi_phnum * sizeof(ElfW(Phdr));
  const auto segments = read_from<char>(file, header.e_phoff, bytes);
  const auto sections =
      read_from<ElfW(Shdr)>(file, header.e_shoff, header.e_shnum * sizeof(ElfW(Shdr)));
  const auto table = std::ranges::find(sections, SHT_SYMTAB, &ElfW(Shdr)::sh_type);
  if (table == sections.end() || header.e_shstrndx >= sections.size() ||
      std::memcmp(segments.data(), program.dlpi_phdr, bytes) != 0)
    return {};
  const ElfW(Shdr) & name_section = sections[header.e_shstrndx];
  const auto names = read_from<char>(file, name_section.sh_offset, name_section.sh_size);
  std::vector<interval> found;
  for (const ElfW(Sym) & symbol : read_from<ElfW(Sym)>(file, table->sh_offset, table->sh_size)) {
    const std::uintptr_t first = program.dlpi_addr + symbol.st_value;
    if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size != 0 &&
        symbol.st_shndx < sections.size() && is_ordinary(&names[sections[symbol.st_shndx].sh_name]))
      found.push_back({first, first + symbol.st_size});
  }
  return found;
}

/// Those that overlap become one.
known_objects in_order(std::vector<interval> objects) {
  std::ranges::sort(objects, {}, &interval::begin);
  std::vector<interval> merged;
  for (const interval each : objects) {
    if (merged.empty() || merged.back().end <= each.begin) merged.push_back(each);
    merged.back().end = std::max(merged.back().end, each.end);
  }
  return {std::move(merged)};
}

const known_objects& static_variables() {
  static const auto& variables = *new known_objects(in_order(symbols_of_program()));
  return variables;
}

struct object_registry {
  std::mutex mutex;
  known_objects locals;
  std::vector<interval> last_changing;  // of which `last` was made
  std::shared_ptr<const known_objects> last;
};

/// Any others there are dead: `longjmp` skips their destructors.
void replace_locals(interval addresses, std::span<const interval> replacement) {
  if (addresses.empty() || arena.holds(addresses.begin) || lost_threads_in_fork()) return;
  const own_allocations scope;
  auto& registry = immortal<object_registry>();
  const std::scoped_lock lock(registry.mutex);
  std::vector<interval>& locals = registry.locals.in_order;
  std::erase_if(locals, [&](interval each) { return each.overlaps(addresses); });
  locals.insert(std::ranges::upper_bound(locals, addresses.begin, {}, &interval::begin),
                replacement.begin(), replacement.end());
}

}  // namespace

interval variable_around(std::uintptr_t address) {
  if (lost_threads_in_fork()) return {};
  const own_allocations scope;
  auto& registry = immortal<object_registry>();
  const std::scoped_lock lock(registry.mutex);
  const interval local = registry.locals.around(address);
  return local.empty() ? static_variables().around(address) : local;
}

std::shared_ptr<const known_objects> all_known_objects() {
  const own_allocations scope;
  if (lost_threads_in_fork()) return std::make_shared<known_objects>();
  std::vector<interval> changing;
  for (const std::shared_ptr<storage>& buffer : storage::overlapping({0, SIZE_MAX}))
    changing.push_back({number_of(buffer->host), number_of(buffer->host) + buffer->size()});
  std::erase_if(changing, [](interval each) { return each.empty() || arena.holds(each.begin); });
  auto& registry = immortal<object_registry>();
  const std::scoped_lock lock(registry.mutex);
  std::ranges::copy(registry.locals.in_order, std::back_inserter(changing));
  if (registry.last == nullptr || changing != registry.last_changing) {
    registry.last_changing = changing;
    std::ranges::copy(static_variables().in_order, std::back_inserter(changing));
    registry.last = std::make_shared<known_objects>(in_order(std::move(changing)));
  }
  return registry.last;
}

}  // namespace heap

void declared_array::announce(bool is_alive) const noexcept {
  const auto address = reinterpret_cast<std::uintptr_t>(first_);
  const interval whole{address, address + bytes_};
  heap::replace_locals(whole, {&whole, is_alive ? 1U : 0U});
}

}  // namespace clk::detail
