// The variants of a kernel's OpenCL C, and the macros that select them. The runtime builds them,
// and clkc prints them.
#pragma once

#include <clk/detail/abi.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace clk::detail::opencl {

/// How work-items share out a launch's indexes. The prelude's launch.cl has the other half of each.
enum class item_shape : std::uint8_t {
  one_index,  // and all kernels with work-groups
  chunk,
  lockstep_chunk,
  four_across_group,
  four_rows,
  strided,
};

/// The group size that `item_shape::four_across_group` is compiled for.
inline constexpr std::size_t gpu_group_size = 256;

/// What a launch knows that makes for faster code. Only the variants that launches use get built.
struct variant {
  item_shape shape = item_shape::one_index;
  bool narrow_indexes = false;
  bool narrow_counts = false;  // in its launch parameter
  bool distinct_ranges = false;
  bool zero_offsets = false;
  bool streams = false;  // its outputs go past the cache
  proof proved = proof::none;
  // The same for all of a kernel's.
  std::uint8_t rank = 1;
  std::uint32_t ranges = 0;

  friend bool operator==(const variant&, const variant&) = default;
};

/// What the prelude asks about a device.
struct device_kind {
  bool is_cpu = false;
  bool has_x86_builtins = false;
  bool takes_ptx = false;
  unsigned compute_capability = 0;
};

/// Each is `NAME=value`.
inline std::vector<std::string> macros_of(const variant& built, const device_kind& device,
                                          bool is_light, bool can_fault) {
  std::vector<std::string> macros;
  const auto define = [&](bool holds, const char* name, const std::string& value = "1") {
    if (holds) macros.push_back(name + ("=" + value));
  };
  define(device.takes_ptx, "CLK_NVIDIA");
  define(device.takes_ptx, "CLK_NVIDIA_SM", std::to_string(device.compute_capability));
  define(device.is_cpu, "CLK_CPU");
  define(device.has_x86_builtins, "CLK_X86");

  define(true, "CLK_RANK", std::to_string(built.rank));
  define(true, "CLK_RANGES", std::to_string(built.ranges > 0 ? built.ranges : 1));
  define(!can_fault, "CLK_CANNOT_FAULT");
  define(built.proved != proof::none, "CLK_ARRAYS_IN_BOUNDS");
  define(built.proved == proof::all, "CLK_IN_BOUNDS");
  define(built.distinct_ranges, "CLK_RESTRICT", "restrict");
  define(built.zero_offsets, "CLK_ZERO_OFFSETS");
  define(built.streams, "CLK_STREAM");
  // A signed counter cannot wrap, which lets a CPU's compiler vectorise the chunk.
  define(built.narrow_indexes, "CLK_INDEX", device.is_cpu ? "int" : "uint");
  define(built.narrow_counts, "CLK_COUNT", "uint");

  const item_shape shape = built.shape;
  define(shape == item_shape::chunk || shape == item_shape::lockstep_chunk, "CLK_CHUNKS");
  define(shape == item_shape::chunk && is_light && can_fault, "CLK_UNROLL_CHUNKS");
  define(shape == item_shape::lockstep_chunk, "CLK_LOCKSTEP");
  define(shape == item_shape::strided, "CLK_STRIDED");
  define(shape == item_shape::four_across_group, "CLK_FOUR_APART", std::to_string(gpu_group_size));
  define(shape == item_shape::four_rows, "CLK_FOUR_APART");
  return macros;
}

}  // namespace clk::detail::opencl
