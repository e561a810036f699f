// Vouching for an access that clkc takes for a data race.
#pragma once

namespace clk {

/// Gives the element back, and hides this one access from the race checker:
/// `clk::race_free(out[j]) += 1`. It does not make the access atomic.
template <class T>
constexpr T& race_free(T& element) {
  return element;
}

}  // namespace clk
