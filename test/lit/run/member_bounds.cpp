// An array in a struct has bounds of its own, and a pointer keeps its bounds in a table.
// RUN: %{run-gcc} | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
#include <algorithm>
#include <array>
#include <numeric>
#include <span>

#include "expect.hpp"

namespace {

struct record {
  int low[4];
  std::array<int, 4> high;
  int square[2][2];
  int last;
  int* data() { return low; }
  int* begin() { return low; }
  [[nodiscard]] int total(int from) const { return low[from] + high[from]; }
};

int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k] * (k + 1);  // line 25
  return sum;
}

int walk(const int* at, int count) {
  int sum = 0;
  while (count-- > 0) sum += *at++;  // line 31
  return sum;
}

int sum_of_rest(const int* values, int count) { return sum_of(values + 1, count - 1); }

void set(int* to, int value) { *to = value; }  // line 37

constexpr record fixed = {{1, 2, 3, 4}, {5, 6, 7, 8}, {}, 9};

template <class Kernel>
void attempt(Kernel kernel) {
  print_error([&] { clk::parallel_for(1, kernel); });
}

}  // namespace

int main(int count, char**) {
  const int four = 4 * count;
  const clk::buffer<int> x(4), y(4), out(1);
  const clk::buffer<record> records(3, fixed);

  // CHECK: member_bounds.cpp:25: index 4 is out of range for size 4
  attempt([=](int i) {
    const record own{.low = {i}, .high = {}, .square = {}, .last = 0};
    out[0] = sum_of(own.low, four + 1);
  });
  // CHECK-NEXT: member_bounds.cpp:25: index 4 is out of range for size 4
  attempt([=](int i) { out[0] = sum_of_rest(records[i + 1].high.data(), four + 1); });
  // CHECK-NEXT: member_bounds.cpp:31: index 4 is out of range for size 4
  attempt([=](int i) { out[0] = walk(records[i + 2].low, four + 1); });
  // CHECK-NEXT: member_bounds.cpp:31: index 4 is out of range for size 4
  attempt([=](int) { out[0] = walk(&fixed.square[0][0], four + 1); });
  // CHECK-NEXT: member_bounds.cpp:37: index 4 is out of range for size 4
  attempt([=](int i) { set(&records[i].low[four], 1); });
  // CHECK-NEXT: :[[@LINE+4]]: index -1 is out of range for size 4
  attempt([=](int i) {
    auto& [low, high, square, last] = records[i + 1];
    int* const start = high.data();
    start[-count] = start[1];
  });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int i) { out[0] = std::accumulate(records[i].low, records[i].low + four + 1, 0); });
  // CHECK-NEXT: :[[@LINE+3]]: index 4 is out of range for size 4
  attempt([=](int i) {
    record own = records[i];
    out[0] = own.high.begin()[four];
  });
  // CHECK-NEXT: :[[@LINE+3]]: index 4 is out of range for size 4
  attempt([=](int i) {
    record own = records[i];
    out[0] = own.begin()[four];
  });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int i) { out[0] = *(records[i].data() + four); });

  // A pointer that is kept in memory is checked against the whole struct.
  // CHECK-NEXT: :[[@LINE+4]]: index 1 is out of range for size 1
  attempt([=](int i) {
    record own = records[i];
    int* const rows[] = {own.low, own.high.data()};
    rows[i][3 * four + 1] = 1;
    out[0] = own.last;
  });
  // CHECK-NEXT: :[[@LINE+3]]: index 4 is out of range for size 4
  attempt([=](int i) {
    int* const rows[] = {x.data(), y.data()};
    rows[i][four] = 1;
  });
  // CHECK-NEXT: :[[@LINE+4]]: index 4 is out of range for size 4
  attempt([=](int i) {
    int first[4] = {i}, second[4] = {i};
    const std::array<int*, 2> rows = {first, second};
    out[0] = rows[i][2 * four - 4] + *rows[1];
  });
  // CHECK-NEXT: :[[@LINE+3]]: index 2 is out of range for size 2
  attempt([=](int) {
    int* const rows[] = {x.data(), y.data()};
    rows[four / 2][0] = 1;
  });

  // CHECK-NEXT: :[[@LINE+3]]: index 4 is out of range for size 4
  attempt([=](int i) {
    const std::array<std::span<int>, 2> rows = {x, y};
    rows[i].data()[four] = 1;
  });
  // CHECK-NEXT: member_bounds.cpp:25: index 4 is out of range for size 4
  attempt([=](int i) {
    const int* rows[2];
    for (int k = 0; k < 2; ++k) rows[k] = k == i ? x.data() : y.data();
    const int* const* row = rows + i;
    out[0] = sum_of(*row, four + 1);
  });
  // CHECK-NEXT: :[[@LINE+4]]: index 4 is out of range for size 4
  attempt([=](int i) {
    int* const rows[] = {x.data(), y.data()};
    int* const* const table = rows;
    table[i + count][four] = 1;
  });
  // CHECK-NEXT: :[[@LINE+4]]: index 2 is out of range for size 2
  attempt([=](int i) {
    int* const rows[] = {x.data(), y.data()};
    int* const* const table = rows + i;
    table[four / 2][0] = 1;
  });

  // Rows of a pointer to arrays, structured bindings, and an iterator by another name.
  // CHECK-NEXT: :[[@LINE+1]]: index 5 is out of range for size 4
  attempt([=](int) { reinterpret_cast<int (*)[2]>(x.data())[four / 2][1] = 1; });
  // CHECK-NEXT: :[[@LINE+3]]: index 3 is out of range for size 3
  attempt([=](int i) {
    record* const first = records.data();
    first[four - 1].low[i] = 1;
  });
  // CHECK-NEXT: :[[@LINE+1]]: index 3 is out of range for size 3
  attempt([=](int i) { out[0] = (records.data() + four - 1)->total(i); });
  const record on_host = fixed;
  // CHECK-NEXT: member_bounds.cpp:25: index 4 is out of range for size 4
  attempt([&](int) { out[0] = sum_of(on_host.low, four + 1); });
  // CHECK-NEXT: :[[@LINE+2]]: index 3 is out of range for size 3
  attempt([=](int) {
    auto& [low, high, square, last] = *(records.begin() + four - 1);
    last = 1;
  });
  // CHECK-NEXT: :[[@LINE+6]]: index 4 is out of range for size 4
  attempt([=](int) {
    struct cursor {
      int* at;
      int& operator*() const { return *at; }
    } const past{x.data() + four};
    *past = 1;
  });

  // CHECK-NEXT: no error
  attempt([=](int i) {
    record own = records[i];
    const int* const kept = records[2].high.data();
    int total = 0;
    for (record& each : records) total += walk(each.low, four) + walk(each.high.data(), four);
    for (const int value : own.low) total += value;
    std::sort(own.high.begin(), own.high.end(), std::greater{});
    const int* const end = own.low + four;
    total += sum_of(own.high.data(), four) + sum_of(x.data(), four) + end[-1] + kept[four - 1];
    out[0] = total + walk(reinterpret_cast<const int*>(&own), 3 * four + 1) + walk(&own.last, 1);
  });
  expect_values(out, {244});

  // Reads that a device drops are still made on the host.
  const clk::buffer<int> counts{4};
  // CHECK-NEXT: no error
  attempt(
      [=](int) { std::transform(x.begin(), x.end(), y.end() - counts[0], [](int) { return 1; }); });
  // CHECK-NEXT: no error
  attempt([=](int) {
    [[maybe_unused]] const int unused = sum_of(x.data(), counts[0]);
    x[0] = sum_of(y.data(), counts[0]);
  });
  return failures;
}
