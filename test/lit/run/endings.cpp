// Asserts, throws and noreturn calls end a work-item on the host device as they do on others.
// RUN: %{run-gcc} -O2 | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: export CLK_DEVICE=host; %{run-clang} | FileCheck %s
// Outside kernels they end the program.
// RUN: not --crash %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not %t exit 2>&1 | FileCheck %s --check-prefix=EXIT
#include <cassert>
#include <cstdlib>
#include <stdexcept>
#include <string_view>

#include "expect.hpp"

#define REQUIRE(condition) ((condition) ? void() : give_up(#condition))

namespace {

[[noreturn]] void give_up(const char* reason) {
  std::printf("giving up: %s\n", reason);
  std::exit(3);
}

int halved(int value) noexcept {
  assert(value % 2 == 0);
  return value / 2;
}

template <class T>
T below(T value, T limit) {
  REQUIRE(value < limit);
  return value;
}

CLK_KERNEL void halve_one(int z, int y, int x, std::span<int> out) {
  if (z == 1 && y == 2 && x == 3) out[0] = halved(x);
}

}  // namespace

int main(int count, char** arguments) {
  const clk::buffer<int> out(64);

  // CHECK: endings.cpp:25: assertion failed: value % 2 == 0 (work-item 5 of
  print_error([&] { clk::parallel_for(64, [=](int i) { out[i] = halved(i == 5 ? 1 : 2); }); });
  // CHECK: endings.cpp:25: assertion failed: value % 2 == 0 (work-item {1, 2, 3} of
  print_error([&] { clk::launch<halve_one>({2, 3, 4}, out); });
  // CHECK: endings.cpp:31: the kernel called 'give_up': value < limit (work-item 63 of
  print_error([&] { clk::parallel_for(64, [=](int i) { out[i] = below(i, 63); }); });
  // CHECK: endings.cpp:31: the kernel called 'give_up': value < limit (work-item 2 of
  print_error([&] { clk::parallel_for(3, [=](unsigned i) { out[i] = below(i, 2U); }); });

  print_error([&] {
    clk::parallel_for({8, 8}, [=](int y, int x) {
      // CHECK: endings.cpp:[[@LINE+1]]: the kernel called 'abort' (work-item {6, 1} of
      if (y == 6 && x == 1) std::abort();
    });
  });
  print_error([&] {
    clk::parallel_for(8, [=](int i) {
      // CHECK: endings.cpp:[[@LINE+1]]: {{.*}}three (work-item 3 of
      if (i == 3) throw std::invalid_argument("three");
    });
  });

  // CHECK: endings.cpp:[[@LINE+1]]: index 64 is out of range for size 64 (work-item 63 of
  print_error([&] { clk::parallel_for(64, [=](int i) noexcept { out[i + 1] = 1; }); });

  // CHECK-COUNT-2: endings.cpp:[[@LINE+6]]: assertion failed: {{.*}} (work-item {3, 2} of
  for (const int side : {1, 4}) {
    print_error([&] {
      clk::parallel_for(clk::groups({8, 8}, {side, side}), [=](clk::item<2> it) {
        it.barrier();
        const int sum = it.reduce(1);
        assert(it.global_id(0) != 3 || it.global_id(1) != 2);
        it.barrier();
        out[it.global_id(0) * 8 + it.global_id(1)] = sum;
      });
    });
  }

  // CHECK: no error
  print_error([&] {
    clk::parallel_for(clk::groups(64, 8),
                      [=](clk::item<1> it) { out[it.global_id()] = it.reduce(1); });
  });
  expect(out[63] == 8);

  // ASSERT: endings.cpp:25: {{.*}}Assertion {{.}}value % 2 == 0' failed
  if (count > 1 && std::string_view(arguments[1]) == "assert") halved(1);
  // EXIT: giving up: value < limit
  if (count > 1 && std::string_view(arguments[1]) == "exit") below(2, 1);
  return failures;
}
