// Pipelines that replay what the user's functions gave, without calling them again.
#pragma once

#include <clk/buffer.hpp>
#include <clk/launch.hpp>
#include <clk/query/pipeline.hpp>
#include <cstddef>
#include <new>
#include <type_traits>

namespace clk::detail {

template <class T>
struct stored_values {
  using value_type = T;
  static constexpr bool filtered = false;
  static constexpr bool in_host_memory = false;
  static constexpr callees calls{};

  buffer<T> values;

  [[nodiscard]] std::size_t size() const { return values.size(); }
  [[nodiscard]] const T& at(std::size_t i) const { return values.data()[i]; }
  [[nodiscard]] const T& read(std::size_t i) const { return at(i); }
  void feed(std::size_t, const T& raw, const auto& sink) const { sink(raw); }
};

/// A filter whose verdicts are known.
template <class Base>
struct stored_filter {
  using value_type = typename Base::value_type;
  using reference = reference_of<Base>;
  static constexpr bool filtered = true;
  static constexpr bool in_host_memory = Base::in_host_memory;
  static constexpr callees calls = Base::calls;

  Base base;
  buffer<bool> kept;

  void prepare() {
    if constexpr (Base::filtered) base.prepare();
  }
  [[nodiscard]] std::size_t size() const { return base.size(); }
  [[nodiscard]] decltype(auto) read(std::size_t i) const { return base.read(i); }
  void feed(std::size_t i, auto&& raw, const auto& sink) const {
    if (kept.data()[i]) base.feed(i, raw, sink);
  }
  void lend(std::size_t i, const auto& sink) const {
    if (kept.data()[i]) detail::visit_reference(base, i, sink);
  }
};

template <class P, bool Values, bool Verdicts>
struct record_elements {
  using T = std::conditional_t<Values, typename P::value_type, char>;

  P pipeline;
  buffer<T> values;
  buffer<bool> kept;

  void operator()(std::size_t i) const {
    if constexpr (Verdicts) kept.data()[i] = false;
    detail::visit_element(pipeline, i, [&]([[maybe_unused]] const auto& element) {
      if constexpr (Values) ::new (static_cast<void*>(values.data() + i)) T(element);
      if constexpr (Verdicts) kept.data()[i] = true;
    });
  }
};

/// Runs a pipeline that repeats no function, and keeps which positions yield an element.
template <class P>
buffer<bool> stored_verdicts(const P& pipeline) {
  const buffer<bool> kept(pipeline.size(), uninitialized);
  clk::parallel_for(pipeline.size(),
                    record_elements<P, false, true>{detail::prepared(pipeline), {}, kept});
  return kept;
}

/// Runs a pipeline that repeats no function, and keeps its elements.
template <class P>
auto stored_elements(const P& pipeline) {
  using T = typename P::value_type;
  const record_elements<P, true, P::filtered> kernel{
      detail::prepared(pipeline),
      {pipeline.size(), uninitialized},
      {P::filtered ? pipeline.size() : 0, uninitialized}};
  clk::parallel_for(pipeline.size(), kernel);
  if constexpr (P::filtered) {
    return stored_filter<stored_values<T>>{{kernel.values}, kernel.kept};
  } else {
    return stored_values<T>{kernel.values};
  }
}

/// The same elements from a pipeline without functions, which each ran once for each element.
template <class P>
auto stored(const P& pipeline) {
  if constexpr (!P::calls.any) {
    return pipeline;
  } else if constexpr (P::calls.repeats) {
    return pipeline.settled();
  } else {
    return detail::stored_elements(pipeline);
  }
}

}  // namespace clk::detail
