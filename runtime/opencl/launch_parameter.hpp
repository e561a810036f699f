// A kernel's first parameter: `clk_launch` in the prelude's launch.cl.
#pragma once

#include <array>
#include <clk/detail/abi.hpp>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "opencl/program.hpp"
#include "support/arithmetic.hpp"
#include "support/box.hpp"

namespace clk::detail::opencl {

/// It has only what its variant reads, since drivers copy it at each launch. Past 64 bytes, PoCL's
/// threads also compete for the allocator's lock.
class launch_parameter {
 public:
  /// More than fit in 32 KiB of parameters, so that the device's own limit comes first.
  static constexpr std::uint32_t most_ranges = 1700;

  static std::size_t bytes_for(const variant& built) { return layout(built).bytes; }

  explicit launch_parameter(const variant& built) : at_(built) {
    put<std::uint64_t>(at_.bytes - 8, 0);  // any padding
    set_range(0, 0, 0);                    // which a kernel without ranges has too
  }

  [[nodiscard]] const void* data() const { return bytes_.data(); }
  [[nodiscard]] std::size_t size() const { return at_.bytes; }

  void set_range(std::size_t position, std::uint64_t offset, std::uint64_t count) {
    put(8 * position, offset);
    put_count(position, count);
  }

  void set_own_element(const own_element& where) { put(8 * at_.ranges, where); }

  void set_fault_slot(std::uint64_t slot) { put_count(at_.ranges, slot); }

  void set_indexes(const box& indexes, const std::array<std::uint64_t, 3>& chunk) {
    for (std::size_t d = 0; d < at_.rank; ++d) {
      const std::size_t begin = at_.ranges + 1 + d;
      put_count(begin, indexes.begin[d]);
      put_count(begin + at_.rank, indexes.end[d]);
      put_count(begin + 2 * at_.rank, chunk[d]);
    }
  }

 private:
  struct layout {
    explicit layout(const variant& built)
        : ranges(built.ranges != 0 ? built.ranges : 1),
          rank(built.rank),
          count_size(built.narrow_counts ? 4 : 8),
          first_count(8 * ranges + (built.streams ? sizeof(own_element) : 0)),
          bytes(next_multiple(first_count + (ranges + 1 + 3 * rank) * count_size, 8)) {}

    std::size_t ranges;
    std::size_t rank;
    std::size_t count_size;
    std::size_t first_count;  // all members from there on are counts
    std::size_t bytes;
  };

  template <class T>
  void put(std::size_t offset, const T& value) {
    std::memcpy(bytes_.data() + offset, &value, sizeof value);
  }

  void put_count(std::size_t position, std::uint64_t count) {
    const std::size_t offset = at_.first_count + position * at_.count_size;
    at_.count_size == 4 ? put(offset, static_cast<std::uint32_t>(count)) : put(offset, count);
  }

  layout at_;
  std::array<std::byte, (2 * most_ranges + 10) * 8 + sizeof(own_element)> bytes_;
};

}  // namespace clk::detail::opencl
