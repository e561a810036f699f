// Scoped and unscoped enumerations keep their values and their underlying types.
#include <cstdint>

enum Colour { red, green = 5, blue, black = -3 };
enum class Access : std::uint8_t { none = 0, read = 1, write = 2, sticky = 128 };
enum class Distance : std::int64_t { near = -1, far = 1LL << 40 };

inline Access combine(Access a, Access b) {
  return static_cast<Access>(static_cast<int>(a) | static_cast<int>(b));
}

inline std::uint64_t run(std::uint32_t seed) {
  const Colour palette[] = {red, green, blue, black};
  const Colour colour = palette[seed % 4];
  const Access access = combine(static_cast<Access>(seed / 4 % 256), Access::sticky);
  const Distance distance = seed % 3 ? Distance::far : Distance::near;
  std::uint64_t h = colour * 3 - 1;
  h = h * 131 + static_cast<int>(access);
  h = h * 131 + static_cast<std::int64_t>(distance);
  h = h * 131 + (colour < red) + 2 * (access > Access::write);
  return h * 131 + sizeof(Colour) * 100 + sizeof(Access) * 10 + sizeof(Distance);
}
