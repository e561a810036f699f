// An access outside the allocation that its pointer came from is an error, and harms nothing.
// RUN: %{run-managed} > %t.out && FileCheck %s < %t.out
// RUN: CLK_DEVICE=host %t | FileCheck %s
// RUN: CLK_EMULATE_GPU=1 %t | FileCheck %s
#include "expect.hpp"

int before[4], table[6], after[4];

/// Variables have bounds too, and a pointer to the end of one is still its own.
void variables() {
  int first[4] = {}, second[4] = {};
  const std::vector<int*> rows = {table, first, second, first + 4, second + 4, table + 6};
  const auto captured = [](int* p, int k) {
    print_error([=] { clk::parallel_for(1, [=](int i) { p[i + k] = 1; }); });
  };
  const auto stored = [&](int row, int k) {
    print_error([&] { clk::parallel_for(1, [&](int i) { rows[row + i][k] = 1; }); });
  };
  // CHECK-COUNT-3: checks.cpp:[[@LINE-5]]: index {{[0-9]+}} is out of range
  // CHECK-COUNT-3: checks.cpp:[[@LINE-3]]: index {{[0-9]+}} is out of range
  // CHECK-COUNT-6: no error
  for (int row = 0; row < 3; ++row) captured(rows[row] + 1, row == 0 ? 5 : 3);
  for (int row = 0; row < 3; ++row) stored(row, row == 0 ? 40 : 9);
  for (int row = 3; row < 6; ++row) captured(rows[row], -1), stored(row, -2);
  expect_values(first, {0, 0, 1, 1});
  expect_values(second, {0, 0, 1, 1});
  expect_values(table, {0, 0, 0, 0, 1, 1});
  expect(before[0] + before[3] + after[0] + after[3] == 0);
}

int main() {
  variables();
  int* const small = new int[5]{};
  int* const neighbour = new int[5]{};
  int* const large = new int[1 << 16]{};
  int** const rows = new int*[3]{small, large, nullptr};
  const auto captured = [](int* p, int k) {
    print_error([=] { clk::parallel_for(1, [=](int i) { p[i + k] = 1; }); });
  };
  // CHECK: checks.cpp:[[@LINE-2]]: index 5 is out of range for size 5
  // CHECK: checks.cpp:[[@LINE-3]]: index -1 is out of range for size 65536
  // CHECK: checks.cpp:[[@LINE-4]]: {{.*(null|size 0)}}
  captured(small + 2, 3);
  captured(large, -1);
  captured(nullptr, 0);

  const auto stored = [=](int row, int k) {
    print_error([=] { clk::parallel_for(1, [=](int i) { rows[row + i][k] = 1; }); });
  };
  // CHECK: checks.cpp:[[@LINE-2]]: index 8 is out of range for size 5
  // CHECK: checks.cpp:[[@LINE-3]]: index 65536 is out of range for size 65536
  // CHECK: checks.cpp:[[@LINE-4]]: the kernel followed a null pointer
  // CHECK: no error
  stored(0, 8);
  stored(1, 1 << 16);
  stored(2, 0);
  stored(0, 4);

  print_error([=] {
    clk::parallel_for(1, [=](int i) {
      for (int* p = rows[i]; *p != 7; ++p) *p = 2;
    });
  });
  // CHECK: checks.cpp:[[@LINE-3]]: index 5 is out of range for size 5

  print_error([=] {
    clk::parallel_for(1, [=](int i) {
      if (small[i] != 2) std::fprintf(stderr, "not two: %d\n", small[i]);
      std::fprintf(stdout, "%s\n", "printed");
    });
  });
  // CHECK: printed
  // CHECK: no error
  expect_values(std::span(neighbour, 5), {0, 0, 0, 0, 0});
  return failures != 0;
}
