#include "core/lane.hpp"

#include <algorithm>
#include <bit>
#include <chrono>
#include <clk/error.hpp>
#include <optional>
#include <thread>
#include <utility>

#include "core/stdpar_calls.hpp"
#include "support/arithmetic.hpp"
#include "support/own_allocations.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

struct known_lanes {
  std::mutex mutex;
  std::vector<lane*> all;
  std::vector<lane*> defaults;
  std::vector<lane*> idle;
};

std::atomic<std::uint64_t> last_queue_number{0};
std::atomic<std::uint64_t> last_keeper{0};
std::atomic<int> lanes_loading_code{0};

/// The program waits for this launch while later ones run, and will probably do so again.
void note_lack_of_event(const operation& work) {
  if (work.kernel != nullptr && work.last_command == nullptr)
    work.kernel->needs_events.store(true, std::memory_order_relaxed);
}

std::vector<lane*>::iterator find_on(std::vector<lane*>& lanes, const device_properties& device) {
  return std::ranges::find(lanes, &device, [](const lane* known) { return &known->device(); });
}

}  // namespace

void kept_resources::add(std::span<const operation::use> uses) {
  if (all_.empty()) number_ = ++last_keeper;
  for (const operation::use& use : uses) {
    if (std::exchange(use.target->keeper, number_) != number_) all_.push_back(use.target->share());
  }
}

lane::lane(device_properties& device, std::string name)
    : device_(device), name_(std::move(name)), queue_number_(++last_queue_number) {
  if (driver() != nullptr) open_queue();
}

void lane::open_queue() {
  const own_allocations for_driver;
  const bool timed = timing_commands();
  opencl::queue_handle opened(opencl::create("clCreateCommandQueue", clCreateCommandQueue,
                                             driver()->context(), driver()->id,
                                             timed ? CL_QUEUE_PROFILING_ENABLE : 0));
  if (retired_ != submitted_) {  // the new queue carries on where the old one ends
    give_last_an_event();
    flush();
    cl_event last = at(submitted_)->last_command.get();
    opencl::check(clEnqueueBarrierWithWaitList(opened.get(), 1, &last, nullptr),
                  "clEnqueueBarrierWithWaitList");
  }
  queue_ = owned_queues_.emplace_back(std::move(opened)).get();
  timed_ = timed;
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
    borrowed->queue_number_ = ++last_queue_number;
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
  const std::scoped_lock lock(mutex_);
  give_last_an_event();
  exposed_ = true;
  return queue_;
}

void lane::make_room(std::unique_lock<std::mutex>& lock) {
  while (submitted_ - retired_ == capacity) {
    const operation_ptr halfway = at(next_multiple(retired_ + 1, capacity / 2));
    lock.unlock();
    wait(*halfway);
    lock.lock();
  }
  if (!timed_ && !exposed_ && timing_commands()) open_queue();
}

command_target lane::prepare(operation& work) {
  work.timed = timed_;
  // An event now and then lets a full lane wait for only its older half.
  work.quiet = work.quiet && !timed_ && !exposed_ && work.awaited.empty() &&
               (submitted_ + 1) % (capacity / 2) != 0;
  if (retired_ != submitted_ && !(work.quiet && work.brief)) {
    operation& last = *at(submitted_);
    const bool is_held = last.held_by.load(std::memory_order_relaxed) != operation::handles::none;
    if (is_held) note_lack_of_event(last);
    // Or a wait for that would also wait for this.
    if (is_held || !work.quiet) chain_.is_holding() ? void(last.quiet = false) : mark_last();
  }
  work.serial = submitted_ + 1;
  kept_for(work.serial).make_room(work.uses.size());
  if (profiling()) work.enqueued = profile_clock::now();
  wait_list_.clear();
  for (const operation_ptr& earlier : work.awaited) {
    wait_list_.push_back(earlier->last_command.get());
  }
  return {queue_, static_cast<cl_uint>(wait_list_.size()),
          wait_list_.empty() ? nullptr : wait_list_.data()};
}

void lane::submit_marker(operation& work) {
  submit(work, [&](command_target to) {
    work.last_command = opencl::enqueue("clEnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList,
                                        to.queue, to.wait_count, to.wait_list);
  });
}

const opencl::memory& lane::scratch(std::size_t bytes) {
  bytes = std::bit_ceil(bytes);
  auto found = scratches_.lower_bound(bytes);
  if (found == scratches_.end())
    found = scratches_.emplace(bytes, opencl::memory::allocate(*driver(), bytes)).first;
  return found->second;
}

cl_command_queue lane::timing_queue() {
  if (timing_queue_ == nullptr) {
    timing_queue_.reset(opencl::create("clCreateCommandQueue", clCreateCommandQueue,
                                       driver()->context(), driver()->id,
                                       CL_QUEUE_PROFILING_ENABLE));
  }
  return timing_queue_.get();
}

opencl::fault_log& lane::fault_log(std::size_t sink_bytes, std::uint64_t items) {
  const bool is_near_host =
      driver()->create_nvidia_buffer != nullptr && sink_bytes == 0 && items <= 1 << 18;
  for (const auto& log : fault_logs_) {
    if (log->sink_bytes() == sink_bytes && log->on_device().is_near_host() == is_near_host)
      return *log;
  }
  return *fault_logs_.emplace_back(
      std::make_unique<opencl::fault_log>(*driver(), sink_bytes, is_near_host));
}

void lane::note_loads_code(const operation& work) {
  if (loads_code_through_ <= retired_) ++lanes_loading_code;
  loads_code_through_ = work.serial;
}

bool lane::may_be_loading_code() { return lanes_loading_code.load(std::memory_order_relaxed) != 0; }

bool lane::end_stalled_chain() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (lock) chain_.end_if_stalled();
  return !lock || chain_.is_holding();
}

operation_ptr lane::unretired(std::uint64_t serial) {
  if (has_retired(serial)) return {};
  const std::scoped_lock lock(mutex_);
  return has_retired(serial) ? operation_ptr() : at(serial);
}

void lane::flush() { opencl::check(clFlush(queue_), "clFlush"); }

operation_ptr lane::first_with_event(std::uint64_t serial) const {
  for (; serial <= submitted_; ++serial) {
    if (at(serial)->last_command != nullptr) return at(serial);
  }
  return {};
}

void lane::give_last_an_event() {
  chain_.end();
  mark_last();
}

void lane::mark_last() {
  if (retired_ == submitted_ || at(submitted_)->last_command != nullptr) return;
  at(submitted_)->last_command = opencl::enqueue(
      "clEnqueueMarkerWithWaitList", clEnqueueMarkerWithWaitList, queue_.load(), 0, nullptr);
}

operation_ptr lane::event_for(operation& work) {
  const std::scoped_lock lock(mutex_);
  if (work.is_retired()) return {};
  if (work.serial != submitted_) note_lack_of_event(work);
  if (!first_with_event(work.serial)) give_last_an_event();
  flush();
  return first_with_event(work.serial);
}

cl_command_queue lane::queue_behind(const operation& work) {
  if (exit_has_begun()) return nullptr;  // so that the caller goes through `wait`
  const std::scoped_lock lock(mutex_);
  chain_.end();
  const bool is_last = work.serial == submitted_ && !work.is_retired() && !exposed_;
  return is_last && !may_be_loading_code() ? queue_.load() : nullptr;
}

void lane::wait(operation& work) {
  if (work.is_retired()) return;
  end_if_devices_are_abandoned();
  if (may_be_loading_code() && is_in_dynamic_loader()) watch_code_loading(work);
  wait_unwatched(work);
}

void lane::wait_unwatched(operation& work) {
  std::unique_lock lock(mutex_);
  if (work.is_retired()) return;
  if (chain_.has(work) || !first_with_event(work.serial)) chain_.end();
  if (work.serial != submitted_) note_lack_of_event(work);
  // A callback waits while the program launches more, which clFinish may wait for too.
  if (work.held_by.load(std::memory_order_relaxed) == operation::handles::several &&
      !first_with_event(work.serial)) {
    give_last_an_event();
  }
  const operation_ptr watched = first_with_event(work.serial);
  const bool must_read_faults = work.faults != nullptr && work.faults->needs_fetching();
  if (!watched || (must_read_faults && work.serial == submitted_ && !exposed_)) {
    wait_for_all(lock);
    return;
  }
  lock.unlock();
  opencl::wait_until_over(watched->last_command.get());  // which flushes
  retire_through(watched->serial);
}

bool lane::is_running() {
  poll();
  const std::scoped_lock lock(mutex_);
  const operation_ptr next = first_with_event(retired_ + 1);
  return next && opencl::status_of(next->last_command.get()) <= CL_RUNNING;
}

/// This thread holds the loader's lock, so a command that has yet to load its code never starts.
void lane::watch_code_loading(const operation& work) {
  using namespace std::chrono_literals;
  constexpr auto pause = 5ms;
  for (auto stalled = 0ms;; stalled += pause) {
    if (std::ranges::count_if(all(), [](lane* each) { return each->is_running(); }) != 0)
      stalled = 0ms;
    if (work.is_retired() || !may_be_loading_code()) return;
    if (stalled > 2s) {
      throw error(concat(
          "a plug-in's global constructor or destructor waits for an earlier launch, which ",
          device_.name, " cannot start inside dlopen or dlclose; call clk::finish() before those"));
    }
    std::this_thread::sleep_for(pause);
  }
}

void lane::wait_for_all(std::unique_lock<std::mutex>& lock) {
  const std::uint64_t first = retired_ + 1;
  const std::uint64_t last = submitted_;
  opencl::fault_log* const faults = at(last)->faults;
  cl_command_queue queue = queue_;
  lock.unlock();
  if (faults != nullptr && faults->needs_fetching()) {
    const bool clean = faults->is_clean(queue, first, last);
    lock.lock();
    if (clean) faults->note_clean_through(last);
    lock.unlock();
  } else {
    opencl::check(clFinish(queue), "clFinish");
  }
  retire_through(last);
}

void lane::drain() {
  if (exposed_ && !exit_has_begun()) submit_marker(*operation::create(*this));
  std::unique_lock lock(mutex_);
  if (retired_ == submitted_) return;
  const operation_ptr last = at(submitted_);
  lock.unlock();
  wait(*last);
}

void lane::poll() {
  std::unique_lock lock(mutex_);
  if (retired_ == submitted_) return;
  give_last_an_event();
  flush();
  std::uint64_t finished = retired_;
  while (finished < submitted_) {
    const operation_ptr next = first_with_event(finished + 1);
    if (opencl::status_of(next->last_command.get()) > CL_COMPLETE) break;
    finished = next->serial;
  }
  lock.unlock();
  retire_through(finished);
}

void lane::settle() noexcept { clFinish(queue_); }

void lane::retire_through(std::uint64_t serial) {
  std::unique_lock lock(mutex_);
  while (retired_ < serial) {
    if (operation& next = *at(retired_ + 1); next.awaited.empty()) {
      retire(next, serial);
      const std::uint64_t done = next.serial;
      retired_.store(done, std::memory_order_release);
      in_flight_[done % capacity] = {};
      if (done == submitted_ || done % batch == batch - 1) kept_for(done).clear();
      if (done == loads_code_through_) --lanes_loading_code;
      continue;
    }
    // Failures pass through buffers, so what it waited for on other lanes has to retire first.
    const operation_ptr oldest = at(retired_ + 1);
    const std::vector<operation_ptr> awaited = oldest->awaited;
    lock.unlock();
    for (const operation_ptr& earlier : awaited) earlier->owner->wait_unwatched(*earlier);
    lock.lock();
    oldest->awaited.clear();
  }
}

void lane::retire(operation& work, std::uint64_t finished) {
  // Whatever can throw comes first, so that a later wait can try again.
  std::optional<std::string> failure;
  const cl_int status =
      work.last_command ? opencl::status_of(work.last_command.get()) : CL_COMPLETE;
  if (status < 0) {
    const std::string problem = concat(device_.name, " failed: ", opencl::describe_status(status));
    failure = work.kernel != nullptr ? work.kernel->about(problem) : problem;
  } else {
    if (profiling() && (work.kernel != nullptr || !work.label.empty())) {
      record({work.kernel, work.label, work.bytes, device_.name, name_, work.start_time(),
              work.duration()});
    }
    if (work.faults != nullptr) {
      failure = work.faults->take(work.serial, finished, *work.kernel, work.rank, work.space.get());
    }
  }

  if (failure && work.is_fatal) end_program(*failure);
  for (const operation::use& use : work.uses) work.failures.inherit(use.target->failures);
  if (failure) work.failures.add(std::move(*failure), work.from);
  for (const operation::use& use : work.uses) {
    if (use.written) use.target->failures.inherit(work.failures);
  }
  work.uses.clear();
  work.mark_retired();
}

}  // namespace clk::detail
