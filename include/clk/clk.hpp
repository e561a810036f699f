// Everything a program needs to run C++ kernels on OpenCL devices.
#pragma once

#include <clk/atomic.hpp>
#include <clk/buffer.hpp>
#include <clk/device.hpp>
#include <clk/error.hpp>
#include <clk/event.hpp>
#include <clk/groups.hpp>
#include <clk/launch.hpp>
#include <clk/query.hpp>
#include <clk/queue.hpp>
#include <clk/race_free.hpp>
#include <clk/statistics.hpp>
