// 128-bit integers. A part of support.hpp.

struct alignas(16) wide {
  u64 low, high;
};

inline wide wide_not(wide a) { return {~a.low, ~a.high}; }
inline wide wide_and(wide a, wide b) { return {a.low & b.low, a.high & b.high}; }
inline wide wide_or(wide a, wide b) { return {a.low | b.low, a.high | b.high}; }
inline wide wide_xor(wide a, wide b) { return {a.low ^ b.low, a.high ^ b.high}; }
inline wide wide_add(wide a, wide b) {
  return {a.low + b.low, a.high + b.high + (a.low + b.low < a.low)};
}
inline wide wide_subtract(wide a, wide b) {
  return {a.low - b.low, a.high - b.high - (a.low < b.low)};
}
inline wide wide_negate(wide a) { return wide_subtract({0, 0}, a); }
inline bool wide_is_negative(wide a) { return a.high >> 63 != 0; }
inline wide wide_magnitude(wide a) { return wide_is_negative(a) ? wide_negate(a) : a; }

inline int wide_clz(wide a) { return a.high != 0 ? c_clzl(a.high) : 64 + c_clzl(a.low); }
inline int wide_ctz(wide a) { return a.low != 0 ? c_ctzl(a.low) : 64 + c_ctzl(a.high); }
inline int wide_popcount(wide a) { return c_popcountl(a.low) + c_popcountl(a.high); }

inline wide wide_multiply(wide a, wide b) {
  return {a.low * b.low, cl::mul_hi(a.low, b.low) + a.low * b.high + a.high * b.low};
}

inline wide wide_shift_left(wide a, unsigned n) {
  if (n >= 64) return {0, a.low << (n - 64)};
  return {a.low << n, a.high << n | a.low >> 1 >> (63 - n)};
}

inline wide wide_shift_right(wide a, unsigned n) {
  if (n >= 64) return {a.high >> (n - 64), 0};
  return {a.low >> n | a.high << 1 << (63 - n), a.high >> n};
}

inline wide wide_signed_shift_right(wide a, unsigned n) {
  return wide_is_negative(a) ? wide_not(wide_shift_right(wide_not(a), n)) : wide_shift_right(a, n);
}

inline int wide_compare(wide a, wide b) {
  if (a.high != b.high) return a.high < b.high ? -1 : 1;
  return a.low < b.low ? -1 : a.low > b.low;
}

inline int wide_signed_compare(wide a, wide b) {
  return wide_compare({a.low, a.high ^ u64{1} << 63}, {b.low, b.high ^ u64{1} << 63});
}

inline int wide_leading_zeros(wide a) {
  return a.high != 0 ? cl::clz(a.high) : 64 + cl::clz(a.low);
}

inline wide wide_divide(wide a, wide b) {
  if ((a.high | b.high) == 0) return {a.low / b.low, 0};
  wide quotient = {0, 0};
  for (int shift = wide_leading_zeros(b) - wide_leading_zeros(a); shift >= 0; --shift) {
    const wide step = wide_shift_left(b, shift);
    quotient = wide_shift_left(quotient, 1);
    if (wide_compare(a, step) < 0) continue;
    a = wide_subtract(a, step);
    quotient.low |= 1;
  }
  return quotient;
}

inline wide wide_signed_divide(wide a, wide b) {
  const wide quotient = wide_divide(wide_magnitude(a), wide_magnitude(b));
  return wide_is_negative(a) != wide_is_negative(b) ? wide_negate(quotient) : quotient;
}

inline wide wide_remainder(wide a, wide b) {
  return wide_subtract(a, wide_multiply(wide_divide(a, b), b));
}

inline wide wide_signed_remainder(wide a, wide b) {
  return wide_subtract(a, wide_multiply(wide_signed_divide(a, b), b));
}

/// The top 64 bits, with any lost ones noted in the last, round as the whole number does.
template <class Real>
Real wide_to_real(wide a, bool is_signed) {
  const bool is_negative = is_signed && wide_is_negative(a);
  if (is_negative) a = wide_negate(a);
  const int shift = 64 - cl::clz(a.high);
  const wide top = wide_shift_right(a, shift);
  const bool loses_bits = wide_compare(wide_shift_left(top, shift), a) != 0;
  const Real value =
      static_cast<Real>(top.low | loses_bits) * (u64{1} << shift / 2) * (u64{1} << (shift + 1) / 2);
  return is_negative ? -value : value;
}

template <class Real>
wide wide_from_real(Real x) {
  const Real magnitude = x < 0 ? -x : x;
  const u64 high = magnitude * 0x1p-64f;
  const wide result = {static_cast<u64>(magnitude - high * static_cast<Real>(0x1p64f)), high};
  return x < 0 ? wide_negate(result) : result;
}

inline float wide_to_float(wide a, bool is_signed) { return wide_to_real<float>(a, is_signed); }
inline double wide_to_double(wide a, bool is_signed) { return wide_to_real<double>(a, is_signed); }
inline wide wide_from_float(float x) { return wide_from_real(x); }
inline wide wide_from_double(double x) { return wide_from_real(x); }
