// Kernels whose items a CPU runs in lockstep compute what the host does. Each is named for whether
// it must get that form.
// RUN: %{run-gcc} -O1 -ffp-contract=off
// RUN: %clkc %s --emit-cl %t.cl -- %flags && FileCheck %s < %t.cl
// RUN: ! grep alone_in_lockstep %t.cl
#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdint>
#include <span>

#include "expect.hpp"

using numbers = std::span<const float>;
using results = std::span<float>;

struct state {
  std::array<float, 2> position;
  bool is_odd;
  std::uint8_t low : 3, high : 5;
};

void advance(state& moving, float by) {
  moving.position[moving.is_odd] += by;
  moving.is_odd = !moving.is_odd;
  moving.low = moving.high + 1U;
  moving.high += 3;
}

struct generator {
  unsigned seed;

  unsigned next() {
    seed = seed * 1664525 + 1013904223;
    return seed >> 16;
  }
};

float weighted(numbers in, float weight) {
  if (in.empty()) return -1;
  float sum = 0;
  for (const float value : in) sum += value * weight;
  return sum;
}

// CHECK-DAG: void through_helpers_in_lockstep(
CLK_KERNEL void through_helpers(int i, numbers in, results out) {
  out[i] = weighted(in, static_cast<float>(i)) - weighted(in, weighted(in, 0.5f));
}

// CHECK-DAG: void with_struct_in_lockstep(
// CHECK-DAG: if ({{.*}} != i % 50)
CLK_KERNEL void with_struct(std::size_t i, numbers in, results out) {
  state moving{{0, 1}, i % 2 == 1, 0, static_cast<std::uint8_t>(i % 32)};
  for (std::size_t k = 0; k < in.size(); ++k) {
    if (k == i % 50) continue;
    advance(moving, in[k]);
  }
  out[i] = moving.position[0] - 2 * moving.position[1] + moving.low;
}

// Shared variables change while indexes made from them live on.
// CHECK-DAG: void with_moving_indexes_in_lockstep(
CLK_KERNEL void with_moving_indexes(short i, numbers in, results out) {
  unsigned step = 1, hash = i;
  for (std::size_t round = 0; round < in.size(); ++round) {
    const unsigned before = step + i;
    const std::size_t at = round + i;
    step = step * 3 % 1000;
    for (unsigned k = 0; k < step % 20; ++k)
      hash = hash * 31 + before + k + static_cast<unsigned>(at);
    if (round % 3 == 0) {
      for (int k = 0; k < 12; ++k) hash ^= hash >> (k + 1);
    }
  }
  out[i] = static_cast<float>(hash % 65536);
}

// CHECK-DAG: void summing_in_memory_in_lockstep(
CLK_KERNEL void summing_in_memory(int i, numbers in, results out) {
  float& total = out[i];
  total = 0;
  std::size_t left = in.size();
  do {
    total = total / 2 + static_cast<float>(i);
  } while (left-- > 1);
}

// CHECK-DAG: void escaping_in_lockstep(
CLK_KERNEL void escaping(int i, numbers in, results out) {
  const std::complex<float> c(static_cast<float>(i % 700) / 300 - 2,
                              static_cast<float>(in.size()) / 99);
  std::complex<float> z;
  if (i % 97 == 0) z = {INFINITY, NAN};  // whose square takes a rare path
  for (int step = 0; step < 60; ++step) {
    z = z * z + c;
    if (std::norm(z) > 4) {
      out[i] = static_cast<float>(step);
      return;
    }
  }
  out[i] = std::isnan(z.real()) ? -1 : z.real();
}

// A round that is taken back must leave nothing behind, in a struct or in memory.
// CHECK-DAG: void wandering_in_lockstep(
CLK_KERNEL void wandering(int i, numbers in, results out) {
  out[i] = 0;
  for (const float value : in) {
    generator random{static_cast<unsigned>(i)};
    float place = value;
    do {
      if (random.next() % 64 == 0) out[i] += 1;
      place += static_cast<float>(random.next() % 8) - 3.5f;
    } while (std::abs(place) < 9);
    out[i] += place + static_cast<float>(random.next());
  }
}

// CHECK-DAG: void bisecting_in_lockstep(
CLK_KERNEL void bisecting(int i, numbers in, results out) {
  std::size_t low = 0, high = in.size();
  while (low < high) {
    const std::size_t middle = low + (high - low) / 2;
    if (in[middle] * 100 < static_cast<float>(i % 101)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  out[i] = static_cast<float>(low);
}

// Runs of all lengths pass the guards.
// CHECK-DAG: void guarded_in_lockstep(
CLK_KERNEL void guarded(int i, numbers in, results out) {
  int scale = 1;
  if (i % 100 < i / 200) return;
  if (i % 37 != 0) {
    scale = 3;
    out[i] = weighted(in, static_cast<float>(i));
  }
  out[i] += static_cast<float>(scale);
}

// CHECK-DAG: void along_rows_in_lockstep(
CLK_KERNEL void along_rows(int row, int width, numbers in, results out) {
  float sum = 0;
  for (int k = 0; k < width; ++k) sum += in[row * width + k];
  for (int k = 0; k < width; ++k) out[row * width + k] = in[row * width + k] / sum;
}

// The inner loop moves the outer one's counter, from which `first` was made.
// CHECK-DAG: void in_blocks_in_lockstep(
CLK_KERNEL void in_blocks(int i, numbers in, results out) {
  const int count = static_cast<int>(in.size());
  int sum = 0;
  for (int k = 0; k < count;) {
    const int first = i + k;
    const int stop = std::min(k + 8, count);
    for (; k < stop; ++k) sum += (i + k) % 7 * (first % 5);
  }
  out[i] = static_cast<float>(sum);
}

// CHECK-DAG: void escaping_with_array_in_lockstep(
CLK_KERNEL void escaping_with_array(int i, numbers, results out) {
  float z[2] = {0, 0};
  int k = 0;
  for (; k < 50 && z[0] * z[0] + z[1] * z[1] < 4; ++k) {
    const float real = z[0] * z[0] - z[1] * z[1] + static_cast<float>(i) / 30000;
    z[1] = 2 * z[0] * z[1] + 0.25f;
    z[0] = real;
  }
  out[i] = static_cast<float>(k);
}

// Each lane must count `spent` for itself, so the loop that tests it cannot be shared.
CLK_KERNEL void budgeting_alone(int row, numbers in, results out) {
  float sum = 0;
  for (std::size_t spent = 0; spent < in.size();) {
    for (std::size_t k = 0; k < in.size() / 2 + 1; ++k) {
      sum += in[(row * 20 + k) & (in.size() - 1)];
      ++spent;
    }
  }
  out[row] = sum;
}

CLK_KERNEL void leaving_alone(int i, numbers in, results out) {
  float sum = 0;
  for (const float value : in) {
    if (sum > static_cast<float>(i)) break;
    sum += value;
  }
  out[i] = sum;
}

CLK_KERNEL void counting_bits_alone(int i, numbers, results out) {
  int count = 0;
  for (int bits = i; bits != 0; bits &= bits - 1) ++count;
  out[i] = static_cast<float>(count);
}

CLK_KERNEL void pointing_alone(int i, numbers in, results out) {
  float even = 0, odd = 0;
  float* chosen = i % 2 == 0 ? &even : &odd;
  for (const float value : in) *chosen += value;
  out[i] = even - odd;
}

CLK_KERNEL void counting_rows_alone(int row, int width, numbers in, results out) {
  int count = 0;
  for (int k = 0; k < width; ++k) count += in[row * width + k] > 0 ? 1 : 0;
  out[row] = static_cast<float>(count);
}

CLK_KERNEL void with_table_alone(int i, numbers in, results out) {
  float bins[16] = {};
  for (std::size_t k = 0; k < in.size(); ++k) bins[k % 16] += in[k] * static_cast<float>(i);
  out[i] = bins[i & 15];
}

CLK_KERNEL void seldom_busy_alone(int i, numbers in, results out) {
  float sum = 0;
  for (const float value : in) {
    if (value * 1000 > static_cast<float>(i)) sum += std::sin(value) * std::exp(value);
  }
  out[i] = sum;
}

// CHECK-DAG: void blur_2d_in_lockstep(
CLK_KERNEL void blur(int y, int x, int width, int radius, numbers in, results out) {
  float sum = 0;
  for (int dy = 0; dy <= radius; ++dy) {
    const int row = (y + dy) * width;
    for (int dx = -radius; dx <= radius; ++dx) sum += in[row + std::clamp(x + dx, 0, width - 1)];
  }
  out[y * width + x] = sum;
}

namespace {

std::vector<float> noise(std::size_t count) {
  return clk::random_uniform<float>(count, 1).to_vector();
}

template <auto Kernel>
void compare(int line = __builtin_LINE()) {
  for (const std::size_t count : {0, 1, 77}) {
    const std::vector<float> in = noise(count);
    std::vector<float> found(20'011), wanted(found.size());
    clk::launch<Kernel>(found.size(), in, found);
    for (short i = 0; std::cmp_less(i, wanted.size()); ++i) Kernel(i, in, wanted);
    expect(found == wanted, line);
  }
}

void compare_rows(int rows, int width) {
  const std::vector<float> in = noise(rows * width);
  std::vector<float> found(in.size()), wanted(in.size());
  clk::launch<along_rows>(rows, width, in, found);
  for (int row = 0; row < rows; ++row) along_rows(row, width, in, wanted);
  expect(found == wanted);
}

void compare_blur(int height, int width) {
  const std::vector<float> in = noise((height + 2) * width);
  std::vector<float> found(height * width), wanted(found.size());
  clk::launch<blur>({height, width}, width, 2, in, found);
  for (int at = 0; at < height * width; ++at) blur(at / width, at % width, width, 2, in, wanted);
  expect(found == wanted);
}

}  // namespace

int main() {
  compare<through_helpers>();
  compare<with_struct>();
  compare<with_moving_indexes>();
  compare<summing_in_memory>();
  compare<in_blocks>();
  compare<escaping_with_array>();
  compare<budgeting_alone>();
  compare<leaving_alone>();
  compare<escaping>();
  compare<wandering>();
  compare<bisecting>();
  compare<guarded>();
  compare<pointing_alone>();
  for (const int rows : {3, 1003}) compare_rows(rows, 300);
  for (const int width : {5, 33, 203}) compare_blur(150, width);

  // A launch that cannot prove its indexes falls back to the form that checks them.
  const std::vector<float> in = noise(3);
  std::vector<float> short_out(4999);
  try {
    clk::launch<through_helpers>(5000, in, short_out);
    expect(false);
  } catch (const clk::error& error) {
    expect(std::string(error.what()).find("index 4999") != std::string::npos);
  }
  return failures;
}
