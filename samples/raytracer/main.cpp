// Runs an existing ray tracer on the device, unchanged.
//
//     raytracer [picture.png]
#include <stb_image_write.h>

#include <clk/clk.hpp>
#include <iostream>

#include "tracer.hpp"

constexpr int width = 960;
constexpr int height = 600;

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "raytracer.png";

  const clk::buffer<const tracer::sphere> scene(tracer::ring_of_balls());
  const clk::buffer<glm::u8vec3> pixels(width * height, clk::uninitialized);
  clk::parallel_for({height, width}, [=](int y, int x) {
    glm::vec3 light(0);
    for (const float down : {0.25f, 0.75f}) {
      for (const float across : {0.25f, 0.75f}) {
        light += tracer::trace(scene, tracer::camera(x + across, y + down, width, height)) / 4.0f;
      }
    }
    pixels[y * width + x] = glm::u8vec3(255.0f * glm::sqrt(glm::min(light, 1.0f)));
  });

  if (stbi_write_png(path, width, height, 3, pixels.read().data(), 0) == 0) {
    std::cerr << "cannot write " << path << '\n';
    return 1;
  }
  std::cout << "wrote " << path << ", traced on " << clk::current_device().name() << '\n';
}
