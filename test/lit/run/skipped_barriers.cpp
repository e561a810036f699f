// Where only some groups meet a barrier, items may part after it. The host device is the reference.
// RUN: %{run-gcc} > %t.found
// RUN: CLK_DEVICE=host %t | diff - %t.found
#include <clk/clk.hpp>
#include <cstdio>

namespace {

using numbers = clk::buffer<unsigned>;
constexpr unsigned size = 48;

/// A collective follows the step, so all items must go on together.
template <class Step>
void show(Step step) {
  const numbers results(size), marks(size);
  clk::parallel_for(clk::groups(size, 8), [=](clk::item<1> it) {
    const auto i = static_cast<unsigned>(it.global_id());
    const unsigned value = step(it, static_cast<unsigned>(it.group_id()), i, marks[i]);
    results[i] = value + it.reduce(value % 5);
  });
  for (unsigned i = 0; i < size; ++i) std::printf("%u %u, ", results[i], marks[i]);
  std::puts("");
}

bool is_picked(unsigned value) { return 999 / (value + 1) % 2 != 0; }

void part(unsigned& value, unsigned& mark) {
  if (is_picked(value)) {
    mark += 4;
  } else {
    for (unsigned k = value % 4; k > 0; --k) value = value * value + 1;
  }
}

}  // namespace

int main(int argc, char**) {
  const auto steps = static_cast<unsigned>(argc) + 2;
  show([](auto& it, unsigned group, unsigned value, unsigned& mark) {
    if (group % 3 != 1) {
      it.barrier();
      part(value, mark);
    }
    return value;
  });
  show([](auto& it, unsigned group, unsigned value, unsigned& mark) {
    if (group % 3 == 1) return 3U;
    it.barrier();
    part(value, mark);
    return value;
  });
  show([=](auto& it, unsigned group, unsigned value, unsigned& mark) {
    for (unsigned step = 0; step < steps; ++step) {
      if ((group + step) % 3 != 1) {
        it.barrier();
        if (is_picked(value)) {
          mark += 4;
          continue;
        }
        value = value * 3 + 1;
      }
      mark = mark * 5 + value;
    }
    return value;
  });
  show([=](auto& it, unsigned group, unsigned value, unsigned& mark) {
    for (unsigned step = 0; step < steps; ++step) {
      it.barrier();
      if ((group + step) % 3 == 1) {
        part(value, mark);
        break;
      }
      it.barrier();
      value += 2;
    }
    return value;
  });
  show([](auto& it, unsigned group, unsigned value, unsigned& mark) {
    switch (group % 3) {
      case 0:
        it.barrier();
        part(value, mark);
        break;
      case 1:
        return 9U;
      default:
        mark = 2;
    }
    return value;
  });
}
