#pragma once

#include <clk/clk.hpp>

inline void set_to_one(const clk::buffer<int>& values) {
  clk::parallel_for(values.size(), [=](std::size_t i) { values[i] = 1; });
}
