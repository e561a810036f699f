// Copy and move constructors and assignments are chosen by value category.
#include <cstdint>
#include <utility>

struct Parcel {
  unsigned value;
  unsigned history = 1;
  explicit Parcel(unsigned v) : value(v) {}
  Parcel(const Parcel& other) : value(other.value), history(other.history * 5 + 1) {}
  Parcel(Parcel&& other) noexcept : value(other.value), history(other.history * 5 + 2) {
    other.value = 0;
  }
  Parcel& operator=(const Parcel& other) {
    value = other.value;
    history = other.history * 5 + 3;
    return *this;
  }
  Parcel& operator=(Parcel&& other) noexcept {
    value = std::exchange(other.value, 1u);
    history = other.history * 5 + 4;
    return *this;
  }
};

inline unsigned consume(Parcel parcel) { return parcel.value * 7 + parcel.history; }

inline std::uint64_t run(std::uint32_t seed) {
  Parcel a(seed + 2);
  Parcel b = a;
  Parcel c = std::move(b);
  if (seed & 1) b = c;
  if (seed & 2) a = std::move(c);
  if (seed & 4) std::swap(a, b);
  std::uint64_t h = consume(a);
  h = h * 131 + consume(std::move(b));
  return (h * 131 + b.value) * 131 + consume(c);
}
