// Writes a kernel in which each work-item runs several element-wise kernels, one after another.
// Steps that share a range get the same pointer, so the driver keeps its element in a register.
#pragma once

#include <clk/detail/variant.hpp>
#include <cstdint>
#include <span>

#include "support/kernel_info.hpp"

namespace clk::detail::opencl {

struct fused_step {
  const kernel_info* kernel;
  /// For each of its arguments, a parameter of the fused kernel. They are numbered by first use.
  std::span<const std::uint16_t> parameters;
};

/// No dimension of a fused launch is longer.
inline constexpr std::uint64_t longest_fused_extent = 1 << 30;

enum class fused_layout : std::uint8_t { plain, fours, chunks };

/// It has at most one schedule. Null if two steps give one name different meanings, as the files of
/// a program may.
kernel_info* fuse(std::span<const fused_step> steps, fused_layout layout);

}  // namespace clk::detail::opencl
