#pragma once

#include <gmock/gmock.h>

#include <clk/clk.hpp>
#include <numeric>
#include <string>
#include <vector>

using testing::AllOf;
using testing::HasSubstr;
using ints = std::vector<int>;

/// What the `clk::error` that `action` throws says.
template <class Action>
std::string error_from(Action action) {
  try {
    action();
  } catch (const clk::error& thrown) {
    return thrown.what();
  }
  return "nothing was thrown";
}

inline ints counting(std::size_t size, int first = 0) {
  ints values(size);
  std::iota(values.begin(), values.end(), first);
  return values;
}

/// What a transfer of `bytes` adds to the counters: nothing, where the device works in place.
inline std::uint64_t if_copied(std::uint64_t bytes) {
  return clk::current_device().is_gpu() ? bytes : 0;
}
