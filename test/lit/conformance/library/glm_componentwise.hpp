// GLM applies floor, abs, min, max and clamp to each component of a vector.
#include <cstdint>
#include <glm/glm.hpp>

inline std::uint64_t run(std::uint32_t seed) {
  const glm::vec3 v(static_cast<float>(seed % 32) - 16.5f, static_cast<float>(seed / 32 % 32) / 4,
                    -2.25f);
  const glm::vec3 bounded = glm::clamp(v * 3.0f, -40.0f, 20.0f);
  const glm::ivec3 cell(glm::floor(bounded));
  const glm::ivec3 spread = glm::max(glm::abs(cell), glm::ivec3(3)) - glm::min(cell, 1);
  std::uint64_t h = 0;
  for (int i = 0; i < 3; ++i) h = h * 1021 + spread[i];
  return h;
}
