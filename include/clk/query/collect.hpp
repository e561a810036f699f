// The ends that keep every element, or act on it: to_buffer, to_vector and for_each.
#pragma once

#include <clk/buffer.hpp>
#include <clk/launch.hpp>
#include <clk/query/scan_parts.hpp>
#include <clk/query/stages.hpp>
#include <clk/query/steps.hpp>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

template <class P>
struct store_elements {
  P pipeline;
  buffer<typename P::value_type> results;

  void operator()(std::size_t i) const { results.data()[i] = pipeline.at(i); }
};

template <class P>
buffer<typename P::value_type> collect(const P& pipeline) {
  using T = typename P::value_type;
  if constexpr (P::filtered) {
    return scan_to_buffer<scan_kind::compact>(pipeline, count_fold<T>{}, 0);
  } else {
    buffer<T> results(pipeline.size(), uninitialized);
    clk::parallel_for(pipeline.size(), store_elements<P>{pipeline, results});
    return results;
  }
}

template <bool OnHost>
struct collect_end : query_end {
  template <class P>
  static constexpr bool rereads = P::filtered;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    constexpr bool valid = plain_data<typename P::value_type>;
    static_assert(valid,
                  "clk::to_buffer and clk::to_vector need elements of plain data: numbers, enums, "
                  "and arrays or structs of them, without pointers, strings or vectors");
    if constexpr (!valid) {
      return mistake{};
    } else if constexpr (OnHost) {
      return detail::collect(pipeline).to_vector();
    } else {
      return detail::collect(pipeline);
    }
  }
};

/// It is its own probe.
template <class P, class F>
struct call_on_elements {
  static constexpr bool may_race = true;

  P pipeline;
  F function;

  void operator()(std::size_t i) const {
    detail::visit_reference(pipeline, i, [&](auto& element) { detail::call(function, element); });
  }
};

template <class F>
struct for_each_end : query_end {
  template <class P>
  using probe = call_on_elements<P, F>;

  static void check_overlaps(const auto&) {}  // its launch does

  F function;

  template <class P>
  auto apply(const P& pipeline) const {
    constexpr bool valid = callable_with<F, std::remove_reference_t<const reference_of<P>&>>;
    static_assert(valid,
                  "clk::for_each cannot call this with an element: pass a lambda that is not "
                  "mutable, or clk::fn<function>; only a range's own elements can be changed");
    if constexpr (valid) {
      return clk::parallel_for(pipeline.size(), call_on_elements<P, F>{pipeline, function});
    } else {
      return mistake{};
    }
  }
};

}  // namespace detail

/// The elements in a new buffer.
inline detail::collect_end<false> to_buffer() { return {}; }

/// The elements in a `std::vector`.
inline detail::collect_end<true> to_vector() { return {}; }

/// Calls `function` once for each element, in parallel, and gives the launch's event.
template <class F>
detail::for_each_end<F> for_each(F function) {
  return {{}, std::move(function)};
}

}  // namespace clk
