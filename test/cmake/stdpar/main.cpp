#include <algorithm>
#include <execution>
#include <iostream>
#include <vector>

int main() {
  std::vector<int> numbers(100000, 6);
  std::for_each(std::execution::par, numbers.begin(), numbers.end(), [](int& x) { x *= 7; });
  std::cout << numbers.back() << '\n';
}
