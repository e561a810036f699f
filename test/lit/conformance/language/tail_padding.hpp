// Assigning to a base leaves alone the derived members that live in its tail padding.
#include <cstdint>

struct Header {
  std::uint32_t length;
  std::uint8_t kind;
  explicit Header(std::uint32_t v) : length(v), kind(static_cast<std::uint8_t>(v * 3)) {}
};

struct Packet : Header {
  std::uint8_t flags;
  std::uint16_t port;
  explicit Packet(std::uint32_t v)
      : Header(v),
        flags(static_cast<std::uint8_t>(v + 9)),
        port(static_cast<std::uint16_t>(v * 61)) {}
};

inline void overwrite(Header& to, const Header& from) { to = from; }

inline std::uint64_t run(std::uint32_t seed) {
  Packet packet(seed);
  const Packet other(seed * 7 + 1);
  overwrite(packet, other);
  return (((packet.length * 257ULL + packet.kind) * 257 + packet.flags) * 65537 + packet.port) *
             31 +
         sizeof(Packet);
}
