// The kernel of the wave_sum sample. Like the sample, this file is built without contraction.
#include <array>
#include <cmath>
#include <numbers>

#include "jobs.hpp"

namespace bench {
namespace {

constexpr float pi = std::numbers::pi_v<float>;

struct wave {
  float amplitude, frequency, phase;
};

template <class Waves>
float with_waves(float base, const Waves& waves, std::size_t t) {
  for (const wave& w : waves) {
    base += w.amplitude * std::cos(pi * w.frequency * static_cast<float>(t) + w.phase);
  }
  return base;
}

}  // namespace

void wave_sum(const arena& here) {
  const std::size_t n = 1 << 18;
  const std::array<wave, 3> waves{
      {{0.2f, 1.2f, pi}, {0.5f, 10, pi / 4}, {0.35f, 52.5f, 1.5f * pi}}};
  const std::vector<wave> wave_list(waves.begin(), waves.end());
  const std::vector<float> base = random_floats(n, 1);
  race<float> contest(tabulate(n, [&](std::size_t t) { return with_waves(base[t], waves, t); }),
                      1e-5);

  const clk::buffer<float> clk_base(base), out(n), listed_out(n);
  contest.add("clk", out, [&] {
    clk::parallel_for(n, [=](std::size_t t) { out[t] = with_waves(clk_base[t], waves, t); }).wait();
  });

  // An inner loop of unknown length cannot be unrolled, so a CPU runs the items in lockstep.
  const clk::buffer<wave> clk_waves(wave_list);
  contest.add("clk, waves in a buffer", listed_out, [&] {
    clk::parallel_for(n, [=](std::size_t t) {
      listed_out[t] = with_waves(clk_base[t], std::span<const wave>(clk_waves), t);
    }).wait();
  });

  const opencl::array<wave> cl_waves(wave_list);
  const opencl::array<float> cl_base(base), cl_out(n);
  const opencl::kernel by_hand("wave_sum", {n});
  contest.add("OpenCL C", cl_out, [&] {
    by_hand(static_cast<int>(n), static_cast<int>(waves.size()), cl_waves, cl_base, cl_out);
  });

  std::vector<float> host_out(n);
  if (!here.is_gpu) {
    contest
        .add("OpenMP", host_out,
             [&] {
#pragma omp parallel for simd
               for (std::size_t t = 0; t < n; ++t) host_out[t] = with_waves(base[t], waves, t);
             })
        .at_most(0.2);
  }
  contest.hold(here.board, "wave_sum");
}

}  // namespace bench
