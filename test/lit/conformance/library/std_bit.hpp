// The <bit> functions count and rotate at the width of their argument, including for zero.
#include <bit>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  const std::uint32_t word = seed * 0x00204081u;
  const std::uint64_t wide = static_cast<std::uint64_t>(seed) << (seed % 50);
  const auto byte = static_cast<std::uint8_t>(seed);
  std::uint64_t h = std::popcount(word);
  h = h * 131 + std::countl_zero(wide) + 65 * std::countr_zero(wide);
  h = h * 131 + std::countl_one(byte) + 9 * std::countl_zero(byte);
  h = h * 131 + std::rotl(word, static_cast<int>(seed % 70) - 35);
  h = h * 131 + std::rotr(byte, 3);
  h = h * 131 + std::bit_ceil(seed % 1024) + std::bit_floor(wide) + std::has_single_bit(seed);
  return h * 131 + std::bit_cast<std::uint32_t>(static_cast<float>(seed));
}
