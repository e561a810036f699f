// Member, friend, postfix, call, subscript and conversion operators are ordinary calls.
#include <cstdint>

struct Mod {
  unsigned v;
  Mod& operator+=(Mod other) {
    v = (v + other.v) % 1009;
    return *this;
  }
  friend Mod operator+(Mod a, Mod b) { return a += b; }
  friend Mod operator*(Mod a, Mod b) { return {a.v * b.v % 1009}; }
  Mod operator-() const { return {(1009 - v) % 1009}; }
  Mod& operator++() { return *this += Mod{1}; }
  Mod operator++(int) {
    const Mod old = *this;
    ++*this;
    return old;
  }
  explicit operator bool() const { return v % 2; }
};

struct Polynomial {
  Mod terms[3];
  Mod& operator[](unsigned i) { return terms[i % 3]; }
  Mod operator()(Mod x) const { return (terms[2] * x + terms[1]) * x + terms[0]; }
};

inline std::uint64_t run(std::uint32_t seed) {
  Mod x{seed % 1009};
  Polynomial p{{{3}, {5}, {7}}};
  p[seed] += x++;
  ++p[seed / 3];
  const Mod y = p(x);
  return (y ? y : -y).v * 4099ULL + x.v;
}
