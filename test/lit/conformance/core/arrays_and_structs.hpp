// Multi-dimensional arrays zero-fill missing initialisers, and plain structs copy by value.
#include <cstdint>

struct Point {
  short x;
  int y;
};

struct Path {
  char id;
  Point points[3];
};

inline Path shifted(Path path, int by) {
  for (int i = 0; i < 3; ++i) path.points[i].y += by;
  return path;
}

inline std::uint64_t run(std::uint32_t seed) {
  const int s = static_cast<int>(seed % 1024);
  int grid[2][3][4] = {{{1, s}, {3}}, {{}, {4, 5, -s}}};
  grid[s % 2][s % 3][s % 4] += 100;
  Path first = {'p', {{1, s}, {2, grid[1][1][2]}}};
  Path second = first;
  first.points[s % 3] = Point{7, 8};
  second = shifted(second, s % 13);
  std::uint64_t h = sizeof(Path) + sizeof(grid[0]);
  for (int i = 0; i < 24; ++i) h = h * 31 + grid[i / 12][i / 4 % 3][i % 4];
  for (int i = 0; i < 3; ++i)
    h = h * 31 + first.points[i].y * 3 + second.points[i].y + second.points[i].x;
  return h + second.id;
}
