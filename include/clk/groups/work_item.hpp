// The running work-item's position and barriers, on an OpenCL device and on the host.
#pragma once

#include <cstddef>
#include <cstdint>

/// Declares a variable that the items of one work-group share. It starts uninitialised.
#define CLK_LOCAL static thread_local

namespace clk::detail {

// OpenCL's built-ins, and the prelude's.
namespace cl {
[[gnu::const]] std::size_t get_global_id(unsigned dimension);
[[gnu::const]] std::size_t get_local_id(unsigned dimension);
[[gnu::const]] std::size_t get_group_id(unsigned dimension);
[[gnu::const]] std::size_t get_global_size(unsigned dimension);
[[gnu::const]] std::size_t get_local_size(unsigned dimension);
[[gnu::const]] std::size_t get_num_groups(unsigned dimension);
[[gnu::const]] int clk_has_warps();
[[gnu::const]] unsigned clk_shuffle_width();
void clk_barrier();
void clk_local_barrier();
void clk_warp_barrier();
std::uint32_t clk_warp_shuffle_up(unsigned lanes, std::uint32_t value, std::uint32_t distance);
std::uint32_t clk_warp_ballot(std::uint32_t vote);
std::uint32_t clk_warp_match_byte(std::uint32_t byte);
void clk_prefetch(const void* address);
}  // namespace cl

inline constexpr unsigned warp_size = 32;

/// An item of the host device. Dimension 0 is the slowest.
struct host_item {
  std::size_t local_id[3];
  std::size_t group_id[3];
  std::size_t local_size[3];
  std::size_t group_count[3];
  std::size_t first_id[3];
};

/// Runs the other items of the calling item's group until they reach a barrier too.
void host_barrier();

/// A barrier that orders local memory only.
inline void local_barrier() {
#ifdef __CLKC__
  cl::clk_local_barrier();
#else
  host_barrier();
#endif
}

/// Orders local memory within each warp. The whole group must call it.
inline void warp_barrier() {
#ifdef __CLKC__
  cl::clk_warp_barrier();
#else
  host_barrier();
#endif
}

}  // namespace clk::detail
