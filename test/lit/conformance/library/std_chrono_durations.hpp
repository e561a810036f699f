// Durations convert between periods with truncation, flooring and rounding to even.
#include <chrono>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  using namespace std::chrono;
  const milliseconds elapsed = seed * 250ms - 2min;
  using Frames = duration<int, std::ratio<1, 60>>;
  std::uint64_t h = duration_cast<seconds>(elapsed).count();
  h = h * 131 + floor<seconds>(elapsed).count();
  h = h * 131 + round<seconds>(elapsed).count();
  h = h * 131 + (elapsed + Frames(seed % 60)).count();
  h = h * 131 + (abs(elapsed) % 7s).count();
  return h * 2 + (elapsed < 1min);
}
