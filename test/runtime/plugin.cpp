// A shared library with a global buffer, which it launches on when it is loaded and unloaded.
#include <cstdio>
#include <cstdlib>

#include "kernels.hpp"

namespace {

void try_to_finish() {
  try {
    clk::finish();
  } catch (const clk::error& problem) {
    std::printf("error: %s\n", problem.what());
  }
}

struct counter {
  counter() {
    if (std::getenv("PLUGIN_FINISHES") != nullptr) try_to_finish();
    clk::launch<add>(1, 10, value);
    print_if_asked();
  }
  ~counter() {
    clk::launch<accumulate>(1, value.clone(), value);
    print_if_asked();
  }

  void print_if_asked() const {
    if (std::getenv("PLUGIN_WAITS") == nullptr) return;
    const clk::buffer<int> marks(1000);
    clk::launch<mark_groups>(clk::groups(64'000, 64), marks);
    std::printf("%d\n", value[0] * marks.back());
  }

  clk::buffer<int> value = clk::buffer<int>(1);
};

const counter global;

}  // namespace

/// Leaves launches in flight. The last fails if `index` is not 0.
extern "C" void add_global_to(const clk::buffer<int>& to, int index) {
  // No other test code asks for a duration, so the runtime starts timing only when this is loaded.
  if (clk::launch<accumulate>(1, global.value, to).duration().count() <= 0) std::abort();
  clk::launch<scramble>(1, 1'000'000, clk::buffer<int>(1));
  clk::launch<gather>(1, clk::buffer<int>{index}, to.clone(), to);
}
