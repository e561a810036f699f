// break and continue bind to the innermost for, while, do or range-for loop.
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t h = 1;
  for (unsigned i = 0, j = seed % 17 + 3; i < j; ++i, --j) {
    if ((i + seed) % 3 == 0) continue;
    for (unsigned k = 0;; ++k) {
      if (k * k > i + j) break;
      h = h * 31 + k + i;
    }
  }
  unsigned rest = seed;
  while (unsigned digit = rest % 10) {
    h = h * 31 + digit;
    rest /= 10;
  }
  int n = static_cast<int>(seed % 7);
  do {
    if (n % 2) continue;
    h = h * 31 + n;
  } while (--n > 0);
  unsigned values[] = {seed, seed / 3, seed % 11};
  for (unsigned& v : values) v += 5;
  for (unsigned v : values) h = h * 31 + v;
  return h;
}
