// Decides where a call runs.
//
// An algorithm is a composition of primitives, generic in where those run. With it comes a probe: a
// kernel that calls the user's functions for one index. clkc looks for races in the probe, and
// leaves it out if it refuses any kernel of the call. That sends the call to the host's cores.
// Where a composition does not run at all, the caller goes on to the serial algorithm.
#pragma once

#include <clk/detail/tags.hpp>
#include <clk/stdpar/call_site.hpp>
#include <clk/stdpar/on_cores.hpp>
#include <clk/stdpar/on_device.hpp>
#include <clk/stdpar/venue.hpp>
#include <cstddef>
#include <optional>
#include <type_traits>

namespace clk::detail::stdpar {

/// The return type as libstdc++ declares it.
template <class Policy, class Result = void>
using result = __pstl::__internal::__enable_if_execution_policy<Policy, Result>;

/// clkc warns with this text at each call that reaches it.
constexpr void stays_on_host(const char*) {}

template <class Policy>
inline constexpr bool is_parallel =
    std::is_same_v<std::remove_cvref_t<Policy>, __pstl::execution::parallel_policy> ||
    std::is_same_v<std::remove_cvref_t<Policy>, __pstl::execution::parallel_unsequenced_policy>;

/// Whether a call with this policy and these iterators can be shared out.
template <class Policy, class... It>
constexpr bool parallel() {
  if constexpr (!is_parallel<Policy>) {
    return false;
  } else if constexpr (!(random_access<It> && ...)) {
    stays_on_host("its iterators are not random-access");
    return false;
  } else if constexpr ((writes_bits<It> || ...)) {
    stays_on_host("the elements of a std::vector<bool> share their bytes");
    return false;
  } else {
    return true;
  }
}

/// `Key` has the call's other types, so that another call's fate is not its own. The result is
/// stored, or clkc would drop the reads and loops that lead to it.
template <class Step, class... Key>
struct probe {
  static constexpr bool may_race = true;
  using given = std::remove_cvref_t<std::invoke_result_t<const Step&, std::size_t>>;
  using stored = std::conditional_t<is_plain<given>, given, char>;

  Step base;
  buffer<slot<stored>> results = {};

  void operator()(std::size_t i) const {
    [[maybe_unused]] const given& value = base(i);
    if constexpr (is_plain<given>) results.data()[i].set(value);
  }
};

template <class... Key, class Step>
probe<Step, Key...> probe_of(Step step) {
  return {std::move(step)};
}

/// The same for an algorithm that joins the step's results, here with operands that could be any.
template <class Step, class Value, class Op, class... Key>
struct fold_probe {
  static constexpr bool may_race = true;
  using stored = std::conditional_t<is_plain<Value>, Value, char>;

  Step base;
  binary<Value, Op> join;
  buffer<slot<stored>> results = {};

  void operator()(std::size_t i) const {
    slot<stored>* const own = results.data() + 3 * i;
    own[0].set(static_cast<Value>(base(i)));
    own[1].set(static_cast<Value>(join(own[1].get(), own[2].get())));
  }
};

/// Every kernel that an instance of this reaches belongs to its call.
template <class Probe, class Composition>
void offload(const Composition& composition, const char* location = nullptr) {
  detail::check_races<Probe>();
  composition(on_device{kernel_for<Probe, std::size_t>(), location});
}

/// An exception ends the program, as the standard says. The rule of `kernel_for` holds here too.
/// A call with a range that `may_be_short` is not left to the serial algorithm, however small it
/// is.
template <bool FitsDevice, class Probe, class Composition>
bool try_compose([[maybe_unused]] std::size_t work, [[maybe_unused]] const Probe& probe,
                 [[maybe_unused]] bool may_be_short,
                 [[maybe_unused]] const Composition& composition) noexcept {
  if constexpr (!FitsDevice) stays_on_host("the values that it must hold are not plain data");
#ifdef __CLKC__
  // What clkc lowers is a call within a kernel, which is serial.
  if constexpr (FitsDevice) static_cast<void>([&] { stdpar::offload<Probe>(composition); });
  return false;
#else
  [[maybe_unused]] const char* const location = call_site::take();
  if (work == 0) return false;
  if constexpr (FitsDevice && requires { binding<kernel_key<Probe, std::size_t>>::desc; }) {
    const venue chosen = choose_venue(kernel_for<Probe, std::size_t>(), &probe, work, may_be_short);
    if (chosen == venue::this_thread) return false;
    const call_scope scope(chosen);
    stdpar::offload<Probe>(composition, location);
    wait_if_long(work);
  } else {
    if (!may_share_work()) return false;
    composition(on_cores{});
  }
  return true;
#endif
}

/// Gives `composition(on)`, or nothing if the call should be serial.
template <class Result, bool FitsDevice = true, class Probe, class Composition>
std::optional<Result> try_run(std::size_t work, const Probe& probe, const Composition& composition,
                              bool may_be_short = false) {
  std::optional<Result> outcome;
  stdpar::try_compose<FitsDevice>(work, probe, may_be_short,
                                  [&](auto on) { outcome.emplace(composition(on)); });
  return outcome;
}

}  // namespace clk::detail::stdpar

namespace std {
namespace __par = clk::detail::stdpar;
}
