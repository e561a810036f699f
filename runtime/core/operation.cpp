#include "core/operation.hpp"

#include <clk/error.hpp>

#include "core/lane.hpp"
#include "support/process.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

/// Each thread keeps its own, so that a launch takes no lock for them.
struct spare_operations {
  static constexpr std::size_t limit = 1024;

  spare_operations() { list.reserve(limit); }

  std::vector<std::unique_ptr<operation>> list;
};

std::chrono::nanoseconds device_time(const opencl::event_handle& command, cl_profiling_info when) {
  return std::chrono::nanoseconds(opencl::query<cl_ulong>(
      "clGetEventProfilingInfo", clGetEventProfilingInfo, command.get(), when));
}

}  // namespace

operation_ptr operation::create(lane& owner) {
  std::unique_ptr<operation> fresh;
  if (auto& spare = of_this_thread<spare_operations>().list; !spare.empty()) {
    fresh = std::move(spare.back());
    spare.pop_back();
  } else {
    fresh = std::make_unique<operation>();
  }
  fresh->owner = &owner;
  fresh->from = {owner.queue_number(), acting_thread()};
  fresh->references_.store(1, std::memory_order_relaxed);
  return operation_ptr::adopt(*fresh.release());
}

void operation::release() noexcept {
  const bool was_last = references_.load(std::memory_order_acquire) == 1 ||
                        references_.fetch_sub(1, std::memory_order_acq_rel) == 1;
  if (!was_last || lost_threads_in_fork()) return;
  std::unique_ptr<operation> self(this);
  static_cast<operation_details&>(*this) = {};
  uses.clear();
  awaited.clear();
  failures.clear();
  held_by.store(handles::none, std::memory_order_relaxed);
  retired_.store(false, std::memory_order_relaxed);

  auto& spare = of_this_thread<spare_operations>().list;
  if (spare.size() < spare_operations::limit) spare.push_back(std::move(self));
}

std::chrono::nanoseconds operation::duration() const {
  if (serial == 0) return host_duration;
  if (!timed) throw error("duration: the launch began before the code that asks for it was loaded");
  // NVIDIA's driver has been seen to give an end before the start.
  return std::max(
      device_time(last_command, CL_PROFILING_COMMAND_END) -
          device_time(first_command ? first_command : last_command, CL_PROFILING_COMMAND_START),
      std::chrono::nanoseconds(0));
}

profile_clock::time_point operation::start_time() const {
  const opencl::event_handle& command = first_command ? first_command : last_command;
  return enqueued + (device_time(command, CL_PROFILING_COMMAND_START) -
                     device_time(command, CL_PROFILING_COMMAND_QUEUED));
}

}  // namespace clk::detail
