// Running totals in vectors, which no driver makes of a plain loop.

//# CLK_DEFINE_SCAN
// Replaces `count` terms by their totals from `carry` on, and gives the last. The terms are whole,
// aligned vectors of 16. `zero` changes no sum, not even the sign of a floating-point zero.
#define CLK_DEFINE_SCAN(type)                                                                      \
  static type clk_scan_##type##_private(type* terms, uint count, type carry, type zero,            \
                                        int is_exclusive) {                                        \
    type##16 before = carry;                                                                       \
    for (uint at = 0; at < count; at += 16) {                                                      \
      type##16 sums = *(type##16*)(terms + at);                                                    \
      sums += (type##16)(zero, sums.lo, sums.s89ab, sums.scde);                                    \
      sums += (type##16)((type##2)(zero), sums.lo, sums.s89ab, sums.scd);                          \
      sums += (type##16)((type##4)(zero), sums.lo, sums.s89ab);                                    \
      sums += (type##16)((type##8)(zero), sums.lo);                                                \
      const type##16 shifted = (type##16)(zero, sums.lo, sums.s89ab, sums.scde);                   \
      *(type##16*)(terms + at) = before + (is_exclusive ? shifted : sums);                         \
      before += sums.sf;                                                                           \
    }                                                                                              \
    return before.s0;                                                                              \
  }

//# clk_scan_uint_private : CLK_DEFINE_SCAN
CLK_DEFINE_SCAN(uint)

//# clk_scan_ulong_private : CLK_DEFINE_SCAN
CLK_DEFINE_SCAN(ulong)

//# clk_scan_float_private : CLK_DEFINE_SCAN
CLK_DEFINE_SCAN(float)

//# clk_scan_double_private : CLK_DEFINE_SCAN
CLK_DEFINE_SCAN(double)
