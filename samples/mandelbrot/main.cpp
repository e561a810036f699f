// Draws the Mandelbrot set.
//
//     mandelbrot [picture.png]
#include <stb_image_write.h>

#include <clk/clk.hpp>
#include <cmath>
#include <complex>
#include <cstdint>
#include <iostream>

constexpr int width = 1200;
constexpr int height = 900;
constexpr int step_limit = 500;

struct colour {
  std::uint8_t red, green, blue;
};

/// Dark blue far from the set, and bands of white and gold close to it.
colour palette(float steps) {
  const float angle = 0.75f * std::sqrt(steps);
  const auto channel = [=](float shift) {
    return static_cast<std::uint8_t>(127.5f * (1 - std::cos(angle + shift)));
  };
  return {channel(-1.2f), channel(-0.7f), channel(-0.1f)};
}

colour colour_of(std::complex<float> c) {
  std::complex<float> z = 0;
  for (int step = 0; step < step_limit; ++step) {
    z = z * z + c;
    // How far z overshot gives a fraction of a step, which smooths the bands.
    if (std::norm(z) > 256) return palette(step + 4 - std::log2(std::log2(std::norm(z))));
  }
  return {0, 0, 0};
}

int main(int argc, char** argv) {
  const char* path = argc > 1 ? argv[1] : "mandelbrot.png";

  const clk::buffer<colour> pixels(width * height, clk::uninitialized);
  clk::parallel_for({height, width}, [=](int y, int x) {
    constexpr float pixel_size = 3.2f / width;
    pixels[y * width + x] = colour_of({x * pixel_size - 2.3f, y * pixel_size - 1.2f});
  });

  if (stbi_write_png(path, width, height, 3, pixels.read().data(), 0) == 0) {
    std::cerr << "cannot write " << path << '\n';
    return 1;
  }
  std::cout << "wrote " << path << ", computed on " << clk::current_device().name() << '\n';
}
