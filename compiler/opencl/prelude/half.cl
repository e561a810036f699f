// Conversions of `_Float16`, which kernels keep as its bits. None needs cl_khr_fp16.

//# clk_half_to_float
static float clk_half_to_float(ushort bits) { return vload_half(0, (const half*)&bits); }

//# clk_float_to_half
static ushort clk_float_to_half(float x) {
  ushort bits;
  vstore_half_rte(x, 0, (half*)&bits);
  return bits;
}

//# clk_double_to_half : clk_float_to_half
// Drivers go through `float` and so round twice. That is harmless once the digits that `float`
// lacks are folded into its last one.
static ushort clk_double_to_half(double x) {
  const ulong lost = 0x1fffffff;
  return clk_float_to_half(as_double((as_ulong(x) | ((as_ulong(x) & lost) + lost)) & ~lost));
}
