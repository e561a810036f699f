// Its twin has a struct of the same name, and a lambda at the same line and column.
#include "parts.hpp"

namespace {
struct Step {
  char amount = 1;
  int operator()(int) const { return static_cast<int>(amount) * 10; }
};
int own() {
  return apply([](int) { return 100; });
}
}  // namespace

int first_file() { return own() + apply(Step{}) + apply(make_adder(1)); }
