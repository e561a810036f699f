// std::array copies, fills, swaps, compares and nests as a value.
#include <array>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  std::array<unsigned, 4> a{seed % 5, seed, 3, 4};
  std::array<unsigned, 4> b;
  b.fill(2);
  if (seed & 8) a.swap(b);
  std::array<std::array<unsigned, 4>, 2> both{a, b};
  both[seed % 2].back() += std::get<1>(a);
  const auto extra = std::to_array({5u, seed / 3});
  std::uint64_t h = (a < b) + 2 * (both[0] == a) + extra[1] * extra.size();
  for (const auto& row : both)
    for (auto it = row.rbegin(); it != row.rend(); ++it) h = h * 131 + *it;
  return h;
}
