// Pointers in memory, and pointers that may lead to more than one address space.

//# clk_pointer
// A pointer in memory has the host's 8 bytes, whichever space it is for.
typedef union {
  ulong bits;
  private void* to_private;
  global void* to_global;
  local void* to_local;
  constant void* to_constant;
} clk_pointer;

//# clk_for_slot clk_from_slot
// A null pointer in a slot is zero bits, as on the host. AMD's own private and local null is -1.
#define CLK_NULL_BITS(space) ((size_t)(space void*)0)
#define CLK_SHIFTED(space, p, sign) \
  (CLK_NULL_BITS(space) == 0 ? (space void*)(p) : (space void*)((size_t)(p) sign CLK_NULL_BITS(space)))
#define clk_for_slot(space, p) CLK_SHIFTED(space, p, -)
#define clk_from_slot(space, p) CLK_SHIFTED(space, p, +)

//# clk_address clk_is_constant clk_is_private clk_is_global clk_is_local
// A pointer to more than one space is a ulong: its address, which may be negative, plus 2^62 times
// the space's number. Null is 0.
#define clk_address(p) ((ulong)((long)((p) << 2) >> 2))
#define clk_space(p) (((p) + (1UL << 61)) >> 62)
#define clk_is_constant(p) (clk_space(p) == 0)
#define clk_is_private(p) (clk_space(p) == 1)
#define clk_is_global(p) (clk_space(p) == 2)
#define clk_is_local(p) (clk_space(p) == 3)

//# CLK_CONVERSIONS : clk_pointer clk_address
// These go through the union, since NVIDIA's driver refuses to cast one integer to several spaces.
#define CLK_CONVERSIONS(space, from, to, member, tag) \
  static ulong from(space const void* pointer) {      \
    clk_pointer slot = {0};                           \
    slot.member = (space void*)pointer;               \
    return pointer ? slot.bits + (tag << 62) : 0;     \
  }                                                   \
  static space void* to(ulong pointer) {              \
    clk_pointer slot = {pointer - (tag << 62)};       \
    return slot.member;                               \
  }

//# clk_from_constant clk_to_constant : CLK_CONVERSIONS
CLK_CONVERSIONS(constant, clk_from_constant, clk_to_constant, to_constant, 0UL)

//# clk_from_private clk_to_private : CLK_CONVERSIONS
CLK_CONVERSIONS(private, clk_from_private, clk_to_private, to_private, 1UL)

//# clk_from_global clk_to_global : CLK_CONVERSIONS
CLK_CONVERSIONS(global, clk_from_global, clk_to_global, to_global, 2UL)

//# clk_from_local clk_to_local : CLK_CONVERSIONS
CLK_CONVERSIONS(local, clk_from_local, clk_to_local, to_local, 3UL)

//# CLK_OWN
// PoCL would let a group share a variable that is changed only through a stored pointer. LLVM drops
// this use once the variable is in a register.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CLK_OWN(pointer) (void)__builtin_assume_aligned(pointer, 1)
#else
#define CLK_OWN(pointer)
#endif

//# CLK_NO_VECTORS
#ifdef cl_intel_vec_len_hint  // whose vectors of work-items mix up pointers to different variables
#define CLK_NO_VECTORS __attribute__((intel_vec_len_hint(1)))
#else
#define CLK_NO_VECTORS
#endif

//# CLK_ALIGN_8
// Keeps the host's layout around pointers, which have 4 bytes on some devices.
#define CLK_ALIGN_8 __attribute__((aligned(8)))
