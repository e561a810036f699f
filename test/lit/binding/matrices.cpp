// Eigen's dynamic matrices and OpenCV's images are host ranges.
// DEFINE: %{libraries} = -isystem /usr/include/eigen3 -isystem /usr/include/opencv4
// RUN: %clkc %s --compiler %gcc -o %t.cpp -- %flags %{libraries} -DNDEBUG 2>&1 | count 0
// RUN: %clkc %s --remarks -- %flags %{libraries} -DNDEBUG 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %gcc %strict %flags %{libraries} -DNDEBUG %t.cpp %link -lopencv_core -o %t
// RUN: %t | FileCheck %s
// RUN: env CLK_DEVICE=host %t | FileCheck %s
// RUN: env CLK_EMULATE_GPU=1 %t | FileCheck %s
#include <Eigen/Core>
#include <Eigen/SparseCore>
#include <boost/multi_array.hpp>
#include <opencv2/core/mat.hpp>
#include <span>

#include "expect.hpp"

void matrices() {
  Eigen::MatrixXd m(3, 4);
  clk::parallel_for({4, 3}, [&](int c, int r) { m(r, c) = 10 * r + c; });
  Eigen::VectorXd sums(3);
  clk::parallel_for(m.rows(), [&](Eigen::Index r) { sums(r) = m.row(r).sum(); });
  expect_values(sums, {6, 46, 86});

  auto part = m.block(1, 1, 2, 2);
  clk::parallel_for({2, 2}, [&](int c, int r) { part(r, c) *= -1; });
  expect_values(m.reshaped(), {0, 10, 20, 1, -11, -21, 2, -12, -22, 3, 13, 23});

  float cells[5] = {1, 2, 3, 4, 5};
  Eigen::Map<Eigen::VectorXf> tail(cells + 2, 3);
  // REMARK: matrices.cpp:[[@LINE+1]]:{{.*}} each item sets one element of 'tail'
  clk::parallel_for(2, [&](int i) { tail(i + 1) = 4 + i; });
  const Eigen::Map<Eigen::VectorXf, 0, Eigen::InnerStride<>> back(cells + 4, 3,
                                                                  Eigen::InnerStride<>(-2));
  const Eigen::Ref<const Eigen::MatrixXd> whole = m;
  clk::parallel_for(3, [&](int i) { sums[i] = back(i) + whole.col(i).dot(m.col(0)); });
  expect_values(sums, {505, -527, -559});

  // CHECK: matrices.cpp:[[@LINE+1]]: index 3 is out of range for size 3
  print_error([&] { clk::parallel_for(4, [&](int i) { sums(i) = 0; }); });
  // CHECK: matrices.cpp:[[@LINE+1]]: index 12 is out of range for size 12
  print_error([&] { clk::parallel_for(1, [&](int i) { sums(i) = m.row(i + 3).sum(); }); });
}

void sparse() {
  using matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  matrix m(3, 3);
  m.insert(0, 2) = 1;
  m.insert(2, 0) = 2;
  m.insert(2, 1) = 3;
  std::vector<double> sums(3);
  for (int round = 0; round < 2; ++round) {
    clk::parallel_for(3, [&](int r) {
      for (matrix::InnerIterator it(m, r); it; ++it) sums[r] += it.value() * (1 + it.col());
    });
    m.makeCompressed();
  }
  expect_values(sums, {6, 0, 16});
  // CHECK: matrices.cpp:[[@LINE+1]]: index 3 is out of range for size 3
  print_error([&] { clk::parallel_for(4, [&](int k) { m.valuePtr()[k] = 0; }); });
}

void multi_array() {
  boost::multi_array<int, 2> m(boost::extents[2][3]);
  clk::parallel_for({2, 3}, [&](int r, int c) { m[r][c] = 10 * r + c; });
  expect_values(clk::view(m, 6), {0, 1, 2, 10, 11, 12});
}

void images() {
  cv::Mat image(3, 4, CV_32F, cv::Scalar(1));
  cv::Mat_<cv::Vec3b> colours(2, 2, cv::Vec3b(1, 2, 3));
  cv::Mat part = image(cv::Rect(1, 1, 2, 2));
  // REMARK: matrices.cpp:[[@LINE+1]]:{{.*}} proves all indexes
  clk::parallel_for({part.rows, part.cols}, [&](int r, int c) {
    part.at<float>(r, c) += colours(r, c)[r + c] + colours.ptr<uchar>(r)[0] * part.cols;
  });
  expect_values(std::span(image.ptr<float>(), 12), {1, 1, 1, 1, 1, 4, 5, 1, 1, 5, 6, 1});
  clk::parallel_for({2, 2},
                    [&](int r, int c) { colours(r, c) = cv::Vec3b::all(r) + colours(r, c); });
  expect(colours(1, 1) == cv::Vec3b(2, 3, 4));
  expect(clk::view(colours, 4)(3) == colours(1, 1));
  // CHECK: needs elements without gaps
  const cv::Mat1f region = part;
  print_error([&] { clk::view(region, 2, 2); });
  const int sizes[] = {2, 3, 4};
  cv::Mat block(3, sizes, CV_16S);
  clk::parallel_for({2, 3, 4}, [&](int z, int y, int x) {
    block.at<short>(z, y, x) = block.size[z + 1] + 10 * block.size[1] + 100 * block.step[2];
  });
  expect(block.at<short>(0, 1, 2) == 233 && block.at<short>(1, 2, 3) == 234);
  // CHECK: matrices.cpp:[[@LINE+1]]: index 51 is out of range for size 48
  print_error([&] { clk::parallel_for(4, [&](int r) { image.at<float>(r, 0) = 0; }); });
}

int main() {
  matrices();
  sparse();
  multi_array();
  images();
  // CHECK: 0 failures
  std::printf("%d failures\n", failures);
}
