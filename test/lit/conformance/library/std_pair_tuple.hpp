// Pairs and tuples tie, concatenate, compare and unpack into calls.
#include <cstdint>
#include <tuple>
#include <utility>

inline std::pair<int, int> divide(int n, int d) { return {n / d, n % d}; }

inline std::uint64_t run(std::uint32_t seed) {
  int quotient = 0;
  int rest = 0;
  std::tie(quotient, rest) = divide(static_cast<int>(seed % 1024), 13);
  auto record = std::make_tuple(static_cast<char>(rest), quotient * 0.5, seed);
  std::get<double>(record) += 2;
  const auto joined = std::tuple_cat(record, std::make_pair(rest, -1LL));
  const auto digest = [](auto... parts) {
    std::uint64_t h = 0;
    ((h = h * 131 + static_cast<std::int64_t>(parts * 2)), ...);
    return h;
  };
  const bool before = std::tie(rest, quotient) < std::make_tuple(6, 40);
  return std::apply(digest, joined) * 2 + before;
}
