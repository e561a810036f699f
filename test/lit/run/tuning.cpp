// A hot kernel's schedules take turns at its launches, with the same results. A later run builds
// nothing, and loads only the usual schedule and the winner.
// RUN: %clkc %s -o %t.cpp -- %flags && g++ %flags %t.cpp %link -o %t
// RUN: rm -rf %t.cache && export XDG_CACHE_HOME=%t.cache CLK_CACHE_MB=256
// RUN: export CLK_EMULATE_GPU=1 CLK_BUILD=wait
// RUN: CLK_TUNE=off %t | FileCheck %s --check-prefix=OFF
// RUN: CLK_TUNE=eager %t | FileCheck %s --check-prefix=FIRST
// RUN: CLK_TUNE=eager %t | FileCheck %s --check-prefix=LATER
// RUN: CLK_TUNE=soon not %t 2>&1 | FileCheck %s --check-prefix=WRONG
// OFF: compiled 1, loaded 0
// FIRST: compiled 1, loaded 1
// LATER: compiled 0, loaded {{[12]}}
// WRONG: CLK_TUNE is 'soon', but must be off or eager
#include <clk/statistics.hpp>
#include <cstdio>

#include "expect.hpp"

int main() try {
  constexpr int launches = 12;
  const clk::buffer<int> counts(1 << 16);
  for (int launch = 0; launch < launches; ++launch)
    clk::parallel_for(counts.size(), [=](int i) { counts[i] += i; }).wait();
  int wrong = 0;
  for (int i = 0; const int count : counts.to_vector()) wrong += count != launches * i++;
  expect(wrong == 0);
  const clk::counters done = clk::statistics();
  std::printf("compiled %d, loaded %d\n", static_cast<int>(done.programs_compiled),
              static_cast<int>(done.programs_from_cache));
  return failures != 0 ? 1 : 0;
} catch (const clk::error& problem) {
  std::puts(problem.what());
  return 1;
}
