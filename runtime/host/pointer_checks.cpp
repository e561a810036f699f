#include "host/pointer_checks.hpp"

#include <algorithm>
#include <clk/detail/host_checks.hpp>
#include <utility>

#include "core/host_ranges.hpp"
#include "host/fiber_stacks.hpp"

// AddressSanitizer may keep local variables away from the stack.
extern "C" [[gnu::weak]] void* __asan_get_current_fake_stack();
extern "C" [[gnu::weak]] void* __asan_addr_is_in_fake_stack(void* stack, void* address,
                                                            void** first, void** last);

namespace clk::detail {
namespace {

std::uintptr_t number_of(const volatile void* address) {
  return reinterpret_cast<std::uintptr_t>(address);
}

struct running_piece {
  const pointer_checks* checks = nullptr;
  std::uintptr_t stack_top = 0;
  checks::known_array* arrays = nullptr;
};

thread_local constinit running_piece running;

bool is_private(std::uintptr_t address) {
  if (__asan_get_current_fake_stack != nullptr &&
      __asan_addr_is_in_fake_stack(__asan_get_current_fake_stack(), pointer_to(address), nullptr,
                                   nullptr) != nullptr)
    return true;
  const std::uintptr_t frame = number_of(__builtin_frame_address(0));
  return address - frame <
         (running.checks->has_groups ? fiber_stack_size : running.stack_top - frame);
}

/// The first known array that passes the test; else one with no memory.
template <class Test>
host_extent known_array_where(const Test& test) {
  for (const checks::known_array* each = running.arrays; each != nullptr; each = each->next) {
    const host_extent array{number_of(each->first), each->bytes, each->element_bytes};
    if (test(array)) return array;
  }
  return {};
}

[[noreturn]] void fail(const host_extent& extent, std::uintptr_t address, std::size_t size,
                       const checks::place& where) {
  const auto offset = static_cast<std::int64_t>(address - extent.first);
  const auto stride = static_cast<std::int64_t>(extent.element_bytes);
  const std::int64_t index =
      (offset < 0 ? offset - stride + 1 : offset + static_cast<std::int64_t>(size) - 1) / stride;
  throw_bad_index(index, true, extent.bytes / extent.element_bytes, where.file, where.line,
                  where.unwinds);
}

}  // namespace

pointer_checks::pointer_checks(const launch_request& request)
    : has_groups(request.shape.has_groups) {
  if (request.desc.pointer_sites.empty()) return;
  const std::vector<host_extent> arguments = argument_places(request);
  for (const pointer_site& written : request.desc.pointer_sites) {
    site& added = sites.emplace_back(site{written, {}});
    for (std::size_t i = 0; i < std::min<std::size_t>(arguments.size(), 64); ++i) {
      if ((written.arguments >> i & 1) != 0) added.extents.push_back(arguments[i]);
    }
  }
}

pointer_checks::scope::scope(const pointer_checks& checks) {
  running = {&checks, number_of(__builtin_frame_address(0))};
}

pointer_checks::scope::~scope() { running = {}; }

void checks::known_array::list() noexcept {
  next = std::exchange(running.arrays, this);
  is_listed = true;
}

/// The items of a group take turns, so it need not be the latest.
void checks::known_array::unlist() noexcept {
  known_array** link = &running.arrays;
  while (*link != nullptr && *link != this) link = &(*link)->next;
  if (*link == this) *link = next;
}

/// It fails only what is sure to be wrong. The host may have copies of variables where a device has
/// none, so a private address is wrong only if it is seen to come from a known array.
void checks::check_bytes(const volatile void* first, size_type bytes, const volatile void* anchor,
                         const place& where) {
  const std::vector<pointer_checks::site>& sites = running.checks->sites;
  const auto site = std::ranges::lower_bound(
      sites, where.site, {}, [](const pointer_checks::site& each) { return each.written.number; });
  if (site == sites.end() || site->written.number != where.site) return;
  const std::uintptr_t address = number_of(first);
  const auto holds_it = [&](const host_extent& each) { return each.holds(address, bytes); };
  if (std::ranges::any_of(site->extents, holds_it)) return;

  const auto holds_anchor = [&](const host_extent& each) {
    return each.holds(number_of(anchor), 1);
  };
  const auto source = std::ranges::find_if(site->extents, holds_anchor);
  if (source != site->extents.end()) fail(*source, address, bytes, where);
  if (const host_extent array = known_array_where(holds_anchor); array.first != 0) {
    if (!holds_it(array)) fail(array, address, bytes, where);
    return;
  }
  if (site->written.has_other_memory || known_array_where(holds_it).first != 0) return;
  const host_extent ended = known_array_where(
      [&](const host_extent& each) { return each.first + each.bytes == address; });
  if (ended.first != 0 && !site->written.has_other_private) fail(ended, address, bytes, where);
  if (site->extents.empty() || is_private(address)) return;
  const auto distance = [&](const host_extent& each) {
    return address < each.first ? each.first - address : address + bytes - each.first - each.bytes;
  };
  fail(std::ranges::min(site->extents, {}, distance), address, bytes, where);
}

}  // namespace clk::detail
