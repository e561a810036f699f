// GLM matrices compose, invert and rotate points.
#include <cstdint>
#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>

inline std::uint64_t run(std::uint32_t seed) {
  const glm::vec3 offset(static_cast<float>(seed % 32), static_cast<float>(seed / 32 % 32), -4.0f);
  const glm::mat4 model =
      glm::scale(glm::translate(glm::mat4(1.0f), offset), glm::vec3(2.0f, 4.0f, 0.5f));
  const glm::vec4 point(1.0f, -2.0f, 6.0f, 1.0f);
  const glm::vec4 moved =
      model * point + glm::inverse(model) * point + glm::transpose(model) * point;
  std::uint64_t h = static_cast<int>(glm::determinant(model));
  for (int i = 0; i < 4; ++i) h = h * 4099 + static_cast<int>(moved[i] * 8);
  const glm::mat4 turn =
      glm::rotate(glm::mat4(1.0f), glm::radians(static_cast<float>(seed % 360)), offset);
  return h * 2 + (glm::abs(glm::length(turn * point) - glm::length(point)) < 1e-4f);
}
