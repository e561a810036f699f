// std::variant changes alternative, reports its index and dispatches a visitor.
#include <cstdint>
#include <variant>

struct Rectangle {
  int width, height;
};

using Shape = std::variant<int, float, Rectangle>;

struct Area {
  int operator()(int side) const { return side * side; }
  int operator()(float radius) const { return static_cast<int>(radius * radius * 3); }
  int operator()(const Rectangle& r) const { return r.width * r.height; }
};

inline std::uint64_t run(std::uint32_t seed) {
  const int n = static_cast<int>(seed % 1024);
  Shape shape = n;
  if (n % 3 == 1) shape = static_cast<float>(n) / 2;
  if (n % 3 == 2) shape.emplace<Rectangle>(Rectangle{n, 7});
  const Shape before = shape;
  if (Rectangle* r = std::get_if<Rectangle>(&shape)) r->height += n % 5;
  std::uint64_t h = shape.index() + 4 * std::holds_alternative<float>(before);
  h = h * 131 + std::visit(Area{}, before);
  return h * 131 + std::visit(Area{}, shape);
}
