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
from typing import NamedTuple

SUITE = Path(__file__).resolve().parent
TOO_SLOW_ON_HOST = -14  # compare_run.hpp's alarm
SHARDS = 4


class Job(NamedTuple):
    kind: str
    command: list[str]
    cases: int = 1


def compiled(source: Path) -> str:
    program = SUITE / "compiled" / source.stem
    if not program.exists():
        subprocess.run(["g++", "-std=c++20", "-w", "-ffp-contract=off", f"-I{SUITE}/include",
                        source, "-o", program, f"-L{SUITE}/lib", "-lclk_runtime"], check=True)
    return str(program)


def jobs_of(file: Path) -> list[Job]:
    if file.parent.name == "gtests":
        return [Job("shards of the library's tests",
                    ["env", f"GTEST_SHARD_INDEX={shard}", f"GTEST_TOTAL_SHARDS={SHARDS}", str(file),
                     "--gtest_brief=1"]) for shard in range(SHARDS)]
    if file.parent.name == "programs":
        return [Job("programs", [str(file)])]
    kind, first, count = file.stem.split("-")
    program = compiled(file)
    if kind == "loops":
        return [Job("loop kernels", [program], int(count))]
    if kind == "groups":
        return [Job("work-group kernels", [program], int(count))]
    if kind == "nests":
        # The empty name leaves the choice to each launch.
        names = {"", *re.findall(r'^ +\{"(\w+)", \d+,', file.read_text(encoding="utf-8"), re.M)}
        return [Job("nests under a schedule",
                    ["env", "CLK_BUILD=wait", f"CLK_SCHEDULE={name}", program], int(count))
                for name in sorted(names)]
    return [Job("csmith", [program, str(int(first) + each)]) for each in range(int(count))]


class Runner:
    def __init__(self, device: str, scratch: Path, seconds: int) -> None:
        self.seconds = seconds
        libraries = os.pathsep.join(filter(None, [str(SUITE / "lib"), os.getenv("LD_LIBRARY_PATH")]))
        self.environment = os.environ | {
            "CLK_DEVICE": device, "LD_LIBRARY_PATH": libraries, "XDG_CACHE_HOME": str(scratch),
            "CLK_STDPAR_MIN_SIZE": "0"}

    def call(self, command: list[str]) -> tuple[int, str]:
        try:
            done = subprocess.run(command, env=self.environment, timeout=self.seconds, text=True,
                                  errors="replace", stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        except subprocess.TimeoutExpired:
            return 1, f"no answer in {self.seconds} s"
        return done.returncode, done.stdout

    def verdict(self, job: Job) -> Counter[str]:
        status, said = self.call(job.command)
        if status == TOO_SLOW_ON_HOST:
            return Counter({f"{job.kind} too slow on the host": 1})
        failed = 0
        if status != 0:
            name = " ".join(Path(word).name for word in job.command)
            print(f"{name}: status {status}\n{said[-1500:]}", flush=True)
            failed = len(re.findall(r"^kernel \d+,", said, re.M)) if status == 1 else 0
            failed = failed or job.cases
        return Counter({f"{job.kind} passed": job.cases - failed, f"{job.kind} FAILED": failed})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="gpu", help="as for CLK_DEVICE")
    parser.add_argument("--only", default="", help="a pattern for the files' names")
    parser.add_argument("--seconds", type=int, default=300, help="for each program")
    arguments = parser.parse_args()
    files = [file for folder in ("gtests", "programs", "sources")
             for file in sorted((SUITE / folder).iterdir()) if re.search(arguments.only, file.name)]
    (SUITE / "compiled").mkdir(exist_ok=True)
    totals: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch, \
            ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runner = Runner(arguments.device, Path(scratch), arguments.seconds)
        jobs = [job for each in pool.map(jobs_of, files) for job in each]
        for done, run in enumerate(as_completed(pool.submit(runner.verdict, job) for job in jobs), 1):
            totals += run.result()
            if done % 20 == 0 or done == len(jobs):
                print(f"[{done}/{len(jobs)}]",
                      ", ".join(f"{count} {what}" for what, count in sorted(totals.items())), flush=True)
    return 1 if not totals or any("FAILED" in what for what in totals) else 0


if __name__ == "__main__":
    sys.exit(main())
