// A launch over ranges that overlap throws just when two of its items race, however few do.
// RUN: %{run-gcc} -O1 && env CLK_DEVICE=host %t 2000
#include <random>
#include <span>

#include "expect.hpp"

namespace {

struct place {
  int start, row, column, round, wrap;
  int least_row, only_column, period, phase;

  [[nodiscard]] bool is_visited(int r, int c, int k) const {
    return r >= least_row && (only_column < 0 || c == only_column) && (r + c + k) % period == phase;
  }
  [[nodiscard]] int at(int r, int c, int k) const {
    return (start + r * row + c * column + k * round) % wrap;
  }
};

struct job {
  int rows, columns, rounds;
  place written, read;

  [[nodiscard]] bool races(int size) const {
    constexpr int nobody = -1, several = -2;
    std::vector<int> writers(size, nobody);
    bool found = false;
    for (const place* each : {&written, &read}) {
      for (int item = 0; item < rows * columns; ++item) {
        for (int k = 0; k < rounds; ++k) {
          if (!each->is_visited(item / columns, item % columns, k)) continue;
          int& writer = writers[each->at(item / columns, item % columns, k)];
          const bool is_others = writer != nobody && writer != item;
          if (each == &written) writer = is_others ? several : item;
          found |= each == &read && is_others;
        }
      }
    }
    return found;
  }

  [[nodiscard]] bool throws(std::span<int> to, std::span<const int> from) const try {
    clk::parallel_for({rows, columns}, [=, *this](int r, int c) {
      for (int k = 0; k < rounds; ++k) {
        int value = 0;
        if (read.is_visited(r, c, k)) value = from[read.at(r, c, k)];
        if (written.is_visited(r, c, k)) to[written.at(r, c, k)] = value;
      }
    });
    return false;
  } catch (const clk::error&) {
    return true;
  }
};

}  // namespace

int main(int count, char** arguments) {
  constexpr int size = 20000;
  std::vector<int> cells(size);
  std::mt19937 dice(1);
  const auto below = [&](int limit) { return static_cast<int>(dice() % limit); };
  const int jobs = count > 1 ? std::stoi(arguments[1]) : 20;
  int racy = 0;
  for (int number = 0; number < jobs; ++number) {
    job made{1 + below(70), 1 + below(70), 1 + below(3), {}, {}};
    for (place* each : {&made.written, &made.read}) {
      const bool is_transposed = below(4) == 0;
      const int period = 1 + below(3);
      *each = {below(2) * below(200),
               (is_transposed ? 1 : made.columns) * made.rounds,
               (is_transposed ? made.rows : 1) * made.rounds,
               1,
               below(4) == 0 ? 1 + below(size) : size,
               below(2) * below(made.rows),
               below(2) == 0 ? -1 : below(made.columns),
               period,
               below(period)};
    }
    const bool races = made.races(size);
    racy += races ? 1 : 0;
    if (made.throws(cells, cells) != races) expect(std::printf("job %d: ", number) < 0);
  }
  expect(racy > jobs / 10 && racy < jobs - jobs / 10);
  return failures;
}
