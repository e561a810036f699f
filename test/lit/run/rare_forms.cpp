// g++ before 15 destroys a condition's variable before the loop's step, so Clang is the host.
// RUN: %{run-clang} -Wno-c99-extensions
#include "expect.hpp"

namespace {

struct Logged {
  unsigned& log;
  unsigned id;
  ~Logged() { log = log * 31 + id; }
  explicit operator bool() const { return id % 8 != 0; }
};

unsigned condition_variable(unsigned seed) {
  unsigned log = 0;
  for (unsigned id = seed; const Logged each{log, id}; ++id, log += each.id) {
    if (id % 3 == 0) continue;
    if (id % 7 == 0) break;
    log += 2;
  }
  return log;
}

int table_without_const(unsigned seed) {
  static int next[2][2] = {{1, 2}, {0, 5}};
  return next[seed % 2][seed / 2 % 2];
}

int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
double sum(double x, double y) { return x + y; }

/// A pointer to a function may be kept as one of any other type.
int round_trip(unsigned seed) {
  using erased = void (*)();
  static const erased functions[] = {reinterpret_cast<erased>(twice),
                                     reinterpret_cast<erased>(square),
                                     reinterpret_cast<erased>(sum)};
  return reinterpret_cast<int (*)(int)>(functions[seed % 2])(seed) +
         reinterpret_cast<double (*)(double, double)>(functions[2])(seed, 1);
}

}  // namespace

int main() {
  expect_as_on_host(16, [](unsigned seed) {
    return condition_variable(seed) + table_without_const(seed) + round_trip(seed) +
           (div_t){1, 2}.rem;
  });
  return failures;
}
