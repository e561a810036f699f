// The ways in which reductions and scans join elements. A fold has:
//
//   element, state         what it takes, and what it keeps
//   empty()                the state of no elements
//   add(state, element)    appends an element
//   join(left, right)
//   combine(left, right)   joins two elements, if a scan can use it
//   value(state)           the result so far
//   count(state)           the number of elements, if it can follow a filter
//   additive               whether it is a sum of numbers, whose terms may be taken in any order
//
// An additive fold sums a few `term(element)`s in a cheap `partial`, starting from `zero`, and then
// calls `widen` to make a state of it.
#pragma once

#include <clk/detail/slot.hpp>
#include <clk/groups.hpp>
#include <clk/query/numbers.hpp>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <type_traits>

namespace clk::detail {

template <class T>
struct count_fold {
  using element = T;
  using state = std::size_t;
  using partial = std::uint32_t;
  static constexpr bool additive = true;
  static constexpr partial zero = 0;

  static state empty() { return 0; }
  static state join(state a, state b) { return a + b; }
  static std::size_t count(state s) { return s; }
  static partial term(const auto&) { return 1; }
  static state widen(partial p) { return p; }
};

/// Addition in `T`. Integers add unsigned, since a new order may overflow where the user's did not.
template <class T>
struct plus_fold {
  using element = T;
  using state = typename std::conditional_t<std::is_integral_v<T>, std::make_unsigned<T>,
                                            std::type_identity<T>>::type;
  using partial = state;
  static constexpr bool additive = true;
  static constexpr partial zero = static_cast<partial>(-T{0});  // 0.0 + -0.0 would lose the sign

  static state empty() { return zero; }
  static void add(state& s, T value) { s = join(s, term(value)); }
  static state join(state a, state b) { return static_cast<state>(a + b); }
  static T combine(T a, T b) { return value(join(term(a), term(b))); }
  static T value(state s) { return static_cast<T>(s); }
  static partial term(const auto& value) { return static_cast<partial>(static_cast<T>(value)); }
  static state widen(partial p) { return p; }
};

/// A floating-point sum that carries its own rounding error, which then does not grow with length.
template <class T>
struct compensated_fold {
  struct state {
    T sum;
    T error;
  };
  using element = T;
  using partial = T;
  static constexpr bool additive = true;
  static constexpr partial zero = -T{0};

  static state empty() { return {zero, 0}; }
  static state join(state a, state b) {
    // Knuth's two-sum, then as much of the error as fits moves back into the sum.
    const T sum = a.sum + b.sum;
    if (!std::isfinite(sum)) return {sum, 0};
    const T b_part = sum - a.sum;
    const T error = (a.sum - (sum - b_part)) + (b.sum - b_part) + (a.error + b.error);
    const T corrected = sum - (T{0} - error);  // sum + error would lose the sign of -0
    return {corrected, error - (corrected - sum)};
  }
  static T value(state s) { return s.sum; }
  static partial term(const auto& value) { return static_cast<T>(value); }
  static state widen(partial p) { return {p, 0}; }
};

/// Any associative operator. It has no known identity, so the state says whether it holds a value.
template <class T, class Op>
struct ordered_fold {
  struct state {
    std::size_t count;
    slot<T> joined;
  };
  using element = T;
  static constexpr bool additive = false;

  Op op;

  static state empty() { return {}; }
  [[nodiscard]] T combine(const T& a, const T& b) const { return static_cast<T>(op(a, b)); }

  /// `value` may stand for several elements.
  void add(state& s, const T& value, std::size_t elements = 1) const {
    if (s.count == 0) {
      s.joined.set(value);
    } else {
      s.joined.set(combine(s.joined.get(), value));
    }
    s.count += elements;
  }
  [[nodiscard]] state join(state a, const state& b) const {
    if (b.count != 0) add(a, b.joined.get(), b.count);
    return a;
  }
  static const T& value(const state& s) { return s.joined.get(); }
  static std::size_t count(const state& s) { return s.count; }
};

/// For the host.
template <class Fold>
typename Fold::state join_all(const Fold& fold, std::span<const typename Fold::state> states) {
  typename Fold::state total = fold.empty();
  for (const auto& part : states) total = fold.join(total, part);
  return total;
}

/// A double is as exact as the compensation, and many times quicker.
inline compensated_fold<float>::state join_all(
    const compensated_fold<float>&, std::span<const compensated_fold<float>::state> states) {
  double total = -0.0;
  for (const auto [sum, error] : states)
    total += static_cast<double>(sum) - (0.0 - static_cast<double>(error));
  return {static_cast<float>(total), 0};
}

template <class Op, class T>
inline constexpr bool adds_numbers = is_operator<Op, std::plus, T> && std::is_arithmetic_v<T> &&
                                     !std::is_same_v<T, bool> && !is_half<T>;

// A fold's `join` and `combine` as function objects, for a group's collectives.

template <class Fold>
struct joiner {
  using state = typename Fold::state;

  const Fold& fold;

  state operator()(const state& a, const state& b) const { return fold.join(a, b); }
};

template <class Fold>
struct combiner {
  using element = typename Fold::element;

  const Fold& fold;

  element operator()(const element& a, const element& b) const { return fold.combine(a, b); }
};

}  // namespace clk::detail
