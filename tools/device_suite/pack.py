"""Packs clk's tests for a machine with a GPU, which needs only g++ 12 or later and Python 3.

    tools/test                                     # builds what is packed
    python3 tools/device_suite/pack.py build suite
    python3 suite/run.py                           # on the other machine

Random programs travel as clkc's output and are compiled there, since that is most of the work.
"""

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
LIT = CHECKOUT / "test/lit"
LOOP_KERNELS = CHECKOUT / "tools/loop_kernels"
LIBRARY_TESTS = ["runtime/runtime_test", "groups/groups_test", "query/query_test",
                 "stdpar/stdpar_test"]
LIT_FOLDERS = ["binding", "managed", "run"]
PLAIN_RUN = re.compile(r"RUN: %\{run-(?P<mode>gcc|managed)\}(?P<flags>(?: -[OfDW]\S*| -isystem \S+)*)"
                       r"( [|>&].*)?$", re.M)
FLAGS = ["-std=c++20", "-w", "-ffp-contract=off", f"-I{CHECKOUT}/include"]
KERNELS_IN_A_FILE = {"loops": 50, "nests": 12, "groups": 25}
CSMITH_IN_A_FILE = 10

CSMITH_MAIN = """
int main(int, char** arguments) {{
  switch (std::atoi(arguments[1])) {{
{cases}  }}
  return 2;
}}
"""


class Packer:
    def __init__(self, build: Path, suite: Path) -> None:
        self.build = build
        self.suite = suite

    def translate(self, source: Path, output: Path, *flags: str) -> None:
        command = [self.build / "bin/clkc", source, "-o", output, "--", *FLAGS, *flags]
        subprocess.run([str(word) for word in command], check=True)

    def program(self, name: str, source: Path, *flags: str) -> None:
        """For those that need libraries which the other machine may lack."""
        heap = ["-Wl,--no-as-needed", "-lclk_managed"] if "-DCLK_MANAGED" in flags else []
        flags = (*flags, f"-I{LIT}/Inputs", "-isystem", "/usr/include/eigen3")
        with tempfile.TemporaryDirectory() as folder:
            generated = Path(folder, "generated.cpp")
            self.translate(source, generated, *flags)
            subprocess.run(["g++", *FLAGS, *flags, str(generated), "-s", "-o",
                            str(self.suite / "programs" / name), f"-L{self.suite}/lib",
                            *heap, "-lclk_runtime"], check=True)

    def source(self, name: str, text: str) -> None:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, f"{name}.cpp")
            source.write_text(text, encoding="utf-8")
            self.translate(source, self.suite / "sources" / source.name,
                           f"-I{self.suite}/include", "-DCLK_IGNORE_RACES")

    def generated(self, kind: str, first: int, count: int) -> None:
        options = [] if kind == "loops" else [f"--{kind}"]
        command = [sys.executable, str(LOOP_KERNELS / "generate.py"), *options, str(first), str(count)]
        self.source(f"{kind}-{first}-{count}", subprocess.check_output(command, text=True))

    def csmith(self, first: int, count: int) -> None:
        text = '#include "compare_run.hpp"\n#include <stdint.h>\n#include <cstdlib>\n'
        cases = ""
        for seed in range(first, first + count):
            command = [sys.executable, str(LIT / "Inputs/csmith_case.py"), str(seed), "--fixed"]
            header = re.sub(r"#include.*", "", subprocess.check_output(command, text=True))
            text += f"namespace case_{seed} {{\n{header}}}\n"
            cases += f"    case {seed}: return compare_run<case_{seed}::run>(1);\n"
        self.source(f"csmith-{first}-{count}", text + CSMITH_MAIN.format(cases=cases))

    def copy_built_files(self) -> None:
        shutil.copytree(CHECKOUT / "include", self.suite / "include")
        for header in [*LOOP_KERNELS.glob("*.hpp"), Path(__file__).with_name("compare_run.hpp")]:
            shutil.copy(header, self.suite / "include")
        for folder in ("lib", "gtests", "programs", "sources"):
            (self.suite / folder).mkdir()
        for library in (self.build / "runtime").glob("libclk_*.so*"):
            shutil.copy(library, self.suite / "lib", follow_symlinks=False)
        for helper in (self.build / "runtime").glob("clk-build-helper-*"):
            shutil.copy(helper, self.suite / "lib")
        # The other machine's libstdc++ may be older than the runtime's.
        for name in ("libmimalloc.so.2", "libstdc++.so.6", "libgcc_s.so.1", "libgomp.so.1"):
            found = subprocess.check_output(["g++", f"-print-file-name={name}"], text=True).strip()
            subprocess.run(["strip", "-o", self.suite / "lib" / name, found], check=True)
        (self.suite / "lib/libstdc++.so").symlink_to("libstdc++.so.6")
        shutil.copy(Path(__file__).with_name("run.py"), self.suite)

    def library_test(self, test: str) -> None:
        subprocess.run(["strip", "-o", str(self.suite / "gtests" / Path(test).name),
                        str(self.build / "test" / test)], check=True)

    def written_cases(self) -> list[Callable[[], None]]:
        jobs: list[Callable[[], None]] = [partial(self.library_test, test) for test in LIBRARY_TESTS]
        for case in sorted(LIT.glob("conformance/*/*.hpp")):
            jobs.append(partial(self.program, case.stem, LIT / "Inputs/harness.cpp",
                                f'-DCASE="{case}"', "-DSEEDS=1024"))
        # Each gives a status of its own. What FileCheck would read is left out.
        for test in sorted(each for folder in LIT_FOLDERS for each in LIT.glob(f"{folder}/*.cpp")):
            text = test.read_text(encoding="utf-8")
            run = PLAIN_RUN.search(text)
            if run and "REQUIRES:" not in text:
                mode = ["-DCLK_MANAGED"] if run["mode"] == "managed" else []
                jobs.append(partial(self.program, f"{test.parent.name}_{test.stem}", test,
                                    *mode, *run["flags"].split()))
        return jobs


def batches(job: Callable[[int, int], None], first: int, total: int,
            size: int) -> list[Callable[[], None]]:
    return [partial(job, first + done, min(size, total - done)) for done in range(0, total, size)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("build", type=Path, help="a build folder with the tests")
    parser.add_argument("suite", type=Path, help="the folder to make")
    parser.add_argument("--csmith", type=int, default=360,
                        help="how many csmith programs; one in seven never ends, and is left out")
    parser.add_argument("--loops", type=int, default=1000, help="how many loop kernels")
    parser.add_argument("--nests", type=int, default=120, help="how many regular loop nests")
    parser.add_argument("--groups", type=int, default=200, help="how many work-group kernels")
    parser.add_argument("--seed", type=int, default=1, help="of the first of each")
    parser.add_argument("--only-random", action="store_true", help="leave out the written cases")
    arguments = parser.parse_args()
    packer = Packer(arguments.build.resolve(), arguments.suite.resolve())
    packer.copy_built_files()

    jobs = [job for kind, size in KERNELS_IN_A_FILE.items() for job in
            batches(partial(packer.generated, kind), arguments.seed, getattr(arguments, kind), size)]
    jobs += batches(packer.csmith, arguments.seed, arguments.csmith, CSMITH_IN_A_FILE)
    if not arguments.only_random:
        jobs += packer.written_cases()
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for started in [pool.submit(job) for job in jobs]:
            started.result()


if __name__ == "__main__":
    main()
