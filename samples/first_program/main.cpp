// Three ways to write a kernel that doubles some numbers.
#include <clk/clk.hpp>
#include <iostream>

CLK_KERNEL void twice(std::size_t i, std::span<const int> from, std::span<int> to) {
  to[i] = 2 * from[i];
}

void print(const char* title, const clk::buffer<int>& values) {
  std::cout << title << ':';
  for (const int value : values) std::cout << ' ' << value;  // waits for the kernel
  std::cout << '\n';
}

int main() {
  const clk::buffer<int> numbers{0, 1, 2, 3, 4, 5, 6};
  const std::size_t count = numbers.size();
  clk::buffer<int> first(count), second(count), third(count);

  clk::parallel_for(count, [=](std::size_t i) { first[i] = 2 * numbers[i]; });
  print("a one-line lambda", first);

  clk::parallel_for(count, [=](std::size_t i) {
    int value = numbers[i];
    value += value;
    second[i] = value;
  });
  print("a longer lambda", second);

  clk::launch<twice>(count, numbers, third);
  print("a named function", third);
}
