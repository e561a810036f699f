// Structured bindings name the parts of a copy or of the original, for arrays, structs and get<>.
#include <cstddef>
#include <cstdint>
#include <utility>

struct Interval {
  unsigned low, high;
};

struct Halves {
  unsigned word;
  template <std::size_t I>
  unsigned get() const {
    return I == 0 ? word % 32 : word / 32;
  }
};

template <>
struct std::tuple_size<Halves> {
  static constexpr std::size_t value = 2;
};
template <std::size_t I>
struct std::tuple_element<I, Halves> {
  using type = unsigned;
};

inline std::uint64_t run(std::uint32_t seed) {
  Interval interval{seed, seed * 2};
  auto [old_low, old_high] = interval;
  auto& [low, high] = interval;
  low += 5;
  old_high += 9;
  unsigned triple[3] = {low, high, old_low};
  auto [a, b, c] = triple;
  triple[1] = 0;
  const auto [bottom, top] = Halves{interval.low};
  return ((((a * 131ULL + b) * 131 + c) * 131 + old_high) * 131 + bottom) * 131 + top + triple[1];
}
