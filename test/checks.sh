# shellcheck shell=bash
# Sourced by shell tests. Leaves them in an empty folder whose name has spaces and non-ASCII letters.

set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/my prøjects"
cd "$scratch/my prøjects"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# Runs a command, and keeps what it prints in $output.
succeeds() { output=$("$@" 2>&1) || fail "$*"$'\n'"$output"; }
fails() { if output=$("$@" 2>&1); then fail "no error from $*"$'\n'"$output"; fi; }

# Checks $output against an extended regular expression.
said() { grep -Eq -- "$1" <<<"$output" || fail "expected '$1' in:"$'\n'"$output"; }
did_not_say() { if grep -Eq -- "$1" <<<"$output"; then fail "found '$1' in:"$'\n'"$output"; fi; }

prints() {
  succeeds "${@:2}"
  [[ $output == "$1" ]] || fail "${*:2} printed '$output', not '$1'"
}
