// Code that some driver or kind of device would get wrong if it were printed as it is written.
// RUN: %{run-gcc} -O1
// RUN: %clkc %s --emit-cl %t.cl -- %flags && FileCheck %s < %t.cl
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <limits>

#include "expect.hpp"

struct pair {
  int first, second;
};

static int raised(pair* all, unsigned count, pair old) {
  for (unsigned k = 0; k <= count; ++k) all[k].first += 100;
  return old.first + all[0].second;
}

// NVIDIA would pass the array's own element.
// CHECK: pair old = pairs[
// CHECK-NEXT: raised(pairs, {{.*}}, old
static int passes_by_value(unsigned i) {
  pair pairs[4] = {{1, 2}, {3, 4}, {5, 6}, {7, 8}};
  return raised(pairs, i % 4, pairs[i % 2]);
}

// Constant memory starts near address 0, where `end - 16` wraps.
// CHECK-LABEL: steps_before_start(
// CHECK: (long)(at - {{.*}}) <= 0
static int steps_before_start(unsigned i) {
  const char own[] = "and a few more letters than that";
  const char* at = i % 2 == 0 ? "some letters" : own;
  const char* const end = at + i % 9;
  int sum = 0;
  for (; at <= end - 16; at += 16) sum += *at;
  return sum + *at;
}

struct node {
  int value;
  const node* next;
};

// NVIDIA builds no constant that points to itself.
// CHECK-NOT: constant node ring
constexpr node ring[3] = {{1, &ring[2]}, {20, &ring[0]}, {300, &ring[1]}};
constexpr const node* ways_in[] = {&ring[1], &ring[2]};

static int goes_round(unsigned i) {
  int sum = 0;
  const node* at = ways_in[i % 2];
  for (unsigned k = 0; k < i; ++k, at = at->next) sum += at->value;
  return sum;
}

union word {
  std::uintptr_t number;
  const int* pointer;
};

struct named_node {
  const named_node* next;
  const char* name;
};

constexpr named_node named_ring[2] = {{&named_ring[1], "ab"}, {&named_ring[0], "cde"}};

// Checking `at` must not confuse a node's two pointers.
static int enters_ring(unsigned i) {
  const named_node own{&named_ring[i % 2], "fg"};
  int sum = 0;
  const named_node* at = &own;
  for (unsigned k = 0; k < i; ++k, at = at->next) sum += at->name[1];
  return sum;
}

// AMD's private null is not zero bits.
// CHECK-LABEL: keeps_nulls(
// CHECK: clk_from_slot(private, cleared.value.to_private)
static int keeps_nulls(unsigned i) {
  int own = 1;
  struct {
    int* value;
    long other;
  } cleared{&own, 2};
  if (i % 2 == 0) std::memset(&cleared, 0, sizeof cleared);
  return cleared.value != nullptr ? *cleared.value : -1;
}

static int copies_through_union(unsigned i, const int* elements) {
  const int own[] = {10, 20};
  union word {
    std::uintptr_t bits;
    const int* pointer;
  } from{.pointer = i % 2 == 0 ? own + 1 : elements}, to{.pointer = elements};
  to.bits = from.bits;
  return *to.pointer;
}

int main() {
  expect_as_on_host(8, [](unsigned i) { return passes_by_value(i); });
  expect_as_on_host(18, [](unsigned i) { return steps_before_start(i); });
  expect_as_on_host(8, [](unsigned i) { return goes_round(i); });
  expect_as_on_host(8, [](unsigned i) { return enters_ring(i); });
  expect_as_on_host(2, [](unsigned i) { return keeps_nulls(i); });
  const clk::buffer<int> elements{5, 6};
  try {
    const auto address = reinterpret_cast<std::uintptr_t>(elements.data());
    clk::parallel_for(1, [=](int) { elements[0] = *word{.number = address}.pointer; }).wait();
    expect(false);
  } catch (const clk::error& problem) {
    expect(std::strstr(problem.what(), "null pointer") != nullptr);
  }
  expect_as_on_host(2, [=](unsigned i) { return copies_through_union(i, elements.data()); });

  // A store through a pointer to several kinds of memory keeps its parameter from being const.
  // CHECK: _item(int i, global int* elements
  clk::parallel_for(2, [=](int i) {
    int own = 0;
    int* to = i == 0 ? &own : &elements[i];
    *to = 9;
  });
  expect_values(elements, {5, 9});

  // NVIDIA's own atomic sum flushes denormals.
  constexpr float tiny = std::numeric_limits<float>::denorm_min();
  const clk::buffer<float> total(1);
  clk::parallel_for(64, [=](int i) { clk::atomic_ref(total[0]) += i % 2 == 0 ? tiny : 0; });
  expect(total[0] == 32 * tiny);

  // `size_t` may have 32 bits.
  // CHECK: (ulong)get_global_id(0) * 3000000000
  const clk::buffer<std::uint64_t> products(4);
  clk::parallel_for(clk::groups(4, 4), [=](clk::item<1> it) {
    products[it.global_id()] = it.global_id() * 3000000000;
  });
  expect_values(products, {0, 3e9, 6e9, 9e9});
  return failures;
}
