// Designated initialisers fill in defaults, and consteval results are usable at run time.
#include <cstdint>

struct Options {
  unsigned width = 8;
  unsigned height = width * 2;
  bool wrap = false;
  unsigned bias = 1;
};

struct Table {
  unsigned entries[16];
};

consteval Table triangular(Options options) {
  Table table{};
  for (unsigned i = 1; i < 16; ++i)
    table.entries[i] = table.entries[i - 1] + i * options.height + options.bias;
  return table;
}

inline unsigned area(const Options& o) { return o.width * o.height + (o.wrap ? o.bias : 0); }

inline std::uint64_t run(std::uint32_t seed) {
  static constexpr Table shared = triangular({.width = 3});
  Table own = triangular({.height = 5, .bias = 7});
  own.entries[seed % 16] += area({.width = seed % 50, .wrap = true});
  const Options options{.height = seed, .wrap = seed % 2 == 0, .bias = 99};
  return (shared.entries[seed % 16] * 131ULL + own.entries[seed / 2 % 16]) * 131 + area(options);
}
