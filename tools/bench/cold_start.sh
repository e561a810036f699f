#!/usr/bin/env bash
# cold_start.sh PROGRAM: times its first run with empty caches, and its second.
set -euo pipefail

program=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

milliseconds() {
  local start=${EPOCHREALTIME/[.,]/}
  CLK_BUILD=$1 XDG_CACHE_HOME=$scratch/$1. CUDA_CACHE_PATH=$scratch/$1./cuda "$program"
  echo $(((${EPOCHREALTIME/[.,]/} - start) / 1000))
}

echo "| 50 kernels on $(nproc) cores | first run, ms | second run, ms |"
echo "| --- | ---: | ---: |"
for mode in "" wait; do
  first=$(milliseconds "$mode")
  second=$(milliseconds "$mode")
  echo "| ${mode:+CLK_BUILD=}${mode:-by default} | $first | $second |"
done
