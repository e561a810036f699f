// std::numeric_limits and std::numbers give exact constants for each type.
#include <bit>
#include <cstdint>
#include <limits>
#include <numbers>

template <class T>
std::int64_t saturate(std::int64_t v) {
  using Limits = std::numeric_limits<T>;
  return v < Limits::min() ? Limits::min() : v > Limits::max() ? Limits::max() : v;
}

inline std::uint64_t run(std::uint32_t seed) {
  const std::int64_t v = static_cast<std::int64_t>(seed) - 512;
  std::uint64_t h = saturate<char>(v);
  h = h * 131 + saturate<std::uint16_t>(v * 200);
  h = h * 131 + saturate<int>(v * 9'000'000);
  h = h * 131 + std::bit_cast<std::uint32_t>(1 + static_cast<float>(seed) *
                                                     std::numeric_limits<float>::epsilon());
  h = h * 131 + std::bit_cast<std::uint32_t>(std::numbers::pi_v<float> * static_cast<float>(seed));
  return h * 131 + std::bit_cast<std::uint64_t>(std::numbers::e * seed / std::numbers::sqrt2);
}
