// Jobs whose time goes into moving memory.
#include "boost_peers.hpp"
#include "indexing.hpp"
#include "jobs.hpp"

namespace bench {
namespace {

// GCC vectorises these loops over pointers, but not over captured vectors.

void copy_with_openmp(std::size_t n, const float* in, float* out) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < n; ++i) out[i] = in[i];
}

void triad_with_openmp(std::size_t n, float scale, const float* a, const float* b, float* out) {
#pragma omp parallel for simd
  for (std::size_t i = 0; i < n; ++i) out[i] = a[i] + scale * b[i];
}

}  // namespace

void copy(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<float> values = random_floats(n, 1);
  race<float> contest(values);

  const clk::buffer<float> in(values), out(n);
  contest.add("clk", out,
              [&] { clk::parallel_for(n, [=](std::size_t i) { out[i] = in[i]; }).wait(); });

  const opencl::array<float> cl_in(values), cl_out(n);
  contest.add("clEnqueueCopyBuffer", cl_out, [&] { cl_out.copy_from(cl_in); });

  std::vector<float> host_out(n);
  if (!here.is_gpu) {
    contest.add("OpenMP", host_out, [&] { copy_with_openmp(n, values.data(), host_out.data()); });
  }
  contest.hold(here.board, "copy", 8 * n);
}

void triad(const arena& here) {
  const std::size_t n = here.count;
  constexpr float scale = 1.5f;
  const std::vector<float> a = random_floats(n, 1), b = random_floats(n, 2);
  race<float> contest(tabulate(n, [&](std::size_t i) { return a[i] + scale * b[i]; }), 1e-6);

  const clk::buffer<float> clk_a(a), clk_b(b), out(n), unchecked_out(n);
  contest.add("clk", out, [&] { checked.triad(scale, clk_a, clk_b, out); });
  contest.add("clk, UNCHECKED", unchecked_out,
              [&] { unchecked.triad(scale, clk_a, clk_b, unchecked_out); });

  const opencl::array<float> cl_a(a), cl_b(b), cl_out(n), boost_out(n);
  const opencl::kernel by_hand("triad", {n});
  contest.add("OpenCL C", cl_out, [&] { by_hand(static_cast<int>(n), scale, cl_a, cl_b, cl_out); });
  contest.add("Boost.Compute", boost_out,
              [&] { boost_compute::triad(scale, cl_a, cl_b, boost_out); });

  std::vector<float> host_out(n);
  if (!here.is_gpu) {
    contest
        .add("OpenMP", host_out,
             [&] { triad_with_openmp(n, scale, a.data(), b.data(), host_out.data()); })
        .at_most(1.05);
  }
#if CLK_BENCH_CUDA
  if (here.is_nvidia) {
    const auto& cu_a = contest.keep<cuda::floats>(a);
    const auto& cu_b = contest.keep<cuda::floats>(b);
    const auto& cu_out = contest.keep<cuda::floats>(n);
    contest.add("CUDA", cu_out, [&] { cuda::triad(scale, cu_a, cu_b, cu_out); }).at_most(0.85);
  }
#endif
  contest.hold(here.board, "triad", 12 * n);
}

void stencil(const arena& here) {
  const std::size_t n = here.count;
  const int columns = here.side(1), rows = static_cast<int>(n / columns);
  const std::vector<float> in = random_floats(n, 1);
  const auto mean_at = [&](int at) {
    return 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]);
  };
  const auto expected_at = [&](int at) {
    const int y = at / columns, x = at % columns;
    return y > 0 && y < rows - 1 && x > 0 && x < columns - 1 ? mean_at(at) : 0;
  };
  race<float> contest(tabulate(n, expected_at), 1e-6);

  const clk::buffer<float> clk_in(in), out(n), unchecked_out(n);
  contest.add("clk", out, [&] { checked.stencil(rows, columns, clk_in, out); });
  contest.add("clk, UNCHECKED", unchecked_out,
              [&] { unchecked.stencil(rows, columns, clk_in, unchecked_out); });

  const clk::buffer<float> view_out(n);
  const clk::view grid(clk_in, rows, columns), next(view_out, rows, columns);
  contest.add("clk, views and ranges", view_out, [&] {
    clk::parallel_for({clk::range(1, rows - 1), clk::range(1, columns - 1)}, [=](int y, int x) {
      next(y, x) =
          0.2f * (grid(y, x) + grid(y, x - 1) + grid(y, x + 1) + grid(y - 1, x) + grid(y + 1, x));
    }).wait();
  });

  const opencl::array<float> cl_in(in), cl_out(n);
  const opencl::kernel by_hand("stencil", {n / rows, n / columns}, {32, 8});
  contest.add("OpenCL C", cl_out, [&] { by_hand(rows, columns, cl_in, cl_out); })
      .at_most(1, here.is_gpu);

  std::vector<float> host_out(n);
  if (!here.is_gpu) {
    contest
        .add("OpenMP", host_out,
             [&] {
#pragma omp parallel for
               for (int y = 1; y < rows - 1; ++y) {
#pragma omp simd
                 for (int x = 1; x < columns - 1; ++x)
                   host_out[y * columns + x] = mean_at(y * columns + x);
               }
             })
        .at_most(1.05);
  }
  contest.hold(here.board, "2-D stencil", 8 * n);
}

void gather(const arena& here) {
  const std::size_t n = here.count;
  const std::vector<float> in = random_floats(n, 1);
  const std::vector<std::uint32_t> indexes = random_below(n, n, 2);
  race<float> contest(tabulate(n, [&](std::size_t i) { return in[indexes[i]]; }));

  const clk::buffer<std::uint32_t> clk_indexes(indexes);
  const clk::buffer<float> clk_in(in), out(n), unchecked_out(n);
  contest.add("clk", out, [&] { checked.gather(clk_indexes, clk_in, out); });
  contest.add("clk, UNCHECKED", unchecked_out,
              [&] { unchecked.gather(clk_indexes, clk_in, unchecked_out); });

  const opencl::array<std::uint32_t> cl_indexes(indexes);
  const opencl::array<float> cl_in(in), cl_out(n);
  const opencl::kernel by_hand("gather", {n});
  contest.add("OpenCL C", cl_out, [&] { by_hand(static_cast<int>(n), cl_indexes, cl_in, cl_out); });
  contest.hold(here.board, "random gather", 12 * n);
}

void scatter_add(const arena& here) {
  const std::size_t n = here.count / 2, cells = n / 64;
  const std::vector<float> values = random_floats(n, 1);
  const std::vector<std::uint32_t> indexes = random_below(cells, n, 2);
  std::vector<float> expected(cells);
  for (std::size_t i = 0; i < n; ++i) expected[indexes[i]] += values[i];
  race<float> contest(expected, 1e-5);

  const clk::buffer<std::uint32_t> where(indexes);
  const clk::buffer<float> in(values), out(cells);
  contest
      .add("clk", out,
           [&] {
             clk::parallel_for(n, [=](std::size_t i) {
               clk::atomic_ref(out[where[i]]) += in[i];
             }).wait();
           })
      .reset_by([&] {
        out.fill(0);
        clk::finish();
      });

  const opencl::array<std::uint32_t> cl_indexes(indexes);
  const opencl::array<float> cl_in(values), cl_out(cells), cl_zeroes(cells);
  const opencl::kernel by_hand("scatter_add", {n});
  contest.add("OpenCL C", cl_out, [&] { by_hand(static_cast<int>(n), cl_indexes, cl_in, cl_out); })
      .reset_by([&] { cl_out.copy_from(cl_zeroes); });
#if CLK_BENCH_CUDA
  if (here.is_nvidia) {
    const auto& cu_indexes = contest.keep<cuda::words>(indexes);
    const auto& cu_in = contest.keep<cuda::floats>(values);
    const auto& cu_out = contest.keep<cuda::floats>(cells);
    const auto& cu_zeroes = contest.keep<cuda::floats>(cells);
    contest.add("CUDA", cu_out, [&] { cuda::scatter_add(cu_indexes, cu_in, cu_out); })
        .reset_by([&] { cu_out.copy_from(cu_zeroes); });
  }
#endif
  contest.hold(here.board, "float scatter-add", 8 * n);
}

}  // namespace bench
