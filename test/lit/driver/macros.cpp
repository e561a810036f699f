// Macros with one-letter names, from the command line or defined later, break nothing of clk's.
// RUN: %{run-gcc} -DF=1 -DK=2 -DN=3
// RUN: %{run-clang} -DF=1 -DK=2 -DN=3 -DT=int
#include <clk/clk.hpp>

#ifndef T
#define T int
#endif
#define P 4

int main() {
  const clk::buffer<T> values(N);
  const T scale = K;
  clk::parallel_for(N, [=](int i) {
    const T steps[N] = {0, 1, 2};
    values[i] = scale * steps[i] + F * P;
  });
  return (values | clk::sum()) == 18 ? 0 : 1;
}
