// C++17 orders assignment right to left, and shifts, subscripts and braces left to right.
#include <cstdint>

struct Triple {
  unsigned a, b, c;
};

inline unsigned draw(unsigned& state) {
  state = state * 1664525u + 1013904223u;
  return state >> 24;
}

inline std::uint64_t run(std::uint32_t seed) {
  unsigned state = seed;
  unsigned cells[4][4] = {};
  cells[draw(state) % 4][draw(state) % 4] = draw(state);
  cells[draw(state) % 4][0] += draw(state);
  const unsigned shifted = draw(state) << (draw(state) % 8);
  const Triple t{draw(state), draw(state), draw(state)};
  state += draw(state);
  std::uint64_t h = shifted;
  for (int i = 0; i < 16; ++i) h = h * 131 + cells[i / 4][i % 4];
  return (((h * 131 + t.a) * 131 + t.b) * 131 + t.c) * 131 + state;
}
