// std::complex arithmetic on small Gaussian integers is exact.
#include <complex>
#include <cstdint>

inline std::uint64_t run(std::uint32_t seed) {
  const std::complex<float> a(static_cast<float>(seed % 32) - 16,
                              static_cast<float>(seed / 32 % 32) - 9);
  const std::complex<float> b(3, -2);
  std::complex<double> z = a * b + std::conj(a);
  z *= std::complex<double>(0, 1);
  z -= 2.0;
  z /= 2.0;
  std::uint64_t h = static_cast<std::int64_t>(z.real() * 2);
  h = h * 4099 + static_cast<std::int64_t>(z.imag() * 2);
  h = h * 4099 + static_cast<std::int64_t>(std::norm(a) + 0.5f);
  return h * 2 + (a == std::conj(a));
}
