// XXH32 and XXH64 hash local buffers of every length class.
#define XXH_INLINE_ALL
#include <xxhash.h>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  unsigned char buffer[80];
  for (unsigned i = 0; i < sizeof buffer; ++i) buffer[i] = static_cast<unsigned char>(seed + i * i);
  const unsigned length = seed % 81;
  const std::uint64_t narrow = XXH32(buffer, length, seed);
  const std::uint64_t wide = XXH64(buffer, length, narrow);
  return wide * 131 + narrow;
}
