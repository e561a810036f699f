// Heat spreads over a plate with one hot edge. This is standard C++: only its build makes it run on
// a GPU.
#include <algorithm>
#include <cmath>
#include <execution>
#include <iostream>
#include <numeric>
#include <ranges>
#include <vector>

int main() {
  constexpr int side = 512;
  constexpr auto par = std::execution::par_unseq;
  std::vector<float> now(side * side);
  std::fill_n(par, now.begin(), side, 100.0F);
  std::vector<float> next = now;

  const auto cells = std::views::iota(side, side * (side - 1));
  for (int step = 0; step < 1000; ++step) {
    std::for_each(par, cells.begin(), cells.end(), [&](int i) {
      const int column = i % side;
      if (column == 0 || column == side - 1) return;
      next[i] = (now[i - side] + now[i - 1] + now[i + 1] + now[i + side]) / 4;
    });
    now.swap(next);
  }

  const float change = std::transform_reduce(
      par, now.begin(), now.end(), next.begin(), 0.0F,
      [](float a, float b) { return std::max(a, b); },
      [](float a, float b) { return std::abs(a - b); });
  const auto warm = std::count_if(par, now.begin(), now.end(), [](float t) { return t > 50; });
  std::cout << warm << " cells are above 50 degrees, and the last step changed none by more than "
            << change << '\n';
}
