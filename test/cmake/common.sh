# shellcheck shell=bash
# Sourced by each test in this folder.

tests=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
installed=$CLK_BUILD_DIR/test/cmake/installed
# shellcheck source=test/checks.sh
source "$tests/../checks.sh"

# Copies one of the projects beside this file to source/, and the installation to clk/.
set_up() {
  cp -r "$tests/$1" source
  cp -a "$installed" clk
}

configure() { cmake -S source -B build -DCMAKE_PREFIX_PATH="$PWD/clk" "$@"; }
build() { cmake --build build --parallel 1 "$@"; }
