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

}  // namespace

int main() {
  expect_as_on_host(16, [](unsigned seed) {
    return condition_variable(seed) + table_without_const(seed) + (div_t){1, 2}.rem;
  });
  return failures;
}
