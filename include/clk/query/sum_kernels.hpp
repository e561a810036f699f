// The kernels of additive folds, which take their terms in whatever order suits memory.
#pragma once

#include <clk/buffer.hpp>
#include <clk/groups.hpp>
#include <clk/query/folds.hpp>
#include <clk/query/partition.hpp>
#include <cstddef>
#include <type_traits>

namespace clk::detail {

/// Reads both halves of a chunk at once, which keeps more loads in flight. Drivers may not reorder
/// a floating-point sum, so its vector lanes are written out.
template <class P, class Fold>
struct sum_chunks {
  using state = typename Fold::state;
  using partial = typename Fold::partial;
  static constexpr std::size_t lanes = 128;
  static constexpr std::size_t block_size = 16 * lanes;  // of each half

  P pipeline;
  Fold fold;
  partition split;
  buffer<state> states;

  void operator()(item<1> it) const {
    const std::size_t first = split.begin(it.group_id());
    const std::size_t end = split.end(it.group_id());
    const std::size_t middle = first + (end - first) / (2 * lanes) * lanes;
    if constexpr (std::is_integral_v<partial>) {
      states.data()[it.group_id()] = add_integers(first, middle, end);
    } else {
      states.data()[it.group_id()] = add_floats(first, middle, end);
    }
  }

  [[nodiscard]] state add_floats(std::size_t first, std::size_t middle, std::size_t end) const {
    const std::size_t apart = middle - first;
    state total = fold.empty();
    do {
      partial sums[lanes];
      for (partial& sum : sums) sum = Fold::zero;
      for (const std::size_t last = smaller(first + block_size, middle); first < last;
           first += lanes) {
        add_rows(sums, first, first + apart);
      }
      if (first == middle) add_rest(sums, middle + apart, end);
      total = fold.join(total, fold.widen(pairwise_sum<lanes>(sums)));
    } while (first < middle);
    return total;
  }

  /// A driver makes vectors of these by itself, and keeps them in registers.
  [[nodiscard]] state add_integers(std::size_t first, std::size_t middle, std::size_t end) const {
    constexpr std::size_t row = 2048 / smaller(sizeof(decltype(pipeline.read(0))), 16);
    const std::size_t apart = middle - first;
    partial sum = Fold::zero;
    for (; first < middle; first += row) {
      detail::prefetch_block(pipeline, first, row);
      detail::prefetch_block(pipeline, first + apart, row);
      const std::size_t last = smaller(first + row, middle);
      for (std::size_t i = first; i < last; ++i)
        sum = plus(sum, plus(term_at(i), term_at(i + apart)));
    }
    for (std::size_t i = middle + apart; i < end; ++i) sum = plus(sum, term_at(i));
    return fold.widen(sum);
  }

  void add_rows(partial* sums, std::size_t one, std::size_t other) const {
    detail::prefetch_block(pipeline, one, lanes);
    detail::prefetch_block(pipeline, other, lanes);
#pragma GCC unroll 1  // or Intel's runtime unrolls it first, and then makes poor vectors
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      sums[lane] = plus(sums[lane], plus(term_at(one + lane), term_at(other + lane)));
    }
  }

  void add_rest(partial* sums, std::size_t first, std::size_t end) const {
    for (; first < end; first += lanes) {
      const std::size_t count = smaller(end - first, lanes);
      for (std::size_t lane = 0; lane < count; ++lane) {
        sums[lane] = plus(sums[lane], term_at(first + lane));
      }
    }
  }

  [[nodiscard]] partial term_at(std::size_t i) const {
    partial term = Fold::zero;
    detail::visit_element(pipeline, i, [&](const auto& value) { term = fold.term(value); });
    return term;
  }

  static partial plus(partial a, partial b) { return static_cast<partial>(a + b); }

  template <std::size_t Count>
  static partial pairwise_sum(partial* terms) {
    if constexpr (Count == 1) {
      return *terms;
    } else {
      for (std::size_t i = 0; i < Count / 2; ++i) terms[i] = plus(terms[i], terms[i + Count / 2]);
      return pairwise_sum<Count / 2>(terms);
    }
  }
};

/// The groups take turns, which keeps them close together in memory.
template <class P, class Fold>
struct sum_tiles {
  using state = typename Fold::state;
  static constexpr unsigned run = requires { P::reads_singly; } ? 1 : per_load<P>;

  struct tile {
    static constexpr unsigned items = 256;
    static constexpr unsigned per_item = reads_many<P> ? 1 : 4 * per_load<P>;
    static constexpr unsigned size = items * per_item;
  };

  P pipeline;
  Fold fold;
  std::size_t size;
  buffer<state> states;

  void operator()(item<1> it) const {
    const group_member self{static_cast<unsigned>(it.local_id()), tile::items};
    state total = fold.empty();
    for (std::size_t first = it.group_id() * tile::size; first < size;
         first += it.group_count() * tile::size) {
      const auto count = static_cast<unsigned>(smaller(size - first, tile::size));
      typename Fold::partial sum = Fold::zero;
      detail::visit_tile<tile, run>(pipeline, first, count, self.id,
                                    [&](unsigned, const auto& value) { sum += fold.term(value); });
      total = fold.join(total, fold.widen(sum));
    }
    total = detail::group_scan(self, total, joiner<Fold>{fold}).total.get();
    if (self.id == 0) states.data()[it.group_id()] = total;
  }
};

}  // namespace clk::detail
