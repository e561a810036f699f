// An OpenCV filter as a kernel, with OpenCV's own pixel types and saturating arithmetic.
//
//     sharpen photo.jpg sharper.jpg
#include <algorithm>
#include <clk/clk.hpp>
#include <iostream>
#include <opencv2/core.hpp>
#include <opencv2/imgcodecs.hpp>
#include <stdexcept>
#include <string>

/// Moves each pixel away from the mean of its four neighbours, by `amount` times their difference.
cv::Mat3b sharpen(const cv::Mat3b& photo, float amount) {
  cv::Mat3b result(photo.size());
  clk::parallel_for({photo.rows, photo.cols}, [&](int y, int x) {
    const auto at = [&](int row, int col) -> cv::Vec3f {
      return photo(std::clamp(row, 0, photo.rows - 1), std::clamp(col, 0, photo.cols - 1));
    };
    const cv::Vec3f around = (at(y - 1, x) + at(y + 1, x) + at(y, x - 1) + at(y, x + 1)) / 4;
    result(y, x) = at(y, x) + amount * (at(y, x) - around);  // rounds and saturates
  });
  return result;
}

int main(int argc, char** argv) try {
  if (argc != 3) throw std::runtime_error("usage: sharpen photo.jpg sharper.jpg");
  const std::string input = argv[1], output = argv[2];
  const cv::Mat3b photo = cv::imread(input, cv::IMREAD_COLOR);
  if (photo.empty()) throw std::runtime_error("cannot read " + input + " as a picture");
  if (!cv::haveImageWriter(output) || !cv::imwrite(output, sharpen(photo, 1.5f)))
    throw std::runtime_error("cannot write " + output);
  std::cout << "wrote " << output << '\n';
} catch (const std::exception& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
