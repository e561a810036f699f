// Cases fall through, default may sit in the middle, and continue reaches the enclosing loop.
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t h = seed;
  for (unsigned i = 0; i < 8; ++i) {
    switch (int op = static_cast<int>((seed >> i) % 8) - 2; op) {
      case -2:
        h += 11;
        [[fallthrough]];
      case -1:
        h *= 3;
        break;
      default:
        h ^= op * 64;
        [[fallthrough]];
      case 0:
      case 1: {
        const unsigned bonus = i * i;
        h += bonus;
        break;
      }
      case 4:
        continue;
    }
    h = h * 31 + i;
  }
  return h;
}
