// The most used double functions of <cmath> for CPU drivers, in the manner of math_float.cl. Where
// 53 bits are too few, a value has a tail, which is what rounding took from it.

//# clk_sin_quarters : CLK_MATH
#ifdef CLK_MATH
// sin(x + quarters * pi/2) for 0 <= x < 2^30. Larger arguments need a table, and go to the driver.
CLK_MATH double clk_sin_quarters(double x, ulong quarters) {
  const double n = __builtin_rint(x * M_2_PI);
  const double rough = fma(n, -M_PI_2, x);
  const double r = fma(n, 1.4973849048591698e-33, fma(n, -6.123233995736766e-17, rough));
  const double z = r * r;  // sin(r) and cos(r) for |r| <= pi/4
  const double sine = fma(r * z, -0.16666666666666666 + z * (0.008333333333330946 +
      z * (-0.000198412698367542 + z * (2.7557316100283695e-06 + z * (-2.5051131372218632e-08 +
      z * 1.5918095236696272e-10)))), r);
  const double cosine = fma(z, -0.5 + z * (0.041666666666666664 + z * (-0.0013888888888887395 +
      z * (2.480158729876295e-05 + z * (-2.755731727031051e-07 + z * (2.087614597263508e-09 +
      z * -1.1382611119025631e-11))))), 1.0);
  quarters += CLK_LOW_BITS(n);
  const ulong odd = -(quarters & 1);  // a mask, since a jump here could not be predicted
  return as_double(((as_ulong(cosine) & odd) | (as_ulong(sine) & ~odd)) ^ (quarters & 2) << 62);
}
#endif

//# clk_sin : clk_sin_quarters
#ifdef CLK_MATH
CLK_MATH double clk_sin(double x) {
  return fabs(x) < 0x1p30 ? clk_sin_quarters(fabs(x), as_ulong(x) >> 63 << 1) : sin(x);
}
#else
#define clk_sin sin
#endif

//# clk_cos : clk_sin_quarters
#ifdef CLK_MATH
CLK_MATH double clk_cos(double x) {
  return fabs(x) < 0x1p30 ? clk_sin_quarters(fabs(x), 1) : cos(x);
}
#else
#define clk_cos cos
#endif

//# clk_exp_sum : CLK_MATH
#ifdef CLK_MATH
// exp(x + tail), where the tail is tiny.
CLK_MATH double clk_exp_sum(double x, double tail) {
  const double above = x > -750 ? x : -750, within = above < 710 ? above : 710;
  const double n = __builtin_rint(within * M_LOG2E);
  const double r = fma(n, -M_LN2, within) + fma(n, -2.3190468138462996e-17, within == x ? tail : 0);
  const double rest = 0.5000000000000001 + r * (0.16666666666666669 + r * (0.04166666666662404 +
      r * (0.008333333333330055 + r * (0.0013888888917258759 + r * (0.00019841269863088255 +
      r * (2.4801521225986432e-05 + r * (2.7557268406190795e-06 + r * (2.7620121717381933e-07 +
      r * 2.5100411082014903e-08))))))));  // exp(r) for |r| < 0.347
  const double fraction = 1 + fma(r * r, rest, r);
  // 2^n may not be a double, so it is applied in halves.
  const ulong first = CLK_LOW_BITS(n) >> 1, second = CLK_LOW_BITS(n) - first;
  const double part = as_double(as_ulong(fraction) + (first << 52));
  return x == x ? part * as_double((second + 1023) << 52) : x;
}
#endif

//# clk_exp : clk_exp_sum
#ifdef CLK_MATH
CLK_MATH double clk_exp(double x) { return clk_exp_sum(x, 0); }
#else
#define clk_exp exp
#endif

//# clk_log_times : CLK_MATH
#ifdef CLK_MATH
// factor * log(x) to about 64 bits, as the returned value plus *tail.
CLK_MATH double clk_log_times(double x, double factor, double factor_tail, double* tail) {
#pragma clang fp reassociate(off)
  const bool is_tiny = x < DBL_MIN;
  const ulong bits = as_ulong(is_tiny ? x * 0x1p52 : x);
  const int power = as_int((uint)((bits - as_ulong(M_SQRT1_2)) >> 32)) >> 20;
  const double n = power - (is_tiny ? 52 : 0), m = as_double(bits - ((ulong)power << 52));
  // log(m) = 2s + 2/3 s^3 + ..., where s = (m - 1) / (m + 1). Each tail is a rounding error.
  const double f = m - 1, inverse = 1 / (m + 1), s = f * inverse, z = s * s;
  const double s_tail = fma(-s, f, fma(-2.0, s, f)) * inverse;
  const double cube = z * s, cube_tail = fma(fma(s, s, -z), s, fma(z, s, -cube));
  const double series = fma(cube, 2.0 / 3, 2 * s);
  const double rest = 3.700743415417188e-17 + z * (0.40000000000000024 + z * (0.2857142857133851 +
      z * (0.2222222227110069 + z * (0.18181808247814057 + z * (0.15385574776827135 +
      z * (0.13285958087797103 + z * 0.12913609606437132))))));
  const double series_tail = fma(cube, 2.0 / 3, fma(2.0, s, -series)) +
      (cube * rest + (cube_tail * (2.0 / 3) + 2 * s_tail * (1 + z + z * z)));
  const double whole = n * 0x1.62e42fefa38p-1;  // log(2), cut short so that this is exact
  const double sum = whole + series;
  const double sum_tail = fma(n, 5.497923018708371e-14, series_tail + (series + (whole - sum)));
  const double product = factor * (sum + sum_tail);
  *tail = fma(factor_tail, sum + sum_tail, fma(factor, sum_tail, fma(factor, sum, -product)));
  if (x > 0 && x < INFINITY) return product;
  *tail = 0;
  return factor * (x > 0 ? x : x == 0 ? -INFINITY : NAN);
}
#endif

//# clk_log : clk_log_times
#ifdef CLK_MATH
CLK_MATH double clk_log(double x) {
  double tail;
  return clk_log_times(x, 1, 0, &tail);
}
#else
#define clk_log log
#endif

//# clk_log2 : clk_log_times
#ifdef CLK_MATH
CLK_MATH double clk_log2(double x) {
  double tail;
  const double head = clk_log_times(x, M_LOG2E, 2.0355273740931033e-17, &tail);
  return head + tail;
}
#else
#define clk_log2 log2
#endif

//# clk_log10 : clk_log_times
#ifdef CLK_MATH
CLK_MATH double clk_log10(double x) {
  double tail;
  const double head = clk_log_times(x, M_LOG10E, 1.098319650216765e-17, &tail);
  return head + tail;
}
#else
#define clk_log10 log10
#endif

//# clk_pow : clk_exp_sum clk_log_times
#ifdef CLK_MATH
CLK_MATH double clk_pow(double x, double y) {
  if (y == 2) return x * x;
  double tail;
  const double head = clk_log_times(fabs(x), y, 0, &tail);
  const double size = y == 0 || fabs(x) == 1 ? 1 : clk_exp_sum(head, tail);
  const bool is_whole = __builtin_rint(y) == y;
  const bool is_odd = is_whole && __builtin_rint(0.5 * y) != 0.5 * y;
  return x < 0 && x > -INFINITY && !is_whole ? NAN : is_odd ? copysign(size, x) : size;
}
#else
#define clk_pow pow
#endif

//# clk_fmod
// Intel's runtime gives a denormal divisor itself where nothing is left over.
static double clk_fmod(double x, double y) {
  const double rest = fmod(x, y);
  return fabs(rest) == fabs(y) ? copysign(0.0, x) : rest;
}
