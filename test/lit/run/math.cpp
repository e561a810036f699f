// The functions of <cmath> agree with the host's, within OpenCL's limits.
// RUN: %{run-gcc} -ffp-contract=off
#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <numbers>
#include <type_traits>
#include <utility>

#include "expect.hpp"
#include "ulps.hpp"

namespace {

// The limit in ulps, and an expression of the reals x, y and z and the int n.
#define FUNCTIONS(F)                                    \
  F(4, std::sin(x))                                     \
  F(4, std::cos(x))                                     \
  F(5, std::tan(x))                                     \
  F(4, std::asin(x))                                    \
  F(4, std::acos(x))                                    \
  F(5, std::atan(x))                                    \
  F(6, std::atan2(x, y))                                \
  F(4, std::sinh(x))                                    \
  F(4, std::cosh(x))                                    \
  F(5, std::tanh(x))                                    \
  F(4, std::asinh(x))                                   \
  F(4, std::acosh(x))                                   \
  F(5, std::atanh(x))                                   \
  F(3, std::exp(x))                                     \
  F(3, std::exp2(x))                                    \
  F(3, power_of_ten(x))                                 \
  F(3, std::expm1(x))                                   \
  F(3, std::log(x))                                     \
  F(3, std::log2(x))                                    \
  F(3, std::log10(x))                                   \
  F(2, std::log1p(x))                                   \
  F(16, std::pow(x, y))                                 \
  F(3, std::sqrt(x))                                    \
  F(2, std::cbrt(x))                                    \
  F(4, std::hypot(x, y))                                \
  F(16, std::erf(x))                                    \
  F(16, std::erfc(x))                                   \
  F(16, std::tgamma(x))                                 \
  F(64, std::lgamma(x)) /* OpenCL sets no limit */      \
  F(4, sine_and_cosine(x).first)                        \
  F(4, sine_and_cosine(x).second)                       \
  F(0, std::hypot(x, y, z))                             \
  F(0, std::lerp(x, y, z))                              \
  F(0, std::fma(x, y, z))                               \
  F(0, std::abs(x))                                     \
  F(0, std::fabs(x))                                    \
  F(0, std::copysign(x, y))                             \
  F(0, std::fdim(x, y))                                 \
  F(0, std::fmin(x, y) + 0) /* either zero will do */   \
  F(0, std::fmax(x, y) + 0)                             \
  F(0, std::floor(x))                                   \
  F(0, std::ceil(x))                                    \
  F(0, std::trunc(x))                                   \
  F(0, std::round(x))                                   \
  F(0, std::rint(x))                                    \
  F(0, std::nearbyint(x))                               \
  F(0, std::fmod(x, y))                                 \
  F(0, std::remainder(x, y))                            \
  F(0, std::remquo(x, y, &n))                           \
  F(0, std::isnan(std::remquo(x, y, &n)) ? 0 : n % 8)   \
  F(0, std::modf(x, &y))                                \
  F(0, (std::modf(x, &y), y))                           \
  F(0, std::frexp(x, &n))                               \
  F(0, std::isfinite(std::frexp(x, &n)) ? n : 0)        \
  F(0, std::ldexp(x, n))                                \
  F(0, std::scalbn(x, n))                               \
  F(0, std::scalbln(x, n * 3L))                         \
  F(0, std::logb(x))                                    \
  F(0, std::ilogb(x))                                   \
  F(0, std::nextafter(x, y))                            \
  F(0, fits_long(x) ? std::lround(x) : 0)               \
  F(0, fits_long(x) ? std::llround(x) : 0)              \
  F(0, fits_long(x) ? std::lrint(x) : 0)                \
  F(0, fits_long(x) ? std::llrint(x) : 0)               \
  F(0, std::fpclassify(x))                              \
  F(0, std::isnan(x))                                   \
  F(0, std::isinf(x))                                   \
  F(0, std::isfinite(x))                                \
  F(0, std::isnormal(x))                                \
  F(0, std::signbit(x))                                 \
  F(0, std::isunordered(x, y))                          \
  F(0, std::isgreater(x, y))                            \
  F(0, std::isgreaterequal(x, y))                       \
  F(0, std::isless(x, y))                               \
  F(0, std::islessequal(x, y))                          \
  F(0, std::islessgreater(x, y))                        \
  F(0, n > 0 ? std::nan("") : std::nanf(""))            \
  /* Integer and mixed arguments make double. */        \
  F(16, std::pow(x, n))                                 \
  F(16, std::pow(n, x))                                 \
  F(1, std::pow(x, 2))                                  \
  F(6, std::atan2(n, x))                                \
  F(4, std::hypot(x, n))                                \
  F(3, std::log2(n))                                    \
  F(4, std::cos(n))                                     \
  F(0, std::sqrt(n))                                    \
  F(0, std::fmod(x, 0.3))                               \
  F(0, std::fmax(x, n) + 0)                             \
  F(0, std::fma(x, n, 0.1))                             \
  F(0, std::copysign(n, x))                             \
  F(0, std::floor(n) + std::isnan(n) + std::signbit(n)) \
  F(0, std::isless(x, n))

float power_of_ten(float x) { return exp10f(x); }
double power_of_ten(double x) { return exp10(x); }
long double power_of_ten(long double x) { return exp10l(x); }

template <class Real>
std::pair<Real, Real> sine_and_cosine(Real x) {
  std::pair<Real, Real> both;
  if constexpr (std::is_same_v<Real, float>) sincosf(x, &both.first, &both.second);
  if constexpr (std::is_same_v<Real, double>) sincos(x, &both.first, &both.second);
  if constexpr (std::is_same_v<Real, long double>) sincosl(x, &both.first, &both.second);
  return both;
}

template <class Real>
bool fits_long(Real x) {
  return std::abs(x) < 0x1p62f;
}

struct function {
  int limit;
  const char* text;
};
#define DESCRIBE(limit, expression) {limit, #expression},
constexpr function functions[] = {FUNCTIONS(DESCRIBE)};

template <class Real>
struct arguments {
  Real x, y, z;
  int n;
};

/// At least double, so that results of that type keep all their bits.
template <class Real>
std::common_type_t<Real, double> evaluate(int which, Real x, Real y, Real z, int n) {
  constexpr int first = __COUNTER__ + 1;
#define EVALUATE(limit, expression) \
  case __COUNTER__ - first:         \
    return expression;
  switch (which) { FUNCTIONS(EVALUATE) }
  return 0;
}

template <class Real>
std::vector<arguments<Real>> awkward_arguments() {
  using limits = std::numeric_limits<Real>;
  std::vector<Real> reals;
  // 0x1.f37c8ap+95 is the float nearest to a multiple of pi/2.
  for (const double size : std::initializer_list<double>{0,
                                                         limits::denorm_min(),
                                                         limits::min() / 3,
                                                         limits::min(),
                                                         1e-20,
                                                         3e-5,
                                                         0.1,
                                                         0.5,
                                                         1 - limits::epsilon() / 2,
                                                         1,
                                                         1.3,
                                                         std::numbers::pi / 2,
                                                         2,
                                                         2.5,
                                                         3,
                                                         7.7,
                                                         27.3,
                                                         88.6,
                                                         100.5,
                                                         709.5,
                                                         4e7,
                                                         1 / limits::epsilon() + 1,
                                                         3e17,
                                                         0x1.f37c8ap+95,
                                                         7e35,
                                                         limits::max(),
                                                         INFINITY,
                                                         NAN}) {
    reals.push_back(static_cast<Real>(size));
    reals.push_back(static_cast<Real>(-size));
  }
  const int integers[] = {0, 1, -1, 2, -3, 10, 127, -149, 300, -1074, 16777217, -2147483647 - 1, 5};
  std::vector<arguments<Real>> all;
  for (const Real x : reals) {
    for (const Real y : reals) {
      const std::size_t i = all.size();
      all.push_back({x, y, reals[i * 7 % 53], integers[i % std::size(integers)]});
    }
  }
  return all;
}

template <class Real>
void check() {
  const clk::buffer<arguments<Real>> inputs(awkward_arguments<Real>());
  const std::size_t count = inputs.size();
  const clk::buffer<double> results(std::size(functions) * count);
  clk::parallel_for(results.size(), [=](std::size_t i) {
    const auto [x, y, z, n] = inputs[i % count];
    results[i] = evaluate(static_cast<int>(i / count), x, y, z, n);
  });

  for (int which = 0; const auto& [limit, text] : functions) {
    int wrong = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto [x, y, z, n] = inputs[i];
      const double found = results[which * count + i];
      const long double exact =
          limit == 0 ? evaluate(which, x, y, z, n) : evaluate<long double>(which, x, y, z, n);
      const double error =
          limit == 0 ? ulps(found, exact, exact) : ulps(static_cast<Real>(found), exact, exact);
      if (error <= limit || ++wrong > 3) continue;
      std::printf("%s of %zu bytes is %.17g, not %.17Lg, for x = %.17g, y = %g, z = %g, n = %d\n",
                  text, sizeof x, found, exact, x, y, z, n);
    }
    expect(wrong == 0);
    ++which;
  }
}

/// Results that people rely on being exact, and the C names of the float functions.
void check_round_numbers() {
  const clk::buffer<float> in{0, 1, 2, 3, 8, 1000};
  const clk::buffer<float> out(12);
  clk::parallel_for(1, [=](int) {
    const float results[] = {sinf(in[0]),   cosf(in[0]),        expf(in[0]),  logf(in[1]),
                             exp2f(in[3]),  log2f(in[4]),       erff(in[0]),  fabsf(-in[2]),
                             log10f(in[1]), powf(in[2], in[3]), tanhf(in[5]), floorf(in[5] / 3)};
    std::ranges::copy(results, &out[0]);
  });
  expect_values(out, {0, 1, 1, 0, 8, 3, 0, 2, 0, 8, 1, 333});
}

}  // namespace

int main() {
  check<float>();
  check<double>();
  check_round_numbers();
  return failures != 0;
}
