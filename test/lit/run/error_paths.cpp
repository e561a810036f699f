// Code that can only end in a throw, or in a call that never returns, need not be legal on a device.
// RUN: %{run-gcc} | FileCheck %s
// RUN: not %clkc %s -o %t.refused.cpp -- %flags -DMAY_GO_ON 2>&1 | FileCheck %s --check-prefix=REFUSED
#include <cstdlib>
#include <iostream>
#include <sstream>
#include <stdexcept>

#include "expect.hpp"

namespace {

void complain(const std::string& why) { throw std::invalid_argument(why); }
int no_value(const std::string& why) { throw std::domain_error(why); }

int checked(int i, int bad, const std::string& name) {
  if (i != 3) return i;
  if (bad == 1) {
    std::ostringstream text;
    for (int k = 0; k < i; ++k) {
      if (k == 2) break;
      text << name << k;
    }
    throw std::runtime_error(text.str());
  }
  if (bad == 2) complain("item " + std::to_string(i));
  switch (bad) {
    case 3:
      std::cerr << "giving up\n";
      std::abort();
    case 4:
      throw std::runtime_error("x" + std::to_string(i));
    case 5: {
      const std::string text = name + " is wrong";
      if (i > 0) {
        throw std::range_error(text);
      } else {
        complain(text);
      }
    }
  }
#ifdef MAY_GO_ON
  if (bad == 7) {
    // REFUSED: [[@LINE+1]]:{{.*}} error: a kernel cannot use
    std::cerr << "perhaps";
    if (name.empty()) return 0;
    std::abort();
  }
#endif
  return bad == 6 ? no_value(name + "?") : i;
}

}  // namespace

int main() {
  const std::string name = "a name";
  clk::buffer<int> out(5);
  for (int bad = 0; bad < 7; ++bad) {
    print_error([&] { clk::parallel_for(5, [&](int i) { out[i] = checked(i, bad, name); }); });
    if (bad == 0) expect_values(out.read(), {0, 1, 2, 3, 4});
  }
  // CHECK: no error
  // CHECK-NEXT: error_paths.cpp:24:{{.*}}threw 'std::runtime_error'
  // CHECK-NEXT: error_paths.cpp:26:{{.*}}threw 'std::invalid_argument': item
  // CHECK-NEXT: error_paths.cpp:30:{{.*}}called '{{.*}}abort'
  // CHECK-NEXT: error_paths.cpp:32:{{.*}}threw 'std::runtime_error': x
  // CHECK-NEXT: error_paths.cpp:35:{{.*}}threw
  // CHECK-NEXT: error_paths.cpp:50:{{.*}}threw 'std::domain_error'
  return failures;
}
