// Members initialise in declaration order through default, delegating and inherited constructors.
#include <cstdint>

struct Range {
  unsigned low = 3;
  unsigned high = low + 10;
  unsigned steps;
  Range() : steps(1) {}
  Range(unsigned from, unsigned to) : low(from), high(to), steps(high - low) { steps *= 2; }
  explicit Range(unsigned from) : Range(from, from * 3 + 1) { steps += 100; }
  std::uint64_t digest() const { return (low * 4099ULL + high) * 4099 + steps; }
};

struct Labelled : Range {
  using Range::Range;
  unsigned label = high ^ steps;
};

inline std::uint64_t run(std::uint32_t seed) {
  const Range plain;
  const Range delegated(seed);
  const Labelled inherited(seed % 10, seed + 20);
  const Labelled both(seed / 2);
  std::uint64_t h = plain.digest();
  h = h * 131 + delegated.digest();
  h = h * 131 + inherited.digest() + inherited.label;
  return h * 131 + both.digest() + both.label;
}
