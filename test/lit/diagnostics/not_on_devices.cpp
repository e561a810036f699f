// What no device can do is one error at the user's line, with advice and the calls that lead there.
// RUN: rm -f %t.cpp %t.cl
// RUN: not %clkc %s -o %t.cpp --emit-cl %t.cl -- %flags > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: test $(grep -c 'error:' %t) = $(grep -c '^ *// CHECK.*error:' %s)
// RUN: test ! -e %t.cpp -a ! -e %t.cl
#include <atomic>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <memory>
#include <string>
#include <typeinfo>

#include "expect.hpp"

int declared_only(int);
thread_local int counter = 0;
extern const int at_run_time[];

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual int area() const { return 0; }
};

struct Square : Shape {
  [[nodiscard]] int area() const override { return side * side; }
  int side = 0;
};

int innermost(int size) {
  // CHECK-DAG: [[@LINE+2]]:20: error: a kernel cannot use the heap [heap]
  // CHECK-DAG: note: use a local array
  std::vector<int> values(size);
  return values[0];
}
// CHECK-DAG: [[@LINE+1]]:31: note: in 'innermost', called here
int middle(int size) { return innermost(size); }

void heap(const clk::buffer<int>& out) {
  // CHECK-DAG: [[@LINE+2]]:{{.*}} note: in 'middle', called here
  // CHECK-DAG: [[@LINE+1]]:24: note: in this kernel
  clk::parallel_for(1, [=](int i) { out[i] = middle(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the heap [heap]
  clk::parallel_for(1, [=](int i) { out[i] = *new int(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the heap [heap]
  clk::parallel_for(1, [=](int i) { out[i] = std::malloc(4) != nullptr; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the heap
  clk::parallel_for(1, [=](int i) { out[i] = *std::make_unique<int>(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the heap
  clk::parallel_for(1, [=](int i) { out[i] = std::to_string(i)[0]; });
}

void others(const clk::buffer<int>& out, const Shape& shape,
            const std::function<int(int)>& function) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot make virtual calls on 'shape', which it has by reference [virtual-call]
  clk::parallel_for(1, [&](int i) { out[i] = shape.area(); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use std::function [std-function]
  clk::parallel_for(1, [=](int i) { out[i] = function(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel calls 'declared_only', whose body is not visible here [no-body]
  clk::parallel_for(1, [=](int i) { out[i] = declared_only(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel calls 'rand', {{.*}} [no-body]
  clk::parallel_for(1, [=](int i) { out[i] = std::rand(); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the volatile or thread-local variable 'counter' [mutable-global]
  clk::parallel_for(1, [=](int i) { out[i] = counter; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: the value of the global 'at_run_time' is not known {{.*}} [mutable-global]
  clk::parallel_for(1, [=](int i) { out[i] = at_run_time[i]; });
  clk::parallel_for(1, [=](int i) {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use the mutable static variable 'calls'
    static int calls = 0;
    out[i] = ++calls;
  });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use iostreams [iostream]
  clk::parallel_for(1, [=](int i) { std::cout << i << '\n'; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: devices have no 'long double' [long-double]
  clk::parallel_for(1, [=](int i) { out[i] = static_cast<int>(i * 1.5L); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot be 'mutable' [mutable-kernel]
  clk::parallel_for(1, [=](int i) mutable { out[i] = 1; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: typeid is not supported in a kernel [unsupported]
  clk::parallel_for(1, [&](int i) { out[i] = typeid(shape) == typeid(Shape); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot make a pointer from an integer [integer-to-pointer]
  clk::parallel_for(1, [=](long i) { out[i] = *reinterpret_cast<int*>(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: '%d' does not match its argument of type {{.*}} [printf]
  clk::parallel_for(1, [=](std::size_t i) { std::printf("%d", i); });
  clk::parallel_for(1, [=](int i) {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot catch exceptions [exceptions]
    try {
      out[i] = 1;
    } catch (...) {
    }
  });
  clk::parallel_for(1, [=](int i) {
    std::atomic<int> local = 0;
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: std::atomic (use clk::atomic_ref) is not supported
    out[i] = ++local;
  });
  clk::parallel_for(clk::groups(1, 1), [=](clk::item<1>) {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a CLK_LOCAL variable cannot have an initialiser {{.*}} [local-memory]
    CLK_LOCAL int total = 0;
    out[0] = total;
  });
}

// CHECK-DAG: [[@LINE+1]]:{{.*}} error: {{.*}} first parameter is an index or a clk::item [kernel-signature]
CLK_KERNEL void no_index(float) {}
