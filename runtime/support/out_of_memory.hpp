#pragma once

#include <clk/error.hpp>

namespace clk::detail {

/// A failure that freeing memory may cure.
struct out_of_memory : error {
  using error::error;
};

}  // namespace clk::detail
