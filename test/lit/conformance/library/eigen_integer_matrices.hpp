// Eigen expression templates multiply, transpose and reduce fixed-size integer matrices.
#include <Eigen/Dense>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  const int n = static_cast<int>(seed % 1024);
  Eigen::Matrix3i m;
  m << 1, n % 7, -2, n / 32, 3, 0, 5, -1, n % 11;
  const Eigen::Vector3i v(n % 5, -4, 9);
  const Eigen::Matrix3i product = m * m.transpose() + 2 * Eigen::Matrix3i::Identity();
  const Eigen::Vector3i w = product * v - m.col(n % 3);
  std::uint64_t h = m.determinant();
  h = h * 131 + product.trace();
  h = h * 131 + w.dot(v);
  return h * 131 + w.cross(v).sum() + product.cwiseAbs().sum();
}
