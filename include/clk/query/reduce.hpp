// The ends that give one value: count, sum and reduce.
#pragma once

#include <clk/query/fold_parts.hpp>
#include <clk/query/sources.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

/// All elements as `T`s, joined by `op`; nothing if there are none.
template <class T, class P, class Op>
std::optional<T> join_all(const P& pipeline, const Op& op) {
  const auto total = detail::fold_all(pipeline, ordered_fold<T, Op>{op});
  if (total.count == 0) return std::nullopt;
  return total.joined.get();
}

template <class T, class P>
T add_all(const P& pipeline) {
  using fold = std::conditional_t<std::is_integral_v<T>, plus_fold<T>, compensated_fold<T>>;
  return fold::value(detail::fold_all(pipeline, fold{}));
}

/// The type in which `init` and elements are joined, or `void` if there is none.
template <class Init, class Element>
struct joint {
  using type = void;
};
template <class Init, class Element>
  requires requires { typename std::common_type_t<Init, Element>; }
struct joint<Init, Element> : std::common_type<Init, Element> {};

struct count_end : query_end {
  template <class P>
  [[nodiscard]] std::size_t apply(const P& pipeline) const {
    if constexpr (P::filtered) {
      return detail::fold_all(pipeline, count_fold<char>{});
    } else {
      return pipeline.size();
    }
  }
};

struct sum_end : query_end {
  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename P::value_type;
    constexpr bool valid = plain_data<T> && operator_on<std::plus<>, T>;
    static_assert(valid,
                  "clk::sum needs numbers, or plain data with an operator+: pick a member with "
                  "clk::transform, or use clk::reduce");
    if constexpr (!valid) {
      return mistake{};
    } else if constexpr (std::is_integral_v<T>) {
      return add_all<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(
          pipeline);
    } else if constexpr (std::is_floating_point_v<T>) {
      return add_all<T>(pipeline);
    } else {
      return join_all<T>(pipeline, std::plus<>{}).value_or(T{});
    }
  }
};

template <class Init, class Op>
struct reduce_end : query_end {
  Init init;
  Op op;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename joint<Init, typename P::value_type>::type;
    constexpr bool valid = operator_on<Op, T> && plain_data<T>;
    static_assert(valid,
                  "clk::reduce needs init and the elements to share a type of plain data, and an "
                  "operator that joins two values of it: convert them with clk::transform first");
    if constexpr (!valid) {
      return mistake{};
    } else if constexpr (adds_numbers<Op, T>) {
      using plus = plus_fold<T>;
      return plus::value(plus::join(plus::term(init), plus::term(add_all<T>(pipeline))));
    } else {
      const T first = static_cast<T>(init);
      const std::optional<T> rest = join_all<T>(pipeline, op);
      return rest ? static_cast<T>(op(first, *rest)) : first;
    }
  }
};

}  // namespace detail

/// The number of elements.
inline detail::count_end count() { return {}; }

/// The sum; integers add in 64 bits.
inline detail::sum_end sum() { return {}; }

/// `init` and the elements, joined in order by an associative `op`.
template <class Init, class Op = std::plus<>>
detail::reduce_end<Init, Op> reduce(Init init, Op op = {}) {
  return {{}, std::move(init), std::move(op)};
}

}  // namespace clk
