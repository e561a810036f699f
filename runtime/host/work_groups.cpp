// Work-groups on the host device.
//
// A group runs on one thread, so its local memory is thread-local storage. Items run on a fiber,
// one after another, until one stops at a barrier; the next then gets a new fiber. Once all have
// stopped they are resumed in turn. A kernel without barriers thus needs only one fiber a group.
#include <atomic>
#include <boost/context/fiber.hpp>
#include <clk/detail/host_checks.hpp>
#include <clk/error.hpp>
#include <clk/groups.hpp>
#include <exception>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "host/endings.hpp"
#include "host/fiber_stacks.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

using boost::context::fiber;

/// Splits a linear number into one for each dimension, with the last running fastest.
void unflatten(std::uint64_t number, const std::size_t* sizes, int rank, std::size_t* result) {
  for (int d = rank - 1; d > 0; --d) {
    result[d] = number % sizes[d];
    number /= sizes[d];
  }
  result[0] = number;
}

class group_runner;
thread_local group_runner* current_runner = nullptr;

class group_runner {
 public:
  group_runner(const void* kernel, const launch_shape& shape, host_item_call call)
      : kernel_(kernel), call_(call), rank_(shape.rank) {
    for (int d = 0; d < rank_; ++d) {
      group_.local_size[d] = shape.group_extent[d];
      group_.group_count[d] = shape.extent[d] / shape.group_extent[d];
      if (shape.space != nullptr) group_.first_id[d] = shape.space->first[d];
      item_count_ *= shape.group_extent[d];
    }
    fibers_.reserve(item_count_);
    current_runner = this;
  }

  group_runner(const group_runner&) = delete;
  group_runner& operator=(const group_runner&) = delete;

  ~group_runner() {
    // After a failure, items left at a barrier are forgotten. They own nothing, and unwinding them
    // would end the program if a noexcept function were on the way.
    for (fiber& waiting : fibers_) std::construct_at(&waiting);
    current_runner = nullptr;
  }

  void run(std::uint64_t group) {
    unflatten(group, group_.group_count, rank_, group_.group_id);
    started_ = 0;
    finished_ = 0;
    if (item_count_ == 1) return run_next_item();

    auto& stacks = of_this_thread<fiber_stacks>();
    fibers_.clear();
    while (started_ < item_count_) {
      fibers_.emplace_back(std::allocator_arg, stacks.lend(fibers_.size()),
                           [this](fiber&& scheduler) { return run_fiber(std::move(scheduler)); });
      resume(fibers_.back());
    }
    while (finished_ == 0) {
      for (fiber& waiting : fibers_) resume(waiting);
    }
    if (finished_ != item_count_) {
      throw group_error("only " + std::to_string(item_count_ - finished_) + " of the " +
                        std::to_string(item_count_) +
                        " items of a group reached a barrier or collective; all of them must");
    }
  }

  void barrier() {
    if (item_count_ == 1) return;
    const host_position position = thread_host_position;
    std::jmp_buf* const target = ending_target;
    scheduler_ = std::move(scheduler_).resume();
    thread_host_position = position;
    ending_target = target;
  }

  void* local_memory(std::uint64_t key, std::size_t count, std::size_t element_size,
                     std::size_t alignment) {
    for (const local_block& block : local_blocks_) {
      if (block.key == key) return block.aligned;
    }
    const std::size_t bytes = count * element_size;
    std::size_t space = bytes + alignment;
    auto memory = std::make_unique<std::byte[]>(space);
    void* aligned = memory.get();
    std::align(alignment, bytes, aligned, space);
    local_blocks_.push_back({key, aligned, std::move(memory)});
    checks::remember(aligned, bytes, element_size);
    return aligned;
  }

 private:
  struct local_block {
    std::uint64_t key;
    void* aligned;
    std::unique_ptr<std::byte[]> memory;
  };

  void run_next_item() {
    host_item position = group_;
    unflatten(started_++, position.local_size, rank_, position.local_id);
    const auto global_id = [&](int d) {
      return position.group_id[d] * position.local_size[d] + position.local_id[d];
    };
    std::uint64_t row = rank_ > 1 ? global_id(0) : 0;
    if (rank_ == 3) row = row * group_.group_count[1] * group_.local_size[1] + global_id(1);
    thread_host_position = {host_index{row}, host_index{global_id(rank_ - 1)}};
    call_(kernel_, position);
    ++finished_;
  }

  fiber run_fiber(fiber&& scheduler) {
    scheduler_ = std::move(scheduler);
    try {
      run_endable([this] {
        while (started_ < item_count_) run_next_item();
      });
    } catch (...) {
      failure_ = std::current_exception();
    }
    return std::move(scheduler_);
  }

  void resume(fiber& item) {
    item = std::move(item).resume();
    if (failure_) std::rethrow_exception(failure_);
  }

  const void* kernel_;
  host_item_call call_;
  int rank_;
  host_item group_{};
  std::size_t item_count_ = 1;
  std::size_t started_ = 0;
  std::size_t finished_ = 0;
  std::vector<fiber> fibers_;
  fiber scheduler_;  // where the running fiber goes when it stops
  std::exception_ptr failure_;
  std::vector<local_block> local_blocks_;
};

group_runner& running_group(const char* what) {
  if (current_runner == nullptr) {
    throw error(std::string(what) + " can be used only in a kernel launched with clk::groups");
  }
  return *current_runner;
}

}  // namespace

void run_host_groups(const void* kernel, const launch_shape& shape, std::uint64_t first,
                     std::uint64_t last, host_item_call call) {
  group_runner runner(kernel, shape, call);
  // An item that is alone in its group runs on this stack, and must not jump past the runner.
  run_endable([&] {
    for (std::uint64_t group = first; group < last; ++group) runner.run(group);
  });
}

void host_barrier() { running_group("a barrier").barrier(); }

void* host_local_memory(std::uint64_t key, std::size_t count, std::size_t element_size,
                        std::size_t alignment) {
  return running_group("the elements of a clk::local_buffer")
      .local_memory(key, count, element_size, alignment);
}

std::uint64_t new_local_buffer_key() {
  static std::atomic<std::uint64_t> next{0};
  return next++;
}

}  // namespace clk::detail
