// Eigen inverts a fixed-size floating-point matrix and normalises a vector.
#include <Eigen/Dense>
#include <cmath>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  const float a = static_cast<float>(seed % 32);
  const float b = static_cast<float>(seed / 32 % 32) / 2;
  Eigen::Matrix3f m;
  m << 2, a, b, 0, 4, -a, 0, 0, 0.5f;
  const Eigen::Vector3f rhs(1, b, -3);
  const Eigen::Vector3f x = m.inverse() * rhs;
  std::uint64_t h = (m * x - rhs).squaredNorm() < 1e-6f;
  for (int i = 0; i < 3; ++i) h = h * 4099 + static_cast<int>(x(i) * 16);
  return h * 2 + (std::fabs(rhs.normalized().norm() - 1) < 1e-5f);
}
