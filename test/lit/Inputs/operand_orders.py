"""Usage: operand_orders SEED COUNT. Prints a conformance case of random formulas.

Their operands change each other through pointers, where clkc cannot see it.
"""

import random
import sys

PREAMBLE = """\
#include <algorithm>
#include <cstdint>
#include <cstdlib>
struct Pair { int first, second; };
struct Bits { unsigned low : 5; };
struct Places { int* i; unsigned* u; long* l; short* s; float* f; int* cell; Pair* pair; Bits* bits; int* copy; };
template <class T> T step(Places at) {
  ++*at.i, *at.u += 2, *at.l += 3, ++*at.s, *at.f += 1, ++*at.cell, ++at.pair->first, ++at.bits->low;
  return T(++*at.copy % 5 + *at.i % 3);
}
struct Sum {
  long total;
  Sum(long a, const long& b) : total(a % 9 * 9 + b % 9) {}
  Sum operator+(Sum other) const { return Sum(total, other.total); }
};
inline int* step_to(Places at, int* cells) { return cells + step<int>(at) % 2; }
inline int digits(int a, int b) { return a % 9 * 9 + b % 9; }
inline int digits(Pair a, int b) { return digits(a.first, b); }
inline int digits(int a, Pair b) { return digits(a, b.first); }
"""
LOCALS = """\
  int i = 2, cells[2] = {3, 4}, copy = 1; unsigned u = 5; long l = 7; short s = 1; float f = 2;
  Pair pair{1, 2}; Bits bits{3}; int& named = i; const int* pointer = cells; const Pair* whole = &pair;
  const Places at{&i, &u, &l, &s, &f, cells, &pair, &bits, &copy};"""
READS = "i i u l s int(f) named *pointer cells[0] pair.first whole->first bits.low copy 0 1 2 (-1) 3U".split()
STEPS = [f"step<{kind}>(at)" for kind in ("int", "int", "unsigned", "long", "short")]
FORMS = [f"(A {op} B)" for op in "+ + + - - - * * & | ^ < > == != <= && ||".split()] + [
    "(-A)", "(~A)", "(!A)", "(+A)", "long(A)", "unsigned(A)", "int(A)", "short(A)",
    "(A ? +B : +C)", "(void(A), B)", "((A & 7) << (B & 3))", "(A / (B | 1 << 20))",
    "digits(A, B)", "digits(pair, A)", "digits(A, *whole)", "digits(Pair(pair), A)",
    "int(f * float(A & 7) - float(B & 7))", "int(-step<float>(at) + float(A & 7))",
    "*(step_to(at, cells) + (A & 0))", "*((A & 0) + step_to(at, cells))", "cells[1 & A]",
    "digits(whole[0 & A], B)", "digits(A, A ? pair : *whole)", "Pair{int(A), int(B)}.second", "Sum(A, B).total",
    "(Sum(i, A) + Sum(B, l)).total", "std::min<int>(i, A)", "std::max<int>(A, *pointer)", "std::abs(long(A))",
    "[&] { return A + B; }()", "[&] { return i * A; }()", "std::max<long>(A, B)",
]  # fmt: skip


def formula(dice: random.Random, depth: int) -> str:
    if depth == 0 or dice.random() < 0.15:
        return dice.choice(STEPS if dice.random() < 0.45 else READS)
    return "".join(formula(dice, depth - 1) if part in "ABC" else part for part in dice.choice(FORMS))


def main() -> None:
    dice = random.Random(int(sys.argv[1]))
    count = int(sys.argv[2])
    print(PREAMBLE + "inline std::uint64_t run(std::uint32_t seed) {\n" + LOCALS)
    print("  switch (seed) {")
    for number in range(count):
        print(f"    case {number}: return {formula(dice, dice.randint(1, 3))};")
    print("  }\n  return 0;\n}")


if __name__ == "__main__":
    main()
