"""Runs clang-tidy on the sources in a build's compile_commands.json.

Nearly all of clang-tidy's time goes into library headers, so each target's sources are checked as
one translation unit. Names in anonymous namespaces must therefore differ within a target, and
misc-unused-using-decls sees only the last source.
"""

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]

# Flags that differ between a target's sources without changing what clang-tidy sees, and the host
# compiler's precompiled header.
IGNORED = re.compile(r"-DCLK_COMPILE_KERNELS|-ffp-contract=.*|-Winvalid-pch|-include|.*cmake_pch.*")


@dataclass
class Unit:
    target: str
    flags: tuple[str, ...]
    sources: list[Path] = field(default_factory=list)


def sources_of(file: Path) -> list[Path]:
    """Those that a file of a unity build includes, or else the file itself."""
    if file.parent.name != "Unity":
        return [file]
    names = re.findall(r'^#include "(.*)"', file.read_text(encoding="utf-8"), re.M)
    return [Path(name).resolve() for name in names]


@cache
def library_flags(compiler: str) -> tuple[str, ...]:
    """Clang would take the system's libstdc++, which may be older than the compiler's."""
    libgcc = subprocess.check_output([compiler, "-print-libgcc-file-name"], text=True)
    return (f"--gcc-install-dir={Path(libgcc.strip()).parent}",)


def units_in(build: Path, folders: list[Path]) -> list[Unit]:
    units: dict[tuple[str, tuple[str, ...]], Unit] = {}
    seen = set()
    entries = json.loads((build / "compile_commands.json").read_text(encoding="utf-8"))
    compiled = [(entry, source) for entry in entries
                for source in sources_of(Path(entry["file"]).resolve())]
    for entry, source in compiled:
        is_wanted = any(source.is_relative_to(folder.resolve()) for folder in folders)
        is_generated = source.is_relative_to(build)
        if not is_wanted or is_generated or source.suffix != ".cpp" or source in seen:
            continue
        seen.add(source)
        words = shlex.split(entry["command"])
        output = words.index("-o")
        target = words[output + 1].partition(".dir/")[0].rpartition("/")[2]
        flags = tuple(word for word in words[1:output] if not IGNORED.fullmatch(word))
        flags += library_flags(words[0])
        units.setdefault((target, flags), Unit(target, flags)).sources.append(source)
    return list(units.values())


def is_tidy(unit: Unit) -> bool:
    *others, main = unit.sources
    includes = [word for source in others for word in ("-include", str(source))]
    start = time.monotonic()
    result = subprocess.run(
        ["clang-tidy-22", "--quiet", "--checks=-bugprone-suspicious-include", str(main)]
        + ["--", *unit.flags, "-Wno-error", *includes],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    report = f"clang-tidy: {unit.target}, {time.monotonic() - start:.0f} s\n"
    if result.returncode != 0:
        report += result.stdout + result.stderr
    print(report, end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a configured build folder")
    parser.add_argument("folders", type=Path, nargs="*", help="check only the sources in these")
    arguments = parser.parse_args()
    units = units_in(arguments.build.resolve(), arguments.folders or [CHECKOUT])
    if not units:
        parser.error("the build has no such sources")
    units.sort(key=lambda unit: len(unit.sources), reverse=True)  # so that no core ends up alone
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return 0 if all(list(pool.map(is_tidy, units))) else 1


if __name__ == "__main__":
    sys.exit(main())
