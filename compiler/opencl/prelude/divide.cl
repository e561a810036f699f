// Integer division by a number that is the same for a whole launch.

//# CLK_RECIPROCAL
// An x86 has no vector form of integer division, so a chunk multiplies by this instead. It is too
// large by 2^-40 of itself: enough that no multiple of `b` falls short, and too little to carry any
// other 32-bit number to the next quotient.
#if defined(CLK_X86) && defined(cl_khr_fp64) && defined(CLK_CANNOT_FAULT)
#define CLK_RECIPROCAL(b) ((1 + 0x1p-40) / (b))
#endif

//# clk_div clk_mod : CLK_RECIPROCAL
#ifdef CLK_RECIPROCAL
static int clk_div(int a, int b) { return a * CLK_RECIPROCAL(b); }
static int clk_mod(int a, int b) { return a - clk_div(a, b) * b; }
#else
#define clk_div(a, b) ((a) / (b))
#define clk_mod(a, b) ((a) % (b))
#endif

//# clk_udiv clk_umod : CLK_RECIPROCAL
#ifdef CLK_RECIPROCAL
static uint clk_udiv(uint a, uint b) { return a * CLK_RECIPROCAL(b); }
static uint clk_umod(uint a, uint b) { return a - clk_udiv(a, b) * b; }
#else
#define clk_udiv(a, b) ((a) / (b))
#define clk_umod(a, b) ((a) % (b))
#endif

//# clk_div_index clk_mod_index : CLK_RECIPROCAL CLK_INDEX
// Here `a` is no larger than an index of the launch.
#ifdef CLK_RECIPROCAL
static ulong clk_div_index(ulong a, ulong b) {
  return sizeof(CLK_INDEX) == 4 ? (uint)(int)((int)a * CLK_RECIPROCAL(b)) : a / b;
}
static ulong clk_mod_index(ulong a, ulong b) {
  return sizeof(CLK_INDEX) == 4 ? (uint)a - (uint)clk_div_index(a, b) * (uint)b : a % b;
}
#else
#define clk_div_index(a, b) ((a) / (b))
#define clk_mod_index(a, b) ((a) % (b))
#endif
