// Lambdas in a header, which files with and without kernels both use.
#pragma once

#include <algorithm>

#include "offset.hpp"

inline auto make_adder(int amount) {
  const int limit = 500;
  char sign = 1;
  return [=](int value) { return sign * std::min(limit, value + amount) + offset; };
}

constexpr int unused_in_some_files = 1;
