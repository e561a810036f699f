// Logical, conditional and comma operators evaluate only the operands they must, in order.
#include <cstdint>

inline bool note(std::uint64_t& log, unsigned id, bool result) {
  log = log * 16 + id;
  return result;
}

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t log = 1;
  const bool a = note(log, 1, seed & 1) && note(log, 2, seed & 2);
  const bool b = note(log, 3, seed & 4) || (note(log, 4, seed & 8) && note(log, 5, seed & 16));
  const int c = note(log, 6, seed & 32) ? (note(log, 7, a), 10) : (note(log, 8, b), 20);
  unsigned divisor = seed % 5;
  const bool safe = divisor != 0 && 100 / divisor > 30;
  int x = 0;
  int y = 0;
  seed & 64 ? ++x : --y;
  while (x < 4 && (y += 2, x++ != static_cast<int>(divisor))) y *= 2;
  return (log * 131 + a + 2 * b + 4 * safe + c) * 131 + x * 17 + y;
}
