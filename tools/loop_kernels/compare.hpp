// Runs a generated kernel through clk and serially, at sizes and offsets that pick different
// variants, and compares the results and the verdicts.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <clk/atomic.hpp>
#include <clk/buffer.hpp>
#include <clk/error.hpp>
#include <clk/groups.hpp>
#include <clk/launch.hpp>
#include <cstdio>
#include <numeric>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "reference.hpp"

/// A grid of `n` items has so many in each row.
inline int columns_of(int n) { return n % 150 == 0 && n > 1000 ? 150 : n % 20 == 0 ? 20 : 4; }

struct record {
  unsigned key;
  float weight;
  unsigned parts[3];
};

template <template <class> class Range>
struct ranges {
  Range<unsigned> a;
  Range<float> f;
  Range<record> r;
  Range<unsigned> rows;
  Range<unsigned> out;
  Range<int> starts;  // of ragged rows
  Range<unsigned char> codes;
};

template <class T>
using vector_of = std::vector<T>;
template <class T>
using span_of = std::span<T>;

using buffers = ranges<clk::buffer>;
using spans = ranges<span_of>;
using vectors = ranges<vector_of>;
using strict_ranges = ranges<strict_span>;

/// Elements on both sides of a range, which no launch may change.
struct margins {
  std::size_t before;
  static constexpr std::size_t after = 64;

  template <class T>
  [[nodiscard]] std::span<T> inside(std::span<T> whole) const {
    return whole.subspan(before, whole.size() - before - after);
  }
};

inline vectors inputs(int n, int m, margins around) {
  const std::size_t extra = around.before + margins::after;
  const std::size_t size = std::size_t(n) * m + extra;
  vectors all{vector_of<unsigned>(size),         vector_of<float>(size),
              vector_of<record>(size),           vector_of<unsigned>(size, 5),
              vector_of<unsigned>(n + extra, 9), vector_of<int>(n + 1 + extra),
              vector_of<unsigned char>(size)};
  unsigned state = 1;
  const auto next = [&] { return (state = state * 1664525 + 1013904223) >> 8; };
  const auto real = [&] { return static_cast<float>(next() % 2001) / 1000 - 1; };
  std::ranges::generate(all.a, next);
  std::ranges::generate(all.f, real);
  for (record& each : all.r) each = {next(), real(), {next(), next(), next()}};
  const std::span starts = around.inside(std::span(all.starts));
  for (int i = 0; i < n; ++i) {
    const int length = i == n / 2 ? n * m / 3 : static_cast<int>(next() % (m + 1));
    starts[i + 1] = std::min(starts[i] + length, n * m);
  }
  std::ranges::generate(all.codes, [&] { return next() % 6; });
  if (n == 600) starts[300] = 1;  // so that rows overlap, and one ends before it starts
  return all;
}

template <class Ranges, class Whole, class Part>
Ranges parts_of(Whole& all, const Part& part) {
  return {part(all.a),   part(all.f),      part(all.r),    part(all.rows),
          part(all.out), part(all.starts), part(all.codes)};
}

/// Gives the launch's error, or nothing.
template <class Ranges>
std::string error_of(void (*kernel)(Ranges&, int, int), Ranges& all, int n, int m) try {
  kernel(all, n, m);
  clk::finish();
  return {};
} catch (const clk::error& error) {
  return error.what();
}

inline std::string launch(void (*kernel)(spans&, int, int), vectors& all, int n, int m,
                          margins around) {
  auto parts = parts_of<spans>(all, [&](auto& each) { return around.inside(std::span(each)); });
  return error_of(kernel, parts, n, m);
}

inline std::string launch(void (*kernel)(vectors&, int, int), vectors& all, int n, int m,
                          margins around) {
  auto parts = parts_of<vectors>(all, [&](auto& each) {
    const std::span inside = around.inside(std::span(each));
    std::vector copy(inside.begin(), inside.end());
    copy.reserve(copy.size() + margins::after);
    return copy;
  });
  std::string error = error_of(kernel, parts, n, m);
  std::ranges::copy(parts.rows, around.inside(std::span(all.rows)).begin());
  std::ranges::copy(parts.out, around.inside(std::span(all.out)).begin());
  return error;
}

inline std::string launch(void (*kernel)(buffers&, int, int), vectors& all, int n, int m,
                          margins around) {
  auto whole = parts_of<buffers>(all, [](auto& each) { return clk::buffer(each); });
  auto parts = parts_of<buffers>(whole, [&](auto& each) {
    return each.slice(around.before, each.size() - around.before - margins::after);
  });
  // From its fourth time on, a launch may rely on what it has learnt of its indexes.
  std::string error = error_of(kernel, parts, n, m);
  for (int again = 0; again < 3; ++again) {
    whole.rows.assign(all.rows);
    whole.out.assign(all.out);
    if (error_of(kernel, parts, n, m).empty() != error.empty()) return "the verdict has changed";
  }
  all.rows = whole.rows.to_vector();
  all.out = whole.out.to_vector();
  return error;
}

inline bool fails_serially(void (*kernel)(strict_ranges&, int, int), vectors& all, int n, int m,
                           margins around) try {
  auto parts = parts_of<strict_ranges>(all, [&]<class T>(std::vector<T>& each) {
    const std::span inside = around.inside(std::span(each));
    return strict_span<T>{inside.data(), inside.size()};
  });
  kernel(parts, n, m);
  return false;
} catch (...) {
  return true;
}

struct launch_size {
  int n;
  int m;
  margins around;
};

template <class Ranges>
bool compare(int seed, void (*kernel)(Ranges&, int, int), void (*serial)(strict_ranges&, int, int),
             std::initializer_list<launch_size> sizes) {
  for (const auto [n, m, around] : sizes) {
    vectors found = inputs(n, m, around);
    vectors wanted = found;
    const bool fails = fails_serially(serial, wanted, n, m, around);
    const std::string error = launch(kernel, found, n, m, around);
    // What a failed launch has written inside its ranges is left open.
    for (vectors* all : {&found, &wanted}) {
      for (auto* written : {&all->rows, &all->out}) {
        if (fails) std::ranges::fill(around.inside(std::span(*written)), 0);
      }
    }
    const bool reports_item = error.find("(work-item") != std::string::npos;
    if (fails ? !reports_item : !error.empty()) {
      std::printf("kernel %d, %d x %d: %s\n", seed, n, m,
                  error.empty() ? "no error, but the C++ fails" : error.c_str());
      return false;
    }
    if (found.rows != wanted.rows || found.out != wanted.out) {
      std::printf("kernel %d, %d x %d: wrong results\n", seed, n, m);
      return false;
    }
  }
  return true;
}
