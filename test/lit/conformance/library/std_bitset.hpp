// std::bitset shifts, combines and counts across a word boundary.
#include <bitset>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  std::bitset<100> bits(seed * 0x9E3779B97F4A7C15ULL);
  bits <<= seed % 60;
  bits[seed % 100] = true;
  bits[99].flip();
  const std::bitset<100> mixed = (bits >> 7) ^ ~bits;
  const std::bitset<16> small(seed * 77);
  std::uint64_t h =
      mixed.count() * 8 + (bits & mixed).any() + 2 * mixed.all() + 4 * (bits == mixed);
  for (unsigned i = 0; i < 100; i += 3) h = h * 3 + mixed[i];
  return h * 131 + (~small).to_ulong();
}
