#include "effect.hpp"

void apply_effect(clk::buffer<float>& sound) {
  clk::parallel_for(sound.size(), [=](std::size_t i) {
    sound[i] *= 1 - static_cast<float>(i) / static_cast<float>(sound.size());
  });
}
