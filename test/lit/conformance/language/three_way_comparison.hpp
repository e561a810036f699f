// Defaulted and hand-written <=> give the rewritten relational operators.
#include <compare>
#include <cstdint>

struct Version {
  int release;
  unsigned char patch[2];
  auto operator<=>(const Version&) const = default;
};

struct Bucket {
  unsigned value;
  std::weak_ordering operator<=>(unsigned other) const { return value / 10 <=> other / 10; }
  bool operator==(unsigned other) const { return value / 10 == other / 10; }
};

inline Version decode(unsigned bits) {
  return {static_cast<int>(bits % 2) - 1,
          {static_cast<unsigned char>(bits / 2 % 2), static_cast<unsigned char>(bits / 4 % 2)}};
}

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t h = 0;
  for (unsigned i = 0; i < 8; ++i) {
    const Version a = decode(seed);
    const Version b = decode(i);
    const Bucket bucket{seed / 8 % 80};
    h = h * 131 + (a < b) + 2 * (a == b) + 4 * (a >= b) + 8 * std::is_gt(a <=> b);
    h = h * 131 + (bucket < i * 10) + 2 * (i * 10 < bucket) + 4 * (i * 10 != bucket);
  }
  return h;
}
