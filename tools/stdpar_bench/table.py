"""table.py SIZE PROGRAM PEER...: runs builds of algorithms.cpp, and prints a Markdown table."""

import statistics
import subprocess
import sys
from pathlib import Path


def measure(program: str, size: str) -> dict[str, tuple[float, str]]:
    """The milliseconds and the checksum of each algorithm."""
    output = subprocess.run([program, size], stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = map(str.split, output.splitlines())
    return {name: (float(time), digest) for name, time, digest in rows}


def main(size: str, *programs: str) -> None:
    own, *peers = (measure(program, size) for program in programs)
    names = [f"over {Path(program).name}" for program in programs[1:]]
    print("| algorithm | ms |", " | ".join(names), "|\n| --- |", "---: | " * len(programs))
    for name, (time, _) in own.items():
        print(f"| `{name}` | {time:.3g} |", *(f"{time / peer[name][0]:.2f} |" for peer in peers))
    ratios = ([own[name][0] / peer[name][0] for name in own] for peer in peers)
    print("| geometric mean | |", *(f"{statistics.geometric_mean(each):.2f} |" for each in ratios))
    if wrong := [name for name in own if any(peer[name][1] != own[name][1] for peer in peers)]:
        sys.exit("results differ: " + ", ".join(wrong))


if __name__ == "__main__":
    main(*sys.argv[1:])
