#!/usr/bin/env bash
# Prints "label case verdict" for each case in the sources. Usage: verdicts.sh clkc source...
set -euo pipefail
clkc=$1
include=$(dirname "$0")/../../include
output=$(mktemp)
trap 'rm -f "$output"' EXIT

for source in "${@:2}"; do
  status=0
  said=$("$clkc" "$source" -o "$output" -- -std=c++20 -I"$include" 2>&1) ||
    status=$?
  if ((status > 1)) || grep -E '(error|warning): ' <<<"$said" |
    grep -vE '\[(data-race|divergent-barrier)\]$' >&2; then
    echo "clkc failed on $source" >&2
    exit 1
  fi
  # A diagnostic belongs to the first case that ends on or after its line.
  awk -F '[():]' '
    NR == FNR { if (/(error|warning): /) level[$2] = level[$2] $4; next }
    /^RAC/ { name = ($1 == "RACY" ? "racy " : "race-free ") $2 }
    { found = found level[FNR] }
    name && /^(RAC.*)?}$/ {
      print name, found ~ /error/ ? "error" : found ? "warning" : "silent"
      name = found = ""
    }' <(echo "$said") "$source"
done
