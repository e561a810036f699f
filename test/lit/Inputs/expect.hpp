// Checks for test programs. A failed one prints its line, and the program's status is then 1.
#pragma once

#include <clk/clk.hpp>
#include <cstdio>
#include <string>
#include <vector>

inline int failures = 0;

inline void expect(bool holds, int line = __builtin_LINE()) {
  if (holds) return;
  std::printf("line %d failed\n", line);
  ++failures;
}

template <class Range>
void expect_values(const Range& values, const std::vector<double>& wanted,
                   int line = __builtin_LINE()) {
  const std::vector<double> found(std::begin(values), std::end(values));
  if (found == wanted) return;
  for (const double value : found) std::printf("%g ", value);
  expect(false, line);
}

/// Compares a function of the index in a kernel with the same on the host.
template <class Function>
void expect_as_on_host(unsigned count, Function function, int line = __builtin_LINE()) {
  clk::buffer<decltype(function(0U))> results(count);
  clk::parallel_for(count, [=](unsigned i) { results[i] = function(i); });
  for (unsigned i = 0; i < count; ++i) {
    if (results[i] == function(i)) continue;
    std::printf("index %u: ", i);
    return expect(false, line);
  }
}

/// Prints the error that a launch ends in.
template <class Launch>
void print_error(Launch launch) {
  try {
    launch();
    clk::finish();
    std::printf("no error\n");
  } catch (const clk::error& error) {
    std::printf("%s\n", error.what());
  }
}
