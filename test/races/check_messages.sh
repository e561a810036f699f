#!/usr/bin/env bash
# Compares what clkc says about messages.cpp.in and fixes.cpp.in with their CHECK lines.
# Usage: check_messages.sh clkc FileCheck
here=$(realpath "$(dirname "$0")")
source "$here/../checks.sh"

cp "$here/messages.cpp.in" messages.cpp
fails "$1" messages.cpp -o out.cpp -- -I"$here/../../include"
"$2" messages.cpp --implicit-check-not=error: --implicit-check-not=warning: <<<"$output"

cp "$here/fixes.cpp.in" fixes.cpp
fails "$1" fixes.cpp -o out.cpp -- -I"$here/../../include"
"$2" fixes.cpp --implicit-check-not='clk::atomic_ref( )' <<<"$output"
