// Philox4x32 maps a counter and a key to its fixed pseudo-random block.
#include <Random123/philox.h>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  const r123::Philox4x32 generator;
  r123::Philox4x32::ctr_type counter = {{0xFFFFFFFEu, seed, 0, 0}};
  const r123::Philox4x32::key_type key = {{seed * 7, 0xC0FFEE}};
  std::uint64_t h = 0;
  for (int block = 0; block < 3; ++block) {
    for (std::uint32_t word : generator(counter, key)) h = h * 131 + word;
    counter.incr();
  }
  return h;
}
