// Where each of a launch's arguments is on the host, for the checks that few launches need.
#pragma once

#include <clk/detail/launch.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace clk::detail {

/// Elements in the host's memory.
struct host_extent {
  std::uintptr_t first = 0;
  std::size_t bytes = 0;
  std::size_t element_bytes = 1;
  std::size_t count = 0;  // without a string's terminator
  bool is_value = false;  // and no range, so that the size of its elements is unknown
  std::shared_ptr<const std::int64_t> computed = {};  // holds a value that is nowhere else

  [[nodiscard]] bool holds(std::uintptr_t address, std::size_t size) const {
    return address - first <= bytes && size <= bytes - (address - first);
  }
};

std::vector<host_extent> argument_places(const launch_request& request);

}  // namespace clk::detail
