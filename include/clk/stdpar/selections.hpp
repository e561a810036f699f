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

template <class Step>
struct negation {
  Step base;

  bool operator()(std::size_t i) const { return !base(i); }
};

template <class Step>
negation<Step> opposite(Step step) {
  return {std::move(step)};
}

template <class Value>
auto selected(auto on, std::size_t size, const auto& elements, const auto& verdicts) {
  return on.template store_if<Value>(size, stdpar::values<Value>(elements), verdicts);
}

/// Writes the elements whose verdict is true, and gives the end of those.
template <class Value, bool InPlace = false, class On, class Out>
Out select(On on, std::size_t size, const auto& elements, const auto& verdicts, Out out) {
  if constexpr (!InPlace && std::is_same_v<On, on_device> &&
                std::is_same_v<decltype(stdpar::from(out)), pointed<Value>>) {
    return stdpar::after(
        out, on.write_if(size, stdpar::values<Value>(elements), verdicts, stdpar::from(out)));
  } else {
    return stdpar::move_out(on, stdpar::selected<Value>(on, size, elements, verdicts), out);
  }
}

/// Gives `composition(on, verdicts)`. `Key` tells calls with the same `keep` apart. `room` is
/// that of its outputs.
template <class Result, class Value, class Key, class Keep, class Composition>
std::optional<Result> try_verdicts(std::size_t size, Keep keep, const Composition& composition,
                                   std::size_t room = SIZE_MAX) {
  const auto probe = stdpar::probe_of<Result, Key>(std::move(keep));
  return stdpar::try_run<Result, is_plain<Value>>(
      size, probe,
      [&](auto on) {
        return on.with_verdicts(size, probe.base,
                                [&](const auto& verdicts) { return composition(on, verdicts); });
      },
      std::min(room, stdpar::room_in(probe.base)) < size);
}

template <class In, class Keep, class Out>
std::optional<Out> try_copy_if(In first, In last, Keep keep, Out out) {
  const std::size_t size = stdpar::length(first, last);
  return stdpar::try_verdicts<Out, value_of<In>, In>(
      size, std::move(keep),
      [&](auto on, const auto& verdicts) {
        return stdpar::select<value_of<In>>(on, size, stdpar::from(first), verdicts, out);
      },
      stdpar::room_in(stdpar::from(out)));
}

template <class It, class Keep>
std::optional<It> try_keep_if(It first, It last, Keep keep) {
  const std::size_t size = stdpar::length(first, last);
  const auto elements = stdpar::moving(stdpar::from(first));
  return stdpar::try_verdicts<It, value_of<It>, void>(
      size, std::move(keep), [&](auto on, const auto& verdicts) {
        return stdpar::select<value_of<It>, true>(on, size, elements, verdicts, first);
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

template <class It, class Test>
std::optional<It> try_partition(It first, It last, const Test& test) {
  using value = value_of<It>;
  const std::size_t size = stdpar::length(first, last);
  const auto elements = stdpar::moving(stdpar::from(first));
  return stdpar::try_verdicts<It, value, void>(
      size, stdpar::zip(stdpar::holds(test), elements.base), [&](auto on, const auto& verdicts) {
        const auto passed = stdpar::selected<value>(on, size, elements, verdicts);
        const auto failed = stdpar::selected<value>(on, size, elements, stdpar::opposite(verdicts));
        const It middle = stdpar::move_out(on, passed, first);
        stdpar::move_out(on, failed, middle);
        return middle;
      });
}

/// Gives `place(on, scratch)`, once `size` elements have been moved from `first` to the scratch.
template <class It, class Place>
std::optional<It> try_rearrange(It first, std::size_t size, const Place& place) {
  using value = value_of<It>;
  const auto probe =
      stdpar::probe_of<It>(stdpar::values<value>(stdpar::moving(stdpar::from(first))));
  return stdpar::try_run<It, is_plain<value>>(
      size, probe, [&](auto on) { return place(on, on.template store<value>(size, probe.base)); },
      stdpar::room_in(probe.base) < size);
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
    if (const auto end = __par::try_copy_if(
            first, last, __par::zip(__par::holds(test), __par::from(first)), out))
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
    if (const auto end =
            __par::try_keep_if(first, last, __par::zip(__par::fails(test), __par::from(first))))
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
    if (const auto end = __par::try_copy_if(first, last, __par::group_starts(first, equal), out))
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
    if (const auto end = __par::try_keep_if(first, last, __par::group_starts(first, equal)))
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
    if (const auto middle = __par::try_partition(first, last, test)) return *middle;
  }
  return std::stable_partition(first, last, std::move(test));
}

template <class Policy, class It, class Test>
__par::result<Policy, It> partition(Policy&&, It first, It last, Test test) {
  if constexpr (__par::parallel<Policy, It>()) {
    if (const auto middle = __par::try_partition(first, last, test)) return *middle;
  }
  return std::partition(first, last, std::move(test));
}

template <class Policy, class In, class Passed, class Failed, class Test>
__par::result<Policy, pair<Passed, Failed>> partition_copy(Policy&&, In first, In last,
                                                           Passed out_passed, Failed out_failed,
                                                           Test test) {
  if constexpr (__par::parallel<Policy, In, Passed, Failed>()) {
    using value = __par::value_of<In>;
    const size_t size = __par::length(first, last);
    const auto elements = __par::from(first);
    const auto both = [&](auto on, const auto& verdicts) {
      return pair(__par::select<value>(on, size, elements, verdicts, out_passed),
                  __par::select<value>(on, size, elements, __par::opposite(verdicts), out_failed));
    };
    if (const auto ends = __par::try_verdicts<pair<Passed, Failed>, value, In>(
            size, __par::zip(__par::holds(test), elements), both,
            __par::room_in(__par::from(out_passed), __par::from(out_failed))))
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
