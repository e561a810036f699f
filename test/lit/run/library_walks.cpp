// A bad pointer that a library walks is an error on the host too.
// RUN: %{run-gcc} -isystem /usr/include/eigen3 -D_GLIBCXX_ASSERTIONS | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
#include <Eigen/Core>
#include <clk/clk.hpp>
#include <cstdio>
#include <cstring>
#include <glm/gtc/type_ptr.hpp>
#include <optional>
#include <string_view>

/// Only the last item is wrong.
template <class Kernel>
void attempt(int count, Kernel kernel) {
  clk::parallel_for(count - 1, kernel).wait();
  try {
    clk::parallel_for(count, kernel).wait();
  } catch (const clk::error& failure) {
    std::puts(failure.what());
  }
}

int main() {
  const clk::buffer<float> x(30, 1.0f);
  const clk::buffer<float> out(11);
  clk::buffer<char> text(30, 'a');
  text[26] = 0;

  // CHECK: library_walks.cpp:[[@LINE+1]]: index {{3[0-9]}} is out of range for size 30 (work-item 10
  attempt(11, [=](int i) { out[i] = Eigen::Map<const Eigen::Vector3f>(x.data() + 3 * i).sum(); });
  attempt(10, [=](int i) {
    const Eigen::Map<const Eigen::VectorXf> part(&x[3 * i], 4);
    // CHECK: library_walks.cpp:[[@LINE+1]]: index 30 is out of range for size 30 (work-item 9
    out[i] = part.dot(part);
  });
  // CHECK: library_walks.cpp:[[@LINE+1]]: index {{3[0-9]}} is out of range for size 30 (work-item 10
  attempt(11, [=](int i) { out[i] = glm::make_vec3(x.data() + 3 * i).z; });
  attempt(10, [=](int i) {
    const std::string_view word(text.data() + 3 * i, 4);
    // CHECK: library_walks.cpp:[[@LINE+1]]: index 30 is out of range for size 30 (work-item 9
    out[i] = word.find('b') == std::string_view::npos ? 1 : 0;
  });
  // CHECK: library_walks.cpp:[[@LINE+1]]: index 30 is out of range for size 30 (work-item 9
  attempt(10, [=](int i) { out[i] = static_cast<float>(std::strlen(text.data() + 3 * i)); });
  // CHECK: library_walks.cpp:{{[0-9]+}}: assertion failed: {{.*}}engaged{{.*}} (work-item 4
  attempt(5, [=](int i) { out[i] = *(i < 4 ? std::optional(x[i]) : std::nullopt); });
}
