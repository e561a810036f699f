#!/usr/bin/env bash
# The .deb names what it needs, and its files build a program.
source "$(dirname "$0")/common.sh"
cp -r "$tests/minimal" source

succeeds cpack --config "$CLK_BUILD_DIR/CPackConfig.cmake" -B package
succeeds dpkg-deb --field package/clk_*.deb Depends
said libclang-cpp
said libopencl
succeeds dpkg-deb --extract package/clk_*.deb root
mv root/usr clk

succeeds configure
succeeds build
prints "[2, 4, 6]" build/app
