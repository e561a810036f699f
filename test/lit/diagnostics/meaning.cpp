// What a kernel cannot follow as the host compiler does is an error.
// RUN: not %clkc %s --compiler g++ -- %flags -fopenmp > %t 2>&1
// RUN: FileCheck %s < %t
// RUN: test $(grep -c 'error:' %t) = $(grep -c '^ *// CHECK.*error:' %s)
#include <source_location>

#include "expect.hpp"

int next(int& count) { return ++count; }
int both(int first, int second) { return first * second; }
void nothing() {}
[[gnu::weak]] int replaceable() { return 1; }

void openmp(const clk::buffer<int>& out, const clk::buffer<char>& bytes) {
  clk::parallel_for(2, [=](int) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use 'omp critical' [openmp]
#pragma omp critical(total)
    out[0] += 1;
  });
  clk::parallel_for(2, [=](int i) {
    out[i] = 1;
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use 'omp barrier'
#pragma omp barrier
  });
  clk::parallel_for(2, [=](int) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use 'omp atomic' with this memory order
#pragma omp atomic seq_cst
    out[0] += 1;
  });
  clk::parallel_for(2, [=](int) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use 'omp atomic' on this type
#pragma omp atomic
    bytes[0] += 1;
  });
}

void as_attribute(const clk::buffer<int>& out) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot use 'omp single'
  clk::parallel_for(2, [=](int) { [[omp::directive(single)]] out[0] = 1; });
}

void order(const clk::buffer<int>& out) {
  clk::parallel_for(1, [=](int i) {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: the result depends on an order {{.*}} [evaluation-order]
    out[0] = both(i++, i);
  });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: the result depends on an order
  clk::parallel_for(1, [=](int i) { out[0] = -next(i) + next(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: the result depends on an order
  clk::parallel_for(1, [=](int i) { out[0] = -(next(i) - next(i)); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: the result depends on an order
  clk::parallel_for(1, [=](int i) { out[0] = next(i) - (next(i), i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: the result depends on an order
  clk::parallel_for(1, [=](int i) { out[0] = next(i) - (i << next(i)); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: the result depends on an order
  clk::parallel_for(1, [=](int i) { out[0] = 1 * i + next(i); });
}

template <class T>
constexpr std::size_t name_length() {
  return sizeof __PRETTY_FUNCTION__;
}
template <class T>
constexpr std::size_t type_number = name_length<T>();

void require(bool holds, const char* function) {
  if (!holds) throw function;
}

void names(const clk::buffer<std::size_t>& out) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot depend on '__PRETTY_FUNCTION__'
  clk::parallel_for(1, [=](int i) { out[0] = __PRETTY_FUNCTION__[i]; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot depend on '__PRETTY_FUNCTION__'
  clk::parallel_for(1, [=](int) { out[0] = type_number<long>; });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot depend on 'column()'
  clk::parallel_for(1, [=](int) { out[0] = std::source_location::current().column(); });
  clk::parallel_for(1, [=](int i) {
    require(i == 0, __PRETTY_FUNCTION__);
    if (i == 1) throw __PRETTY_FUNCTION__;
    out[0] = sizeof __func__;
  });
}

constexpr int weights[] = {1, 2, 1};

void own_copy(const clk::buffer<long>& out, std::span<const int> given) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a kernel cannot compare a pointer {{.*}} 'weights'
  clk::parallel_for(1, [=](int i) { out[0] = &given[i] - weights; });
}

struct tagged {
  unsigned id : 5;
  unsigned long serial : 40;
};

long widened(int value) { return value; }
long widened(unsigned value) { return value; }

void bit_fields(const clk::buffer<long>& out, tagged item) {
  clk::parallel_for(1, [=](int i) {
    // CHECK-DAG: [[@LINE+1]]:{{.*}} error: g++ and Clang give {{.*}} [bit-field]
    const auto id = i > 0 ? item.id : -1;
    out[i] = id;
  });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: g++ and Clang give
  clk::parallel_for(1, [=](int i) { out[i] = widened(i > 0 ? item.id : -1); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: g++ and Clang give
  clk::parallel_for(1, [=](int i) { out[i] = [&] { return i > 0 ? item.id : -1; }(); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: g++ and Clang give
  clk::parallel_for(1, [=](int i) { out[i] = ~item.serial; });
}

void functions(const clk::buffer<int>& out) {
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: calling a function as one of another type
  clk::parallel_for(1, [=](int i) { reinterpret_cast<void (*)(int)>(nothing)(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: {{.*}} another type
  clk::parallel_for(1, [=](int i) { reinterpret_cast<void (&)(int)>(nothing)(i); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: a weak function
  clk::parallel_for(1, [=](int i) { out[i] = replaceable(); });
  // CHECK-DAG: [[@LINE+1]]:{{.*}} error: inline assembly whose output is not a copy of an input
  clk::parallel_for(1, [=](int i) { asm("" : "=r"(out[i])); });
}
