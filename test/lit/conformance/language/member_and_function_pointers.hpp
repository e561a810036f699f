// Data-member pointers select fields at run time; function pointers are template arguments.
#include <cstdint>

struct Colour {
  unsigned r, g, b;
  unsigned brightness() const { return r + 2 * g + b; }
};

inline unsigned halve(unsigned v) { return v / 2; }
inline unsigned invert(unsigned v) { return 255 - v % 256; }

template <unsigned (*Filter)(unsigned)>
void apply(Colour& colour, unsigned Colour::* channel) {
  colour.*channel = Filter(colour.*channel);
}

template <unsigned (Colour::*Getter)() const>
unsigned query(const Colour* colour) {
  return (colour->*Getter)();
}

inline std::uint64_t run(std::uint32_t seed) {
  unsigned Colour::* const channels[] = {&Colour::r, &Colour::g, &Colour::b, nullptr};
  Colour colour{seed % 256, seed / 4, 77};
  apply<halve>(colour, channels[seed % 3]);
  if (auto channel = channels[seed / 3 % 4]) apply<&invert>(colour, channel);
  return ((colour.r * 257ULL + colour.g) * 257 + colour.b) * 1021 +
         query<&Colour::brightness>(&colour);
}
