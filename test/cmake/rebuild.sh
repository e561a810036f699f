#!/usr/bin/env bash
# rebuild.sh GENERATOR: a build compiles what a change affects, and nothing else.
source "$(dirname "$0")/common.sh"
set_up rebuild
export CCACHE_DIR=$scratch/ccache

builds_nothing() {
  succeeds build
  did_not_say "Building|Linking"
}

builds_only_the_kernel() {
  succeeds build
  said "Building.*kernel.cpp"
  did_not_say "Building.*main.cpp"
  builds_nothing
}

# ld does not escape spaces when it lists its inputs, so every build would link again.
succeeds configure -G "$1" -DCMAKE_BUILD_TYPE=Debug -DCMAKE_EXPORT_COMPILE_COMMANDS=ON -DOFFSET=100 \
  -DCMAKE_LINK_DEPENDS_USE_LINKER=OFF
succeeds build
prints "[100, 102, 104]" build/app
builds_nothing

# Editors and debuggers see the user's file.
succeeds cat build/compile_commands.json
said '"file": ".*/source/kernel.cpp"'
did_not_say 'clk\.cpp|--launcher'
succeeds addr2line -e build/app "$(nm build/app | awk '$3 == "_Z9multiplesv" { print $1 }')"
said "/my prøjects/source/kernel.cpp:7$"

sed -i 's/factor = 2/factor = 3/' source/include/factor.hpp
builds_only_the_kernel
prints "[100, 103, 106]" build/app

succeeds configure -DOFFSET=200
succeeds build
prints "[200, 203, 206]" build/app
builds_nothing

# A new clkc runs again, and the launcher behind it still does its job.
succeeds ccache --zero-stats
touch clk/bin/clkc
builds_only_the_kernel
succeeds ccache --print-stats
said "cache_hit[[:space:]]+1$"
