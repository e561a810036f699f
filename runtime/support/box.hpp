#pragma once

#include <array>
#include <cstdint>

namespace clk::detail {

/// Part of a launch's indexes. Dimensions past the launch's rank are `[0, 1)`.
struct box {
  std::array<std::uint64_t, 3> begin{0, 0, 0};
  std::array<std::uint64_t, 3> end{1, 1, 1};

  [[nodiscard]] std::uint64_t length(int dimension) const {
    return end[dimension] - begin[dimension];
  }
  [[nodiscard]] std::uint64_t volume() const { return length(0) * length(1) * length(2); }
};

}  // namespace clk::detail
