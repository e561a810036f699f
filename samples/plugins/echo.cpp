#include "effect.hpp"

void apply_effect(clk::buffer<float>& sound) {
  const clk::buffer<const float> dry = sound.clone();
  clk::parallel_for(sound.size(), [=](std::size_t i) {
    if (i >= 3) sound[i] += 0.5f * dry[i - 3];
  });
}
