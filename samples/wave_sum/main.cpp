// Adds three waves to a signal, and times that on one core, on all cores and on the device.
#include <array>
#include <chrono>
#include <clk/clk.hpp>
#include <cmath>
#include <iomanip>
#include <iostream>
#include <numbers>

constexpr float pi = std::numbers::pi_v<float>;

float wave(float amplitude, float frequency, float phase, float time) {
  return amplitude * std::cos(pi * frequency * time + phase);
}

using per_wave = std::array<float, 3>;

CLK_KERNEL void add_waves(std::size_t t, per_wave amplitudes, per_wave frequencies, per_wave phases,
                          std::span<const float> base, std::span<float> out) {
  float sum = base[t];
  for (std::size_t k = 0; k < amplitudes.size(); ++k) {
    sum += wave(amplitudes[k], frequencies[k], phases[k], static_cast<float>(t));
  }
  out[t] = sum;
}

template <class Job>
void print_time(const char* title, int runs, Job job) {
  job();  // the first launch builds the kernel
  clk::finish();
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < runs; ++run) job();
  clk::finish();
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;
  std::cout << std::setw(10) << title << ": " << time.count() / runs << " ms, the mean of " << runs
            << " runs\n";
}

int main() {
  constexpr std::size_t count = 1 << 18;
  const per_wave amplitudes{0.2f, 0.5f, 0.35f};
  const per_wave frequencies{1.2f, 10, 52.5f};
  const per_wave phases{pi, pi / 4, 1.5f * pi};
  const clk::buffer<float> base = clk::random_uniform<float>(count, /*seed=*/1);
  const clk::buffer<float> expected(count), out(count);
  std::cout << "the device is " << clk::current_device().name() << '\n';

  print_time("serial", 21, [&] {
    const std::span<const float> in = base;
    for (std::size_t t = 0; t < count; ++t)
      add_waves(t, amplitudes, frequencies, phases, in, expected);
  });
  const clk::queue all_cores(clk::host_device());
  print_time("all cores", 21, [&] {
    all_cores.launch<add_waves>(count, amplitudes, frequencies, phases, base, out);
  });
  out.fill(0);
  print_time("device", 1001,
             [&] { clk::launch<add_waves>(count, amplitudes, frequencies, phases, base, out); });

  const bool agree = clk::zip(out, expected) |
                     clk::all_of([](float a, float b) { return std::abs(a - b) < 1e-5f; });
  std::cout << "device and host " << (agree ? "agree" : "differ") << '\n';
  return agree ? 0 : 1;
}
