# shellcheck shell=bash
# Sourced by the scripts in tools/. Moves to the top of the checkout.

set -euo pipefail
cd "$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../.."
source tools/scripts/packages.sh

build=${CLK_BUILD_DIR:-build}
CMAKE_BUILD_PARALLEL_LEVEL=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL
export CMAKE_GENERATOR=Ninja # only for a new build folder

step() { printf '\n== %s (%d:%02d)\n' "$1" $((SECONDS / 60)) $((SECONDS % 60)); }

configure() { cmake -S . -B "$build" --log-level=WARNING "$@"; }
