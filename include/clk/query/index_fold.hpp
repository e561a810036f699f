// What `parallel_reduce` runs: a pipeline of a body's values, for the kernels of reductions.
//
// Those kernels take many indexes in each work-item, so the race checker, and the checks of a
// launch, look at a probe that has an item for each index.
#pragma once

#include <bit>
#include <clk/detail/placed_launch.hpp>
#include <clk/query/fold_parts.hpp>
#include <clk/query/probes.hpp>
#include <clk/query/reduce.hpp>
#include <clk/race_free.hpp>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace clk::detail {

/// The largest box that follows the first `done` indexes, and has at most 2^31 of them.
index_space next_box(const index_space& whole, std::uint64_t done);

/// One dimension of such a box.
struct box_axis {
  box_axis(std::int64_t start, std::uint64_t extent)
      : first(start),
        last_count(static_cast<std::uint32_t>(extent - 1)),
        shift(31 + static_cast<std::uint32_t>(std::bit_width(last_count))),
        multiplier(
            static_cast<std::uint32_t>(((std::uint64_t{1} << shift) + last_count) / extent)) {}

  /// Divides by the extent, exactly for a position below 2^31 (Granlund and Montgomery).
  [[nodiscard]] std::uint32_t quotient(std::uint32_t position) const {
    return static_cast<std::uint32_t>(std::uint64_t{position} * multiplier >> shift);
  }

  /// The limit never bites, but lets a launch prove the body's bounds.
  [[nodiscard]] std::uint32_t limited(std::uint32_t count) const {
    return smaller(count, last_count);
  }

  [[nodiscard]] std::uint32_t remainder(std::uint32_t position) const {
    return limited(position - quotient(position) * (last_count + 1));
  }

  std::int64_t first;
  std::uint32_t last_count;
  std::uint32_t shift;
  std::uint32_t multiplier;
};

// The launch has checked the indexes against the body's parameters.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"

/// How many values of a row an item of a GPU adds up, which share the work of finding the row.
inline constexpr std::uint32_t stripes_in_row = 16;

/// clkc names the kernels of this pipeline after `Body`. If it is `Striped`, each row is cut into
/// stripes, and an element is the sum of the values at one place in all of them.
template <class Body, class T, class Index, std::size_t Rank, bool Striped = false>
struct body_values {
  using value_type = T;
  static constexpr bool filtered = false;
  static constexpr bool reads_singly = true;
  static constexpr bool reads_many = Striped;
  static constexpr std::size_t rank = Rank;

  Body base;  // so named since clkc leaves that word out of the names of captures
  box_axis axes[Rank];
  std::size_t count;
  box_axis stripe = {0, 1};

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] T read(std::size_t i) const {
    const auto position = static_cast<std::uint32_t>(i);
    if constexpr (Striped) {
      return across_stripes(stripe.quotient(position), stripe.remainder(position));
    } else {
      return at<Rank>(position);
    }
  }
  void feed(std::size_t, const T& raw, const auto& sink) const { sink(raw); }

  /// `position` counts through the first `Open` dimensions, and the later indexes are given.
  template <std::size_t Open, class... Later>
  [[nodiscard]] T at([[maybe_unused]] std::uint32_t position, Later... later) const {
    if constexpr (Open == 0) {
      return static_cast<T>(base(later...));
    } else if constexpr (Open == 1) {
      return at<0>(0, static_cast<Index>(axes[0].first + axes[0].limited(position)), later...);
    } else {
      const box_axis& axis = axes[Open - 1];
      return at<Open - 1>(axis.quotient(position),
                          static_cast<Index>(axis.first + axis.remainder(position)), later...);
    }
  }

  [[nodiscard]] T in_row(std::uint32_t row, std::int64_t column) const {
    return at<Rank - 1>(row, static_cast<Index>(axes[Rank - 1].first + column));
  }

  /// All loads start before the first addition.
  [[nodiscard]] T across_stripes(std::uint32_t row, std::uint32_t column) const {
    using plus = plus_fold<T>;
    const box_axis& columns = axes[Rank - 1];
    typename plus::partial terms[stripes_in_row];
    terms[0] = plus::term(in_row(row, columns.limited(column)));
#ifdef __CLKC__
#pragma unroll
#endif
    for (std::uint32_t k = 1; k < stripes_in_row; ++k) {
      column += stripe.last_count + 1;
      terms[k] = plus::zero;
      if (column <= columns.last_count) terms[k] = plus::term(in_row(row, columns.limited(column)));
    }
    typename plus::partial sum = plus::zero;
#ifdef __CLKC__
#pragma unroll
#endif
    for (std::uint32_t k = 0; k < stripes_in_row; ++k)  // NOLINT(modernize-loop-convert): registers
      sum += terms[k];
    return static_cast<T>(sum);
  }
};

/// clkc takes it for the body's own kernel. It stores the result, or clkc would drop the reads that
/// lead to that.
template <class Body, class T>
struct body_probe {
  Body base;
  buffer<slot<T>> result;

  template <class... Index>
  void operator()(Index... index) const {
    const T value = static_cast<T>(base(index...));
    clk::race_free(*result.data()).set(value);
  }
};

#pragma GCC diagnostic pop

/// For CPUs, in place of the chunks of other pipelines: within a row only the last index moves, so
/// that a driver can make vectors of the body.
template <class P, class Fold>
struct fold_rows {
  using state = typename Fold::state;
  static constexpr std::uint32_t lanes = 256;
  static constexpr std::size_t block_size = 32 * std::size_t{lanes};

  P pipeline;
  Fold fold;
  partition split;
  buffer<state> states;

  void operator()(item<1> it) const { detail::fold_blocks(*this, it.group_id()); }

  /// Calls `visit(row, begin, end)` for runs of at most `lanes` columns.
  void for_each_run(std::uint32_t position, std::uint32_t end, const auto& visit) const {
    const box_axis& columns = pipeline.axes[P::rank - 1];
    while (position < end) {
      const std::int64_t begin = columns.remainder(position);
      const std::int64_t stop =
          smaller(begin + smaller(end - position, lanes), std::int64_t{columns.last_count} + 1);
      visit(columns.quotient(position), begin, stop);
      position += static_cast<std::uint32_t>(stop - begin);
    }
  }

  [[nodiscard]] state fold_block(std::size_t start, std::size_t count) const {
    const auto first = static_cast<std::uint32_t>(start);
    const auto last = static_cast<std::uint32_t>(start + count);
    if constexpr (Fold::additive) {
      using adder = sum_chunks<P, Fold>;
      typename Fold::partial sums[lanes];
      for (auto& sum : sums) sum = Fold::zero;
      for_each_run(first, last, [&](std::uint32_t row, std::int64_t begin, std::int64_t end) {
        for (std::int64_t column = begin; column < end; ++column) {
          const auto term = fold.term(pipeline.in_row(row, column));
          sums[column - begin] = adder::plus(sums[column - begin], term);
        }
      });
      return fold.widen(adder::template pairwise_sum<lanes>(sums));
    } else {
      state block = fold.empty();
      for_each_run(first, last, [&](std::uint32_t row, std::int64_t begin, std::int64_t end) {
        slot<typename Fold::element> joined;
        joined.set(pipeline.in_row(row, begin));
        for (std::int64_t column = begin + 1; column < end; ++column)
          joined.set(fold.combine(joined.get(), pipeline.in_row(row, column)));
        fold.add(block, joined.get());
      });
      return block;
    }
  }
};

template <class T, class Index, class Body, class Fold, std::size_t... Each>
typename Fold::state fold_box(lane* queue, const index_space& box, const Body& body,
                              const Fold& fold, std::index_sequence<Each...>) {
  constexpr std::size_t rank = sizeof...(Each);
  using P = body_values<Body, T, Index, rank>;
  const P values{body, {box_axis(box.first[Each], box.extent[Each])...}, (box.extent[Each] * ...)};
  typename Fold::state total = fold.empty();
  if constexpr (Fold::additive && rank >= 2) {
    // Neighbouring items read neighbouring values only within a stripe.
    constexpr std::uint64_t narrowest = 4;
    const std::uint64_t columns = box.extent[rank - 1];
    const std::uint64_t width = (columns + stripes_in_row - 1) / stripes_in_row;
    const body_values<Body, T, Index, rank, true> sums{
        body, {values.axes[Each]...}, values.count / columns * width, box_axis(0, width)};
    if (width >= narrowest && detail::try_fold_in_tiles(sums, fold, total, queue)) return total;
  }
  if (detail::try_fold_in_tiles(values, fold, total, queue)) return total;
  const partition split = split_into_chunks(values.size(), queue);
  const buffer<typename Fold::state> states(split.parts, uninitialized);
  detail::launch_object(queue, groups(split.parts, 1),
                        fold_rows<P, Fold>{values, fold, split, states});
  return detail::join_all(fold, states.read());
}

template <class T, class Index, class Body, class Fold, std::size_t... Each>
typename Fold::state fold_space(lane* queue, const index_space& whole, const Body& body,
                                const Fold& fold, std::index_sequence<Each...> dimensions) {
  typename Fold::state total = fold.empty();
  for (std::uint64_t done = 0; done < (whole.extent[Each] * ...);) {
    const index_space box = next_box(whole, done);
    total = fold.join(total, detail::fold_box<T, Index>(queue, box, body, fold, dimensions));
    done += (box.extent[Each] * ...);
  }
  return total;
}

/// Makes the checks of a launch of the body, and gives its indexes.
template <class T, std::size_t Rank, class Body>
index_space checked_space(const extents<Rank>& sizes, const Body& body) {
  const body_probe<Body, T> probe{body, {}};
  check_launch(detail::request_for(nullptr, sizes, probe));
  index_space space{.rank = Rank};
  for (std::size_t d = 0; d < Rank; ++d) space.extent[d] = sizes.shape.extent[d];
  return space;
}

template <class T, std::size_t Rank, class Body>
index_space checked_space(const placed_extents<Rank>& sizes, const Body& body) {
  const body_probe<Body, T> probe{body, {}};
  const placed_kernel<body_probe<Body, T>, Rank> placed{sizes.space, probe};
  launch_request request = detail::placed_request(nullptr, placed);
  request.limits = limits_of<Body, Rank>;
  check_launch(request);
  return sizes.space;
}

template <class Shape, class Init, class Body,
          class = std::make_index_sequence<shape_traits<Shape>::leading>>
struct reduction;

template <class Shape, class Init, class Body, std::size_t... Each>
struct reduction<Shape, Init, Body, std::index_sequence<Each...>> {
  using index = std::conditional_t<std::is_same_v<Shape, placed_extents<sizeof...(Each)>>,
                                   std::int64_t, std::size_t>;
  static_assert(std::is_class_v<Body> &&
                    std::is_invocable_v<const Body&, one_for_each<Each, index&>...>,
                "the body of parallel_reduce is a lambda that is not mutable, and takes one "
                "integer for each dimension");
  using given =
      std::remove_cvref_t<std::invoke_result_t<const Body&, one_for_each<Each, index&>...>>;
  static_assert(!std::is_void_v<given>, "the body of parallel_reduce must return a value");
  using common = typename joint<Init, given>::type;
  using type = std::conditional_t<std::is_void_v<common>, Init, common>;

  template <class Op>
  static type run(lane* queue, const Shape& shape, const Init& init, const Op& op,
                  const Body& body) {
    static_assert(plain_data<type> && operator_on<Op, type>,
                  "parallel_reduce needs init and the body's values to share a type of plain data, "
                  "and a lambda or a function object that joins two values of it");
    const index_space space = detail::checked_space<type>(shape, body);
    const auto fold_with = [&](const auto& fold) {
      return detail::fold_space<type, index>(queue, space, body, fold,
                                             std::index_sequence<Each...>());
    };
    if constexpr (adds_numbers<Op, type>) {
      using plus = plus_fold<type>;
      using fold = std::conditional_t<std::is_integral_v<type>, plus, compensated_fold<type>>;
      return plus::value(plus::join(plus::term(init), plus::term(fold::value(fold_with(fold{})))));
    } else {
      check_races<pair_probe<type, Op>>();
      const auto rest = fold_with(ordered_fold<type, Op>{op});
      const auto first = static_cast<type>(init);
      return rest.count != 0 ? static_cast<type>(op(first, rest.joined.get())) : first;
    }
  }
};

template <class Shape, class Init, class Op, class Body>
auto reduce_over(lane* queue, const Shape& shape, const Init& init, const Op& op,
                 const Body& body) {
  return reduction<Shape, Init, Body>::run(queue, shape, init, op, body);
}

}  // namespace clk::detail
