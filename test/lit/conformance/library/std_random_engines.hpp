// Linear congruential engines produce their standard sequences and can skip ahead.
#include <cstdint>
#include <random>

inline std::uint64_t run(std::uint32_t seed) {
  std::minstd_rand engine(seed);
  std::linear_congruential_engine<std::uint32_t, 1664525, 1013904223, 0> wrapping(seed);
  engine.discard(seed % 5);
  std::minstd_rand copy = engine;
  std::uint64_t h = 0;
  for (int i = 0; i < 6; ++i) h = h * 131 + engine() + wrapping();
  copy.discard(5 + seed % 2);
  return h * 2 + (copy == engine);
}
