// Draws five random numbers on each device, and finds their extremes there.
#include <clk/clk.hpp>
#include <iostream>

int main() {
  for (const clk::device& device : clk::devices()) {
    clk::use(device);
    const clk::buffer<float> numbers = clk::random_uniform<float>(5, /*seed=*/2024);
    const float smallest = (numbers | clk::min()).value();
    const float largest = (numbers | clk::max()).value();

    std::cout << clk::info(device) << "  numbers: " << numbers << '\n'
              << "  minimum: " << smallest << ", maximum: " << largest << "\n\n";
  }
}
