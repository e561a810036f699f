#include "host/changes.hpp"

#include <cstdint>
#include <cstring>

#include "host/parallel.hpp"

namespace clk::detail::host {
namespace {

template <class Unit>
bool differs(const std::byte* before, const std::byte* after) {
  return std::memcmp(before, after, sizeof(Unit)) != 0;
}

/// Most runs have changed everywhere or nowhere, which a vectorised count can tell.
template <class Unit>
void copy_changed_units(std::byte* to, const std::byte* before, const std::byte* after,
                        std::size_t bytes) {
  constexpr std::size_t run = 256;
  const auto one_by_one = [&](std::size_t first, std::size_t last) {
    for (std::size_t at = first; at < last; at += sizeof(Unit)) {
      if (differs<Unit>(before + at, after + at)) std::memcpy(to + at, after + at, sizeof(Unit));
    }
  };
  std::size_t done = 0;
  for (; done + run <= bytes; done += run) {
    unsigned changed = 0;
#pragma omp simd reduction(+ : changed)
    for (std::size_t at = 0; at < run; at += sizeof(Unit)) {
      Unit old_value;
      Unit new_value;
      std::memcpy(&old_value, before + done + at, sizeof(Unit));
      std::memcpy(&new_value, after + done + at, sizeof(Unit));
      changed += old_value != new_value;
    }
    if (changed == run / sizeof(Unit)) {
      std::memcpy(to + done, after + done, run);
    } else if (changed != 0) {
      one_by_one(done, done + run);
    }
  }
  one_by_one(done, bytes);
}

}  // namespace

void copy_changes(std::byte* to, const std::byte* before, const std::byte* after, std::size_t bytes,
                  std::size_t unit) {
  const auto copy = unit == 8   ? copy_changed_units<std::uint64_t>
                    : unit == 4 ? copy_changed_units<std::uint32_t>
                    : unit == 2 ? copy_changed_units<std::uint16_t>
                                : copy_changed_units<std::uint8_t>;
  for_each_piece(bytes, memory_piece(bytes, 4096), [&](std::uint64_t first, std::uint64_t last) {
    copy(to + first, before + first, after + first, last - first);
  });
}

}  // namespace clk::detail::host
