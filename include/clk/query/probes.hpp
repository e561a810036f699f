// Kernels that show clkc what a query's functions do, and are seldom launched.
//
// An end's own kernels walk many elements in each work-item, through loops that the race checker
// could not follow. A probe has one item for each element.
#pragma once

#include <clk/buffer.hpp>
#include <clk/detail/abi.hpp>
#include <clk/detail/slot.hpp>
#include <clk/launch.hpp>
#include <clk/query/partition.hpp>
#include <clk/query/pipeline.hpp>
#include <clk/query/sources.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <type_traits>

namespace clk::detail {

/// clkc expects the pipeline and the function as the first two members. Results are stored, or it
/// would drop the reads that lead to them.
template <class P, class F = std::identity, class Result = typename P::value_type>
struct element_probe {
  static constexpr bool may_race = (P::calls + callee<F>).captures;

  P pipeline;
  F function;
  buffer<slot<Result>> results;

  void operator()(std::size_t i) const {
    detail::visit_element(pipeline, i, [&]([[maybe_unused]] const auto& element) {
      if constexpr (plain_data<Result>)
        results.data()[i].set(static_cast<Result>(detail::call(function, element)));
    });
  }
};

/// For an operator or a comparison.
template <class T, class Op, class Result = T>
struct pair_probe {
  static constexpr bool may_race = callee<Op>.captures;

  buffer<T> operands;
  Op op;
  buffer<slot<Result>> results;

  void operator()(std::size_t i) const {
    const T* const pair = operands.data() + 2 * i;
    results.data()[i].set(static_cast<Result>(op(pair[0], pair[1])));
  }
};

/// It does only what the pipeline's functions do on the side.
template <class P>
struct effect_probe {
  P pipeline;

  void operator()(std::size_t i) const {
    detail::visit_element(pipeline, i, [](const auto&) {});
  }
};

/// clkc checks each kernel that this is instantiated for, although it is the library's own.
template <class Kernel>
void check_races() {
#ifdef __CLKC__
  if constexpr (Kernel::may_race) kernel_for<Kernel, std::size_t>();
#endif
}

/// `type` is the pipeline as it runs if its functions have effects: the inputs of a product are
/// stored first, and so are checked on their own.
template <class P>
struct unrepeated {
  using type = P;
  static void check_inputs() {}
};

template <template <class...> class Stage, class... Parts>
  requires(Stage<Parts...>::calls.repeats)
struct unrepeated<Stage<Parts...>> {
  using type = Stage<typename unrepeated<Parts>::type...>;
  static void check_inputs() { (unrepeated<Parts>::check_inputs(), ...); }
};

template <class P>
void check_elements() {
  detail::check_races<element_probe<typename unrepeated<P>::type>>();
  unrepeated<P>::check_inputs();
}

template <class Outer, class Inner>
struct unrepeated<product_source<Outer, Inner>> {
  using type = decltype(detail::settle(std::declval<product_source<Outer, Inner>>()));
  static void check_inputs() {
    detail::check_elements<Outer>();
    detail::check_elements<Inner>();
  }
};

/// Throws if the functions' captures overlap so that their calls race.
template <class P, class F, class Result>
void check_overlaps([[maybe_unused]] const element_probe<P, F, Result>& probe) {
  if constexpr (element_probe<P, F, Result>::may_race) {
    // A search may have more elements than a launch can.
    const std::size_t size = smaller<std::size_t>(probe.pipeline.size(), INT64_MAX);
    check_launch(detail::request_for(nullptr, one_dimension(size), probe));
  }
}

/// Whether a launch of the kernel could write to memory or print.
bool writes_or_prints(const kernel_desc& desc, const void* kernel);

/// Functions that capture nothing can only print. The rule of `kernel_for` holds here too.
template <class P>
concept known_pure =
    !P::calls.any ||
    (!P::calls.captures &&
     std::bool_constant<
         !binding<kernel_key<effect_probe<P>, std::size_t>>::desc.traits.uses_printf>::value);

/// Whether the program could tell how often the pipeline's functions are called.
template <class P>
bool has_effects([[maybe_unused]] const P& pipeline) {
  if constexpr (known_pure<P>) {
    return false;
  } else {
    const effect_probe<P> probe{pipeline};
    return writes_or_prints(kernel_for<effect_probe<P>, std::size_t>(), &probe);
  }
}

}  // namespace clk::detail
