// Eigen's solvers have branches that use the heap, which fixed sizes never take.
// RUN: %{run-gcc} -isystem /usr/include/eigen3
#include <Eigen/QR>
#include <cmath>

#include "expect.hpp"

int main() {
  expect_as_on_host(8, [](unsigned seed) {
    Eigen::Matrix<double, 3, 2> points;
    points << 1, 1, 2, 1, seed + 3, 1;
    const Eigen::Vector2d line = points.householderQr().solve(Eigen::Vector3d(1, 2, 7));
    return std::lround(1000 * line.x() + 10 * line.y());
  });
  return failures;
}
