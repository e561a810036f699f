"""Usage: generate.py KIND SIZE. Prints a program that is large in one way."""

import sys


def parts(kind: str, size: int) -> tuple[str, str]:
    """What goes before main, and the statements of a kernel that leave `v` as `size` for i = 0."""
    if kind == "sum":
        return "", "v = i" + " + one" * size + ";"
    if kind == "statements":
        return "", "v = std::max(v, i) + one;\n" * size
    if kind == "blocks":
        return "", "if (i == 0) { v += one;" * size + "}" * size
    if kind == "else_if":
        arms = "".join(f"if (i == {k}) v = {size - k}; else " for k in range(size, -1, -1))
        return "", arms + "v = -1;"
    if kind == "checked_else_if":
        arms = "".join(f"if (keys[i] == {k}) v = {size - k}; else " for k in range(size, -1, -1))
        return "", "const int keys[] = {one - 1, 7};" + arms + "v = -1;"
    if kind == "choices":
        return "", "v = " + "".join(f"i == {k} ? {size - k} : " for k in range(size, -1, -1)) + "0;"
    if kind == "calls":
        functions = "".join(
            f"void f{k}(int& v) {{ f{k - 1}(v); ++v; }}\n" for k in range(1, size + 1)
        )
        return "void f0(int&) {}\n" + functions, f"f{size}(v);"
    name = "n" * size
    return "", f'const char* {name} = "{"x" * size}"; while ({name}[v] != 0) v += one;'


def main() -> None:
    size = int(sys.argv[2])
    before, kernel = parts(sys.argv[1], size)
    print(f"""#include <algorithm>
#include <clk/buffer.hpp>
#include <clk/launch.hpp>
{before}
int main(int one, char**) {{
  const clk::buffer<int> out(1);
  clk::parallel_for(1, [=](int i) {{ int v = 0; {kernel} out[i] = v; }});
  return out[0] == {size} ? 0 : 1;
}}""")


main()
