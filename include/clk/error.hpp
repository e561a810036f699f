#pragma once

#include <stdexcept>

namespace clk {

/// Every run-time failure. `what()` names the cause, and for a kernel the C++ file and line.
class [[gnu::visibility("default")]] error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace clk
