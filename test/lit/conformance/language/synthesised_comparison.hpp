// A defaulted `<=>` over members that have only `==` and `<`.
#include <compare>
#include <cstdint>

struct Old {
  std::uint32_t value;
  bool operator==(const Old& other) const { return value == other.value; }
  bool operator<(const Old& other) const { return value < other.value; }
};

template <class Ordering>
struct Record : Old {
  Old parts[2];
  int last;
  Ordering operator<=>(const Record&) const = default;
};

template <class Ordering>
std::uint64_t compare(std::uint32_t seed) {
  const Record<Ordering> first{{seed % 2}, {{seed / 2 % 3}, {seed / 6 % 3}}, 1};
  const Record<Ordering> second{{seed / 18 % 2}, {{1}, {1}}, static_cast<int>(seed / 36 % 3)};
  const Ordering order = first <=> second;
  return (order < 0) + 2 * (order > 0) + 4 * (order == 0);
}

inline std::uint64_t run(std::uint32_t seed) {
  return compare<std::strong_ordering>(seed) + 8 * compare<std::weak_ordering>(seed) +
         64 * compare<std::partial_ordering>(seed);
}
