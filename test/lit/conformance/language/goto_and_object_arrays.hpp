// Array elements are built forwards and destroyed backwards, also when goto leaves their scope.
#include <cstdint>

struct Cell {
  std::uint64_t* log = nullptr;
  unsigned id = 9;
  Cell() = default;
  Cell(std::uint64_t& to, unsigned name) : log(&to), id(name) { *log = *log * 31 + id; }
  ~Cell() {
    if (log) *log = *log * 37 + id;
  }
};

inline std::uint64_t run(std::uint32_t seed) {
  std::uint64_t log = 0;
  unsigned tries = 0;
again: {
  Cell cells[4] = {{log, seed}, {log, tries}, {log, 3}};
  if (seed >> tries & 1) cells[3].log = &log;
  if (++tries < seed % 4) goto again;
  for (const Cell& cell : cells)
    if (cell.id == seed % 10) goto done;
  log += 500;
}
  log *= 3;
done:
  return log;
}
