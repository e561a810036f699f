#include "opencl/extremes.hpp"

namespace clk::detail::opencl {
namespace {

constexpr const char* extremes_source[] = {R"cl(
typedef struct {
  ulong first, elements;
  uint stride, count, bytes, is_signed;
} extremes_job;

#define WIDEN_BY(type)                                                           \
  for (ulong i = get_global_id(0); i < job.elements; i += get_global_size(0)) { \
    global const type* fields = (global const type*)(memory + job.first + i * job.stride); \
    for (uint k = 0; k < job.count; ++k) {                                       \
      const int value = convert_int_sat(fields[k]);                              \
      least = min(least, value);                                                 \
      greatest = max(greatest, value);                                           \
    }                                                                            \
  }                                                                              \
  break

kernel void clk_extremes(extremes_job job, global const uchar* memory, volatile global int* found) {
  int least = INT_MAX;
  int greatest = INT_MIN;
  switch (job.is_signed ? -(int)job.bytes : (int)job.bytes) {
    case -8: WIDEN_BY(long);
    case -4: WIDEN_BY(int);
    case -2: WIDEN_BY(short);
    case -1: WIDEN_BY(char);
    case 1: WIDEN_BY(uchar);
    case 2: WIDEN_BY(ushort);
    case 4: WIDEN_BY(uint);
    case 8: WIDEN_BY(ulong);
  }
  // Most work-items come too late to change anything, and need not queue for an atomic.
  if (least < found[0]) atomic_min(&found[0], least);
  if (greatest > found[1]) atomic_max(&found[1], greatest);
}
)cl"};

}  // namespace

kernel_info& extremes_kernel() {
  static std::atomic<void*> state{nullptr};
  kernel_traits traits{};
  traits.rank = 1;
  return info_for({.name = "the search for the least and greatest index",
                   .location = "clk",
                   .entry = "clk_extremes",
                   .source = extremes_source,
                   .fault_sites = {},
                   .traits = traits,
                   .max_index = {},
                   .marshal = nullptr,
                   .state = &state});
}

}  // namespace clk::detail::opencl
