// Permuting, rotating, reversing and copying rearrange a range in place.
#include <algorithm>
#include <array>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  std::array<int, 7> items{1, 2, 2, 3, 5, 8, 13};
  for (unsigned i = 0; i < seed % 40; ++i) std::next_permutation(items.begin(), items.end());
  std::rotate(items.begin(), items.begin() + seed % 7, items.end());
  std::reverse(items.begin() + seed % 3, items.end());
  std::array<int, 7> kept{};
  std::copy(items.begin(), std::unique(items.begin(), items.end()), kept.begin());
  const auto [low, high] = std::minmax_element(kept.begin(), kept.begin() + 4);
  std::uint64_t h = std::clamp(*high - *low, 2, 9);
  for (int v : kept) h = h * 31 + v;
  return h;
}
