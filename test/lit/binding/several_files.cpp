// Kernels in a static library, from headers, and launched from files that clkc never sees.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clkc %S/Inputs/first.cpp -o first.cpp -- %flags
// RUN: %clkc %S/Inputs/second.cpp -o second.cpp -- %flags
// RUN: %clkc %s -o main.cpp -- %flags
//
// RUN: g++ %flags %strict -O2 -flto -fno-rtti -ffunction-sections -fdata-sections -c first.cpp second.cpp
// RUN: gcc-ar rc libparts.a first.o second.o
// RUN: g++ %flags %strict -O2 -flto -Wl,--gc-sections main.cpp %S/Inputs/plain.cpp libparts.a %link -o with_gcc
// RUN: ./with_gcc
//
// RUN: %clang %flags %strict main.cpp first.cpp second.cpp %S/Inputs/plain.cpp %link -o with_clang
// RUN: ./with_clang
#include "Inputs/deep/makers.hpp"
#include "Inputs/parts.hpp"
#include "expect.hpp"

int main() {
  expect(first_file() == 100 + 10 + 8);
  expect(second_file() == 200 + 40 + 9);
  expect(without_kernels() == 11407);
  expect(apply(make_adder(400)) == 407);
  return failures;
}
