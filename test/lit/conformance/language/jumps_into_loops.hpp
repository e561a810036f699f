// Cases and labels inside loops, reached from outside them.
#include <cstdint>

inline std::uint64_t unrolled_copy(std::uint32_t count) {
  std::uint32_t to[24] = {};
  std::uint32_t* next = to;
  std::uint32_t rounds = (count + 3) / 4;
  switch (count % 4) {
    case 0:
      do {
        *next++ = rounds;
        case 3:
          *next++ = rounds + 1;
        case 2:
          *next++ = rounds + 2;
        case 1:
          *next++ = rounds + 3;
      } while (--rounds > 0);
  }
  std::uint64_t hash = 0;
  for (const std::uint32_t value : to) hash = hash * 31 + value;
  return hash;
}

/// Goes on where its last call returned.
struct Generator {
  int state = 0;
  std::uint32_t row = 0, column = 0;

  std::uint32_t next(std::uint32_t width) {
    switch (state) {
      default:
        for (row = 0; row < 3; ++row) {
          for (column = 0; column < width; ++column) {
            if (column == 1) continue;
            state = 1;
            return row * 10 + column;
            case 1:
              if (column == 3) break;
          }
          state = 2;
          return 99;
          case 2:;
        }
    }
    state = 0;
    return 7;
  }
};

inline std::uint64_t with_gotos(std::uint32_t seed) {
  std::uint64_t hash = 0;
  std::uint32_t tests = 0;
  std::uint32_t i = seed % 7;
  std::uint32_t k = 5;
  bool again = seed % 5 == 0;
  if (seed % 3 == 0) goto inner;
  if (seed % 3 == 1) goto outer;
  while (++tests, i < 4) {
    if (i == 2) goto inner;
    hash += 1000;
  outer:
    for (k = 0; k < 3; ++k) {
      hash = hash * 3 + k;
    inner:
      hash = hash * 5 + i;
    }
    ++i;
  }
  if (again) {
    again = false;
    goto inner;
  }
  return hash * 100 + tests;
}

inline std::uint64_t run(std::uint32_t seed) {
  Generator generator;
  std::uint64_t hash = unrolled_copy(seed % 20 + 1) + with_gotos(seed);
  for (int i = 0; i < 15; ++i) hash = hash * 31 + generator.next(seed % 6);
  return hash;
}
