// Pointers get the schedules that buffers do, wherever in their allocations they start.
// RUN: %{run-managed} > /dev/null && CLK_EMULATE_GPU=1 CLK_SCHEDULE=ragged_rows %t | FileCheck %s
// RUN: grep -q ragged_rows %t.cpp
#include "expect.hpp"

int main() {
  constexpr int rows = 700;
  std::vector<int> starts(3);
  for (int r = 0; r < rows; ++r) starts.push_back(starts.back() + r % 9);
  std::vector<int> columns(starts.back() + 5);
  std::vector<int> values(starts.back() + 11);
  std::vector<int> input(rows + 7);
  for (std::size_t e = 0; e < columns.size(); ++e) columns[e] = e * 31 % rows;
  for (std::size_t e = 0; e < values.size(); ++e) values[e] = e % 13;
  for (std::size_t i = 0; i < input.size(); ++i) input[i] = i % 17;
  const int* const start = starts.data() + 2;
  const int* const x = input.data() + 7;
  const auto multiply = [=](const int* column, const int* value) {
    const auto row = [=](int r) {
      int sum = 0;
      for (int e = start[r]; e < start[r + 1]; ++e) sum += value[e] * x[column[e]];
      return sum;
    };
    std::vector<int> y(rows);
    clk::parallel_for(rows, [=, out = y.data()](int r) { out[r] = row(r); });
    for (int r = 0; r < rows; ++r) expect(y[r] == row(r));
  };
  multiply(columns.data() + 5, values.data() + 11);
  multiply(columns.data() + 4, values.data());
  print_error([&] { multiply(columns.data() + 6, values.data()); });
  print_error([&] { multiply(columns.data(), values.data() + 12); });
  // CHECK-COUNT-2: sparse_rows.cpp:21: index {{[0-9]+}} is out of range
  return failures != 0;
}
