// What clk::atomic_ref calls. Each operation gives the previous value and orders nothing else.
//
// Except for min and max they work on bits, so one macro serves every type of its width.

//# clk_atomic_add32_global clk_atomic_add32_local
#define clk_atomic_add32_global(p, v) atomic_add((volatile global uint*)(p), v)
#define clk_atomic_add32_local(p, v) atomic_add((volatile local uint*)(p), v)

//# clk_atomic_xchg32_global clk_atomic_xchg32_local
#define clk_atomic_xchg32_global(p, v) atomic_xchg((volatile global uint*)(p), v)
#define clk_atomic_xchg32_local(p, v) atomic_xchg((volatile local uint*)(p), v)

//# clk_atomic_cas32_global clk_atomic_cas32_local
#define clk_atomic_cas32_global(p, old, v) atomic_cmpxchg((volatile global uint*)(p), old, v)
#define clk_atomic_cas32_local(p, old, v) atomic_cmpxchg((volatile local uint*)(p), old, v)

//# clk_atomic_and32_global clk_atomic_and32_local
#define clk_atomic_and32_global(p, v) atomic_and((volatile global uint*)(p), v)
#define clk_atomic_and32_local(p, v) atomic_and((volatile local uint*)(p), v)

//# clk_atomic_or32_global clk_atomic_or32_local
#define clk_atomic_or32_global(p, v) atomic_or((volatile global uint*)(p), v)
#define clk_atomic_or32_local(p, v) atomic_or((volatile local uint*)(p), v)

//# clk_atomic_xor32_global clk_atomic_xor32_local
#define clk_atomic_xor32_global(p, v) atomic_xor((volatile global uint*)(p), v)
#define clk_atomic_xor32_local(p, v) atomic_xor((volatile local uint*)(p), v)

//# clk_atomic_min32_global clk_atomic_min32_local
#define clk_atomic_min32_global(p, v) atomic_min((volatile global int*)(p), v)
#define clk_atomic_min32_local(p, v) atomic_min((volatile local int*)(p), v)

//# clk_atomic_umin32_global clk_atomic_umin32_local
#define clk_atomic_umin32_global(p, v) atomic_min((volatile global uint*)(p), v)
#define clk_atomic_umin32_local(p, v) atomic_min((volatile local uint*)(p), v)

//# clk_atomic_max32_global clk_atomic_max32_local
#define clk_atomic_max32_global(p, v) atomic_max((volatile global int*)(p), v)
#define clk_atomic_max32_local(p, v) atomic_max((volatile local int*)(p), v)

//# clk_atomic_umax32_global clk_atomic_umax32_local
#define clk_atomic_umax32_global(p, v) atomic_max((volatile global uint*)(p), v)
#define clk_atomic_umax32_local(p, v) atomic_max((volatile local uint*)(p), v)

//# clk_atomic_load
// OpenCL 1.2 has no atomic load. A volatile one serves where aligned loads are known to be whole.
#if defined(CLK_NVIDIA) || defined(CLK_CPU)
#define clk_atomic_load(add, p) (*(p))
#else
#define clk_atomic_load(add, p) add(p, 0)
#endif

//# clk_atomic_load32_global clk_atomic_load32_local : clk_atomic_load
#define clk_atomic_load32_global(p) clk_atomic_load(atomic_add, (volatile global uint*)(p))
#define clk_atomic_load32_local(p) clk_atomic_load(atomic_add, (volatile local uint*)(p))

//# clk_atomic_load8_global clk_atomic_xchg8_global
// For a std::atomic<bool>, which is only loaded and stored. A byte is always whole.
#define clk_atomic_load8_global(p) (*(volatile global uchar*)(p))
#define clk_atomic_xchg8_global(p, v) (*(volatile global uchar*)(p) = (v))

//# clk_int64_base
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

//# clk_int64_extended
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

//# clk_atomic_add64_global clk_atomic_add64_local : clk_int64_base
#define clk_atomic_add64_global(p, v) atom_add((volatile global ulong*)(p), v)
#define clk_atomic_add64_local(p, v) atom_add((volatile local ulong*)(p), v)

//# clk_atomic_xchg64_global clk_atomic_xchg64_local : clk_int64_base
#define clk_atomic_xchg64_global(p, v) atom_xchg((volatile global ulong*)(p), v)
#define clk_atomic_xchg64_local(p, v) atom_xchg((volatile local ulong*)(p), v)

//# clk_atomic_cas64_global clk_atomic_cas64_local : clk_int64_base
#define clk_atomic_cas64_global(p, old, v) atom_cmpxchg((volatile global ulong*)(p), old, v)
#define clk_atomic_cas64_local(p, old, v) atom_cmpxchg((volatile local ulong*)(p), old, v)

//# clk_atomic_and64_global clk_atomic_and64_local : clk_int64_extended
#define clk_atomic_and64_global(p, v) atom_and((volatile global ulong*)(p), v)
#define clk_atomic_and64_local(p, v) atom_and((volatile local ulong*)(p), v)

//# clk_atomic_or64_global clk_atomic_or64_local : clk_int64_extended
#define clk_atomic_or64_global(p, v) atom_or((volatile global ulong*)(p), v)
#define clk_atomic_or64_local(p, v) atom_or((volatile local ulong*)(p), v)

//# clk_atomic_xor64_global clk_atomic_xor64_local : clk_int64_extended
#define clk_atomic_xor64_global(p, v) atom_xor((volatile global ulong*)(p), v)
#define clk_atomic_xor64_local(p, v) atom_xor((volatile local ulong*)(p), v)

//# clk_atomic_min64_global clk_atomic_min64_local : clk_int64_extended
#define clk_atomic_min64_global(p, v) atom_min((volatile global long*)(p), v)
#define clk_atomic_min64_local(p, v) atom_min((volatile local long*)(p), v)

//# clk_atomic_umin64_global clk_atomic_umin64_local : clk_int64_extended
#define clk_atomic_umin64_global(p, v) atom_min((volatile global ulong*)(p), v)
#define clk_atomic_umin64_local(p, v) atom_min((volatile local ulong*)(p), v)

//# clk_atomic_max64_global clk_atomic_max64_local : clk_int64_extended
#define clk_atomic_max64_global(p, v) atom_max((volatile global long*)(p), v)
#define clk_atomic_max64_local(p, v) atom_max((volatile local long*)(p), v)

//# clk_atomic_umax64_global clk_atomic_umax64_local : clk_int64_extended
#define clk_atomic_umax64_global(p, v) atom_max((volatile global ulong*)(p), v)
#define clk_atomic_umax64_local(p, v) atom_max((volatile local ulong*)(p), v)

//# clk_atomic_load64_global clk_atomic_load64_local : clk_int64_base clk_atomic_load
#define clk_atomic_load64_global(p) clk_atomic_load(atom_add, (volatile global ulong*)(p))
#define clk_atomic_load64_local(p) clk_atomic_load(atom_add, (volatile local ulong*)(p))

//# CLK_RETURN_ADD_BY_CAS
// Adds `v` to `*p` by compare-and-swap. `suffix` picks the helpers for its width and space.
#define CLK_RETURN_ADD_BY_CAS(real, bits, suffix)                                   \
  for (bits seen = clk_atomic_load##suffix(p);;) {                                  \
    const bits expected = seen;                                                     \
    const bits sum = as_##bits(as_##real(seen) + v);                                \
    if (sum != seen) seen = clk_atomic_cas##suffix(p, expected, sum);               \
    if (seen == expected) return as_##real(seen);                                   \
  }

//# clk_atomic_add_float_global : CLK_RETURN_ADD_BY_CAS clk_atomic_load32_global clk_atomic_cas32_global
static float clk_atomic_add_float_global(global float* p, float v) {
#ifdef CLK_NVIDIA
  // The instruction flushes denormals, which changes no sum with so large a term.
  if (fabs(v) >= 0x1p-100f) {
    float old;
    __asm__ volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(p), "f"(v) : "memory");
    return old;
  }
#endif
  CLK_RETURN_ADD_BY_CAS(float, uint, 32_global);
}

//# clk_atomic_add_float_local : CLK_RETURN_ADD_BY_CAS clk_atomic_load32_local clk_atomic_cas32_local
static float clk_atomic_add_float_local(local float* p, float v) {
  CLK_RETURN_ADD_BY_CAS(float, uint, 32_local);
}

//# clk_atomic_add_double_global : CLK_RETURN_ADD_BY_CAS clk_atomic_load64_global clk_atomic_cas64_global
static double clk_atomic_add_double_global(global double* p, double v) {
#if defined(CLK_NVIDIA) && CLK_NVIDIA_SM >= 60
  double old;
  __asm__ volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(old) : "l"(p), "d"(v) : "memory");
  return old;
#else
  CLK_RETURN_ADD_BY_CAS(double, ulong, 64_global);
#endif
}

//# clk_atomic_add_double_local : CLK_RETURN_ADD_BY_CAS clk_atomic_load64_local clk_atomic_cas64_local
static double clk_atomic_add_double_local(local double* p, double v) {
  CLK_RETURN_ADD_BY_CAS(double, ulong, 64_local);
}
