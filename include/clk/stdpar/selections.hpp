// The algorithms that keep some elements, or move them about. They go by way of scratch memory.
#pragma once

#include <clk/stdpar/dispatch.hpp>

namespace clk::detail::stdpar {

/// Gives the end of what it wrote.
template <class Scratch, class Out>
Out move_out(auto on, const Scratch& scratch, Out out) {
  on.each(scratch.size(), stdpar::copying(stdpar::from(out), stdpar::moving(scratch)));
  return stdpar::after(out, scratch.size());
}

/// Writes the elements at whose index `keep` is true. `out` may be where they came from.
template <class Value, class Sequence, class Keep, class Out>
std::optional<Out> try_select(std::size_t size, const Sequence& elements, Keep keep, Out out) {
  const auto probe = stdpar::probe_of<Sequence, Out>(std::move(keep));
  return stdpar::try_run<Out, is_plain<Value>>(size, probe, [&](auto on) {
    return stdpar::move_out(
        on, on.template store_if<Value>(size, stdpar::values<Value>(elements), probe.base), out);
  });
}

template <class Sequence, class Equal>
struct starts_group {
  Sequence elements;
  tests<Equal> base;

  bool operator()(std::size_t i) const { return i == 0 || !base(*elements(i - 1), *elements(i)); }
};

template <class It, class Equal>
auto group_starts(It first, const Equal& equal) {
  return starts_group<decltype(stdpar::from(first)), Equal>{stdpar::from(first), {equal}};
}

/// The elements whose flag is `Wanted`.
template <class Value, bool Wanted>
auto flagged(auto on, const auto& elements, const auto& flags) {
  return on.template store_if<Value>(flags.size(), stdpar::values<Value>(elements),
                                     stdpar::zip(tests<std::identity, Wanted>{}, flags));
}

/// Gives `place(on, passed, failed)`, which gets the two kinds of element in their order.
template <class Result, class Value, class Sequence, class Step, class Place>
std::optional<Result> try_partition(std::size_t size, const Sequence& elements, Step step,
                                    const Place& place) {
  const auto probe = stdpar::probe_of<Sequence, Result, bool>(std::move(step));
  return stdpar::try_run<Result, is_plain<Value>>(size, probe, [&](auto on) {
    const auto flags = on.template store<bool>(size, probe.base);
    const auto passed = stdpar::flagged<Value, true>(on, elements, flags);
    return place(on, passed, stdpar::flagged<Value, false>(on, elements, flags));
  });
}

template <class It, class Test>
std::optional<It> try_partition_in_place(It first, It last, const Test& test) {
  const auto elements = stdpar::from(first);
  const auto place = [&](auto on, const auto& passed, const auto& failed) {
    const It middle = stdpar::move_out(on, passed, first);
    stdpar::move_out(on, failed, middle);
    return middle;
  };
  return stdpar::try_partition<It, value_of<It>>(stdpar::length(first, last),
                                                 stdpar::moving(elements),
                                                 stdpar::zip(stdpar::holds(test), elements), place);
}

/// Gives `place(on, scratch)`, once `size` elements have been moved from `first` to the scratch.
template <class It, class Place>
std::optional<It> try_rearrange(It first, std::size_t size, const Place& place) {
  using value = value_of<It>;
  const auto probe =
      stdpar::probe_of<It>(stdpar::values<value>(stdpar::moving(stdpar::from(first))));
  return stdpar::try_run<It, is_plain<value>>(
      size, probe, [&](auto on) { return place(on, on.template store<value>(size, probe.base)); });
}

template <class It>
std::optional<It> try_shift(It first, It last, It out) {
  return stdpar::try_rearrange(
      first, stdpar::length(first, last),
      [&](auto on, const auto& scratch) { return stdpar::move_out(on, scratch, out); });
}

template <class Scratch>
struct rotated {
  Scratch base;
  std::size_t start;

  [[nodiscard]] std::size_t size() const { return base.size(); }
  auto operator()(std::size_t i) const {
    return base(i < size() - start ? i + start : i - (size() - start));
  }
};

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class In, class Out, class Test>
__par::result<Policy, Out> copy_if(Policy&&, In first, In last, Out out, Test test) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const auto elements = __par::from(first);
    if (const auto end = __par::try_select<__par::value_of<In>>(
            __par::length(first, last), elements, __par::zip(__par::holds(test), elements), out))
      return *end;
  }
  return std::copy_if(first, last, out, std::move(test));
}

template <class Policy, class In, class Out, class Test>
__par::result<Policy, Out> remove_copy_if(Policy&& policy, In first, In last, Out out, Test test) {
  return std::copy_if(policy, first, last, out, __par::fails(std::move(test)));
}

template <class Policy, class In, class Out, class Value>
__par::result<Policy, Out> remove_copy(Policy&& policy, In first, In last, Out out,
                                       const Value& value) {
  return std::remove_copy_if(policy, first, last, out, __par::equal_to(value));
}

template <class Policy, class It, class Test>
__par::result<Policy, It> remove_if(Policy&&, It first, It last, Test test) {
  if constexpr (__par::parallel<Policy, It>()) {
    const auto elements = __par::from(first);
    if (const auto end = __par::try_select<__par::value_of<It>>(
            __par::length(first, last), __par::moving(elements),
            __par::zip(__par::fails(test), elements), first))
      return *end;
  }
  return std::remove_if(first, last, std::move(test));
}

template <class Policy, class It, class Value>
__par::result<Policy, It> remove(Policy&& policy, It first, It last, const Value& value) {
  return std::remove_if(policy, first, last, __par::equal_to(value));
}

template <class Policy, class In, class Out, class Equal>
__par::result<Policy, Out> unique_copy(Policy&&, In first, In last, Out out, Equal equal) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    if (const auto end = __par::try_select<__par::value_of<In>>(
            __par::length(first, last), __par::from(first), __par::group_starts(first, equal), out))
      return *end;
  }
  return std::unique_copy(first, last, out, std::move(equal));
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> unique_copy(Policy&& policy, In first, In last, Out out) {
  return std::unique_copy(policy, first, last, out, equal_to<>());
}

template <class Policy, class It, class Equal>
__par::result<Policy, It> unique(Policy&&, It first, It last, Equal equal) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (const auto end = __par::try_select<__par::value_of<It>>(
            __par::length(first, last), __par::moving(__par::from(first)),
            __par::group_starts(first, equal), first))
      return *end;
  }
  return std::unique(first, last, std::move(equal));
}

template <class Policy, class It>
__par::result<Policy, It> unique(Policy&& policy, It first, It last) {
  return std::unique(policy, first, last, equal_to<>());
}

template <class Policy, class It, class Test>
__par::result<Policy, It> stable_partition(Policy&&, It first, It last, Test test) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (const auto middle = __par::try_partition_in_place(first, last, test)) return *middle;
  }
  return std::stable_partition(first, last, std::move(test));
}

template <class Policy, class It, class Test>
__par::result<Policy, It> partition(Policy&&, It first, It last, Test test) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (const auto middle = __par::try_partition_in_place(first, last, test)) return *middle;
  }
  return std::partition(first, last, std::move(test));
}

template <class Policy, class In, class Passed, class Failed, class Test>
__par::result<Policy, pair<Passed, Failed>> partition_copy(Policy&&, In first, In last,
                                                           Passed out_passed, Failed out_failed,
                                                           Test test) {
  if constexpr (__par::parallel<Policy, In, Passed, Failed>()) {
    const auto elements = __par::from(first);
    const auto place = [&](auto on, const auto& passed, const auto& failed) {
      return pair(__par::move_out(on, passed, out_passed), __par::move_out(on, failed, out_failed));
    };
    if (const auto ends = __par::try_partition<pair<Passed, Failed>, __par::value_of<In>>(
            __par::length(first, last), elements, __par::zip(__par::holds(test), elements), place))
      return *ends;
  }
  return std::partition_copy(first, last, out_passed, out_failed, std::move(test));
}

template <class Policy, class It>
__par::result<Policy, It> rotate(Policy&&, It first, It middle, It last) {
  if constexpr (__par::parallel<Policy, It>()) {
    const size_t left = __par::length(first, middle);
    const size_t size = __par::length(first, last);
    const auto place = [&](auto on, const auto& scratch) {
      const __par::rotated<remove_cvref_t<decltype(scratch)>> turned{scratch, left};
      return __par::move_out(on, turned, first);
    };
    if (left != 0 && left != size && __par::try_rearrange(first, size, place))
      return __par::after(first, size - left);
  }
  return std::rotate(first, middle, last);
}

// libstdc++ lacks these two.

template <class Policy, class It>
__par::result<Policy, It> shift_left(Policy&&, It first, It last,
                                     typename iterator_traits<It>::difference_type count) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (count > 0 && count < last - first) {
      if (const auto end = __par::try_shift(first + count, last, first)) return *end;
    }
  }
  return std::shift_left(first, last, count);
}

template <class Policy, class It>
__par::result<Policy, It> shift_right(Policy&&, It first, It last,
                                      typename iterator_traits<It>::difference_type count) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (count > 0 && count < last - first && __par::try_shift(first, last - count, first + count))
      return first + count;
  }
  return std::shift_right(first, last, count);
}

}  // namespace std
