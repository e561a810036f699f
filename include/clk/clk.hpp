// Everything a program needs to run C++ kernels on OpenCL devices.
#pragma once

// Programs often have macros with the names of our template parameters.
#pragma push_macro("F")
#pragma push_macro("K")
#pragma push_macro("N")
#pragma push_macro("P")
#pragma push_macro("T")
#undef F
#undef K
#undef N
#undef P
#undef T

#include <clk/atomic.hpp>
#include <clk/buffer.hpp>
#include <clk/device.hpp>
#include <clk/error.hpp>
#include <clk/event.hpp>
#include <clk/groups.hpp>
#include <clk/launch.hpp>
#include <clk/managed.hpp>
#include <clk/parallel_reduce.hpp>
#include <clk/query.hpp>
#include <clk/queue.hpp>
#include <clk/race_free.hpp>
#include <clk/range.hpp>
#include <clk/statistics.hpp>
#include <clk/view.hpp>

#pragma pop_macro("F")
#pragma pop_macro("K")
#pragma pop_macro("N")
#pragma pop_macro("P")
#pragma pop_macro("T")
