// A bad index, an assert or a throw becomes an error with its line, and touches no memory.
// RUN: %{run-gcc} | FileCheck %s
#include <array>
#include <cassert>
#include <optional>
#include <span>
#include <stdexcept>

#include "expect.hpp"

namespace {

int halved(int value) {
  if (value % 2 != 0) throw std::invalid_argument("it is odd");
  return value / 2;
}

CLK_KERNEL void shift(int i, int by, std::span<int> values) { values[i + by] = 1; }

}  // namespace

int main() {
  clk::buffer<int> all(12);
  const clk::buffer<int> middle = all.slice(4, 4);
  const clk::buffer<int> indexes{0, 1, 9, 3};
  std::vector<int> vector(3);

  // CHECK: faults.cpp:[[@LINE+1]]{{.*}}index 4 {{.*}}size 4
  print_error([&] { clk::parallel_for(5, [=](std::size_t i) { middle[i] = 1; }); });
  // CHECK: faults.cpp:18{{.*}}index -1 {{.*}}size 4
  print_error([&] { clk::launch<shift>(4, -1, middle); });
  // CHECK: no error
  print_error([&] { clk::launch<shift>(3, 1, middle); });
  // CHECK: faults.cpp:[[@LINE+1]]{{.*}}index 9 {{.*}}size 4
  print_error([&] { clk::parallel_for(4, [=](int i) { all[4 + i] = middle[indexes[i]] | 1; }); });
  // CHECK: faults.cpp:[[@LINE+1]]{{.*}}index 3 {{.*}}size 3
  print_error([&] { clk::parallel_for(4, [&](int i) { vector[i] = i; }); });
  // CHECK: no error
  print_error([&] {
    clk::parallel_for(9, [=](int i) {
      if (i * i < 16) middle[i] = 1;
    });
  });

  print_error([&] {
    clk::parallel_for(1, [=](int) {
      int sum = 7;
      // CHECK: faults.cpp:[[@LINE+1]]{{.*}}index 9 {{.*}}size 4
      for (std::size_t k = 0; k < indexes.size(); ++k) sum += middle[indexes[k]];
      all[0] = sum;
    });
  });

  print_error([&] {
    clk::parallel_for(4, [=](int i) {
      std::array<int, 3> table{1, 1, 1};
      // CHECK: faults.cpp:[[@LINE+1]]{{.*}}index 3 {{.*}}size 3
      middle[i] = table[i];
    });
  });
  // CHECK: faults.cpp:[[@LINE+1]]{{.*}}assertion failed: i != 2
  print_error([&] { clk::parallel_for(4, [=](int i) { assert(i != 2); }); });
  // CHECK: faults.cpp:14{{.*}}std::invalid_argument{{.*}}it is odd
  print_error([&] { clk::parallel_for(2, [=](int i) { middle[i] = 1 + halved(i); }); });
  print_error([&] {
    clk::parallel_for(2, [=](int i) {
      const std::optional<int> maybe = i == 0 ? std::optional(1) : std::nullopt;
      // CHECK: faults.cpp:[[@LINE+1]]{{.*}}bad_optional_access
      middle[i] = maybe.value();
    });
  });

  print_error([&] {
    clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> item) {
      CLK_LOCAL int tile[8];
      const std::size_t i = item.local_id(0);
      tile[i] = 1;
      item.barrier();
      // CHECK: faults.cpp:[[@LINE+1]]{{.*}}index {{[4-7]}} {{.*}}size 4
      clk::atomic_ref(middle[i]) |= tile[7 - i];
      item.barrier();
      while (middle[i] == 0) {
      }
    });
  });

  // A helper's result is not the condition of its `if`.
  print_error([&] {
    clk::parallel_for(4, [=](int i) {
      const auto is_inside = [](int at, int size) {
        if (at >= size) {
          return false;
        } else {
          return true;
        }
      };
      // CHECK: faults.cpp:[[@LINE+1]]{{.*}}index 4 {{.*}}size 4
      if (is_inside(i, 4)) middle[i + 1] = 1;
    });
  });
  expect_values(all, {0, 0, 0, 0, 1, 1, 1, 1, 0, 0, 0, 0});
  return failures;
}
