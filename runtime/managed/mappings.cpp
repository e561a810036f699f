#include "managed/mappings.hpp"

#include <link.h>
#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <ranges>
#include <sstream>
#include <string>

#include "core/host_ranges.hpp"
#include "core/storage.hpp"
#include "managed/arena.hpp"
#include "managed/declared_objects.hpp"
#include "managed/glibc_chunks.hpp"
#include "support/own_allocations.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" [[gnu::weak]] const char* __asan_locate_address(void* address, char* name,
                                                           std::size_t name_size, void** first,
                                                           std::size_t* bytes);

namespace clk::detail::heap {
namespace {

interval own_stack() {
  static thread_local const interval stack = [] {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return interval{};
    void* first = nullptr;
    std::size_t bytes = 0;
    pthread_attr_getstack(&attributes, &first, &bytes);
    pthread_attr_destroy(&attributes);
    return interval{number_of(first), number_of(first) + bytes};
  }();
  return stack;
}

interval buffer_around(std::uintptr_t address) {
  const std::shared_ptr<storage> buffer = storage::containing(pointer_to(address));
  if (buffer == nullptr) return {};
  return {number_of(buffer->host), number_of(buffer->host) + buffer->size()};
}

/// AddressSanitizer forbids the bytes between objects, and knows where each is.
interval sanitized_object(std::uintptr_t address) {
  void* first = nullptr;
  std::size_t bytes = 0;
  __asan_locate_address(pointer_to(address), nullptr, 0, &first, &bytes);
  const interval object{number_of(first), number_of(first) + bytes};
  return holds(object, address) || address == object.end ? object : interval{};
}

/// Reading a device's registers, or the kernel's own pages, may do anything.
bool is_memory(const std::string& permissions, const std::string& name) {
  const bool is_device =
      name.starts_with("/dev/") && !name.starts_with("/dev/shm/") && !name.starts_with("/dev/zero");
  return permissions.starts_with('r') && !is_device && !name.starts_with("[v");
}

/// A mapping may go on past the end of its file, and reading that part ends the process.
interval readable_part(interval mapping) {
  const auto is_readable = [&](std::size_t page) {
    return madvise(pointer_to(mapping.begin + page * page_bytes), 1, MADV_POPULATE_READ) == 0 ||
           errno != EFAULT;
  };
  const std::size_t count = mapping.size() / page_bytes;
  if (is_readable(count - 1)) return mapping;
  const auto pages = std::views::iota(std::size_t{0}, count);
  return {mapping.begin,
          mapping.begin + *std::ranges::partition_point(pages, is_readable) * page_bytes};
}

}  // namespace

interval segment_around(std::uintptr_t address) {
  interval found{address, address};
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t, void* passed) {
        interval& wanted = *static_cast<interval*>(passed);
        for (const ElfW(Phdr) & header : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
          const std::uintptr_t first = object->dlpi_addr + header.p_vaddr;
          if (header.p_type == PT_LOAD && wanted.begin - first < header.p_memsz) {
            wanted = {first, first + header.p_memsz};
            return 1;
          }
        }
        return 0;
      },
      &found);
  return found;
}

interval mappings::listed_around(std::uintptr_t address) {
  if (!listed_) {
    listed_.emplace();
    std::ifstream file("/proc/self/maps");
    std::string previous;
    for (std::string line; std::getline(file, line);) {
      interval addresses;
      char dash = 0;
      std::string permissions;
      std::string unused;
      std::string name;
      std::istringstream(line) >> std::hex >> addresses.begin >> dash >> addresses.end >>
          permissions >> unused >> unused >> unused >> name;
      if (!is_memory(permissions, name)) continue;
      // Advice and locks split one mapping into several.
      const bool continues = !listed_->empty() && listed_->back().end == addresses.begin &&
                             previous == permissions + name;
      continues ? void(listed_->back().end = addresses.end) : listed_->push_back(addresses);
      previous = permissions + name;
    }
  }
  const auto found = std::ranges::upper_bound(*listed_, address, {}, &interval::end);
  if (found == listed_->end() || !holds(*found, address)) return {};
  const auto has_it = [&](interval piece) { return holds(piece, address); };
  if (const auto known = std::ranges::find_if(found_, has_it); known != found_.end()) return *known;
  interval piece = readable_part(*found);
  if (arena.bytes == 0 && has_it(piece))
    piece = is_close_ ? chunk_around(piece, address) : chunks_around(piece, address);
  return has_it(piece) ? found_.emplace_back(piece) : interval{};
}

interval mappings::around(std::uintptr_t address) {
  constexpr std::uintptr_t highest = std::uintptr_t{1} << 56;
  if (address < null_bytes || address >= highest) return {};
  const own_allocations scope;
  if (const interval buffer = buffer_around(address); !buffer.empty()) return buffer;
  if (const interval buffer = buffer_around(address - 1); !buffer.empty()) return buffer;
  if (__asan_locate_address != nullptr) {
    if (const interval object = sanitized_object(address); !object.empty()) return object;
  }
  if (const interval variable = variable_around(address); !variable.empty()) return variable;
  if (holds(own_stack(), address))
    return holds(live_part(own_stack()), address) ? own_stack() : interval{};
  if (const interval segment = segment_around(address); !segment.empty()) return segment;
  // At the start of a page, it may instead be the start of a mapping.
  if (const interval ending = segment_around(address - 1);
      !ending.empty() && address % page_bytes != 0)
    return ending;
  interval mapping = listed_around(address);
  if (mapping.empty()) mapping = listed_around(address - 1);
  const interval reserved = reserved_addresses();
  if (holds(reserved, address)) return {};
  if (mapping.overlaps(reserved))
    (address < reserved.begin ? mapping.end : mapping.begin) =
        address < reserved.begin ? reserved.begin : reserved.end;
  return mapping;
}

interval mappings::closely_around(std::uintptr_t address) {
  mappings once;
  once.is_close_ = true;
  return once.around(address);
}

interval live_part(interval mapping) {
  const std::uintptr_t frame = number_of(__builtin_frame_address(0));
  return holds(mapping, frame) && mapping.end == own_stack().end ? interval{frame, mapping.end}
                                                                 : mapping;
}

}  // namespace clk::detail::heap
