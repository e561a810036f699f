// A kernel's first parameter. clkc prints its struct from this list, and the runtime fills it in.
// It is one parameter because drivers spend time on each, and has only what its variant reads.
#pragma once

#include <array>
#include <cstdint>

namespace clk::detail::opencl {

struct launch_member {
  enum class length : std::uint8_t { one, ranges, rank, own_element };

  const char* name;
  bool is_count;  // so it has 32 bits in a variant with `narrow_counts`, and else 64
  length elements;
  const char* meaning;
};

enum class launch_field : std::uint8_t { offsets, own, sizes, fault_slot, begin, end, chunk };

/// In the order of `launch_field`. Counts come last, so only the end has padding.
inline constexpr std::array<launch_member, 7> launch_members = {{
    {"offsets", false, launch_member::length::ranges, "of the ranges, in bytes"},
    {"own", false, launch_member::length::own_element, "an item's output: the first, and strides"},
    {"sizes", true, launch_member::length::ranges, "of the ranges, in elements"},
    {"fault_slot", true, launch_member::length::one, "this launch's record in the fault log"},
    {"begin", true, launch_member::length::rank, "of the indexes; dimension 0 is the slowest"},
    {"end", true, launch_member::length::rank, "past the last index"},
    {"chunk", true, launch_member::length::rank, "indexes for each work-item of a CPU"},
}};

}  // namespace clk::detail::opencl
