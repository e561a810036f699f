// Reference and pointer parameters alias their arguments; overloads and defaults resolve
// statically.
#include <cstdint>

inline void accumulate(int& total, const int& amount) {
  total += amount;
  total += amount;
}

inline void split(int value, int* low, int* high = nullptr) {
  *low = value % 16;
  if (high) *high = value / 16;
}

inline int scale(int value, int factor = 3, int offset = -1) { return value * factor + offset; }
inline int scale(unsigned value) { return static_cast<int>(value / 2); }
inline int scale(float value) { return static_cast<int>(value * 8); }

inline std::uint64_t run(std::uint32_t seed) {
  int a = static_cast<int>(seed % 1024);
  int parts[3] = {0, 0, 0};
  split(a, parts, parts + 2);
  split(a + 5, &parts[1]);
  accumulate(a, a);
  accumulate(parts[seed % 3], a + 1);
  std::uint64_t h = scale(a);
  h = h * 131 + scale(parts[0], 5) + scale(parts[1], 2, parts[2]);
  h = h * 131 + scale(seed) + scale(static_cast<short>(a));
  return h * 131 + scale(static_cast<float>(a) / 4);
}
