// Four loops, each in ten spellings. clkc should make the same of all ten.
#pragma once

#include <algorithm>
#include <clk/clk.hpp>
#include <functional>
#include <numeric>
#include <ranges>
#include <span>
#include <vector>

namespace bench {

/// Two square matrices, and a sparse one with as many entries.
struct spelling_inputs {
  explicit spelling_inputs(int side)
      : n(side),
        a(numbers(1)),
        b(numbers(2)),
        out(a.size()),
        columns(a.size()),
        starts(rows() + 1) {
    for (int row = 0; row < rows(); ++row)
      starts[row + 1] = starts[row] + static_cast<int>(clk::rng(3, row)() % 17);
    for (std::size_t entry = 0; entry < columns.size(); ++entry)
      columns[entry] = static_cast<int>((entry / 8 + clk::rng(4, entry)() % 99) % rows());
  }

  [[nodiscard]] int rows() const { return n * n / 16; }

  [[nodiscard]] std::vector<float> numbers(int seed) const {
    std::vector<float> values(static_cast<std::size_t>(n) * n);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = clk::rng(seed, i).uniform();
    return values;
  }

  int n;
  clk::buffer<float> a;
  clk::buffer<float> b;
  clk::buffer<float> out;
  clk::buffer<int> columns;
  clk::buffer<int> starts;
};

using launches = std::vector<std::function<void()>>;

/// One launch over `sizes` for each of the kernels.
template <class... Kernel>
launches over(int size, Kernel... kernels) {
  return {[=] { clk::parallel_for(size, kernels).wait(); }...};
}

template <class... Kernel>
launches over_square(int side, Kernel... kernels) {
  return {[=] { clk::parallel_for({side, side}, kernels).wait(); }...};
}

inline float strided_dot(const float* row, const float* column, int count) {
  float sum = 0;
  for (int k = 0; k < count; ++k) sum += row[k] * column[k * count];
  return sum;
}

inline int clamped(int index, int count) {
  return index < 0 ? 0 : index >= count ? count - 1 : index;
}

inline launches products(const spelling_inputs& in) {
  const int n = in.n;
  const clk::buffer<float> a = in.a, b = in.b, c = in.out;
  const clk::view left(a, n, n), right(b, n, n), result(c, n, n);
  return over_square(
      n,
      [=](int i, int j) {
        float s = 0;
        for (int k = 0; k < n; ++k) s += a[i * n + k] * b[k * n + j];
        c[i * n + j] = s;
      },
      [=](int i, int j) {
        float s = 0;
        int k = 0;
        while (k != n) {
          const int at = j + n * k;
          s = s + a[n * i + k] * b[at];
          k += 1;
        }
        c[n * i + j] = s;
      },
      [=](int i, int j) {
        float s = 0;
        for (int k = n; k-- > 0;) s += a[i * n + k] * b[k * n + j];
        c[i * n + j] = s;
      },
      [=](int i, int j) {
        float s = 0;
        const float* p = &a[i * n];
        const float* q = b.data() + j;
        for (int k = 0; n > k; ++k, q += n) s += *p++ * *q;
        c[i * n + j] = s;
      },
      [=](int i, int j) {
        float s = 0;
        for (const int k : std::views::iota(0, n)) {
          const float term = a[i * n + k] * b[k * n + j];
          s += term;
        }
        c[i * n + j] = s;
      },
      [=](int i, int j) {
        float s = 0;
        int at = j;
        for (const float x : std::span(a).subspan(i * n, n)) {
          s += x * b[at];
          at += n;
        }
        c[i * n + j] = s;
      },
      [=](int i, int j) { c[i * n + j] = strided_dot(&a[i * n], &b[j], n); },
      [=](int i, int j) {
        c[i * n + j] = 0;
        for (int k = 0; k <= n - 1; k++) c[i * n + j] += a[i * n + k] * b[k * n + j];
      },
      [=](std::size_t i, std::size_t j) {
        float s = 0;
        const std::size_t m = n;
        for (std::size_t k = 0; k < m; ++k) s += a[i * m + k] * b[k * m + j];
        c[i * m + j] = s;
      },
      [=](int i, int j) {
        float s = 0;
        for (int k = 0; k < n; ++k) s += left(i, k) * right(k, j);
        result(i, j) = s;
      });
}

inline launches stencils(const spelling_inputs& in) {
  const int n = in.n, r = 2 + n / INT32_MAX, side = 2 * r + 1, last = n - 1;
  const clk::buffer<float> a = in.a, out = in.out;
  const clk::view image(a, n, n), result(out, n, n);
  const auto at = [=](int y, int x) {
    return a[std::clamp(y, 0, last) * n + std::clamp(x, 0, last)];
  };
  return over_square(
      n,
      [=](int y, int x) {
        float s = 0;
        for (int v = -r; v <= r; ++v)
          for (int u = -r; u <= r; ++u)
            s += a[std::clamp(y + v, 0, last) * n + std::clamp(x + u, 0, last)];
        out[y * n + x] = s;
      },
      [=](int y, int x) {
        float s = 0;
        for (int v = y - r; v <= y + r; ++v)
          for (int u = x - r; u <= x + r; ++u) s += at(v, u);
        out[y * n + x] = s;
      },
      [=](int y, int x) {
        float s = 0;
        for (int v = 0; v < side; ++v)
          for (int u = 0; u < side; ++u) s += at(y + v - r, x + u - r);
        out[y * n + x] = s;
      },
      [=](int y, int x) {
        float s = 0;
        int v = 0;
        while (v != side) {
          int u = 0;
          while (side > u) s += at(y + v - r, x - r + u++);
          ++v;
        }
        out[x + n * y] = s;
      },
      [=](int y, int x) {
        float s = 0;
        for (int v = r; v >= -r; --v)
          for (int u = r; u >= -r; --u) s += at(y - v, x - u);
        out[y * n + x] = s;
      },
      [=](int y, int x) {
        float s = 0;
        for (const int v : std::views::iota(-r, r + 1))
          for (const int u : std::views::iota(-r, r + 1)) s += at(y + v, x + u);
        out[y * n + x] = s;
      },
      [=](int y, int x) {
        float s = 0;
        for (int v = -r; v <= r; ++v) {
          const float* row = &a[clamped(y + v, n) * n];
          for (int u = -r; u <= r; ++u) s += row[clamped(x + u, n)];
        }
        out[y * n + x] = s;
      },
      [=](int y, int x) {
        out[y * n + x] = 0;
        float s = 0;
        for (int v = -r; v < r + 1; v++)
          for (int u = -r; u < r + 1; u++)
            s += a[std::min(std::max(y + v, 0), last) * n + std::min(std::max(x + u, 0), last)];
        out[y * n + x] += s;
      },
      [=](int y, int x) {
        float s = 0;
        for (int v = -r; v <= r; ++v)
          for (int u = -r; u <= r; ++u) {
            int row = y + v, column = x + u;
            if (row < 0) row = 0;
            if (row > last) row = last;
            if (column < 0) column = 0;
            if (column > last) column = last;
            s += a[row * n + column];
          }
        out[y * n + x] = s;
      },
      [=](int y, int x) {
        float s = 0;
        for (int v = -r; v <= r; ++v)
          for (int u = -r; u <= r; ++u) s += image(clamped(y + v, n), clamped(x + u, n));
        result(y, x) = s;
      });
}

inline launches row_sums(const spelling_inputs& in) {
  const int n = in.n;
  const clk::buffer<float> a = in.a, out = in.out;
  const clk::view matrix(a, n, n);
  return over(
      n,
      [=](int i) {
        float s = 0;
        for (int k = 0; k < n; ++k) s += a[i * n + k];
        out[i] = s;
      },
      [=](int i) {
        float s = 0;
        int k = 0;
        while (k < n) s += a[i * n + k++];
        out[i] = s;
      },
      [=](int i) {
        float s = 0;
        for (int at = i * n; at < (i + 1) * n; ++at) s += a[at];
        out[i] = s;
      },
      [=](int i) {
        float s = 0;
        const float* p = &a[i * n];
        for (int left = n; left > 0; --left) s += *p++;
        out[i] = s;
      },
      [=](int i) {
        float s = 0;
        const std::span all(a);
        for (auto p = all.begin() + i * n, end = p + n; p != end; ++p) s += *p;
        out[i] = s;
      },
      [=](int i) {
        float s = 0;
        for (const float x : std::span(a).subspan(i * n, n)) s += x;
        out[i] = s;
      },
      [=](int i) {
        const auto row = std::span(a).subspan(i * n, n);
        out[i] = std::accumulate(row.begin(), row.end(), 0.F);
      },
      [=](int i) { out[i] = std::reduce(a.data() + i * n, a.data() + i * n + n, 0.F); },
      [=](int i) {
        out[i] = 0;
        for (const int k : std::views::iota(0, n)) out[i] += a[k + n * i];
      },
      [=](int i) {
        float s = 0;
        for (std::size_t k = 0; k < matrix.extent(1); ++k) s += matrix(i, k);
        out[i] = s;
      });
}

inline launches sparse_rows(const spelling_inputs& in) {
  const clk::buffer<float> a = in.a, x = in.b, y = in.out;
  const clk::buffer<int> column = in.columns, start = in.starts;
  return over(
      in.rows(),
      [=](int i) {
        float s = 0;
        for (int e = start[i]; e < start[i + 1]; ++e) s += a[e] * x[column[e]];
        y[i] = s;
      },
      [=](int i) {
        float s = 0;
        const int end = start[1 + i];
        int e = start[i];
        while (e != end) {
          s = s + a[e] * x[column[e]];
          e += 1;
        }
        y[i] = s;
      },
      [=](int i) {
        float s = 0;
        const int first = start[i], count = start[i + 1] - first;
        for (int k = 0; k < count; ++k) s += a[first + k] * x[column[first + k]];
        y[i] = s;
      },
      [=](std::size_t i) {
        float s = 0;
        const std::size_t end = start[i + 1];
        for (std::size_t e = start[i]; e < end; ++e) s += a[e] * x[column[e]];
        y[i] = s;
      },
      [=](int i) {
        y[i] = 0;
        float s = 0;
        for (int e = start[i]; start[i + 1] > e; e++) {
          const int at = column[e];
          const float term = a[e] * x[at];
          s += term;
        }
        y[i] += s;
      },
      [=](int i) {
        float s = 0;
        for (const int e : std::views::iota(start[i], start[i + 1])) s += a[e] * x[column[e]];
        y[i] = s;
      },
      [=](int i) {
        float s = 0;
        const int* at = column.data() + start[i];
        for (const float *p = a.data() + start[i], *end = a.data() + start[i + 1]; p != end; ++p)
          s += *p * x[*at++];
        y[i] = s;
      },
      [=](int i) {
        float s = 0;
        const float* row = a.data() + start[i];
        const int* columns = column.data() + start[i];
        for (int k = 0, count = start[i + 1] - start[i]; k < count; ++k)
          s += row[k] * x[columns[k]];
        y[i] = s;
      },
      [=](int i) {
        y[i] = std::inner_product(a.data() + start[i], a.data() + start[i + 1],
                                  column.data() + start[i], 0.F, std::plus(),
                                  [&](float value, int at) { return value * x[at]; });
      },
      [=](int i) {
        float s = 0;
        for (int e = start[i]; e <= start[i + 1] - 1; ++e) s += a[e] * x[column[e]];
        y[i] = s;
      });
}

struct spelt_job {
  const char* name;
  launches spellings;
};

inline std::vector<spelt_job> spelt_jobs(const spelling_inputs& inputs) {
  return {{"matrix product", products(inputs)},
          {"5 x 5 stencil", stencils(inputs)},
          {"row sums", row_sums(inputs)},
          {"sparse rows", sparse_rows(inputs)}};
}

}  // namespace bench
