// A kernel of the runtime's own, which finds the least and the greatest of some integers.
#pragma once

#include <clk/detail/abi.hpp>

#include "support/kernel_info.hpp"

namespace clk::detail::opencl {

/// Its first parameter. The others are the memory to read, and an `extremes` to widen.
struct extremes_job {
  std::uint64_t first;  // a byte
  std::uint64_t elements;
  std::uint32_t stride;
  std::uint32_t count;
  std::uint32_t bytes;
  std::uint32_t is_signed;
};

/// OpenCL 1.2 has atomics of only 32 bits, so wider numbers stop at those limits.
struct extremes {
  std::int32_t least = INT32_MAX;
  std::int32_t greatest = INT32_MIN;

  [[nodiscard]] bounds::interval as_bounds() const {
    if (least > greatest) return bounds::anything;
    return {least == INT32_MIN ? bounds::anything.low : least,
            greatest == INT32_MAX ? bounds::anything.high : greatest};
  }
};

/// It takes any number of work-items, in one dimension.
kernel_info& extremes_kernel();

}  // namespace clk::detail::opencl
