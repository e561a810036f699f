// This does by hand what clkc generates, so that clk-info builds wherever the runtime does.
#include "self_test.hpp"

#include <clk/clk.hpp>
#include <numeric>

namespace {

using namespace clk::detail;
using values = clk::buffer<int>;

const char* const source[] = {R"(
#ifdef CLK_COUNT
typedef struct { ulong unused[4]; } clk_launch;
#else
typedef struct { ulong unused[6]; } clk_launch;
#endif

kernel void square(clk_launch launch, global int* values) {
  values[get_global_id(0)] *= values[get_global_id(0)];
}
)"};

void marshal(const void* kernel, args& out) { out.buffer(kernel, sizeof(int), access::read_write); }

void square_on_host(const void* kernel, const launch_shape&, std::uint64_t first,
                    std::uint64_t last) {
  const values& squared = *static_cast<const values*>(kernel);
  for (std::uint64_t i = first; i < last; ++i) squared[i] *= squared[i];
}

}  // namespace

void run_test_kernel(const clk::device& device) {
  static std::atomic<void*> state;
  const kernel_desc square{"square", "clk-info", "square", source, {}, {}, {}, marshal, &state};
  constexpr int size = 100;
  const values squared(size);
  std::iota(squared.begin(), squared.end(), 0);

  clk::use(device);
  const launch_shape groups_of_one{.extent = {size, 1, 1}, .has_groups = true};
  submit({square, &squared, groups_of_one, square_on_host, nullptr, nullptr}).wait();
  for (int i = 0; i < size; ++i) {
    if (squared[i] != i * i) throw clk::error("it computed a wrong result");
  }
}
