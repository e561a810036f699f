// A pointer that is copied as bytes still leads to the right kind of memory.
// RUN: %clkc %s -o %t.cpp --emit-cl %t.cl -- %flags && FileCheck %s < %t.cl
// RUN: %{run-gcc} && %{oclgrind}
#include <cstring>
#include <new>

#include "expect.hpp"

namespace {

constexpr int table[] = {10, 20, 30, 40};

struct Cursor {
  const int* first;
  const int* second;
};

// CHECK-LABEL: static int by_loop(
// CHECK: clk_from_constant
int by_loop(unsigned seed) {
  const int own[] = {static_cast<int>(seed), 5};
  const Cursor from{own, table};
  Cursor to{table, own};
  const auto* source = reinterpret_cast<const unsigned char*>(&from);
  for (unsigned i = 0; i < sizeof to; ++i) reinterpret_cast<unsigned char*>(&to)[i] = source[i];
  return *to.first + to.second[seed % 4];
}

int through_raw_storage(unsigned seed) {
  alignas(Cursor) unsigned char storage[32];
  const int* numbers = new (storage) int[4]{1, static_cast<int>(seed)};
  const Cursor* built = new (storage + 16) Cursor{numbers, table};
  Cursor copy{};
  std::memcpy(&copy, storage + 16, sizeof copy);
  return built->first[seed % 4] + copy.first[1] + copy.second[seed % 4];
}

/// Filling the array says nothing about the pointer beside it.
int beside_an_array(unsigned seed) {
  struct {
    const int* position;
    char text[8];
  } state{table + seed % 2, {}};
  std::memcpy(state.text, "abcdefg", seed % 8);
  return state.position[seed % 3] + state.text[2];
}

}  // namespace

int main() {
  expect_as_on_host(8, [](unsigned seed) { return by_loop(seed); });
  expect_as_on_host(8, [](unsigned seed) { return through_raw_storage(seed); });
  expect_as_on_host(8, [](unsigned seed) { return beside_an_array(seed); });
  return failures;
}
