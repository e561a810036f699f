// The algorithms that look for the first index at which something holds.
#pragma once

#include <clk/stdpar/dispatch.hpp>

namespace clk::detail::stdpar {

/// The first index at which the step is true, or `size`. A step that loops brings a `sample` of
/// what it does once, and says how many of those it may take.
template <class Step, class Sample>
std::optional<std::size_t> try_find(std::size_t size, const Step& step, const Sample& sample,
                                    std::size_t work) {
  return stdpar::try_run<std::size_t>(work, stdpar::probe_of<Step>(sample),
                                      [&](auto on) { return on.find(size, step); });
}

template <class Step>
std::optional<std::size_t> try_find(std::size_t size, Step step) {
  const auto probe = stdpar::probe_of<>(std::move(step));
  return stdpar::try_run<std::size_t>(
      size, probe, [&](auto on) { return on.find(size, probe.base); },
      stdpar::room_in(probe.base) < size);
}

/// Whether the pattern starts at an index or, `FromEnd`, that many places before its last chance.
template <bool FromEnd, class Text, class Pattern, class Equal>
struct starts_pattern {
  Text text;
  Pattern pattern;
  tests<Equal> base;
  std::size_t length;
  std::size_t last_start;

  bool operator()(std::size_t i) const {
    const std::size_t start = FromEnd ? last_start - i : i;
    std::size_t matched = 0;
    while (matched < length && base(*text(start + matched), *pattern(matched))) ++matched;
    return matched == length;
  }
};

template <bool FromEnd, class It, class Other, class Equal>
std::optional<It> try_search(It first, It last, Other other, Other other_last, const Equal& equal) {
  const std::size_t size = stdpar::length(first, last);
  const std::size_t length = stdpar::length(other, other_last);
  if (length == 0 || length > size) return std::nullopt;
  const std::size_t starts = size - length + 1;
  const auto text = stdpar::from(first);
  const auto pattern = stdpar::from(other);
  using step =
      starts_pattern<FromEnd, decltype(stdpar::from(first)), decltype(stdpar::from(other)), Equal>;
  const auto found = stdpar::try_find(starts, step{text, pattern, {equal}, length, starts - 1},
                                      stdpar::zip(stdpar::holds(equal), text, pattern), starts);
  if (!found) return std::nullopt;
  return *found == starts ? last : stdpar::after(first, FromEnd ? starts - 1 - *found : *found);
}

/// Only the start of a run looks ahead, so the work does not grow with `length`.
template <class Step>
struct starts_run {
  Step base;
  std::size_t length;

  bool operator()(std::size_t i) const {
    if (!base(i) || (i != 0 && base(i - 1))) return false;
    std::size_t matched = 1;
    while (matched < length && base(i + matched)) ++matched;
    return matched == length;
  }
};

template <class Candidates, class Equal>
struct is_among {
  Candidates candidates;
  std::size_t count;
  tests<Equal> base;

  bool operator()(auto&& element) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (base(element, *candidates(i))) return true;
    }
    return false;
  }
};

template <class Less>
struct differs_in_order {
  tests<Less> base;

  bool operator()(auto&& left, auto&& right) const {
    return base(left, right) || base(right, left);
  }
};

template <class Test>
struct turns_true {
  tests<Test> base;

  bool operator()(auto&& earlier, auto&& later) const { return !base(earlier) && base(later); }
};

/// The parent of the heap's element `i + 1`.
template <class Sequence>
struct parents {
  Sequence base;

  auto operator()(std::size_t i) const { return base(i / 2); }
};

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class It, class Test>
__par::result<Policy, It> find_if(Policy&&, It first, It last, Test test) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (const auto index = __par::try_find(__par::length(first, last),
                                           __par::zip(__par::holds(test), __par::from(first))))
      return __par::after(first, *index);
  }
  return std::find_if(first, last, std::move(test));
}

template <class Policy, class It, class Test>
__par::result<Policy, It> find_if_not(Policy&& policy, It first, It last, Test test) {
  return std::find_if(policy, first, last, __par::fails(std::move(test)));
}

template <class Policy, class It, class Value>
__par::result<Policy, It> find(Policy&& policy, It first, It last, const Value& value) {
  return std::find_if(policy, first, last, __par::equal_to(value));
}

template <class Policy, class It, class Test>
__par::result<Policy, bool> any_of(Policy&& policy, It first, It last, Test test) {
  return std::find_if(policy, first, last, std::move(test)) != last;
}

template <class Policy, class It, class Test>
__par::result<Policy, bool> none_of(Policy&& policy, It first, It last, Test test) {
  return !std::any_of(policy, first, last, std::move(test));
}

template <class Policy, class It, class Test>
__par::result<Policy, bool> all_of(Policy&& policy, It first, It last, Test test) {
  return !std::any_of(policy, first, last, __par::fails(std::move(test)));
}

template <class Policy, class It, class Other, class Equal>
__par::result<Policy, It> find_first_of(Policy&&, It first, It last, Other other, Other other_last,
                                        Equal equal) {
  if constexpr (__par::parallel<Policy, It, Other>()) {
    const size_t size = __par::length(first, last);
    const size_t count = __par::length(other, other_last);
    const __par::is_among<decltype(__par::from(other)), Equal> test{
        __par::from(other), count, {equal}};
    if (const auto index = __par::try_find(
            size, __par::zip(test, __par::from(first)),
            __par::zip(test.base, __par::from(first), test.candidates), size * count))
      return __par::after(first, *index);
  }
  return std::find_first_of(first, last, other, other_last, std::move(equal));
}

template <class Policy, class It, class Other>
__par::result<Policy, It> find_first_of(Policy&& policy, It first, It last, Other other,
                                        Other other_last) {
  return std::find_first_of(policy, first, last, other, other_last, equal_to<>());
}

template <class Policy, class It, class Other, class Equal>
__par::result<Policy, It> search(Policy&&, It first, It last, Other other, Other other_last,
                                 Equal equal) {
  if constexpr (__par::parallel<Policy, It, Other>()) {
    if (const auto found = __par::try_search<false>(first, last, other, other_last, equal))
      return *found;
  }
  return std::search(first, last, other, other_last, std::move(equal));
}

template <class Policy, class It, class Other>
__par::result<Policy, It> search(Policy&& policy, It first, It last, Other other,
                                 Other other_last) {
  return std::search(policy, first, last, other, other_last, equal_to<>());
}

template <class Policy, class It, class Other, class Equal>
__par::result<Policy, It> find_end(Policy&&, It first, It last, Other other, Other other_last,
                                   Equal equal) {
  if constexpr (__par::parallel<Policy, It, Other>()) {
    if (const auto found = __par::try_search<true>(first, last, other, other_last, equal))
      return *found;
  }
  return std::find_end(first, last, other, other_last, std::move(equal));
}

template <class Policy, class It, class Other>
__par::result<Policy, It> find_end(Policy&& policy, It first, It last, Other other,
                                   Other other_last) {
  return std::find_end(policy, first, last, other, other_last, equal_to<>());
}

template <class Policy, class It, class Size, class Value, class Equal>
__par::result<Policy, It> search_n(Policy&&, It first, It last, Size count, const Value& value,
                                   Equal equal) {
  if constexpr (__par::parallel<Policy, It>()) {
    const size_t size = __par::length(first, last);
    const size_t length = __par::length(count);
    const size_t starts = length != 0 && length <= size ? size - length + 1 : 0;
    auto matches = __par::zip(__par::equals<Value, Equal>{__par::constant<Value>(value), equal},
                              __par::from(first));
    if (const auto index = __par::try_find(
            starts, __par::starts_run<decltype(matches)>{matches, length}, matches, starts))
      return *index == starts ? last : __par::after(first, *index);
  }
  return std::search_n(first, last, count, value, std::move(equal));
}

template <class Policy, class It, class Size, class Value>
__par::result<Policy, It> search_n(Policy&& policy, It first, It last, Size count,
                                   const Value& value) {
  return std::search_n(policy, first, last, count, value, equal_to<>());
}

template <class Policy, class It, class Test>
__par::result<Policy, It> adjacent_find(Policy&&, It first, It last, Test test) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (first == last) return last;
    const size_t pairs = __par::length(first, last) - 1;
    if (const auto index = __par::try_find(pairs, __par::zip(__par::holds(test), __par::from(first),
                                                             __par::from(__par::after(first, 1)))))
      return *index == pairs ? last : __par::after(first, *index);
  }
  return std::adjacent_find(first, last, std::move(test));
}

template <class Policy, class It>
__par::result<Policy, It> adjacent_find(Policy&& policy, It first, It last) {
  return std::adjacent_find(policy, first, last, equal_to<>());
}

template <class Policy, class It, class Less>
__par::result<Policy, It> is_sorted_until(Policy&& policy, It first, It last, Less less) {
  It found = std::adjacent_find(policy, first, last, __par::flipped<Less>{std::move(less)});
  return found == last ? last : ++found;
}

template <class Policy, class It>
__par::result<Policy, It> is_sorted_until(Policy&& policy, It first, It last) {
  return std::is_sorted_until(policy, first, last, less<>());
}

template <class Policy, class It, class Less>
__par::result<Policy, bool> is_sorted(Policy&& policy, It first, It last, Less less) {
  return std::is_sorted_until(policy, first, last, std::move(less)) == last;
}

template <class Policy, class It>
__par::result<Policy, bool> is_sorted(Policy&& policy, It first, It last) {
  return std::is_sorted(policy, first, last, less<>());
}

template <class Policy, class It, class Test>
__par::result<Policy, bool> is_partitioned(Policy&& policy, It first, It last, Test test) {
  return std::adjacent_find(policy, first, last, __par::turns_true<Test>{{std::move(test)}}) ==
         last;
}

template <class Policy, class It, class Less>
__par::result<Policy, It> is_heap_until(Policy&&, It first, It last, Less less) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (first == last) return last;
    const __par::parents<decltype(__par::from(first))> parents{__par::from(first)};
    if (const auto index = __par::try_find(
            __par::length(first, last) - 1,
            __par::zip(__par::holds(less), parents, __par::from(__par::after(first, 1)))))
      return __par::after(first, *index + 1);
  }
  return std::is_heap_until(first, last, std::move(less));
}

template <class Policy, class It>
__par::result<Policy, It> is_heap_until(Policy&& policy, It first, It last) {
  return std::is_heap_until(policy, first, last, less<>());
}

template <class Policy, class It, class Less>
__par::result<Policy, bool> is_heap(Policy&& policy, It first, It last, Less less) {
  return std::is_heap_until(policy, first, last, std::move(less)) == last;
}

template <class Policy, class It>
__par::result<Policy, bool> is_heap(Policy&& policy, It first, It last) {
  return std::is_heap(policy, first, last, less<>());
}

template <class Policy, class It, class Other, class Equal>
__par::result<Policy, pair<It, Other>> mismatch(Policy&&, It first, It last, Other other,
                                                Equal equal) {
  if constexpr (__par::parallel<Policy, It, Other>()) {
    if (const auto index = __par::try_find(
            __par::length(first, last),
            __par::zip(__par::fails(equal), __par::from(first), __par::from(other))))
      return {__par::after(first, *index), __par::after(other, *index)};
  }
  return std::mismatch(first, last, other, std::move(equal));
}

template <class Policy, class It, class Other, class Equal>
__par::result<Policy, pair<It, Other>> mismatch(Policy&& policy, It first, It last, Other other,
                                                Other other_last, Equal equal) {
  if constexpr (__par::parallel<Policy, It, Other>()) {
    const size_t size = std::min(__par::length(first, last), __par::length(other, other_last));
    return std::mismatch(policy, first, __par::after(first, size), other, std::move(equal));
  } else {
    return std::mismatch(first, last, other, other_last, std::move(equal));
  }
}

template <class Policy, class It, class Other>
__par::result<Policy, pair<It, Other>> mismatch(Policy&& policy, It first, It last, Other other) {
  return std::mismatch(policy, first, last, other, equal_to<>());
}

template <class Policy, class It, class Other>
__par::result<Policy, pair<It, Other>> mismatch(Policy&& policy, It first, It last, Other other,
                                                Other other_last) {
  return std::mismatch(policy, first, last, other, other_last, equal_to<>());
}

template <class Policy, class It, class Other, class Equal>
__par::result<Policy, bool> equal(Policy&& policy, It first, It last, Other other, Equal equal) {
  return std::mismatch(policy, first, last, other, std::move(equal)).first == last;
}

template <class Policy, class It, class Other, class Equal>
__par::result<Policy, bool> equal(Policy&& policy, It first, It last, Other other, Other other_last,
                                  Equal equal) {
  if constexpr (__par::parallel<Policy, It, Other>()) {
    return __par::length(first, last) == __par::length(other, other_last) &&
           std::equal(policy, first, last, other, std::move(equal));
  } else {
    return std::equal(first, last, other, other_last, std::move(equal));
  }
}

template <class Policy, class It, class Other>
__par::result<Policy, bool> equal(Policy&& policy, It first, It last, Other other) {
  return std::equal(policy, first, last, other, equal_to<>());
}

template <class Policy, class It, class Other>
__par::result<Policy, bool> equal(Policy&& policy, It first, It last, Other other,
                                  Other other_last) {
  return std::equal(policy, first, last, other, other_last, equal_to<>());
}

template <class Policy, class It, class Other, class Less>
__par::result<Policy, bool> lexicographical_compare(Policy&& policy, It first, It last, Other other,
                                                    Other other_last, Less less) {
  auto [own, others] = std::mismatch(policy, first, last, other, other_last,
                                     __par::fails(__par::differs_in_order<Less>{{less}}));
  return others != other_last && (own == last || static_cast<bool>(less(*own, *others)));
}

template <class Policy, class It, class Other>
__par::result<Policy, bool> lexicographical_compare(Policy&& policy, It first, It last, Other other,
                                                    Other other_last) {
  return std::lexicographical_compare(policy, first, last, other, other_last, less<>());
}

}  // namespace std
