// A time loop of 50 different kernels, for cold_start.sh.
#include <clk/clk.hpp>
#include <cmath>
#include <cstddef>
#include <utility>

namespace {

template <int Number>
void stage(const clk::buffer<float>& from, const clk::buffer<float>& to) {
  clk::parallel_for(to.size(), [=](std::size_t i) {
    float sum = 0;
    for (std::size_t k = 0; k <= Number % 5; ++k) sum += from[(i + k * Number) % from.size()];
    to[i] = std::sqrt(sum * sum + Number) / (Number + 2);
  });
}

template <int... Number>
void step(const clk::buffer<float>& a, const clk::buffer<float>& b,
          std::integer_sequence<int, Number...>) {
  (stage<Number>(Number % 2 == 0 ? a : b, Number % 2 == 0 ? b : a), ...);
}

}  // namespace

int main() {
  const clk::buffer<float> a(100'000, 1), b(100'000);
  for (int time = 0; time < 100; ++time) step(a, b, std::make_integer_sequence<int, 50>());
  return std::isfinite(a[0]) ? 0 : 1;
}
