#!/usr/bin/env bash
# The two commands of a build without CMake give a program that runs.
source "$(dirname "$0")/common.sh"
set_up minimal

# The shell would split pkg-config's answer at a space.
mv clk "$scratch/clk"
PATH=$scratch/clk/bin:$PATH
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/clk" -name clk.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs clk)

cd source
succeeds clkc main.cpp -o main.clk.cpp --emit-cl main.cl -- -std=c++20 -Iinclude
succeeds g++ -std=c++20 -Iinclude main.clk.cpp "${flags[@]}"
rm main.cl
prints "[2, 4, 6]" ./a.out
