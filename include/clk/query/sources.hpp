// Where a pipeline's elements come from.
#pragma once

#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/query/pipeline.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <string>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

/// The elements of a `clk::buffer` or a `std::span`.
template <class T, bool InHostMemory>
struct range_source {
  using value_type = std::remove_const_t<T>;
  using reference = T&;
  static constexpr bool filtered = false;
  static constexpr bool in_host_memory = InHostMemory;
  static constexpr callees calls{};

  std::conditional_t<InHostMemory, std::span<T>, buffer<T>> elements;

  [[nodiscard]] std::size_t size() const { return elements.size(); }
  [[nodiscard]] T& at(std::size_t i) const { return elements.data()[i]; }
  [[nodiscard]] T& read(std::size_t i) const { return elements.data()[i]; }
  [[nodiscard]] T& refer(std::size_t i) const { return elements.data()[i]; }
  void feed(std::size_t, auto&& raw, const auto& sink) const { sink(raw); }
};

template <class T>
struct iota_source {
  using value_type = T;
  static constexpr bool filtered = false;
  static constexpr bool in_host_memory = false;
  static constexpr callees calls{};

  T first;
  std::size_t count;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] T at(std::size_t i) const {
    return static_cast<T>(static_cast<std::size_t>(first) + i);
  }
  [[nodiscard]] T read(std::size_t i) const { return at(i); }
  void feed(std::size_t, const T& raw, const auto& sink) const { sink(raw); }
};

template <class... Inputs>
struct zip_source {
  using value_type = std::tuple<typename Inputs::value_type...>;
  using reference = std::tuple<reference_of<Inputs>...>;
  static constexpr bool filtered = false;
  static constexpr bool in_host_memory = (Inputs::in_host_memory || ...);
  static constexpr callees calls = (Inputs::calls + ...);

  std::tuple<Inputs...> inputs;

  [[nodiscard]] std::size_t size() const { return std::get<0>(inputs).size(); }
  [[nodiscard]] value_type at(std::size_t i) const {
    return gather(i, std::index_sequence_for<Inputs...>{});
  }
  [[nodiscard]] value_type read(std::size_t i) const { return at(i); }
  void feed(std::size_t, const value_type& raw, const auto& sink) const { sink(raw); }
  [[nodiscard]] reference refer(std::size_t i) const {
    return gather_references(i, std::index_sequence_for<Inputs...>{});
  }
  [[nodiscard]] auto settled() const {
    return std::apply(
        [](const Inputs&... each) {
          return zip_source<decltype(detail::settle(each))...>{{detail::settle(each)...}};
        },
        inputs);
  }

  template <std::size_t... Input>
  [[nodiscard]] reference gather_references(std::size_t i, std::index_sequence<Input...>) const {
    return reference(detail::reference_at(std::get<Input>(inputs), i)...);
  }
  template <std::size_t... Input>
  [[nodiscard]] value_type gather(std::size_t i, std::index_sequence<Input...>) const {
    return value_type(std::get<Input>(inputs).at(i)...);
  }
};

template <class Outer, class Inner>
struct product_source {
  using value_type = std::tuple<typename Outer::value_type, typename Inner::value_type>;
  using reference = std::tuple<reference_of<Outer>, reference_of<Inner>>;
  static constexpr bool filtered = false;
  static constexpr bool in_host_memory = Outer::in_host_memory || Inner::in_host_memory;
  static constexpr callees calls = (Outer::calls + Inner::calls).repeated();

  Outer outer;
  Inner inner;

  [[nodiscard]] std::size_t size() const { return outer.size() * inner.size(); }
  [[nodiscard]] value_type at(std::size_t i) const {
    return value_type(outer.at(i / inner.size()), inner.at(i % inner.size()));
  }
  [[nodiscard]] value_type read(std::size_t i) const { return at(i); }
  void feed(std::size_t, const value_type& raw, const auto& sink) const { sink(raw); }
  [[nodiscard]] reference refer(std::size_t i) const {
    return reference(detail::reference_at(outer, i / inner.size()),
                     detail::reference_at(inner, i % inner.size()));
  }
  [[nodiscard]] auto settled() const {
    return product_source<decltype(detail::settle(outer)), decltype(detail::settle(inner))>{
        detail::settle(outer), detail::settle(inner)};
  }
};

template <class T>
range_source<T, false> as_pipeline(const buffer<T>& elements) {
  return {elements};
}

template <class Input>
auto as_pipeline(const Input& input) {
  static_assert(is_pipeline<Input>,
                "a query starts from a clk::buffer, clk::iota, clk::zip or clk::cartesian_product; "
                "wrap any other range in clk::on_device()");
  if constexpr (is_pipeline<Input>) {
    return input;
  } else {
    return mistake{};
  }
}

template <class Input>
using pipeline_of = decltype(detail::as_pipeline(std::declval<const Input&>()));

}  // namespace detail

/// A host range as a source. A contiguous one is referred to, and must outlive the query; a
/// temporary or any other range is copied now.
template <class Range>
auto on_device(Range&& range) {
  using element = std::iter_value_t<std::ranges::iterator_t<Range>>;
  constexpr bool refers =
      std::ranges::contiguous_range<Range> && std::ranges::borrowed_range<Range>;
#ifdef CLK_MANAGED
  constexpr bool valid = refers || detail::plain_data<element>;
#else
  constexpr bool valid = detail::plain_data<element>;
#endif
  static_assert(
      valid,
      "clk::on_device needs elements of plain data: numbers, enums, and arrays or structs "
      "of them. Pointers, strings and vectors need MANAGED, and a contiguous range that is no "
      "temporary");
  if constexpr (!valid) {
    return detail::mistake{};
  } else if constexpr (detail::is_buffer<std::remove_cvref_t<Range>>) {
    return detail::as_pipeline(range);
  } else if constexpr (refers) {
    using stored = std::remove_reference_t<std::ranges::range_reference_t<Range>>;
    return detail::range_source<stored, true>{std::span<stored>(range)};
  } else {
    return detail::range_source<const element, false>{buffer<element>(range)};
  }
}

/// The integers from `first` up to, but without, `last`.
template <std::integral T>
detail::iota_source<T> iota(std::type_identity_t<T> first, T last) {
  if (last < first) {
    CLK_THROW("clk::iota cannot count from " + std::to_string(first) + " up to " +
              std::to_string(last));
  }
  return {first, static_cast<std::size_t>(last) - static_cast<std::size_t>(first)};
}

template <std::integral T>
detail::iota_source<T> iota(T count) {
  return clk::iota(T{0}, count);
}

/// Tuples of the elements at equal positions.
template <class First, class... Rest>
auto zip(const First& first, const Rest&... rest) {
  using detail::pipeline_of;
  constexpr bool filtered = (pipeline_of<First>::filtered || ... || pipeline_of<Rest>::filtered);
  static_assert(!filtered,
                "clk::zip cannot pair up filtered elements: filter after it, or end the input with "
                "clk::to_buffer()");
  if constexpr (filtered || (detail::is_mistake<pipeline_of<First>> || ... ||
                             detail::is_mistake<pipeline_of<Rest>>)) {
    return detail::mistake{};
  } else {
    for (const std::size_t size : {first.size(), rest.size()...}) {
      if (size != first.size()) {
        CLK_THROW("clk::zip needs equal lengths, but got " + std::to_string(first.size()) +
                  " and " + std::to_string(size));
      }
    }
    return detail::zip_source<pipeline_of<First>, pipeline_of<Rest>...>{
        {detail::as_pipeline(first), detail::as_pipeline(rest)...}};
  }
}

/// A tuple for every pair of elements; `inner` runs fastest.
template <class Outer, class Inner>
auto cartesian_product(const Outer& outer, const Inner& inner) {
  using detail::pipeline_of;
  constexpr bool filtered = pipeline_of<Outer>::filtered || pipeline_of<Inner>::filtered;
  static_assert(!filtered,
                "clk::cartesian_product cannot pair up filtered elements: filter after it, or end "
                "the input with clk::to_buffer()");
  if constexpr (filtered || detail::is_mistake<pipeline_of<Outer>> ||
                detail::is_mistake<pipeline_of<Inner>>) {
    return detail::mistake{};
  } else {
    if (inner.size() != 0 && outer.size() > SIZE_MAX / inner.size()) {
      CLK_THROW("clk::cartesian_product of " + std::to_string(outer.size()) + " and " +
                std::to_string(inner.size()) + " elements has too many pairs to count");
    }
    return detail::product_source<pipeline_of<Outer>, pipeline_of<Inner>>{
        detail::as_pipeline(outer), detail::as_pipeline(inner)};
  }
}

}  // namespace clk
