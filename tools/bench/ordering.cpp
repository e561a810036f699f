// Queries that keep or change the order of a whole array.
#include <algorithm>
#include <array>
#include <iterator>
#include <numeric>

#include "boost_peers.hpp"
#include "jobs.hpp"

namespace bench {
namespace {

using word = std::uint32_t;
constexpr std::uint64_t any_word = std::uint64_t{1} << 32;

/// A stable LSD radix sort, a byte at a time. `spare` is as long as `values`.
template <class T, class Key>
void radix_sort(std::vector<T>& values, std::vector<T>& spare, Key key) {
  for (int shift = 0; shift < 32; shift += 8) {
    std::array<std::size_t, 256> next{};
    for (const T& value : values) ++next[key(value) >> shift & 255];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const T& value : values) spare[next[key(value) >> shift & 255]++] = value;
    values.swap(spare);
  }
}

/// Leaves `to` on the device, so that no upload is timed.
void restore(const clk::buffer<word>& from, const clk::buffer<word>& to) {
  clk::parallel_for(to.size(), [=](std::size_t i) { to[i] = from[i]; }).wait();
}

}  // namespace

void scan(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<word> values = random_below(any_word, n, 1);
  std::vector<word> expected(n), host_out(n);
  std::partial_sum(values.begin(), values.end(), expected.begin());
  race<word> contest(expected);

  clk::buffer<word> in(values), out;
  contest.add("clk", out, [&] {
    out = in | clk::inclusive_scan();
    clk::finish();
  });

  const opencl::array<word> cl_in(values), cl_out(n);
  contest.add("Boost.Compute", cl_out, [&] { boost_compute::scan(cl_in, cl_out); });
  if (!here.is_gpu) {
    contest
        .add("std::inclusive_scan", host_out,
             [&] { std::inclusive_scan(values.begin(), values.end(), host_out.begin()); })
        .at_most(1);
  }
#if CLK_BENCH_CUDA
  if (here.is_nvidia) {
    const auto& cu_in = contest.keep<cuda::words>(values);
    const auto& cu_out = contest.keep<cuda::words>(n);
    contest.add("CUB", cu_out, [&] { cuda::scan(cu_in, cu_out); }).at_most(1.05);
  }
#endif
  contest.hold(here.board, "scan", 8 * n);
}

void filter(const arena& here) {
  const std::size_t n = here.count;
  constexpr float threshold = 0.5f;
  const auto is_large = [](float v) { return v > threshold; };
  const std::vector<float> values = random_floats(n, 1);
  std::vector<float> expected;
  std::ranges::copy_if(values, std::back_inserter(expected), is_large);
  race<float> contest(expected);

  clk::buffer<float> in(values), out;
  contest.add("clk", out, [&] {
    out = in | clk::filter(is_large) | clk::to_buffer();
    clk::finish();
  });

  const opencl::array<float> cl_in(values), cl_out(n);
  std::size_t boost_kept = 0;
  const auto boost_result = [&] { return cl_out.first(boost_kept); };
  contest.add("Boost.Compute", boost_result,
              [&] { boost_kept = boost_compute::filter_above(threshold, cl_in, cl_out); });
#if CLK_BENCH_CUDA
  std::size_t cub_kept = 0;
  if (here.is_nvidia) {
    const auto& cu_in = contest.keep<cuda::floats>(values);
    const auto& cu_out = contest.keep<cuda::floats>(n);
    const auto& result =
        contest.keep<std::function<std::vector<float>()>>([&] { return cu_out.first(cub_kept); });
    contest.add("CUB", result, [&] { cub_kept = cuda::filter_above(threshold, cu_in, cu_out); })
        .at_most(1.05);
  }
#endif
  contest.hold(here.board, "filter", 4 * (n + expected.size()));
}

void sort(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<word> values = random_below(any_word, n, 1);
  std::vector<word> host_keys = values, spare(n);
  radix_sort(host_keys, spare, std::identity{});
  race<word> contest(host_keys);

  const clk::buffer<word> unsorted(values), keys(n);
  contest
      .add("clk", keys,
           [&] {
             clk::sort(keys);
             clk::finish();
           })
      .reset_by([&] { restore(unsorted, keys); });

  const opencl::array<word> cl_unsorted(values), cl_keys(n);
  contest.add("Boost.Compute", cl_keys, [&] { boost_compute::sort(cl_keys); }).reset_by([&] {
    cl_keys.copy_from(cl_unsorted);
  });
  if (!here.is_gpu) {
    contest
        .add("LSD radix sort, one thread", host_keys,
             [&] { radix_sort(host_keys, spare, std::identity{}); })
        .reset_by([&] { host_keys = values; })
        .at_most(1);
  }
#if CLK_BENCH_CUDA
  if (here.is_nvidia) {
    const auto& cu_unsorted = contest.keep<cuda::words>(values);
    const auto& cu_keys = contest.keep<cuda::words>(n);
    contest.add("CUB", cu_keys, [&] { cuda::sort(cu_unsorted, cu_keys); }).at_most(1.15);
  }
#endif
  contest.hold(here.board, "sort", 8 * n);
}

/// The values are the keys' first positions, so they show the whole order.
void sort_by_key(const arena& here) {
  const std::size_t n = here.count / 8;
  const std::vector<word> host_keys = random_below(any_word, n, 1);
  const std::vector<word> positions = tabulate(n, [](word i) { return i; });
  std::vector<word> expected = positions, spare(n);
  radix_sort(expected, spare, [&](word position) { return host_keys[position]; });
  race<word> contest(expected);

  const clk::buffer<word> first_keys(host_keys), first_values(positions), keys(n), values(n);
  contest
      .add("clk", values,
           [&] {
             clk::sort_by_key(keys, values);
             clk::finish();
           })
      .reset_by([&] {
        restore(first_keys, keys);
        restore(first_values, values);
      });

  const opencl::array<word> cl_first_keys(host_keys), cl_first_values(positions), cl_keys(n),
      cl_values(n);
  contest.add("Boost.Compute", cl_values, [&] { boost_compute::sort_by_key(cl_keys, cl_values); })
      .reset_by([&] {
        cl_keys.copy_from(cl_first_keys);
        cl_values.copy_from(cl_first_values);
      });
  contest.hold(here.board, "sort_by_key, an eighth as many", 16 * n);
}

/// Runs of equal keys are 16 long on average.
void reduce_by_key(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<word> host_values = random_below(1000, n, 1), dice = random_below(16, n, 2);
  std::vector<word> host_keys(n), expected;
  for (std::size_t i = 0; i < n; ++i) {
    if (i == 0 || dice[i] == 0) expected.push_back(0);
    host_keys[i] = static_cast<word>(expected.size());
    expected.back() += host_values[i];
  }
  race<word> contest(expected);

  clk::buffer<word> keys(host_keys), values(host_values), totals;
  contest.add("clk", totals, [&] {
    totals = clk::reduce_by_key(keys, values).second;
    clk::finish();
  });

  const opencl::array<word> cl_keys(host_keys), cl_values(host_values), out_keys(n), out_values(n);
  std::size_t runs = 0;
  const auto boost_result = [&] { return out_values.first(runs); };
  contest.add("Boost.Compute", boost_result, [&] {
    runs = boost_compute::reduce_by_key(cl_keys, cl_values, out_keys, out_values);
  });
  contest.hold(here.board, "reduce_by_key", 8 * (n + expected.size()));
}

}  // namespace bench
