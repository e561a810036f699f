// The algorithms that join all elements into one value, or pick one of them.
#pragma once

#include <clk/stdpar/dispatch.hpp>

namespace clk::detail::stdpar {

/// Whether queries can join the step's results as values of this type.
template <class Value, class Step>
inline constexpr bool joins_on_device =
    is_plain<Value> && std::is_convertible_v<std::invoke_result_t<const Step&, std::size_t>, Value>;

template <class Value, class Op, class Step>
std::optional<Value> try_reduce(std::size_t size, Value& init, const Op& op, Step step) {
  const fold_probe<Step, Value, Op> probe{std::move(step), {op}};
  return stdpar::try_run<Value, joins_on_device<Value, Step>>(
      size, probe, [&](auto on) { return on.reduce(size, std::move(init), op, probe.base); },
      stdpar::room_in(probe.base) < size);
}

struct own_index {
  std::size_t operator()(std::size_t i) const { return i; }
};

/// Of two indexes, the earlier unless the other's element is less.
template <class Sequence, class Less>
struct picks_least {
  Sequence elements;
  tests<Less> base;

  std::size_t operator()(std::size_t earlier, std::size_t later) const {
    return base(*elements(later), *elements(earlier)) ? later : earlier;
  }
};

/// The index of the first of the least elements. Copies are quicker to compare, but a comparison
/// that captures something may want the elements' addresses.
template <class Value, bool Captures, class On, class Sequence, class Less>
std::size_t least(On on, std::size_t size, const Sequence& elements, const Less& less) {
  if constexpr (std::is_same_v<On, on_device> && is_plain<Value> && !Captures) {
    return on.template least<Value>(size, less, stdpar::zip(std::identity{}, elements));
  } else {
    return on.reduce(size, std::size_t{0}, picks_least<Sequence, Less>{elements, {less}},
                     own_index{});
  }
}

/// Gives `composition(on, elements)`.
template <class Result, class It, class Less, class Composition>
std::optional<Result> try_extremes(It first, std::size_t size, const Less& less,
                                   const Composition& composition) {
  const auto elements = stdpar::from(first);
  const auto probe = stdpar::probe_of<own_index>(
      stdpar::zip(stdpar::holds(less), elements, stdpar::backwards(elements, size)));
  return stdpar::try_run<Result>(
      size, probe, [&](auto on) { return composition(on, elements); },
      stdpar::room_in(elements) < size);
}

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class In, class Value, class Op, class Function>
__par::result<Policy, Value> transform_reduce(Policy&&, In first, In last, Value init, Op op,
                                              Function function) {
  if constexpr (__par::parallel<Policy, In>()) {
    if (auto total = __par::try_reduce(__par::length(first, last), init, op,
                                       __par::zip(function, __par::from(first))))
      return std::move(*total);
  }
  // The serial overload adds the elements in pairs first, where narrow ones overflow.
  for (; first != last; ++first) init = op(init, function(*first));
  return init;
}

template <class Policy, class In, class Other, class Value, class Op, class Function>
__par::result<Policy, Value> transform_reduce(Policy&&, In first, In last, Other other, Value init,
                                              Op op, Function function) {
  if constexpr (__par::parallel<Policy, In, Other>()) {
    if (auto total =
            __par::try_reduce(__par::length(first, last), init, op,
                              __par::zip(function, __par::from(first), __par::from(other))))
      return std::move(*total);
  }
  return std::inner_product(first, last, other, std::move(init), std::move(op),
                            std::move(function));
}

template <class Policy, class In, class Other, class Value>
__par::result<Policy, Value> transform_reduce(Policy&& policy, In first, In last, Other other,
                                              Value init) {
  return std::transform_reduce(policy, first, last, other, std::move(init), plus<>(),
                               multiplies<>());
}

template <class Policy, class In, class Value, class Op>
__par::result<Policy, Value> reduce(Policy&& policy, In first, In last, Value init, Op op) {
  return std::transform_reduce(policy, first, last, std::move(init), std::move(op), identity());
}

template <class Policy, class In, class Value>
__par::result<Policy, Value> reduce(Policy&& policy, In first, In last, Value init) {
  return std::reduce(policy, first, last, std::move(init), plus<>());
}

template <class Policy, class In>
__par::result<Policy, typename iterator_traits<In>::value_type> reduce(Policy&& policy, In first,
                                                                       In last) {
  return std::reduce(policy, first, last, __par::value_of<In>{}, plus<>());
}

template <class Policy, class In, class Test>
__par::result<Policy, typename iterator_traits<In>::difference_type> count_if(Policy&& policy,
                                                                              In first, In last,
                                                                              Test test) {
  return std::transform_reduce(policy, first, last, size_t{0}, plus<>(),
                               __par::holds(std::move(test)));
}

template <class Policy, class In, class Value>
__par::result<Policy, typename iterator_traits<In>::difference_type> count(Policy&& policy,
                                                                           In first, In last,
                                                                           const Value& value) {
  return std::count_if(policy, first, last, __par::equal_to(value));
}

template <class Policy, class It, class Less>
__par::result<Policy, It> min_element(Policy&&, It first, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    const size_t size = __par::length(first, last);
    const auto least = [&](auto on, const auto& elements) {
      return __par::least<__par::value_of<It>, !is_empty_v<Less>>(on, size, elements, less);
    };
    if (const auto index = __par::try_extremes<size_t>(first, size, less, least))
      return __par::after(first, *index);
  }
  return std::min_element(first, last, std::move(less));
}

template <class Policy, class It, class Less>
__par::result<Policy, It> max_element(Policy&& policy, It first, It last, Less less) {
  return std::min_element(policy, first, last, __par::flipped<Less>{std::move(less)});
}

template <class Policy, class It, class Less>
__par::result<Policy, pair<It, It>> minmax_element(Policy&&, It first, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    const size_t size = __par::length(first, last);
    // This one wants the last of the greatest.
    const auto both = [&](auto on, const auto& elements) {
      using value = __par::value_of<It>;
      const size_t least = __par::least<value, !is_empty_v<Less>>(on, size, elements, less);
      const size_t from_end = __par::least<value, !is_empty_v<Less>>(
          on, size, __par::backwards(elements, size), __par::flipped<Less>{less});
      return pair(__par::after(first, least), __par::after(first, size - 1 - from_end));
    };
    if (const auto found = __par::try_extremes<pair<It, It>>(first, size, less, both))
      return *found;
  }
  return std::minmax_element(first, last, std::move(less));
}

template <class Policy, class It>
__par::result<Policy, It> min_element(Policy&& policy, It first, It last) {
  return std::min_element(policy, first, last, less<>());
}

template <class Policy, class It>
__par::result<Policy, It> max_element(Policy&& policy, It first, It last) {
  return std::max_element(policy, first, last, less<>());
}

template <class Policy, class It>
__par::result<Policy, pair<It, It>> minmax_element(Policy&& policy, It first, It last) {
  return std::minmax_element(policy, first, last, less<>());
}

}  // namespace std
