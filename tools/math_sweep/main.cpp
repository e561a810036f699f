// Reads the prelude's math functions from stdin, and prints the worst error of each in ulps. Those
// of one float get every argument; the others get random ones.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <iterator>
#include <limits>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr std::size_t batch = 1 << 20;

struct mode {
  const char* pragma;
  const char* options;
  bool is_relaxed;  // so that only normal numbers count
};
constexpr mode modes[] = {{"#pragma OPENCL FP_CONTRACT ON\n", "", false},
                          {"#pragma OPENCL FP_CONTRACT OFF\n", "", false},
                          {"", "-cl-fast-relaxed-math", true}};

/// A wrong NaN, infinity or sign of zero is infinitely far off.
template <class Real, class Wide>
double ulps(Real found, Wide exact) {
  using limits = std::numeric_limits<Real>;
  const auto rounded = static_cast<Real>(exact);
  if (std::isnan(rounded) && std::isnan(found)) return 0;
  if (std::isnan(rounded) || std::isnan(found) || std::signbit(found) != std::signbit(rounded))
    return INFINITY;
  if (std::isinf(rounded) || exact == 0) return found == rounded ? 0 : INFINITY;
  const int power = std::max(std::ilogb(exact), limits::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(found - exact), limits::digits - 1 - power));
}

/// One function, built in each mode, and its worst errors so far.
template <class Real>
class trial {
 public:
  trial(const std::string& prelude, const std::string& call) : call_(call) {
    const std::string source =
        prelude + "typedef " + (sizeof(Real) == 4 ? "float" : "double") + " real;\n" +
        "kernel void run(global const real* restrict xs, global const real* restrict ys,\n"
        "                global real* restrict results, int count) {\n"
        "  for (int i = 0; i < count; ++i) {\n"
        "    const real x = xs[i], y = ys[i];\n"
        "    results[i] = clk_" +
        call + ";\n  }\n}\n";
    for (const mode& next : modes) {
      const cl::Program program(context_, next.pragma + source);
      program.build((std::string("-cl-std=CL1.2 -w -DCLK_CPU ") + next.options).c_str());
      builds.push_back({cl::Kernel(program, "run"), next.is_relaxed});
    }
  }

  void run() {
    const auto wrap = [&](std::vector<Real>& values) {
      return cl::Buffer(context_, CL_MEM_USE_HOST_PTR, batch * sizeof(Real), values.data());
    };
    const cl::Buffer first = wrap(xs), second = wrap(ys);
    for (build& next : builds) {
      const cl::Buffer out = wrap(next.results);
      cl::KernelFunctor<cl::Buffer, cl::Buffer, cl::Buffer, int>(next.kernel)(
          cl::EnqueueArgs(queue_, 1, 1), first, second, out, batch);
      queue_.enqueueReadBuffer(out, CL_TRUE, 0, batch * sizeof(Real), next.results.data());
    }
  }

  template <class Wide>
  void compare(std::size_t i, Wide exact) {
    const bool is_ordinary =
        std::isnormal(xs[i]) && std::isnormal(ys[i]) && std::isnormal(static_cast<Real>(exact));
    for (build& next : builds) {
      if (next.is_relaxed && !is_ordinary) continue;
      // Most errors are plainly below the worst, which is quicker to see than to measure.
      const Wide harmless = std::abs(exact) * std::numeric_limits<Real>::epsilon() / 2 * next.worst;
      if (is_ordinary && std::abs(next.results[i] - exact) < harmless) continue;
      const double error = ulps(next.results[i], exact);
      if (error <= next.worst) continue;
      next.worst = error;
      next.worst_x = xs[i];
    }
  }

  bool report(double limit) const {
    std::printf("| %s | %g |", call_.c_str(), limit);
    for (const build& next : builds) {
      std::printf(" %.2f", next.worst);
      if (next.worst > limit) std::printf(" at x = %a", next.worst_x);
      std::printf(" |");
    }
    std::printf("\n");
    std::fflush(stdout);
    return std::ranges::all_of(builds, [&](const build& next) { return next.worst <= limit; });
  }

  struct build {
    cl::Kernel kernel;
    bool is_relaxed;
    std::vector<Real> results = std::vector<Real>(batch);
    double worst = 0.5;
    double worst_x = 0;
  };
  std::vector<Real> xs = std::vector<Real>(batch), ys = std::vector<Real>(batch, 1);
  std::vector<build> builds;

 private:
  std::string call_;
  cl::Context context_{CL_DEVICE_TYPE_CPU};
  cl::CommandQueue queue_{context_};
};

// The exact functions are too slow to ask about every float. So runs of neighbouring floats are
// screened with a quick estimate, and only results that differ from it get the exact comparison.
constexpr int run_length = 256;
using estimates = std::array<double, run_length>;
using function = double (*)(double);

/// The parabola through three exact values.
estimates interpolate(const float* xs, function exact) {
  constexpr int half = run_length / 2, last = run_length - 1;
  const double start = exact(xs[0]), middle = exact(xs[half]), end = exact(xs[last]);
  estimates values;
  if (start == end || (std::isnan(start) && std::isnan(end))) {
    values.fill(start);
    return values;
  }
  const double slope = (middle - start) / half;
  const double bend = ((end - start) / last - slope) / (last - half);
  for (int i = 0; i < run_length; ++i) values[i] = start + i * (slope + (i - half) * bend);
  values[0] = start;  // a domain may end here, and make the rest NaN
  return values;
}

/// For a wave such as sin or cos: wave(x + d) = wave(x) cos(d) + slope(x) sin(d).
estimates rotate(const float* xs, double wave, double slope) {
  static estimates sines, cosines;
  static double known_step = 0;
  if (const double step = double{xs[1]} - xs[0]; step != known_step && !std::isnan(step)) {
    known_step = step;
    for (int i = 0; i < run_length; ++i) sincos(i * step, &sines[i], &cosines[i]);
  }
  estimates values;
  for (int i = 0; i < run_length; ++i) values[i] = wave * cosines[i] + slope * sines[i];
  return values;
}

estimates estimate(const float* xs, const std::string& name, function exact) {
  if (name != "sinf" && name != "cosf" && name != "tanf") return interpolate(xs, exact);
  double sine = 0, cosine = 0;
  sincos(xs[0], &sine, &cosine);
  if (name == "cosf") return rotate(xs, cosine, -sine);
  estimates values = rotate(xs, sine, cosine);
  if (name == "tanf") {
    const estimates divisors = rotate(xs, cosine, -sine);
    for (int i = 0; i < run_length; ++i) values[i] /= divisors[i];
  }
  return values;
}

void check_run(trial<float>& test, std::size_t first, const estimates& values, function exact) {
  std::array<float, run_length> rounded, remainders, units;
  for (int i = 0; i < run_length; ++i) {
    rounded[i] = static_cast<float>(values[i]);
    remainders[i] = static_cast<float>(values[i] - rounded[i]);
    units[i] =
        std::bit_cast<float>(std::bit_cast<std::uint32_t>(rounded[i]) & 0x7f800000) * 0x1p-23f;
  }
  for (const auto& build : test.builds) {
    if (build.is_relaxed && !std::isnormal(test.xs[first])) continue;
    const auto is_doubtful = [&, results = &build.results[first], is_relaxed = build.is_relaxed,
                              worst = static_cast<float>(build.worst)](int i) {
      const bool is_same =
          std::bit_cast<std::uint32_t>(results[i]) == std::bit_cast<std::uint32_t>(rounded[i]);
      const bool is_close = std::abs(results[i] - rounded[i] - remainders[i]) < worst * units[i];
      const bool is_special = (units[i] == 0) | (units[i] == INFINITY);
      return !(is_same | is_close | (std::isnan(results[i]) & std::isnan(rounded[i])) |
               (is_relaxed & is_special));
    };
    int doubts = 0;
    for (int i = 0; i < run_length; ++i) doubts += is_doubtful(i);
    for (int i = 0; doubts != 0 && i < run_length; ++i) {
      if (is_doubtful(i)) test.compare(first + i, exact(test.xs[first + i]));
    }
  }
}

bool sweep(const std::string& prelude, const std::string& name, function exact, double limit) {
  trial<float> test(prelude, name + "(x)");
  for (std::uint64_t first = 0; first < std::uint64_t{1} << 32; first += batch) {
    for (std::size_t i = 0; i < batch; ++i)
      test.xs[i] = std::bit_cast<float>(static_cast<std::uint32_t>(first + i));
    test.run();
    for (std::size_t i = 0; i < batch; i += run_length)
      check_run(test, i, estimate(&test.xs[i], name, exact), exact);
  }
  return test.report(limit);
}

/// Of any size, of everyday size, near 1, or near a multiple of pi/2.
template <class Real>
Real random_argument(std::mt19937_64& random) {
  using limits = std::numeric_limits<Real>;
  const Real fraction = std::uniform_real_distribution<Real>(-1, 1)(random);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  switch (random() % 4) {
    case 0:
      return std::ldexp(fraction,
                        between(limits::min_exponent - limits::digits, limits::max_exponent));
    case 1:
      return std::ldexp(fraction, between(-4, 12));
    case 2:
      return 1 + std::ldexp(fraction, -between(0, limits::digits));
    default:
      return static_cast<Real>(between(1, 1 << between(1, 30)) * M_PI_2);
  }
}

template <class Real, class Exact>
bool sample(const std::string& prelude, const std::string& call, Exact exact, double limit) {
  trial<Real> test(prelude, call);
  std::mt19937_64 random;
  for (int round = 0; round < 4; ++round) {
    for (std::size_t i = 0; i < batch; ++i) {
      test.xs[i] = random_argument<Real>(random);
      // Every other y takes pow(x, y) anywhere in its range, which magnifies errors most.
      const Real power = std::uniform_real_distribution<Real>(-1, 1)(random) *
                         std::numeric_limits<Real>::max_exponent;
      test.ys[i] =
          i % 2 == 0 ? random_argument<Real>(random) : power / std::log2(std::abs(test.xs[i]));
    }
    test.run();
    for (std::size_t i = 0; i < batch; ++i) test.compare(i, exact(test.xs[i], test.ys[i]));
  }
  return test.report(limit);
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string prelude(std::istreambuf_iterator<char>(std::cin), {});
  const auto is_wanted = [&](const std::string& name) {
    return argc == 1 || std::find(argv + 1, argv + argc, name) != argv + argc;
  };
  bool passed = true;
  std::printf("| function | limit | contraction | none | relaxed |\n");

#define SWEEP(name, limit) \
  if (is_wanted(#name "f")) passed &= sweep(prelude, #name "f", ::name, limit)
#define SAMPLE(Real, name, exact, arguments, limit) \
  if (is_wanted(#name))                             \
  passed &= sample<Real>(                           \
      prelude, #name #arguments,                    \
      [](long double x, [[maybe_unused]] long double y) { return std::exact arguments; }, limit)
  SWEEP(sin, 4);
  SWEEP(cos, 4);
  SWEEP(tan, 5);
  SWEEP(asin, 4);
  SWEEP(acos, 4);
  SWEEP(atan, 5);
  SWEEP(exp, 3);
  SWEEP(exp2, 3);
  SWEEP(exp10, 3);
  SWEEP(expm1, 3);
  SWEEP(sinh, 4);
  SWEEP(cosh, 4);
  SWEEP(tanh, 5);
  SWEEP(erf, 16);
  SWEEP(erfc, 16);
  SWEEP(log, 3);
  SWEEP(log2, 3);
  SWEEP(log10, 3);
  SWEEP(log1p, 2);
  SWEEP(asinh, 4);
  SWEEP(acosh, 4);
  SWEEP(atanh, 5);
  SWEEP(cbrt, 2);
  SAMPLE(float, powf, pow, (x, y), 16);
  SAMPLE(float, atan2f, atan2, (x, y), 6);
  SAMPLE(float, hypotf, hypot, (x, y), 4);
  SAMPLE(float, fmodf, fmod, (x, y), 0.5);  // exact, since the true rest is a float
  SAMPLE(double, sin, sin, (x), 4);
  SAMPLE(double, cos, cos, (x), 4);
  SAMPLE(double, exp, exp, (x), 3);
  SAMPLE(double, log, log, (x), 3);
  SAMPLE(double, log2, log2, (x), 3);
  SAMPLE(double, log10, log10, (x), 3);
  SAMPLE(double, tan, tan, (x), 5);
  SAMPLE(double, asin, asin, (x), 4);
  SAMPLE(double, acos, acos, (x), 4);
  SAMPLE(double, atan, atan, (x), 5);
  SAMPLE(double, atan2, atan2, (x, y), 6);
  SAMPLE(double, hypot, hypot, (x, y), 4);
  SAMPLE(double, cbrt, cbrt, (x), 2);
  SAMPLE(double, exp2, exp2, (x), 3);
  SAMPLE(double, expm1, expm1, (x), 3);
  SAMPLE(double, sinh, sinh, (x), 4);
  SAMPLE(double, cosh, cosh, (x), 4);
  SAMPLE(double, tanh, tanh, (x), 5);
  SAMPLE(double, erf, erf, (x), 16);
  SAMPLE(double, erfc, erfc, (x), 16);
  SAMPLE(double, log1p, log1p, (x), 2);
  SAMPLE(double, asinh, asinh, (x), 4);
  SAMPLE(double, acosh, acosh, (x), 4);
  SAMPLE(double, atanh, atanh, (x), 5);
  SAMPLE(double, pow, pow, (x, y), 16);
  return passed ? 0 : 1;
} catch (const cl::Error& error) {
  std::fprintf(stderr, "%s failed with %d\n", error.what(), error.err());
  return 1;
}
