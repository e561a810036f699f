// Recording why a work-item failed. launch.cl carries the record to the host.

//# clk_in_library
// Marks a site inside a library. The first caller in the user's code adds its own line.
#define clk_in_library(site) ((site) | 0x80000000u)

//# clk_fail : clk_fault
static void clk_fail(clk_fault* fault, uint site) {
  if (fault->site != 0) return;
  fault->site = site & 0x7fffffffu;
  fault->caller = fault->site == site ? site : 0;
}

//# clk_failed_in_call : clk_fault
static bool clk_failed_in_call(clk_fault* fault, uint site) {
  if (fault->site != 0 && fault->caller == 0) fault->caller = site;
  return fault->site != 0;
}

//# clk_note_position : clk_fault
// A work-item of a reduction takes many indexes. This keeps the one at which it failed.
#ifdef CLK_CANNOT_FAULT
#define clk_note_position(noted, fault, position)
#else
#define clk_note_position(noted, fault, position) (*(noted) = (fault)->site ? *(noted) : (position))
#endif

//# clk_unless_proved
#ifdef CLK_CANNOT_FAULT  // the launch knows that even indexes from memory are in range
#define clk_unless_proved(is_bad) false
#else
#define clk_unless_proved(is_bad) (is_bad)
#endif

//# clk_bad_index : clk_fail clk_unless_proved
static bool clk_bad_index(clk_fault* fault, uint site, ulong index, ulong size) {
  if (!clk_unless_proved(index >= size)) return false;
  if (fault->site == 0) {
    fault->index = index;
    fault->size = size;
  }
  clk_fail(fault, site);
  return true;
}

//# CLK_TRIES_FIRST
#ifdef CLK_CPU
#define CLK_TRIES_FIRST false
#else  // loads overlap only in a loop that has no way out
#define CLK_TRIES_FIRST true
#endif

//# clk_strays : clk_unless_proved
// For the first try at a loop, which only notes that something was wrong.
static bool clk_strays(uchar* strayed, ulong index, ulong size) {
  const bool strays = clk_unless_proved(index >= size);
  *strayed |= strays;
  return strays;
}

//# clk_int_strays : clk_unless_proved
// The same in 32 bits, where a negative index is at least 2^31.
static bool clk_int_strays(uchar* strayed, int index, ulong size) {
  const bool strays =
      clk_unless_proved((uint)index >= (uint)(size < 0x80000000u ? size : 0x80000000u));
  *strayed |= strays;
  return strays;
}

//# CLK_CHECKS_ALL
#ifdef CLK_IN_BOUNDS
#define CLK_CHECKS_ALL false
#else
#define CLK_CHECKS_ALL true
#endif

//# CLK_CHECKS_ARRAYS
#ifdef CLK_ARRAYS_IN_BOUNDS
#define CLK_CHECKS_ARRAYS false
#else
#define CLK_CHECKS_ARRAYS true
#endif

//# clk_bad_unless_proved : clk_bad_index
#ifdef CLK_IN_BOUNDS  // the launch has proved these checks from its sizes
#define clk_bad_unless_proved(fault, site, index, size) false
#else
#define clk_bad_unless_proved clk_bad_index
#endif

//# clk_bad_unless_array_proved : clk_bad_index
#ifdef CLK_ARRAYS_IN_BOUNDS  // it has proved at least those on arrays of fixed size
#define clk_bad_unless_array_proved(fault, site, index, size) false
#else
#define clk_bad_unless_array_proved clk_bad_index
#endif
