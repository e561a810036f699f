// Code from an OpenMP program keeps its meaning in a kernel.
// RUN: %{run-gcc} -fopenmp -O1
// RUN: %{oclgrind}
#include <algorithm>
#include <numeric>

#include "expect.hpp"

namespace {

constexpr int items = 2048;

#define ATOMIC _Pragma("omp atomic")

template <class Number>
void add(Number& total, Number amount) {
  ATOMIC
  total += amount;
}

void updates() {
  const clk::buffer<int> ints{0, 0, 0, -1, 0, 1, 0, items, 0, 0};
  const clk::buffer<float> floats(3);
  const clk::buffer<double> doubles(1);
  long captured = 0;
  clk::parallel_for(items, [=, &captured](int i) {
    const int least = i + 5;
    int next = 0;
    int* const x = ints.data();
    float& real = floats[2];
#pragma omp atomic
    ++ints[next++];
#pragma omp atomic update
    ints[next++] -= 2;
#pragma omp atomic relaxed
    ints[next++] |= 1 << i % 8;
#pragma omp atomic
    ints[3] &= ~(1 << i % 4);
#pragma omp atomic
    x[4] = x[4] + next++;
#pragma omp atomic
    ints[5] *= i < 10 ? 2 : 1;
#pragma omp atomic compare
    x[6] = x[6] < i ? i : x[6];
#pragma omp atomic compare
    if (least < x[7]) {
      x[7] = least;
    }
#pragma omp atomic
    ints[8] += 1.5;
#pragma omp atomic write
    ints[9] = next;
    add(floats[0], 0.5F);
    add(captured, 3L);
    [[omp::directive(atomic)]] floats[1]--;
#pragma omp atomic
    real = 1 + real;
    add(doubles[0], 0.25);
  });
  expect_values(ints, {items, -2 * items, 255, -16, 3 * items, 1024, items - 1, 5, items, 4});
  expect_values(floats, {0.5 * items, -items, items});
  expect_values(doubles, {0.25 * items});
  expect(captured == 3 * items);
}

/// Every form hands out each ticket once.
void captures() {
  constexpr int forms = 5;
  const clk::buffer<long> counters(forms + 1);
  const clk::buffer<long> tickets(forms * items);
  const clk::buffer<long> read(items);
  counters[forms] = 7;
  clk::parallel_for(items, [=](int i) {
    long mine[forms];
    long* const x = counters.data();
#pragma omp atomic capture
    mine[0] = counters[0]++;
#pragma omp atomic capture
    mine[1] = counters[1] += 1;
#pragma omp atomic capture
    {
      mine[2] = x[2];
      x[2] = x[2] + 1;
    }
#pragma omp atomic capture
    {
      --x[3];
      mine[3] = x[3];
    }
#pragma omp atomic capture
    {
      mine[4] = x[4];
      x[4] = i + 1;
    }
#pragma omp atomic read
    read[i] = counters[forms];
    for (int form = 0; form < forms; ++form) tickets[form * items + i] = mine[form];
  });
  const long firsts[forms] = {0, 1, 0, -items, 0};
  for (int form = 0; form < forms; ++form) {
    std::vector<long> given(tickets.begin() + form * items, tickets.begin() + (form + 1) * items);
    if (form == 4) given.push_back(counters[4]);
    std::ranges::sort(given);
    std::vector<double> wanted(given.size());
    std::iota(wanted.begin(), wanted.end(), firsts[form]);
    expect_values(given, wanted);
  }
  expect_values(read, std::vector<double>(items, 7));
}

int loops(int count) {
  int sum = 0;
  int scratch = 100;
  int k = 1000;
#pragma omp simd reduction(+ : sum)
  for (int i = 0; i < count; ++i) sum += i;
#pragma omp parallel for private(scratch) reduction(+ : sum) num_threads(1)
  for (k = 0; k < count; ++k) {
    scratch = k * k;
    sum += scratch;
  }
#pragma omp atomic
  sum += scratch;
  return sum + k;
}

}  // namespace

int main() {
  updates();
  captures();
  expect_as_on_host(5, [](unsigned count) { return loops(static_cast<int>(count)); });
  return failures;
}
