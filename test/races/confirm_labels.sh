#!/usr/bin/env bash
# Checks that Oclgrind finds a race or a divergent barrier in each racy case, and nothing in the
# others. Usage: confirm_labels.sh oclgrind program
set -euo pipefail
CLK_DEVICE=opencl "$1" --data-races --max-errors 1000000 "$2" 2>&1 | awk '
  function finish() {
    if (name && label != seen) { print name " is labelled " label " but is " seen; wrong = 1 }
  }
  /^case / { finish(); label = $2; name = $3; seen = "race-free"; ++count[label] }
  /data race at|Work-group divergence/ { seen = "racy" }
  /^Invalid |clk: |FATAL/ { print name ": " $0; wrong = 1 }
  END {
    finish()
    print count["racy"] " racy, " count["race-free"] " race-free"
    exit wrong || !name
  }'
