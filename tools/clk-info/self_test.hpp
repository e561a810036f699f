#pragma once

#include <clk/device.hpp>

/// Builds and runs a small kernel through the runtime. Throws `clk::error` if anything goes wrong.
void run_test_kernel(const clk::device& device);
