// Literals keep their precision, and NaN, infinity and negative zero compare as IEEE 754 says.
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

inline std::uint64_t run(std::uint32_t seed) {
  const float inf = std::numeric_limits<float>::infinity();
  const float values[] = {0.0f, -0.0f, 0.1f, -0x1.8p3f, 3.4028235e38f, inf, -inf, NAN};
  const float a = values[seed % 8];
  const float b = values[seed / 8 % 8];
  const float product = a * b;
  std::uint64_t h = (a < b) + 2 * (a == b) + 4 * (a != b) + 8 * !(a >= b);
  h = h * 131 + std::isnan(a + b) + 2 * std::isinf(a + b) + 4 * std::isfinite(a - b);
  h = h * 131 + (std::isnan(product) ? 7u : std::bit_cast<std::uint32_t>(product));
  h = h * 131 + (!std::isnan(a) && std::signbit(-a));
  const float n = static_cast<float>(seed);
  h = h * 131 + std::bit_cast<std::uint32_t>(n * 0.1f);
  h = h * 131 + std::bit_cast<std::uint32_t>(static_cast<float>(n * 0.1));
  return h * 131 + std::bit_cast<std::uint64_t>(n + 0.30000000000000004);
}
