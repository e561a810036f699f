"""Tests of the compiler. CMakeLists.txt beside this file passes the parameters."""

import os
import shlex
import shutil

import lit.formats

config = globals()["config"]
parameters = globals()["lit_config"].params
here = os.path.dirname(__file__)

config.name = "clkc"
config.test_format = lit.formats.ShTest(execute_external=True)
config.suffixes = [".cpp", ".test"]
config.excludes = ["Inputs"]
config.test_source_root = here
config.test_exec_root = parameters["scratch"]
config.environment.update(
    PATH=parameters["llvm_tools"] + os.pathsep + os.environ["PATH"],
    CLK_DEVICE="opencl",
    XDG_CACHE_HOME=os.path.join(parameters["scratch"], "cache"),
    CLK_CACHE_MB="0",  # see tools/cmake/scratch_caches.cmake
)

if shutil.which("aarch64-linux-gnu-g++-12"):
    config.available_features.add("aarch64-gcc")

runtime = parameters["runtime"]
include = os.path.join(here, "..", "..", "include")
flags = shlex.join(["-std=c++20", "-I", include, "-I", os.path.join(here, "Inputs")])
link = shlex.join([runtime, "-Wl,-rpath," + os.path.dirname(runtime)])
managed = os.path.join(os.path.dirname(runtime), "libclk_managed.so")
gcc = shlex.quote(parameters.get("gcc", "g++"))
if "gcc" in parameters:
    config.available_features.add("oldest-gcc")


def build_and_run(compiler: str, warnings: str, source: str, own_flags: str) -> str:
    """Defines a shell function and calls it, so that a test can add arguments."""
    return (
        f'run() {{ %clkc "{source}" --compiler {compiler} -o "%t.cpp" -- %flags {own_flags} && '
        f'{compiler} {warnings} %flags {own_flags} "%t.cpp" %link -o "%t" && "%t"; }}; run'
    )


case_flags = '-w -ffp-contract=off -isystem /usr/include/eigen3 "-DCASE=\\"$1\\"" -DSEEDS=$2'
config.recursiveExpansionLimit = 4
config.substitutions += [
    ("%{run-gcc}", build_and_run("%gcc", "%strict", "%s", '"$@"')),
    ("%{run-clang}", build_and_run("%clang", "%strict", "%s", '"$@"')),
    ("%{run-managed}", build_and_run("%gcc", "%strict %managed", "%s", '-DCLK_MANAGED "$@"')),
    ("%{on-each-device}", 'CLK_DEVICE=host "%t" && CLK_EMULATE_GPU=1 "%t"'),
    ("%{compare}", build_and_run("%gcc", "", os.path.join(here, "Inputs", "harness.cpp"), case_flags)),
    # Oclgrind's status does not tell whether it found anything.
    ("%{oclgrind}", 'oclgrind --data-races --log "%t.log" "%t" && ! grep . "%t.log"'),
    ("%clkc", shlex.quote(parameters["clkc"])),
    ("%clang", "clang++"),
    ("%gcc", gcc),
    ("%flags", flags),
    ("%strict", "-Wall -Wextra -Wpedantic -Werror"),
    ("%link", link),
    ("%managed", shlex.quote(f"-Wl,--push-state,--no-as-needed,{managed},--pop-state")),
]
