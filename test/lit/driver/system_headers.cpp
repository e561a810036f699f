// A system header draws no warnings, also after one that clkc has edited.
// RUN: %{run-gcc} -isystem %S/Inputs/system
// RUN: %{run-clang} -isystem %S/Inputs/system
#include <untidy.hpp>

int main() {
  const clk::buffer<int> values(1);
  set_to_one(values);
  return values[0] == 1 ? ignoring(0) : 1;
}
