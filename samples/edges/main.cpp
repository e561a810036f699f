// Finds the edges in a PNG or JPEG picture with the Sobel operator.
//
//     edges photo.jpg edges.png
#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cerrno>
#include <clk/clk.hpp>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>

struct pixel {
  std::uint8_t grey, opacity;
};

struct picture {
  int width, height;
  clk::buffer<pixel> pixels;

  /// The border goes on for ever. The background is mid grey, so that both black and white shapes
  /// stand out where the rest is transparent.
  [[nodiscard]] float brightness(int y, int x) const {
    const pixel p = pixels[std::clamp(y, 0, height - 1) * width + std::clamp(x, 0, width - 1)];
    return 128 + (p.grey - 128) * p.opacity / 255.0f;
  }
};

clk::buffer<std::uint8_t> find_edges(const picture& source) {
  clk::buffer<std::uint8_t> edges(source.pixels.size(), clk::uninitialized);
  clk::parallel_for({source.height, source.width}, [=](int y, int x) {
    float across = 0, down = 0;
    for (int offset = -1; offset <= 1; ++offset) {
      const float weight = offset == 0 ? 2 : 1;
      across +=
          weight * (source.brightness(y + offset, x + 1) - source.brightness(y + offset, x - 1));
      down +=
          weight * (source.brightness(y + 1, x + offset) - source.brightness(y - 1, x + offset));
    }
    const float strength = std::sqrt(across * across + down * down);
    edges[y * source.width + x] = static_cast<std::uint8_t>(std::min(strength, 255.0f));
  });
  return edges;
}

picture read_picture(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"),
                                                             std::fclose);
  if (!file) throw std::runtime_error("cannot open " + path + ": " + std::strerror(errno));
  int width = 0, height = 0;
  const std::unique_ptr<void, void (*)(void*)> data(
      stbi_load_from_file(file.get(), &width, &height, nullptr, STBI_grey_alpha), stbi_image_free);
  if (!data) {
    throw std::runtime_error("cannot read " + path + " as a PNG or JPEG: " + stbi_failure_reason());
  }
  return {width, height, clk::buffer(std::span(static_cast<pixel*>(data.get()), width * height))};
}

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: edges photo.jpg edges.png");
  const picture source = read_picture(argv[1]);
  const clk::buffer<std::uint8_t> edges = find_edges(source);
  if (stbi_write_png(argv[2], source.width, source.height, 1, edges.read().data(), 0) == 0) {
    throw std::runtime_error(std::string("cannot write ") + argv[2]);
  }
  std::cout << "wrote " << argv[2] << '\n';
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
