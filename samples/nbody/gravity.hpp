// Newton's gravity between point masses, in units where G is 1.
#pragma once

#include <cmath>
#include <glm/glm.hpp>
#include <span>

namespace gravity {

struct body {
  glm::vec3 position;
  float mass;
  glm::vec3 velocity;
};

/// Added to squared distances, so that close encounters stay finite and no body pulls itself.
constexpr float softening = 0.01f;

inline glm::vec3 acceleration(glm::vec3 position, std::span<const body> bodies) {
  glm::vec3 sum(0);
  for (const body& other : bodies) {
    const glm::vec3 offset = other.position - position;
    const float distance_squared = glm::dot(offset, offset) + softening;
    sum += offset * (other.mass / (distance_squared * std::sqrt(distance_squared)));
  }
  return sum;
}

/// One step of the semi-implicit Euler method, under which the energy does not drift.
inline body advanced(body moving, std::span<const body> bodies, float time_step) {
  moving.velocity += time_step * acceleration(moving.position, bodies);
  moving.position += time_step * moving.velocity;
  return moving;
}

/// The body's kinetic energy, and its half of the potential energy of each pair it is in.
inline float energy(const body& self, std::span<const body> bodies) {
  float potential = self.mass / std::sqrt(softening);  // cancels the body's own term below
  for (const body& other : bodies) {
    const glm::vec3 offset = other.position - self.position;
    potential -= other.mass / std::sqrt(glm::dot(offset, offset) + softening);
  }
  return self.mass * (glm::dot(self.velocity, self.velocity) + potential) / 2;
}

}  // namespace gravity
