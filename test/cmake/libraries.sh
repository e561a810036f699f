#!/usr/bin/env bash
# libraries.sh GENERATOR COMPILER: kernels work in every kind of target, under a shrinking linker.
source "$(dirname "$0")/common.sh"
set_up libraries

CXX=$2 succeeds configure -G "$1" -DCMAKE_BUILD_TYPE=MinSizeRel
succeeds build
prints $'[0, 1, 4]\n[0, 3, 6]\n[0, 1, 8]\n[7, 8, 9]' build/app

# SOURCES and UNCHECKED reach only the named source of the named target.
kernels=build/CMakeFiles/objects.dir
[[ -f $kernels/cubes.cpp.o.cl ]] || fail "cubes.cpp has no OpenCL C beside its object"
succeeds cat build/compile_commands.json
said "-DCLK_UNCHECKED .*objects.dir/cubes.cpp"
did_not_say "-DCLK_.*objects.dir/plain.cpp"
did_not_say "-DCLK_.*bystander.dir"
