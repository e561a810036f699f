// Buffers of random numbers. Element `i` is the first draw of `rng(seed, i)`, whatever the device.
#pragma once

#include <clk/buffer.hpp>
#include <clk/query/collect.hpp>
#include <clk/query/rng.hpp>
#include <clk/query/stages.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>

namespace clk {
namespace detail {

template <class T>
struct draw_uniform {
  std::uint64_t seed;

  T operator()(std::size_t i) const { return rng(seed, i).uniform<T>(); }
};

template <class T>
struct draw_normal {
  std::uint64_t seed;

  T operator()(std::size_t i) const { return rng(seed, i).normal<T>(); }
};

}  // namespace detail

/// `count` numbers in [0, 1).
template <std::floating_point T = float>
buffer<T> random_uniform(std::size_t count, std::uint64_t seed) {
  return iota(count) | transform(detail::draw_uniform<T>{seed}) | to_buffer();
}

/// `count` normal deviates of mean 0 and standard deviation 1.
template <std::floating_point T = float>
buffer<T> random_normal(std::size_t count, std::uint64_t seed) {
  return iota(count) | transform(detail::draw_normal<T>{seed}) | to_buffer();
}

}  // namespace clk
