// Kernels have libstdc++'s assertions only where the host's code has them.
// RUN: %clkc %s --compiler %gcc -o - -- %flags -O2 | FileCheck %s --check-prefix=OFF
// RUN: %clkc %s --compiler %gcc -o - -- %flags -O2 -D_GLIBCXX_ASSERTIONS | FileCheck %s
#include <clk/clk.hpp>
#include <optional>

void unwrap(const clk::buffer<std::optional<int>>& given, const clk::buffer<int>& values) {
  // CHECK: "assertion {{failed}}: this->_M_is_engaged()"
  // OFF-NOT: assertion {{failed}}
  clk::parallel_for(values.size(), [=](int i) { values[i] = *given[i]; });
}
