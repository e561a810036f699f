#!/usr/bin/env bash
# build_cost.sh CLKC: compares clkc's processor time and peak memory with its peers'.
set -euo pipefail
clkc=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
flags=(-std=c++20 -O2 -I"$here/../../include")
# Clang would take the system's libstdc++, and clkc takes that of g++.
library=--gcc-install-dir=$(dirname "$(g++ -print-libgcc-file-name)")
rounds=5
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

write_kernels() {
  echo '#include <clk/clk.hpp>'
  echo '#include <cmath>'
  for ((k = 1; k <= $1; ++k)); do
    echo "void job$k(const clk::buffer<float>& x, const clk::buffer<float>& y, float a) {
  clk::parallel_for(y.size(), [=](std::size_t i) { y[i] += a * std::sqrt(x[i] + $k); });
}"
  done
}

# measure LOG COMMAND...: appends a line with user seconds, system seconds and peak KiB.
measure() { command time --append --output="$1" --format='%U %S %M' "${@:2}"; }

median() { sort -g | sed -n "$((rounds / 2 + 1))p"; }
seconds() { awk '{ print $1 + $2 }' "$1" | median; }
mebibytes() { awk '{ print int($3 / 1024) }' "$1" | median; }

# row JOB SECONDS|MEBIBYTES PEER TARGET: prints what the logs `ours` and `theirs` hold.
row() {
  awk -v job="$1, $2" -v ours="$("$2" ours)" -v peer="$3" -v theirs="$("$2" theirs)" -v target="$4" \
    'BEGIN { printf "| %s | %g | %s | %g | %.3f | %g, %s |\n", job, ours, peer, theirs,
                    ours / theirs, target, ours / theirs <= target ? "met" : "missed" }'
}

echo
echo "| job | clk | peer | peer's | clk / peer | target |"
echo "| --- | ---: | --- | ---: | ---: | --- |"

for count in 50 500; do
  write_kernels "$count" >kernels.cpp
  for ((round = 0; round < rounds; ++round)); do
    measure ours "$clkc" kernels.cpp -o kernels.clk.cpp -- "${flags[@]}"
    measure theirs clang++-22 "$library" -fsyntax-only "${flags[@]}" kernels.cpp
  done
  row "clkc on $count kernels" seconds "clang++ -fsyntax-only" 2
  row "clkc on $count kernels" mebibytes "clang++ -fsyntax-only" 1.5
  rm ours theirs
done

for ((round = 0; round < rounds; ++round)); do
  measure ours "$clkc" --launcher --compiler=g++ -- \
    g++ -DCLK_COMPILE_KERNELS "${flags[@]}" -o clk.o -c "$here/minimal/with_clk.cpp"
  measure theirs g++ -w "${flags[@]}" -o boost.o -c "$here/minimal/with_boost.cpp"
done
row "clkc and g++ on a minimal program" seconds "g++ on Boost.Compute" 0.4
