// A prvalue is built directly in its destination, so a pointer to itself stays valid.
#include <cstdint>

struct Pinned {
  unsigned cells[4];
  unsigned* cursor;
  explicit Pinned(unsigned v) : cells{v, v + 1, v * 2, v * 3}, cursor(cells + v % 4) {}
  Pinned(const Pinned&) = delete;
};

struct Holder {
  Pinned inner;
};

inline Pinned make(unsigned v) { return Pinned(v); }
inline Pinned choose(unsigned v) { return v % 3 ? make(v + 7) : Pinned(v * 5); }

inline std::uint64_t poke(Pinned& p) {
  *p.cursor += 1000;
  return ((p.cells[0] * 131ULL + p.cells[1]) * 131 + p.cells[2]) * 131 + p.cells[3];
}

inline std::uint64_t run(std::uint32_t seed) {
  Pinned direct = choose(seed);
  Holder holder{make(seed / 2)};
  return poke(direct) * 131 + poke(holder.inner);
}
