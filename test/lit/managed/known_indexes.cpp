// A launch drops the checks on indexes from memory while that stays unchanged, and only so long.
// RUN: export CLK_EMULATE_GPU=1 CLK_BUILD=wait
// RUN: %{run-managed}
#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <span>

#include "expect.hpp"

namespace {

constexpr int n = 5000;

bool fails(const std::function<void()>& launch) {
  try {
    launch();
    clk::finish();
    return false;
  } catch (const clk::error& failure) {
    return std::strstr(failure.what(), "out of range") != nullptr;
  }
}

/// Whether the launch comes to be proved, when it is repeated.
bool is_learnt(const std::function<void()>& launch) {
  const std::uint64_t before = clk::statistics().launches_proved_by_contents;
  for (int round = 0; round < 24; ++round) {
    if (fails(launch)) return false;
  }
  return clk::statistics().launches_proved_by_contents > before;
}

bool always_fails(const std::function<void()>& launch) {
  for (int round = 0; round < 6; ++round) {
    if (!fails(launch)) return false;
  }
  return true;
}

template <class Index>
std::vector<Index> backwards() {
  std::vector<Index> all(n);
  std::iota(all.rbegin(), all.rend(), 0);
  return all;
}

template <class Index>
void gather(const clk::buffer<Index>& at, const clk::buffer<int>& from,
            const clk::buffer<int>& to) {
  clk::parallel_for(at.size(), [=](std::size_t i) { to[i] = from[at[i]]; });
}

void changes_to_a_buffer() {
  const clk::buffer<int> from(backwards<int>()), to(n), bad(n, n);
  const auto after = [&](const std::function<void(const clk::buffer<int>&, int*)>& change,
                         int line = __builtin_LINE()) {
    const clk::buffer<int> at(backwards<int>());
    int* const pointer = at.data();
    expect(is_learnt([&] { gather(at, from, to); }) && to.to_vector()[7] == 7, line);
    change(at, pointer);
    expect(always_fails([&] { gather(at, from, to); }), line);
  };
  using indexes = const clk::buffer<int>&;
  after([](indexes at, int*) { at[n / 2] = n; });
  after([](indexes, int* pointer) { pointer[n - 1] = -1; });
  after([](indexes at, int*) { at.slice(9, 1).fill(n); });
  after([&](indexes at, int*) { at.slice(0, 2).assign(bad.slice(0, 2)); });
  after([](indexes at, int*) { clk::parallel_for(1, [=](int) { at[3] = n; }); });

  const clk::buffer<int> at(backwards<int>());
  expect(is_learnt([&] { gather(at, from, to); }));
  expect(always_fails([&] { gather(at, from.slice(0, n - 1), to); }));
  expect(is_learnt([&] { gather(at.slice(1, n - 1), from.slice(0, n - 1), to); }));
  // The kernel changes them itself, under another name.
  const clk::buffer<int> own(std::vector{0, 1}), same = own;
  const auto step = [&] {
    clk::parallel_for(1, [=](int) { same[0] += 1 + from[own[0] * 1000] / n; });
  };
  expect(!is_learnt(step) && always_fails(step));
}

template <class Index>
void with_index(Index too_far) {
  const clk::buffer<int> from(n), to(n);
  const clk::buffer<Index> at(backwards<Index>());
  expect(is_learnt([&] { gather(at, from, to); }));
  at[n - 1] = too_far;
  expect(always_fails([&] { gather(at, from, to); }));
}

struct face {
  float area;
  int cell;  // or -1
  std::array<short, 3> corners;
};

void fields_of_records() {
  const clk::buffer<face> faces(n, face{1e30f, -1, {0, 1, 2}});
  const clk::buffer<int> cells(100, 1), points(3, 1), out(n);
  faces[1].cell = 99;
  const auto launch = [&] {
    clk::parallel_for(n, [=](int i) {
      const face own = faces[i];
      out[i] = own.cell >= 0 ? cells[own.cell] : 0;
      for (int k = 0; k < 3; ++k) out[i] += points[own.corners[k]];
    });
  };
  expect(is_learnt(launch) && out[0] == 3 && out[1] == 4);
  faces[n - 1].corners[2] = 3;
  expect(always_fails(launch));
}

/// Two loads from one range are not the same number.
void sparse_rows() {
  const clk::buffer<int> starts(std::vector{0, 2, 2, 6}), columns(std::vector{0, 1, 2, 3, 0, 3});
  const clk::buffer<int> x(std::vector{1, 2, 3, 4}), y(3);
  expect(is_learnt([&] {
    clk::parallel_for(3, [=](int row) {
      y[row] = 0;
      for (int k = starts[row]; k < starts[row + 1]; ++k) y[row] += x[columns[k]];
    });
  }));
  expect(y.to_vector() == std::vector{3, 0, 12});
  expect(always_fails([&] {
    clk::parallel_for(3, [=](int row) {
      const int first = starts[row];
      const int last = starts[row + 1];
      y[row] = x[last - first];
    });
  }));
}

void changes_to_plain_memory() {
  const std::vector<int> from = backwards<int>();
  std::vector<int> to(n);
  const auto after = [&](const std::function<void(std::vector<int>&)>& change,
                         int line = __builtin_LINE()) {
    std::vector<int> at = backwards<int>();
    const auto launch = [&] { clk::parallel_for(n, [&](int i) { to[i] = from[at[i]]; }); };
    expect(is_learnt(launch) && to[7] == 7, line);
    change(at);
    expect(always_fails(launch), line);
  };
  after([](std::vector<int>& at) { at[n / 2] = n; });
  after([](std::vector<int>& at) { clk::parallel_for(1, [&](int) { at[3] = -1; }); });
  after([](std::vector<int>& at) {
    at = std::vector<int>();
    at.assign(n, n);
  });
  after([](std::vector<int>& at) {
    const std::vector<int*> places{&at[5]};
    clk::parallel_for(1, [&](int i) { *places[i] = n; });
  });
}

}  // namespace

int main() {
  changes_to_a_buffer();
  with_index<std::int64_t>(std::int64_t{1} << 32);
  with_index<unsigned>(1U << 31);
  with_index<std::uint16_t>(n);
  fields_of_records();
  sparse_rows();
  changes_to_plain_memory();
  return failures != 0 ? 1 : 0;
}
