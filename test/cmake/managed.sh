#!/usr/bin/env bash
# MANAGED works through CMake and pkg-config, in a program and in a plug-in.
source "$(dirname "$0")/common.sh"
set_up managed

succeeds configure -G Ninja
succeeds build
for emulates in 0 1; do
  CLK_EMULATE_GPU=$emulates prints "42 7" build/linked
done
CLK_EMULATE_GPU=0 prints "42 7" build/loading build/librows.so
CLK_EMULATE_GPU=1 succeeds build/loading build/librows.so
said "^42 7$"
said "could not replace malloc"

# The shell would split pkg-config's answer at a space.
mv clk "$scratch/clk"
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/clk" -name clk-managed.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs clk-managed)
succeeds "$scratch/clk/bin/clkc" --managed source/rows.cpp -o rows.clk.cpp -- -std=c++20
succeeds g++ -std=c++20 -fsanitize=address rows.clk.cpp source/main.cpp "${flags[@]}"
ASAN_OPTIONS=detect_leaks=0 CLK_EMULATE_GPU=1 succeeds ./a.out
said "^42 7$"
