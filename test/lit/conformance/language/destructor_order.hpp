// Locals are destroyed in reverse order on scope exit, continue, break and early return.
#include <cstdint>

struct Guard {
  std::uint64_t& log;
  unsigned id;
  Guard(std::uint64_t& to, unsigned name) : log(to), id(name) { log = log * 31 + id; }
  ~Guard() { log = log * 37 + id; }
};

inline std::uint64_t work(std::uint64_t& log, unsigned seed) {
  Guard outer(log, 1);
  for (unsigned i = 0; i < 5; ++i) {
    Guard first(log, 10 + i);
    if (seed >> i & 1) continue;
    Guard second(log, 20 + i);
    if (seed % 7 == i) break;
    if (seed % 11 == i) return log;
  }
  Guard last(log, 2);
  return log + 1;
}

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t log = 0;
  const std::uint64_t before_cleanup = work(log, seed);
  return log * 131 + before_cleanup;
}
