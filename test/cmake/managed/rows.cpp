#include <clk/clk.hpp>

/// Frees the caller's array, and gives it one to free.
extern "C" int* sums_of_pairs(int** pairs, int count) {
  int* const sums = new int[count];
  clk::parallel_for(count, [=](int i) { sums[i] = pairs[i][0] + pairs[i][1]; });
  delete[] pairs;
  return sums;
}
