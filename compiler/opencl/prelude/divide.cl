// Integer division by a number that is the same for a whole launch.

//# clk_quotient clk_remainder : clk_launch
#if defined(CLK_X86) && defined(cl_khr_fp64) && defined(CLK_CANNOT_FAULT)  // so it may get vectors
// The reciprocal is worked out once for a chunk. It is too large by 2^-40 of itself: enough that no
// multiple falls short, and too little to carry another 32-bit number to the next quotient.
#define CLK_RECIPROCAL(b) ((1 + 0x1p-40) / (b))
#define CLK_OVERLOAD static __attribute__((overloadable, always_inline))
CLK_OVERLOAD int clk_quotient(int a, int b) { return a * CLK_RECIPROCAL(b); }
CLK_OVERLOAD uint clk_quotient(uint a, uint b) { return a * CLK_RECIPROCAL(b); }
// Here `a` is no larger than an index of the launch.
CLK_OVERLOAD ulong clk_quotient(ulong a, ulong b) {
  return sizeof(CLK_COUNT) == 4 ? (uint)(int)((int)a * CLK_RECIPROCAL(b)) : a / b;
}
CLK_OVERLOAD int clk_remainder(int a, int b) { return a - clk_quotient(a, b) * b; }
CLK_OVERLOAD uint clk_remainder(uint a, uint b) { return a - clk_quotient(a, b) * b; }
CLK_OVERLOAD ulong clk_remainder(ulong a, ulong b) {
  return (CLK_COUNT)a - (CLK_COUNT)clk_quotient(a, b) * (CLK_COUNT)b;
}
#else
#define clk_quotient(a, b) ((a) / (b))
#define clk_remainder(a, b) ((a) % (b))
#endif
