#include "lane.hpp"

#include <algorithm>
#include <optional>

#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

struct known_lanes {
  std::mutex mutex;
  std::vector<lane*> all;
  std::vector<lane*> defaults;
  std::vector<lane*> idle;
};

std::vector<lane*>::iterator find_on(std::vector<lane*>& lanes, const device_properties& device) {
  return std::ranges::find(lanes, &device, [](const lane* known) { return &known->device(); });
}

}  // namespace

lane::lane(device_properties& device, std::string name) : device_(device), name_(std::move(name)) {
  if (opencl::device* target = driver()) {
    queue_.reset(opencl::create("clCreateCommandQueue", clCreateCommandQueue, target->context(),
                                target->id, CL_QUEUE_PROFILING_ENABLE));
  }
}

lane& lane::create(device_properties& device, std::string name) {
  return *immortal<known_lanes>().all.emplace_back(new lane(device, std::move(name)));
}

lane& lane::default_for(device_properties& device) {
  thread_local lane* recent = nullptr;
  if (recent != nullptr && &recent->device_ == &device) return *recent;
  auto& known = immortal<known_lanes>();
  const std::scoped_lock lock(known.mutex);
  const auto found = find_on(known.defaults, device);
  recent = found != known.defaults.end()
               ? *found
               : known.defaults.emplace_back(&create(device, "default queue"));
  return *recent;
}

std::shared_ptr<lane> lane::borrow(device_properties& device) {
  auto& known = immortal<known_lanes>();
  std::unique_lock lock(known.mutex);
  lane* borrowed = nullptr;
  if (const auto idle = find_on(known.idle, device); idle != known.idle.end()) {
    borrowed = *idle;
    known.idle.erase(idle);
  } else {
    borrowed = &create(device, concat("queue ", known.all.size() - known.defaults.size() + 1));
  }
  lock.unlock();
  return {borrowed, [&known](lane* returned) {
            if (lost_threads_in_fork()) return;
            const std::scoped_lock returning(known.mutex);
            known.idle.push_back(returned);
          }};
}

std::vector<lane*> lane::all() {
  auto& known = immortal<known_lanes>();
  const std::scoped_lock lock(known.mutex);
  return known.all;
}

cl_command_queue lane::expose() {
  exposed_ = true;
  return queue_.get();
}

command_target lane::prepare(operation& work, std::unique_lock<std::mutex>& lock) {
  while (submitted_ - retired_ == capacity) {
    const operation_ptr halfway = in_flight_[(retired_ + capacity / 2) % capacity];
    lock.unlock();
    wait(*halfway);
    lock.lock();
  }
  work.serial = submitted_ + 1;
  if (profiling()) work.enqueued = profile_clock::now();
  wait_list_.clear();
  for (const operation_ptr& earlier : work.awaited) {
    wait_list_.push_back(earlier->last_command.get());
  }
  return {queue_.get(), static_cast<cl_uint>(wait_list_.size()),
          wait_list_.empty() ? nullptr : wait_list_.data()};
}

void lane::submit_marker(operation& work) {
  submit(work, [&](command_target to) {
    work.last_command = opencl::enqueue("clEnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList,
                                        to.queue, to.wait_count, to.wait_list);
  });
}

opencl::fault_log& lane::fault_log(std::size_t sink_bytes) {
  for (const auto& log : fault_logs_) {
    if (log->sink_bytes() == sink_bytes) return *log;
  }
  return *fault_logs_.emplace_back(std::make_unique<opencl::fault_log>(*driver(), sink_bytes));
}

void lane::flush() { opencl::check(clFlush(queue_.get()), "clFlush"); }

void lane::wait(operation& work) {
  if (work.is_retired()) return;
  opencl::wait_until_over(work.last_command.get());  // which flushes
  retire_through(work.serial);
}

void lane::drain() {
  if (exposed_ && !exit_has_begun()) submit_marker(*operation::create(*this));
  std::unique_lock lock(mutex_);
  if (retired_ == submitted_) return;
  const operation_ptr last = in_flight_[submitted_ % capacity];
  lock.unlock();
  wait(*last);
}

void lane::poll() {
  std::unique_lock lock(mutex_);
  if (retired_ == submitted_) return;
  flush();
  std::uint64_t finished = retired_;
  while (finished < submitted_ &&
         opencl::status_of(in_flight_[(finished + 1) % capacity]->last_command.get()) <=
             CL_COMPLETE) {
    ++finished;
  }
  lock.unlock();
  retire_through(finished);
}

void lane::settle() noexcept { clFinish(queue_.get()); }

void lane::retire_through(std::uint64_t serial) {
  std::unique_lock lock(mutex_);
  while (retired_ < serial) {
    const operation_ptr oldest = in_flight_[(retired_ + 1) % capacity];
    if (oldest->awaited.empty()) {
      retire(*oldest, serial);
      in_flight_[++retired_ % capacity] = {};
      continue;
    }
    // Failures pass through buffers, so what it waited for on other lanes has to retire first.
    const std::vector<operation_ptr> awaited = oldest->awaited;
    lock.unlock();
    for (const operation_ptr& earlier : awaited) earlier->owner->wait(*earlier);
    lock.lock();
    oldest->awaited.clear();
  }
}

void lane::retire(operation& work, std::uint64_t finished) {
  // Whatever can throw comes first, so that a later wait can try again.
  std::optional<std::string> failure;
  if (const cl_int status = opencl::status_of(work.last_command.get()); status < 0) {
    const std::string problem = concat(device_.name, " failed: ", opencl::describe_status(status));
    failure = work.kernel != nullptr ? work.kernel->about(problem) : problem;
  } else {
    if (profiling() && (work.kernel != nullptr || !work.label.empty())) {
      record({work.kernel, work.label, work.bytes, device_.name, name_, work.start_time(),
              work.duration()});
    }
    if (work.faults != nullptr) {
      failure = work.faults->take(work.serial, finished, *work.kernel, work.rank);
    }
  }

  for (const operation::use& use : work.uses) work.failures.inherit(use.target->failures);
  if (failure) work.failures.add(std::move(*failure), this);
  for (const operation::use& use : work.uses) {
    if (use.written) use.target->failures.inherit(work.failures);
  }
  work.uses.clear();
  work.mark_retired();
}

}  // namespace clk::detail
