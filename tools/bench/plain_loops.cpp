// Races the plain loops against the same text in CUDA or OpenMP, and against the vendor's library.
#include "plain_loops.hpp"

#include <numeric>
#include <string>

#include "jobs.hpp"

namespace bench {
namespace {

template <class Loop>
void run_on_host(int n, const Loop& loop) {
#pragma omp parallel for schedule(static, 8)
  for (int i = 0; i < n; ++i) {
    if constexpr (std::is_invocable_v<Loop, int>) {
      loop(i);
    } else {
#pragma omp simd
      for (int j = 0; j < n; ++j) loop(i, j);
    }
  }
}

template <class Loop>
void run_with_clk(int n, const Loop& loop) {
  if constexpr (std::is_invocable_v<Loop, int>) {
    clk::parallel_for(n, loop).wait();
  } else {
    clk::parallel_for({n, n}, loop).wait();
  }
}

using dense_library = void (*)(int, const cuda::floats&, const cuda::floats&, const cuda::floats&);

/// Over square matrices whose side divides by nothing.
template <template <class> class Loop>
void race_dense(const arena& here, const std::string& name, std::size_t divisor,
                [[maybe_unused]] dense_library library = nullptr) {
  const int n = here.side(divisor) - 3;
  const std::size_t count = static_cast<std::size_t>(n) * n;
  std::vector<float> a = random_floats(count, 1), b = random_floats(count, 2), expected(count);
  run_on_host(n, Loop<float*>{n, a.data(), b.data(), expected.data()});
  race<float> contest(expected, 1e-4);

  const Loop<clk::buffer<float>> loop{n, clk::buffer(a), clk::buffer(b), clk::buffer<float>(count)};
  contest.add("clk", loop.out, [&] { run_with_clk(n, loop); });
  const Loop<float*> on_host{n, a.data(), b.data(), expected.data()};
  if (!here.is_gpu) contest.add("OpenMP", expected, [&] { run_on_host(n, on_host); });
#if CLK_BENCH_CUDA
  if (here.is_nvidia) {
    const auto &cuda_a = contest.keep<cuda::floats>(a), &cuda_b = contest.keep<cuda::floats>(b);
    const auto& out = contest.keep<cuda::floats>(count);
    const Loop<float*> in_cuda{n, cuda_a.data(), cuda_b.data(), out.data()};
    contest.add("CUDA", out, [=] { cuda::run_plainly(n, in_cuda); });
    if (library != nullptr) contest.add("cuBLAS", out, [&] { library(n, cuda_a, cuda_b, out); });
  }
#endif
  contest.hold(here.board, "plain " + name + ", " + std::to_string(n) + "²");
}

/// Rows of 16 entries on average, near the diagonal.
void race_sparse(const arena& here) {
  const auto rows = static_cast<int>(here.count / 32);
  std::vector<std::uint32_t> starts = random_below(33, rows + 1, 1);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
  std::vector<std::uint32_t> columns = random_below(1000, starts.back(), 2);
  for (std::size_t k = 0; k < columns.size(); ++k) columns[k] = (columns[k] + k / 16) % rows;
  std::vector<float> values = random_floats(columns.size(), 3), x = random_floats(rows, 4);
  std::vector<float> expected(rows);
  const plain::sparse_rows<float*, std::uint32_t*> on_host{
      starts.data(), columns.data(), values.data(), x.data(), expected.data()};
  run_on_host(rows, on_host);
  race<float> contest(expected, 1e-5);

  const plain::sparse_rows<clk::buffer<float>, clk::buffer<std::uint32_t>> loop{
      clk::buffer(starts), clk::buffer(columns), clk::buffer(values), clk::buffer(x),
      clk::buffer<float>(rows)};
  contest.add("clk", loop.out, [&] { run_with_clk(rows, loop); });
  if (!here.is_gpu) contest.add("OpenMP", expected, [&] { run_on_host(rows, on_host); });
#if CLK_BENCH_CUDA
  if (here.is_nvidia) {
    const auto &firsts = contest.keep<cuda::words>(starts),
               &at = contest.keep<cuda::words>(columns);
    const auto &entries = contest.keep<cuda::floats>(values), &from = contest.keep<cuda::floats>(x);
    const auto& out = contest.keep<cuda::floats>(expected.size());
    const decltype(on_host) in_cuda{firsts.data(), at.data(), entries.data(), from.data(),
                                    out.data()};
    contest.add("CUDA", out, [=] { cuda::run_plainly(rows, in_cuda); });
    contest.add("cuSPARSE", out, [&] { cuda::sparse_rows(firsts, at, entries, from, out); });
  }
#endif
  contest.hold(here.board, "plain sparse rows", 8 * columns.size() + 12 * expected.size());
}

#if CLK_BENCH_CUDA
constexpr dense_library product_library = cuda::product;
constexpr dense_library rows_library = cuda::weighted_rows;
#else
constexpr dense_library product_library = nullptr;
constexpr dense_library rows_library = nullptr;
#endif

}  // namespace

void plain_loops(const arena& here) {
  const std::size_t cubic = here.is_gpu ? 8 : 16;
  race_dense<plain::product>(here, "matrix product", cubic, product_library);
  race_dense<plain::distances>(here, "distances", cubic);
  race_dense<plain::weighted_rows>(here, "matrix-vector", 1, rows_library);
  race_dense<plain::normalised_rows>(here, "softmax", 1);
  race_dense<plain::window>(here, "5 x 5 filter", 1);
  race_sparse(here);
}

}  // namespace bench
