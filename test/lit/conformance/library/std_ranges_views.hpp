// Lazy view pipelines filter, transform, take and reverse.
#include <cstdint>
#include <ranges>

inline std::uint64_t run(std::uint32_t seed) {
  const int start = static_cast<int>(seed % 1024);
  const int divisor = start % 3 + 2;
  auto squares = std::views::iota(start, start + 30) |
                 std::views::filter([divisor](int v) { return v % divisor == 0; }) |
                 std::views::transform([](int v) { return v * v; }) | std::views::take(5);
  std::uint64_t h = 0;
  for (int v : squares) h = h * 131 + v;
  const int data[] = {4, start, 15, 16, 23, 42};
  for (int v : data | std::views::reverse | std::views::drop(start % 4)) h = h * 131 + v;
  return h;
}
