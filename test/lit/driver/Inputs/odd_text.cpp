#include <stdexcept>

#include "deep/makers.hpp"
#include "expect.hpp"

int main() {
  const clk::buffer<int> größe(1);
  const auto add = make_adder(1);
  clk::parallel_for(1, [=](int i) { größe[i] = add(i) + "?\?/)cl\"\n"[i]; });
  expect(größe[0] == 8 + '?');
  print_error([] {
    clk::parallel_for(1, [](int i) {
      if (i == 1) return;
      // The message is the user's text, and stays text.
      throw std::runtime_error("\"größe\" */ \\ %s");
    });
  });
  return failures;
}
