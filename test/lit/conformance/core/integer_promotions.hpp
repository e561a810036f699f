// Narrow operands widen to int before arithmetic and wrap only when stored back.
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  std::uint8_t a = static_cast<std::uint8_t>(seed * 37 + 200);
  std::int8_t b = static_cast<std::int8_t>(seed * 11 + 100);
  std::uint16_t c = static_cast<std::uint16_t>(seed * 977);
  std::int16_t d = static_cast<std::int16_t>(seed * 4099);
  std::uint64_t h = 0;
  h = h * 131 + (a + a);
  h = h * 131 + ~a;
  h = h * 131 + -c;
  h = h * 131 + (a << 12);
  h = h * 131 + (b * d);
  h = h * 131 + (a - c < 0);
  h = h * 131 + (b + 1u);
  a += 200;
  b *= 3;
  c -= 60000;
  d >>= 3;
  ++a;
  b--;
  return (((h * 131 + a) * 131 + b) * 131 + c) * 131 + d + sizeof(a + b);
}
