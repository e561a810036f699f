// Finds the edges in a picture with the Sobel operator. The output's name chooses its format.
//
//     edges photo.jpg edges.png
#include <algorithm>
#include <cerrno>
#include <clk/clk.hpp>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <iostream>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <stdexcept>
#include <string>
#include <vector>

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

/// Upright, as its EXIF orientation says.
picture read_picture(const std::string& path) {
  if (!std::ifstream(path))
    throw std::runtime_error("cannot open " + path + ": " + std::strerror(errno));
  const cv::Mat1b grey = cv::imread(path, cv::IMREAD_GRAYSCALE);
  if (grey.empty()) throw std::runtime_error("cannot read " + path + " as a picture");

  // OpenCV gives the opacity only as it is stored, never turned.
  cv::Mat opacity(grey.size(), CV_8U, cv::Scalar(255));
  if (const cv::Mat stored = cv::imread(path, cv::IMREAD_UNCHANGED); stored.channels() == 4) {
    const cv::Mat unturned = cv::imread(path, cv::IMREAD_IGNORE_ORIENTATION);
    if (unturned.size() != grey.size() || cv::norm(unturned, grey) != 0)
      throw std::runtime_error("cannot turn the transparent picture " + path + "; save it upright");
    cv::extractChannel(stored, opacity, 3);
    opacity.convertTo(opacity, CV_8U, stored.depth() == CV_16U ? 1 / 257.0 : 1);
  }
  cv::Mat both;
  cv::merge(std::vector<cv::Mat>{grey, opacity}, both);
  return {both.cols, both.rows, clk::buffer(std::span(both.ptr<pixel>(), both.total()))};
}

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: edges photo.jpg edges.png");
  const std::string output = argv[2];
  if (!cv::haveImageWriter(output))
    throw std::runtime_error("the name " + output + " asks for no known format; try .png or .jpg");
  const picture source = read_picture(argv[1]);
  const clk::buffer<std::uint8_t> edges = find_edges(source);
  cv::Mat1b result(source.height, source.width);
  std::ranges::copy(edges.read(), result.data);
  if (!cv::imwrite(output, result)) throw std::runtime_error("cannot write " + output);
  std::cout << "wrote " << output << '\n';
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
