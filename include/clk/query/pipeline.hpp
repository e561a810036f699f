// What sources, stages and ends agree on.
//
// A pipeline is a value that a kernel captures. Each of its `size()` positions yields one element,
// or none if a filter drops it. Stages wrap the pipeline before them and ends call the outermost,
// so the whole chain becomes straight-line code in the end's kernels. A pipeline has:
//
//   value_type             the element
//   filtered               whether a position may yield nothing
//   in_host_memory         whether its source is uploaded by every launch
//   calls                  what its functions are like
//   reads_singly           if it is there: no wide load could serve neighbouring positions
//   size()
//   read(i)                the source's own element, apart so that a GPU can load several at once
//   feed(i, raw, sink)     runs the stages on what read(i) gave; calls sink(element) at most once
//   at(i)                  if not filtered: the element
//   prepare()              if filtered: work to do on the host before an end's first launch
//   settled()              if it has functions: runs each once for each element, and gives a
//                          pipeline of the same elements and references without them
//
// If its elements are, or hold, those of a range, it also lends these to `for_each`:
//
//   reference              the element, with references in place of copies
//   refer(i)               if not filtered: that
//   lend(i, sink)          if filtered: calls sink(that) at most once
#pragma once

#include <cstddef>
#include <functional>
#include <iterator>
#include <tuple>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

template <auto Function>
struct function_constant {
  template <class... Args>
    requires std::is_invocable_v<decltype(Function), Args...>
  constexpr decltype(auto) operator()(Args&&... args) const {
    if constexpr (std::is_member_pointer_v<decltype(Function)>) {
      return std::invoke(Function, std::forward<Args>(args)...);
    } else {
      return Function(std::forward<Args>(args)...);
    }
  }
};

#ifdef CLK_MANAGED
constexpr bool keeps_host_addresses = true;
#else
constexpr bool keeps_host_addresses = false;
#endif

template <class T>
inline constexpr bool leads_elsewhere =
    std::is_pointer_v<T> || std::ranges::enable_borrowed_range<T>;

/// Whether a type can cross as bytes, as far as C++ can tell; clkc checks the members of structs.
template <class T>
inline constexpr bool plain_data =
    std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T> &&
    (keeps_host_addresses || !leads_elsewhere<T>);
template <class... Fields>
inline constexpr bool plain_data<std::tuple<Fields...>> =
    std::conjunction_v<std::bool_constant<plain_data<Fields>>...>;

template <class P>
inline constexpr bool is_pipeline = requires { P::filtered; };

/// The user's functions in a pipeline.
struct callees {
  bool any = false;
  bool captures = false;
  bool repeats = false;  // one pass over the pipeline calls one of them twice for an element

  constexpr callees operator+(callees other) const {
    return {any || other.any, captures || other.captures, repeats || other.repeats};
  }
  [[nodiscard]] constexpr callees repeated() const { return {any, captures, any}; }
};

template <class F>
inline constexpr callees callee{true, !std::is_empty_v<F>, false};

/// Stands in after a mistake has been reported, so that the rest of the chain adds no more errors.
struct mistake {
  using value_type = mistake;
  static constexpr bool filtered = false;

  template <class T>
  operator T() const;
};

template <class P>
inline constexpr bool is_mistake = std::is_same_v<P, mistake>;

template <class F, class T>
inline constexpr bool takes_fields = false;
template <class F, class... Fields>
inline constexpr bool takes_fields<F, std::tuple<Fields...>> =
    std::is_invocable_v<const F&, const Fields&...>;

/// Whether `call` accepts a function and an element.
template <class F, class Element>
concept callable_with = std::is_class_v<F> && (std::is_invocable_v<const F&, Element&> ||
                                               takes_fields<F, std::remove_const_t<Element>>);

/// Calls a user's function with an element or, if it takes them instead, with a tuple's fields.
template <class F, class Element>
decltype(auto) call(const F& f, Element& element) {
  if constexpr (std::is_invocable_v<const F&, Element&>) {
    return f(element);
  } else {
    return std::apply(f, std::as_const(element));
  }
}

template <class F, class T>
using call_result =
    std::remove_cvref_t<decltype(detail::call(std::declval<const F&>(), std::declval<const T&>()))>;

template <class F, class T>
concept predicate_on =
    callable_with<F, const T> && std::is_constructible_v<bool, call_result<F, T>>;

template <class Op, class T>
concept operator_on =
    std::is_class_v<Op> && requires(const Op& op, const T& a) { static_cast<T>(op(a, a)); };

template <class Less, class T>
concept order_on = std::is_class_v<Less> &&
                   requires(const Less& less, const T& a) { static_cast<bool>(less(a, a)); };

/// Calls `sink` with the element at position `i`, if there is one.
template <class P, class Sink>
void visit_element(const P& pipeline, std::size_t i, const Sink& sink) {
  pipeline.feed(i, pipeline.read(i), sink);
}

template <class P>
concept lends = requires { typename P::reference; };

template <class P>
struct reference_trait : std::type_identity<typename P::value_type> {};
template <lends P>
struct reference_trait<P> : std::type_identity<typename P::reference> {};

template <class P>
using reference_of = typename reference_trait<P>::type;

/// An element in which the copies of a range's elements are const.
template <class Reference>
struct sealed : std::type_identity<Reference> {};
template <class T>
struct sealed<T&> : std::type_identity<const T> {};
template <class... Field>
struct sealed<std::tuple<Field...>>
    : std::type_identity<std::tuple<typename sealed<Field>::type...>> {};

template <class T>
struct unsealed : std::type_identity<T> {};
template <class... Field>
struct unsealed<std::tuple<Field...>>
    : std::type_identity<std::tuple<typename unsealed<std::remove_const_t<Field>>::type...>> {};

/// What a stage gives its function. A generic one gets tuples sealed, since a store to a field
/// would look as if it changed the range.
template <class P, class F>
using stage_argument = std::conditional_t<std::is_reference_v<reference_of<P>> || requires {
  &F::operator();
}, typename P::value_type, typename sealed<reference_of<P>>::type>;

template <class P, class F>
using stage_result = typename unsealed<call_result<F, stage_argument<P, F>>>::type;

template <class P, class F>
decltype(auto) call_stage(const F& f, const typename P::value_type& element) {
  if constexpr (std::is_same_v<stage_argument<P, F>, typename P::value_type>) {
    return detail::call(f, element);
  } else {
    const stage_argument<P, F> argument = element;
    return stage_result<P, F>(detail::call(f, argument));
  }
}

template <class P>
reference_of<P> reference_at(const P& pipeline, std::size_t i) {
  if constexpr (lends<P>) {
    return pipeline.refer(i);
  } else {
    return pipeline.at(i);
  }
}

/// Calls `sink` with a `const reference_of<P>&` for position `i`, if it has an element.
template <class P, class Sink>
void visit_reference(const P& pipeline, std::size_t i, const Sink& sink) {
  if constexpr (!lends<P>) {
    detail::visit_element(pipeline, i, sink);
  } else if constexpr (P::filtered) {
    pipeline.lend(i, sink);
  } else {
    const reference_of<P>& element = pipeline.refer(i);
    sink(element);
  }
}

/// The pipeline in a state in which a kernel may run it.
template <class P>
P prepared(P pipeline) {
  if constexpr (P::filtered) pipeline.prepare();
  return pipeline;
}

template <class P>
auto settle(const P& pipeline) {
  if constexpr (P::calls.any) {
    return pipeline.settled();
  } else {
    return pipeline;
  }
}

}  // namespace detail

/// A function or a member as a function object, so that a kernel knows what it calls:
/// `clk::transform(clk::fn<twice>)`.
template <auto Function>
inline constexpr detail::function_constant<Function> fn{};

}  // namespace clk
