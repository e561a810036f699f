"""Runs the packed tests in this folder on one device, and lists those that fail."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

SUITE = Path(__file__).resolve().parent
TOO_SLOW_ON_HOST = -14  # compare_run.hpp's alarm
SHARDS = 4
# The empty name leaves the choice to each launch.
SCHEDULES = ["", "tiles_large", "tiles_small", "rows_short", "rows_long", "rows_single",
             "rows_columns", "ragged", "jammed", "plain_fixed", "atomics"]


class Runner:
    def __init__(self, device: str, scratch: Path, seconds: int) -> None:
        self.seconds = seconds
        libraries = os.pathsep.join(filter(None, [str(SUITE / "lib"), os.getenv("LD_LIBRARY_PATH")]))
        self.environment = os.environ | {
            "CLK_DEVICE": device, "LD_LIBRARY_PATH": libraries, "XDG_CACHE_HOME": str(scratch),
            "CLK_STDPAR_MIN_SIZE": "0"}

    def call(self, *command: str | Path) -> tuple[int, str]:
        try:
            done = subprocess.run(command, env=self.environment, timeout=self.seconds, text=True,
                                  errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        except subprocess.TimeoutExpired:
            return 1, f"no answer in {self.seconds} s"
        return done.returncode, done.stdout

    def verdict(self, kind: str, *command: str | Path, cases: int = 1) -> Counter[str]:
        status, said = self.call(*command)
        if status == TOO_SLOW_ON_HOST:
            return Counter({f"{kind} too slow on the host": 1})
        failed = 0
        if status != 0:
            print(f"{' '.join(Path(word).name for word in command)}: status {status}\n{said[-1500:]}",
                  flush=True)
            failed = len(re.findall(r"^kernel \d+,", said, re.M)) if status == 1 else 0
            failed = failed or cases
        return Counter({f"{kind} passed": cases - failed, f"{kind} FAILED": failed})

    def run(self, file: Path, shard: int) -> Counter[str]:
        if file.parent.name == "gtests":
            return self.verdict("shards of the library's tests", "env", f"GTEST_SHARD_INDEX={shard}",
                                f"GTEST_TOTAL_SHARDS={SHARDS}", file, "--gtest_brief=1")
        if file.suffix != ".cpp":
            return self.verdict("programs", file)
        kind, first, count = file.stem.split("-")
        program = SUITE / "compiled" / file.stem
        if not program.exists():
            subprocess.run(["g++", "-std=c++20", "-w", "-ffp-contract=off", f"-I{SUITE}/include",
                            file, "-o", program, f"-L{SUITE}/lib", "-lclk_runtime"], check=True)
        if kind == "loops":
            return self.verdict("loop kernels", program, cases=int(count))
        if kind == "nests":
            runs = (self.verdict("nests under a schedule", "env", "CLK_BUILD=wait",
                                 f"CLK_SCHEDULE={name}", program, cases=int(count)) for name in SCHEDULES)
            return sum(runs, Counter())
        seeds = range(int(first), int(first) + int(count))
        return sum((self.verdict("csmith", program, str(seed)) for seed in seeds), Counter())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu", help="as for CLK_DEVICE")
    parser.add_argument("--only", default="", help="a pattern for the files' names")
    parser.add_argument("--seconds", type=int, default=300, help="for each program")
    arguments = parser.parse_args()
    jobs = [(file, shard) for folder, shards in (("gtests", SHARDS), ("programs", 1), ("sources", 1))
            for file in sorted((SUITE / folder).iterdir(), reverse=True)  # the longest first
            if re.search(arguments.only, file.name)
            for shard in range(shards)]
    (SUITE / "compiled").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, \
            ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runner = Runner(arguments.device, Path(scratch), arguments.seconds)
        totals: Counter[str] = Counter()
        for done, job in enumerate(as_completed(pool.submit(runner.run, *each) for each in jobs), 1):
            totals += job.result()
            print(f"[{done}/{len(jobs)}]",
                  ", ".join(f"{count} {what}" for what, count in sorted(totals.items())), flush=True)
    return 1 if not totals or any("FAILED" in what for what in totals) else 0


if __name__ == "__main__":
    sys.exit(main())
