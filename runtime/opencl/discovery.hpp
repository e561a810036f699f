#pragma once

#include <memory>
#include <string>
#include <vector>

#include "opencl/device.hpp"

namespace clk::detail::opencl {

struct installation {
  std::vector<std::unique_ptr<device>> devices;
  /// Why a platform or a device was left out. One broken driver does not hide the others.
  std::vector<std::string> problems;
};

/// The first call loads the drivers.
const installation& installed();

}  // namespace clk::detail::opencl
