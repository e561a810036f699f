"""Builds and runs the manual's programs, and compares what they print with what the pages show.

A program is a `cpp` block with a `main`. If it includes nothing, it stands below the includes of
the program before it. A block with no language that comes next is its output, and may open with
`$ NAME=value build/app`. An output with `error:` in it is clkc's. A `c++` block is a fragment, and
is left alone.

Parsing clk's headers takes most of the time, so the programs that run are joined into one file.
Each has a namespace there, and keeps its own line numbers.
"""

import argparse
import difflib
import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

BLOCK = re.compile(r"^```(\S*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
INCLUDES = re.compile(r"(?:#include .*\n)+\n")


@dataclass
class Program:
    place: str
    includes: str
    body: str
    settings: dict[str, str]
    output: str | None

    def is_refused(self) -> bool:
        return self.output is not None and "error:" in self.output


def read_programs(page: Path) -> list[Program]:
    text = page.read_text()
    blocks = list(BLOCK.finditer(text))
    programs = []
    includes = ""
    for block, after in zip(blocks, [*blocks[1:], None], strict=False):
        language, body = block.groups()
        if language != "cpp":
            continue
        line = text.count("\n", 0, block.start()) + 1
        if "int main()" not in body:
            sys.exit(f"{page}:{line}: this example has no main")
        if own := INCLUDES.match(body):
            includes, body = own[0], body[own.end() :]
        output = after[2] if after and not after[1] else None
        settings = {}
        if output and output.startswith("$ "):
            command, output = output.split("\n", 1)
            settings = dict(re.findall(r"(\w+)=(\S+)", command))
        programs.append(Program(f"{page}:{line}", includes, body, settings, output))
    if not programs:
        sys.exit(f"{page} has no example")
    return programs


def join(programs: list[Program]) -> str:
    """Gives one program that runs the example whose number is its argument."""
    text = "".join(program.includes for program in programs) + "#include <cstdlib>\n"
    for number, program in enumerate(programs):
        first_line = program.includes.count("\n") + 1
        # Only the real main may end without a return.
        body = program.body.replace("int main()", "void main()")
        text += f'namespace example_{number} {{\n#line {first_line} "main.cpp"\n{body}}}\n'
    text += "int main(int, char** arguments) {\n"
    for number in range(len(programs)):
        text += f"  if (std::atoi(arguments[1]) == {number}) example_{number}::main();\n"
    return text + "}\n"


def run(command: list[str], status: int = 0, settings: dict[str, str] | None = None) -> str:
    """Gives the command's standard output, then its standard error."""
    environment = {**os.environ, **(settings or {})}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    output = re.sub(r"example_\d+::", "", result.stdout + result.stderr)
    if result.returncode != status:
        sys.exit(f"{' '.join(command)} ended with {result.returncode}, not {status}:\n{output}")
    return output


def without_times(profile: str) -> list[str]:
    """Drops what differs between runs: the times, and the order and padding that follow them."""
    lines = profile.splitlines()
    return sorted(" ".join(re.sub(r"\d+\.\d{3}", "...", line).split()) for line in lines)


def agrees(program: Program, output: str) -> bool:
    """Reports a difference. An output that the page does not show is printed, for FileCheck."""
    if program.output is None:
        print(f"{program.place} prints\n{output}", end="")
        return True
    if program.output == output:
        return True
    if "CLK_PROFILE" in program.settings and without_times(program.output) == without_times(output):
        return True
    difference = difflib.ndiff(program.output.splitlines(), output.splitlines())
    print(f"{program.place}: the page (-) and the run (+) differ", *difference, sep="\n",
          file=sys.stderr)
    return False


def outputs_of(programs: list[Program], clkc: str, flags: list[str], link: list[str]) -> list[str]:
    Path("runs.cpp").write_text(join(programs))
    if warnings := run([clkc, "runs.cpp", "-o", "runs.clk.cpp", "--", *flags]):
        sys.exit(warnings)
    run(["g++", *flags, "runs.clk.cpp", *link, "-o", "runs"])
    return [run(["./runs", str(number)], 0, each.settings) for number, each in enumerate(programs)]


def error_of(program: Program, clkc: str, flags: list[str]) -> str:
    Path("main.cpp").write_text(program.includes + program.body)
    return run([clkc, "main.cpp", "--", *flags], 1)


def main() -> int:
    # The prefix is "+" so that the values can be the compiler's options.
    parser = argparse.ArgumentParser(description=__doc__, prefix_chars="+")
    parser.add_argument("+clkc", required=True)
    parser.add_argument("+pages", required=True, nargs="+", type=Path)
    parser.add_argument("+flags", required=True, nargs="+")
    parser.add_argument("+link", required=True, nargs="+")
    options = parser.parse_args()

    programs = [program for page in options.pages for program in read_programs(page)]
    accepted = [program for program in programs if not program.is_refused()]
    refused = [program for program in programs if program.is_refused()]
    outputs = outputs_of(accepted, options.clkc, options.flags, options.link)
    outputs += [error_of(program, options.clkc, options.flags) for program in refused]
    results = [agrees(program, output) for program, output in zip(accepted + refused, outputs, strict=True)]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
