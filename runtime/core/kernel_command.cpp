#include "core/kernel_command.hpp"

#include <algorithm>

#include "core/lane.hpp"
#include "opencl/pocl.hpp"
#include "support/arithmetic.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail {

using opencl::quirk;

kernel_command::kernel_command(opencl::program& built, int rank, const box& piece,
                               const opencl::geometry& geometry)
    : program_(built), rank_(rank) {
  for (int d = 0; d < rank; ++d) {
    const int axis = rank - 1 - d;
    local_[axis] = geometry.group[d];
    global_[axis] = divide_up(piece.length(d), geometry.per_group[d]) * local_[axis];
  }
  global_[0] *= geometry.parts;
}

opencl::grid_kind kernel_command::kind() const {
  return {local_, std::ranges::max(global_) < 65'535};
}

opencl::event_handle kernel_command::enqueue(const operation& work, opencl::command_target to,
                                             bool wants_event, const std::string& refusal) const {
  const auto enqueue_now = [&] {
    cl_event command = nullptr;
    const cl_int status = clEnqueueNDRangeKernel(to.queue, program_.kernel(), rank_, nullptr,
                                                 global_.data(), local_.data(), to.wait_count,
                                                 to.wait_list, wants_event ? &command : nullptr);
    if (status == CL_SUCCESS) return opencl::event_handle(command);
    if (!refusal.empty() &&
        (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_OUT_OF_RESOURCES)) {
      throw group_too_large(refusal);
    }
    opencl::throw_failure(status, work.kernel->about(concat("clEnqueueNDRangeKernel failed: ",
                                                            opencl::describe_status(status))));
  };
  lane& target = *work.owner;
  if (!target.driver()->has(quirk::links_at_enqueue) || !is_new()) return enqueue_now();

  opencl::check_room_to_compile(*target.driver(), opencl::room_for_group_size);
  const opencl::linker_run linking;
  opencl::event_handle command = enqueue_now();
  program_.note_run(kind());
  target.note_loads_code(work);
  if (linking.must_be_awaited() && !is_in_dynamic_loader()) target.settle();
  return command;
}

bool is_one_enqueue(const launch_shape& shape, const opencl::geometry& geometry) {
  return std::ranges::equal(shape.extent, geometry.per_enqueue, std::less_equal());
}

bool is_loaded(const lane& target, opencl::program& built, const launch_shape& shape,
               const opencl::geometry& geometry) {
  if (!target.driver()->has(quirk::links_at_enqueue)) return true;
  const opencl::program::binder locked(built);
  return !lane::may_be_loading_code() &&
         !kernel_command(built, shape.rank, {.end = shape.extent}, geometry).is_new();
}

}  // namespace clk::detail
