// In a kernel with barriers, code behind a shared test may be reached by only some items.
// RUN: %{run-gcc} -O2
// RUN: grep -c "CLK_IN_STE[P]();$" %t.cpp | grep -x 1
#include <vector>

#include "expect.hpp"

namespace {

constexpr int size = 64;

unsigned stirred(unsigned value, int rounds) {
  for (int k = 0; k < rounds; ++k) value = value * value + 1;
  return value;
}

template <class Step>
void compare(Step step, int line = __builtin_LINE()) {
  std::vector<unsigned> found(size);
  clk::parallel_for(clk::groups(size, 4), [&](clk::item<1> it) {
    const auto i = static_cast<unsigned>(it.global_id());
    found[i] = step(i);
    it.barrier();
    found[i] += 1;
  });
  int wrong = 0;
  for (unsigned i = 0; i < size; ++i) wrong += found[i] != step(i) + 1 ? 1 : 0;
  expect(wrong == 0, line);
}

void keep_across_barriers(bool always, int rounds) {
  std::vector<unsigned> found(size), marks(size);
  const auto is_marked = [=](unsigned i) { return always || 999 / (i + 1) % 2 == 0; };
  clk::parallel_for(clk::groups(size, 8), [&](clk::item<1> it) {
    const auto i = static_cast<unsigned>(it.global_id());
    unsigned flag = 3;
    if (always || 999 / (i + 1) % 2 == 0) {
      marks[i] = 1;
      flag = 7;
    }
    int own_rounds = rounds;
    if (it.local_id() == 2) own_rounds = 1;
    unsigned value = i;
    it.barrier();
    for (int k = 0; k < rounds; ++k) value = value * value + 1;  // in step
    it.barrier();
    for (int k = 0; k < own_rounds; ++k) value = value * value + 1;
    it.barrier();
    found[i] = value + flag;
  });
  for (unsigned i = 0; i < size; ++i)
    expect(found[i] == stirred(i, rounds + (i % 8 == 2 ? 1 : rounds)) + (is_marked(i) ? 7 : 3));
}

}  // namespace

int main(int argc, char**) {
  const int rounds = argc + 4;
  const bool always = argc > 1;
  compare([=](unsigned value) {
    for (int outer = 0; outer < rounds; ++outer) {
      value = stirred(value, rounds);
      if ((value & 32) != 0) break;
    }
    return value;
  });
  compare([=](unsigned value) {
    do value = stirred(value, rounds) / 2;
    while (value % 3 == 0);
    return value;
  });
  compare([=](unsigned value) {
    return always || 999 / (value + 1) % 2 == 0 ? stirred(value, rounds) : value;
  });
  keep_across_barriers(always, rounds);
  return failures != 0 ? 1 : 0;
}
