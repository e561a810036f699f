// The <numeric> algorithms accumulate, scan and combine local ranges.
#include <cstdint>
#include <functional>
#include <numeric>

inline std::uint64_t run(std::uint32_t seed) {
  const int n = static_cast<int>(seed % 1024);
  int values[6];
  int sums[6];
  int gaps[6];
  std::iota(values, values + 6, n - 500);
  std::partial_sum(values, values + 6, sums);
  std::adjacent_difference(sums, sums + 6, gaps, std::bit_xor<>{});
  const auto fold = [](std::uint64_t a, int v) { return a * 31 + v; };
  std::uint64_t h = std::accumulate(gaps, gaps + 6, std::uint64_t{0}, fold);
  h = h * 131 + std::inner_product(values, values + 6, sums, 0LL);
  h = h * 131 + std::gcd(n, 360) + std::lcm(n % 30, 12);
  return h * 131 + std::midpoint(n, -7);
}
