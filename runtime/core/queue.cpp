#include <clk/error.hpp>
#include <clk/queue.hpp>

#include "core/lane.hpp"
#include "support/process.hpp"

namespace clk {

queue::queue(const clk::device& target) {
  detail::refuse_after_fork();
  lane_ = detail::lane::borrow(properties_of(detail::exit_has_begun() ? host_device() : target));
}

device queue::device() const { return clk::device(lane_->device()); }

void queue::finish() const {
  detail::refuse_after_fork();
  lane_->drain();
  detail::throw_pending_failures(lane_->queue_number());
}

_cl_command_queue* queue::native() const {
  if (lane_->driver() == nullptr) throw error("native: the host device has no cl_command_queue");
  return lane_->expose();
}

}  // namespace clk
