// The functions of <cmath> and <complex> that OpenCL C lacks or defines differently. A part of
// support.hpp, which includes it once for `double` and once for `float`.

#define CLK_LIBM(name) CLK_NAME(__builtin_##name)
#define CLK_EPSILON (sizeof(CLK_REAL) == 4 ? 0x1p-23f : 0x1p-52f)

using CLK_COMPLEX = _Complex CLK_REAL;

inline long CLK_NAME(c_lround)(CLK_REAL x) { return CLK_LIBM(round)(x); }
inline long CLK_NAME(c_llround)(CLK_REAL x) { return CLK_LIBM(round)(x); }
inline long CLK_NAME(c_lrint)(CLK_REAL x) { return CLK_LIBM(rint)(x); }
inline long CLK_NAME(c_llrint)(CLK_REAL x) { return CLK_LIBM(rint)(x); }

inline int CLK_NAME(c_ilogb)(CLK_REAL x) {
  constexpr int most = 0x7fffffff;
  if (__builtin_isinf(x)) return most;
#if defined(__x86_64__)
  if (x == 0 || x != x) return -most - 1;
#else
  if (x == 0 || x != x) return x == 0 ? -most : most;
#endif
  return cl::ilogb(x);
}

inline CLK_REAL CLK_NAME(c_scalbln)(CLK_REAL x, long exponent) {
  return CLK_LIBM(ldexp)(x, exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : exponent);
}

inline CLK_REAL CLK_NAME(next_toward)(CLK_REAL x, double goal) {
  if (x == goal || goal != goal) return goal;
  return CLK_LIBM(nextafter)(x, x < goal ? CLK_LIBM(inf)() : -CLK_LIBM(inf)());
}

// The pointer may be to mixed memory, which OpenCL's own function does not take.
inline CLK_REAL CLK_NAME(c_frexp)(CLK_REAL x, int* exponent) {
  int power = 0;
  const bool is_ordinary = x != 0 && __builtin_isfinite(x);
  const CLK_REAL fraction = is_ordinary ? cl::frexp(x, &power) : x;
  *exponent = power;
  return fraction;
}

inline CLK_REAL CLK_NAME(c_modf)(CLK_REAL x, CLK_REAL* whole) {
  *whole = CLK_LIBM(trunc)(x);
  return CLK_LIBM(copysign)(__builtin_isinf(x) ? 0 : x - *whole, x);
}

/// Gives the three low bits of the quotient, which is all that C promises.
inline CLK_REAL CLK_NAME(c_remquo)(CLK_REAL x, CLK_REAL y, int* quotient) {
  const CLK_REAL divisor = CLK_LIBM(fabs)(y);
  const CLK_REAL rest = CLK_LIBM(fmod)(CLK_LIBM(fabs)(x), 8 * divisor);
  const CLK_REAL count =
      CLK_LIBM(rint)(rest / divisor - CLK_LIBM(remainder)(rest, divisor) / divisor);
  const int bits = count == count ? static_cast<int>(count) : 0;
  *quotient = __builtin_signbit(x) == __builtin_signbit(y) ? bits : -bits;
  return CLK_LIBM(remainder)(x, y);
}

/// The tag's meaning is up to the implementation. Here it has none.
inline CLK_REAL CLK_NAME(c_nan)(const byte*) {
  constexpr CLK_REAL quiet = CLK_LIBM(nan)("");
  return quiet;
}

inline void CLK_NAME(c_sincos)(CLK_REAL x, CLK_REAL* sine, CLK_REAL* cosine) {
  *sine = CLK_LIBM(sin)(x);
  *cosine = CLK_LIBM(cos)(x);
}

// Complex numbers. Infinities, NaNs and the signs of zeros follow annex G of the C standard.

inline CLK_REAL CLK_NAME(c_creal)(CLK_COMPLEX z) { return __real__ z; }
inline CLK_REAL CLK_NAME(c_cimag)(CLK_COMPLEX z) { return __imag__ z; }
inline CLK_COMPLEX CLK_NAME(c_conj)(CLK_COMPLEX z) { return ~z; }

inline bool is_infinite(CLK_COMPLEX z) {
  return __builtin_isinf(__real__ z) || __builtin_isinf(__imag__ z);
}
inline bool is_finite(CLK_COMPLEX z) {
  return __builtin_isfinite(__real__ z) && __builtin_isfinite(__imag__ z);
}
inline bool is_all_nan(CLK_COMPLEX z) {
  return __builtin_isnan(__real__ z) && __builtin_isnan(__imag__ z);
}

/// An infinite number's direction, or a finite one as it is, with NaN parts as zero.
inline CLK_COMPLEX direction(CLK_COMPLEX z) {
  const auto part = [&](CLK_REAL x) {
    const CLK_REAL size = is_infinite(z) ? __builtin_isinf(x) != 0 : x != x ? 0 : x;
    return CLK_LIBM(copysign)(size, x);
  };
  return {part(__real__ z), part(__imag__ z)};
}

inline CLK_COMPLEX plain_product(CLK_COMPLEX a, CLK_COMPLEX b) {
  return {__real__ a * __real__ b - __imag__ a * __imag__ b,
          __real__ a * __imag__ b + __imag__ a * __real__ b};
}

/// An infinity times anything but zero is an infinity.
inline CLK_COMPLEX CLK_NAME(cmul)(CLK_COMPLEX a, CLK_COMPLEX b) {
  const CLK_COMPLEX product = plain_product(a, b);
  if (!is_all_nan(product)) return product;
  const CLK_COMPLEX rough = plain_product(direction(a), direction(b));
  return is_infinite(a) || is_infinite(b) || is_infinite(rough) ? rough * CLK_LIBM(inf)() : product;
}

inline CLK_REAL larger_part(CLK_COMPLEX z) {
  return CLK_LIBM(fmax)(CLK_LIBM(fabs)(__real__ z), CLK_LIBM(fabs)(__imag__ z));
}

/// The power of two to take out of z, so that its norm neither overflows nor vanishes.
inline int exponent_of(CLK_COMPLEX z) {
  const CLK_REAL larger = larger_part(z);
  return larger > 0 && __builtin_isfinite(larger) ? cl::ilogb(larger) : 0;
}

inline CLK_COMPLEX scaled(CLK_COMPLEX z, int power) {
  return {CLK_LIBM(ldexp)(__real__ z, power), CLK_LIBM(ldexp)(__imag__ z, power)};
}

inline CLK_COMPLEX CLK_NAME(cdiv)(CLK_COMPLEX a, CLK_COMPLEX b) {
  const int above = exponent_of(a), below = exponent_of(b);
  const CLK_COMPLEX unit = scaled(b, -below);
  const CLK_REAL norm = __real__ unit * __real__ unit + __imag__ unit * __imag__ unit;
  const CLK_COMPLEX quotient = plain_product(scaled(a, -above), ~unit) / norm;
  if (!is_all_nan(quotient)) return scaled(quotient, above - below);
  const CLK_REAL infinity = CLK_LIBM(inf)();
  if (norm == 0) return a * CLK_LIBM(copysign)(infinity, __real__ b);
  if (is_infinite(a) && is_finite(b)) return plain_product(direction(a), ~b) * infinity;
  if (is_infinite(b) && is_finite(a))
    return plain_product(scaled(a, -above), ~direction(b)) * CLK_REAL{0};
  return quotient;
}

inline CLK_REAL CLK_NAME(c_cabs)(CLK_COMPLEX z) { return CLK_LIBM(hypot)(__real__ z, __imag__ z); }
inline CLK_REAL CLK_NAME(c_carg)(CLK_COMPLEX z) { return CLK_LIBM(atan2)(__imag__ z, __real__ z); }

inline CLK_COMPLEX CLK_NAME(c_cproj)(CLK_COMPLEX z) {
  return is_infinite(z) ? CLK_COMPLEX{CLK_LIBM(inf)(), CLK_LIBM(copysign)(0, __imag__ z)} : z;
}

/// factor * exp(x) / divisor, for an x whose exp alone overflows.
inline CLK_COMPLEX times_huge_exp(CLK_COMPLEX factor, CLK_REAL x, CLK_REAL divisor) {
  const CLK_REAL root = CLK_LIBM(exp)(x / 4);
  return factor * (root / divisor) * root * root * root;
}

inline CLK_COMPLEX CLK_NAME(c_cexp)(CLK_COMPLEX z) {
  const CLK_REAL x = __real__ z, y = __imag__ z, size = CLK_LIBM(exp)(x);
  if (y == 0) return {size, y};
  if (__builtin_isinf(x) && !__builtin_isfinite(y))
    return {size, x < 0 ? CLK_LIBM(copysign)(0, y) : y - y};
  const CLK_COMPLEX turn{CLK_LIBM(cos)(y), CLK_LIBM(sin)(y)};
  return __builtin_isinf(size) ? times_huge_exp(turn, x, 1) : turn * size;
}

/// log|z|
inline CLK_REAL log_of_size(CLK_COMPLEX z) {
  const int power = exponent_of(z);
  if (power < -1 || power > 0 || !is_finite(z)) {
    constexpr CLK_REAL log_2 = 0.6931471805599453;
    return CLK_LIBM(log)(CLK_NAME(c_cabs)(scaled(z, -power))) + power * log_2;
  }
  // Near the unit circle, only |z|^2 - 1 keeps the digits.
  const CLK_REAL x = larger_part(z);
  const CLK_REAL y = CLK_LIBM(fmin)(CLK_LIBM(fabs)(__real__ z), CLK_LIBM(fabs)(__imag__ z));
  return CLK_LIBM(log1p)(CLK_LIBM(fma)(y, y, CLK_LIBM(fma)(x, x, -1))) / 2;
}

inline CLK_COMPLEX CLK_NAME(c_clog)(CLK_COMPLEX z) { return {log_of_size(z), CLK_NAME(c_carg)(z)}; }

inline CLK_COMPLEX CLK_NAME(c_cpow)(CLK_COMPLEX z, CLK_COMPLEX power) {
  return CLK_NAME(c_cexp)(power * CLK_NAME(c_clog)(z));
}

inline CLK_COMPLEX CLK_NAME(c_csqrt)(CLK_COMPLEX z) {
  const CLK_REAL x = __real__ z, y = __imag__ z;
  if (__builtin_isinf(y)) return {CLK_LIBM(inf)(), y};
  if (x == 0 && y == 0) return {0, y};
  const int power = exponent_of(z) / 2;
  const CLK_COMPLEX unit = scaled(z, -2 * power);
  const CLK_REAL large = CLK_LIBM(ldexp)(
      CLK_LIBM(sqrt)((CLK_NAME(c_cabs)(unit) + CLK_LIBM(fabs)(__real__ unit)) / 2), power);
  const CLK_REAL small = CLK_LIBM(fabs)(y) / (2 * large);
  return {x < 0 ? small : large, CLK_LIBM(copysign)(x < 0 ? large : small, y)};
}

inline CLK_COMPLEX times_i(CLK_COMPLEX z) { return {-__imag__ z, __real__ z}; }

inline CLK_COMPLEX CLK_NAME(c_csinh)(CLK_COMPLEX z) {
  const CLK_REAL x = __real__ z, y = __imag__ z;
  if (y == 0) return {CLK_LIBM(sinh)(x), y};
  if (!__builtin_isfinite(y) && (x == 0 || __builtin_isinf(x))) return {x, y - y};
  const CLK_REAL cosine = CLK_LIBM(cos)(y), sine = CLK_LIBM(sin)(y), size = CLK_LIBM(cosh)(x);
  if (!__builtin_isinf(size)) return {CLK_LIBM(sinh)(x) * cosine, size * sine};
  return times_huge_exp(CLK_COMPLEX{x < 0 ? -cosine : cosine, sine}, CLK_LIBM(fabs)(x), 2);
}

inline CLK_COMPLEX CLK_NAME(c_ccosh)(CLK_COMPLEX z) {
  const CLK_REAL x = __real__ z, y = __imag__ z, size = CLK_LIBM(cosh)(x);
  if (y == 0) return {size, CLK_LIBM(copysign)(0, x) * y};
  if (!__builtin_isfinite(y) && x == 0) return {y - y, 0};
  if (!__builtin_isfinite(y) && __builtin_isinf(x)) return {size, y - y};
  // Where cosh overflows, sinh differs from it only in sign.
  if (__builtin_isinf(size)) return x < 0 ? -CLK_NAME(c_csinh)(z) : CLK_NAME(c_csinh)(z);
  return {size * CLK_LIBM(cos)(y), CLK_LIBM(sinh)(x) * CLK_LIBM(sin)(y)};
}

inline CLK_COMPLEX CLK_NAME(c_ctanh)(CLK_COMPLEX z) {
  const CLK_REAL x = __real__ z, y = __imag__ z, t = CLK_LIBM(tanh)(x);
  if (y == 0) return {t, y};
  if (!__builtin_isfinite(y) && __builtin_isinf(x)) return {t, CLK_LIBM(copysign)(0, y)};
  if (!__builtin_isfinite(y) && x == 0) return {x, y - y};
  const CLK_REAL u = CLK_LIBM(tan)(y), c = CLK_LIBM(cosh)(x);
  return CLK_COMPLEX{t * (1 + u * u), u / c / c} / (1 + t * t * u * u);
}

inline CLK_COMPLEX CLK_NAME(c_csin)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_csinh)(times_i(z)));
}
inline CLK_COMPLEX CLK_NAME(c_ccos)(CLK_COMPLEX z) { return CLK_NAME(c_ccosh)(times_i(z)); }
inline CLK_COMPLEX CLK_NAME(c_ctan)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_ctanh)(times_i(z)));
}

/// Whether 1 is lost beside z, so that the inverse functions are at their asymptotes.
inline bool is_far(CLK_COMPLEX z) { return larger_part(z) > 1 / CLK_EPSILON; }

/// asin(z) or acos(z), by Kahan's formulas, which are right on both sides of the branch cuts.
inline CLK_COMPLEX inverse_sine(CLK_COMPLEX z, bool is_cosine) {
  const CLK_REAL x = __real__ z, y = __imag__ z;
  CLK_REAL angle, height;
  if (is_far(z) || (x == 0 && y != y)) {
    const CLK_REAL across = x == 0 ? 1 : CLK_LIBM(fabs)(y);
    angle = is_cosine ? CLK_LIBM(atan2)(across, x) : CLK_LIBM(atan2)(x, across);
    height = log_of_size(z) + CLK_REAL{0.6931471805599453};
  } else {
    const CLK_COMPLEX a = CLK_NAME(c_csqrt)(CLK_COMPLEX{1 - x, -y});
    const CLK_COMPLEX b = CLK_NAME(c_csqrt)(CLK_COMPLEX{1 + x, y});
    angle = is_cosine ? 2 * CLK_LIBM(atan2)(__real__ a, __real__ b)
                      : CLK_LIBM(atan2)(x, __real__ plain_product(a, b));
    height = CLK_LIBM(asinh)(__imag__ plain_product(~a, b));
  }
  return {angle, CLK_LIBM(copysign)(height, is_cosine ? -y : y)};
}

inline CLK_COMPLEX CLK_NAME(c_casin)(CLK_COMPLEX z) { return inverse_sine(z, false); }
inline CLK_COMPLEX CLK_NAME(c_cacos)(CLK_COMPLEX z) { return inverse_sine(z, true); }

inline CLK_COMPLEX CLK_NAME(c_cacosh)(CLK_COMPLEX z) {
  const CLK_COMPLEX angle = CLK_NAME(c_cacos)(z);
  return {CLK_LIBM(fabs)(__imag__ angle), CLK_LIBM(copysign)(__real__ angle, __imag__ z)};
}

inline CLK_COMPLEX CLK_NAME(c_catanh)(CLK_COMPLEX z) {
  const CLK_REAL x = CLK_LIBM(fabs)(__real__ z), y = __imag__ z;
  CLK_REAL height, angle;
  if (is_far(z)) {
    const CLK_REAL size = CLK_NAME(c_cabs)(z / CLK_REAL{2});
    height = is_infinite(z) ? 0 : x / 4 / size / size;
    angle = y != y || (x != x && !__builtin_isinf(y)) ? x + y : CLK_REAL{1.5707963267948966};
  } else {
    const bool is_near_pole = x == 1 && CLK_LIBM(fabs)(y) < CLK_EPSILON;  // y * y may vanish
    height = x == 0         ? 0
             : is_near_pole ? (CLK_LIBM(log)(2) - CLK_LIBM(log)(CLK_LIBM(fabs)(y))) / 2
                            : CLK_LIBM(log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4;
    angle = CLK_LIBM(atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2;
  }
  return {CLK_LIBM(copysign)(height, __real__ z), CLK_LIBM(copysign)(angle, y)};
}

inline CLK_COMPLEX CLK_NAME(c_casinh)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_casin)(times_i(z)));
}
inline CLK_COMPLEX CLK_NAME(c_catan)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_catanh)(times_i(z)));
}

#undef CLK_LIBM
#undef CLK_EPSILON
#undef CLK_REAL
#undef CLK_COMPLEX
#undef CLK_NAME
