// A standard algorithm that no device can run draws one warning, and is right on the host's cores.
// RUN: %clkc --stdpar %s -o %t.cpp -- %flags 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %gcc %strict %flags %t.cpp %managed %link -o %t && %t
// RUN: not --crash %t 10 2>&1 | FileCheck %s --check-prefix=INDEX
// RUN: not --crash %t 100000 2>&1 | FileCheck %s --check-prefix=INDEX
// RUN: not --crash %t 100000 short 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: not --crash %t 2000 short 2>&1 | FileCheck %s --check-prefix=SHORT
// RUN: env CLK_EMULATE_GPU=1 not --crash %t 100000 late in loop 2>&1 | FileCheck %s --check-prefix=LATE
// RUN: not --crash %t 50000 bad index in sum 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: %clkc --stdpar --remarks %s -o %t.cpp -- %flags 2>&1 | FileCheck %s --check-prefix=PROVED
// RUN: not %clkc --stdpar %s -- %flags -DRACES 2>&1 | FileCheck %s --check-prefix=RACE
#include <algorithm>
#include <atomic>
#include <cassert>
#include <cstdlib>
#include <execution>
#include <list>
#include <mutex>
#include <numeric>
#include <ranges>
#include <string>
#include <vector>

using std::execution::par;

template <class Number>
Number sum_of_squares(const std::vector<int>& numbers) {
  // CHECK: [[@LINE+1]]:10: warning: 'std::transform_reduce' runs on the host: {{.*}}long double
  return std::transform_reduce(par, numbers.begin(), numbers.end(), Number(), std::plus<>(),
                               [](int x) { return Number(x) * x; });
}

int fixed[100000];

struct counter {
  using iterator_category = std::random_access_iterator_tag;
  using value_type = int;
  using difference_type = std::ptrdiff_t;
  using pointer = const int*;
  using reference = int;

  int now;

  int operator*() const { return now; }
  counter& operator++() { return ++now, *this; }
  counter operator+(difference_type step) const { return {now + static_cast<int>(step)}; }
  difference_type operator-(counter other) const { return now - other.now; }
  bool operator==(const counter&) const = default;
};

// A launch can prove the bounds of a reduction over indexes, whatever counts them.
// PROVED-NOT: cpp:[[@LINE+4]]:{{.*}} is checked as the kernel runs
template <class It>
long sum_at(It first, It last, const int* numbers) {
  return std::transform_reduce(par, first, last, 1L, std::plus(),
                               [=](int i) { return numbers[i]; });
  // SUM: stdpar_diagnostics.cpp:[[@LINE-1]]: {{.*}}index
}

void go_wrong_late(std::vector<int>& v) {
  std::vector<int> places(v.size());
  std::iota(places.begin(), places.end(), 0);
  std::for_each(par, std::begin(fixed), std::end(fixed), [](int& x) { ++x; });
  assert(fixed[9] == 1 && clk::statistics().bytes_to_device == 0);
  for (int step = 0; step < 30; ++step) {
    // LATE: stdpar_diagnostics.cpp:[[@LINE+1]]: {{.*}}index 100000
    std::for_each(par, places.begin(), places.end(), [&v, step](int i) { v[i + step / 20] += 1; });
  }
  std::_Exit(v[0]);
}

int main(int count, char** words) {
  std::vector<int> v(count > 1 ? std::stoi(words[1]) : 50000);
  if (count == 5) go_wrong_late(v);
  if (count == 6) sum_at(counter{1}, counter{50001}, v.data());
  const auto all = std::views::iota(0, static_cast<int>(v.size()));
  // SHORT: stdpar_diagnostics.cpp:[[@LINE+1]]: {{.*}}index
  if (count == 3) std::copy(par, all.begin(), all.end(), std::vector<int>(1000).begin());
  // INDEX: stdpar_diagnostics.cpp:[[@LINE+1]]: {{.*}}index
  std::for_each(par, all.begin(), all.end(), [&](int i) { v[i + count - 1] = i % 10; });
  assert(clk::statistics().launches == 1);

  int found = 0;
  std::for_each(par, all.begin(), all.end(), [&](int i) {
    if (i == 777) found = v[i];
  });
  assert(found == 7 && clk::statistics().launches == 2);

  const long squares = sum_of_squares<long>(v);
  assert(squares == 5000 * 285 && clk::statistics().launches == 3);

  // These launch nothing.
  const long double wide_squares = sum_of_squares<long double>(v);
  assert(wide_squares == squares);
  assert(std::reduce(par, v.begin(), v.begin() + 10) == 45);

  std::mutex lock;
  long total = 0;
  // CHECK: [[@LINE+1]]:3: warning: 'std::for_each' runs on the host: {{.*}} [on-host]
  std::for_each(par, v.begin(), v.end(), [&](int x) {
    const std::scoped_lock locked(lock);  // CHECK: [[@LINE]]:{{.*}} note: because of this
    total += x;
  });
  assert(total == 5000 * 45);

  std::vector<int> arrivals(v.size());
  std::atomic<int> next = 0;
  // CHECK: [[@LINE+1]]:3: warning: 'std::for_each' runs on the host: {{.*}} order no other access
  std::for_each(par, v.begin(), v.end(), [&](int& x) {
    arrivals[&x - v.data()] = 1;
    if (++next == 50000) total = arrivals[0] + arrivals[49999];
  });
  assert(total == 2);

  std::vector<std::string> texts(v.size());
  // CHECK: [[@LINE+1]]:3: warning: 'std::transform' runs on the host: {{.*}} [on-host]
  std::transform(par, v.begin(), v.end(), texts.begin(), [](int x) { return std::to_string(x); });
  // CHECK: [[@LINE+1]]:3: warning: 'std::sort' runs on the host: {{.*}} not plain data
  std::sort(par, texts.begin(), texts.end());
  assert(texts[4999] == "0" && texts[5000] == "1");

  const std::list<int> list = {1, 2, 3};
  // CHECK: [[@LINE+1]]:19: warning: 'std::reduce' runs on the host: {{.*}} not random-access
  const int sum = std::reduce(par, list.begin(), list.end());
  assert(sum == 6 && clk::statistics().launches == 3);

  // Strict C++20 gives these iterators the traits of an output iterator.
  const auto wide = std::views::iota(0L, 50000L);
  const long largest = *std::max_element(par, wide.begin(), wide.end());
  assert(largest == 49999 && clk::statistics().launches > 3);

  const auto launches = clk::statistics().launches;
  const auto halves = all | std::views::transform([p = v.data()](int i) { return p[i / 2]; });
  assert(sum_at(counter{1}, counter{50000}, v.data()) == 225001);
  assert(sum_at(all.begin() + 2, all.end(), v.data()) == 225000);
  assert(std::reduce(par, halves.begin(), halves.end(), 1L) == 225001);
  assert(clk::statistics().launches == launches + 3);

#ifdef RACES
  // RACE-DAG: [[@LINE+1]]:{{.*}} error: data race
  std::for_each(par, counter{0}, counter{99}, [p = v.data()](int i) { p[i / 2] += i; });
  // RACE-DAG: [[@LINE+1]]:{{.*}} error: data race
  std::for_each(par, v.begin(), v.end(), [&](int x) { total += x; });
  // RACE-DAG: [[@LINE+1]]:{{.*}} error: data race
  std::for_each(par, all.begin(), all.end(), [p = v.data()](int i) { p[i / 2] += i; });
  // RACE-DAG: [[@LINE+1]]:{{.*}} error: data race
  std::count_if(par, all.begin(), all.end(), [&](int i) { return (v[i] = v[i + 1]) > 0; });
#endif
}
