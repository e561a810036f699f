// Kernels see the host compiler's macros, in the user's code and in libraries.
// RUN: %{run-gcc} -O2 -mpopcnt -isystem %S/Inputs/library -Wp,-DFIRST=2,-USECOND -DSECOND
// RUN: %{run-clang} -I%S/Inputs/library -Xpreprocessor -DFIRST=3

// Another release of the compiler would see another program.
// DEFINE: %{own} = %flags -I%S/Inputs/library -DFIRST
// RUN: %clkc %s --compiler g++ -o %t.cpp -- %{own}
// RUN: not g++ %{own} -U__GNUC_MINOR__ -D__GNUC_MINOR__=99 -E %t.cpp -o %t.ii 2> %t.log
// RUN: grep 'kernels saw another value of __GNUC_MINOR__' %t.log
// RUN: not %clkc %s --compiler g++ -- %{own} -DCALLS_IT 2>&1 | grep "calls 'only_for_gcc'"
#include <cfloat>
#include <climits>
#include <cmath>
#include <tuning.hpp>

#include "expect.hpp"

#if !defined(__clang__) && !__GNUC_PREREQ(9, 0)
#error "this needs GCC 9"
#endif

// Only a kernel that calls this would need Clang to understand it.
int only_for_gcc() {
#if defined(__GNUC__) && !defined(__clang__)
  return __builtin_has_attribute(only_for_gcc, noreturn);
#else
  return 0;
#endif
}

constexpr double values[] = {
    __GNUC__, __GNUC_MINOR__, sizeof __VERSION__, __cpp_constexpr, library_choice(), FIRST,
    DBL_MAX,  INT_MAX,
#if __clang_major__ > 3
    1,
#endif
#ifdef __OPTIMIZE__
    2,
#endif
#ifdef __POPCNT__
    3,
#endif
#ifdef SECOND
    4,
#endif
#if __has_builtin(__builtin_bitreverse32)
    5,
#endif
#if __has_attribute(noipa)
    6,
#endif
#if __has_cpp_attribute(clang::fallthrough)
    7,
#endif
};

int main() {
  expect_as_on_host(1, [](unsigned) { return std::size(values); });
  expect_as_on_host(std::size(values), [](unsigned i) { return values[i]; });
#ifdef CALLS_IT
  expect_as_on_host(1, [](unsigned) { return only_for_gcc(); });
#endif
  return failures + only_for_gcc();
}
