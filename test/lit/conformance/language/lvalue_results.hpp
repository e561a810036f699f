// Conditionals, assignments, prefix increments and reference returns all designate objects.
#include <cstdint>

struct Tally {
  unsigned bins[3];
  unsigned& at(unsigned i) { return bins[i % 3]; }
  Tally& add(unsigned i, unsigned amount) {
    at(i) += amount;
    return *this;
  }
};

inline unsigned& larger(unsigned& a, unsigned& b) { return a < b ? b : a; }

inline std::uint64_t run(std::uint32_t seed) {
  unsigned a = seed % 31;
  unsigned b = seed % 37;
  (seed & 1 ? a : b) += 100;
  (a += 3) *= 2;
  ++ ++b;
  larger(a, b) /= 3;
  unsigned& alias = (b = b + a);
  alias ^= 5;
  Tally tally{};
  tally.add(seed, a).add(seed / 3, b).at(1)++;
  return (((a * 1021ULL + b) * 1021 + tally.bins[0]) * 1021 + tally.bins[1]) * 1021 + tally.bins[2];
}
