// The second pass of a running sum of numbers on a CPU. Its loops become vectors, the pipeline's
// too, where `scan_chunks` takes one element at a time.
#pragma once

#include <clk/buffer.hpp>
#include <clk/groups.hpp>
#include <clk/query/folds.hpp>
#include <clk/query/partition.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace clk::detail {

// The prelude's scan.cl and stream.cl.
namespace cl {
std::uint32_t clk_scan_uint(std::uint32_t* terms, unsigned count, std::uint32_t carry,
                            std::uint32_t zero, int is_exclusive);
std::uint64_t clk_scan_ulong(std::uint64_t* terms, unsigned count, std::uint64_t carry,
                             std::uint64_t zero, int is_exclusive);
float clk_scan_float(float* terms, unsigned count, float carry, float zero, int is_exclusive);
double clk_scan_double(double* terms, unsigned count, double carry, double zero, int is_exclusive);
void clk_stream(void* to, const void* from, unsigned bytes);
void clk_end_streams();
}  // namespace cl

template <class Fold>
inline constexpr bool scans_in_vectors = false;
template <class T>
inline constexpr bool scans_in_vectors<plus_fold<T>> = sizeof(T) == 4 || sizeof(T) == 8;

template <bool Exclusive, class P, class T>
struct scan_numbers {
  using fold = plus_fold<T>;
  using state = typename fold::state;
  using number =
      std::conditional_t<std::is_floating_point_v<T>, T,
                         std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>;
  static constexpr unsigned vector_size = 16;
  static constexpr unsigned block_size = 256;

  P pipeline;
  partition split;
  buffer<state> states;
  state seed;
  buffer<T> results;
  bool streams;
  // Shifting in a zero that it can see, LLVM picks an instruction that stalls AMD's processors.
  number zero = fold::zero;

  void operator()(item<1> it) const {
    number carry = fold::zero;
    for (std::size_t other = 0; other < it.group_id(); ++other) carry += states.data()[other];
    carry += seed;

    const std::size_t end = split.end(it.group_id());
    for (std::size_t first = split.begin(it.group_id()); first < end; first += block_size) {
      const std::size_t count = smaller(end - first, block_size);
      const auto padded = static_cast<unsigned>((count - 1) / vector_size + 1) * vector_size;
      detail::prefetch_block(pipeline, first, block_size);
      alignas(vector_size * sizeof(T)) number terms[block_size];
      for (std::size_t i = 0; i < count; ++i) terms[i] = fold::term(pipeline.at(first + i));
      for (std::size_t i = count; i < padded; ++i) terms[i] = fold::zero;
      carry = scan_block(terms, padded, carry);
      store_block(results.data() + first, terms, count);
    }
#ifdef __CLKC__
    if (streams) cl::clk_end_streams();
#endif
  }

  number scan_block(number* terms, unsigned count, number carry) const {
#ifdef __CLKC__
    if constexpr (std::is_same_v<number, float>) {
      return cl::clk_scan_float(terms, count, carry, zero, Exclusive);
    } else if constexpr (std::is_same_v<number, double>) {
      return cl::clk_scan_double(terms, count, carry, zero, Exclusive);
    } else if constexpr (sizeof(number) == 4) {
      return cl::clk_scan_uint(terms, count, carry, zero, Exclusive);
    } else {
      return cl::clk_scan_ulong(terms, count, carry, zero, Exclusive);
    }
#else
    for (unsigned i = 0; i < count; ++i) {
      const number before = carry;
      carry += terms[i];
      terms[i] = Exclusive ? before : carry;
    }
    return carry;
#endif
  }

  void store_block(T* to, const number* totals, std::size_t count) const {
#ifdef __CLKC__
    if (streams) return cl::clk_stream(to, totals, static_cast<unsigned>(count * sizeof(T)));
#endif
    for (std::size_t i = 0; i < count; ++i) to[i] = static_cast<T>(totals[i]);
  }
};

}  // namespace clk::detail
