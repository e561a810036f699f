#include "host/pointer_checks.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <clk/detail/host_checks.hpp>
#include <optional>
#include <utility>

#include "core/host_ranges.hpp"
#include "core/managed_memory.hpp"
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
  pointer_checks::scope* known = nullptr;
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

/// The first of the site's arguments and the known arrays that passes the test.
template <class Test>
std::optional<host_extent> extent_where(const pointer_checks::site& site, const Test& test) {
  if (const auto found = std::ranges::find_if(site.extents, test); found != site.extents.end())
    return *found;
  for (const checks::known_array* each = running.arrays; each != nullptr; each = each->next) {
    host_extent array{number_of(each->first), each->bytes, each->element_bytes};
    // A whole struct does not excuse a pointer that has left one of its members.
    const bool counts =
        site.members.empty() || site.written.has_copies || array.element_bytes != array.bytes;
    if (counts && test(array)) return array;
  }
  for (const pointer_checks::scope::table& each : running.known->tables) {
    if (test(each.extent)) return each.extent;
  }
  return std::nullopt;
}

const host_extent* range_holding(std::uintptr_t address) {
  const auto found = std::ranges::find_if(
      running.checks->arguments, [&](const host_extent& each) { return each.holds(address, 1); });
  return found != running.checks->arguments.end() ? &*found : nullptr;
}

/// How far the element that holds the address is from the first of its range; 0 outside ranges.
std::size_t element_offset(const host_extent* range, std::uintptr_t address) {
  return range != nullptr ? (address - range->first) / range->element_bytes * range->element_bytes
                          : 0;
}

/// One of the site's member arrays that holds the byte.
std::optional<host_extent> member_holding(const pointer_checks::site& site,
                                          std::uintptr_t address) {
  if (site.members.empty()) return std::nullopt;
  const std::size_t offset = element_offset(range_holding(address), address);
  const auto& members = running.known->members;
  for (const std::uint64_t key : site.members) {
    const auto next = members.upper_bound({key, address - offset});
    if (next == members.begin() || std::prev(next)->first.first != key) continue;
    host_extent array = std::prev(next)->second;
    array.first += offset;
    if (array.holds(address, 1)) return array;
  }
  return std::nullopt;
}

/// The member array that a pointer is in, or has only just left.
std::optional<host_extent> member_near(const pointer_checks::site& site, std::uintptr_t address,
                                       std::size_t step) {
  constexpr std::size_t most_steps = 16;
  for (std::size_t gap = 0; gap <= most_steps * step; gap += std::max<std::size_t>(step, 1)) {
    if (auto before = member_holding(site, address - gap)) return before;
    if (auto after = member_holding(site, address + gap)) return after;
  }
  return std::nullopt;
}

/// Whether the site may lead to memory like this that is not known.
bool may_be_unknown(const pointer_checks::site& site, std::uintptr_t address) {
  const auto is_remembered = [](std::uint64_t key) {
    return std::ranges::count(running.known->tables, key, &pointer_checks::scope::table::key) != 0;
  };
  return site.written.has_other_memory ||
         (is_private(address) ? site.written.has_other_private
                              : !std::ranges::all_of(site.tables, is_remembered));
}

void note_passed(const pointer_checks::site& site, const host_extent& extent) {
  const std::uint64_t number = site.written.number;
  checks::passed_extents[number % checks::passed_extent::count] = {number, extent.first,
                                                                   extent.bytes};
}

/// Under MANAGED, the allocation that an access has left. One at address 0 stands for null.
std::optional<host_extent> allocation_left(const pointer_checks::site& site, std::uintptr_t address,
                                           std::size_t bytes, std::uintptr_t anchor) {
  const managed_memory* const memory = managed;
  if (anchor == 0) anchor = address;
  if (anchor < null_bytes) return host_extent{};
  interval whole = memory->allocation_of(anchor);
  if (whole.begin == 0) whole = running.checks->other_objects->around(anchor);
  if (whole.begin == 0) return std::nullopt;
  host_extent extent{whole.begin, whole.size(), std::max<std::size_t>(bytes, 1)};
  if (!extent.holds(address, bytes)) return extent;
  // The site's own extents may be parts of it, with closer bounds.
  if (site.extents.empty() && site.tables.empty() && site.members.empty())
    note_passed(site, extent);
  return std::nullopt;
}

/// The site's range that an access has left by either end, unless the site's other memory could
/// adjoin it there: another argument, a variable, a constant of the program, or a dropped capture.
std::optional<host_extent> range_adjoining(const pointer_checks::site& site, std::uintptr_t address,
                                           std::uintptr_t anchor) {
  const auto found = std::ranges::find_if(site.extents, [&](const host_extent& each) {
    return !each.is_value && (each.first + each.bytes == address || each.first == anchor);
  });
  Dl_info in_program{};
  if (found == site.extents.end() || site.written.has_dropped_captures || is_private(address) ||
      range_holding(address) != nullptr || dladdr(pointer_to(address), &in_program) != 0)
    return std::nullopt;
  return *found;
}

/// The memory that an access has left, if it is sure to be wrong.
std::optional<host_extent> extent_left(std::uintptr_t address, std::size_t bytes,
                                       std::uintptr_t anchor, const checks::place& where) {
  const std::vector<pointer_checks::site>& sites = running.checks->sites;
  const auto site = std::ranges::lower_bound(
      sites, where.site, {}, [](const pointer_checks::site& each) { return each.written.number; });
  if (site == sites.end() || site->written.number != where.site) return std::nullopt;
  const auto holds_it = [&](const host_extent& each) { return each.holds(address, bytes); };
  if (const auto own = std::ranges::find_if(site->extents, holds_it); own != site->extents.end()) {
    note_passed(*site, *own);
    return std::nullopt;
  }

  // The start of one array may also be the end of another.
  const auto holds_both = [&](const host_extent& each) {
    return holds_it(each) && each.holds(anchor, 0);
  };
  if (extent_where(*site, holds_both)) return std::nullopt;
  const bool is_doubtful = may_be_unknown(*site, address);
  if (const auto member = member_holding(*site, address); member && holds_it(*member))
    return is_doubtful || member->holds(anchor, 0) ? std::nullopt : member_holding(*site, anchor);
  const auto holds_anchor = [&](const host_extent& each) {
    return each.holds(anchor, 1) && (!is_doubtful || each.first != anchor || address >= anchor);
  };
  if (auto source = extent_where(*site, holds_anchor)) return source;
  if (site->written.has_other_memory)
    return managed != nullptr ? allocation_left(*site, address, bytes, anchor)
                              : range_adjoining(*site, address, anchor);
  if (is_doubtful || extent_where(*site, holds_it)) return std::nullopt;
  if (auto member = member_near(*site, anchor != 0 ? anchor : address, bytes)) return member;
  if (!site->members.empty()) return std::nullopt;  // one may have been reached without its name

  const auto gap_to = [&](const host_extent& each) {
    return address < each.first ? each.first - address : address + bytes - each.first - each.bytes;
  };
  std::optional<host_extent> nearest;
  extent_where(*site, [&](const host_extent& each) {
    if (!nearest || gap_to(each) < gap_to(*nearest)) nearest = each;
    return false;
  });
  // A device drops a read whose value goes unused, so the site may lack that argument.
  const bool may_be_valid = (site->written.has_copies && is_private(address)) ||
                            range_holding(anchor != 0 ? anchor : address) != nullptr;
  return may_be_valid && nearest && nearest->first + nearest->bytes != address ? std::nullopt
                                                                               : nearest;
}

[[noreturn]] void fail(const host_extent& extent, std::uintptr_t address, std::size_t size,
                       const checks::place& where) {
  if (extent.first == 0 && managed != nullptr)
    throw_bad_index(null_pointer_index, true, 0, where.file, where.line, where.unwinds);
  const auto offset = static_cast<std::int64_t>(address - extent.first);
  // A captured array crosses as one object.
  const bool is_whole =
      extent.is_value || (extent.count == 1 && size < extent.bytes && extent.bytes % size == 0);
  const auto stride =
      static_cast<std::int64_t>(is_whole ? std::min(size, extent.bytes) : extent.element_bytes);
  const std::int64_t index =
      (offset < 0 ? offset - stride + 1 : offset + static_cast<std::int64_t>(size) - 1) / stride;
  throw_bad_index(index, true, extent.bytes / stride, where.file, where.line, where.unwinds);
}

}  // namespace

[[gnu::tls_model(
    "initial-exec")]] constinit thread_local checks::passed_extent* checks::passed_extents =
    nullptr;

pointer_checks::pointer_checks(const launch_request& request)
    : has_groups(request.shape.has_groups) {
  if (request.desc.pointer_sites.empty()) return;
  const managed_memory* const memory = managed;
  if (memory != nullptr &&
      std::ranges::any_of(request.desc.pointer_sites, &pointer_site::has_other_memory))
    other_objects = memory->other_objects();
  arguments = argument_places(request);
  for (const pointer_site& written : request.desc.pointer_sites) {
    if (sites.empty() || sites.back().written.number != written.number) {
      site& added = sites.emplace_back(site{written, {}, {}, {}});
      for (std::size_t i = 0; i < std::min<std::size_t>(arguments.size(), 64); ++i) {
        if ((written.arguments >> i & 1) != 0) added.extents.push_back(arguments[i]);
      }
    }
    if (written.table != 0)
      (written.is_member ? sites.back().members : sites.back().tables).push_back(written.table);
  }
}

pointer_checks::scope::scope(const pointer_checks& checks) {
  running = {&checks, number_of(__builtin_frame_address(0)), this};
  checks::passed_extents = passed.data();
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

void checks::remember(const volatile void* first, size_type bytes, size_type element_bytes,
                      unsigned long long key) {
  const auto is_it = [&](const pointer_checks::scope::table& each) {
    return each.extent.first == number_of(first) && each.extent.bytes == bytes;
  };
  if (std::ranges::none_of(running.known->tables, is_it))
    running.known->tables.push_back({{number_of(first), bytes, element_bytes}, key});
}

void checks::remember_member(const volatile void* first, size_type bytes, size_type element_bytes,
                             unsigned long long key) {
  std::uintptr_t address = number_of(first);
  const host_extent* range = range_holding(address);
  address -= element_offset(range, address);
  // Devices check neither of these, and there could be no end of them.
  const managed_memory* const memory = managed;
  if (range != nullptr
          ? address + bytes > range->first + range->element_bytes
          : memory != nullptr && !is_private(address) && memory->allocation_of(address).begin != 0)
    return;
  running.known->members.insert_or_assign({key, address},
                                          host_extent{address, bytes, element_bytes});
}

bool checks::are_in_range(const volatile void* first, size_type bytes, const place& where) {
  return !extent_left(number_of(first), bytes, number_of(first), where);
}

void checks::check_bytes_anew(const volatile void* first, size_type bytes,
                              const volatile void* anchor, place where) {
  if (const auto extent = extent_left(number_of(first), bytes, number_of(anchor), where))
    fail(*extent, number_of(first), bytes, where);
}

}  // namespace clk::detail
