// Assignments that are lowered or printed in a form of their own.
// RUN: %{run-gcc}
#include <algorithm>

#include "expect.hpp"

namespace {

int chosen_bit_field(unsigned seed) {
  struct {
    int low : 4, high : 9;
  } fields{1, 2};
  (seed % 2 == 0 ? fields.low : fields.high) = 7;
  (seed % 3 == 0 ? fields.low : seed > 8 ? fields.high : fields.low) += 3;
  return fields.low * 1000 + fields.high;
}

struct Point {
  float x, y;
  Point& operator+=(const Point& other) { return x += other.x, y += other.y, *this; }
  Point& operator*=(const float& factor) { return x *= factor, y *= factor, *this; }
};

int next(int& state) { return state = state * 3 + 1; }

/// What makes the output read better must not reorder anything.
int updates_in_order(unsigned seed) {
  Point point{2, static_cast<float>(seed)};
  point += point;
  point *= point.x;
  int state = static_cast<int>(seed);
  int slots[4] = {};
  slots[seed % 4] = next(state);
  slots[1] += seed % 2 == 0 ? next(state) : 0;
  const int max = std::max(next(state), 40) << (state & 3);
  return static_cast<int>(point.y) + slots[0] + 3 * slots[1] + 5 * slots[2] + max;
}

}  // namespace

int main() {
  expect_as_on_host(16,
                    [](unsigned seed) { return chosen_bit_field(seed) + updates_in_order(seed); });
  return failures;
}
