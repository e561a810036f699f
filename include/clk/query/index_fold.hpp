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
#include <limits>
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

/// An item of a GPU adds up a strip of values along one dimension, which share the work of finding
/// their other indexes.
struct strip_plan {
  static constexpr int batch = 8;  // of values whose loads overlap

  std::size_t dimension;
  int step;             // 1, or `warp_size` if the strips of neighbouring items interleave
  std::uint32_t reach;  // from a strip's first index to its end
  std::uint64_t count;  // along the dimension
};

/// Only the first and the last dimension have strips that interleave, and the last has no others.
strip_plan plan_strips(const index_space& box, lane* queue);

namespace cl {
void clk_note_position(std::uint32_t position);
}

/// Says which of its box's indexes the body is running for, should it fail.
inline void note_position(std::uint32_t position) {
#ifdef __CLKC__
  cl::clk_note_position(position);
#else
  if (current_host_context() != host_context::proved_kernel)
    thread_host_position.column = host_index{position};
#endif
}

/// clkc names the kernels of this pipeline after `Body`. If a dimension is `Stripped`, an element
/// is the fold of a strip along it.
template <class Body, class Fold, class Index, std::size_t Rank, std::size_t Stripped = Rank,
          int Step = 1>
struct body_values {
  using T = typename Fold::element;
  using value_type = T;
  static constexpr bool filtered = false;
  static constexpr bool reads_singly = true;
  static constexpr bool reads_many = Stripped < Rank;
  static constexpr std::size_t rank = Rank;

  /// A strip that must stay in order is a few neighbours in the last dimension. More would spread
  /// the items' loads over too many cache lines.
  static constexpr int ordered_length = sizeof(T) <= 8 ? smaller(32 / sizeof(T), 8) : 1;
  struct ordered_strip {
    slot<T> values[ordered_length > 0 ? ordered_length : 1];
  };

  /// In the body's own type, a compiler can step its addresses along.
  template <std::size_t Dimension>
  using along =
      std::conditional_t<limits_of<Body, Rank>[Dimension].greatest <= INT32_MAX, int, std::int64_t>;

  Body base;  // so named since clkc leaves that word out of the names of captures
  box_axis axes[Rank];
  std::size_t count;
  const index_space* box;  // for the runtime's messages
  Fold fold;
  box_axis strips = {0, 1};
  std::uint32_t reach = 0;  // of a strip

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] auto read(std::size_t i) const { return at<Rank>(static_cast<std::uint32_t>(i)); }
  void feed(std::size_t, const T& raw, const auto& sink) const { sink(raw); }

  /// A tile starts the loads of all its strips before it joins any.
  void feed(std::size_t i, const ordered_strip& raw, const auto& sink) const {
    const std::uint32_t start = strips.remainder(static_cast<std::uint32_t>(i)) * ordered_length;
    slot<T> joined = raw.values[0];
    CLK_EACH_ROW
    for (int k = 1; k < ordered_length; ++k) {
      if (start + k <= axes[Rank - 1].last_count)
        joined.set(fold.combine(joined.get(), raw.values[k].get()));
    }
    sink(joined.get());
  }

  [[nodiscard]] T in_row(std::uint32_t row, std::int64_t column) const {
    return at<Rank - 1>(row, axes[Rank - 1].first + column);
  }

  /// `position` counts through the first `Open` dimensions, and the later indexes are given.
  template <std::size_t Open>
  [[nodiscard]] auto at([[maybe_unused]] std::uint32_t position, auto... later) const {
    if constexpr (Open == 0 && reads_many) {  // NOLINT(bugprone-branch-clone): discarded
      return strip_at(std::make_index_sequence<Rank>(), later...);
    } else if constexpr (Open == 0) {
      return value_at(std::make_index_sequence<Rank>(), later...);
    } else {
      constexpr std::size_t d = Open - 1;
      const box_axis& counter = d == Stripped ? strips : axes[d];
      std::uint32_t own = d == 0 ? counter.limited(position) : counter.remainder(position);
      if constexpr (d == Stripped) own = axes[d].limited(own / Step * reach + own % Step);
      return at<d>(counter.quotient(position), axes[d].first + own, later...);
    }
  }

  template <std::size_t... Each>
  [[nodiscard]] T value_at(std::index_sequence<Each...>, auto... indexes) const {
    std::uint32_t position = 0;
    ((position = position * (axes[Each].last_count + 1) + (indexes - axes[Each].first)), ...);
    note_position(position + 1);
    const T value = static_cast<T>(base(static_cast<Index>(indexes)...));
    note_position(outside_body);
    return value;
  }

  template <std::size_t... Each>
  [[nodiscard]] auto strip_at(std::index_sequence<Each...> dimensions, auto... indexes) const {
    const box_axis& axis = axes[Stripped];
    const std::int64_t start = ((Each == Stripped ? indexes : 0) + ...);
    const along<Stripped> end = smaller(start + reach, axis.first + axis.last_count + 1);
    if constexpr (Fold::additive) {
      auto sum = plus_fold<T>::zero;
      CLK_ROLLED
      for (along<Stripped> i = start; i < end; i += strip_plan::batch * Step) {
        sum += i + (strip_plan::batch - 1) * Step < end
                   ? batch_at<true>(dimensions, i, end, indexes...)
                   : batch_at<false>(dimensions, i, end, indexes...);
      }
      return static_cast<T>(sum);
    } else {
      ordered_strip strip;
      strip.values[0].set(value_at(dimensions, indexes...));
      CLK_EACH_ROW
      for (int k = 1; k < ordered_length; ++k) {
        const along<Stripped> i = static_cast<along<Stripped>>(start) + k;
        if (i >= end) break;
        strip.values[k].set(value_at(dimensions, (Each == Stripped ? i : indexes)...));
      }
      return strip;
    }
  }

  /// Starts all its loads before it adds any, also where the strip ends first.
  template <bool IsWhole, std::size_t... Each>
  [[nodiscard]] auto batch_at(std::index_sequence<Each...> dimensions, auto first, auto end,
                              auto... indexes) const {
    using plus = plus_fold<T>;
    typename plus::partial terms[strip_plan::batch];
    CLK_EACH_ROW
    for (int k = 0; k < strip_plan::batch; ++k) {
      const auto i = first + k * Step;
      terms[k] = plus::zero;
      if (IsWhole || i < end)
        terms[k] = plus::term(value_at(dimensions, (Each == Stripped ? i : indexes)...));
    }
    auto sum = plus::zero;
    CLK_EACH_ROW
    for (const auto term : terms) sum += term;
    return sum;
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

/// For GPUs. False if the device or the box calls for chunks.
template <class Body, class Fold, class Index, std::size_t Rank, std::size_t... Each>
bool try_fold_strips(const body_values<Body, Fold, Index, Rank>& values,
                     typename Fold::state& total, lane* queue, std::index_sequence<Each...>) {
  using P = body_values<Body, Fold, Index, Rank>;
  const index_space& box = *values.box;
  const auto fold_if = [&]<std::size_t Dimension, int Step>(const strip_plan& plan) {
    // The loop over a strip steps past the dimension's end, which must not overflow.
    const std::int64_t end =
        box.first[Dimension] + static_cast<std::int64_t>(box.extent[Dimension]);
    if (plan.dimension != Dimension || plan.step != Step ||
        end > std::numeric_limits<typename P::template along<Dimension>>::max() - 4096)
      return false;
    const std::size_t count = values.count / box.extent[Dimension] * plan.count;
    const body_values<Body, Fold, Index, Rank, Dimension, Step> strips{
        values.base, {values.axes[Each]...},  count,     &box,
        values.fold, box_axis(0, plan.count), plan.reach};
    return detail::try_fold_in_tiles(strips, values.fold, total, queue);
  };
  if constexpr (Rank == 1 || (!Fold::additive && P::ordered_length < 2)) {
    return detail::try_fold_in_tiles(values, values.fold, total, queue);
  } else if constexpr (Fold::additive) {
    const strip_plan plan = plan_strips(box, queue);
    return (fold_if.template operator()<Each, (Each == Rank - 1 ? warp_size : 1)>(plan) || ...) ||
           fold_if.template operator()<0, warp_size>(plan);
  } else {
    constexpr std::uint32_t length = P::ordered_length;
    return fold_if.template operator()<Rank - 1, 1>(
        {Rank - 1, 1, length, (box.extent[Rank - 1] + length - 1) / length});
  }
}

template <class Index, class Body, class Fold, std::size_t... Each>
typename Fold::state fold_box(lane* queue, const index_space& box, const Body& body,
                              const Fold& fold, std::index_sequence<Each...> dimensions) {
  using P = body_values<Body, Fold, Index, sizeof...(Each)>;
  const P values{
      body, {box_axis(box.first[Each], box.extent[Each])...}, (box.extent[Each] * ...), &box, fold};
  typename Fold::state total = fold.empty();
  if (detail::try_fold_strips(values, total, queue, dimensions)) return total;
  const partition split = split_into_chunks(values.size(), queue);
  const buffer<typename Fold::state> states(split.parts, uninitialized);
  detail::launch_parts(split, 1, parts_per_unit::read_by_host,
                       fold_rows<P, Fold>{values, fold, split, states}, queue);
  return detail::join_all(fold, states.read());
}

template <class Index, class Body, class Fold, std::size_t... Each>
typename Fold::state fold_space(lane* queue, const index_space& whole, const Body& body,
                                const Fold& fold, std::index_sequence<Each...> dimensions) {
  typename Fold::state total = fold.empty();
  for (std::uint64_t done = 0; done < (whole.extent[Each] * ...);) {
    const index_space box = next_box(whole, done);
    total = fold.join(total, detail::fold_box<Index>(queue, box, body, fold, dimensions));
    done += (box.extent[Each] * ...);
  }
  return total;
}

template <class T, class Index, class Init, class Op, class Body, class Dimensions>
T reduce_space(lane* queue, const index_space& space, const Init& init, const Op& op,
               const Body& body, Dimensions dimensions) {
  const auto fold_with = [&](const auto& fold) {
    return detail::fold_space<Index>(queue, space, body, fold, dimensions);
  };
  if constexpr (adds_numbers<Op, T>) {
    using plus = plus_fold<T>;
    using fold = std::conditional_t<std::is_integral_v<T>, plus, compensated_fold<T>>;
    return plus::value(plus::join(plus::term(init), plus::term(fold::value(fold_with(fold{})))));
  } else {
    check_races<pair_probe<T, Op>>();
    const auto rest = fold_with(ordered_fold<T, Op>{op});
    const auto first = static_cast<T>(init);
    return rest.count != 0 ? static_cast<T>(op(first, rest.joined.get())) : first;
  }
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
    return detail::reduce_space<type, index>(queue, detail::checked_space<type>(shape, body), init,
                                             op, body, std::index_sequence<Each...>());
  }
};

template <class Shape, class Init, class Op, class Body>
auto reduce_over(lane* queue, const Shape& shape, const Init& init, const Op& op,
                 const Body& body) {
  return reduction<Shape, Init, Body>::run(queue, shape, init, op, body);
}

}  // namespace clk::detail
