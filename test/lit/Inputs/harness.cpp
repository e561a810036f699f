// Computes the `run` function of the header CASE in a kernel and on the host, for many seeds.
#include CASE

#include <clk/buffer.hpp>
#include <clk/launch.hpp>
#include <cstdint>
#include <cstdio>

int main() {
  const clk::buffer<std::uint64_t> results(SEEDS);
  clk::parallel_for(results.size(), [=](std::uint32_t seed) { results[seed] = run(seed); });
  for (std::uint32_t seed = 0; seed < SEEDS; ++seed) {
    if (results[seed] == run(seed)) continue;
    std::printf("seed %u: the device and the host disagree\n", seed);
    return 1;
  }
}
