// The double functions of <cmath> for CPU drivers, in the manner of math_float.cl. Where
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

//# clk_tan : clk_sin_quarters
#ifdef CLK_MATH
CLK_MATH double clk_tan(double x) {
  if (!(fabs(x) < 0x1p30)) return tan(x);
  return clk_sin_quarters(fabs(x), as_ulong(x) >> 63 << 1) / clk_sin_quarters(fabs(x), 1);
}
#else
#define clk_tan tan
#endif

//# clk_atan2 : CLK_MATH
#ifdef CLK_MATH
CLK_MATH double clk_atan2(double y, double x) {
#pragma clang fp reassociate(off)
  const bool is_steep = fabs(y) > fabs(x);
  const double small = is_steep ? fabs(x) : fabs(y), large = is_steep ? fabs(y) : fabs(x);
  // Past pi/8, the angle is measured from the diagonal.
  const bool is_diagonal = small > 0.41421356 * large || small == INFINITY;
  const double scale = small > 1 ? 0.125 : 1, low = small * scale, high = large * scale;
  const double rise = is_diagonal ? low - high : low, run = is_diagonal ? low + high : high;
  const double t = small == large ? 0 : rise / run, z = t * t;  // atan(t) for |t| < 0.4143
  const double rest = -0.3333333333333333 + z * (0.19999999999995505 + z * (-0.1428571428466294 +
      z * (0.1111111101496664 + z * (-0.09090904566354399 + z * (0.07692182917461161 +
      z * (-0.06664507597561675 + z * (0.05858115476299884 + z * (-0.050852748016420944 +
      z * (0.03922660551087136 + z * -0.01917070039374299)))))))));
  double eighths = is_diagonal ? 1 : 0, angle = fma(t * z, rest, t);
  if (is_steep) eighths = 2 - eighths, angle = -angle;
  if (as_long(x) < 0) eighths = 4 - eighths, angle = -angle;
  if (small == large && large != 0) eighths = as_long(x) < 0 ? 3 : 1;
  return copysign(fma(eighths, M_PI_4, fma(eighths, 3.061616997868383e-17, angle)), y);
}
#else
#define clk_atan2 atan2
#endif

//# clk_atan : clk_atan2
#ifdef CLK_MATH
CLK_MATH double clk_atan(double x) { return clk_atan2(x, 1); }
#else
#define clk_atan atan
#endif

//# clk_asin : clk_atan2
#ifdef CLK_MATH
CLK_MATH double clk_asin(double x) { return clk_atan2(x, sqrt(fma(-x, x, 1.0))); }
#else
#define clk_asin asin
#endif

//# clk_acos : clk_atan2
#ifdef CLK_MATH
CLK_MATH double clk_acos(double x) { return clk_atan2(sqrt(fma(-x, x, 1.0)), x); }
#else
#define clk_acos acos
#endif

//# clk_hypot : CLK_MATH
#ifdef CLK_MATH
CLK_MATH double clk_hypot(double x, double y) {
#pragma clang fp reassociate(off)
  const double large = fabs(x) > fabs(y) ? fabs(x) : fabs(y);
  const double down = large > 0x1p500 ? 0x1p-600 : large < 0x1p-500 ? 0x1p600 : 1;
  const double up = large > 0x1p500 ? 0x1p600 : large < 0x1p-500 ? 0x1p-600 : 1;
  const double a = x * down, b = y * down, size = sqrt(fma(a, a, b * b)) * up;
  return fabs(x) == INFINITY || fabs(y) == INFINITY ? INFINITY : size;
}
#else
#define clk_hypot hypot
#endif

//# clk_cbrt : CLK_MATH
#ifdef CLK_MATH
CLK_MATH double clk_cbrt(double x) {
#pragma clang fp reassociate(off)
  const bool is_large = fabs(x) > 1;
  const double cube = fabs(x) * (is_large ? 0x1p-300 : 0x1p300);
  // A third of the exponent gives 4 bits, and each of Halley's steps three times as many.
  double root = as_double((ulong)((uint)(as_ulong(cube) >> 32) / 3 + (682 << 20) - 35000) << 32);
  root *= fma(root * root, root, 2 * cube) / fma(2 * root * root, root, cube);
  root *= fma(root * root, root, 2 * cube) / fma(2 * root * root, root, cube);
  const double square = root * root;
  root -= fma(fma(root, root, -square), root, fma(square, root, -cube)) / (3 * square);
  return x != 0 && fabs(x) < INFINITY ? copysign(root * (is_large ? 0x1p100 : 0x1p-100), x) : x;
}
#else
#define clk_cbrt cbrt
#endif

//# clk_exp_excess : CLK_MATH
#ifdef CLK_MATH
// exp(r) - 1 for |r| < 0.347.
CLK_MATH double clk_exp_excess(double r) {
  const double rest = 0.5000000000000001 + r * (0.16666666666666669 + r * (0.04166666666662404 +
      r * (0.008333333333330055 + r * (0.0013888888917258759 + r * (0.00019841269863088255 +
      r * (2.4801521225986432e-05 + r * (2.7557268406190795e-06 + r * (2.7620121717381933e-07 +
      r * 2.5100411082014903e-08))))))));
  return fma(r * r, rest, r);
}
#endif

//# clk_exp_sum : clk_exp_excess
#ifdef CLK_MATH
// exp(x + tail), where the tail is tiny.
CLK_MATH double clk_exp_sum(double x, double tail) {
  const double above = x > -750 ? x : -750, within = above < 710 ? above : 710;
  const double n = __builtin_rint(within * M_LOG2E);
  const double r = fma(n, -M_LN2, within) + fma(n, -2.3190468138462996e-17, within == x ? tail : 0);
  const double fraction = 1 + clk_exp_excess(r);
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

//# clk_exp2 : clk_exp_sum
#ifdef CLK_MATH
CLK_MATH double clk_exp2(double x) {
  const double head = x * M_LN2;
  return clk_exp_sum(head, fma(x, 2.3190468138462996e-17, fma(x, M_LN2, -head)));
}
#else
#define clk_exp2 exp2
#endif

//# clk_quarter_expm1 : clk_exp_excess
#ifdef CLK_MATH
// (exp(x) - 1) / 4, which is finite for as long as sinh(x) is.
CLK_MATH double clk_quarter_expm1(double x) {
#pragma clang fp reassociate(off)
  const double above = x < -50 ? -50 : x, within = above > 710.75 ? 710.75 : above;
  const double n = __builtin_rint(within * M_LOG2E);
  const double r = fma(n, -2.3190468138462996e-17, fma(n, -M_LN2, within));
  const double power = as_double((CLK_LOW_BITS(n) + 1021) << 52);
  return fma(power, clk_exp_excess(r), power - 0.25);
}
#endif

//# clk_expm1 : clk_quarter_expm1
#ifdef CLK_MATH
CLK_MATH double clk_expm1(double x) { return fabs(x) < 0x1p-54 ? x : 4 * clk_quarter_expm1(x); }
#else
#define clk_expm1 expm1
#endif

//# clk_sinh : clk_quarter_expm1
#ifdef CLK_MATH
CLK_MATH double clk_sinh(double x) {
#pragma clang fp reassociate(off)
  const double quarter = clk_quarter_expm1(fabs(x));
  const double rest = fabs(x) > 40 ? 0 : quarter / (quarter + 0.25);
  return fabs(x) < 0x1p-28 ? x : copysign(fma(0.5, rest, 2 * quarter), x);
}
#else
#define clk_sinh sinh
#endif

//# clk_cosh : clk_quarter_expm1
#ifdef CLK_MATH
CLK_MATH double clk_cosh(double x) {
#pragma clang fp reassociate(off)
  const double quarter = clk_quarter_expm1(fabs(x)) + 0.25;
  return fma(2.0, quarter, 0.125 / quarter);
}
#else
#define clk_cosh cosh
#endif

//# clk_tanh : clk_quarter_expm1
#ifdef CLK_MATH
CLK_MATH double clk_tanh(double x) {
#pragma clang fp reassociate(off)
  const double quarter = clk_quarter_expm1(fabs(x) > 25 ? 50 : 2 * fabs(x));
  return fabs(x) < 0x1p-28 ? x : copysign(quarter / (quarter + 0.5), x);
}
#else
#define clk_tanh tanh
#endif

//# clk_erfc_tail : clk_exp_sum
#ifdef CLK_MATH
// erfc(x) for x >= 0. The polynomial is erfc(x) exp(x^2) (1 + 2x), up to where erfc is zero.
CLK_MATH double clk_erfc_tail(double x) {
#pragma clang fp reassociate(off)
  const double within = x > 28 ? 28 : x, u = (within - 4) / (within + 4), square = within * within;
  const double scaled = 1.2329951186255526 + u * (-0.13962111684056255 + u * (0.015379652102606133 +
      u * (0.06809705425470212 + u * (-0.10103906603558063 + u * (0.09373283499798463 +
      u * (-0.06633036582729279 + u * (0.03716751554242076 + u * (-0.016197733895959854 +
      u * (0.005031969952329153 + u * (-0.0007577743061693371 + u * (-0.00019925669640425623 +
      u * (0.00015062567141369432 + u * (-2.4398609353512906e-05 + u * (-1.1232086023404734e-05 +
      u * (5.706827475068264e-06 + u * (3.0994402010831546e-07 + u * (-8.187662562915786e-07 +
      u * (5.883230632914435e-08 + u * (1.0181247475149971e-07 + u * (-9.456271524915692e-09 +
      u * -8.906208663934622e-09))))))))))))))))))));
  return scaled / (1 + 2 * within) * clk_exp_sum(-square, fma(-within, within, square));
}
#endif

//# clk_erf : clk_erfc_tail
#ifdef CLK_MATH
CLK_MATH double clk_erf(double x) {
  const double z = x * x, far = 1 - clk_erfc_tail(fabs(x));  // erf(x) / x for |x| < 0.5
  const double near = 1.1283791670955126 + z * (-0.37612638903183476 + z * (0.11283791670925353 +
      z * (-0.026866170632887928 + z * (0.00522397737302147 + z * (-0.0008548297753674966 +
      z * (0.00012053335124353741 + z * (-1.4845849259707869e-05 +
      z * 1.4725865480556744e-06)))))));
  return fabs(x) < 0.5 ? x * near : copysign(far, x);
}
#else
#define clk_erf erf
#endif

//# clk_erfc : clk_erfc_tail
#ifdef CLK_MATH
CLK_MATH double clk_erfc(double x) {
  const double tail = fabs(x) < 0x1p-56 ? 1 : clk_erfc_tail(fabs(x));
  return x < 0 ? 2 - tail : tail;
}
#else
#define clk_erfc erfc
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

//# clk_log1p : clk_log_times
#ifdef CLK_MATH
CLK_MATH double clk_log1p(double x) {
#pragma clang fp reassociate(off)
  const double sum = 1 + x, lost = x > 1 ? 1 - (sum - x) : x - (sum - 1);
  double tail;
  const double head = clk_log_times(sum, 1, 0, &tail);
  return fabs(x) < 0x1p-54 ? x : head + (sum > 0 && sum < 0x1p60 ? tail + lost / sum : 0);
}
#else
#define clk_log1p log1p
#endif

//# clk_asinh : clk_log1p
#ifdef CLK_MATH
CLK_MATH double clk_asinh(double x) {
#pragma clang fp reassociate(off)
  const double size = fabs(x), near = size + size * size / (1 + sqrt(fma(size, size, 1.0)));
  return copysign(clk_log1p(size > 0x1p54 ? size : near) + (size > 0x1p54 ? M_LN2 : 0), x);
}
#else
#define clk_asinh asinh
#endif

//# clk_acosh : clk_log1p
#ifdef CLK_MATH
CLK_MATH double clk_acosh(double x) {
#pragma clang fp reassociate(off)
  const double near = (x - 1) + sqrt(fma(x, x, -1.0));
  return x < 1 ? NAN : clk_log1p(x > 0x1p54 ? x : near) + (x > 0x1p54 ? M_LN2 : 0);
}
#else
#define clk_acosh acosh
#endif

//# clk_atanh : clk_log1p
#ifdef CLK_MATH
CLK_MATH double clk_atanh(double x) {
#pragma clang fp reassociate(off)
  const double result = copysign(0.5 * clk_log1p(2 * fabs(x) / (1 - fabs(x))), x);
  return fabs(x) < 0x1p-28 ? x : result;
}
#else
#define clk_atanh atanh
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
