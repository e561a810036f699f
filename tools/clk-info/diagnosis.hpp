#pragma once

#include <clk/device.hpp>
#include <string>
#include <vector>

/// Why a driver is missing from `devices`, and the package or setting that mends it: a paragraph
/// each.
std::vector<std::string> diagnose_drivers(const std::vector<clk::device>& devices);
