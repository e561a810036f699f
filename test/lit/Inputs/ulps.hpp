// Compares floating-point results.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

/// The distance from `exact` in units of the last place of `scale`. A wrong NaN, infinity or sign
/// of zero is infinitely far off.
template <class Real>
double ulps(Real found, long double exact, long double scale) {
  using limits = std::numeric_limits<Real>;
  const auto rounded = static_cast<Real>(exact);
  if (std::isnan(rounded) || std::isnan(found))
    return std::isnan(rounded) && std::isnan(found) ? 0 : INFINITY;
  if (found == rounded)
    return exact != 0 || std::signbit(found) == std::signbit(exact) ? 0 : INFINITY;
  if (std::isinf(exact) || scale == 0) return INFINITY;
  // Near the edge of the range, overflow is a small error.
  const long double beyond = std::ldexp(1.0L, limits::max_exponent);
  const int power = std::clamp(std::ilogb(scale), limits::min_exponent - 1, limits::max_exponent);
  const long double error =
      std::clamp<long double>(found, -beyond, beyond) - std::clamp(exact, -beyond, beyond);
  return static_cast<double>(std::ldexp(std::abs(error), limits::digits - 1 - power));
}
