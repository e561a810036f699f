// Each way of capturing reaches the kernel, though g++ and Clang lay closures out differently.
// RUN: %{run-gcc}
// RUN: %{run-clang}
// RUN: %{oclgrind}
#include <algorithm>
#include <array>
#include <complex>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <tuple>

#include "expect.hpp"

namespace {

void constants_and_references() {
  clk::buffer<int> out(2);
  const int k = 5;
  constexpr std::array table{10, 20};
  int a = 3;
  int& alias = a;
  char small = 1;
  double wide = 100;
  clk::parallel_for(2, [=, &alias, twice = 2 * a](int i) {
    out[i] = std::min(k, a + 3 * i) + table[i] + alias + twice + small + static_cast<int>(wide);
  });
  expect_values(out, {123, 135});
}

void bools() {
  struct Flags {
    bool first;
    int between;
    bool last;
  };
  const clk::buffer<bool> in{true, false, true};
  clk::buffer<bool> out(3);
  bool invert = true;
  Flags flags{false, 7, true};
  clk::parallel_for(3,
                    [=](std::size_t i) { out[i] = in[i] != invert && flags.last && !flags.first; });
  expect_values(out, {0, 1, 0});
}

class Scaler {
 public:
  void through_this() {
    clk::parallel_for(2, [this](int i) { out_[i] = scaled(i); });
  }
  void through_copy() {
    clk::parallel_for(2, [*this](int i) { out_[i] = -factor_ * i; });
  }
  void through_lambda() {
    const auto helper = [this](int i) { return scaled(i) + weights_[i]; };
    clk::parallel_for(2, [helper, out = out_](int i) { out[i] = helper(i); });
  }
  void into_array() {
    clk::parallel_for(2, [this](int i) { weights_[i] += factor_; });
  }
  [[nodiscard]] const clk::buffer<int>& out() const { return out_; }
  [[nodiscard]] std::span<const int> weights() const { return weights_; }

 private:
  [[nodiscard]] int scaled(int i) const {
    int total = 0;
    for (int k = 0; k <= i; ++k) total += factor_ * offsets_[k];
    return total;
  }

  std::map<int, int> unused_ = {{1, 2}};
  int* unused_pointer_ = nullptr;
  int factor_ = 3;
  int weights_[2] = {100, 200};
  std::vector<int> offsets_ = {1, 10};
  clk::buffer<int> out_{clk::buffer<int>(2)};
};

void objects() {
  Scaler scaler;
  scaler.through_this();
  expect_values(scaler.out(), {3, 33});
  scaler.through_copy();
  expect_values(scaler.out(), {0, -3});
  scaler.through_lambda();
  expect_values(scaler.out(), {103, 233});
  scaler.into_array();
  expect_values(scaler.weights(), {103, 203});
}

template <class Derived>
struct Runner {
  int own = 1;
  void run(clk::buffer<int> out) const {
    clk::parallel_for(
        1, [this, out](int i) { out[i] = own + static_cast<const Derived*>(this)->value; });
  }
};
struct Padding {
  double first = 0;
};
struct Concrete : Padding, Runner<Concrete> {
  int value = 41;
};

template <class... Terms>
void add_all(clk::buffer<double> out, Terms... terms) {
  clk::parallel_for(1, [=](int i) { out[i] = (terms + ... + 0.0); });
}

template <class... Functions>
auto compose(Functions... functions) {
  return [... steps = functions](int value) {
    ((value = steps(value)), ...);
    return value;
  };
}

void packs() {
  clk::buffer<double> out(1);
  add_all(out, 'a', 0.5, short{1000}, 0.25F);
  expect_values(out, {1097.75});
  add_all(out, 7);
  expect_values(out, {7});
  char one = 1;
  long ten = 10;
  const auto steps = compose([one](int v) { return v + one; },
                             [&ten](int v) { return v * static_cast<int>(ten); });
  clk::parallel_for(1, [=](int i) { out[i] = steps(4); });
  expect_values(out, {50});
}

void names_that_gcc_reserves() {
  clk::buffer<float> out(1);
  float real = 1;
  double imag = 20;
  char thread = 3;
  int linux = 400;
  clk::parallel_for(
      1, [=, &imag](int i) { out[i] = real + static_cast<float>(imag) + thread + linux; });
  expect_values(out, {424});
}

void structured_bindings() {
  clk::buffer<int> out(1);
  auto [low, high] = std::pair(1, 20L);
  clk::parallel_for(1, [=, &high](int i) { out[i] = low + static_cast<int>(high); });
  expect_values(out, {21});
}

template <class Function>
class Holder {
 public:
  explicit Holder(Function function) : function_(function) {}
  int operator()(int i) const { return function_(i) + tail_; }

 private:
  Function function_;
  char tail_ = 9;
};

template <class... Functions>
struct Overloaded : Functions... {
  using Functions::operator()...;
};

void lambdas_in_other_things() {
  clk::buffer<int> out(1);
  const int k = 7;
  char c = 1;
  long l = 20;
  const auto first = [=](int i) { return std::min(k, i + 9) + c + static_cast<int>(l); };
  const auto second = [=](double) { return static_cast<int>(l) * c; };
  const Holder holder(first);
  const auto both = std::tuple(c, first, second);
  const Overloaded<decltype(first), decltype(second)> either{first, second};
  clk::parallel_for(1, [=](int i) {
    out[i] = holder(i) + 100 * (std::get<1>(both)(i) + std::get<2>(both)(i)) +
             10000 * (either(1) + either(1.0));
  });
  expect_values(out, {37 + 4800 + 480000});
}

void host_ranges() {
  std::vector<int> vector{1, 2};
  int array[2] = {10, 20};
  std::array<int, 2> fixed{100, 200};
  std::string text = "ab";
  const std::string_view view = "xy";
  const std::span<int, 2> span(array);
  const std::optional<short> maybe = 4;
  clk::parallel_for(2, [&](std::size_t i) {
    array[i] += vector[i] + fixed[i];
    vector[i] = span[i] + *maybe + text.c_str()[2] + static_cast<int>(vector.size());
    fixed[i] = view[i];
    text[i] = static_cast<char>(text[i] - 32);
  });
  expect_values(array, {111, 222});
  expect_values(vector, {117, 228});
  expect_values(fixed, {'x', 'y'});
  expect(text == "AB");
}

void large_and_indexed() {
  std::array<int, 1000> large{};
  large[999] = 5;
  const std::array<clk::buffer<int>, 2> outs = {clk::buffer<int>(1), clk::buffer<int>(1)};
  float small[3] = {1, 2, 3};
  clk::parallel_for(
      2, [=](std::size_t i) { outs[i][0] = large[998 + i] + static_cast<int>(small[i + 1]); });
  expect(outs[0][0] == 2 && outs[1][0] == 8);
}

}  // namespace

int main() {
  constants_and_references();
  bools();
  objects();
  const clk::buffer<int> out(1);
  Concrete().run(out);
  expect_values(out, {42});
  packs();
  names_that_gcc_reserves();
  structured_bindings();
  lambdas_in_other_things();
  host_ranges();
  large_and_indexed();
  return failures;
}
