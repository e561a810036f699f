// Bounds hold however an element is reached, with the same words on the host device as on others.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: env CLK_EMULATE_GPU=1 %t | FileCheck %s
#include <algorithm>
#include <array>
#include <cstring>
#include <numeric>
#include <ranges>
#include <span>
#include <string_view>

#include "expect.hpp"

namespace {

struct point {
  int x, y;
};

int sum_of(const int* values, int count) {
  int sum = 0;
  for (int k = 0; k < count; ++k) sum += values[k] * (k + 1);  // line 23
  return sum;
}

void set(int* to, int value) { *to = value; }  // line 27

int twice(const int* value) { return *value + *value; }  // line 29

struct halves {
  int low[4];
  std::array<int, 4> high;
};

#pragma GCC diagnostic ignored "-Wpedantic"
struct counted {
  int count;
  int values[];
};

constexpr int primes[] = {2, 3, 5, 7};

const int* squares() {
  static const int table[] = {0, 1, 4, 9};
  return table;
}

int stride_over(const int* at, int count, int stride) {
  int sum = 0;
  for (; count > 0; --count, at += stride) sum += *at;
  return sum;
}

/// Its array is long gone when the caller uses the pointer that once led there.
int borrows(const int*& cursor, int count) {
  const int own[] = {1, 2, count};
  const int* const earlier = std::exchange(cursor, own);
  const int sum = sum_of(cursor, count);
  cursor = earlier;
  return sum;
}

template <class Kernel>
void attempt(Kernel kernel) {
  print_error([&] { clk::parallel_for(1, kernel); });
}

}  // namespace

int main(int count, char**) {
  const int four = 4 * count;
  clk::buffer<int> all(16);
  const clk::buffer<int> x = all.slice(4, 4), next = all.slice(8, 4), out(1), none(0);
  const clk::buffer<point> points(4);
  std::vector<int> vector(4);
  vector.reserve(64);
  const std::span<int> span(vector);

  // CHECK: pointer_bounds.cpp:27: index 4 is out of range for size 4
  attempt([=](int) { set(&x[four], 1); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { next[0] = x.data()[four]; });
  // CHECK-NEXT: :[[@LINE+1]]: index -1 is out of range for size 4
  attempt([=](int i) { *(x.begin() + i - 1) = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 0 is out of range for size 0
  attempt([=](int) { out[0] = *none.data(); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([&](int) { vector.begin()[four] = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([&](int) { *vector.end() = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { (points.data() + four)->y = 1; });
  // CHECK-NEXT: pointer_bounds.cpp:23: index 4 is out of range for size 4
  attempt([=](int) { out[0] = sum_of(x.data() + 1, four); });
  // CHECK-NEXT: :[[@LINE+2]]: index 4 is out of range for size 4
  attempt([=](int) {
    int& last = x.data()[four];
    last += four;
    last *= four;
  });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { clk::atomic_ref(x.data()[four]) += 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { reinterpret_cast<char*>(x.data())[4 * four] = 1; });

  // A captured reference means one object.
  const int& front = vector.front();
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 1
  attempt([&](int) { out[0] = (&front)[four]; });

  // A flexible array member ends with the memory around it.
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { reinterpret_cast<counted*>(x.data())->values[four - 1] = 1; });

  // Rare spellings.
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { four[x.data()] = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { (points.data() + four)->*(&point::y) = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { points.data()[four].*(&point::y) = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { new (x.data() + four) int(1); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { span.operator[](four) = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { (&span)->first(four + 1)[0] = 1; });

  // The standard library's own accesses.
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { std::construct_at(x.data() + four, 1); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { std::ranges::fill(std::ranges::subrange(&x[1], &x[1] + four), 0); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { std::fill_n(x.begin(), four + 1, 0); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([&](int) { std::copy(x.begin(), x.end(), vector.begin() + 1); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { out[0] = std::accumulate(x.begin() + 3, x.begin() + four / 2, 0); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { std::memset(x.data() + 1, 0, four * sizeof(int)); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([&](int) { out[0] = (vector | std::views::drop(1))[four - 1]; });
  // CHECK-NEXT: :[[@LINE+1]]: index -1 is out of range for size 4
  attempt([&](int) { (vector | std::views::reverse)[four] = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([&](int) { out[0] = std::views::transform(vector, [](int v) { return -v; })[four]; });
  // CHECK-NEXT: no error
  attempt([&](int) {
    const auto backwards = vector | std::views::transform(std::negate()) | std::views::reverse;
    next[0] = backwards[0] + backwards[four - 1] + std::views::iota(0, four)[0];
  });

  // Parts of a span are checked against the span, not only against the memory behind it.
  // CHECK-NEXT: :[[@LINE+1]]: index 3 is out of range for size 3
  attempt([=](int) { span.first(3).subspan(2, four / 2)[0] = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { span.first(four + 1)[0] = 1; });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { out[0] = span.last<5>()[4]; });
  // CHECK-NEXT: :[[@LINE+1]]: index 5 is out of range for size 4
  attempt([=](int) { out[0] = span.subspan(four + 1).empty(); });
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { std::span(x.data() + 1, four)[3] = 1; });
  // CHECK-NEXT: :[[@LINE+2]]: index 4 is out of range for size 4
  attempt([=](int) {
    for (const int value : std::span(x.data() + 1, four)) out[0] += value;
  });
  // CHECK-NEXT: :[[@LINE+3]]: index 3 is out of range for size 3
  attempt([=](int) {
    std::string_view text = "abc";
    text.remove_prefix(four);
    out[0] = static_cast<int>(text.size());
  });

  // A kernel's own arrays.
  // CHECK-NEXT: pointer_bounds.cpp:23: index 3 is out of range for size 3
  attempt([=](int i) {
    const int three[] = {i, 2, 3};
    out[0] = sum_of(three, four);
  });
  // CHECK-NEXT: pointer_bounds.cpp:27: index 4 is out of range for size 4
  attempt([=](int i) {
    std::array<int, 4> own{};
    set(&own[four], 1);
    out[0] = own[i];
  });
  // CHECK-NEXT: :[[@LINE+3]]: index 5 is out of range for size 4
  attempt([=](int i) {
    int own[4] = {};
    set(&own[four + 1], 1);
    out[0] = own[i];
  });

  // CHECK-NEXT: pointer_bounds.cpp:{{.*}}: index 6 is out of range for size 4
  attempt([=](int i) {
    const int strode[4] = {i};
    out[0] = stride_over(strode, 3, four - 1);
  });
  // CHECK-NEXT: :[[@LINE+4]]: index 4 is out of range for size 4
  attempt([=](int i) {
    halves both{};
    both.low[i] = 1;
    out[0] = *(both.low + four);
  });
  // CHECK-NEXT: :[[@LINE+4]]: index -1 is out of range for size 4
  attempt([=](int i) {
    halves both{};
    both.high[i] = 1;
    out[0] = both.high.data()[-count];
  });

  // Tables, captured arrays and local memory.
  // CHECK-NEXT: pointer_bounds.cpp:23: index 4 is out of range for size 4
  attempt([=](int) { out[0] = sum_of(primes, four + 1); });
  // CHECK-NEXT: pointer_bounds.cpp:{{.*}}: index 6 is out of range for size 4
  attempt([=](int) { out[0] = stride_over(squares(), 3, four - 1); });
  // CHECK-NEXT: :[[@LINE+3]]: index 4 is out of range for size 4
  attempt([=](int) {
    const char* const text = "abc";
    out[0] = text[four];
  });
  using namespace std::string_view_literals;
  expect("abc"sv == std::string_view("abc"));
  const std::array<int, 4> captured = {count};
  // CHECK-NEXT: pointer_bounds.cpp:23: index 4 is out of range for size 4
  attempt([=](int) { out[0] = sum_of(captured.data(), four + 1); });
  const clk::local_buffer<int> tile(4);
  // CHECK-NEXT: pointer_bounds.cpp:27: index 4 is out of range for size 4
  print_error(
      [&] { clk::parallel_for(clk::groups(1, 1), [=](clk::item<1>) { set(&tile[four], 1); }); });

  // A span that claims too much fails only where it is used.
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int) { std::ranges::fill(std::span(x.data() + 1, four), 0); });
  // CHECK-NEXT: no error
  attempt([=](int) {
    const std::span claimed(x.data() + 1, four);
    for (const int value : claimed) {
      if (value == 0) break;
    }
    out[0] = *std::ranges::find(claimed, 0);
  });

  // The end of one array is the start of another, and a table outlives the call that names it.
  // CHECK-NEXT: no error
  attempt([=](int i) {
    int first[4] = {i}, second[4] = {i};
    std::reverse(first, first + four);
    std::reverse(second, second + four);
    out[0] = sum_of(first, four) + sum_of(second, four) + sum_of(x.data(), four) +
             sum_of(squares(), four);
  });

  // A pointer with several sources, and a function that is known only by its address.
  // CHECK-NEXT: :[[@LINE+1]]: index 4 is out of range for size 4
  attempt([=](int i) { (i == 0 ? next.data() : out.data())[four] = 1; });
  // CHECK-NEXT: :[[@LINE+4]]: index 4 is out of range for size 4
  attempt([=](int i) {
    int fallback = i;
    const int* chosen = i == 0 ? &x[four] : &fallback;
    out[0] = *chosen;
  });
  // CHECK-NEXT: pointer_bounds.cpp:29: index 4 is out of range for size 4
  attempt([=](int i) {
    int (*const read)(const int*) = i == 0 ? twice : +[](const int*) { return 0; };
    out[0] = read(x.end());
  });
  expect_values(all, std::vector<double>(16, 0));

  // CHECK-NEXT: no error
  attempt([=](int) {
    int own[2][2] = {{4, 2}, {3, 1}};
    std::sort(&own[0][0], &own[0][0] + four);
    std::copy(&own[0][0], &own[0][0] + four, &x[0]);
    std::reverse(&x[0], &x[four]);
    const int* middle = &x[2];
    out[0] = middle[-2] + twice(&own[1][1]) + twice(&x[1]) + (&own[0][0])[four - 1] +
             *std::minmax_element(x.begin(), x.end()).second + span.subspan(four).empty();
  });
  expect_values(out, {27});
  // CHECK-NEXT: no error
  attempt([=](int) {
    const int* cursor = x.data();
    next[0] = borrows(cursor, four / 2) - 5;
    next[0] += cursor[1] - 3;
  });

  // An item that has thrown still keeps in step with its group, but does nothing more.
  // CHECK-NEXT: threw
  print_error([&] {
    clk::parallel_for(clk::groups(4, 4), [=](clk::item<1> it) {
      it.barrier();
      if (four == 4) throw 1;
      next[it.global_id()] = 1;
      std::fill_n(next.begin() + it.global_id(), 1, 2);
      clk::atomic_ref(out[0]) += 1;
      it.barrier();
    });
  });
  expect_values(next, {0, 0, 0, 0});
  expect_values(out, {27});

  // The host's checks start with `::`, which must not join a colon before them.
  // CHECK-NEXT: out of range
  attempt([=](int) {
    const int rows[2][1] = {{1}, {2}}, others[2][1] = {{3}, {4}};
    // clang-format off
    for (const int each:rows[four / 4]) next[0] = four == 0 ?0:others[each][0];
    // clang-format on
  });
  return failures;
}
