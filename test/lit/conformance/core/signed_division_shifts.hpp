// Division truncates toward zero, right shifts keep the sign, and std::abs stays signed.
#include <cstdint>
#include <cstdlib>

inline std::uint64_t run(std::uint32_t seed) {
  const int n = static_cast<int>(seed % 1024) * 7 - 3500;
  const int divisors[] = {-16, -7, -1, 2, 3, 8};
  std::uint64_t h = 0;
  for (int i = 0; i < 6; ++i) {
    h = h * 131 + n / divisors[i];
    h = h * 131 + n % divisors[i];
  }
  h = h * 131 + n / 4 + (n >> 2) * 3;
  h = h * 131 + (n << (seed % 32));
  h = h * 131 + (static_cast<unsigned>(n) >> (seed % 32));
  h = h * 131 + n / 3u;
  h = h * 131 + (std::abs(n) - 2000) / 3;
  return h * 131 + (std::abs(n) - 1000 < 0);
}
