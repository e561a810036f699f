"""Usage: bit_field_formulas SEED COUNT. Prints a conformance case of random formulas over bit-fields."""

import random
import sys

PREAMBLE = """\
#include <cstdint>
enum Kind : unsigned { low, high };
struct Fields { unsigned u : 5, w : 32; int s : 5; unsigned long a : 5, b : 32, c : 40; long l : 5; Kind k : 2; bool t : 1; };
struct Holder {
  int narrow; long wide;
  Holder(const Fields& f) : narrow(f.t ? f.u : -1), wide(f.t ? -1 : f.u) {}
};
inline long by_reference(const int& value) { return value; }
inline Fields& fresh(Fields&& made) { return made; }
"""
LEAVES = (
    "f.u f.u f.w f.s f.a f.b f.c f.l f.k f.t named (-1) (-7) 3 2U (-2L) small fresh(Fields(f)).u++ fresh(Fields(f)).a--"
    " (++fresh(Fields(f)).u) (fresh(Fields(f)).a=3) Holder(f).narrow Holder(f).wide"
).split()
FORMS = [f"(A {op} B)" for op in "+ - - & ^ < >= ==".split()] + [
    "(f.t ? A : B)", "(f.t ? A : B)", "(!f.t ? A : B)", "(!f.t ? A : B)", "(f.u ?: +A)", "(-(A | 1))", "(~(A ^ 1))", "(-f.a + A)", "(A ^ ~f.u)", "(A >> 1)", "(A / 3)",
    "(void(), A)", "int(A)", "long(double(A) / 4)", "sizeof(+A)", "by_reference(A)", "(fresh(Fields(f)).s /= A | 2)",
]  # fmt: skip


def formula(dice: random.Random, depth: int) -> str:
    if depth == 0:
        return dice.choice(LEAVES)
    return "".join(
        formula(dice, dice.randrange(depth)) if part in "AB" else part
        for part in dice.choice(FORMS)
    )


def main() -> None:
    dice = random.Random(int(sys.argv[1]))
    print(PREAMBLE + "inline std::uint64_t run(std::uint32_t seed) {")
    print("  Fields f{1, 2, -3, 4, 5, 6, -7, high, true}; short small = -2;")
    print(
        "  struct { unsigned only : 3; } one{2}; auto& [named] = one;\n  switch (seed) {"
    )
    for number in range(int(sys.argv[2])):
        print(f"    case {number}: return {formula(dice, dice.randint(2, 4))};")
    print("  }\n  return 0;\n}")


if __name__ == "__main__":
    main()
