#!/usr/bin/env bash
# Checks that each way of debugging a kernel names the right C++ line.
# Usage: check_debugging.sh oclgrind program
program_source=$(realpath "$(dirname "$0")/debugging.cpp")
source "$(dirname "$0")/../checks.sh"
line_of() { grep -n "// $1\$" "$program_source" | cut -d : -f 1; }

for device in host opencl; do
  export CLK_DEVICE=$device
  succeeds "$2" index
  said "debugging.cpp:$(line_of 'the bad index'): index 4 is out of range for size 4 \(work-item 3"

  succeeds "$2" pointer
  said "debugging.cpp:$(line_of 'the stray pointer'): index 4 is out of range for size 4"

  succeeds "$2" assert
  said 'item 2 goes to 1'
  said "debugging.cpp:$(line_of 'the failed assert'): assertion failed: to\[i\] == i \(work-item 2"
done

succeeds "$1" --data-races "$2" race
said 'Write-write data race'
said "At line $(line_of 'the hidden race') .* of .*debugging.cpp"
