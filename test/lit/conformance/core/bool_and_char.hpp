// Conversion to bool tests the whole value, and plain char is a signed type of its own.
#include <cstdint>

inline int kind(char) { return 1; }
inline int kind(signed char) { return 2; }
inline int kind(unsigned char) { return 3; }

inline std::uint64_t run(std::uint32_t seed) {
  const bool from_int = seed & 0x300;
  const bool from_wide = static_cast<std::uint64_t>(seed % 3) << 40;
  const bool from_float = static_cast<float>(seed % 4) / 8;
  bool sticky = seed & 1;
  sticky += 2 * (seed & 2);
  bool flags[3] = {from_int, !from_wide, from_float};
  flags[seed % 3] ^= true;
  const char c = static_cast<char>(seed * 7);
  std::uint64_t h = from_int + from_wide + from_float;
  h = h * 131 + sticky - flags[0] + flags[1] * 4 + flags[2] * 8;
  h = h * 131 + c;
  h = h * 131 + static_cast<unsigned char>(c);
  h = h * 131 + (c < 0) + 2 * (c > '\xF0') + 4 * (c >= 'a');
  return h * 131 + kind(c) + 4 * kind(static_cast<std::int8_t>(c)) + sizeof(flags) + sizeof('a');
}
