// Heap sort orders a local array, and the binary searches find positions in it.
#include <algorithm>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  unsigned values[12];
  unsigned state = seed;
  std::generate(values, values + 12,
                [&state] { return (state = state * 1664525u + 1013904223u) >> 26; });
  std::make_heap(values, values + 12);
  std::uint64_t h = values[0] * 2 + std::is_heap(values, values + 12);
  std::sort_heap(values, values + 12);
  for (unsigned v : values) h = h * 131 + v;
  h = h * 131 + (std::lower_bound(values, values + 12, seed % 64) - values);
  h = h * 131 + (std::upper_bound(values, values + 12, 32u) - values);
  return h * 2 + std::binary_search(values, values + 12, seed % 64);
}
