// Conversions between a class and its bases adjust the address; an empty base takes no room.
#include <cstdint>

struct Policy {
  unsigned twist(unsigned v) const { return v ^ 0x5A; }
};

struct Position {
  unsigned value;
  void move(unsigned by) { value += by; }
};

struct Health {
  std::uint64_t value;
  void hurt(unsigned by) { value -= by; }
};

struct Player : Policy, Position, Health {
  unsigned score;
};

inline unsigned score_of(const Health& health) { return static_cast<const Player&>(health).score; }

inline std::uint64_t run(std::uint32_t seed) {
  Player player{{}, {seed}, {5000}, seed % 17};
  player.move(player.twist(seed));
  Player* maybe = seed % 4 ? &player : nullptr;
  Health* health = maybe;
  if (health) health->hurt(seed);
  const Position sliced = player;
  player.move(1);
  return ((sliced.value * 131ULL + player.Position::value) * 131 + player.Health::value) * 131 +
         score_of(player) + sizeof(Player);
}
