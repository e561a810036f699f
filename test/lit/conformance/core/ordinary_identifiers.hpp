// Names such as local, kernel, half or größe are ordinary identifiers in C++.
#include <cstdint>

struct float4 {
  int global;
  int constant;
};

inline int dot(float4 a, float4 b) { return a.global * b.constant - a.constant * b.global; }
inline int mix(int a, int b, int c) { return a + 2 * b + 3 * c; }
inline int step(int kernel) { return kernel + 7; }
inline int größe(int länge) { return länge % 19; }

inline std::uint64_t run(std::uint32_t seed) {
  const int local = static_cast<int>(seed % 1024);
  const int half = local / 2;
  const int uint = -local;
  const int M_PI_F = 3;
  const int π = größe(local);
  const int 合計 = π + M_PI_F;
  const float4 read_only{local, half};
  const float4 restrict {uint, 合計};
  std::uint64_t h = dot(read_only, restrict);
  h = h * 131 + mix(half, uint, π);
  return h * 131 + step(合計);
}
