// A type that the two compilers lay out differently stops the build.
// RUN: %clkc %s -o %t.cpp -- %flags
// RUN: not g++ %flags -DEXTRA -fsyntax-only %t.cpp 2>&1 | FileCheck %s
// RUN: %clang %flags -fsyntax-only %t.cpp
#include "expect.hpp"

// CHECK-DAG: same_layout<Shifted, false>
struct Shifted {
#ifdef EXTRA
  int extra = 0;
#endif
  int value = 0;

 private:
  [[maybe_unused]] int hidden_ = 0;
};

void launch(const clk::buffer<Shifted>& shifted) {
  struct Local {
    char first;
#ifdef EXTRA
    char extra;
#endif
    char value;
    int last;
    // CHECK-DAG: layout.cpp:[[@LINE+1]]:{{.*}} lays out the type differently
  };
  const clk::buffer<Local> locals(1);
  clk::parallel_for(1, [=](int i) { shifted[i].value = locals[i].value; });
}
