// Fills in a kernel's first parameter.
#pragma once

#include <array>
#include <clk/detail/abi.hpp>
#include <clk/detail/launch_layout.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "opencl/program.hpp"
#include "support/arithmetic.hpp"
#include "support/box.hpp"

namespace clk::detail::opencl {

/// Drivers copy it at each launch. Past 64 bytes, PoCL's threads also compete for the allocator's
/// lock.
class launch_parameter {
 public:
  /// More than fit in 32 KiB of parameters, so that the device's own limit comes first.
  static constexpr std::uint32_t most_ranges = 1700;

  static std::size_t bytes_for(const variant& built) { return layout(built).bytes; }

  explicit launch_parameter(const variant& built) : at_(built) {
    std::memset(bytes_.data() + at_.bytes - 8, 0, 8);  // any padding
    set_range(0, 0, 0);                                // which a kernel without ranges has too
  }

  [[nodiscard]] const void* data() const { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const { return at_.bytes; }

  void set_range(std::size_t position, std::uint64_t offset, std::uint64_t count) {
    put(launch_field::offsets, position, offset);
    put(launch_field::sizes, position, count);
  }

  void set_own_element(const own_element& where) {
    put(launch_field::own, 0, where.first);
    for (std::size_t d = 0; d < where.strides.size(); ++d)
      put(launch_field::own, 1 + d, where.strides[d]);
  }

  void set_fault_slot(std::uint64_t slot) { put(launch_field::fault_slot, 0, slot); }

  void set_indexes(const box& indexes, const std::array<std::uint64_t, 3>& chunk) {
    for (std::size_t d = 0; d < at_.rank; ++d) {
      put(launch_field::begin, d, indexes.begin[d]);
      put(launch_field::end, d, indexes.end[d]);
      put(launch_field::chunk, d, chunk[d]);
    }
  }

 private:
  struct layout {
    explicit layout(const variant& built)
        : rank(built.dimensions()), count_size(built.narrow_counts ? 4 : 8) {
      const std::array<std::size_t, 4> lengths{1, built.ranges != 0 ? built.ranges : 1, rank,
                                               built.needs(needs::large_outputs) ? 4U : 0U};
      for (std::size_t i = 0; i < launch_members.size(); ++i) {
        const launch_member& member = launch_members[i];
        offsets[i] = bytes;
        bytes += lengths[static_cast<int>(member.elements)] * (member.is_count ? count_size : 8);
      }
      bytes = next_multiple(bytes, 8);
    }

    std::size_t rank;
    std::size_t count_size;
    std::size_t bytes = 0;
    std::array<std::size_t, launch_members.size()> offsets{};
  };

  void put(launch_field field, std::size_t position, std::uint64_t value) {
    const auto number = static_cast<std::size_t>(field);
    std::byte* const first = bytes_.data() + at_.offsets[number];
    if (launch_members[number].is_count && at_.count_size == 4) {
      const auto narrow = static_cast<std::uint32_t>(value);
      std::memcpy(first + 4 * position, &narrow, 4);
    } else {
      std::memcpy(first + 8 * position, &value, 8);
    }
  }

  layout at_;
  std::array<std::byte, (2 * most_ranges + 10) * 8 + sizeof(own_element)> bytes_;
};

}  // namespace clk::detail::opencl
