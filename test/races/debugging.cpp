// The mistakes that docs/debugging.md shows how to find. The argument picks one.
#include <cassert>
#include <clk/clk.hpp>
#include <cstdio>
#include <string_view>
#include <vector>

int main(int, char** arguments) {
  const std::string_view mistake = arguments[1];
  const clk::buffer<int> to(std::vector{0, 1, 1, 3});
  const clk::buffer<int> out(4);
  try {
    if (mistake == "index") {
      clk::parallel_for(4, [=](int i) { out[i + 1] = i; });  // the bad index
    } else if (mistake == "assert") {
      clk::parallel_for(4, [=](int i) {
        if (to[i] != i) std::printf("item %d goes to %d\n", i, to[i]);
        assert(to[i] == i);  // the failed assert
      });
    } else if (mistake == "race") {
      clk::parallel_for(4, [=](int i) {
        out[to[i]] = i;  // the hidden race
      });
    } else if (mistake == "pointer") {
      clk::parallel_for(4, [=](int i) {
        int* first = out.data();
        first[i + 1] = i;  // the stray pointer
      });
    }
    clk::finish();
  } catch (const clk::error& error) {
    std::printf("%s\n", error.what());
  }
}
