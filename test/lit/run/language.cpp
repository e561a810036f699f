// Corners of the language that the conformance cases leave out.
// RUN: %{run-gcc} -ffp-contract=off
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <new>
#include <string_view>

#include "expect.hpp"

namespace {

using Hash = std::uint64_t;

Hash wide_integers(unsigned seed) {
  __extension__ using Wide = __int128;
  __extension__ using UnsignedWide = unsigned __int128;
  const UnsignedWide big =
      static_cast<UnsignedWide>(seed * 0x9E3779B97F4A7C15ULL) * 0xD1B54A32D192ED03ULL;
  Wide value = -static_cast<Wide>(big >> 3) / (seed + 7) + (Wide{1} << (seed % 120));
  value %= Wide{1'000'000'007} << 40;
  long sum = 0;
  const bool overflows = __builtin_mul_overflow(static_cast<long>(seed) << 56, 3L, &sum);
  return static_cast<Hash>(value >> 20) ^ static_cast<Hash>(big >> 64) ^ (value < 0) ^ sum ^
         overflows ^ static_cast<Hash>(static_cast<double>(big) / 0x1p70) ^
         static_cast<Hash>(static_cast<Wide>(seed * 1e25) >> 50);
}

unsigned twice(unsigned v) { return 2 * v; }
unsigned plus_one(unsigned v) { return v + 1; }

struct Counter {
  unsigned count = 0;
  void up() { count += 3; }
  void down() { count -= 1; }
};

Hash pointers_to_code(unsigned seed) {
  static constexpr unsigned (*table[])(unsigned) = {twice, plus_one,
                                                    [](unsigned v) { return v * v; }};
  unsigned (*chosen)(unsigned) = seed % 5 == 0 ? nullptr : table[seed % 3];
  Counter counter{seed};
  void (Counter::*step)() = seed % 2 != 0 ? &Counter::up : &Counter::down;
  (counter.*step)();
  return (chosen != nullptr ? chosen(seed) : 0) * 1000 + counter.count + (chosen == twice);
}

struct Node {
  unsigned value;
  Node* next;
};

Hash linked_list(unsigned seed) {
  Node nodes[4];
  Node* head = nullptr;
  Node** tail = &head;
  for (unsigned i = 0; i < 4; ++i) {
    nodes[(i + seed) % 4] = {seed + i, nullptr};
    *tail = &nodes[(i + seed) % 4];
    tail = &(*tail)->next;
  }
  Node copy;
  std::memcpy(&copy, head, sizeof copy);
  Hash hash = 0;
  for (const Node* node = &copy; node != nullptr; node = node->next) hash = hash * 31 + node->value;
  return hash;
}

struct Large {
  unsigned entries[20000];
};
constexpr Large large = [] {
  Large table{};
  for (unsigned i = 0; i < 20000; ++i) table.entries[i] = i * i;
  return table;
}();

struct Shape {
  virtual ~Shape() = default;
  [[nodiscard]] virtual unsigned area() const = 0;
  unsigned side = 0;
};
struct Square final : Shape {
  [[nodiscard]] unsigned area() const override { return side * side; }
};

unsigned next(unsigned& state) { return ++state; }
struct Pair {
  unsigned first;
  unsigned second = first + 1;
};

Hash odds_and_ends(unsigned seed) {
  Square square;
  square.side = seed;
  alignas(Pair) unsigned char storage[sizeof(Pair)];
  const Pair* pair = new (storage) Pair{seed};
  unsigned state = seed;
  unsigned chain[3] = {next(state), chain[0] + next(state), chain[1] * 2};
  Hash hash = square.area() + pair->second + chain[2] + large.entries[seed * 19 % 20000];
  for (const unsigned each : {seed, 2U, next(state)}) hash = hash * 31 + each;
  constexpr std::string_view names[] = {"zero", "one"};
  const char own[] = {static_cast<char>('a' + seed % 26), 0};
  const std::string_view name = seed % 3 == 2 ? own : names[seed % 3];
  switch (seed % 4) {
    case 0:
      if (seed % 8 == 0) {
        hash += 5;
        [[fallthrough]];
        case 1:
          hash *= 3;
      }
      break;
    default:
      break;
  }
  return hash * 31 + name.front() + name.size();
}

const double root_two = std::sqrt(2.0);
constexpr float extremes[] = {-std::numeric_limits<float>::infinity(),
                              std::numeric_limits<float>::quiet_NaN(), 1};

Hash constants(unsigned seed) {
  return static_cast<Hash>(root_two * seed) + (extremes[seed % 3] < 0) +
         2 * (extremes[seed % 3] < 2);
}

}  // namespace

int main() {
  expect_as_on_host(256, [](unsigned seed) { return constants(seed); });
  expect_as_on_host(256, [](unsigned seed) { return wide_integers(seed); });
  expect_as_on_host(256, [](unsigned seed) { return pointers_to_code(seed); });
  expect_as_on_host(256, [](unsigned seed) { return linked_list(seed); });
  expect_as_on_host(256, [](unsigned seed) { return odds_and_ends(seed); });

  // One pointer that reaches a buffer or a local.
  const clk::buffer<int> values{1, 2, 3, 4};
  clk::parallel_for(4, [=](int i) {
    int spare = 0;
    int* target = i % 2 == 0 ? &values[i] : &spare;
    *target += 10;
    values[i] += spare * 100;
  });
  expect_values(values, {11, 1002, 13, 1004});
  return failures;
}
