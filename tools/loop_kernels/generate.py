"""Prints a C++ program of random loop kernels, which checks each against serial C++.

Each kernel is written twice: over clk's ranges, and over the strict ones of reference.hpp, which
throw at any access out of range. So results and verdicts must both agree. All values flow into the
result, since a check dies with a load that nothing uses.
"""

import argparse
import re

from groups import GroupKernel
from kernels import Kernel
from nests import Nest

HELPERS = """\
inline bool below(long x, long n) { return x < n; }
inline bool below_by_else(long x, long n) { if (x >= n) return false; else return true; }
inline bool below_by_return(long x, long n) { if (x >= n) return false; return true; }
inline bool beyond(long x, long n) { if (x < n) return false; else return true; }
inline unsigned mix(unsigned h, unsigned v) { return (h ^ h >> 13) * 2654435761u + v; }
inline void stir(unsigned& h, const unsigned& v) { h = h * 31 + v; }
inline unsigned heft(const record& r) { return r.key + r.parts[1]; }
inline unsigned peek(auto p) { return *p; }
inline void poke(auto p, unsigned v) { *p = v; }
inline unsigned fold_at(auto p, int count) {
  unsigned h = 1;
  for (int k = 0; k < count; ++k) h = h * 3 + p[k];
  return h;
}
inline unsigned fold_between(auto first, auto last) {
  unsigned h = 1;
  for (; first != last; ++first) h = h * 5 + *first;
  return h;
}
inline unsigned fold_all(const auto& range) {
  unsigned h = 1;
  for (std::size_t k = 0; k < range.size(); ++k) h = h * 7 + range[k];
  return h;
}
inline float dot_of(const auto& f, int first, int count) {
  float sum = 0;
  for (int k = 0; k < count; ++k) sum += f[first + k] * f[k];
  return sum;
}
"""


def program(kind: type[Kernel], seeds: range) -> str:
    kernels = "\n".join(kind(seed).text() for seed in seeds)
    device, serial = (re.sub("«(.*?)¦(.*?)»", side, kernels) for side in (r"\1", r"\2"))
    checks = "".join(
        f"  agree &= compare({seed}, device::kernel_{seed}, serial::kernel_{seed}, {kind.sizes});\n"
        for seed in seeds)
    return (
        f'#include "compare.hpp"\n\n{HELPERS}\n'
        f"namespace device {{\n{device}}}\n\nnamespace serial {{\n{serial}}}\n\n"
        f"int main() {{\n  bool agree = true;\n{checks}  return agree ? 0 : 1;\n}}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("first", type=int, help="the first kernel's seed")
    parser.add_argument("count", type=int)
    kinds = parser.add_mutually_exclusive_group()
    kinds.add_argument("--nests", dest="kind", action="store_const", const=Nest,
                       help="regular loop nests, which get the schedules that stage and share")
    kinds.add_argument("--groups", dest="kind", action="store_const", const=GroupKernel,
                       help="work-group kernels, with barriers and collectives")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.count)
    print(program(arguments.kind or Kernel, seeds), end="")


if __name__ == "__main__":
    main()
