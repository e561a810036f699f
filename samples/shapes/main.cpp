// Draws a scene of virtual objects that own each other through shared_ptr. The kernel makes the
// same virtual calls as the host would, and they recurse down the tree.
#include <clk/clk.hpp>
#include <cmath>
#include <cstdio>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace {

struct shape {
  virtual ~shape() = default;
  [[nodiscard]] virtual bool covers(float x, float y) const = 0;
};

using shape_ptr = std::shared_ptr<const shape>;

struct disc final : shape {
  [[nodiscard]] bool covers(float x, float y) const override { return x * x + y * y < 1; }
};

struct square final : shape {
  [[nodiscard]] bool covers(float x, float y) const override {
    return std::abs(x) < 1 && std::abs(y) < 1;
  }
};

struct placed final : shape {
  placed(shape_ptr inner, float x, float y, float scale)
      : inner(std::move(inner)), left(x), top(y), scale(scale) {}
  [[nodiscard]] bool covers(float x, float y) const override {
    return inner->covers((x - left) / scale, (y - top) / scale);
  }

  shape_ptr inner;
  float left, top, scale;
};

struct cut final : shape {
  explicit cut(shape_ptr whole) : whole(std::move(whole)) {}
  [[nodiscard]] bool covers(float x, float y) const override {
    for (const shape_ptr& hole : holes) {
      if (hole->covers(x, y)) return false;
    }
    return whole->covers(x, y);
  }

  shape_ptr whole;
  std::vector<shape_ptr> holes;
};

/// A disc with four square windows, each with a disc left standing in it.
shape_ptr make_button() {
  const auto round = std::make_shared<disc>();
  const auto window = std::make_shared<cut>(std::make_shared<square>());
  window->holes.push_back(std::make_shared<placed>(round, 0, 0, 0.5F));
  auto button = std::make_shared<cut>(round);
  for (const float x : {-0.375F, 0.375F}) {
    for (const float y : {-0.375F, 0.375F})
      button->holes.push_back(std::make_shared<placed>(window, x, y, 0.25F));
  }
  return button;
}

}  // namespace

int main() {
  constexpr int rows = 32;
  constexpr int columns = 64;
  const shape_ptr scene = make_button();
  std::vector<std::string> picture(rows, std::string(columns, ' '));
  clk::parallel_for({rows, columns}, [&](int row, int column) {
    const auto centre = [](int position, int count) {
      return static_cast<float>(2 * position + 1 - count) / static_cast<float>(count);
    };
    if (scene->covers(centre(column, columns), centre(row, rows))) picture[row][column] = '#';
  });
  for (const std::string& line : picture) std::puts(line.c_str());
}
