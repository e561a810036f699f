#!/usr/bin/env bash
# Installs clk and moves it, so that the other tests get an installation whose prefix is gone.
source "$(dirname "$0")/common.sh"

succeeds cmake --install "$CLK_BUILD_DIR" --prefix "$PWD/first place"
rm -rf "$installed"
mv "first place" "$installed"

succeeds "$installed/bin/clk-info"

# Every link in the manual leads somewhere.
pages=$installed/share/doc/clk/docs
mapfile -t links < <(grep -Eoh '\]\([A-Za-z0-9_./-]+[#)]' "$pages"/*.md | tr -d ']()#' | grep '[./]')
((${#links[@]} > 20)) || fail "found too few links"
for link in "${links[@]}"; do [[ -e $pages/$link ]] || fail "the link to $link is dead"; done

# The man page is well formed, and has every option.
manual=$installed/share/man/man1/clkc.1
prints "" groff -man -ww -z "$manual"
succeeds "$installed/bin/clkc" --help
mapfile -t options < <(grep -E '^ +-' <<<"$output" | grep -Eo -- '--[a-z-]+')
((${#options[@]} > 5)) || fail "found too few options in: $output"
succeeds tr -d "\\\\" <"$manual"
for option in "${options[@]}"; do said "^\.B.*$option"; done
