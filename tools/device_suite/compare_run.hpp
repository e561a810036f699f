// Computes a case's `run` function on the host and in a kernel, for many seeds.
#pragma once

#include <unistd.h>

#include <clk/buffer.hpp>
#include <clk/launch.hpp>
#include <cstdint>
#include <cstdio>
#include <vector>

template <auto Run>
int compare_run(std::uint32_t seeds) {
  std::vector<std::uint64_t> wanted(seeds);
  alarm(3);  // some random programs never end
  for (std::uint32_t seed = 0; seed < seeds; ++seed) wanted[seed] = Run(seed);
  alarm(0);
  const clk::buffer<std::uint64_t> results(seeds);
  clk::parallel_for(seeds, [=](std::uint32_t seed) { results[seed] = Run(seed); });
  if (results.to_vector() == wanted) return 0;
  std::printf("the device and the host disagree\n");
  return 1;
}
