// Going along a work-item's own row. A GPU takes as long over one element of each row as over four.

//# clk_starts_four
#define clk_starts_four(pointer) ((size_t)(pointer) % (4 * sizeof *(pointer)) == 0)

//# CLK_LOAD_FOUR
#define CLK_LOAD_FOUR(vector, to, from)                        \
  do {                                                         \
    const vector clk_four = *(global const vector*)(from);     \
    (to)[0] = clk_four.s0;                                     \
    (to)[1] = clk_four.s1;                                     \
    (to)[2] = clk_four.s2;                                     \
    (to)[3] = clk_four.s3;                                     \
  } while (0)

//# clk_load_floats : CLK_LOAD_FOUR
#define clk_load_floats(to, from) CLK_LOAD_FOUR(float4, to, from)

//# clk_load_doubles : CLK_LOAD_FOUR
#define clk_load_doubles(to, from) CLK_LOAD_FOUR(double4, to, from)

//# clk_load_ints : CLK_LOAD_FOUR
#define clk_load_ints(to, from) CLK_LOAD_FOUR(int4, to, from)

//# CLK_STORE_FOUR
#define CLK_STORE_FOUR(vector, to, from) \
  (*(global vector*)(to) = (vector)((from)[0], (from)[1], (from)[2], (from)[3]))

//# clk_store_floats : CLK_STORE_FOUR
#define clk_store_floats(to, from) CLK_STORE_FOUR(float4, to, from)

//# clk_store_doubles : CLK_STORE_FOUR
#define clk_store_doubles(to, from) CLK_STORE_FOUR(double4, to, from)

//# clk_store_ints : CLK_STORE_FOUR
#define clk_store_ints(to, from) CLK_STORE_FOUR(int4, to, from)
