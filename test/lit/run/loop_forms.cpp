// However a product's loop or its indexes are spelt, it gets tiles, and computes what the C++ says.
// RUN: %clkc %s --remarks -o %t.cpp -- %flags 2> %t.remarks
// RUN: grep -c "CPUs .*(tiles, " %t.remarks | grep -x 17
// RUN: grep -c "CPUs take the index as 2, .*(lockstep)" %t.remarks | grep -x 2
// RUN: not grep "checked as the kernel runs" %t.remarks
// RUN: g++ %flags %t.cpp %link -o %t && CLK_SCHEDULE=tiles %t
#include <algorithm>
#include <numeric>
#include <ranges>
#include <vector>

#include "expect.hpp"

namespace {

template <class Visit>
void repeat(int count, Visit visit) {
  for (int k = 0; k < count; ++k) visit(k);
}

int dot(const int* row, const int* column, int count, int stride) {
  int sum = 0;
  while (count-- != 0) sum += *row++ * *column, column += stride;
  return sum;
}

void add_dot(int& sum, const int* row, const int* column, const int& count, const int& stride) {
  for (int k = 0; k < count; ++k) sum += row[k] * *(column + static_cast<long>(k) * stride);
}

}  // namespace

int main(int argc, char**) {
  const int n = 66 + argc;
  std::vector<int> a(static_cast<std::size_t>(n) * n);
  for (int i = 0; i < n * n; ++i) a[i] = i * 37 % 101;
  std::vector<int> found(a.size());
  const auto expect_serial = [&](auto product) {
    int wrong = 0;
    for (int at = 0; at < n * n; ++at) wrong += found[at] != product(at / n, at % n);
    expect(wrong == 0);
  };
  const auto run = [&](auto product) {
    clk::parallel_for({n, n}, [&](int i, int j) { found[i * n + j] = product(i, j); });
    expect_serial(product);
  };

  run([&](int i, int j) {
    int sum = 0;
    repeat(n, [&](int k) { sum += a[i * n + k] * a[k * n + j]; });
    return sum;
  });
  run([&](int i, int j) { return dot(a.data() + i * n, a.data() + j, n, n); });
  run([&](int i, int j) {
    int sum = 0;
    add_dot(sum, a.data() + i * n, a.data() + j, n, n);
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    int k = 0;
    do {
      sum += a[i * n + k] * a[k * n + j];
    } while (++k < n);
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    for (int k = 0;; ++k) {
      if (k >= n) break;
      sum += a[i * n + k] * a[k * n + j];
    }
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    for (int k = n; k != 0; --k) sum += a[i * n + k - 1] * a[(k - 1) * n + j];
    return sum;
  });
  run([&](int i, int j) {
    int k = 0;
    int sum = 0;
    for (k = 0; k < n; k++) sum += a[i * n + k] * a[k * n + j];
    for (k = 1; k + 1 < n; k++) sum ^= a[i * n + k] - a[k * n + j];
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    for (int first = 0; first < n; first += 32) {
      for (int k = first; k < std::min(first + 32, n); ++k) sum += a[i * n + k] * a[k * n + j];
    }
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    for (int k = j; k <= i; ++k) sum += a[i * n + k] * a[k * n + j];
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    for (const int k : std::views::iota(0, n) | std::views::reverse)
      sum += a[i * n + k] * a[k * n + j];
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    const int* const row = &a[i * n];
    const int* at = row + n;
    int k = n;
    do {
      --at;
      sum += *at * a[--k * n + j];
    } while (at != row);
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    int k = n - 1;
    do {
      sum += a[i * n + k] * a[k * n + j];
    } while (k-- != 0);
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    int k = -1;
    while (true) {
      ++k;
      sum += a[i * n + k] * a[k * n + j];
      if (k >= n - 1) break;
    }
    return sum;
  });
  run([&](int i, int j) {
    const auto terms = std::views::iota(0, n) |
                       std::views::transform([&](int k) { return a[i * n + k] * a[k * n + j]; });
    return std::accumulate(terms.begin(), terms.end(), 0);
  });
  run([&](int i, int j) {
    int sum = 0;
    for (auto [k, at] = std::pair(0, j); k < n; ++k, at += n) sum += a[i * n + k] * a[at];
    return sum;
  });
  run([&](int i, int j) {
    int sum = 0;
    int at = j;
    const auto end = a.begin() + i * n + n;
    for (auto each = a.begin() + i * n; each < end; each = std::next(each), at += n)
      sum += *each * a[at];
    return sum;
  });

  // One that starts at its limit runs off its range.
  bool has_failed = false;
  try {
    clk::parallel_for(1, [&, count = argc - 1](int) {
      int k = 0;
      do {
        found[0] += a[k];
      } while (++k != count);
    });
  } catch (const clk::error&) {
    has_failed = true;
  }
  expect(has_failed);

  const auto plain = [&](int i, int j) {
    int sum = 0;
    for (int k = 0; k < n; ++k) sum += a[i * n + k] * a[k * n + j];
    return sum;
  };
  clk::parallel_for(n * n, [&](int at) { found[at] = plain(at / n, at - at / n * n); });
  expect_serial(plain);

  // A size that is no multiple of the rows' length must not be taken as rows.
  for (const int size : {n * n, n * n - 1}) {
    std::ranges::fill(found, -1);
    clk::parallel_for(size, [&](std::size_t at) {
      found[at] = plain(static_cast<int>(at / n), static_cast<int>(at % n));
    });
    expect_serial([&](int i, int j) { return i * n + j < size ? plain(i, j) : -1; });
  }
  return failures != 0 ? 1 : 0;
}
