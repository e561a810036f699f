// Runs each case after printing its label and name, so that Oclgrind's reports follow them.
#include <cstdio>

#include "corpus.hpp"

namespace {

struct Case {
  const char* label;
  const char* name;
  void (*run)();
};

std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

}  // namespace

bool add_case(const char* label, const char* name, void (*run)()) {
  cases().push_back({label, name, run});
  return true;
}

int at_run_time(int value) { return value; }

clk::buffer<int> indexes(int count, int limit) {
  std::vector<int> values(count);
  for (int i = 0; i < count; ++i) values[i] = (i * 7 + 3) % limit;
  return clk::buffer<int>(values);
}

int main() {
  for (const Case& each : cases()) {
    std::fprintf(stderr, "case %s %s\n", each.label, each.name);
    each.run();
    clk::finish();
  }
}
