// A union copies whole and switches its active member on assignment.
#include <cstdint>

struct Value {
  enum Kind { integer, real, pair } kind;
  union {
    std::int64_t i;
    float f;
    short p[2];
  };
};

inline Value make(unsigned n) {
  Value v{Value::integer, {-static_cast<std::int64_t>(n) << 33}};
  if (n % 3 == 1) {
    v.kind = Value::real;
    v.f = static_cast<float>(n) / 4;
  } else if (n % 3 == 2) {
    v.kind = Value::pair;
    v.p[0] = static_cast<short>(n);
    v.p[1] = -7;
  }
  return v;
}

inline std::int64_t read(Value v) {
  if (v.kind == Value::real) return static_cast<std::int64_t>(v.f * 8);
  return v.kind == Value::pair ? v.p[0] * v.p[1] : v.i;
}

inline std::uint64_t run(std::uint32_t seed) {
  Value values[3] = {make(seed), make(seed + 1), make(seed / 3)};
  values[seed % 2] = values[2];
  std::uint64_t h = sizeof(Value);
  for (const Value& v : values) h = h * 131 + read(v);
  return h;
}
