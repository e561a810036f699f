// What a launch tells its kernel. The runtime picks a variant with the -D options of
// detail/variant.hpp. With none, each work-item takes one index.

//# clk_launch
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
  // The members of detail/launch_layout.hpp.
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

//# clk_begin clk_end clk_chunk clk_chunk_end : CLK_INDEX
#define clk_begin(d) ((CLK_INDEX)launch.begin[d])
#define clk_end(d) ((CLK_INDEX)launch.end[d])
#define clk_chunk(d) ((CLK_INDEX)launch.chunk[d])
#define clk_chunk_end(d, first) ((first) + min(clk_chunk(d), clk_end(d) - (first)))

//# CLK_AND_PARTIALS clk_partials clk_parts clk_pass
#ifdef CLK_SPLIT  // several groups share each item, and the kernel is enqueued once for each pass
#define CLK_AND_PARTIALS , global ulong* clk_partials, int clk_parts, int clk_pass
#else
#define CLK_AND_PARTIALS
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
#define clk_report(fault, i0, i1, i2) clk_record(clk_faults, launch.fault_slot, fault, i0, i1, i2)
static void clk_record(global clk_fault_log* log, ulong slot, clk_fault fault, ulong i0, ulong i1,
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
