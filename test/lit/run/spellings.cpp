// Ten spellings each of four loops get the same schedules, and every schedule gives the same bits
// although multiplications fuse.
// RUN: %clkc %s --remarks -o %t.cpp -- %flags -O2 -I%S/../../../tools/bench 2> %t.remarks
// RUN: grep -c "GPUs .*(tiles_large" %t.remarks | grep -x 10
// RUN: grep -c "CPUs .*(tiles, " %t.remarks | grep -x 10
// RUN: grep -c "GPUs .*(plain_fixed" %t.remarks | grep -x 10
// RUN: grep -c "GPUs .*(rows_short" %t.remarks | grep -x 10
// RUN: grep -c "GPUs .*(ragged_rows" %t.remarks | grep -x 10
// RUN: grep -c "CPUs .*(lockstep)" %t.remarks | grep -x 30
//
// RUN: g++ %flags %t.cpp -I%S/../../../tools/bench %link -o %t
// RUN: export CLK_BUILD=wait && CLK_SCHEDULE=none %t > %t.plain
// RUN: %t | diff - %t.plain
// RUN: for name in tiles_small jammed rows_long ragged; do \
// RUN:   CLK_EMULATE_GPU=1 CLK_SCHEDULE=$name %t | diff - %t.plain || exit; \
// RUN: done
#include "spellings.hpp"

#include <bit>
#include <cstdio>

namespace {

void print_digest(const clk::buffer<float>& values) {
  unsigned digest = 0;
  for (const float value : values.to_vector())
    digest = digest * 31 + std::bit_cast<unsigned>(value);
  std::printf("%08x\n", digest);
}

}  // namespace

int main() {
  const bench::spelling_inputs inputs(101);
  // One of each is enough to run, since the generator of loop nests covers the others' forms.
  for (const auto& job : bench::spelt_jobs(inputs)) {
    job.spellings.front()();
    print_digest(inputs.out);
  }
}
