// The ends that give one value: count, sum and reduce.
#pragma once

#include <clk/query/fold_parts.hpp>
#include <clk/query/numbers.hpp>
#include <clk/query/steps.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

/// All elements as `T`s, joined by `op`; nothing if there are none.
template <class T, class P, class Op>
std::optional<T> join_all(const P& pipeline, const Op& op) {
  const auto total = detail::fold_all(pipeline, ordered_fold<T, Op>{op});
  if (total.count == 0) return std::nullopt;
  return total.joined.get();
}

/// The sum of no elements. A default constructor may leave members unset, as Eigen's does, or give
/// an identity matrix, as GLM's can.
template <class T>
T zero_of() {
  if constexpr (requires { static_cast<T>(T::Zero()); }) {
    return static_cast<T>(T::Zero());
  } else {
    const T blank = buffer<T>(1).read()[0];
    if constexpr (requires { static_cast<T>(blank - blank); }) {
      return static_cast<T>(blank - blank);  // NOLINT(misc-redundant-expression)
    } else {
      return blank;
    }
  }
}

/// Of floats, -0 if there are none, which changes no other number that it is added to.
template <class T, class P>
T add_all(const P& pipeline) {
  using fold = std::conditional_t<std::is_integral_v<T>, plus_fold<T>, compensated_fold<T>>;
  return fold::value(detail::fold_all(pipeline, fold{}));
}

/// The type in which `init` and elements are joined, or `void` if there is none.
template <class Init, class Element>
struct joint {
  using type = void;
};
template <class Init, class Element>
  requires requires { typename std::common_type_t<Init, Element>; }
struct joint<Init, Element> : std::common_type<Init, Element> {};

struct count_end : query_end {
  struct is_present {
    bool operator()(const auto&) const { return true; }
  };
  template <class P>
  using probe = element_probe<P, is_present, bool>;

  template <class P>
  [[nodiscard]] std::size_t apply(const P& pipeline) const {
    if constexpr (P::filtered) {
      return detail::fold_all(pipeline, count_fold<char>{});
    } else {
      if constexpr (P::calls.any) {
        const bool may_fail = !kernel_for<effect_probe<P>, std::size_t>().fault_sites.empty();
        if (may_fail || detail::has_effects(pipeline))
          clk::parallel_for(pipeline.size(), effect_probe<P>{pipeline}).wait();
      }
      return pipeline.size();
    }
  }
};

struct sum_end : query_end {
  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename P::value_type;
    constexpr bool valid = plain_data<T> && operator_on<std::plus<>, T>;
    static_assert(valid,
                  "clk::sum needs numbers, or plain data with an operator+: pick a member with "
                  "clk::transform, or use clk::reduce");
    if constexpr (!valid) {
      return mistake{};
    } else if constexpr (std::is_integral_v<T>) {
      return add_all<std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>>(
          pipeline);
    } else if constexpr (is_half<T>) {
      return static_cast<T>(0.0F + add_all<float>(pipeline));
    } else if constexpr (std::is_floating_point_v<T>) {
      return T{0} + add_all<T>(pipeline);
    } else {
      const std::optional<T> total = join_all<T>(pipeline, std::plus<>{});
      return total ? *total : zero_of<T>();
    }
  }
};

template <class Init, class Op>
struct reduce_end : query_end {
  Init init;
  Op op;

  template <class P>
  [[nodiscard]] auto apply(const P& pipeline) const {
    using T = typename joint<Init, typename P::value_type>::type;
    constexpr bool valid = operator_on<Op, T> && plain_data<T>;
    static_assert(valid,
                  "clk::reduce needs init and the elements to share a type of plain data, and an "
                  "operator that joins two values of it: convert them with clk::transform first");
    if constexpr (!valid) {
      return mistake{};
    } else if constexpr (adds_numbers<Op, T>) {
      using plus = plus_fold<T>;
      return plus::value(plus::join(plus::term(init), plus::term(add_all<T>(pipeline))));
    } else {
      check_races<pair_probe<T, Op>>();
      const T first = static_cast<T>(init);
      const std::optional<T> rest = join_all<T>(pipeline, op);
      return rest ? static_cast<T>(op(first, *rest)) : first;
    }
  }
};

}  // namespace detail

/// The number of elements.
inline detail::count_end count() { return {}; }

/// The sum; integers add in 64 bits.
inline detail::sum_end sum() { return {}; }

/// `init` and the elements, joined in order by an associative `op`.
template <class Init, class Op = std::plus<>>
detail::reduce_end<Init, Op> reduce(Init init, Op op = {}) {
  return {{}, std::move(init), std::move(op)};
}

}  // namespace clk
