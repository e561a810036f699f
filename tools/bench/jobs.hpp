// The benchmark's jobs, and what they share.
#pragma once

#include <clk/clk.hpp>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "cuda_peers.hpp"
#include "opencl_peers.hpp"
#include "race.hpp"

namespace bench {

struct arena {
  scoreboard& board;
  std::size_t count;  // of elements: a power of two
  bool is_gpu;        // if not, host code competes
  bool is_nvidia;

  /// A side of the largest square, of a power of two, with at most `count / divisor` elements.
  [[nodiscard]] int side(std::size_t divisor) const {
    std::size_t length = 1;
    while (4 * length * length <= count / divisor) length *= 2;
    return static_cast<int>(length);
  }
};

/// `element(i)` for each index, computed on the host.
template <class Element>
auto tabulate(std::size_t count, Element element) {
  std::vector<decltype(element(count))> values(count);
#pragma omp parallel for
  for (std::size_t i = 0; i < count; ++i) values[i] = element(i);
  return values;
}

inline std::vector<float> random_floats(std::size_t count, int seed, float low = 0,
                                        float high = 1) {
  return tabulate(count,
                  [=](std::size_t i) { return low + (high - low) * clk::rng(seed, i).uniform(); });
}

inline std::vector<std::uint32_t> random_below(std::uint64_t limit, std::size_t count, int seed) {
  return tabulate(count, [=](std::size_t i) {
    return static_cast<std::uint32_t>(clk::rng(seed, i)() % limit);
  });
}

// memory.cpp
void copy(const arena&);
void triad(const arena&);
void stencil(const arena&);
void gather(const arena&);
void scatter_add(const arena&);

// arithmetic.cpp and waves.cpp
void black_scholes(const arena&);
void nbody(const arena&);
void raytracer(const arena&);
void wave_sum(const arena&);

// loops.cpp
void mandelbrot(const arena&);
void blur(const arena&);
void dense_matvec(const arena&);
void binary_search(const arena&);

// matrices.cpp
void transpose(const arena&);
void matmul(const arena&);
void sparse_matvec(const arena&);

// plain_loops.cpp
void plain_loops(const arena&);

// reductions.cpp
void sum(const arena&);
void parallel_reduce(const arena&);
void filtered_sum(const arena&);
void min(const arena&);
void find_first(const arena&);
void histogram(const arena&);

// ordering.cpp
void scan(const arena&);
void filter(const arena&);
void sort(const arena&);
void sort_by_key(const arena&);
void reduce_by_key(const arena&);

// overheads.cpp
void host_vector(const arena&);
void small_launch(const arena&);
void many_ranges(const arena&);
void chain(const arena&);
void host_loop(const arena&);

}  // namespace bench
