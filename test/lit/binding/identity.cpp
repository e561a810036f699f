// Kernels that look alike to the host's compiler still get their own code.
// RUN: %{run-gcc} -Wno-pedantic
// RUN: %{run-clang}
#include <functional>
#include <type_traits>

#include "expect.hpp"

#ifndef __clang__
[[maybe_unused]] const auto only_gcc_counts_this = [] { return 0; };
#endif

namespace {

const clk::buffer<int> shared(1);

template <class T, int N>
int instance() {
  auto out = shared;
  clk::parallel_for(1, [=](int i) { out[i] = static_cast<int>(sizeof(T)) * N; });
  return out[0];
}

template <bool Use>
int discarded(int extra) {
  auto out = shared;
  int base = 1;
  clk::parallel_for(1, [=](auto i) {
    if constexpr (Use) {
      out[i] = extra + base;
    } else {
      out[i] = base;
    }
  });
  return out[0];
}

int abbreviated(auto value) {
  auto out = shared;
  {
    [[maybe_unused]] const char value = 0;  // NOLINT: it hides the parameter
  }
  clk::parallel_for(1, [=](int i) { out[i] = sizeof(value); });
  return out[0];
}

template <class Function>
int apply(Function function) {
  auto out = shared;
  clk::parallel_for(1, [=](int i) { out[i] = function(i); });
  return out[0];
}

template <class T>
struct Outer {
  template <class U>
  static int inner();

  struct Kernel {
    T function;
    clk::buffer<int> out;
    void operator()(int i) const { out[i] = function(i) + 1; }
  };
};

template <class Renamed>
template <class Other>
int Outer<Renamed>::inner() {
  return apply([](int) { return static_cast<int>(sizeof(Renamed) * 10 + sizeof(Other)); });
}

template <int N>
int local_struct() {
  struct Add {
    int amount;
    int operator()(int) const { return amount + N; }
  };
  return apply(Add{100});
}

class Secretive {
  struct Hidden {
    int operator()(int) const { return 77; }
  };

 public:
  static int run() { return apply(Hidden{}); }
};

enum class Mode { first, second };
struct Settings {
  int size;
  Mode mode;
};
int square(int v) { return v * v; }
int cube(int v) { return v * v * v; }

template <auto Value>
int with_value() {
  return apply([](int) {
    if constexpr (std::is_class_v<decltype(Value)>) {
      return Value.size;
    } else if constexpr (std::is_pointer_v<decltype(Value)>) {
      return Value(3);
    } else {
      return static_cast<int>(Value);
    }
  });
}

#define TWICE(kernel)          \
  (apply(kernel) * 100 + [&] { \
    constexpr int scale = 2;   \
    return apply(kernel);      \
  }())
#define CONSTANT(value) apply([](int) { return (value); })
#define NAMED(kernel) std::string(#kernel).substr(0, 2) + std::to_string(apply(kernel))

}  // namespace

int main() {
  expect(instance<int, 2>() == 8 && instance<int, 3>() == 12 && instance<char, 2>() == 2);
  expect(discarded<true>(5) == 6 && discarded<false>(5) == 1);
  expect(abbreviated(1.0) == 8 && abbreviated('a') == 1);
  const auto generic = [](auto value) {
    return apply([](int) { return static_cast<int>(sizeof(value)); });
  };
  expect(generic(short{}) == 2 && generic(0L) == 8);
  expect(Outer<int>::inner<char>() == 41 && Outer<char>::inner<long>() == 18);
  expect(local_struct<1>() == 101 && local_struct<2>() == 102);
  expect(Secretive::run() == 77);
  expect(with_value<Mode::second>() == 1 && with_value<-4L>() == -4 && with_value<&square>() == 9);
  expect(with_value<&cube>() == 27 && with_value<Settings{6, Mode::first}>() == 6 &&
         with_value<Settings{7, Mode::first}>() == 7);

  int seven = 7;
  const auto add_seven = [seven](int i) { return i + seven; };
  clk::parallel_for(1, Outer<decltype(add_seven)>::Kernel{add_seven, shared});
  expect(shared[0] == 8);
  expect(apply(std::ref(add_seven).get()) == 7 && apply(std::not_fn(add_seven)) == 0);

  constexpr int scale = 1;
  expect(TWICE([=](int) { return seven * scale; }) == 714);
  expect(CONSTANT(1) + CONSTANT(20) == 21);
  expect(NAMED([](int) { return 3; }) == "[]3");
  expect(__builtin_LINE() == __LINE__ && __LINE__ > 100);
  return failures;
}
