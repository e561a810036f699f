// Lambdas and members with an explicit `this`, from C++23.
// RUN: %{run-clang} -std=c++23
// RUN: %{run-gcc} -std=c++23
#include "expect.hpp"

namespace {

template <class... Lambdas>
struct Overloads : Lambdas... {
  using Lambdas::operator()...;
};

struct Counter {
  int count;
  int bump(this Counter& self, int step) { return self.count += step; }
  int peek(this Counter self) { return ++self.count; }
  [[nodiscard]] int twice() const {
    return [this](this const auto&) { return 2 * count; }();
  }
};

int inner(int seed) {
  int total = 0;
  const auto add = [&total, seed](this auto&&, int amount) { total += amount * seed; };
  add(2);
  auto copied = [total](this auto) { return ++total; };
  const Overloads both{[seed](this const auto& self, int x) { return self(x * 0.5) + seed; },
                       [total](this const auto&, double x) { return static_cast<int>(x) + total; }};
  Counter counter{seed};
  counter.bump(3);
  const int first = copied();
  return first + copied() + both(8) + counter.peek() + counter.twice();
}

}  // namespace

int main() {
  expect_as_on_host(4, [](int seed) { return inner(seed); });
  const clk::buffer<int> out(3);
  const int step = static_cast<int>(out.size());
  clk::parallel_for(3, [=](this const auto&, int i) { out[i] = step * i; });
  clk::parallel_for(3, [=](this auto, int i) { out[i] += step; });
  expect_values(out, {3, 6, 9});
  return failures;
}
