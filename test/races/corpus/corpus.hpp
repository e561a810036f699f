// A case is a function that launches one kernel, and owns the helpers written just above it.
#pragma once

#include <algorithm>
#include <clk/clk.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

using std::size_t;

/// Adds a case to those that main() runs.
bool add_case(const char* label, const char* name, void (*run)());

#define LABELLED_CASE(label, name)                                  \
  static void name();                                               \
  static const bool name##_is_added = add_case(label, #name, name); \
  static void name()
#define RACY(name) LABELLED_CASE("racy", name)
#define RACE_FREE(name) LABELLED_CASE("race-free", name)

/// The value, which clkc then cannot see.
int at_run_time(int value);

/// `count` values from `first`. Oclgrind overlooks two stores of one value, so they all differ.
template <class T = float>
clk::buffer<T> ramp(size_t count, int first = 1) {
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(first++);
  return clk::buffer<T>(values);
}

/// `count` indexes below `limit`: a permutation if the two are equal and no multiple of 7.
clk::buffer<int> indexes(int count, int limit);
