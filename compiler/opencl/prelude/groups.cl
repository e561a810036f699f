// Work-group synchronisation, and the warp operations behind the collectives and the radix sort.
//
// A warp is 32 items with consecutive linear ids. On NVIDIA it is the hardware's own and exchanges
// values in registers. Elsewhere clk_has_warps() is 0, the C++ callers go through local memory, and
// the driver drops the branch that holds the other clk_warp_ calls. The collectives need only a
// shuffle, which sub-groups of any size have too.

//# clk_barrier
#define clk_barrier() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

//# clk_local_barrier
#define clk_local_barrier() barrier(CLK_LOCAL_MEM_FENCE)

//# CLK_DIVERGE CLK_JOIN CLK_JOIN_BY CLK_IN_STEP
// Guides for PoCL, which turns the code between barriers into loops over a group's items.
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(__SPIR__) && !defined(__NVPTX__)
// LLVM must keep one place here, past which it knows nothing of `way`.
#define CLK_JOIN() __asm__ volatile("" : : "i"(__COUNTER__))
#define CLK_JOIN_BY(way) __asm__ volatile("" : "+r"(way))
// The items go through a loop together, as vectors.
#define CLK_IN_STEP() barrier(CLK_LOCAL_MEM_FENCE)
// Past this branch, PoCL stops guessing which blocks all items reach.
#define CLK_DIVERGE()                         \
  do {                                        \
    int clk_way = 0;                          \
    CLK_JOIN_BY(clk_way);                     \
    if (clk_way) CLK_JOIN(); else CLK_JOIN(); \
    CLK_IN_STEP();                            \
  } while (0)
#else
#define CLK_JOIN()
#define CLK_JOIN_BY(way)
#define CLK_IN_STEP()
#define CLK_DIVERGE()
#endif

//# clk_has_warps
#ifdef CLK_NVIDIA
#define clk_has_warps() 1
#else
#define clk_has_warps() 0
#endif

//# clk_shuffle_width
// How many items of consecutive linear ids can shuffle, if 32 such runs hold the group; else 0.
#ifdef CLK_NVIDIA
#define clk_shuffle_width() 32u
#elif defined(CLK_SUB_GROUP_SHUFFLE) && CLK_RANK == 1
#define clk_shuffle_width() (get_num_sub_groups() <= 32 ? get_max_sub_group_size() : 0)
#else
#define clk_shuffle_width() 0u
#endif

//# clk_warp_shuffle_up
// The value held `distance` lanes below, or the caller's own. All of the run's `lanes` must call it.
static uint clk_warp_shuffle_up(uint lanes, uint value, uint distance) {
#ifdef CLK_NVIDIA
  __asm__ volatile("shfl.sync.up.b32 %0, %0, %1, 0, %2;"
                   : "+r"(value)
                   : "r"(distance), "r"(0xffffffffu >> (32 - lanes)));
#elif defined(CLK_SUB_GROUP_SHUFFLE) && CLK_RANK == 1
  const uint lane = get_sub_group_local_id();
  value = CLK_SUB_GROUP_SHUFFLE(value, lane < distance ? lane : lane - distance);
#endif
  return value;
}

//# clk_warp_ballot
// A bit for each lane of a full warp whose vote is not 0.
static uint clk_warp_ballot(uint vote) {
#ifdef CLK_NVIDIA
  __asm__ volatile(
      "{ .reg .pred yes;\n"
      "  setp.ne.u32 yes, %0, 0;\n"
      "  vote.sync.ballot.b32 %0, yes, 0xffffffff; }"
      : "+r"(vote));
#endif
  return vote;
}

//# clk_warp_match_byte
// A bit for each lane of a full warp that passed the same byte. Eight ballots beat match.any, whose
// time grows with the number of distinct values.
static uint clk_warp_match_byte(uint byte) {
  uint peers = 0xffffffffu;
#ifdef CLK_NVIDIA
#pragma unroll
  for (uint bit = 1; bit < 256; bit *= 2) {
    uint same;
    __asm__ volatile(
        "{ .reg .pred set;\n"
        "  and.b32 %0, %1, %2;\n"
        "  setp.ne.u32 set, %0, 0;\n"
        "  vote.sync.ballot.b32 %0, set, 0xffffffff;\n"
        "  @!set not.b32 %0, %0; }"
        : "=r"(same)
        : "r"(byte), "r"(bit));
    peers &= same;
  }
#endif
  return peers;
}

//# clk_warp_barrier
// Orders local memory within each full warp. The whole group must call it.
static void clk_warp_barrier(void) {
#ifdef CLK_NVIDIA
  __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory");
#else
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
}

//# clk_group_failed : clk_fault
// Whether some item of the group has failed. All must call it.
static bool clk_group_failed(clk_fault* fault, local uint* ballot) {
  barrier(CLK_LOCAL_MEM_FENCE);
  if ((get_local_id(0) | get_local_id(1) | get_local_id(2)) == 0) *ballot = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (fault->site != 0) atomic_or(ballot, 1);
  barrier(CLK_LOCAL_MEM_FENCE);
  return *ballot != 0;
}

//# clk_group_failed_unless_proved : clk_group_failed
#ifdef CLK_IN_BOUNDS
#define clk_group_failed_unless_proved(fault, ballot) false
#else
#define clk_group_failed_unless_proved clk_group_failed
#endif
