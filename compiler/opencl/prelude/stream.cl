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

//# clk_own_element
#define clk_own_element(i0, i1, i2) \
  (launch.own[0] + (i0) * launch.own[1] + (i1) * launch.own[2] + (i2) * launch.own[3])

//# clk_block_length
// A block that starts within a cache line is cut short, so that the next one does not.
static uint clk_block_length(global const void* start, ulong element_size, ulong most) {
  if ((size_t)start % 64 == 0) return most;
  uint length = 1;
  while (length < 64 && ((size_t)start + length * element_size) % 64 != 0) ++length;
  return min((ulong)length, most);
}
