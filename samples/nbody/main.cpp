// A cloud of stars collapses under its own gravity. It shrinks, and its energy stays the same.
#include <clk/clk.hpp>
#include <cstdio>

#include "gravity.hpp"

using gravity::body;

constexpr int count = 1024;
constexpr float time_step = 0.01f;

clk::buffer<body> cloud_at_rest() {
  clk::buffer<body> stars(count, clk::uninitialized);
  clk::parallel_for(count, [=](int i) {
    clk::rng random(/*seed=*/1, i);
    const glm::vec3 position{random.normal(), random.normal(), random.normal()};
    stars[i] = {.position = position, .mass = 1.0f / count, .velocity = glm::vec3(0)};
  });
  return stars;
}

void report(float time, const clk::buffer<const body>& stars) {
  const auto moment = [](const body& star) { return star.mass * glm::length(star.position); };
  const auto energy = [=](const body& star) { return gravity::energy(star, stars); };
  std::printf("time %.1f  mean radius %.3f  energy %.4f\n", time,
              stars | clk::transform(moment) | clk::sum(),
              stars | clk::transform(energy) | clk::sum());
}

int main() {
  clk::buffer<body> now = cloud_at_rest(), next(count, clk::uninitialized);
  for (int step = 0; step <= 200; ++step) {
    if (step % 40 == 0) report(step * time_step, now);
    clk::parallel_for(count, [=](int i) { next[i] = gravity::advanced(now[i], now, time_step); });
    now.swap(next);
  }
}
