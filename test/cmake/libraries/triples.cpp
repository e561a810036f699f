#include "kernels.hpp"

CLK_KERNEL void triples(int i, std::span<int> values) { values[i] = 3 * i; }
