#!/usr/bin/env bash
# modules.sh COMPILER: a target has kernels in one file, and C++20 modules in others.
source "$(dirname "$0")/common.sh"
cd "$scratch" # g++ cannot use modules in a folder whose name is not ASCII
set_up modules
cp "$tests/private/squares.cpp" source

CXX=$1 succeeds configure -G Ninja
succeeds build
prints 16 build/app
succeeds build
said "no work to do"
