// The user's names, functions and loops survive, and the library's small change does not.
// RUN: %clkc %s --unchecked --emit-cl - -- %flags | FileCheck %s
#include <algorithm>
#include <array>
#include <clk/clk.hpp>
#include <glm/glm.hpp>

constexpr float gravity = 9.81F;

class Particle {
 public:
  [[nodiscard]] float mass() const { return mass_; }
  glm::vec3 velocity;

 private:
  float mass_ = 1;
};

float energy(const Particle& particle, float height) {
  return particle.mass() * (glm::dot(particle.velocity, particle.velocity) / 2 + gravity * height);
}

float sum_of(std::span<const float> terms, int first) { return terms[first] + terms[first + 1]; }

void launch(const clk::buffer<Particle>& particles, const clk::buffer<float>& weights,
            const clk::buffer<float>& out, int local) {
  clk::parallel_for(out.size(), [=](int i) {
    std::array<float, 3> heights{1, 2, 3};
    float total = 0;
    for (int k = 0; k < 3; ++k) total += energy(particles[i], heights[k]);
    while (total > 100) total /= 2;
    long long wide = 5'000'000'000LL * local;
    glm::vec3 momentum(0);
    for (const Particle& each : particles) momentum += each.mass() * each.velocity;
    const float length = momentum[0] * sum_of(weights, std::clamp(i - 1, 0, local * 2));
    out[i] = length + std::min(total, out[i]) + static_cast<float>(wide);
  });
}

// clang-format off
// CHECK:      typedef struct Particle {
// CHECK-NEXT:   vec3 velocity;
// CHECK-NEXT:   float mass_;
// CHECK:      constant float gravity = 9.81f;
// CHECK:      static float energy(Particle particle, float height) {
// CHECK-NEXT:   return particle.mass_ * clk_fma(gravity, height,
// CHECK-NEXT:   vec3_dot(particle.velocity, particle.velocity) / 2.0f);
// CHECK:      static float sum_of(global const float* terms, int first) {
// CHECK:      static void launch_{{[0-9]+}}_item(int i,
// CHECK:        for (int k = 0; k < 3; ++k) {
// CHECK-NEXT:     total += energy(particles[i], heights.elems[k]);
// CHECK:        while (total > 100.0f) {
// CHECK-NEXT:     total /= 2.0f;
// CHECK:        long wide = 5000000000L * local_;
// CHECK:        for (global const Particle* each = particles;
// CHECK:          momentum = vec3_add_mul(momentum, each->mass_, each->velocity);
// CHECK:        float length = momentum.x * sum_of(weights, min(max(i - 1, 0), local_ * 2));
// CHECK-NEXT:   out[i] = length + float_min(total, out[i]) + wide;
