#pragma once

#include <clk/clk.hpp>

clk::buffer<int> squares(int count);
clk::buffer<int> cubes(int count);
CLK_KERNEL void triples(int i, std::span<int> values);
int three();
