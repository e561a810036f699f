// One pointer, held in a struct, may refer to a constexpr table or to a local array.
#include <cstdint>

constexpr int defaults[5] = {10, -20, 30, -40, 50};

struct View {
  const int* data;
  unsigned size;
};

inline long weighted(View view) {
  long total = 0;
  for (const int* p = view.data; p != view.data + view.size; ++p) total = total * 7 + *p;
  return total;
}

inline std::uint64_t run(std::uint32_t seed) {
  int scratch[5] = {};
  for (unsigned i = 0; i < 5; ++i) scratch[i] = static_cast<int>(seed % 1024 * (i + 1));
  const int* source = seed % 3 ? scratch : defaults;
  const View view{source + seed % 2, 4};
  scratch[2] = -1;
  std::uint64_t h = weighted(view);
  h = h * 131 + weighted({defaults, seed % 5});
  return h * 131 + (source == defaults);
}
