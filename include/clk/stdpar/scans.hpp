// The algorithms that give running totals.
#pragma once

#include <clk/stdpar/reductions.hpp>

namespace clk::detail::stdpar {

/// `init` is a `Value`, or `std::nullopt`.
template <bool Inclusive, class Value, class In, class Out, class Init, class Op, class Function>
std::optional<Out> try_scan(In first, In last, Out out, const Init& init, const Op& op,
                            const Function& function) {
  const std::size_t size = stdpar::length(first, last);
  using step = zipped<Function, decltype(stdpar::from(first))>;
  const fold_probe<step, Value, Op, Out> probe{{function, stdpar::from(first)}, {op}};
  return stdpar::try_run<Out, joins_on_device<Value, step>>(
      size, probe,
      [&](auto on) {
        on.template scan<Inclusive, Value>(size, init, op, probe.base, stdpar::from(out));
        return stdpar::after(out, size);
      },
      stdpar::room_in(probe.base, stdpar::from(out)) < size);
}

}  // namespace clk::detail::stdpar

namespace std {

template <class Policy, class In, class Out, class Value, class Op, class Function>
__par::result<Policy, Out> transform_exclusive_scan(Policy&&, In first, In last, Out out,
                                                    Value init, Op op, Function function) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    if (const auto end = __par::try_scan<false, Value>(first, last, out, init, op, function))
      return *end;
  }
  return std::transform_exclusive_scan(first, last, out, std::move(init), op, function);
}

template <class Policy, class In, class Out, class Op, class Function, class Value>
__par::result<Policy, Out> transform_inclusive_scan(Policy&&, In first, In last, Out out, Op op,
                                                    Function function, Value init) {
  if constexpr (__par::parallel<Policy, In, Out>()) {
    if (const auto end = __par::try_scan<true, Value>(first, last, out, init, op, function))
      return *end;
  }
  return std::transform_inclusive_scan(first, last, out, op, function, std::move(init));
}

// The template parameters must keep the order in which libstdc++ declares them.
template <class Policy, class In, class Out, class Function, class Op>
__par::result<Policy, Out> transform_inclusive_scan(Policy&&, In first, In last, Out out, Op op,
                                                    Function function) {
  using value = remove_cvref_t<decltype(function(*first))>;
  if constexpr (__par::parallel<Policy, In, Out>()) {
    if (const auto end = __par::try_scan<true, value>(first, last, out, nullopt, op, function))
      return *end;
  }
  return std::transform_inclusive_scan(first, last, out, op, function);
}

template <class Policy, class In, class Out, class Value, class Op>
__par::result<Policy, Out> exclusive_scan(Policy&& policy, In first, In last, Out out, Value init,
                                          Op op) {
  return std::transform_exclusive_scan(policy, first, last, out, std::move(init), op, identity());
}

template <class Policy, class In, class Out, class Value>
__par::result<Policy, Out> exclusive_scan(Policy&& policy, In first, In last, Out out, Value init) {
  return std::exclusive_scan(policy, first, last, out, std::move(init), plus<>());
}

template <class Policy, class In, class Out, class Value, class Op>
__par::result<Policy, Out> inclusive_scan(Policy&& policy, In first, In last, Out out, Op op,
                                          Value init) {
  return std::transform_inclusive_scan(policy, first, last, out, op, identity(), std::move(init));
}

template <class Policy, class In, class Out, class Op>
__par::result<Policy, Out> inclusive_scan(Policy&& policy, In first, In last, Out out, Op op) {
  using value = __par::value_of<In>;
  // A proxy cannot hold a total.
  using function =
      conditional_t<is_reference_v<decltype(*first)>, identity, __par::converts<value>>;
  return std::transform_inclusive_scan(policy, first, last, out, op, function());
}

template <class Policy, class In, class Out>
__par::result<Policy, Out> inclusive_scan(Policy&& policy, In first, In last, Out out) {
  return std::inclusive_scan(policy, first, last, out, plus<>());
}

}  // namespace std
