// Static and dynamic spans view, slice and modify the array beneath them.
#include <cstdint>
#include <span>

inline void scale(std::span<unsigned> values, unsigned factor) {
  for (unsigned& v : values) v *= factor;
}

inline unsigned ends(std::span<const unsigned, 3> values) {
  return values.front() * 3 + values.back();
}

inline std::uint64_t run(std::uint32_t seed) {
  unsigned data[8] = {1, 2, 3, seed, 5, 6, seed / 2, 8};
  const std::span all(data);
  scale(all.subspan(seed % 4, seed % 5), 3);
  scale(all.last(seed % 3), 7);
  std::uint64_t h = ends(all.first<3>()) + all.size_bytes();
  h = h * 131 + ends(all.subspan<4, 3>());
  for (unsigned v : all) h = h * 131 + v;
  return h;
}
