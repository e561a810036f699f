// What a launch costs apart from its kernel.
#include "jobs.hpp"

namespace bench {

void host_vector(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<float> start = random_floats(n, 1);
  race<float> contest(tabulate(n, [&](std::size_t i) { return 2 * start[i] + 1; }), 1e-6);

  std::vector<float> values, cl_values;
  contest
      .add("clk", values,
           [&] { clk::parallel_for(n, [&](std::size_t i) { values[i] = 2 * values[i] + 1; }); })
      .reset_by([&] { values = start; });

  const opencl::array<float> on_device(n);
  const opencl::kernel by_hand("scale_and_shift", {n});
  contest
      .add("OpenCL write, launch, read", cl_values,
           [&] {
             on_device.write(cl_values);
             by_hand.enqueue(static_cast<int>(n), on_device);
             on_device.read(cl_values);
           })
      .reset_by([&] { cl_values = start; })
      .at_most(0.5, here.is_gpu);
  contest.hold(here.board, "a launch over a std::vector");
}

void small_launch(const arena& here) {
  constexpr int count = 256, launches = 1000;
  race<int> contest(std::vector<int>(count, launches * (launches - 1) / 2));

  const clk::buffer<int> values(count);
  contest
      .add("clk", values,
           [&] {
             for (int amount = 0; amount < launches; ++amount) {
               clk::parallel_for(count, [=](int i) { values[i] += amount; });
             }
             clk::finish();
           })
      .reset_by([&] {
        values.fill(0);
        clk::finish();
      });

  const opencl::array<int> cl_values(count), cl_zeroes(count);
  const opencl::kernel by_hand("add", {count});
  contest
      .add("raw OpenCL", cl_values,
           [&] {
             for (int amount = 0; amount < launches; ++amount)
               by_hand.enqueue(count, amount, cl_values);
             opencl::finish();
           })
      .reset_by([&] { cl_values.copy_from(cl_zeroes); })
      .at_most(here.is_gpu ? 1.15 : 1.25);
  contest.hold(here.board, "1000 small launches");
}

}  // namespace bench
