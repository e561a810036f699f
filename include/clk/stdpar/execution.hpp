// Stands in for <execution>.
//
// libstdc++ declares the algorithms that take a policy in <algorithm>, <memory> and <numeric>, and
// its <execution> defines them on TBB. This one defines the same declarations, so a call reaches
// them however it is spelt, also from a template that was parsed earlier.
#pragma once
#pragma GCC system_header

#ifdef _GLIBCXX_EXECUTION
#error "<execution> came before STDPAR's: put clk/stdpar/overlay on the include path, with -isystem"
#endif
#define _GLIBCXX_EXECUTION 1
#define __cpp_lib_execution 201902L

#include <algorithm>
#include <clk/error.hpp>
#include <memory>
#include <numeric>

// Programs rely on these, which come with oneTBB's headers.
#include <mutex>
#include <thread>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace std {

using __pstl::execution::is_execution_policy;
using __pstl::execution::is_execution_policy_v;

namespace execution {
using __pstl::execution::par;
using __pstl::execution::par_unseq;
using __pstl::execution::parallel_policy;
using __pstl::execution::parallel_unsequenced_policy;
using __pstl::execution::seq;
using __pstl::execution::sequenced_policy;
using __pstl::execution::unseq;
using __pstl::execution::unsequenced_policy;
}  // namespace execution

}  // namespace std

#include <clk/clk.hpp>
#include <clk/stdpar/elementwise.hpp>
#include <clk/stdpar/merges.hpp>
#include <clk/stdpar/reductions.hpp>
#include <clk/stdpar/scans.hpp>
#include <clk/stdpar/searches.hpp>
#include <clk/stdpar/selections.hpp>
#include <clk/stdpar/sorts.hpp>
#include <clk/stdpar/uninitialized.hpp>
