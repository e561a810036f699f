// A base template reaches its derived class through a static downcast.
#include <cstdint>

template <class Derived>
struct Sequence {
  unsigned calls = 0;
  unsigned stride() const { return 1; }
  std::uint64_t sum(unsigned count) {
    Derived& self = static_cast<Derived&>(*this);
    std::uint64_t total = 0;
    for (unsigned i = 0; i < count; i += self.stride(), ++calls) total += self.next();
    return total;
  }
};

struct Squares : Sequence<Squares> {
  unsigned n = 0;
  unsigned next() {
    ++n;
    return n * n;
  }
};

struct Doubling : Sequence<Doubling> {
  unsigned n = 1;
  unsigned stride() const { return 3; }
  unsigned next() { return n *= 2; }
};

inline std::uint64_t run(std::uint32_t seed) {
  Squares squares;
  Doubling doubling;
  doubling.n += seed;
  const std::uint64_t h = squares.sum(seed % 20) * 131 + doubling.sum(seed % 29);
  return h * 131 + squares.calls * 16 + doubling.calls;
}
