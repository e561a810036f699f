// The algorithms that treat each element on its own: one launch each.
#pragma once

#include <clk/stdpar/dispatch.hpp>

namespace clk::detail::stdpar {

template <class Result, class Class, class... Parameter>
void is_not_const(Result (Class::*)(Parameter...));

/// Threads cannot share it, since it may change itself.
template <class Function>
concept is_mutable =
    !std::is_empty_v<Function> && requires { stdpar::is_not_const(&Function::operator()); };

/// `Function` is the user's.
template <class Function = std::identity, class Step>
bool try_each(std::size_t size, Step step) {
  const each_element<Step> kernel{std::move(step)};
  const bool may_be_short = stdpar::room_in(kernel.base) < size;
  return stdpar::try_compose<true>(size, kernel, may_be_short, [&]<class On>(On on) {
    if constexpr (std::is_same_v<On, on_cores> && is_mutable<Function>) {
      for (std::size_t i = 0; i < size; ++i) kernel(i);
    } else {
      on.require(size, kernel.base);
      on.each(size, kernel);
    }
  });
}

template <class Function>
struct visits {
  Function base;

  template <class Element>
  void operator()(Element&& element) const {
    static_cast<void>(stdpar::callable(base)(std::forward<Element>(element)));
  }
};

/// The same for an iterator that leads to the element.
template <class Function>
struct visits_behind {
  visits<Function> base;

  void operator()(auto position) const { base(*position); }
};

template <class Test, class Value>
struct replaces {
  tests<Test> base;
  constant<Value> replacement;

  void operator()(auto&& element) const {
    if (base(element)) element = replacement();
  }
  template <class Element>
  void operator()(auto&& target, Element&& element) const {
    if (base(element)) {
      target = replacement();
    } else {
      target = std::forward<Element>(element);
    }
  }
};

template <class First, class Second>
struct swaps {
  First first;
  Second second;

  void operator()(std::size_t i) const { std::ranges::iter_swap(first(i), second(i)); }
  [[nodiscard]] std::size_t room() const { return stdpar::room_in(first, second); }
};

template <class First, class Second>
swaps<First, Second> swapping(First first, Second second) {
  return {first, second};
}

/// Takes the step at two places that are far apart.
template <class Step>
struct twice {
  Step base;
  std::size_t distance;

  void operator()(std::size_t i) const { base(i), base(i + distance); }
  [[nodiscard]] std::size_t room() const { return base.room() - std::min(base.room(), distance); }
};

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class It, class Size, class Function>
__par::result<Policy, It> for_each_n(Policy&&, It first, Size count, Function function) {
  const size_t size = __par::length(count);
  if constexpr (__par::is_parallel<Policy> && !__par::random_access<It>) {
    // The function may cost far more than the walk along a list or a tree.
    vector<It> positions;
    for (size_t i = 0; i < size; ++i, ++first) positions.push_back(first);
    const __par::visits_behind<Function> visit{{std::move(function)}};
    if (!__par::try_each<Function>(size, __par::zip(visit, __par::from(positions.data()))))
      std::for_each(positions.begin(), positions.end(), visit);
    return first;
  } else if constexpr (__par::parallel<Policy, It>()) {
    const __par::visits<Function> visit{function};
    if (__par::try_each<Function>(size, __par::zip(visit, __par::from(first))))
      return __par::after(first, size);
  }
  for (size_t i = 0; i < size; ++i, ++first) static_cast<void>(function(*first));
  return first;
}

template <class Policy, class It, class Function>
__par::result<Policy> for_each(Policy&& policy, It first, It last, Function function) {
  if constexpr (!__par::is_parallel<Policy>) {
    std::for_each(first, last, std::move(function));
  } else if constexpr (__par::random_access<It>) {
    std::for_each_n(policy, first, __par::length(first, last), std::move(function));
  } else {
    std::for_each_n(policy, first, std::distance(first, last), std::move(function));
  }
}

template <class Policy, class In, class Out, class Op>
__par::result<Policy, Out> transform(Policy&&, In first, In last, Out out, Op op) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const size_t size = __par::length(first, last);
    if (__par::try_each<Op>(
            size, __par::zip(__par::assigns<Op>{op}, __par::from(out), __par::from(first))))
      return __par::after(out, size);
  }
  return std::transform(first, last, out, std::move(op));
}

template <class Policy, class In, class Other, class Out, class Op>
__par::result<Policy, Out> transform(Policy&&, In first, In last, Other other, Out out, Op op) {
  if constexpr (__par::parallel<Policy, In, Other, Out>()) {
    const size_t size = __par::length(first, last);
    if (__par::try_each<Op>(size, __par::zip(__par::assigns<Op>{op}, __par::from(out),
                                             __par::from(first), __par::from(other))))
      return __par::after(out, size);
  }
  return std::transform(first, last, other, out, std::move(op));
}

template <class Policy, class In, class Size, class Out>
__par::result<Policy, Out> copy_n(Policy&&, In first, Size count, Out out) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const size_t size = __par::length(count);
    if (__par::try_each(size, __par::copying(__par::from(out), __par::from(first))))
      return __par::after(out, size);
  }
  return std::copy_n(first, count, out);
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> copy(Policy&& policy, In first, In last, Out out) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    return std::copy_n(policy, first, __par::length(first, last), out);
  } else {
    return std::copy(first, last, out);
  }
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> move(Policy&&, In first, In last, Out out) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const size_t size = __par::length(first, last);
    if (__par::try_each(size, __par::copying(__par::from(out), __par::moving(__par::from(first)))))
      return __par::after(out, size);
  }
  return std::move(first, last, out);
}

template <class Policy, class Out, class Size, class Generator>
__par::result<Policy, Out> generate_n(Policy&&, Out out, Size count, Generator generator) {
  if constexpr (__par::parallel<Policy, Out>()) {
    const size_t size = __par::length(count);
    if (__par::try_each<Generator>(
            size, __par::zip(__par::assigns<Generator>{generator}, __par::from(out))))
      return __par::after(out, size);
  }
  return std::generate_n(out, count, std::move(generator));
}

template <class Policy, class Out, class Generator>
__par::result<Policy> generate(Policy&& policy, Out first, Out last, Generator generator) {
  if constexpr (__par::parallel<Policy, Out>()) {
    std::generate_n(policy, first, __par::length(first, last), std::move(generator));
  } else {
    std::generate(first, last, std::move(generator));
  }
}

template <class Policy, class Out, class Size, class Value>
__par::result<Policy, Out> fill_n(Policy&& policy, Out out, Size count, const Value& value) {
  return std::generate_n(policy, out, count, __par::constant<Value>(value));
}

template <class Policy, class Out, class Value>
__par::result<Policy> fill(Policy&& policy, Out first, Out last, const Value& value) {
  std::generate(policy, first, last, __par::constant<Value>(value));
}

template <class Policy, class It, class Test, class Value>
__par::result<Policy> replace_if(Policy&&, It first, It last, Test test, const Value& value) {
  if constexpr (__par::parallel<Policy, It>()) {
    const __par::replaces<Test, Value> replace{{test}, __par::constant<Value>(value)};
    if (__par::try_each(__par::length(first, last), __par::zip(replace, __par::from(first))))
      return;
  }
  std::replace_if(first, last, std::move(test), value);
}

template <class Policy, class It, class Value>
__par::result<Policy> replace(Policy&& policy, It first, It last, const Value& old_value,
                              const Value& new_value) {
  std::replace_if(policy, first, last, __par::equal_to(old_value), new_value);
}

template <class Policy, class In, class Out, class Test, class Value>
__par::result<Policy, Out> replace_copy_if(Policy&&, In first, In last, Out out, Test test,
                                           const Value& value) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const size_t size = __par::length(first, last);
    const __par::replaces<Test, Value> replace{{test}, __par::constant<Value>(value)};
    if (__par::try_each(size, __par::zip(replace, __par::from(out), __par::from(first))))
      return __par::after(out, size);
  }
  return std::replace_copy_if(first, last, out, std::move(test), value);
}

template <class Policy, class In, class Out, class Value>
__par::result<Policy, Out> replace_copy(Policy&& policy, In first, In last, Out out,
                                        const Value& old_value, const Value& new_value) {
  return std::replace_copy_if(policy, first, last, out, __par::equal_to(old_value), new_value);
}

template <class Policy, class It, class Other>
__par::result<Policy, Other> swap_ranges(Policy&&, It first, It last, Other other) {
  if constexpr (__par::parallel<Policy, It, Other>()) {
    const size_t size = __par::length(first, last);
    if (__par::try_each(size, __par::swapping(__par::from(first), __par::from(other))))
      return __par::after(other, size);
  }
  return std::swap_ranges(first, last, other);
}

template <class Policy, class It>
__par::result<Policy> reverse(Policy&& policy, It first, It last) {
  if constexpr (__par::parallel<Policy, It>()) {
    const size_t size = __par::length(first, last);
    const auto pairs =
        __par::swapping(__par::from(first), __par::backwards(__par::from(first), size));
    // A core keeps memory busier with four streams than with two that run opposite ways.
    if (__par::try_each(size / 4, __par::twice<remove_const_t<decltype(pairs)>>{pairs, size / 4})) {
      if (size % 4 < 2) return;
      const It inner = __par::after(first, size / 4 * 2);
      return void(std::swap_ranges(policy, inner, __par::after(inner, 1),
                                   __par::after(inner, size % 4 - 1)));
    }
  }
  std::reverse(first, last);
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> reverse_copy(Policy&&, In first, In last, Out out) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    const size_t size = __par::length(first, last);
    if (__par::try_each(
            size, __par::copying(__par::from(out), __par::backwards(__par::from(first), size))))
      return __par::after(out, size);
  }
  return std::reverse_copy(first, last, out);
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> rotate_copy(Policy&& policy, In first, In middle, In last, Out out) {
  return std::copy(policy, first, middle, std::copy(policy, middle, last, out));
}

template <class Policy, class In, class Out, class Op>
__par::result<Policy, Out> adjacent_difference(Policy&& policy, In first, In last, Out out, Op op) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    if (first == last) return out;
    // The first element is copied as it is.
    const Out rest = std::copy_n(policy, first, 1, out);
    return std::transform(policy, __par::after(first, 1), last, first, rest, std::move(op));
  } else {
    return std::adjacent_difference(first, last, out, std::move(op));
  }
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> adjacent_difference(Policy&& policy, In first, In last, Out out) {
  return std::adjacent_difference(policy, first, last, out, minus<>());
}

}  // namespace std
