// What clkc's fast copy of a host loop calls; see stubs/host_loops.hpp. It is the end of
// buffer.hpp.
//
// A template may run the same loop over other containers. For those the copy must only compile.
#pragma once

#include <clk/detail/interval.hpp>
#include <limits>

namespace clk::detail::loops {

/// In a kernel the loop has other checks, and a debugger should see the loop that was written.
[[gnu::always_inline]] constexpr bool may_be_fast() {
#ifdef __OPTIMIZE__
  return !std::is_constant_evaluated() && current_host_context() == host_context::ordinary_code;
#else
  return false;
#endif
}

template <class Integer>
constexpr bounds::interval value(const Integer number) {
  return bounds::exactly(static_cast<bounds::number>(number));
}

template <class Integer>
constexpr bounds::interval as(bounds::interval exact) {
  using limits = std::numeric_limits<Integer>;
  return bounds::fit(exact, {(limits::min)(), (limits::max)()});
}

/// The values of `for (Integer i = start; i <= last; i += step)`.
template <class Integer>
constexpr bounds::interval rising(bounds::interval start, bounds::interval last, int step) {
  return bounds::at_most(as<Integer>({start.low, last.high + step}), last);
}

template <class Integer>
constexpr bounds::interval falling(bounds::interval start, bounds::interval last, int step) {
  return bounds::at_least(as<Integer>({last.low - step, start.high}), last);
}

template <class Range>
constexpr bool holds(const Range& elements, bounds::interval indexes) {
  if constexpr (is_buffer<Range>) return bounds::is_index(indexes, value(elements.size()));
  return false;
}

/// Waits and fetches, as the loop's first subscript would.
template <class Range>
constexpr bool open(const Range& elements) {
  if constexpr (is_buffer<Range>) static_cast<void>(elements.data());
  return is_buffer<Range>;
}

template <class T, bool IsProved>
struct open_elements {
  T* data;
  std::size_t size;

  [[gnu::always_inline]] T& operator[](located_index index) const {
#ifndef CLK_UNCHECKED
    if (!IsProved && index.value >= size)
      throw_bad_index(index.value, index.is_signed, size, index.file, index.line);
#endif
    return data[index.value];
  }
};

template <bool IsProved, class Range>
[[gnu::always_inline]] constexpr decltype(auto) opened(Range& elements) {
  if constexpr (is_buffer<std::remove_const_t<Range>>) {
    return open_elements<typename Range::element_type, IsProved>{buffer_access::address(elements),
                                                                 elements.size()};
  } else {
    return elements;
  }
}

}  // namespace clk::detail::loops
