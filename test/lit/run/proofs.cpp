// A launch fails exactly when an index is out of range, whatever its proof made of the kernel. The
// host device skips its checks on the same proof, and needs no build for each variant.
// RUN: export CLK_DEVICE=host && %{run-gcc} -DCLK_IGNORE_RACES
// RUN: test $(grep -c 'out.prove' %t.cpp) -ge 8
#include <algorithm>
#include <random>

#include "expect.hpp"

namespace {

struct Inputs {
  int a;
  int b;
  unsigned c;
};

/// Stands in for the buffer on the host.
struct Recorder {
  std::size_t size;
  bool saw_bad_index = false;
  int element = 0;

  int& operator[](std::size_t index) {
    saw_bad_index |= index >= size;
    return element;
  }
};

/// `visit(i, inputs, out)` is what item `i` does to the buffer.
template <class Visit>
void check(Visit visit, int line = __builtin_LINE()) {
  std::mt19937 random(line);
  const auto between = [&](int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  };
  const clk::buffer<int> all(4000);
  int failed_launches = 0;
  for (int round = 0; round < 400; ++round) {
    const Inputs inputs{between(-3, 9), between(-3, 9), static_cast<unsigned>(between(0, 9))};
    const int count = between(0, 9);
    const clk::buffer<int> slice = all.slice(2000, between(0, 40));
    Recorder recorder{slice.size()};
    for (int i = 0; i < count; ++i) visit(i, inputs, recorder);
    bool failed = false;
    try {
      clk::parallel_for(count, [=](int i) { visit(i, inputs, slice); }).wait();
    } catch (const clk::error&) {
      failed = true;
    }
    if (failed != recorder.saw_bad_index) return expect(false, line);
    failed_launches += failed ? 1 : 0;
  }
  expect(failed_launches > 0 && failed_launches < 400, line);
}

bool inside(int x, int size) { return x >= 0 && x < size; }

}  // namespace

int main() {
  check([](int i, Inputs in, auto& out) { out[i * in.a + in.b] = 1; });
  check([](int i, Inputs in, auto& out) { out[in.c - static_cast<unsigned>(i)] = 1; });
  check([](int i, Inputs in, auto& out) { out[(i + in.a) % (in.b + 4) + (i - in.b) / 2] = 1; });
  check(
      [](int i, Inputs in, auto& out) { out[((i << in.c % 4) ^ in.a) + ((in.b >> 1) & 12)] = 1; });
  check(
      [](int i, Inputs in, auto& out) { out[static_cast<unsigned char>(i * 32 + in.a) / 8] = 1; });
  check([](int i, Inputs in, auto& out) { out[std::min(std::max(i * in.b, in.a), 20)] = 1; });
  check([](int i, Inputs in, auto& out) {
    if (i == 0 || i == in.a) return;
    out[i - 1] = 1;
    if (static_cast<std::size_t>(i - in.b) < in.c) out[3 * (i - in.b)] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    for (int d = -in.a; d <= in.a; ++d) {
      if (inside(i + d, 3 * in.b)) out[i + d] = 1;
    }
  });
  check([](int i, Inputs in, auto& out) {
    const int centre = 2 * in.b + i;
    for (int down = -2; down <= 1; ++down) {
      for (int d = -in.a; d <= in.a; ++d) {
        if (2 + down >= 0 && i + d >= 0 && i + d < in.b) out[centre + down * in.b + d] = 1;
        if (const int near = i - d; near >= 0 && near < 4) out[in.c * 4 + i - d] = 1;
      }
    }
  });
  check([](int i, Inputs in, auto& out) {
    const int first = i >= in.a ? i - in.a + 1 : 0;
    const int last = std::min(i, in.b + 3);
    for (int k = first; k <= last; ++k) out[4 * (i - k)] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    for (int k = in.a; k < std::min(i + in.b, 7); ++k) out[2 * (i - k) + 6] = 1;
    for (unsigned k = i; k > in.c && k + 3 > 2U * i; --k) out[i - k + in.c] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    bool goes_on = i > 1;
    bool has_turned = i < in.a;
    for (int k = 0; goes_on && k < 3; ++k) {
      if (!has_turned) out[i - in.a + k] = 1;
      if (k == in.b) goes_on = false;
      has_turned = has_turned || k == 1;
    }
    if (in.c == 1) has_turned = false;
    if (!has_turned) out[i - in.a] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    const int offsets[] = {1, -2, 0};
    const int width = in.c + 1;
    const int row = i / width, column = i % width;
    for (int k = 0, before = 2; k < 3; before = k++) {
      if (column + offsets[before] >= 0 && row + k > 0)
        out[i + (k - 1) * width + offsets[before]] = 1;
    }
  });
  check([](int i, Inputs in, auto& out) {
    for (int first = in.b; first < 3 * in.a; first += 4) out[first + i % 4] = 1;
    for (unsigned half = 4 * in.c; half > 0; half /= 2) out[half] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    int x = i;
    if (in.a > 4) x = -x;
    switch (in.c) {
      case 1:
        x += 30;
        [[fallthrough]];
      case 2:
        out[x] = 1;
        break;
      default:
        x = 0;
    }
    for (int k = 0; k < in.b; ++k) x += 2;
    out[x] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    const int row = i * in.b;
    const int at = row + in.a;
    if (i > 1 && i < 6) out[at - 2] = 1;
    if (i == 7) out[at] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    int x = i;
    const int at = 4 * x + in.a;
    for (unsigned round = 0; round < in.c; ++round) {
      if (x < 2) out[at] = 1;
      --x;
    }
  });
  check([](int i, Inputs in, auto& out) {
    if (i + in.a < 6) out[4 * i] = 1;
    if (i - in.b >= 1) out[30 - 4 * i] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    const auto x = static_cast<unsigned>(i);
    if (x - in.c < 2U || x + static_cast<unsigned>(in.a) > 20U) out[5 * x] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    const auto x = static_cast<unsigned>(i);
    if (x + static_cast<unsigned>(in.a) < 3U) out[6 * x] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    const int width = in.a + 4, x = i % width, y = i / width;
    if (x > 0 && y > 0) out[3 * (i - width - in.b)] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    const unsigned at = 50U * i, width = in.c + 1;
    const auto y = static_cast<unsigned char>(at / width);
    if (y < 60) out[at / 10] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    int low = in.a, high = 4 * in.b;
    while (low < high) {
      const int middle = low + (high - low) / 2;
      out[middle] = 1;
      if (middle < 5 * i) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
  });
  check([](int i, Inputs in, auto& out) {
    int low = 0, high = 3 * in.b;
    while (low <= high) {
      const int middle = (low + high) / 2;
      if (middle < 4 * i) {
        low = middle + 1 + static_cast<int>(in.c);
      } else {
        high = middle - 1;
      }
    }
    out[low] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    const int row = (i + in.a) / (in.b | 1);
    out[i + in.a - row * (in.b | 1)] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    int k = in.a;
    for (; k < in.b; k += 2) out[i] = 1;
    for (int left = in.b & 31; left != 0; --left) out[k + left] = 1;
  });
  check([](int i, Inputs in, auto& out) {
    int best = in.a;
    for (int k = 1; k < 3 * in.b; ++k) {
      if ((k * 7 + i) % 5 == 0) best = k;
      if (k == i) best = k - static_cast<int>(in.c);
    }
    out[best] = 1;
  });
  return failures;
}
