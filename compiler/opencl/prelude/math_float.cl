// The float functions of <cmath> for CPU drivers, whose own are mostly calls that keep a loop from
// being vectorised. These have no calls, tables or loops. Most work in double, which is wide enough
// to need no compensation and no special care for denormals.
//
// Each polynomial interpolates its function at the Chebyshev nodes of the stated range. Steps that
// must be exact use fma() or bits, which -cl-fast-relaxed-math does not rearrange. After a change,
// run tools/math_sweep.

//# CLK_MATH : sqrt
// CPUs with double and a fused multiply-add get inline math functions, which can be vectorised.
#if defined(CLK_CPU) && defined(__clang__) && defined(cl_khr_fp64) && \
    (defined(__FMA__) || !defined(__x86_64__))
// With AVX-512, the width lets the doubles for eight floats share one register.
#define CLK_MATH static inline __attribute__((always_inline, min_vector_width(512)))
// The low bits of a whole double below 2^51.
#define CLK_LOW_BITS(whole) as_ulong((whole) + 0x1.8p52)
#endif

//# clk_sin_wide : CLK_MATH
#ifdef CLK_MATH
// sin(x), or -cos(x), for any float x >= 0.
CLK_MATH double clk_sin_wide(float x, bool is_cosine) {
  // 1/pi, less the leading bits that add only whole turns at this size of x.
  double high = 0.3183098861837907, low = -1.9678676675182486e-17;
  if (__builtin_expect(x >= 0x1p50f, 0)) {
    high = -2.0598845603958264e-09, low = 1.4188110088932633e-25;
    if (x >= 0x1p77f) high = 3.583247455607534e-17, low = -1.0721436282893004e-33;
    if (x >= 0x1p102f) high = -2.7170920538718753e-25, low = 1.9429493537593412e-41;
  }
  const double wide = x;
  const double half_turns = is_cosine ? __builtin_floor(wide * high) : __builtin_rint(wide * high);
  const double r = fma(wide, low, fma(wide, high, is_cosine ? -0.5 - half_turns : -half_turns));
  const double z = r * r;  // sin(pi r) for |r| < 0.547
  const double sine = r * fma(z, fma(z, fma(z, fma(z, fma(z, -0.006961672661091104,
      0.08200911274339082), -0.5992433391532663), 2.550162553090867), -5.16771274185737),
      3.141592653430689);
  return as_double(as_ulong(sine) ^ CLK_LOW_BITS(half_turns) << 63);
}
#endif

//# clk_times_sign : CLK_MATH
#ifdef CLK_MATH
CLK_MATH float clk_times_sign(float value, float x) {
  return as_float(as_uint(value) ^ (as_uint(x) & 0x80000000));
}
#endif

//# clk_sinf : clk_sin_wide clk_times_sign
#ifdef CLK_MATH
CLK_MATH float clk_sinf(float x) { return clk_times_sign(clk_sin_wide(fabs(x), false), x); }
#else
#define clk_sinf sin
#endif

//# clk_cosf : clk_sin_wide
#ifdef CLK_MATH
CLK_MATH float clk_cosf(float x) { return -clk_sin_wide(fabs(x), true); }
#else
#define clk_cosf cos
#endif

//# clk_tanf : clk_sin_wide clk_times_sign
#ifdef CLK_MATH
CLK_MATH float clk_tanf(float x) {
  return clk_times_sign(clk_sin_wide(fabs(x), false) / -clk_sin_wide(fabs(x), true), x);
}
#else
#define clk_tanf tan
#endif

//# clk_atan2_wide : CLK_MATH
#ifdef CLK_MATH
CLK_MATH float clk_atan2_wide(double y, double x) {
  const bool is_steep = fabs(y) > fabs(x);
  const double small = is_steep ? fabs(x) : fabs(y), large = is_steep ? fabs(y) : fabs(x);
  // Past pi/8, the angle is measured from the diagonal.
  const bool is_diagonal = small > 0.41421356 * large || small == INFINITY;
  const double rise = is_diagonal ? small - large : small;
  const double run = is_diagonal ? small + large : large;
  const double t = small == large ? 0 : rise / run, z = t * t;  // atan(t) for |t| < 0.4143
  double angle = (is_diagonal ? M_PI_4 : 0) + t * (0.9999999993710819 + z * (-0.33333306887993464 +
      z * (0.19998182768379713 + z * (-0.14239527614907743 + z * (0.1056979110899189 +
      z * -0.060262079484758826)))));
  if (is_steep) angle = M_PI_2 - angle;
  return copysign(as_long(x) < 0 ? M_PI - angle : angle, y);
}
#endif

//# clk_atan2f : clk_atan2_wide
#ifdef CLK_MATH
CLK_MATH float clk_atan2f(float y, float x) { return clk_atan2_wide(y, x); }
#else
#define clk_atan2f atan2
#endif

//# clk_atanf : clk_atan2_wide
#ifdef CLK_MATH
CLK_MATH float clk_atanf(float x) { return clk_atan2_wide(x, 1); }
#else
#define clk_atanf atan
#endif

//# clk_asinf : clk_atan2_wide
#ifdef CLK_MATH
CLK_MATH float clk_asinf(float x) { return clk_atan2_wide(x, sqrt(1 - (double)x * x)); }
#else
#define clk_asinf asin
#endif

//# clk_acosf : clk_atan2_wide
#ifdef CLK_MATH
CLK_MATH float clk_acosf(float x) { return clk_atan2_wide(sqrt(1 - (double)x * x), x); }
#else
#define clk_acosf acos
#endif

//# clk_hypotf : CLK_MATH
#ifdef CLK_MATH
CLK_MATH float clk_hypotf(float x, float y) {
  const float size = sqrt((double)x * x + (double)y * y);
  return fabs(x) == INFINITY || fabs(y) == INFINITY ? INFINITY : size;
}
#else
#define clk_hypotf hypot
#endif

//# clk_expf : CLK_MATH
#ifdef CLK_MATH
CLK_MATH float clk_expf(float x) {
  const float above = x > -105 ? x : -105, within = above < 89 ? above : 89;
  const float n = __builtin_rintf(within * M_LOG2E_F);
  const float r = fma(n, 1.90465421e-09f, fma(n, -0.693147182f, within));  // exp(r) for |r| < 0.347
  const float fraction = 1 + r * (1 + r * (0.5f + r * (0.166665763f + r * (0.0416665561f +
      r * (0.00836319476f + r * 0.00139262038f)))));
  // 2^n may not be a float, so it is applied in halves.
  const int first = (int)n >> 1, second = (int)n - first;
  const float part = as_float(as_int(fraction) + first * 0x800000);
  return x == x ? part * as_float((second + 127) << 23) : x;
}
#else
#define clk_expf exp
#endif

//# clk_exp2_wide : CLK_MATH
#ifdef CLK_MATH
// 2^t - less, which saturates far outside the range of float.
CLK_MATH double clk_exp2_wide(double t, double less) {
  const double above = t < -200 ? -200 : t, within = above > 200 ? 200 : above;
  const double n = __builtin_rint(within), r = within - n;  // 2^r - 1 for |r| <= 0.5
  const double excess = r * (0.6931471805599453 + r * (0.24022650922288757 +
      r * (0.055504108839096185 + r * (0.009618056678524637 + r * (0.001333350238616277 +
      r * (0.0001546144469856913 + r * 1.5297323760701075e-05))))));
  const double scale = as_double((CLK_LOW_BITS(n) + 1023) << 52);
  return fma(scale, excess, scale - less);
}
#endif

//# clk_exp2f : clk_exp2_wide
#ifdef CLK_MATH
CLK_MATH float clk_exp2f(float x) { return clk_exp2_wide(x, 0); }
#else
#define clk_exp2f exp2
#endif

//# clk_exp10f : clk_exp2_wide
#ifdef CLK_MATH
CLK_MATH float clk_exp10f(float x) { return clk_exp2_wide(x * (M_LN10 / M_LN2), 0); }
#else
#define clk_exp10f exp10
#endif

//# clk_expm1f : clk_exp2_wide
#ifdef CLK_MATH
CLK_MATH float clk_expm1f(float x) { return copysign((float)clk_exp2_wide(x * M_LOG2E, 1), x); }
#else
#define clk_expm1f expm1
#endif

//# clk_sinhf : clk_exp2_wide
#ifdef CLK_MATH
CLK_MATH float clk_sinhf(float x) {
  const double excess = clk_exp2_wide(fabs(x) * M_LOG2E, 1);
  return copysign((float)(0.5 * (excess + excess / (excess + 1))), x);
}
#else
#define clk_sinhf sinh
#endif

//# clk_coshf : clk_exp2_wide
#ifdef CLK_MATH
CLK_MATH float clk_coshf(float x) {
  const double power = clk_exp2_wide(fabs(x) * M_LOG2E, 0);
  return 0.5 * (power + 1 / power);
}
#else
#define clk_coshf cosh
#endif

//# clk_tanhf : clk_exp2_wide
#ifdef CLK_MATH
CLK_MATH float clk_tanhf(float x) {
  const double excess = clk_exp2_wide(fabs(x) * (2 * M_LOG2E), 1);
  return copysign((float)(excess / (excess + 2)), x);
}
#else
#define clk_tanhf tanh
#endif

//# clk_erfc_wide : clk_exp2_wide
#ifdef CLK_MATH
// erfc(x) for x >= 0. The polynomial is erfc(x) exp(x^2) / t, up to where a float's erfc is zero.
CLK_MATH double clk_erfc_wide(double x) {
  const double t = 2 / (2 + x);
  return clk_exp2_wide(x * x * -M_LOG2E, 0) * t * (0.2820867122628226 + t * (0.28229853544427774 +
      t * (0.24467547059284414 + t * (0.18869607597114066 + t * (0.042933018761740833 +
      t * (0.0655558657545578 + t * (-0.07260980737012443 + t * (-0.2335019343546636 +
      t * (0.3421122618491264 + t * (-0.17524608760384974 + t * 0.032999890782542576))))))))));
}
#endif

//# clk_erfcf : clk_erfc_wide
#ifdef CLK_MATH
CLK_MATH float clk_erfcf(float x) {
  const double tail = clk_erfc_wide(fabs(x));
  return x < 0 ? 2 - tail : tail;
}
#else
#define clk_erfcf erfc
#endif

//# clk_erff : clk_erfc_wide
#ifdef CLK_MATH
CLK_MATH float clk_erff(float x) {
  const double size = fabs(x), z = size * size, far = 1 - clk_erfc_wide(size);
  const double near = size * (1.1283791656017914 + z * (-0.37612609007469805 +
      z * (0.11282831428465862 + z * (-0.026757732735015517 + z * 0.004719082567218814))));
  return copysign((float)(size < 0.5 ? near : far), x);
}
#else
#define clk_erff erf
#endif

//# clk_logf : CLK_MATH
#ifdef CLK_MATH
CLK_MATH float clk_logf(float x) {
  const bool is_tiny = x < FLT_MIN;
  const uint bits = as_uint(is_tiny ? x * 0x1p23f : x);
  const int power = as_int(bits - as_uint(M_SQRT1_2_F)) >> 23;
  const float n = power - (is_tiny ? 23 : 0);
  const float f = as_float(bits - ((uint)power << 23)) - 1;  // log(1 + f) for -0.293 < f < 0.415
  const float rest = -0.49999997f + f * (0.333333313f + f * (-0.250007808f + f * (0.200012341f +
      f * (-0.166266426f + f * (0.142048433f + f * (-0.131275803f + f * (0.127227843f +
      f * -0.0767371729f)))))));
  const float result = fma(n, M_LN2_F, fma(f * f, rest, f));
  return x > 0 ? (x < INFINITY ? result : x) : x == 0 ? -INFINITY : NAN;
}
#else
#define clk_logf log
#endif

//# clk_log2_wide : CLK_MATH
#ifdef CLK_MATH
// log2(x) to 37 bits, for an x that is not denormal.
CLK_MATH double clk_log2_wide(double x) {
  const int power = as_int((uint)((as_ulong(x) - as_ulong(M_SQRT1_2)) >> 32)) >> 20;
  const double m = as_double(as_ulong(x) - ((ulong)power << 52));
  const double s = (m - 1) / (m + 1), z = s * s;  // 2 atanh(s) / log(2) for |s| < 0.172
  const double result = power + s * (2.8853900817899927 + z * (0.9617966734437802 +
      z * (0.5770835675908139 + z * (0.41167366555365853 + z * 0.3407139976906581))));
  return x > 0 ? (x < INFINITY ? result : x) : x == 0 ? -INFINITY : NAN;
}
#endif

//# clk_log2f : clk_log2_wide
#ifdef CLK_MATH
CLK_MATH float clk_log2f(float x) { return clk_log2_wide(x); }
#else
#define clk_log2f log2
#endif

//# clk_log10f : clk_log2_wide
#ifdef CLK_MATH
CLK_MATH float clk_log10f(float x) { return clk_log2_wide(x) * (M_LN2 / M_LN10); }
#else
#define clk_log10f log10
#endif

//# clk_log1pf : clk_log2_wide
#ifdef CLK_MATH
CLK_MATH float clk_log1pf(float x) {
  const float result = clk_log2_wide(1.0 + x) * M_LN2;
  return fabs(x) < 0x1p-25f ? x : result;
}
#else
#define clk_log1pf log1p
#endif

//# clk_asinhf : clk_log2_wide
#ifdef CLK_MATH
CLK_MATH float clk_asinhf(float x) {
  const float size = clk_log2_wide(fabs(x) + sqrt((double)x * x + 1)) * M_LN2;
  return fabs(x) < 0x1p-12f ? x : copysign(size, x);
}
#else
#define clk_asinhf asinh
#endif

//# clk_acoshf : clk_log2_wide
#ifdef CLK_MATH
CLK_MATH float clk_acoshf(float x) {
  const float result = clk_log2_wide(x + sqrt((double)x * x - 1)) * M_LN2;
  return x < 1 ? NAN : result;
}
#else
#define clk_acoshf acosh
#endif

//# clk_atanhf : clk_log2_wide
#ifdef CLK_MATH
CLK_MATH float clk_atanhf(float x) {
  const float result = clk_log2_wide((1.0 + x) / (1.0 - x)) * (M_LN2 / 2);
  return fabs(x) < 0x1p-12f ? x : result;
}
#else
#define clk_atanhf atanh
#endif

//# clk_cbrtf : clk_exp2_wide clk_log2_wide
#ifdef CLK_MATH
CLK_MATH float clk_cbrtf(float x) {
  return copysign((float)clk_exp2_wide(clk_log2_wide(fabs(x)) * (1.0 / 3), 0), x);
}
#else
#define clk_cbrtf cbrt
#endif

//# clk_powf : clk_exp2_wide clk_log2_wide clk_times_sign
#ifdef CLK_MATH
CLK_MATH float clk_powf(float x, float y) {
  if (y == 2) return x * x;
  const double t = y * clk_log2_wide(fabs(x));
  const float size = clk_exp2_wide(y == 0 || fabs(x) == 1 ? 0 : t, 0);
  const bool is_whole = __builtin_rintf(y) == y;
  const bool is_odd = is_whole && __builtin_rintf(0.5f * y) != 0.5f * y;
  return x < 0 && x > -INFINITY && !is_whole ? NAN : is_odd ? clk_times_sign(size, x) : size;
}
#else
#define clk_powf pow
#endif

//# clk_fmodf : CLK_MATH
#ifdef CLK_MATH
// Each step takes 50 bits off the quotient, which has at most 277, and leaves an exact rest.
CLK_MATH float clk_fmodf(float x, float y) {
  const double divisor = fabs(y), inverse = 1 / divisor;
  double rest = fabs(x);
  rest = fma(-__builtin_rint(rest * (inverse * 0x1p-250)), divisor * 0x1p250, rest);
  rest = fma(-__builtin_rint(rest * (inverse * 0x1p-200)), divisor * 0x1p200, rest);
  rest = fma(-__builtin_rint(rest * (inverse * 0x1p-150)), divisor * 0x1p150, rest);
  rest = fma(-__builtin_rint(rest * (inverse * 0x1p-100)), divisor * 0x1p100, rest);
  rest = fma(-__builtin_rint(rest * (inverse * 0x1p-50)), divisor * 0x1p50, rest);
  rest = fma(-__builtin_rint(rest * inverse), divisor, rest);
  return fabs(x) < fabs(y) ? x : copysign((float)(rest < 0 ? rest + divisor : rest), x);
}
#else
#define clk_fmodf fmod
#endif
