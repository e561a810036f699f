// Captures that turn out to share memory behave as on the host, or are an error if items race.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: env CLK_EMULATE_GPU=1 %t | FileCheck %s
#include <numeric>
#include <span>

#include "expect.hpp"

namespace {

using numbers = std::span<float>;

void smooth(int n, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) {
    if (i == 0 || i + 1 == n) return;
    to[i] = (from[i - 1] + from[i + 1]) / 2;
  });
}

void shift(int n, int by, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) { to[i] = from[i + by] + 1; });
}

void transpose(int n, numbers from, numbers to) {
  clk::parallel_for({n, n}, [=](int r, int c) { to[r * n + c] = from[c * n + r]; });
}

void multiply(int n, numbers a, numbers b, numbers c) {
  clk::parallel_for({n, n}, [=](int i, int j) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
    c[i * n + j] = sum;
  });
}

void sweep_one_colour(int n, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) {
    if (i % 2 == 1 && i + 1 < n) to[i] = from[i - 1] + from[i + 1];
  });
}

void pick(const clk::buffer<int>& wanted, numbers from, numbers to) {
  clk::parallel_for(wanted.size(), [=](int i) {
    if (wanted[i] != 0) to[i] = from[i + 1];
  });
}

void shift_rows(int n, numbers from, numbers to) {
  clk::parallel_for(n, [=](int r) {
    for (int c = 0; c < n; ++c) to[r * n + c] = from[r * n + c];
  });
}

void move_one(int n, int which, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) { to[i] = i == which ? from[i + 1] : 1; });
}

void swap_pairs(int n, numbers from, numbers to) {
  clk::parallel_for(n, [=](int i) { to[i ^ 1] = from[i]; });
}

void mirror_tiles(int n, int by, numbers from, numbers to) {
  clk::parallel_for(clk::groups(n, 8), [=](clk::item<1> it) {
    const float value = from[it.global_id() + by];
    it.barrier();
    to[it.group_id() * 8 + 7 - it.local_id()] = value;
  });
}

void shift_groups(int n, numbers from, numbers to) {
  clk::parallel_for(clk::groups(n, n),
                    [=](clk::item<1> it) { to[it.local_id()] = from[it.local_id() + 1]; });
}

struct body {
  float place, speed;
};

void pull(const clk::buffer<body>& from, const clk::buffer<body>& to, bool moves) {
  clk::parallel_for(from.size() - 1, [=](int i) {
    const body next = from[i + 1];
    (moves ? to[i].place : to[i].speed) += next.place;
  });
}

void drop_first(const clk::buffer<body>& from, const clk::buffer<body>& to) {
  clk::parallel_for(from.size() - 1, [=](int i) { to[i] = from[i + 1]; });
}

void other_spellings(numbers from, numbers to) {
  print_error([&] {
    clk::parallel_for(9, [=](int i) { to[i] = std::accumulate(&from[i], &from[i + 2], 0.0F); });
  });
  print_error([&] { clk::parallel_for(9, [=](int i) { to[i] = from[std::abs(i - 1)]; }); });
  print_error([&] {
    static constexpr int offsets[] = {0, 0, 1};
    clk::parallel_for(9, [=](int i) {
      for (int k = 0; k < 3; ++k) to[i] += from[i + offsets[k]];
    });
  });
  const auto pull_next = [=](int i) { return (to[i] = from[i + 1]) > 1; };
  print_error([&] { clk::iota(9) | clk::for_each(pull_next); });
  print_error([&] { std::ignore = clk::iota(9) | clk::transform(pull_next) | clk::sum(); });
  print_error([&] { std::ignore = clk::iota(9) | clk::filter(pull_next) | clk::to_vector(); });
  print_error([&] { std::ignore = clk::iota(9) | clk::any_of(pull_next); });
}

void overlapping_ranges() {
  std::vector<float> cells(10000, 1), others(10000, 1);
  const numbers all(cells);
  const clk::buffer<float> held(100);
  // CHECK: aliases.cpp:15: {{.*}}'to' and 'from' overlap{{.*}}race
  print_error([&] { smooth(1000, all, all); });
  // CHECK-NEXT: aliases.cpp:22: {{.*}}overlap
  print_error([&] { shift(100, 0, all.subspan(70), all); });
  // CHECK-NEXT: aliases.cpp:22: {{.*}}overlap
  print_error([&] { shift(50, 1, held, held); });
  // CHECK-NEXT: aliases.cpp:26: {{.*}}overlap
  print_error([&] { transpose(100, all, all); });
  // CHECK-NEXT: aliases.cpp:30: {{.*}}'c' and 'b' overlap
  print_error([&] { multiply(30, others, all, all); });
  // CHECK-COUNT-15: overlap, so work-items race
  print_error([&] { shift_rows(90, all.subspan(1), all); });
  print_error([&] { shift_rows(90, all, all.subspan(1)); });
  print_error([&] { move_one(9000, 777, all, all); });
  print_error([&] { swap_pairs(9000, all, all); });
  print_error([&] { mirror_tiles(800, 1, all, all); });
  print_error([&] { shift_groups(8, all, all); });
  const clk::buffer<body> bodies(100);
  print_error([&] { pull(bodies, bodies, true); });
  print_error([&] { drop_first(bodies, bodies); });
  other_spellings(all, all);
  expect(cells == others);

  // CHECK-COUNT-10: no error
  print_error([&] { pull(bodies, bodies, false); });
  print_error([&] { mirror_tiles(800, 0, all, all); });
  print_error([&] { shift_rows(90, all, all); });
  print_error([&] { move_one(9000, 8999, all, all); });
  print_error([&] { shift(100, 0, all, all); });
  print_error([&] { shift(100, 100, all, all); });
  print_error([&] { shift(100, 1, all, all.subspan(1)); });
  print_error([&] { transpose(1, all, all); });
  print_error([&] { sweep_one_colour(1000, all, all); });
  print_error([&] { pick(clk::buffer<int>{1, 0, 1, 0}, all, all); });
}

void identities() {
  std::vector<body> bodies(4, {1, 0});
  const body &sun = bodies[2], &star = sun, moon = sun;
  const clk::buffer<int> seen(4);
  clk::parallel_for(4, [&](int i) {
    seen[i] = (&bodies[i] == &sun) + 2 * (&sun == &star) + 4 * (&sun == &moon);
  });
  expect_values(seen, {2, 2, 3, 2});
}

struct grid {
  std::vector<int> cells;
  [[nodiscard]] bool is(const grid& other) const { return this == &other; }
};

template <class T>
int likeness(const T& a, const T& b) {
  const clk::buffer<int> seen(1);
  clk::parallel_for(1, [&](int i) {
    const T* const chosen = i == 0 ? &b : &a;
    const std::less<const void*> less;
    seen[i] = (&a == &b) + 2 * (chosen == &a) + 4 * !(less(&a, &b) || less(&b, &a));
  });
  return seen[0];
}

int level = 0;
int levels[4];

void identities_of_copies() {
  const std::vector<int> rows[3];
  const clk::buffer<int> seen(4), handle = seen;
  expect(likeness(rows[0], rows[0]) == 7 && likeness(rows[0], rows[1]) == 0);
  expect(likeness(seen, seen) == 7 && likeness(seen, handle) == 0);

  const grid one, &same = one;
  const std::vector<int>&cells = one.cells, &last = rows[2];
  const int& named = ++level;
  clk::parallel_for(1, [&](int) {
    seen[0] = one.is(same);
    seen[1] = &cells == &same.cells;
    seen[2] = static_cast<int>(&last - &rows[0]);
    seen[3] = &named == &level;
  });
  expect_values(seen, {1, 1, 2, 1});

  const std::span<int> upper(levels + 2, 2);
  clk::parallel_for(2, [=](int i) { seen[i] = static_cast<int>(&upper[i] - levels); });
  expect_values(seen, {2, 3, 2, 1});
}

// A pointer to an array's first container leads on to the others.
void arrays_of_containers() {
  const grid grids[] = {{{1}}, {{2, 3}}};
  const std::array fields = {clk::buffer<int>(1), clk::buffer<int>(1)};
  clk::parallel_for(1, [&](int i) {
    for (const clk::buffer<int>& field : fields) {
      for (const grid& each : grids) field[i] += each.cells.back();
    }
  });
  expect(fields[0][0] == 4 && fields[1][0] == 4);
}

// Each input's function runs once for each element, however many pairs that is in.
void effects_in_a_product() {
  const clk::buffer<int> calls(3);
  const auto counted = clk::iota(3) | clk::transform([=](int i) { return ++calls[i]; });
  expect((clk::cartesian_product(counted, clk::iota(4)) | clk::count()) == 12);
  expect_values(calls, {1, 1, 1});
}

// A failure is an effect too, so counting does not skip the function.
void failure_in_a_count() {
  // CHECK-NEXT: the kernel threw
  print_error([] {
    std::ignore =
        clk::iota(3) | clk::transform([](int i) { return i < 2 ? i : throw i; }) | clk::count();
  });
}

void references_into_ranges() {
  clk::buffer<int> seen(3), held(4, 1);
  std::vector<int> values(4, 1);
  const int &second = values[1], &third = held[2];
  clk::parallel_for(1, [&](int i) {
    values[i + 1] = 5;
    seen[0] = second;
  });
  clk::parallel_for(1, [&](int i) {
    held[i + 2] = 6;
    seen[1] = third;
  });
  int calls = 0;
  const auto count = [&] { clk::atomic_ref(calls) += 7; };
  clk::parallel_for(1, [&](int) {
    count();
    seen[2] = calls;
  });
  expect_values(seen, {5, 6, 7});

  // No proof may rest on a value that the kernel changes.
  // CHECK-NEXT: index 9 is out of range for size 3
  values[1] = 0;
  print_error([&] {
    clk::parallel_for(1, [&](int i) {
      values[i + 1] = 9;
      seen[second] = 1;
    });
  });
}

}  // namespace

int main() {
  overlapping_ranges();
  identities();
  identities_of_copies();
  arrays_of_containers();
  effects_in_a_product();
  failure_in_a_count();
  references_into_ranges();
  return failures;
}
