// A ray tracer in ordinary C++ on GLM. Nothing here knows about clk.
#pragma once

#include <cmath>
#include <glm/glm.hpp>
#include <span>
#include <vector>

namespace tracer {

using glm::vec3;

struct ray {
  vec3 origin, direction;

  [[nodiscard]] vec3 at(float distance) const { return origin + distance * direction; }
};

constexpr float nowhere = 1e9f;

struct sphere {
  vec3 centre;
  float radius;
  vec3 colour;
  float shine;

  [[nodiscard]] float distance_along(const ray& r) const {
    const vec3 offset = centre - r.origin;
    const float closest = glm::dot(offset, r.direction);
    const float half_chord_squared = radius * radius - glm::dot(offset, offset) + closest * closest;
    if (half_chord_squared < 0) return nowhere;
    const float distance = closest - std::sqrt(half_chord_squared);
    return distance > 0 ? distance : nowhere;
  }
};

struct hit {
  float distance = nowhere;
  std::size_t sphere = 0;
};

inline hit first_hit(std::span<const sphere> scene, const ray& r) {
  hit nearest;
  for (std::size_t i = 0; i < scene.size(); ++i) {
    const float distance = scene[i].distance_along(r);
    if (distance < nearest.distance) nearest = {distance, i};
  }
  return nearest;
}

inline vec3 sky(vec3 direction) {
  const float height = glm::clamp(3 * direction.y, 0.0f, 1.0f);
  return glm::mix(vec3(0.9f, 0.9f, 0.95f), vec3(0.2f, 0.4f, 0.9f), height);
}

/// The light that arrives along a ray. Kernels cannot recurse, so reflections are a loop.
inline vec3 trace(std::span<const sphere> scene, ray r) {
  const vec3 sun(-0.6f, 0.64f, 0.48f);
  vec3 light(0);
  float share = 1;
  for (int bounce = 0; bounce < 5; ++bounce) {
    const hit nearest = first_hit(scene, r);
    if (nearest.distance == nowhere) return light + share * sky(r.direction);

    const sphere& ball = scene[nearest.sphere];
    const vec3 normal = glm::normalize(r.at(nearest.distance) - ball.centre);
    const vec3 surface = r.at(nearest.distance) + 0.005f * normal;
    const bool is_sunlit = first_hit(scene, {surface, sun}).distance == nowhere;
    const float brightness = 0.15f + (is_sunlit ? glm::max(glm::dot(normal, sun), 0.0f) : 0);
    light += share * (1 - ball.shine) * brightness * ball.colour;
    share *= ball.shine;
    r = {surface, glm::reflect(r.direction, normal)};
  }
  return light;
}

/// The ray through a point of the picture, in pixels from its top left corner.
inline ray camera(float x, float y, float width, float height) {
  const vec3 direction(x - width / 2, 0.25f * height - y, -1.3f * height);
  return {vec3(0, 2.4f, 7), glm::normalize(direction)};
}

/// A mirror in a ring of coloured balls, on a ball large enough to be the ground.
inline std::vector<sphere> ring_of_balls() {
  std::vector<sphere> scene{{{0, -100, 0}, 100, vec3(0.55f, 0.55f, 0.5f), 0.15f},
                            {{0, 1.3f, 0}, 1.3f, vec3(0.9f), 0.85f}};
  for (int i = 0; i < 12; ++i) {
    const float angle = glm::radians(30.0f * i + 15);
    const vec3 centre(2.6f * std::cos(angle), 0.42f, 2.6f * std::sin(angle));
    const vec3 colour = 0.5f + 0.48f * glm::cos(angle + vec3(0, 2.1f, 4.2f));
    scene.push_back({centre, 0.45f, colour, 0.12f});
  }
  return scene;
}

}  // namespace tracer
