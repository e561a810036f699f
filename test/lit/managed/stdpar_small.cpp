// A call that is too small for a device has all its checks, and names its own line.
// RUN: %clkc --stdpar %s -o %t.cpp -- %flags && %gcc %strict %flags %t.cpp %managed %link -o %t
// RUN: %t 0 && for k in 1 2 3 4 5 6 7 8 9; do not --crash %t $k || exit 1; done 2>&1 | FileCheck %s
#include <algorithm>
#include <cassert>
#include <execution>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

using std::execution::par;

struct tally {
  int bins[4];
  int next;
};

int main(int, char** words) {
  const int wrong = std::stoi(words[1]);
  const auto if_wrong = [&](int which) { return which == wrong ? 1 : 0; };
  const std::vector<int> weights(100, 2);
  std::vector<int> order(100);
  std::iota(order.begin(), order.end(), 0);
  order[50] = wrong >= 1 && wrong <= 3 ? 100 : 50;
  const auto first = order.begin();
  const auto last = order.end();

  if (wrong != 2 && wrong != 3) {
    // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 100 is out of range for size 100
    assert(std::count_if(par, first, last, [&](int i) { return weights[i] == 2; }) == 100);
  }
  if (wrong != 3) {
    // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 100
    std::reduce(par, first, last, 0, [&](int a, int b) { return weights[a] < weights[b] ? a : b; });
  }
  // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 100
  std::find_if(par, first, last, [p = weights.data()](int i) { return p[i] == 0; });

  std::vector<tally> tallies(10, {{}, 3 + if_wrong(4)});
  // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 4 is out of range for size 4
  std::for_each(par, tallies.begin(), tallies.end(), [](tally& each) { ++each.bins[each.next]; });

  order[0] = -if_wrong(5);
  std::all_of(par, first, last, [](int x) {
    // CHECK: stdpar_small.cpp:[[@LINE+1]]: {{.*}}negative
    if (x < 0) throw std::range_error("negative");
    return true;
  });

  // These share their kernels.
  std::vector<int> a(300 - 200 * if_wrong(6));
  std::vector<int> b(300 - 200 * if_wrong(7));
  std::vector<int> c(300 - 200 * if_wrong(8));
  std::vector<int> from(150);
  const std::uint64_t launches = clk::statistics().launches;
  // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 149 is out of range for size 100
  std::copy(par, from.begin(), from.end(), a.begin());
  // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 149
  std::copy(std::execution::par_unseq, from.begin(), from.end(), b.begin());
  // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 149
  std::copy(par, from.begin(), from.end(),
            std::copy(par, from.begin(), from.begin() + 50, c.begin()));
  // CHECK: stdpar_small.cpp:[[@LINE+1]]: index 199
  std::min_element(par, first, last + 100 * if_wrong(9));

  // What the sizes prove needs no launch.
  std::for_each(par, first, last, [&](int& x) { x = weights[7]; });
  assert(order[99] == 2 && clk::statistics().launches == launches);
  // Nor do a few indexes from memory.
  assert(std::count_if(par, first, last, [&](int i) { return weights[i] == 2; }) == 100);
  assert(clk::statistics().launches == launches);
}
