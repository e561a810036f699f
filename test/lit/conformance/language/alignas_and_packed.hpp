// alignas widens a layout and packed removes its padding, with members still readable.
#include <cstddef>
#include <cstdint>

struct __attribute__((packed)) Wire {
  std::uint8_t tag;
  std::uint32_t length;
  std::uint16_t check;
};

struct Slot {
  char used;
  alignas(16) std::uint32_t value;
};

inline std::uint64_t run(std::uint32_t seed) {
  Wire wires[3] = {{1, seed, 2}, {3, seed * 0x01010101u, 4}, {5, ~seed, 6}};
  wires[seed % 3].length += 0x00FF00FF;
  Slot slots[2] = {{'a', seed}, {'b', wires[1].length}};
  const auto* bytes = reinterpret_cast<const unsigned char*>(wires);
  std::uint64_t h = sizeof(Slot) * 100 + offsetof(Slot, value) + alignof(Wire);
  for (std::size_t i = 0; i < sizeof(wires); ++i) h = h * 131 + bytes[i];
  const Slot& slot = slots[seed % 2];
  return h * 131 + slot.value + slot.used + reinterpret_cast<std::uintptr_t>(&slot.value) % 16;
}
