// std::optional engages, resets, compares and falls back to a default.
#include <cstdint>
#include <optional>

struct Root {
  unsigned value;
  unsigned excess;
};

inline std::optional<Root> nearby_root(unsigned n) {
  for (unsigned r = 0; r * r <= n && r < 100; ++r)
    if (n - r * r < 12) return Root{r, n - r * r};
  return std::nullopt;
}

inline std::uint64_t run(std::uint32_t seed) {
  const std::optional<Root> root = nearby_root(seed);
  std::optional<unsigned> slots[3] = {std::nullopt, seed % 20, 7u};
  if (root) slots[seed % 2] = root->value + (*root).excess;
  slots[seed % 3].reset();
  slots[seed / 3 % 2].swap(slots[2]);
  if (seed % 7 == 0) slots[seed / 7 % 3].emplace(seed);
  std::uint64_t h = slots[0] < slots[1];
  for (const auto& slot : slots)
    h = (h * 1031 + slot.value_or(99)) * 4 + (slot == std::nullopt) + 2 * (slot > 9u);
  return h;
}
