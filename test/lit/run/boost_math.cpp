// Boost.Math with its default policy, which on the host computes in `long double`.
// RUN: %{run-gcc} | FileCheck %s
#include <boost/math/distributions/arcsine.hpp>
#include <boost/math/distributions/chi_squared.hpp>
#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/jacobi_elliptic.hpp>
#include <boost/math/special_functions/legendre.hpp>
#include <boost/math/special_functions/next.hpp>
#include <boost/math/special_functions/polygamma.hpp>
#include <boost/math/special_functions/zeta.hpp>
#include <cmath>

#include "expect.hpp"

namespace math = boost::math;

namespace {

/// `function` gets arguments between 0 and 1.
template <class Function>
void expect_near_host(Function function, int line = __builtin_LINE()) {
  constexpr int count = 200;
  clk::buffer<double> results(count);
  clk::parallel_for(count, [=](int i) { results[i] = function((i + 0.5) / count); });
  for (int i = 0; i < count; ++i) {
    const double wanted = function((i + 0.5) / count);
    expect(std::abs(results[i] - wanted) <= 1e-12 * std::abs(wanted), line);
  }
}

}  // namespace

int main() {
  expect_as_on_host(
      171, [](unsigned i) { return math::factorial<double>(i) + math::float_next(i * 1e-310); });
  // Negative arguments recurse, and zeta does so into tgamma.
  expect_near_host([](double x) { return math::tgamma(60 * x - 40.01) * math::erf(4 * x - 2); });
  expect_near_host([](double x) { return math::zeta(40 * x - 19.13); });
  expect_near_host([](double x) { return math::beta(9 * x, 2.5) + math::cyl_bessel_j(1.5, x); });
  expect_near_host([](double x) { return math::jacobi_sn(x, 1.0) + math::legendre_p(-4, -2, x); });
  expect_near_host([](double x) {
    const int step = static_cast<int>(x * 200);
    return math::polygamma(2 + step % 8 * 5, step * 0.1875 - 20.03125);
  });
  const math::normal heights(170, 8);
  expect_near_host([heights](double x) { return quantile(heights, x) + pdf(heights, 200 * x); });
  expect_near_host(
      [](double x) { return cdf(math::chi_squared(5), 20 * x) + pdf(math::arcsine(0, 1 + x), x); });

  clk::buffer<double> out(3);
  // CHECK: boost_math.cpp:[[@LINE+2]]: the kernel threw 'std::domain_error': {{.*}}work-item 2
  print_error(
      [&] { clk::parallel_for(3, [=](int i) { out[i] = quantile(heights, 0.1 + i / 2); }); });
  return failures;
}
