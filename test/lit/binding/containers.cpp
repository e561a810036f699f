// Kernels take containers as they are, single objects behind pointers, and globals.
// RUN: %{run-gcc} -O1 | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: env CLK_EMULATE_GPU=1 %t | FileCheck %s
// RUN: %clkc %s --compiler %clang -o %t.clang.cpp -- %flags
// RUN: %clang %strict %flags %t.clang.cpp -fsyntax-only
#include <array>
#include <memory>
#include <memory_resource>
#include <numeric>
#include <span>
#include <valarray>

#include "expect.hpp"

namespace mine {

template <class T>
struct arena_allocator : std::allocator<T> {
  std::size_t* used = nullptr;
  std::size_t limit = 99;
  template <class Other>
  struct rebind {
    using other = arena_allocator<Other>;
  };
};

class row {
 public:
  explicit row(int count) : values_(new int[count]()), count_(count) {}
  int* data() const { return values_.get(); }
  int size() const { return count_; }
  int& operator[](int i) const { return values_[i]; }

 private:
  std::unique_ptr<int[]> values_;
  int count_;
};

struct picture {
  short* storage;
  std::size_t count;
  short *red, *green, *alpha;
};
std::span<short> clk_elements(const picture& p) { return {p.storage, p.count}; }

/// Has the shape of a `std::mdspan`.
struct grid {
  struct layout {
    int rows, stride;
    int required_span_size() const { return rows * stride; }
  };
  float* cells;
  layout shape;
  float* data_handle() const { return cells; }
  const layout& mapping() const { return shape; }
  float& operator()(int r, int c) const { return cells[r * shape.stride + c]; }
};

}  // namespace mine

struct settings {
  int scale = 3;
  int steps[3] = {1, 10, 100};
};

struct mesh {
  std::vector<int> cells;
  int offset = 0;
  const settings* options = nullptr;
  int at(int i) const { return cells[i] + offset; }
};

int gain = 2;
int weights[3] = {1, 2, 3};
std::vector<int> lookup;
struct tuning {
  static inline settings current;
};

int amplified(int i) {
  int sum = 0;
  for (int k = 0; k <= i; ++k) sum += gain * weights[k];
  return sum;
}

CLK_KERNEL void named(int i, const mine::row& from, const settings* options, std::span<int> to) {
  to[i] = from[i] * options->scale + gain;
}

void library_containers() {
  std::pmr::vector<int> pooled{1, 2, 3};
  std::pmr::string text = "abc";
  std::vector<int, mine::arena_allocator<int>> own{4, 5, 6};
  std::valarray<int> out(3);
  clk::parallel_for(3, [&](int i) { out[i] = pooled[i] * own[i] + text[i] - 'a' + out.size(); });
  expect_values(out, {7, 14, 23});

  for (const int count : {1, 64, 131}) {
    std::vector<bool> bits(count);
    for (int i = 0; i < count; i += 3) bits[i] = true;
    clk::buffer<int> found(count);
    clk::parallel_for(count, [&](int i) { found[i] = bits[i] + 2 * bits.size(); });
    for (int i = 0; i < count; ++i) expect(found[i] == (i % 3 == 0) + 2 * count);
    // CHECK-DAG: containers.cpp:[[@LINE+2]]: index 1 is out of range for size 1
    // CHECK-DAG: containers.cpp:[[@LINE+1]]: index 131 is out of range for size 131
    print_error([&] { clk::parallel_for(count, [&](int i) { found[i] = bits[i + 1]; }); });
  }
}

void own_containers() {
  const mine::row row(3);
  clk::parallel_for(3, [&](int i) { row[i] = i + row.size(); });
  expect_values(std::span(row.data(), 3), {3, 4, 5});
  std::vector<int> out(3);
  const settings options;
  clk::launch<named>(3, row, &options, out);
  expect_values(out, {11, 14, 17});

  struct tail {
    int* first;
    int* data() const { return first; }
    int size() const { return 2; }
  } last{out.data() + 1};
  clk::parallel_for(last.size(), [=](int i) { last.first[i] = i; });
  expect_values(out, {11, 0, 1});

  struct stretch {
    int *first, *last;
    int* begin() const { return first; }
    int* end() const { return last; }
  } front{out.data(), out.data() + 2};
  clk::parallel_for(2, [=](int i) { front.end()[-1 - i] += front.end() - front.begin(); });
  expect_values(out, {13, 2, 1});
  expect_values(clk::view(last, 2), {2, 1});

  short storage[6] = {1, 2, 3};
  mine::picture picture{storage, 6, storage, storage + 3, nullptr};
  const auto blend = [&](int i) {
    picture.green[i] = picture.green[i - 3] * (picture.alpha ? *picture.alpha : 2);
  };
  clk::parallel_for(3, blend);
  expect_values(storage, {1, 2, 3, 2, 4, 6});
  // CHECK: containers.cpp:[[@LINE+1]]: index 6 is out of range for size 6
  print_error([&] { clk::parallel_for(4, [=](int i) { picture.green[i] = 0; }); });
  short elsewhere = 0;
  picture.alpha = &elsewhere;
  // CHECK: the captured pointer 'picture.alpha' leads outside the elements
  print_error([&] { clk::parallel_for(3, blend); });

  std::vector<float> cells(6);
  const mine::grid grid{cells.data(), {2, 3}};
  clk::parallel_for({2, 2}, [=](int r, int c) { grid(r, c) = 1 + r + 2 * c; });
  expect_values(cells, {1, 3, 0, 2, 4, 0});
  // CHECK: containers.cpp:[[@LINE+1]]: index 6 is out of range for size 6
  print_error([&] { clk::parallel_for(3, [=](int r) { grid(r, 0) = 0; }); });
}

void single_objects() {
  const clk::buffer<int> out(3);
  auto options = std::make_unique<settings>();
  auto shared = std::make_shared<mesh>(mesh{{1, 2, 3}, 10, options.get()});
  int total = 0;
  int* sum = &total;
  // CHECK: containers.cpp:[[@LINE+1]]: the kernel followed a null pointer
  const auto step = [&](int i) { clk::atomic_ref(*sum) += options->steps[i]; };
  clk::parallel_for(3, step);
  expect(total == 111);
  clk::parallel_for(3, [=](int i) { shared->cells[i] = shared->at(i) * shared->options->scale; });
  expect_values(shared->cells, {33, 36, 39});

  for (const mesh* maybe : {shared.get(), static_cast<mesh*>(nullptr)}) {
    const int* number = maybe != nullptr ? sum : nullptr;
    clk::parallel_for(3, [=](int i) {
      const mesh* same = maybe;
      out[i] = (same && same->offset > 0 ? same->cells[i] : -1) + (number ? *number : 0);
    });
    expect(out[1] == (maybe != nullptr ? 147 : -1));
  }
  options = nullptr;
  print_error([&] { clk::parallel_for(3, step); });
  shared = nullptr;
  // CHECK: containers.cpp:[[@LINE+1]]: the kernel followed a null pointer
  print_error([&] { clk::parallel_for(3, [=](int i) { out[i] = shared->cells[i]; }); });
  sum = nullptr;
  // CHECK: containers.cpp:[[@LINE+1]]: the kernel followed a null pointer
  print_error([&] { clk::parallel_for(3, [=](int i) { out[i] = *sum; }); });
}

void globals() {
  const clk::buffer<int> out(3), other(3);
  lookup = {100, 200, 300};
  for (gain = 1; gain < 3; ++gain) {
    tuning::current.scale = 1000 * gain;
    clk::parallel_for(3, [=](int i) { out[i] = amplified(i) + lookup[i] + tuning::current.scale; });
    clk::parallel_for(3, [=](int i) { other[i] = amplified(2 - i); });
    weights[0] += 4;
  }
  expect_values(out, {2110, 2214, 2320});
  expect_values(other, {20, 14, 10});
}

int main() {
  library_containers();
  own_containers();
  single_objects();
  globals();
  // CHECK: 0 failures
  std::printf("%d failures\n", failures);
}
