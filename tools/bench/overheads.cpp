// What a launch costs apart from its kernel. These launches can be fused; `CLK_FUSION=0` times them
// apart.
#include <array>
#include <deque>
#include <string>
#include <utility>

#include "jobs.hpp"

namespace bench {
namespace {

/// Each launch adds an element of every input to the output, and the amount to all of it.
template <std::size_t... Input>
void launch_with_ranges(const arena& here, int count, const char* peer,
                        std::index_sequence<Input...>) {
  constexpr int inputs = sizeof...(Input);
  const int launches = here.count < 1 << 20 ? 10 : 500;
  race<int> contest(std::vector<int>(count, launches * (launches - 1) / 2 + launches * inputs));
  const std::vector<int> ones(count, 1);

  const clk::buffer<int> out(count);
  const std::array<clk::buffer<int>, inputs> in{(static_cast<void>(Input), clk::buffer(ones))...};
  const auto launch_all = [&](const auto&... each) {
    for (int amount = 0; amount < launches; ++amount)
      clk::parallel_for(count, [=](int i) { out[i] += (amount + ... + each[i]); });
    clk::finish();
  };
  contest.add("clk", out, [&] { launch_all(in[Input]...); }).reset_by([&] {
    out.fill(0);
    clk::finish();
  });

  const opencl::array<int> cl_out(count), cl_zeroes(count);
  std::deque<opencl::array<int>> cl_in;
  while (cl_in.size() != inputs) cl_in.emplace_back(ones);
  const opencl::kernel by_hand(peer, {static_cast<std::size_t>(count)});
  contest
      .add("raw OpenCL", cl_out,
           [&] {
             for (int amount = 0; amount < launches; ++amount)
               by_hand.enqueue(count, amount, cl_out, cl_in[Input]...);
             opencl::finish();
           })
      .reset_by([&] { cl_out.copy_from(cl_zeroes); })
      .at_most(1.15, here.is_gpu);
  contest.hold(here.board, std::to_string(launches) + " launches of " + std::to_string(count) +
                               " indexes and " + std::to_string(inputs + 1) + " ranges");
}

}  // namespace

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

void many_ranges(const arena& here) {
  for (const int count : {256, 1 << 16, 1 << 18}) {
    launch_with_ranges(here, count, "add_1", std::make_index_sequence<1>());
    launch_with_ranges(here, count, "add_19", std::make_index_sequence<19>());
  }
}

void chain(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<std::uint32_t> start = random_below(1000, n, 1);
  race<std::uint32_t> contest(
      tabulate(n, [&](std::size_t i) { return ((start[i] + 1) * 3 ^ 5) / 2 - 7; }));
  const clk::buffer<std::uint32_t> x(start), y(n), fused(n);
  contest.add("clk", y, [&] {
    clk::parallel_for(n, [=](std::size_t i) { y[i] = x[i] + 1; });
    clk::parallel_for(n, [=](std::size_t i) { y[i] *= 3; });
    clk::parallel_for(n, [=](std::size_t i) { y[i] ^= 5; });
    clk::parallel_for(n, [=](std::size_t i) { y[i] /= 2; });
    clk::parallel_for(n, [=](std::size_t i) { y[i] -= 7; }).wait();
  });
  contest
      .add("clk, fused by hand", fused,
           [&] {
             clk::parallel_for(n, [=](std::size_t i) {
               fused[i] = ((x[i] + 1) * 3 ^ 5) / 2 - 7;
             }).wait();
           })
      .at_most(1.5, here.is_gpu);
  contest.hold(here.board, "a chain of 5 launches");
}

void host_loop(const arena& here) {
  constexpr std::size_t n = 1 << 16;
  race<float> contest(tabulate(n, [](std::size_t i) { return static_cast<float>(2 * (i % 9)); }));
  const auto work = [](auto& x, auto& y) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(static_cast<int>(i) % 9);
    for (std::size_t i = 0; i < y.size(); ++i) y[i] = 2 * x[i];
  };
  clk::buffer<float> x(n), y(n);
  std::vector<float> host_x(n), host_y(n);
  contest.add("clk", y, [&] { work(x, y); });
  contest.add("std::vector", host_y, [&] { work(host_x, host_y); }).at_most(1.5);
  contest.hold(here.board, "host loops over buffer[i]");
}

}  // namespace bench
