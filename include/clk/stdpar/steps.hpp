// What an algorithm does at one index. A step is a function of that index.
//
// These are classes, not lambdas, because launch stubs must be able to name a kernel's type.
#pragma once

#include <clk/stdpar/sequences.hpp>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

namespace clk::detail::stdpar {

/// Calls a function with the elements of up to three sequences.
template <class Function, class... Sequences>
struct zipped;

template <class Function, class First>
struct zipped<Function, First> {
  Function base;
  First first;

  auto operator()(std::size_t i) const { return stdpar::callable(base)(*first(i)); }
  [[nodiscard]] std::size_t room() const { return stdpar::room_in(first); }
};

/// A reference lets a CPU's kernels prefetch.
template <class Element>
struct zipped<std::identity, pointed<Element>> {
  std::identity base;
  pointed<Element> first;

  Element& operator()(std::size_t i) const { return *first(i); }
  [[nodiscard]] std::size_t room() const { return stdpar::room_in(first); }
};

template <class Function, class First, class Second>
struct zipped<Function, First, Second> {
  Function base;
  First first;
  Second second;

  auto operator()(std::size_t i) const { return stdpar::callable(base)(*first(i), *second(i)); }
  [[nodiscard]] std::size_t room() const { return stdpar::room_in(first, second); }
};

template <class Function, class First, class Second, class Third>
struct zipped<Function, First, Second, Third> {
  Function base;
  First first;
  Second second;
  Third third;

  auto operator()(std::size_t i) const {
    return stdpar::callable(base)(*first(i), *second(i), *third(i));
  }
  [[nodiscard]] std::size_t room() const { return stdpar::room_in(first, second, third); }
};

template <class Function, class... Sequences>
zipped<Function, Sequences...> zip(Function function, Sequences... sequences) {
  return {std::move(function), std::move(sequences)...};
}

/// Whether a step or a sequence counts, or has an iterator that may, where others load elements.
template <class Step>
inline constexpr bool computes_elements = false;
template <class Integer>
inline constexpr bool computes_elements<counted<Integer>> = true;
template <class It>
inline constexpr bool computes_elements<checked_iterator<It>> = true;
template <class Function, class Sequence>
inline constexpr bool computes_elements<mapped<Function, Sequence>> = computes_elements<Sequence>;
template <class Function, class... Sequences>
inline constexpr bool computes_elements<zipped<Function, Sequences...>> =
    (computes_elements<Sequences> || ...);

// Functions of elements, for `zip`.

/// A predicate or a comparison. It gets lvalues if it can, so that it moves from no element.
template <class Test, bool Wanted = true>
struct tests {
  Test base;

  template <class... Element>
  bool operator()(Element&&... elements) const {
    if constexpr (std::is_invocable_v<Test&, Element&...>) {
      return static_cast<bool>(stdpar::callable(base)(elements...)) == Wanted;
    } else {
      return static_cast<bool>(stdpar::callable(base)(std::forward<Element>(elements)...)) ==
             Wanted;
    }
  }
};

template <class Test>
tests<Test> holds(Test test) {
  return {std::move(test)};
}

template <class Test>
tests<Test, false> fails(Test test) {
  return {std::move(test)};
}

template <class Function>
struct flipped {
  Function base;

  template <class Left, class Right>
  auto operator()(Left&& left, Right&& right) const {
    return stdpar::callable(base)(std::forward<Right>(right), std::forward<Left>(left));
  }
};

/// Gives an algorithm's `const T&` argument, which it copies if that is free.
template <class Value>
struct constant {
  static constexpr bool is_copied = std::is_trivially_copy_constructible_v<Value>;

  explicit constant(const Value& given)
    requires is_copied
      : value(given) {}
  explicit constant(const Value& given) : value(std::addressof(given)) {}

  const Value& operator()() const {
    if constexpr (is_copied) {
      return value;
    } else {
      return *value;
    }
  }

  std::conditional_t<is_copied, Value, const Value*> value;
};

template <class Value, class Equal = std::equal_to<>>
struct equals {
  constant<Value> wanted;
  Equal base = {};

  bool operator()(auto&& element) const {
    return static_cast<bool>(stdpar::callable(base)(element, wanted()));
  }
};

template <class Value>
equals<Value> equal_to(const Value& wanted) {
  return {constant<Value>(wanted)};
}

/// Sets the first element to a function of the others.
template <class Function = std::identity>
struct assigns {
  Function base;

  template <class Target, class... Element>
  void operator()(Target&& target, Element&&... elements) const {
    std::forward<Target>(target) = stdpar::callable(base)(std::forward<Element>(elements)...);
  }
};

template <class Target, class Source>
auto copying(Target target, Source source) {
  return stdpar::zip(assigns<>{}, std::move(target), std::move(source));
}

template <class Value>
struct converts {
  template <class Element>
  Value operator()(Element&& element) const {
    return static_cast<Value>(std::forward<Element>(element));
  }
};

/// The step that gives a sequence's elements as values.
template <class Value, class Sequence>
auto values(Sequence sequence) {
  return stdpar::zip(converts<Value>{}, std::move(sequence));
}

}  // namespace clk::detail::stdpar
