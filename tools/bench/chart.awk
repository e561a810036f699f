# Draws the rows that have a target, on a logarithmic scale:
#
#     awk -f tools/bench/chart.awk docs/performance.md > docs/performance.svg

function x_of(ratio) {
  ratio = ratio < 1 / 8 ? 1 / 8 : ratio > 8 ? 8 : ratio
  return 590 + 55 * log(ratio) / log(2)
}

function text(x, anchor, words, style) {
  body = body sprintf("<text x='%d' y='%d' text-anchor='%s'%s>%s</text>\n",
                      x, y + 4, anchor, style, words)
}

function rectangle(left, right, height, colour) {
  body = body sprintf("<rect x='%.1f' y='%d' width='%.1f' height='%d' fill='%s'/>\n",
                      left, y - height / 2, right - left, height, colour)
}

BEGIN {
  FS = " *\\| *"
  y = 16
  text(x_of(1), "middle", "clk's time over the peer's; a black mark is the target")
}

/^## / { section = substr($0, 4) }

/^\|/ && $2 != "" { job = $2 }

/(met|missed) \|$/ {
  if (section != "") {
    y += 24
    text(10, "start", section, " font-weight='bold'")
    section = ""
  }
  y += 17
  ratio = $(NF - 2) + 0
  text(410, "end", job " / " $(NF - 4))
  colour = $(NF - 1) ~ /met/ ? "#2a7ab9" : "#e08a2e"
  rectangle(x_of(ratio < 1 ? ratio : 1), x_of(ratio < 1 ? 1 : ratio), 12, colour)
  rectangle(x_of(1) - 0.5, x_of(1) + 0.5, 18, "#999")
  rectangle(x_of($(NF - 1) + 0) - 1, x_of($(NF - 1) + 0) + 1, 14, "black")
  text(795, "end", sprintf("%.2f", ratio))
}

END {
  printf "<svg xmlns='http://www.w3.org/2000/svg' width='805' height='%d'", y + 16
  print " font-family='sans-serif' font-size='11'>"
  print "<rect width='100%' height='100%' fill='white'/>"
  print body "</svg>"
}
