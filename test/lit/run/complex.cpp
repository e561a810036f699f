// std::complex agrees with the host's, on branch cuts, infinities and NaNs too.
// RUN: %{run-gcc} -ffp-contract=off
#include <complex>
#include <limits>

#include "expect.hpp"
#include "ulps.hpp"

namespace {

/// Which arguments an expression is tried on.
enum class domain {
  any,
  beyond_host,  // any, though the host overflows on the way unless it works in long double
  moderate,     // where the formula that libstdc++ or the C library uses is accurate
};

// Expressions of the complex z and w.
#define FUNCTIONS(F)                              \
  F(any, z + w)                                   \
  F(any, z - w.real())                            \
  F(any, std::conj(-z))                           \
  F(any, std::proj(z))                            \
  F(any, std::abs(z))                             \
  F(any, std::arg(z))                             \
  F(any, std::sqrt(z))                            \
  F(any, std::exp(z))                             \
  F(any, std::log(z))                             \
  F(any, std::log10(z))                           \
  F(any, std::sin(z))                             \
  F(any, std::cos(z))                             \
  F(any, std::tan(z))                             \
  F(any, std::sinh(z))                            \
  F(any, std::cosh(z))                            \
  F(any, std::tanh(z))                            \
  F(any, std::asin(z))                            \
  F(any, std::acos(z))                            \
  F(any, std::atan(z))                            \
  F(any, std::asinh(z))                           \
  F(any, std::acosh(z))                           \
  F(any, std::atanh(z))                           \
  F(any, canonical(z* w))                         \
  F(beyond_host, canonical(z / w))                \
  F(any, z == w)                                  \
  F(moderate, std::norm(z))                       \
  F(moderate, std::polar(std::abs(z), w.imag()))  \
  F(moderate, std::pow(z, w))                     \
  F(moderate, std::pow(z, w.real()))              \
  F(moderate, std::pow(std::abs(z), w))           \
  F(moderate, std::pow(z, static_cast<Real>(-3))) \
  F(moderate, canonical(w.real() / z))

/// For products and quotients, C knows one infinity and leaves the signs of zeros open.
template <class Real>
std::complex<Real> canonical(std::complex<Real> z) {
  return std::isinf(z.real()) || std::isinf(z.imag()) ? INFINITY : z + std::complex<Real>();
}

struct function {
  domain arguments;
  const char* text;
};
#define DESCRIBE(arguments, expression) {domain::arguments, #expression},
constexpr function functions[] = {FUNCTIONS(DESCRIBE)};

template <class Real>
std::complex<Real> evaluate(int which, std::complex<Real> z, std::complex<Real> w) {
  constexpr int first = __COUNTER__ + 1;
#define EVALUATE(arguments, expression) \
  case __COUNTER__ - first:             \
    return expression;
  switch (which) { FUNCTIONS(EVALUATE) }
  return 0;
}

template <class Real>
std::vector<std::complex<Real>> awkward_numbers() {
  using limits = std::numeric_limits<Real>;
  std::vector<Real> parts;
  for (const double size :
       std::initializer_list<double>{0, 3 * limits::denorm_min(), 1e-30, 1e-4, 0.6, 0.8, 1, 1.7, 20,
                                     89.5, 710.5, 3e9, limits::max(), INFINITY, NAN}) {
    parts.push_back(static_cast<Real>(size));
    parts.push_back(static_cast<Real>(-size));
  }
  std::vector<std::complex<Real>> all;
  for (const Real x : parts) {
    for (const Real y : parts) all.emplace_back(x, y);
  }
  return all;
}

template <class Real>
bool is_moderate(std::complex<Real> z) {
  return std::abs(z) > 0.5 && std::abs(z) < 3;
}

/// Elsewhere the library's own assertions may fail.
template <class Real>
bool is_within(domain arguments, std::complex<Real> z, std::complex<Real> w) {
  return arguments != domain::moderate || (is_moderate(z) && is_moderate(w));
}

/// Errors are measured against the larger part.
template <class Real>
bool agrees(std::complex<Real> found, std::complex<Real> exact, bool has_signs) {
  const auto finite = [](Real x) { return std::isfinite(x) ? std::abs(x) : 0; };
  const Real scale = std::max(finite(exact.real()), finite(exact.imag()));
  const auto is_close = [&](Real a, Real b) {
    return (has_signs ? ulps(a, b, scale) : ulps(std::abs(a), std::abs(b), scale)) <= 16;
  };
  return is_close(found.real(), exact.real()) && is_close(found.imag(), exact.imag());
}

template <class Real>
void check() {
  using complex = std::complex<Real>;
  std::vector<std::pair<complex, complex>> pairs;
  const std::vector<complex> numbers = awkward_numbers<Real>();
  for (const complex z : numbers) {
    for (int k = 0; k < 8; ++k) pairs.emplace_back(z, numbers[pairs.size() * 37 % 899]);
  }
  const clk::buffer<std::pair<complex, complex>> inputs(pairs);
  const std::size_t count = inputs.size();
  const clk::buffer<complex> results(std::size(functions) * count);
  clk::parallel_for(results.size(), [=](std::size_t i) {
    const auto [z, w] = inputs[i % count];
    const auto which = static_cast<int>(i / count);
    if (is_within(functions[which].arguments, z, w)) results[i] = evaluate(which, z, w);
  });

  for (int which = 0; const auto& [arguments, text] : functions) {
    int tried = 0, wrong = 0;
    for (std::size_t i = 0; i < count; ++i) {
      const auto [z, w] = pairs[i];
      if (!is_within(arguments, z, w)) continue;
      ++tried;
      const complex found = results[which * count + i];
      const complex exact = arguments == domain::beyond_host
                                ? canonical(complex(evaluate<long double>(which, z, w)))
                                : evaluate(which, z, w);
      // C leaves signs open where a NaN goes in or comes out.
      const bool has_signs = z == z && exact == exact;
      if (agrees(found, exact, has_signs) || ++wrong > 3) continue;
      std::printf("%s of %zu bytes is (%.9g, %.9g), not (%.9g, %.9g), for (%g, %g) and (%g, %g)\n",
                  text, sizeof(Real), found.real(), found.imag(), exact.real(), exact.imag(),
                  z.real(), z.imag(), w.real(), w.imag());
    }
    expect(tried > 0 && wrong == 0);
    ++which;
  }
}

}  // namespace

int main() {
  check<float>();
  check<double>();
  return failures != 0;
}
