// Recursion, and virtual calls on objects that the kernel makes or has by copy.
// RUN: %{run-gcc} | FileCheck %s
// RUN: %{run-clang} | FileCheck %s
#include "expect.hpp"

unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

bool is_odd(unsigned n);
bool is_even(unsigned n) { return n == 0 || is_odd(n - 1); }
bool is_odd(unsigned n) { return n != 0 && is_even(n - 1); }

void sort(unsigned* first, unsigned* last) {
  if (last - first < 2) return;
  unsigned* middle = first;
  for (unsigned* at = first + 1; at != last; ++at) {
    if (*at < *first) std::swap(*++middle, *at);
  }
  std::swap(*first, *middle);
  sort(first, middle);
  sort(middle + 1, last);
}

struct shape {
  constexpr virtual ~shape() = default;
  [[nodiscard]] virtual unsigned area() const = 0;
  [[nodiscard]] virtual unsigned corners() const { return 0; }
};

struct named {
  named() : at_birth(letter()) {}
  virtual ~named() = default;
  [[nodiscard]] virtual char letter() const { return 'n'; }
  [[nodiscard]] char ask() const { return letter(); }
  char at_birth;
};

struct square : named, shape {
  explicit square(unsigned side) : side(side) {}
  [[nodiscard]] char letter() const override { return 's'; }
  [[nodiscard]] unsigned area() const override { return side * side; }
  [[nodiscard]] unsigned corners() const override { return 4; }
  unsigned side;
};

namespace {

struct circle : shape {
  constexpr explicit circle(unsigned radius) : radius(radius) {}
  constexpr ~circle() override {}
  [[nodiscard]] unsigned area() const override { return 3 * radius * radius; }
  unsigned radius;
};

struct both : shape {
  both(const shape& a, const shape& b) : a(a), b(b) {}
  [[nodiscard]] unsigned area() const override { return a.area() + b.area(); }
  const shape &a, &b;
};

constexpr circle unit(1);

}  // namespace

int main() {
  expect_as_on_host(16, [](unsigned i) {
    unsigned values[] = {i, 7, 3 * i % 11, 2, 9, i / 2};
    sort(values, values + 6);
    return fibonacci(i) + 1000 * is_even(3 * i) + 10000 * (values[1] + 2 * values[4]);
  });
  const circle captured(5);
  expect_as_on_host(8, [captured](unsigned i) {
    const square s(i);
    const circle c(i + 1);
    const both pair(s, c);
    const both nested(pair, captured);
    const shape* all[] = {&s, &c, &pair, &nested, &unit};
    return all[i % 5]->area() + 1000 * all[i % 5]->corners() + 10000 * (s.ask() + s.at_birth);
  });
  const clk::buffer<bool> out(1);
  print_error([&] { clk::parallel_for(1, [=](unsigned i) { out[i] = is_even(i + 63); }); });
  print_error([&] { clk::parallel_for(1, [=](unsigned i) { out[i] = is_even(i + 64); }); });
  // CHECK: no error
  // CHECK: objects.cpp:{{[0-9]+}}: recursion went more than 64 calls deep
  return failures != 0;
}
