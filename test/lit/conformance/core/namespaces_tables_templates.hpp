// Equal names in different namespaces stay apart, as do constexpr tables and template instances.
#include <cstdint>

namespace primes {
constexpr int table[] = {2, 3, 5, 7, 11, 13, 17};
inline int pick(unsigned i) { return table[i % 7]; }
}  // namespace primes

namespace shapes::grid {
constexpr short table[2][3] = {{-1, 400, 9}, {16, -250}};
inline int pick(unsigned i) { return table[i % 2][i % 3]; }
}  // namespace shapes::grid

template <class T, int Factor>
T times(T value) {
  return static_cast<T>(value * Factor);
}

template <>
inline int times<int, 0>(int value) {
  return ~value;
}

inline std::uint64_t run(std::uint32_t seed) {
  namespace grid = shapes::grid;
  using primes::pick;
  std::uint64_t h = pick(seed);
  h = h * 131 + grid::pick(seed);
  h = h * 131 + times<std::uint8_t, 7>(static_cast<std::uint8_t>(seed));
  h = h * 131 + times<std::int64_t, -7>(seed);
  return h * 131 + times<int, 0>(pick(seed / 7)) + times<int, 2>(pick(seed / 49));
}
