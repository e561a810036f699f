// GLM vector arithmetic, geometry and comparisons on exact values.
#include <cstdint>
#include <glm/glm.hpp>

inline std::uint64_t run(std::uint32_t seed) {
  const glm::vec3 a(static_cast<float>(seed % 16) - 8, static_cast<float>(seed / 16 % 64) / 4,
                    3.0f);
  const glm::vec3 b(2.0f, -1.5f, static_cast<float>(seed % 5));
  const glm::vec3 c = glm::cross(a, b) + glm::mix(a, b, 0.25f) * glm::dot(a, b);
  const glm::ivec3 cell(c * 4.0f);
  const glm::ivec3 folded = cell % 97 + (cell >> 2);
  std::uint64_t h = glm::any(glm::lessThan(a, b));
  h = ((h * 1021 + folded.x) * 1021 + folded.y) * 1021 + folded.z;
  return h * 2 + (glm::abs(glm::length(glm::normalize(a)) - 1) < 1e-5f);
}
