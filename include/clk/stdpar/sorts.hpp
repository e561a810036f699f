// The sorts. One stable sort of everything serves for all: no device gains by sorting less.
#pragma once

#include <bit>
#include <clk/stdpar/reductions.hpp>
#include <clk/stdpar/selections.hpp>

namespace clk::detail::stdpar {

template <class Sequence, class Less>
struct compares_at {
  Sequence elements;
  tests<Less> base;

  bool operator()(std::size_t i, std::size_t j) const { return base(*elements(i), *elements(j)); }
};

template <class Sequence>
struct permuted {
  Sequence elements;
  device_scratch<std::size_t> order;

  auto operator()(std::size_t i) const { return elements(*order(i)); }
};

/// Scratch memory that has at least the `count` least of the elements, in order.
template <class Value, class On, class Sequence, class Less>
auto sorted_copy(On on, const Sequence& elements, std::size_t size, std::size_t count,
                 const Less& less) {
  if constexpr (std::is_same_v<On, on_device> && leads_elsewhere<Value> &&
                std::is_same_v<Value, std::remove_cvref_t<decltype(*elements(0))>>) {
    // The host follows pointers again whenever they have moved, which would be after each pass.
    on.require(size, elements);
    const auto order = on.template store<std::size_t>(size, own_index{});
    on.sort(order, compares_at<Sequence, Less>{elements, {less}});
    return on.template store<Value>(count,
                                    stdpar::values<Value>(permuted<Sequence>{elements, order}));
  } else {
    auto scratch = on.template store<Value>(size, stdpar::values<Value>(elements));
    on.sort(scratch, less);
    return scratch;
  }
}

/// Writes the `count` least of the elements, in order.
template <class Sequence, class Out, class Less>
bool try_sort(const Sequence& elements, std::size_t size, Out out, std::size_t count,
              const Less& less) {
  using value = value_of<Out>;
  const auto sorted = stdpar::from(out);
  const auto probe = stdpar::probe_of<Sequence>(
      stdpar::zip(stdpar::holds(less), sorted, stdpar::backwards(sorted, count)));
  const std::size_t work = size * std::bit_width(count) / 2;
  const bool is_short = stdpar::room_in(elements) < size || stdpar::room_in(sorted) < count;
  return stdpar::try_compose<is_plain<value>>(work, probe, is_short, [&](auto on) {
    const auto scratch = stdpar::sorted_copy<value>(on, elements, size, count, less);
    on.each(count, stdpar::copying(sorted, stdpar::moving(scratch)));
  });
}

template <class It, class Less>
bool try_sort(It first, It last, const Less& less) {
  const std::size_t size = stdpar::length(first, last);
  return stdpar::try_sort(stdpar::moving(stdpar::from(first)), size, first, size, less);
}

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class It, class Less>
__par::result<Policy> sort(Policy&&, It first, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (__par::try_sort(first, last, less)) return;
  }
  std::sort(first, last, std::move(less));
}

template <class Policy, class It, class Less>
__par::result<Policy> stable_sort(Policy&&, It first, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (__par::try_sort(first, last, less)) return;
  }
  std::stable_sort(first, last, std::move(less));
}

template <class Policy, class It, class Less>
__par::result<Policy> partial_sort(Policy&&, It first, It middle, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (first == middle || __par::try_sort(first, last, less)) return;
  }
  std::partial_sort(first, middle, last, std::move(less));
}

template <class Policy, class It, class Less>
__par::result<Policy> nth_element(Policy&&, It first, It nth, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (nth == last || __par::try_sort(first, last, less)) return;
  }
  std::nth_element(first, nth, last, std::move(less));
}

template <class Policy, class In, class Out, class Less>
__par::result<Policy, Out> partial_sort_copy(Policy&&, In first, In last, Out out, Out out_last,
                                             Less less) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const size_t size = __par::length(first, last);
    const size_t count = std::min(size, __par::length(out, out_last));
    if (__par::try_sort(__par::from(first), size, out, count, less))
      return __par::after(out, count);
  }
  return std::partial_sort_copy(first, last, out, out_last, std::move(less));
}

template <class Policy, class It>
__par::result<Policy> sort(Policy&& policy, It first, It last) {
  std::sort(policy, first, last, less<>());
}

template <class Policy, class It>
__par::result<Policy> stable_sort(Policy&& policy, It first, It last) {
  std::stable_sort(policy, first, last, less<>());
}

template <class Policy, class It>
__par::result<Policy> partial_sort(Policy&& policy, It first, It middle, It last) {
  std::partial_sort(policy, first, middle, last, less<>());
}

template <class Policy, class It>
__par::result<Policy> nth_element(Policy&& policy, It first, It nth, It last) {
  std::nth_element(policy, first, nth, last, less<>());
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> partial_sort_copy(Policy&& policy, In first, In last, Out out,
                                             Out out_last) {
  return std::partial_sort_copy(policy, first, last, out, out_last, less<>());
}

}  // namespace std
