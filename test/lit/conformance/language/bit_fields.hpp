// Bit-fields truncate on store, sign-extend on load and leave their neighbours alone.
#include <cstdint>

struct Instruction {
  unsigned opcode : 5;
  signed offset : 7;
  bool wide : 1;
  unsigned : 0;
  unsigned counter : 3;
  std::uint64_t address : 40;
};

inline std::uint64_t run(std::uint32_t seed) {
  Instruction in{};
  in.opcode = seed;
  in.offset = static_cast<int>(seed % 1024) - 300;
  in.wide = seed & 8;
  in.address = seed * 0x1234'5678'9ULL;
  in.counter = seed / 32;
  in.counter += 5;
  in.opcode++;
  std::uint64_t h = (in.offset >>= 1);
  h = h * 131 + (in.opcode - 16 < 0);
  h = h * 131 + in.opcode;
  h = h * 131 + in.counter + 8 * in.wide;
  return (h * 131 + static_cast<std::uint64_t>(in.address)) * 131 + sizeof(Instruction);
}
