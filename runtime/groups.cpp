// The checks of a launch in groups that hold on every device.
#include <clk/error.hpp>
#include <clk/groups.hpp>
#include <string>

namespace clk::detail {

void check_whole_groups(const launch_shape& shape) {
  for (int d = 0; d < shape.rank; ++d) {
    const std::uint64_t size = shape.extent[d];
    const std::uint64_t group = shape.group_extent[d];
    if (group != 0 && size % group == 0) continue;

    const std::string where = shape.rank > 1 ? " in dimension " + std::to_string(d) : "";
    if (group == 0) throw error("the group size" + where + " is 0");
    throw error("the global size " + std::to_string(size) + where +
                " is not a multiple of the group size " + std::to_string(group) +
                "; launch clk::round_up(" + std::to_string(size) + ", " + std::to_string(group) +
                ") items and skip the extra ones");
  }
}

}  // namespace clk::detail
