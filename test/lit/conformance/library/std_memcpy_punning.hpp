// memcpy, memmove and memset work on the bytes of objects of any type.
#include <cstdint>
#include <cstring>

struct Halves {
  std::uint32_t low, high;
};

inline std::uint64_t run(std::uint32_t seed) {
  const double real = seed / 3.0;
  Halves halves;
  std::memcpy(&halves, &real, sizeof halves);
  unsigned char bytes[16];
  std::memset(bytes, static_cast<int>(seed % 256), sizeof bytes);
  std::memcpy(bytes + seed % 5, &halves, sizeof halves);
  std::memmove(bytes + 2, bytes, 10);
  std::uint64_t word;
  std::memcpy(&word, bytes + 3, sizeof word);
  return (word * 131 + halves.high) * 2 + (std::memcmp(bytes, bytes + 8, 4) < 0);
}
