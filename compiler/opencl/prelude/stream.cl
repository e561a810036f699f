// Stores that go past a CPU's cache, which then need not first read what they replace.

//# clk_stream_global
// Copies from private memory that is aligned to a cache line, as `to` had better be.
static void clk_stream_global(global void* to, const void* from, uint bytes) {
  uint at = 0;
#ifdef CLK_X86
  for (const uint lines = (size_t)to % 64 == 0 ? bytes / 64 * 64 : 0; at < lines; at += 64) {
    __builtin_nontemporal_store(*(const uint16*)((const uchar*)from + at),
                                (global uint16*)((global uchar*)to + at));
  }
#endif
  for (; at < bytes; ++at) ((global uchar*)to)[at] = ((const uchar*)from)[at];
}

//# clk_end_streams
#ifdef __x86_64__  // PoCL, which drops a mem_fence
#define clk_end_streams() __builtin_ia32_sfence()
#else
#define clk_end_streams() mem_fence(CLK_GLOBAL_MEM_FENCE)
#endif

//# CLK_BLOCK : clk_stream_global clk_end_streams CLK_EACH
#ifdef CLK_STREAM
#define CLK_BLOCK_SIZE 256

// A block that starts within a cache line is cut short, so that the next one does not.
static uint clk_block_length(size_t address, uint element_size, ulong left) {
  uint length = CLK_BLOCK_SIZE;
  if (address % 64 != 0) {
    for (length = 1; length < 64 && (address + length * element_size) % 64 != 0;) ++length;
  }
  return min((ulong)length, left);
}

// Starts a block of the chunk's indexes at `i`, the last of the launch's `i0`, `i1` and `i2`.
#define CLK_BLOCK(launch, output, i, i0, i1, i2)                                                   \
  const ulong clk_own = launch.own_first + i0 * launch.own_strides[0] +                            \
                        i1 * launch.own_strides[1] + i2 * launch.own_strides[2];                   \
  const CLK_INDEX clk_length =                                                                     \
      clk_block_length((size_t)(output + clk_own), sizeof *output, i##_end - i##_next)

// Hides `output` behind a pointer by which the block's elements land in a private array. A CPU has
// only one address space.
#define CLK_STAGE(type, output)                                                                    \
  type clk_stage_##output[CLK_BLOCK_SIZE] __attribute__((aligned(128)));                           \
  global type* const clk_home_##output = output + clk_own;                                         \
  global type* const output = (global type*)((size_t)clk_stage_##output - clk_own * sizeof(type))

// Leaves the chunk's own counter at the block's last index.
#define CLK_EACH_IN_BLOCK(i, statement)                                                            \
  for (const CLK_INDEX clk_stop = i##_next + clk_length; i##_next < clk_stop; ++i##_next) {        \
    const ulong i = i##_next;                                                                      \
    statement;                                                                                     \
  }                                                                                                \
  --i##_next

#define CLK_STREAM_OUT(output) \
  clk_stream_global(clk_home_##output, clk_stage_##output, clk_length * sizeof *output)
#endif
