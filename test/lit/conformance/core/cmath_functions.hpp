// Exact <cmath> functions match bit for bit; transcendental ones satisfy their identities.
#include <bit>
#include <cmath>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  const float f = static_cast<float>(seed % 1024) / 8 - 64;
  const double d = (seed % 1024 + 1) / 97.0;
  std::uint64_t h = std::bit_cast<std::uint32_t>(std::sqrt(std::fabs(f)) / 3 + f * 0.1f);
  h = h * 131 + std::bit_cast<std::uint64_t>(std::sqrt(d) * d - d / 7);
  h = h * 131 + static_cast<int>(std::floor(f)) + 3 * static_cast<int>(std::ceil(f));
  h = h * 131 + static_cast<int>(std::round(f)) + 3 * static_cast<int>(std::trunc(f));
  h = h * 131 + static_cast<int>(std::fmod(f, 2.5f) * 8);
  h = h * 131 + static_cast<int>(std::fmax(f, -3.0f) * 8 + std::fmin(f, 5.0f) * 16);
  const float s = std::sin(f);
  const float c = std::cos(f);
  h = h * 2 + (std::fabs(s * s + c * c - 1) < 1e-5f);
  h = h * 2 + (std::fabs(std::sin(2 * f) - 2 * s * c) < 1e-5f);
  h = h * 2 + (std::fabs(std::log(std::exp(d)) - d) < 1e-12);
  h = h * 2 + (std::fabs(std::pow(d, 3.0) - d * d * d) < 1e-10);
  return h * 2 + (std::fabs(std::tan(std::atan2(d, 4.0)) - d / 4) < 1e-12);
}
