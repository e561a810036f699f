// The device's half of a launch; runtime/opencl/geometry.cpp is the host's half. The runtime picks
// a variant with -D options. With none, each work-item takes one index.

//# clk_launch
// The indexes that one enqueue covers, where dimension 0 is the slowest, and the kernel's ranges.
// They are one parameter, because drivers spend time on each.
#ifndef CLK_RANGES
#define CLK_RANGES 16
#define CLK_RANK 3
#endif
#ifndef CLK_COUNT  // on GPUs, as wide as CLK_INDEX
#define CLK_COUNT ulong
#elif (CLK_RANGES + CLK_RANK) % 2 == 0
#define CLK_ODD_COUNTS
#endif
typedef struct {
  ulong offsets[CLK_RANGES];  // in bytes
#ifdef CLK_STREAM             // which element of the outputs an item sets
  ulong own_first;
  ulong own_strides[3];
#endif
  CLK_COUNT sizes[CLK_RANGES];
  CLK_COUNT fault_slot;  // this launch's record in the fault log
  CLK_COUNT begin[CLK_RANK];
  CLK_COUNT end[CLK_RANK];
  CLK_COUNT chunk[CLK_RANK];  // indexes per work-item on a CPU
#ifdef CLK_ODD_COUNTS  // some drivers leave tail padding out of an argument's size
  uint unused;
#endif
} clk_launch;

//# CLK_OFFSET
#ifdef CLK_ZERO_OFFSETS  // the launch has seen that each range starts where its memory does
#define CLK_OFFSET(type, pointer, bytes) (pointer)
#else
#define CLK_OFFSET(type, pointer, bytes) ((type)((global uchar*)(pointer) + (bytes)))
#endif

//# CLK_RESTRICT
#ifndef CLK_RESTRICT  // `restrict` when the launch has seen that its ranges are distinct
#define CLK_RESTRICT
#endif

//# CLK_INDEX
#ifndef CLK_INDEX  // narrower when the launch and its ranges are small enough
#define CLK_INDEX ulong
#endif

//# CLK_EACH : clk_launch CLK_INDEX
// CLK_EACH runs a statement for this work-item's indexes `i` along dimension `d`, which is `axis`
// to OpenCL. CLK_EACH_OUTER does so for the slowest dimension.
#ifdef CLK_UNROLL_CHUNKS  // for short kernels whose bounds checks rule out vectors
#define CLK_PRAGMA_0 _Pragma("unroll 4")
#else
#define CLK_PRAGMA_0
#endif
#define CLK_PRAGMA_1
#define CLK_PRAGMA_2
#ifndef CLK_LOCKSTEP
#define CLK_LANES 1
#endif
#ifdef CLK_CHUNKS  // CPUs: a contiguous run, in a loop that can be vectorised
#define CLK_EACH(launch, d, axis, i, statement)                                        \
  {                                                                                    \
    const ulong i##_first = launch.begin[d] + get_global_id(axis) * launch.chunk[d];   \
    const CLK_INDEX i##_end = min(i##_first + launch.chunk[d], launch.end[d]);         \
    CLK_PRAGMA_##axis                                                                  \
    for (CLK_INDEX i##_next = i##_first; i##_next < i##_end;                           \
         i##_next += axis == 0 ? CLK_LANES : 1) {                                      \
      const ulong i = i##_next;                                                        \
      statement;                                                                       \
    }                                                                                  \
  }
#elif defined(CLK_STRIDED)  // GPUs: few work-items, so that the rows that they walk stay in cache
#define CLK_EACH(launch, d, axis, i, statement)                                        \
  for (CLK_INDEX i##_next = launch.begin[d] + get_global_id(axis);                     \
       i##_next < (CLK_INDEX)launch.end[d]; i##_next += get_global_size(axis)) {       \
    const ulong i = i##_next;                                                          \
    statement;                                                                         \
  }
#else
#define CLK_EACH(launch, d, axis, i, statement)                                        \
  {                                                                                    \
    const ulong i = (CLK_INDEX)(launch.begin[d] + get_global_id(axis));                \
    if ((CLK_INDEX)i < (CLK_INDEX)launch.end[d]) { statement; }                        \
  }
#endif
#ifdef CLK_FOUR_APART  // GPUs: four indexes this far apart, unguarded, so that their loads overlap
#define CLK_EACH_OUTER(launch, axis, i, statement)                                     \
  {                                                                                    \
    const ulong i##_first = (CLK_INDEX)(launch.begin[0] + 4 * get_global_id(axis) -    \
                                        3 * (get_local_id(axis) % CLK_FOUR_APART));    \
    if (i##_first + 3 * CLK_FOUR_APART < launch.end[0]) {                              \
      { const ulong i = i##_first; statement; }                                        \
      { const ulong i = i##_first + CLK_FOUR_APART; statement; }                       \
      { const ulong i = i##_first + 2 * CLK_FOUR_APART; statement; }                   \
      { const ulong i = i##_first + 3 * CLK_FOUR_APART; statement; }                   \
    } else {                                                                           \
      for (ulong i = i##_first; i < launch.end[0]; i += CLK_FOUR_APART) { statement; } \
    }                                                                                  \
  }
#else
#define CLK_EACH_OUTER(launch, axis, i, statement) CLK_EACH(launch, 0, axis, i, statement)
#endif

//# CLK_FOR_EACH_1D : CLK_EACH
#define CLK_FOR_EACH_1D(launch, i0, statement) CLK_EACH_OUTER(launch, 0, i0, statement)

//# CLK_FOR_EACH_2D : CLK_EACH
#ifdef CLK_CHUNKS
#define CLK_FOR_EACH_2D(launch, i0, i1, statement) \
  CLK_EACH_OUTER(launch, 1, i0, CLK_EACH(launch, 1, 0, i1, statement))
#else
#define CLK_FOR_EACH_2D(launch, i0, i1, statement) \
  CLK_EACH(launch, 1, 0, i1, CLK_EACH_OUTER(launch, 1, i0, statement))
#endif

//# CLK_FOR_EACH_3D : CLK_EACH
#ifdef CLK_CHUNKS
#define CLK_FOR_EACH_3D(launch, i0, i1, i2, statement) \
  CLK_EACH_OUTER(launch, 2, i0, CLK_EACH(launch, 1, 1, i1, CLK_EACH(launch, 2, 0, i2, statement)))
#else
#define CLK_FOR_EACH_3D(launch, i0, i1, i2, statement) \
  CLK_EACH(launch, 2, 0, i2, CLK_EACH(launch, 1, 1, i1, CLK_EACH_OUTER(launch, 2, i0, statement)))
#endif

//# CLK_LANES_FROM : CLK_EACH
#ifdef CLK_LOCKSTEP
#define CLK_LANES 256
#define CLK_LANES_FROM(i) min((CLK_INDEX)CLK_LANES, i##_end - i##_next)
#endif

//# clk_fault
// Why a work-item failed. Site 0 means that it has not.
typedef struct {
  uint site;
  uint caller;
  long index;
  ulong size;
} clk_fault;

//# clk_fault_log : clk_fault
// One record for each launch that a queue can have in flight.
typedef struct {
  struct {
    clk_fault fault;
    ulong item[3];
  } records[512];
} clk_fault_log;

//# CLK_AND_FAULT_LOG : clk_fault_log
#ifdef CLK_CANNOT_FAULT
#define CLK_AND_FAULT_LOG
#define clk_faults ((global clk_fault_log*)0)
#else
#define CLK_AND_FAULT_LOG , global clk_fault_log* clk_faults
#endif

//# clk_report : clk_fault_log
// Records a fault, unless another work-item of the launch was first.
static void clk_report(global clk_fault_log* log, ulong slot, clk_fault fault, ulong i0, ulong i1,
                       ulong i2) {
  if (atomic_cmpxchg(&log->records[slot].fault.site, 0u, fault.site) != 0) return;
  log->records[slot].fault.caller = fault.caller;
  log->records[slot].fault.index = fault.index;
  log->records[slot].fault.size = fault.size;
  log->records[slot].item[0] = i0;
  log->records[slot].item[1] = i1;
  log->records[slot].item[2] = i2;
}

//# CLK_SINK : clk_fault_log
// Scratch memory that takes the bad accesses of kernels that cannot return early.
#define CLK_SINK(log) ((global uchar*)((log) + 1))
