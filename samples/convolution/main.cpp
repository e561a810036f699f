// Blurs an image in two ways: each pixel gathers from its neighbours, or scatters to them.
#include <algorithm>
#include <clk/clk.hpp>
#include <cmath>
#include <iostream>
#include <string_view>

constexpr int height = 13;
constexpr int width = 64;

using image = clk::buffer<float>;

constexpr bool inside(int y, int x) { return y >= 0 && y < height && x >= 0 && x < width; }

/// A pyramid filter whose weights add up to 1.
float weight(int radius, int dy, int dx) {
  const int side = radius + 1;
  return static_cast<float>((side - std::abs(dy)) * (side - std::abs(dx))) /
         static_cast<float>(side * side * side * side);
}

/// Each work-item writes only its own pixel.
image gather(const image& source, int radius) {
  image result(source.size(), clk::uninitialized);
  clk::parallel_for({height, width}, [=](int y, int x) {
    float sum = 0;
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        if (!inside(y + dy, x + dx)) continue;
        sum += source[(y + dy) * width + x + dx] * weight(radius, dy, dx);
      }
    }
    result[y * width + x] = sum;
  });
  return result;
}

/// Each pixel spreads with a filter of its own, as light does through a lens. Work-items now write
/// to the same pixels, so a plain += would be a data race.
template <class Radius>
image scatter(const image& source, Radius radius_at) {
  image result(source.size());
  clk::parallel_for({height, width}, [=](int y, int x) {
    const int radius = radius_at(y, x);
    const float light = source[y * width + x];
    for (int dy = -radius; dy <= radius; ++dy) {
      for (int dx = -radius; dx <= radius; ++dx) {
        if (!inside(y + dy, x + dx)) continue;
        clk::atomic_ref(result[(y + dy) * width + x + dx]) += light * weight(radius, dy, dx);
      }
    }
  });
  return result;
}

void print(const char* title, const image& pixels) {
  constexpr std::string_view shades = " .:-=+*#%@";
  std::cout << title << '\n';
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      std::cout << shades[std::lround(9 * std::cbrt(std::min(pixels[y * width + x], 1.F)))];
    }
    std::cout << '\n';
  }
}

int main() {
  const image stars(height * width);
  for (int x = 6; x < width; x += 13) stars[height / 2 * width + x] = 1;

  const image blurred = gather(stars, 2);
  print("gather, one filter:", blurred);
  print("scatter, a wider filter towards the right:",
        scatter(stars, [](int, int x) { return x / 13; }));

  const bool agree = clk::zip(blurred, scatter(stars, [](int, int) { return 2; })) |
                     clk::all_of([](float a, float b) { return std::abs(a - b) < 1e-6F; });
  std::cout << "with one filter, gather and scatter " << (agree ? "agree" : "differ") << '\n';
  return agree ? 0 : 1;
}
