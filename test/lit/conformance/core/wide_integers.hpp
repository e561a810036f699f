// long and long long are distinct 64-bit types, and literals take the type their value needs.
#include <cstdint>
#include <cstdlib>

inline int tag(long) { return 1; }
inline int tag(long long) { return 2; }
inline int tag(unsigned) { return 3; }

inline std::uint64_t run(std::uint32_t seed) {
  unsigned long long u = (seed + 1ULL) * 0x9E37'79B9'7F4A'7C15ULL;
  long long s = static_cast<long long>(u) / 4;
  long l = static_cast<long>(seed) * -5'000'000'011L;
  std::uint64_t h = u / 1'000'000'007ULL + u % 4'294'967'311ULL;
  h = h * 131 + std::abs(s);
  h = h * 131 + std::abs(l) % 1000;
  h = h * 131 + (s >> 41) + (u >> 41);
  h = h * 131 + (1LL << (seed % 63));
  h = h * 131 + static_cast<int>(u);
  h = h * 131 + (seed * 0xF000'0001u) + (seed * 4'026'531'841);
  h = h * 131 + tag(s) * 100 + tag(2147483648) * 10 + tag(0x80000000);
  return h * 131 + sizeof(long long) + (s < l);
}
