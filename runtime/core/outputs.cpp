#include "core/outputs.hpp"

namespace clk::detail {

bool stays_within(const own_element& where, const launch_shape& shape, std::uint64_t count) {
  std::uint64_t last = where.first;
  for (int d = 0; d < shape.rank; ++d) {
    std::uint64_t reach = 0;
    if (__builtin_mul_overflow(where.strides[d], shape.extent[d] - 1, &reach) ||
        __builtin_add_overflow(last, reach, &last)) {
      return false;
    }
  }
  return last < count && count <= std::uint64_t{1} << 32;
}

bool covers(const own_element& where, const launch_shape& shape, std::uint64_t count) {
  // A dimension whose stride is the run so far repeats that run without a gap.
  std::uint64_t run = 1;
  for (int round = 0; round < shape.rank; ++round) {
    for (int d = 0; d < shape.rank; ++d) {
      if (where.strides[d] == run) run *= shape.extent[d];
    }
  }
  return run == count;
}

bool is_injective(const own_element& where, const launch_shape& shape) {
  // Each stride must clear all that the other dimensions with no larger stride can reach.
  for (int d = 0; d < shape.rank; ++d) {
    std::uint64_t reach = 0;
    for (int other = 0; other < shape.rank; ++other) {
      if (other != d && where.strides[other] <= where.strides[d])
        reach += where.strides[other] * (shape.extent[other] - 1);
    }
    if (shape.extent[d] > 1 && where.strides[d] <= reach) return false;
  }
  return true;
}

}  // namespace clk::detail
