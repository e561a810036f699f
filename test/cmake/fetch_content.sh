#!/usr/bin/env bash
# fetch_content.sh CLKC: clk works as part of another project, and as a runtime without LLVM.
# One test does both, so that the runtime is compiled only once more.
source "$(dirname "$0")/common.sh"
clkc=$1
cp -r "$tests/fetch_content" source
cp "$tests/minimal/main.cpp" source

# A repository of the working tree, which may have uncommitted changes, or no history.
repository=$scratch/repository
mkdir "$repository"
cp -r "$tests"/../../{CMakeLists.txt,compiler,docs,include,runtime,samples,test,tools} "$repository"
export GIT_CONFIG_GLOBAL=/dev/null
git -C "$repository" init --quiet --initial-branch=main
git -C "$repository" add .
git -C "$repository" -c user.name=clk -c user.email= commit --quiet --message=snapshot

succeeds configure -G Ninja -DCLK_URL="file://$repository" -DCLK_BUILD_COMPILER=OFF \
  -DCLK_CLKC="$clkc" -DCMAKE_DISABLE_FIND_PACKAGE_Clang=ON
succeeds build --verbose
did_not_say "samples/|-W(all|extra).*app.dir"
prints "[2, 4, 6]" build/app

# Nothing else of clk's own build reaches the parent.
succeeds ctest --test-dir build --show-only
said "Total Tests: 0"
succeeds cmake --install build --prefix "$scratch/runtime"
[[ ! -e $scratch/runtime && ! -e build/compile_commands.json ]] || fail "clk changed its parent"
succeeds grep CMAKE_BUILD_TYPE: build/CMakeCache.txt
said "=$"

fails configure -DCLK_CLKC=
said "built without clkc"

succeeds configure -DRUNTIME_ONLY=ON -DCLK_INSTALL=ON
succeeds build
succeeds cmake --install build --prefix "$scratch/runtime"
[[ ! -e $scratch/runtime/bin/clkc ]] || fail "the runtime's installation has a clkc"

# The generated file needs nothing else from the machine that generated it.
succeeds "$installed/bin/clkc" source/main.cpp -o main.clk.cpp -- -std=c++20
rm -r source build
PKG_CONFIG_PATH=$(dirname "$(find "$scratch/runtime" -name clk.pc)")
export PKG_CONFIG_PATH
read -ra flags < <(pkg-config --cflags --libs clk)
succeeds "$CXX" -std=c++20 main.clk.cpp "${flags[@]}"
prints "[2, 4, 6]" ./a.out
succeeds ldd a.out
did_not_say "LLVM|clang"
