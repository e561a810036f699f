#!/usr/bin/env bash
# Each racy case must be an error and each race-free one silent, but for those in not_errors.txt.
# Usage: check_verdicts.sh clkc
set -euo pipefail
here=$(dirname "$0")
verdicts=$("$here/verdicts.sh" "$1" "$here"/corpus/rac*.cpp)
cut -d ' ' -f 1,3 <<<"$verdicts" | sort | uniq -c
diff <(grep -vE '^racy .* error$|^race-free .* silent$' <<<"$verdicts" | sort) \
  <(grep -v '^#' "$here/not_errors.txt" | sort)
