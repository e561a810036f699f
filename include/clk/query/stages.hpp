// The stages that look at one element at a time.
#pragma once

#include <clk/error.hpp>
#include <clk/query/pipeline.hpp>
#include <clk/query/steps.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

template <class Base, class F>
struct transformed {
  using value_type = stage_result<Base, F>;
  static constexpr bool filtered = Base::filtered;
  static constexpr bool in_host_memory = Base::in_host_memory;
  static constexpr callees calls = Base::calls + callee<F>;

  Base base;
  F function;

  void prepare() { base.prepare(); }
  [[nodiscard]] std::size_t size() const { return base.size(); }
  [[nodiscard]] value_type at(std::size_t i) const {
    const auto& element = base.at(i);
    return detail::call_stage<Base>(function, element);
  }
  [[nodiscard]] decltype(auto) read(std::size_t i) const { return base.read(i); }
  void feed(std::size_t i, auto&& raw, const auto& sink) const {
    base.feed(i, raw, [&](const auto& element) {
      const value_type& result = detail::call_stage<Base>(function, element);
      sink(result);
    });
  }

  [[nodiscard]] auto settled() const {
    using on_settled_base = transformed<decltype(detail::settle(base)), F>;
    if constexpr (!plain_data<value_type>) {
      const on_settled_base rest{detail::settle(base), function};
      if (detail::has_effects(rest)) {
        CLK_THROW(
            "this query must store the results of a clk::transform that has side effects, but they "
            "are not plain data");
      }
      return rest;
    } else if constexpr (Base::calls.repeats) {
      return detail::stored_elements(on_settled_base{base.settled(), function});
    } else {
      return detail::stored_elements(*this);
    }
  }
};

template <class Base, class Predicate>
struct filtered_by {
  using value_type = typename Base::value_type;
  using reference = reference_of<Base>;
  static constexpr bool filtered = true;
  static constexpr bool in_host_memory = Base::in_host_memory;
  static constexpr callees calls = Base::calls + callee<Predicate>;

  Base base;
  Predicate keep;

  void prepare() {
    if constexpr (Base::filtered) base.prepare();
  }
  [[nodiscard]] std::size_t size() const { return base.size(); }
  [[nodiscard]] decltype(auto) read(std::size_t i) const { return base.read(i); }
  void feed(std::size_t i, auto&& raw, const auto& sink) const {
    base.feed(i, raw, [&](auto& element) {
      if (detail::call_stage<Base>(keep, element)) sink(element);
    });
  }
  /// Calls `sink(element, is_kept)`, which so needs no branch.
  void offer(std::size_t i, const auto& sink) const {
    base.feed(i, base.read(i), [&](auto& element) {
      sink(element, static_cast<bool>(detail::call_stage<Base>(keep, element)));
    });
  }
  void lend(std::size_t i, const auto& sink) const {
    detail::visit_reference(base, i, [&](auto& element) {
      const value_type& value = element;
      if (detail::call_stage<Base>(keep, value)) sink(element);
    });
  }

  [[nodiscard]] auto settled() const {
    using settled_base = decltype(detail::settle(base));
    const filtered_by<settled_base, Predicate> rest{detail::settle(base), keep};
    return stored_filter<settled_base>{rest.base, detail::stored_verdicts(rest)};
  }
};

template <class F>
struct transform_stage : query_stage {
  F function;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using element = typename P::value_type;
    constexpr bool callable = callable_with<F, const element>;
    static_assert(callable,
                  "clk::transform cannot call this with an element: pass a lambda that is not "
                  "mutable, or clk::fn<function>, that takes one by value or const reference");
    if constexpr (!callable) {
      return mistake{};
    } else if constexpr (std::is_void_v<call_result<F, element>>) {
      static_assert(!callable,
                    "clk::transform needs a function that returns a value; use clk::for_each to "
                    "run one for its effects");
      return mistake{};
    } else {
      return transformed<P, F>{pipeline, function};
    }
  }
};

template <class Predicate>
struct filter_stage : query_stage {
  Predicate keep;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    constexpr bool valid = predicate_on<Predicate, typename P::value_type>;
    static_assert(
        valid,
        "clk::filter needs a lambda that is not mutable, or clk::fn<function>, that takes "
        "an element by value or const reference and returns a bool");
    if constexpr (valid) {
      return filtered_by<P, Predicate>{pipeline, keep};
    } else {
      return mistake{};
    }
  }
};

}  // namespace detail

/// Replaces each element by `function(element)`.
template <class F>
detail::transform_stage<F> transform(F function) {
  return {{}, std::move(function)};
}

/// Drops the elements for which `keep` is false.
template <class Predicate>
detail::filter_stage<Predicate> filter(Predicate keep) {
  return {{}, std::move(keep)};
}

}  // namespace clk
