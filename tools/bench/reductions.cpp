// Queries whose small result ends up on the host.
#include <algorithm>
#include <functional>
#include <numeric>

#include "boost_peers.hpp"
#include "jobs.hpp"

namespace bench {

void sum(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<float> values = random_floats(n, 1);
  race<double> contest({std::accumulate(values.begin(), values.end(), 0.0)}, 1e-4);

  const clk::buffer<float> in(values);
  float total = 0;
  contest.add("clk", total, [&] { total = in | clk::sum(); });

  const opencl::array<float> cl_in(values);
  float boost_total = 0;
  contest.add("Boost.Compute", boost_total, [&] { boost_total = boost_compute::sum(cl_in); });
#if CLK_BENCH_CUDA
  float cub_total = 0;
  if (here.is_nvidia) {
    const auto& cu_in = contest.keep<cuda::floats>(values);
    contest.add("CUB", cub_total, [&] { cub_total = cuda::sum(cu_in); }).at_most(1.15);
  }
#endif
  contest.hold(here.board, "sum", 4 * n);
}

void parallel_reduce(const arena& here) {
  const std::size_t n = here.count;
  const int columns = here.side(1), rows = static_cast<int>(n / columns);
  const std::vector<float> values = random_floats(n, 1);
  race<double> contest({std::accumulate(values.begin(), values.end(), 0.0)}, 1e-4);

  const clk::buffer<float> in(values);
  const clk::view grid(in, rows, columns);
  const clk::view block(in, rows / 16, 16, columns);
  float total = 0, grid_total = 0, block_total = 0, ordered_total = 0, query_total = 0;
  const auto element = [=](std::size_t i) { return in[i]; };
  contest.add("clk", total, [&] { total = clk::parallel_reduce(n, 0.f, std::plus{}, element); });
  contest.add("clk, 2-D view", grid_total, [&] {
    grid_total = clk::parallel_reduce({rows, columns}, 0.f, std::plus{},
                                      [=](int y, int x) { return grid(y, x); });
  });
  contest.add("clk, 3-D view", block_total, [&] {
    block_total = clk::parallel_reduce({rows / 16, 16, columns}, 0.f, std::plus{},
                                       [=](int z, int y, int x) { return block(z, y, x); });
  });
  contest.add("clk, a lambda that keeps order", ordered_total, [&] {
    ordered_total = clk::parallel_reduce(n, 0.f, [](float a, float b) { return a + b; }, element);
  });
  contest.add("clk::sum", query_total, [&] { query_total = in | clk::sum(); });
#if CLK_BENCH_CUDA
  float cub_total = 0;
  if (here.is_nvidia) {
    const auto& cu_in = contest.keep<cuda::floats>(values);
    contest.add("CUB", cub_total, [&] { cub_total = cuda::sum(cu_in); }).at_most(1.1);
  }
#endif
  contest.hold(here.board, "parallel_reduce", 4 * n);
}

void filtered_sum(const arena& here) {
  const std::size_t n = here.count;
  constexpr float threshold = 0.25f;
  const std::vector<float> values = random_floats(n, 1);
  double expected = 0;
  for (const float v : values) expected += v * v > threshold ? v * v : 0;
  race<double> contest({expected}, 1e-4);

  const clk::buffer<float> in(values);
  float total = 0;
  contest.add("clk", total, [&] {
    total = in | clk::transform([](float v) { return v * v; }) |
            clk::filter([](float v) { return v > threshold; }) | clk::sum();
  });

  const opencl::array<float> cl_in(values), squares(n), kept(n);
  float boost_total = 0;
  contest.add("Boost.Compute, three calls", boost_total, [&] {
    boost_total = boost_compute::sum_of_squares_above(threshold, cl_in, squares, kept);
  });

  float host_total = 0, one_thread_total = 0;
  if (!here.is_gpu) {
    // Or the first of these two would leave its data in the cache for the second.
    const auto& own_values = contest.keep<std::vector<float>>(values);
    contest
        .add("omp simd, one thread", one_thread_total,
             [&] {
               float running = 0;
               const float* const data = values.data();  // or GCC does not vectorise the loop
#pragma omp simd reduction(+ : running)
               for (std::size_t i = 0; i < n; ++i) {
                 const float square = data[i] * data[i];
                 running += square > threshold ? square : 0;
               }
               one_thread_total = running;
             })
        .at_most(0.5);
    contest
        .add("OpenMP", host_total,
             [&] {
               float running = 0;
               const float* const data = own_values.data();  // or GCC does not vectorise the loop
#pragma omp parallel for simd reduction(+ : running)
               for (std::size_t i = 0; i < n; ++i) {
                 const float square = data[i] * data[i];
                 running += square > threshold ? square : 0;
               }
               host_total = running;
             })
        .at_most(0.5);
  }
#if CLK_BENCH_CUDA
  float thrust_total = 0, tuned_total = 0;
  if (here.is_nvidia) {
    const auto& cu_in = contest.keep<cuda::floats>(values);
    const auto& cu_squares = contest.keep<cuda::floats>(n);
    const auto& cu_kept = contest.keep<cuda::floats>(n);
    const auto by_thrust = [&](bool keeps_scratch) {
      return cuda::sum_of_squares_above(threshold, cu_in, cu_squares, cu_kept, keeps_scratch);
    };
    contest
        .add("Thrust, three calls", thrust_total,
             [&, by_thrust] { thrust_total = by_thrust(false); })
        .at_most(0.2);
    contest.add("Thrust, scratch memory kept", tuned_total,
                [&, by_thrust] { tuned_total = by_thrust(true); });
  }
#endif
  contest.hold(here.board, "transform, filter, sum", 4 * n);
}

void min(const arena& here) {
  const std::vector<float> values = random_floats(here.count, 1, 1, 2);
  race<float> contest({std::ranges::min(values)});

  const clk::buffer<float> in(values);
  float least = 0;
  contest.add("clk", least, [&] { least = (in | clk::min()).value(); });

  const opencl::array<float> cl_in(values);
  float boost_least = 0;
  contest.add("Boost.Compute", boost_least, [&] { boost_least = boost_compute::min(cl_in); });
  contest.hold(here.board, "min", 4 * here.count);
}

void find_first(const arena& here) {
  const std::size_t position = here.count / 4 * 3;
  std::vector<float> values = random_floats(here.count, 1);
  values[position] = values[position + 1] = 2;
  race<std::size_t> contest({position});

  const clk::buffer<float> in(values);
  std::size_t found = 0;
  contest.add("clk", found, [&] {
    found =
        (clk::iota(in.size()) | clk::find_first([=](std::size_t i) { return in[i] > 1; })).value();
  });

  const opencl::array<float> cl_in(values);
  std::size_t boost_found = 0;
  contest.add("Boost.Compute", boost_found,
              [&] { boost_found = boost_compute::find_above(1, cl_in); });
  contest.hold(here.board, "find_first, three quarters in", 4 * position);
}

void histogram(const arena& here) {
  constexpr int bins = 256;
  const std::vector<std::uint32_t> values = random_below(bins, here.count, 1);
  const auto count_on_host = [&] {
    std::vector<std::uint64_t> counts(bins);
    for (const std::uint32_t value : values) ++counts[value];
    return counts;
  };
  race<std::uint64_t> contest(count_on_host());

  const clk::buffer<std::uint32_t> in(values);
  std::vector<std::uint64_t> counts, peer_counts;
  contest.add("clk", counts, [&] { counts = (in | clk::histogram(bins)).to_vector(); });

  if (CLK_BENCH_CUDA && here.is_nvidia) {
#if CLK_BENCH_CUDA
    const auto& cu_in = contest.keep<cuda::words>(values);
    contest.add("CUB", peer_counts, [&] { peer_counts = cuda::histogram(cu_in, bins); })
        .at_most(1.15);
#endif
  } else {
    contest.add("a loop, one thread", peer_counts, [&] { peer_counts = count_on_host(); });
  }
  contest.hold(here.board, "histogram, 256 bins", 4 * here.count);
}

}  // namespace bench
