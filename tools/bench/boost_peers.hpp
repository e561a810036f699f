// Boost.Compute's algorithms. Each returns when its work is complete.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opencl_peers.hpp"

namespace bench::boost_compute {

using floats = opencl::array<float>;
using words = opencl::array<std::uint32_t>;

void triad(float scale, const floats& a, const floats& b, const floats& out);
float sum(const floats& values);
float sum_of_squares_above(float threshold, const floats& values, const floats& squares,
                           const floats& kept);
float min(const floats& values);
std::size_t find_above(float threshold, const floats& values);
void scan(const words& values, const words& out);
std::size_t filter_above(float threshold, const floats& values, const floats& out);
void sort(const words& keys);
void sort_by_key(const words& keys, const words& values);
std::size_t reduce_by_key(const words& keys, const words& values, const words& out_keys,
                          const words& out_values);

}  // namespace bench::boost_compute
