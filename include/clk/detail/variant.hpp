// The variants of a kernel's OpenCL C, and the macros that select them. The runtime builds them,
// and clkc prints them.
#pragma once

#include <array>
#include <clk/detail/abi.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace clk::detail::opencl {

using fixed_sizes = std::array<std::int32_t, schedule_table::most_fixed>;

/// What a launch knows that makes for faster code. Only the variants that launches use get built.
struct variant {
  const schedule* scheduled = nullptr;  // null for one index in each work-item
  fixed_sizes sizes{};                  // if the schedule needs them
  bool narrow_indexes = false;
  bool narrow_counts = false;  // in its launch parameter
  bool distinct_ranges = false;
  bool zero_offsets = false;
  proof proved = proof::none;
  // The same for all of a kernel's.
  std::uint8_t rank = 1;
  std::uint32_t ranges = 0;

  [[nodiscard]] bool needs(std::uint8_t what) const {
    return scheduled != nullptr && (scheduled->needs & what) != 0;
  }

  /// Of its grid: the kernel's rank, unless the schedule takes one index as several.
  [[nodiscard]] int dimensions() const {
    return rank + (scheduled != nullptr ? scheduled->added_dimensions() : 0);
  }
  friend bool operator==(const variant&, const variant&) = default;
};

/// What the prelude asks about a device.
struct device_kind {
  bool is_cpu = false;
  bool has_x86_builtins = false;
  bool takes_ptx = false;
  unsigned compute_capability = 0;
  bool has_fma = true;
  const char* sub_group_shuffle = nullptr;  // the function, if collectives should use one
};

/// Each is `NAME=value`.
inline std::vector<std::string> macros_of(const variant& built, const device_kind& device,
                                          bool can_fault) {
  std::vector<std::string> macros;
  const auto define = [&](bool holds, const std::string& name, const std::string& value = "1") {
    if (holds) macros.push_back(name + "=" + value);
  };
  define(device.takes_ptx, "CLK_NVIDIA");
  define(device.takes_ptx, "CLK_NVIDIA_SM", std::to_string(device.compute_capability));
  define(device.is_cpu, "CLK_CPU");
  define(device.has_x86_builtins, "CLK_X86");
  define(!device.has_fma, "CLK_NO_FMA");
  if (device.sub_group_shuffle != nullptr)
    define(true, "CLK_SUB_GROUP_SHUFFLE", device.sub_group_shuffle);

  define(true, "CLK_RANK", std::to_string(built.dimensions()));
  define(true, "CLK_RANGES", std::to_string(built.ranges > 0 ? built.ranges : 1));
  define(!can_fault, "CLK_CANNOT_FAULT");
  define(built.proved != proof::none, "CLK_ARRAYS_IN_BOUNDS");
  define(built.proved >= proof::all, "CLK_IN_BOUNDS");
  define(built.distinct_ranges, "CLK_RESTRICT", "restrict");
  define(built.zero_offsets, "CLK_ZERO_OFFSETS");
  // A signed counter cannot wrap, which lets a CPU's compiler vectorise the chunk.
  define(built.narrow_indexes, "CLK_INDEX", device.is_cpu ? "int" : "uint");
  define(built.narrow_counts, "CLK_COUNT", "uint");
  if (built.scheduled == nullptr) return macros;

  define(true, "CLK_SCHEDULE", std::to_string(built.scheduled->code));
  for (int d = 0; d < built.dimensions(); ++d)
    define(true, "CLK_TILE_" + std::to_string(d), std::to_string(built.scheduled->tile[d]));
  define(true, "CLK_STAGE_DEPTH", std::to_string(built.scheduled->depth));
  define(device.is_cpu && built.scheduled->tile[built.dimensions() - 1] > 1, "CLK_LANES");
  define(built.needs(needs::large_outputs), "CLK_STREAM");
  define(built.scheduled->layout == grid::split, "CLK_SPLIT");
  define(built.needs(needs::fixed_sizes), "CLK_FIXED");
  for (std::size_t i = 0; built.needs(needs::fixed_sizes) && i < built.sizes.size(); ++i)
    define(true, "CLK_SIZE_" + std::to_string(i), std::to_string(built.sizes[i]));
  return macros;
}

}  // namespace clk::detail::opencl
