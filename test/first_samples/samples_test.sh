#!/usr/bin/env bash
# samples_test.sh NAME PROGRAM: runs one sample as a user would. Netpbm makes and reads the pictures.
source "$(dirname "$0")/../checks.sh"
program=$2

# The numbers in a rectangle of a picture: pixels FILE LEFT TOP WIDTH HEIGHT.
pixels() { pngtopam "$1" | pamcut "${@:2}" | pamtable | tr '|' ' ' | xargs; }

# Rounding may change a few pixels at edges, so this bounds the mean difference, out of 255.
draws_as_the_host_does() {
  succeeds "$program" "on device.png"
  CLK_DEVICE=host succeeds "$program" host.png
  succeeds pamsumm -mean -brief <(pamarith -difference <(pngtopam "on device.png") <(pngtopam host.png))
  awk '{ exit !($1 < 0.5) }' <<<"$output" || fail "the pictures differ by $output on average"
  fails "$program" "no folder/picture.png"
  said "cannot write no folder/picture.png"
}

check_first_program() {
  local doubled="0 2 4 6 8 10 12"
  prints "a one-line lambda: $doubled
a longer lambda: $doubled
a named function: $doubled" "$program"
}

check_wave_sum() {
  succeeds "$program"
  said "serial: [0-9]"
  said "all cores: [0-9]"
  said "device: [0-9].* 1001 runs"
  said "device and host agree"
}

check_mandelbrot() {
  draws_as_the_host_does
  prints "0 0 0" pixels "on device.png" 862 450 1 1 # the origin is in the set
  succeeds pixels "on device.png" 1150 450 1 1
  did_not_say "^0 0 0$"
}

check_raytracer() {
  draws_as_the_host_does
  succeeds pixels "on device.png" 0 0 1 1
  awk '{ exit !($1 < $2 && $2 < $3) }' <<<"$output" || fail "the sky is $output, which is not blue"
}

check_nbody() {
  succeeds "$program"
  awk 'NR == 1 { radius = $5; energy = $7 }
       END { exit !(NR == 6 && $5 < 0.85 * radius && energy < 0 && ($7 / energy - 1) ^ 2 < 1e-4) }' \
    <<<"$output" || fail "the cloud should shrink and keep its energy:"$'\n'"$output"
}

prints_as_the_host_does() {
  CLK_DEVICE=host succeeds "$program"
  local wanted=$output
  prints "$wanted" "$program"
  CLK_EMULATE_GPU=1 prints "$wanted" "$program"
}

check_pointer_mesh() {
  prints_as_the_host_does
  said "in all 1000.0000"
}

check_shapes() {
  prints_as_the_host_does
  said "^    ########     ######     ########     ######     ########    $"
}

# finds_edge FILE ROW: every row of the edges is ROW.
finds_edge() {
  succeeds "$program" "$1" "the edges.png"
  prints "$2 $2" pixels "the edges.png" 6 0 4 2
}

check_edges() {
  # A step of 20 between two flat halves, which Sobel's weights make 80.
  pgmmake -maxval 255 0.4 8 8 >dark.pgm
  pamcat -leftright dark.pgm <(pamfunc -adder 20 dark.pgm) >step.pgm
  pamtopng step.pgm >grey.png
  pamtopng -interlace step.pgm >interlaced.png
  ppmtoppm <step.pgm | pamtopng >"côlour photo.PNG"
  ppmtoppm <step.pgm | pnmtopng >palette.png
  pamdepth 65535 step.pgm | pamtopng >deep.png
  pnmtojpeg -quality 100 step.pgm >grey.jpg
  ppmtoppm <step.pgm | pnmtojpeg -quality 100 -progressive >progressive.jpeg
  for picture in *.png *.PNG *.jpg *.jpeg; do finds_edge "$picture" "0 80 80 0"; done

  pamflip -transpose step.pgm | pamtopng >turned.png
  succeeds "$program" turned.png edges.png
  prints "0 80 80 0" pixels edges.png 0 6 1 4

  # One colour, of which half is transparent: 102 against the background's 128.
  pamcat -leftright <(pgmmake 0 8 8) <(pgmmake 1 8 8) >opacity.pgm
  pgmmake -maxval 255 0.4 16 8 | pnmtopng -force -alpha opacity.pgm >logo.png
  finds_edge logo.png "0 104 104 0"

  pgmmake 1 1 1 | pamtopng >dot.png
  succeeds "$program" dot.png edges.png
  prints 0 pixels edges.png 0 0 1 1

  fails "$program" absent.png edges.png
  said "absent.png: No such file"
  head -c 50 grey.png >cut.png
  fails "$program" cut.png edges.png
  said "cannot read cut.png as a picture"

  # EXIF orientation 6: the camera was on its side, so the left half is the top.
  {
    printf '\xff\xd8\xff\xe1\0\x22Exif\0\0MM\0*\0\0\0\x08\0\x01'
    printf '\x01\x12\0\x03\0\0\0\x01\0\x06\0\0\0\0\0\0'
    tail -c +3 grey.jpg
  } >portrait.jpg
  succeeds "$program" portrait.jpg edges.png
  prints "0 80 80 0" pixels edges.png 0 6 1 4

  succeeds "$program" grey.png edges.JPG
  succeeds pamfile <(jpegtopnm -quiet edges.JPG)
  said "16 by 8"
  fails "$program" grey.png edges.txt
  said "edges.txt asks for no known format"
  fails "$program" grey.png "no folder/edges.png"
  said "cannot write no folder/edges.png"
}

check_sharpen() {
  # Each side of a step moves by 3/8 of it. Red rounds 92.5 and 127.5 to even; the others saturate.
  pamcat -leftright <(ppmmake rgb:64/0a/fa 2 2) <(ppmmake rgb:78/c8/00 2 2) | pamtopng >step.png
  succeeds "$program" step.png "the result.png"
  prints "100 10 250 92 0 255 128 255 0 120 200 0" pixels "the result.png" 0 1 4 1
  fails "$program" absent.png result.png
  said "cannot read absent.png"
  fails "$program" step.png result.txt
  said "cannot write result.txt"
}

"check_$1"
