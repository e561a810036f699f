#include "opencl/workers.hpp"

#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <vector>

#include "support/text.hpp"

namespace clk::detail::opencl {
namespace {

/// OpenCL does not name a driver's threads, so each is caught while it runs a native kernel.
class meeting {
 public:
  explicit meeting(const cpu_set_t& cores) {
    for (int core = 0; core < CPU_SETSIZE; ++core) {
      if (CPU_ISSET(core, &cores)) cores_.push_back(core);
    }
  }

  void attend() {
    std::unique_lock lock(mutex_);
    if (is_cancelled_) return;
    const int core = cores_[present_++];
    const auto is_over = [&] { return is_cancelled_ || present_ == cores_.size(); };
    // A PoCL built on OpenMP or TBB has one such thread, whose helpers would inherit its core.
    if (!changed_.wait_for(lock, patience, is_over)) is_cancelled_ = true;
    changed_.notify_all();
    if (is_cancelled_) return;
    cpu_set_t own;
    CPU_ZERO(&own);
    CPU_SET(core, &own);
    sched_setaffinity(0, sizeof own, &own);  // only speed depends on it
  }

 private:
  static constexpr std::chrono::milliseconds patience{50};

  std::vector<int> cores_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t present_ = 0;
  bool is_cancelled_ = false;
};

}  // namespace

void spread_pocl_workers(const device& target, cl_context context) {
  const std::size_t workers = target.compute_units;
  cpu_set_t cores;
  if (workers < 2 || !environment("POCL_AFFINITY").empty() ||
      sched_getaffinity(0, sizeof cores, &cores) != 0 ||
      static_cast<std::size_t>(CPU_COUNT(&cores)) != workers) {
    return;
  }
  const queue_handle queue(
      clCreateCommandQueue(context, target.id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, nullptr));
  if (queue == nullptr) return;

  // It lasts, since workers may still come to it if the wait for them fails.
  std::optional<meeting>& all = state_of<std::optional<meeting>>(target);
  if (all) return;
  struct invitation {
    meeting* to;
  } sent{&all.emplace(cores)};
  const auto attend = [](void* received) { static_cast<invitation*>(received)->to->attend(); };
  for (std::size_t i = 0; i < workers; ++i) {
    const cl_int status = clEnqueueNativeKernel(queue.get(), attend, &sent, sizeof sent, 0, nullptr,
                                                nullptr, 0, nullptr, nullptr);
    if (status != CL_SUCCESS) break;
  }
  check(clFinish(queue.get()), "clFinish");
}

}  // namespace clk::detail::opencl
