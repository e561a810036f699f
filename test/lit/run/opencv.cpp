// OpenCV's saturating arithmetic, whose rounding is an SSE instruction on the host.
// RUN: %{run-gcc} -isystem /usr/include/opencv4 -DNDEBUG -ffp-contract=off
#include <array>
#include <limits>
#include <opencv2/core/matx.hpp>

#include "expect.hpp"

int main() {
  expect_as_on_host(1200, [](unsigned i) {
    const double special[] = {3e9, -3e9, 2147483647.4, std::numeric_limits<double>::quiet_NaN()};
    const double x = i < 4 ? special[i] : (i - 100.0) / 4;
    const cv::Vec3b pixel(i, i * 7, i * 13), other = cv::Vec3b::all(100);
    const cv::Vec3b mixed = pixel * 0.5 + other - cv::Vec3b(cv::Vec3f(pixel) / 3);
    return std::array<int, 12>{cv::saturate_cast<uchar>(x),
                               cv::saturate_cast<schar>(float(x)),
                               cv::saturate_cast<ushort>(x * 300),
                               cv::saturate_cast<short>(int(i) * 99),
                               cv::saturate_cast<int>(x),
                               cvRound(float(x)),
                               cvRound(int(i)) + cvIsNaN(float(x)),
                               cvFloor(i / -7.0) + cvCeil(i / 7.0F),
                               mixed[0],
                               mixed[2],
                               pixel.mul(other)[1],
                               cvRound(cv::norm(cv::Vec3d(pixel))) + (pixel == other)};
  });
  return failures;
}
