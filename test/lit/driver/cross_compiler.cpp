// A cross compiler's target decides types, layouts and macros.
// REQUIRES: aarch64-gcc
// RUN: %clkc %s --compiler aarch64-linux-gnu-g++-12 -o %t.cpp --emit-cl - -- %flags | FileCheck %s
// RUN: aarch64-linux-gnu-g++-12 %flags -fsyntax-only %t.cpp
#include <clk/buffer.hpp>
#include <clk/launch.hpp>

#if !defined(__aarch64__) || defined(__x86_64__)
#error "these are the build machine's macros"
#endif

// On x86-64, a bit-field without a name does not align its struct.
struct Padded {
  char letter;
  long : 0;
};
static_assert(alignof(Padded) == 8);

inline int next(int& count) { return ++count; }
inline int difference(int first, int second) { return first - second; }

// There, g++ evaluates arguments from left to right.
// CHECK: global const uchar* text
// CHECK: int [[FIRST:.*]] = next(&count);
// CHECK: difference([[FIRST]],
void launch(const clk::buffer<char>& text, const clk::buffer<Padded>& out) {
  clk::parallel_for(1, [=](int i) {
    int count = text[i];
    out[i].letter = difference(next(count), next(count));
  });
}
