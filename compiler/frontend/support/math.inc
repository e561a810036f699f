// The functions of <cmath> and <complex> that OpenCL C lacks or defines differently. A part of
// support.hpp, which includes it once for `double` and once for `float`.

using CLK_COMPLEX = _Complex CLK_REAL;

inline long CLK_NAME(c_lround)(CLK_REAL x) { return CLK_NAME(__builtin_round)(x); }
inline long CLK_NAME(c_llround)(CLK_REAL x) { return CLK_NAME(__builtin_round)(x); }
inline long CLK_NAME(c_lrint)(CLK_REAL x) { return CLK_NAME(__builtin_rint)(x); }
inline long CLK_NAME(c_llrint)(CLK_REAL x) { return CLK_NAME(__builtin_rint)(x); }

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
  return CLK_NAME(__builtin_ldexp)(x, exponent < -9999 ? -9999 : exponent > 9999 ? 9999 : exponent);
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
  *whole = CLK_NAME(__builtin_trunc)(x);
  return CLK_NAME(__builtin_copysign)(__builtin_isinf(x) ? 0 : x - *whole, x);
}

/// Gives the three low bits of the quotient, which is all that C promises.
inline CLK_REAL CLK_NAME(c_remquo)(CLK_REAL x, CLK_REAL y, int* quotient) {
  const CLK_REAL divisor = CLK_NAME(__builtin_fabs)(y);
  const CLK_REAL rest = CLK_NAME(__builtin_fmod)(CLK_NAME(__builtin_fabs)(x), 8 * divisor);
  const CLK_REAL count = CLK_NAME(__builtin_rint)(
      rest / divisor - CLK_NAME(__builtin_remainder)(rest, divisor) / divisor);
  const int bits = count == count ? static_cast<int>(count) : 0;
  *quotient = __builtin_signbit(x) == __builtin_signbit(y) ? bits : -bits;
  return CLK_NAME(__builtin_remainder)(x, y);
}

inline void CLK_NAME(c_sincos)(CLK_REAL x, CLK_REAL* sine, CLK_REAL* cosine) {
  *sine = CLK_NAME(__builtin_sin)(x);
  *cosine = CLK_NAME(__builtin_cos)(x);
}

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
    return CLK_NAME(__builtin_copysign)(size, x);
  };
  return {part(__real__ z), part(__imag__ z)};
}

inline CLK_COMPLEX plain_product(CLK_COMPLEX a, CLK_COMPLEX b) {
  return {__real__ a * __real__ b - __imag__ a * __imag__ b,
          __real__ a * __imag__ b + __imag__ a * __real__ b};
}

/// As C's annex G has it, an infinity times anything but zero is an infinity.
inline CLK_COMPLEX CLK_NAME(cmul)(CLK_COMPLEX a, CLK_COMPLEX b) {
  const CLK_COMPLEX product = plain_product(a, b);
  if (!is_all_nan(product) || (!is_infinite(a) && !is_infinite(b))) return product;
  return plain_product(direction(a), direction(b)) * CLK_NAME(__builtin_inf)();
}

/// The divisor is scaled by a power of two, so that its norm neither overflows nor vanishes.
inline CLK_COMPLEX CLK_NAME(cdiv)(CLK_COMPLEX a, CLK_COMPLEX b) {
  const CLK_REAL largest = CLK_NAME(__builtin_fmax)(CLK_NAME(__builtin_fabs)(__real__ b),
                                                    CLK_NAME(__builtin_fabs)(__imag__ b));
  const int power = largest > 0 && __builtin_isfinite(largest) ? -cl::ilogb(largest) : 0;
  const auto scaled = [&](CLK_COMPLEX z) {
    return CLK_COMPLEX{CLK_NAME(__builtin_ldexp)(__real__ z, power),
                       CLK_NAME(__builtin_ldexp)(__imag__ z, power)};
  };
  const CLK_COMPLEX unit = scaled(b);
  const CLK_COMPLEX quotient = scaled(
      plain_product(a, ~unit) / (__real__ unit * __real__ unit + __imag__ unit * __imag__ unit));
  if (!is_all_nan(quotient)) return quotient;
  const CLK_REAL infinity = CLK_NAME(__builtin_inf)();
  if (largest == 0) return a * CLK_NAME(__builtin_copysign)(infinity, __real__ b);
  if (is_infinite(a) && is_finite(b)) return plain_product(direction(a), ~b) * infinity;
  if (is_infinite(b) && is_finite(a)) return plain_product(a, ~direction(b)) * CLK_REAL{0};
  return quotient;
}

inline CLK_REAL CLK_NAME(c_cabs)(CLK_COMPLEX z) {
  return CLK_NAME(__builtin_hypot)(__real__ z, __imag__ z);
}
inline CLK_REAL CLK_NAME(c_carg)(CLK_COMPLEX z) {
  return CLK_NAME(__builtin_atan2)(__imag__ z, __real__ z);
}

inline CLK_COMPLEX CLK_NAME(c_cproj)(CLK_COMPLEX z) {
  return is_infinite(z)
             ? CLK_COMPLEX{CLK_NAME(__builtin_inf)(), CLK_NAME(__builtin_copysign)(0, __imag__ z)}
             : z;
}

/// Keeps a zero factor's result zero, whatever the other is.
inline CLK_REAL times(CLK_REAL size, CLK_REAL factor) {
  return factor == 0 ? CLK_NAME(__builtin_copysign)(1, size) * factor : size * factor;
}

inline CLK_COMPLEX CLK_NAME(c_cexp)(CLK_COMPLEX z) {
  const CLK_REAL size = CLK_NAME(__builtin_exp)(__real__ z);
  return {size * CLK_NAME(__builtin_cos)(__imag__ z),
          times(size, CLK_NAME(__builtin_sin)(__imag__ z))};
}

inline CLK_COMPLEX CLK_NAME(c_clog)(CLK_COMPLEX z) {
  const CLK_REAL size = CLK_NAME(c_cabs)(z);
  const CLK_REAL x = CLK_NAME(__builtin_fmax)(CLK_NAME(__builtin_fabs)(__real__ z),
                                              CLK_NAME(__builtin_fabs)(__imag__ z));
  const CLK_REAL y = CLK_NAME(__builtin_fmin)(CLK_NAME(__builtin_fabs)(__real__ z),
                                              CLK_NAME(__builtin_fabs)(__imag__ z));
  const bool is_near_one = size > 0.5f && size < 2;
  return {is_near_one ? CLK_NAME(__builtin_log1p)((x - 1) * (x + 1) + y * y) / 2
                      : CLK_NAME(__builtin_log)(size),
          CLK_NAME(c_carg)(z)};
}

inline CLK_COMPLEX CLK_NAME(c_cpow)(CLK_COMPLEX z, CLK_COMPLEX power) {
  return CLK_NAME(c_cexp)(power * CLK_NAME(c_clog)(z));
}

inline CLK_COMPLEX CLK_NAME(c_csqrt)(CLK_COMPLEX z) {
  if (__builtin_isinf(__imag__ z)) return {CLK_NAME(__builtin_inf)(), __imag__ z};
  if (__real__ z == 0 && __imag__ z == 0) return {0, __imag__ z};
  const CLK_REAL large =
      CLK_NAME(__builtin_sqrt)(CLK_NAME(c_cabs)(z) / 2 + CLK_NAME(__builtin_fabs)(__real__ z) / 2);
  const CLK_REAL small = CLK_NAME(__builtin_fabs)(__imag__ z) / (2 * large);
  return {__real__ z < 0 ? small : large,
          CLK_NAME(__builtin_copysign)(__real__ z < 0 ? large : small, __imag__ z)};
}

inline CLK_COMPLEX times_i(CLK_COMPLEX z) { return {-__imag__ z, __real__ z}; }

inline CLK_COMPLEX CLK_NAME(c_csinh)(CLK_COMPLEX z) {
  return {CLK_NAME(__builtin_sinh)(__real__ z) * CLK_NAME(__builtin_cos)(__imag__ z),
          times(CLK_NAME(__builtin_cosh)(__real__ z), CLK_NAME(__builtin_sin)(__imag__ z))};
}

inline CLK_COMPLEX CLK_NAME(c_ccosh)(CLK_COMPLEX z) {
  return {CLK_NAME(__builtin_cosh)(__real__ z) * CLK_NAME(__builtin_cos)(__imag__ z),
          times(CLK_NAME(__builtin_sinh)(__real__ z), CLK_NAME(__builtin_sin)(__imag__ z))};
}

inline CLK_COMPLEX CLK_NAME(c_ctanh)(CLK_COMPLEX z) {
  const CLK_REAL t = CLK_NAME(__builtin_tanh)(__real__ z);
  const CLK_REAL u = CLK_NAME(__builtin_tan)(__imag__ z);
  const CLK_REAL c = CLK_NAME(__builtin_cosh)(__real__ z);
  return CLK_COMPLEX{t * (1 + u * u), u / c / c} / (1 + t * t * u * u);
}

inline CLK_COMPLEX CLK_NAME(c_csin)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_csinh)(times_i(z)));
}
inline CLK_COMPLEX CLK_NAME(c_ccos)(CLK_COMPLEX z) { return CLK_NAME(c_ccosh)(times_i(z)); }
inline CLK_COMPLEX CLK_NAME(c_ctan)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_ctanh)(times_i(z)));
}

// Kahan's formulas, which are right on both sides of the branch cuts.
inline CLK_COMPLEX CLK_NAME(c_casin)(CLK_COMPLEX z) {
  const CLK_COMPLEX a = CLK_NAME(c_csqrt)(CLK_REAL{1} - z);
  const CLK_COMPLEX b = CLK_NAME(c_csqrt)(CLK_REAL{1} + z);
  return {CLK_NAME(__builtin_atan2)(__real__ z, __real__ plain_product(a, b)),
          CLK_NAME(__builtin_asinh)(__imag__ plain_product(~a, b))};
}

inline CLK_COMPLEX CLK_NAME(c_cacos)(CLK_COMPLEX z) {
  const CLK_COMPLEX a = CLK_NAME(c_csqrt)(CLK_REAL{1} - z);
  const CLK_COMPLEX b = CLK_NAME(c_csqrt)(CLK_REAL{1} + z);
  return {2 * CLK_NAME(__builtin_atan2)(__real__ a, __real__ b),
          CLK_NAME(__builtin_asinh)(__imag__ plain_product(~b, a))};
}

inline CLK_COMPLEX CLK_NAME(c_cacosh)(CLK_COMPLEX z) {
  const CLK_COMPLEX angle = CLK_NAME(c_cacos)(z);
  return {CLK_NAME(__builtin_fabs)(__imag__ angle),
          CLK_NAME(__builtin_copysign)(__real__ angle, __imag__ z)};
}

inline CLK_COMPLEX CLK_NAME(c_catanh)(CLK_COMPLEX z) {
  const CLK_REAL x = CLK_NAME(__builtin_fabs)(__real__ z);
  const CLK_REAL y = __imag__ z;
  return {CLK_NAME(__builtin_copysign)(
              CLK_NAME(__builtin_log1p)(4 * x / ((1 - x) * (1 - x) + y * y)) / 4, __real__ z),
          CLK_NAME(__builtin_atan2)(2 * y, (1 - x) * (1 + x) - y * y) / 2};
}

inline CLK_COMPLEX CLK_NAME(c_casinh)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_casin)(times_i(z)));
}
inline CLK_COMPLEX CLK_NAME(c_catan)(CLK_COMPLEX z) {
  return -times_i(CLK_NAME(c_catanh)(times_i(z)));
}

#undef CLK_REAL
#undef CLK_COMPLEX
#undef CLK_NAME
