// Range-for drives a user iterator up to a sentinel of a different type.
#include <cstdint>

struct Collatz {
  struct End {};
  struct Iterator {
    unsigned value;
    int budget;
    unsigned operator*() const { return value; }
    void operator++() {
      value = value % 2 ? value * 3 + 1 : value / 2;
      --budget;
    }
    bool operator!=(End) const { return value != 1 && budget > 0; }
  };
  unsigned start;
  Iterator begin() const { return {start, 40}; }
  End end() const { return {}; }
};

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t h = 0;
  for (unsigned value : Collatz{seed + 1}) {
    if (value % 5 == 0) continue;
    h = h * 131 + value;
  }
  return h;
}
