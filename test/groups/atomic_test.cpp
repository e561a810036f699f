#include <gtest/gtest.h>

#include <array>
#include <clk/clk.hpp>
#include <cmath>
#include <cstdint>
#include <limits>
#include <set>
#include <vector>

namespace {

constexpr int items = 512;

template <class T>
class Atomic : public testing::Test {};
using Numbers = testing::Types<int, unsigned, long long, std::uint64_t, float, double>;
TYPED_TEST_SUITE(Atomic, Numbers);

enum cell { sum, difference, least, greatest, swapped, counted, anded, ored, xored, cell_count };

/// Negative for signed types, has the top bit for unsigned ones, and is exact in a float.
template <class T>
T operand(int i) {
  return static_cast<T>(i * 37 % items - 100);
}

template <class T>
void update(T* cells, int i) {
  const T value = operand<T>(i);
  clk::atomic_ref(cells[sum]) += value;
  clk::atomic_ref(cells[difference]).fetch_sub(value, std::memory_order_relaxed);
  clk::atomic_ref(cells[least]).fetch_min(value);
  clk::atomic_ref(cells[greatest]).fetch_max(value);
  clk::atomic_ref(cells[swapped]).store(7);

  const clk::atomic_ref<T> counter(cells[counted]);
  T seen = counter.load();
  while (!counter.compare_exchange_weak(seen, seen + 1)) {
  }
  if constexpr (std::is_integral_v<T>) {
    const T bit = T{1} << (i % (8 * sizeof(T) - 1));
    clk::atomic_ref(cells[anded]) &= ~bit;
    clk::atomic_ref(cells[ored]) |= bit;
    clk::atomic_ref(cells[xored]) ^= value;
  }
}

template <class T>
std::vector<T> expected_cells(int count) {
  std::vector<T> cells(cell_count, T(-1));
  for (int i = 0; i < count; ++i) {
    const T value = operand<T>(i);
    cells[sum] += value;
    cells[difference] -= value;
    cells[least] = std::min(cells[least], value);
    cells[greatest] = std::max(cells[greatest], value);
    cells[swapped] = 7;
    cells[counted] += 1;
    if constexpr (std::is_integral_v<T>) {
      const T bit = T{1} << (i % (8 * sizeof(T) - 1));
      cells[anded] &= ~bit;
      cells[ored] |= bit;
      cells[xored] ^= value;
    }
  }
  return cells;
}

TYPED_TEST(Atomic, LosesNoUpdateInGlobalOrLocalMemory) {
  using T = TypeParam;
  const clk::buffer<T> everyone(cell_count, T(-1)), first_group(cell_count);
  clk::parallel_for(clk::groups(items, 64), [=](clk::item<1> it) {
    CLK_LOCAL T shared[cell_count];
    if (it.local_id() < cell_count) shared[it.local_id()] = T(-1);
    it.barrier();
    update(everyone.data(), static_cast<int>(it.global_id()));
    update(shared, static_cast<int>(it.global_id()));
    it.barrier();
    if (it.global_id() < cell_count) first_group[it.global_id()] = shared[it.global_id()];
  });
  EXPECT_EQ(everyone.to_vector(), expected_cells<T>(items));
  EXPECT_EQ(first_group.to_vector(), expected_cells<T>(64));
}

TEST(Atomic, ChangesVariablesCapturedByReference) {
  int next = 0;
  float total = 0;
  unsigned bits = 0;
  std::vector<int> tickets(items);
  clk::parallel_for(items, [&](int i) {
    tickets[i] = clk::atomic_ref(next)++;
    clk::atomic_ref(total) += 0.5F;
    clk::atomic_ref(bits) |= 1U << i % 8;
  });
  EXPECT_EQ(next, items);
  EXPECT_EQ(total, items / 2);
  EXPECT_EQ(bits, 0xff);
  EXPECT_EQ(std::set(tickets.begin(), tickets.end()).size(), items);
}

TEST(Atomic, GivesOldOrNewValuesAsTheStandardDoes) {
  const clk::buffer<int> cell{INT32_MAX};
  const clk::buffer<float> not_a_number{std::numeric_limits<float>::quiet_NaN()};
  const clk::buffer<std::array<int, 7>> seen(1);
  clk::parallel_for(1, [=](int) {
    const clk::atomic_ref<int> ref(cell[0]);
    int expected = 0;
    seen[0] = {++ref,    ref.exchange(5),  ref--,
               ref -= 3, ref.fetch_max(9), ref.compare_exchange_strong(expected, 2) ? -1 : expected,
               ref};
    clk::atomic_ref(not_a_number[0]) += 1;  // would spin if it compared values, not bits
  });
  EXPECT_EQ(seen[0], (std::array{INT32_MIN, INT32_MIN, 5, 1, 1, 9, 9}));
  EXPECT_TRUE(std::isnan(not_a_number[0]));
}

}  // namespace
