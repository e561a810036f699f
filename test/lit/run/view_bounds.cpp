// A view of `std::ranges` fails on a device and on the host alike, and only if it reads past a range.
// RUN: %{run-gcc}
// RUN: env CLK_DEVICE=host %t
#include <algorithm>
#include <cstring>
#include <numeric>
#include <ranges>
#include <span>

#include "expect.hpp"

namespace {

namespace views = std::views;

/// The kernel gets a span of the first four of six numbers, and then one that claims a fifth.
template <class Kernel>
void attempt(Kernel kernel, bool reads_last = true, int line = __builtin_LINE()) {
  for (const std::size_t size : {4, 5}) {
    const clk::buffer<int> four = clk::buffer<int>(std::vector{1, 2, 3, 4, 5, 6}).slice(0, 4);
    const clk::buffer<int> out(1);
    bool failed = false;
    try {
      clk::parallel_for(1, [=](int) { out[0] = kernel(std::span(four.data(), size)); }).wait();
    } catch (const clk::error& failure) {
      failed = std::strstr(failure.what(), "out of range") != nullptr;
    }
    expect(failed == (reads_last && size == 5), line);
  }
}

template <class View>
int total(View view) {
  int sum = 0;
  for (const int each : view) sum += each;
  return sum;
}

int negated(int value) { return -value; }

constexpr auto negative = views::transform([](int value) { return negated(value); });
constexpr auto even = views::filter([](int value) { return value % 2 == 0; });

}  // namespace

int main() {
  using span = std::span<int>;
  attempt([](span all) { return total(all | views::reverse); });
  attempt([](span all) { return total(all | views::drop(2) | negative); });
  attempt([](span all) { return total(all | even); });
  attempt([](span all) { return total(all | views::reverse | views::drop(1)); }, false);
  attempt([](span all) { return (all | negative).back(); });
  attempt([](span all) { return std::ranges::max(all | negative); });
  attempt([](span all) {
    const auto view = all | negative;
    return std::accumulate(view.begin(), view.end(), 0);
  });

  // These read inside the library, while they search.
  constexpr auto none = views::filter([](int value) { return value < 0; });
  constexpr auto is_positive = [](int value) { return value > 0; };
  attempt([=](span all) { return total(all | none); });
  attempt([=](span all) { return total(all | views::drop_while(is_positive) | negative); });
  attempt([=](span all) { return total(all | views::reverse | none); });
  attempt([=](span all) { return total(all | negative | views::take(4) | none); }, false);
  attempt([=](span all) { return static_cast<int>((all | none).empty()); });
  attempt([](span all) { return static_cast<int>(std::ranges::distance(all | even)); });
  attempt([](span all) { return static_cast<int>(std::ranges::count(all | even, 2)); });
  attempt([](span all) {
    auto view = all | even;
    return std::accumulate(view.begin(), view.end(), 0);
  });
  attempt([](span all) {
    int pieces = 0;
    for ([[maybe_unused]] const auto piece : all | views::split(2)) ++pieces;
    return pieces;
  });
  attempt([](span all) {
    const span twice[] = {all, all};
    return total(twice | views::join);
  });
  constexpr auto small = views::take_while([](int value) { return value < 5; });
  attempt([=](span all) { return total(all | small); });
  attempt([=](span all) {
    auto view = all | small;
    return static_cast<int>(std::ranges::count(view.begin(), view.end(), 2));
  });
  attempt([=](span all) {
    auto view = all | small;
    int count = 0;
    for (auto at = view.begin(); at != view.end(); ++at) ++count;
    return count;
  });
  attempt([](span all) {
    const std::counted_iterator first(all.data(), std::ssize(all));
    return static_cast<int>(std::ranges::count(first, std::default_sentinel, 2));
  });
  const auto rows = [](span all) {
    return views::iota(0, 2) | views::transform([=](int) { return all; }) | views::join;
  };
  attempt([=](span all) { return static_cast<int>(std::ranges::count(rows(all), 2)); });
  attempt([](span all) {
    const span twice[] = {all, all};
    auto view = twice | views::join;
    return std::accumulate(view.begin(), view.end(), 0);
  });
  return failures != 0 ? 1 : 0;
}
