// The ends that give running totals.
#pragma once

#include <clk/query/reduce.hpp>
#include <clk/query/scan_parts.hpp>
#include <clk/query/steps.hpp>
#include <functional>
#include <utility>

namespace clk {
namespace detail {

template <class T, class P, class Op>
auto fold_for_scan(const Op& op) {
  if constexpr (adds_numbers<Op, T> && !P::filtered) {
    return plus_fold<T>{};
  } else {
    return ordered_fold<T, Op>{op};
  }
}

template <class Op>
struct inclusive_scan_end : query_end {
  template <class P>
  static constexpr bool rereads = true;

  Op op;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename P::value_type;
    constexpr bool valid = operator_on<Op, T> && plain_data<T>;
    static_assert(valid,
                  "clk::inclusive_scan needs elements of plain data, and an operator that joins "
                  "two of them");
    if constexpr (valid) {
      check_races<pair_probe<T, Op>>();
      const auto fold = fold_for_scan<T, P>(op);
      return scan_to_buffer<scan_kind::inclusive>(pipeline, fold, fold.empty());
    } else {
      return mistake{};
    }
  }
};

template <class Init, class Op>
struct exclusive_scan_end : query_end {
  template <class P>
  static constexpr bool rereads = true;

  Init init;
  Op op;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename joint<Init, typename P::value_type>::type;
    constexpr bool valid = operator_on<Op, T> && plain_data<T>;
    static_assert(valid,
                  "clk::exclusive_scan needs init and the elements to share a type of plain data, "
                  "and an operator that joins two values of it");
    if constexpr (valid) {
      check_races<pair_probe<T, Op>>();
      const auto fold = fold_for_scan<T, P>(op);
      auto seed = fold.empty();
      fold.add(seed, static_cast<T>(init));
      return scan_to_buffer<scan_kind::exclusive>(pipeline, fold, seed);
    } else {
      return mistake{};
    }
  }
};

}  // namespace detail

/// A buffer whose element `i` joins the elements up to and with `i`.
template <class Op = std::plus<>>
detail::inclusive_scan_end<Op> inclusive_scan(Op op = {}) {
  return {{}, std::move(op)};
}

/// A buffer whose element `i` joins `init` and the elements before `i`.
template <class Init, class Op = std::plus<>>
detail::exclusive_scan_end<Init, Op> exclusive_scan(Init init, Op op = {}) {
  return {{}, std::move(init), std::move(op)};
}

}  // namespace clk
