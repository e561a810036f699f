// Virtual calls and recursion over objects that the host made.
// RUN: %gcc %flags -DOTHER_FILE -c %s -o %t.o
// RUN: %{run-managed} -O1 %t.o | FileCheck %s
// RUN: CLK_EMULATE_GPU=1 %t | FileCheck %s
#include <memory>

struct term {
  virtual ~term() = default;
  [[nodiscard]] virtual int at(int x) const = 0;
};

std::shared_ptr<term> made_elsewhere();

#ifdef OTHER_FILE

std::shared_ptr<term> made_elsewhere() {
  struct unseen : term {
    [[nodiscard]] int at(int) const override { return 0; }
  };
  return std::make_shared<unseen>();
}

#else

#include "expect.hpp"

struct variable : term {
  [[nodiscard]] int at(int x) const override { return x; }
};

template <class Number>
struct constant : term {
  explicit constant(Number value) : value(value) {}
  [[nodiscard]] int at(int) const override { return static_cast<int>(value); }
  Number value;
};

struct sum : term {
  [[nodiscard]] int at(int x) const override {
    int total = 0;
    for (std::shared_ptr<term> each : parts) total += each->at(x);
    return total;
  }
  std::vector<std::shared_ptr<term> > parts;
};

struct product : term {
  product(std::shared_ptr<term> a, std::shared_ptr<term> b) : a(std::move(a)), b(std::move(b)) {}
  [[nodiscard]] int at(int x) const override { return a->at(x) * b->at(x); }
  std::shared_ptr<term> a, b;
};

void tabulate(const term& function) {
  std::vector<int> values(20);
  clk::parallel_for(20, [&](int x) { values[x] = function.at(x); });
  for (int x = 0; x < 20; ++x) expect(values[x] == function.at(x));
}

int main() {
  const auto x = std::make_shared<variable>();
  sum polynomial;
  std::shared_ptr<term> power = std::make_shared<constant<double> >(2.5);
  for (int degree = 0; degree < 5; ++degree) {
    polynomial.parts.push_back(power);
    power = std::make_shared<product>(power, x);
  }
  tabulate(polynomial);
  polynomial.parts[2] = std::make_shared<constant<char> >(7);
  tabulate(polynomial);
  tabulate(*power);
  expect(polynomial.parts[2].use_count() == 1);

  polynomial.parts.push_back(made_elsewhere());
  print_error([&] { tabulate(polynomial); });
  // CHECK: the kernel called 'term::at' on an object of a class that its file does not define
  return failures != 0;
}

#endif
