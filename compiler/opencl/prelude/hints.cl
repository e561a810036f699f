// What drivers need to be told for speed, or to keep to what the code says.

//# CLK_ASSUME_ALIGNED
#if defined(CLK_NVIDIA) && defined(CLK_ZERO_OFFSETS)  // one load can then fetch several numbers
#define CLK_ASSUME_ALIGNED(pointer) __builtin_assume(((ulong)(pointer) & 15) == 0)
#else
#define CLK_ASSUME_ALIGNED(pointer)
#endif

//# CLK_WIDE_LOADS
// Lets one load fetch several neighbours from local memory.
#define CLK_WIDE_LOADS __attribute__((aligned(16)))

//# CLK_UNROLL_SUM
#if defined(CLK_CPU) && !defined(__FAST_RELAXED_MATH__)  // it may not be vectorised
#define CLK_UNROLL_SUM _Pragma("unroll 4")
#else
#define CLK_UNROLL_SUM
#endif

//# CLK_UNROLL_IF_CHECKED
#ifdef CLK_CANNOT_FAULT
#define CLK_UNROLL_IF_CHECKED
#else  // its checks rule out vectors
#define CLK_UNROLL_IF_CHECKED _Pragma("unroll 4")
#endif

//# CLK_UNROLL_IF_FIXED
#ifdef CLK_FIXED  // the launch has seen that the loop is short, and its ends are constants
#define CLK_UNROLL_IF_FIXED _Pragma("unroll")
#else
#define CLK_UNROLL_IF_FIXED
#endif

//# CLK_UNROLL_WINDOW
#ifdef CLK_FIXED  // wholly, since the launch has seen that it is no longer
#define CLK_UNROLL_WINDOW _Pragma("unroll 64")
#else
#define CLK_UNROLL_WINDOW _Pragma("unroll 16")
#endif

//# CLK_WIDE_REGISTERS
// LLVM's tuning for Intel's cores, which PoCL takes for any with AVX-512, uses half the width.
#if defined(CLK_X86) && defined(__AVX512F__) && __clang_major__ >= 12
#define CLK_WIDE_REGISTERS __attribute__((target("tune=x86-64")))
#else
#define CLK_WIDE_REGISTERS
#endif

//# CLK_UNPACKED
// x86-64 returns a small struct packed into registers, and LLVM keeps the packing after inlining.
#if defined(CLK_X86) && defined(__x86_64__)
#define CLK_UNPACKED __attribute__((regcall, always_inline))
#else
#define CLK_UNPACKED
#endif

//# CLK_WIDE_VECTORS
#if defined(CLK_LANES) && defined(__AVX512F__)  // PoCL would rather branch than gather
#define CLK_WIDE_VECTORS _Pragma("clang loop vectorize_width(16)")
#elif defined(CLK_LANES) && defined(__AVX2__)
#define CLK_WIDE_VECTORS _Pragma("clang loop vectorize_width(8)")
#else
#define CLK_WIDE_VECTORS
#endif

//# CLK_KEEP_ORDER
// Intel's runtime would reorder a loop's sum or product of floats.
#if defined(CLK_X86) && defined(__SPIR__) && !defined(__FAST_RELAXED_MATH__)
#define CLK_KEEP_ORDER _Pragma("clang loop vectorize(disable)")
#else
#define CLK_KEEP_ORDER
#endif

//# CLK_OF_DOUBLE
// OpenCL leaves `%lf` undefined for a scalar, but without the `l` PoCL 3.1 prints a float's digits.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define CLK_OF_DOUBLE "l"
#else
#define CLK_OF_DOUBLE
#endif

//# clk_load_alone
#ifdef CLK_X86  // whose compilers would make it part of a slow gather
#define clk_load_alone(pointer) (*(volatile __typeof__(*(pointer))*)(pointer))
#else
#define clk_load_alone(pointer) (*(pointer))
#endif

//# clk_prefetch_global
#ifdef CLK_X86  // where OpenCL's own prefetch() does nothing, or is a call
#define clk_prefetch_global(pointer) __builtin_prefetch((const void*)(size_t)(pointer))
#else
#define clk_prefetch_global(pointer)
#endif

//# ceil copysign fabs floor fma max min rint round sqrt trunc
#if defined(CLK_X86) && defined(__SPIR__)  // on Intel's runtime, a call keeps a loop from vectors
#if __has_builtin(__builtin_elementwise_sqrt)
#define ceil __builtin_elementwise_ceil
#define copysign __builtin_elementwise_copysign
#define fabs __builtin_elementwise_abs
#define floor __builtin_elementwise_floor
#define fma __builtin_elementwise_fma
#define max __builtin_elementwise_max
#define min __builtin_elementwise_min
#define rint __builtin_elementwise_rint
#define round __builtin_elementwise_round
#define sqrt __builtin_elementwise_sqrt
#define trunc __builtin_elementwise_trunc
#endif
#elif defined(CLK_X86) && defined(__SSE4_1__) && __clang_major__ >= 14  // nor do PoCL's own
#undef ceil
#undef floor
#undef rint
#undef trunc
#define ceil __builtin_elementwise_ceil
#define floor __builtin_elementwise_floor
#define rint __builtin_elementwise_roundeven
#define trunc __builtin_elementwise_trunc
#endif

//# clk_fma : fma
#if defined(CLK_NO_FMA) || (defined(__x86_64__) && !defined(__FMA__))  // it would be emulated
#define clk_fma mad
#else
#define clk_fma fma
#endif

//# clk_straight_sqrt : sqrt
#if defined(CLK_NVIDIA) && !defined(__FAST_RELAXED_MATH__)
// Correctly rounded, like the driver's, but with no branch: one Newton step from the hardware's
// estimate. Small numbers are scaled up, or the step's residual would underflow.
static float clk_straight_sqrt(float x) {
  const bool is_small = x < 0x1p-100f;
  const float scaled = is_small ? x * 0x1p64f : x;
  float inverse;
  __asm__("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(scaled));
  const float estimate = scaled * inverse;
  const float root = fma(fma(-estimate, estimate, scaled), 0.5f * inverse, estimate);
  return x == 0 || x == INFINITY ? x : is_small ? root * 0x1p-32f : root;
}
#else
#define clk_straight_sqrt sqrt
#endif
