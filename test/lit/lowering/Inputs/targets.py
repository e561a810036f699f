"""Usage: targets.py PRELUDE_FOLDER FILE.cl... Compiles the files for GPUs that are not here."""

import re
import subprocess
import sys
from pathlib import Path

PROVED = "-DCLK_IN_BOUNDS -DCLK_ARRAYS_IN_BOUNDS -DCLK_RESTRICT=restrict -DCLK_ZERO_OFFSETS"
GPU = f"{PROVED} -DCLK_INDEX=uint -DCLK_COUNT=uint"
CPU = f"{PROVED} -DCLK_CPU -DCLK_X86 -DCLK_INDEX=int -DCLK_LANES"
TILE = "-DCLK_TILE_0=32 -DCLK_TILE_1=32 -DCLK_TILE_2=1 -DCLK_STAGE_DEPTH=32 -DCLK_STREAM"
NVIDIA = "-target nvptx64-nvidia-nvcl -Xclang -cl-ext=+cl_khr_int64_base_atomics"
# Clang also makes a callable copy of each kernel, which a driver drops when it links.
AMD = "-target amdgcn-amd-amdhsa -nogpulib -mllvm -amdgpu-internalize-symbols"
TARGETS = [
    f"{NVIDIA} -march=sm_80 -DCLK_NVIDIA -DCLK_NVIDIA_SM=80 {GPU}",
    f"{NVIDIA} -march=sm_52 -DCLK_NVIDIA -DCLK_NVIDIA_SM=52",
    f"{AMD} -mcpu=gfx1030 {GPU}",
    "-target spir -emit-llvm -cl-fast-relaxed-math",
    f"-target spir64 -emit-llvm {GPU}",
    f"-target spir64 -emit-llvm {CPU}",
]

prelude, *files = map(Path, sys.argv[1:])
generated = "".join(file.read_text() for file in files)
for part in prelude.glob("*.cl"):
    for section in part.read_text().split("//#")[1:]:
        names, _, text = section.partition("\n")
        if re.search(r"#(el)?if.*CLK_(NVIDIA|CPU|X86)", text) and text.strip() not in generated:
            sys.exit(f"no file uses the vendors' branches of{names}")

for target in TARGETS:
    for file in files:
        # Each schedule is a branch of its own, and the first two are a kernel's best.
        for schedule in (0, 1, 2) if PROVED in target else (0,):
            command = f"clang -x cl -cl-std=CL1.2 -w -S -o /dev/null {target} {TILE}".split()
            if subprocess.run([*command, f"-DCLK_SCHEDULE={schedule}", "-DCLK_SPLIT", file]).returncode != 0:
                sys.exit(f"{file} does not compile with {target}, in schedule {schedule}")
