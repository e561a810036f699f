# Writes each `cpp` block of the given pages to <page>.<its_heading>.inc.
/^```/ { fenced = !fenced; wanted = fenced && $0 == "```cpp"; next }

!fenced && /^#+ / {
  page = FILENAME
  gsub(/.*\/|\.md$/, "", page)
  heading = tolower($0)
  sub(/^#+ /, "", heading)
  gsub(/[^a-z]+/, "_", heading)
}

wanted { print > (page "." heading ".inc") }
