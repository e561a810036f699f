#include "opencl/build_helpers.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <thread>

#include "opencl/helper_process.hpp"
#include "opencl/program_cache.hpp"
#include "support/background.hpp"
#include "support/own_allocations.hpp"
#include "support/threads.hpp"

namespace clk::detail::opencl {
namespace {

using namespace std::chrono_literals;

struct helper_job {
  const kernel_info* kernel;
  variant wanted;
  const std::atomic<bool>* is_needed = nullptr;
  std::function<void()> then = {};
};

std::size_t most_helpers(const device& target) {
  constexpr std::uint64_t memory_for_each = std::uint64_t{8} << 30;    // which takes up to 6% of it
  if (!cache_is_enabled() || local_rank().value_or(0) != 0) return 0;  // ranks share the cache
  if (!target.has(quirk::assembles_alone)) return 1;
  // The driver makes one context at a time, so more would come too late.
  return std::min<std::size_t>(
      {6, background_thread_limit() / helper::threads, target.memory_size / memory_for_each});
}

class helper_pool {
 public:
  bool add(device& target, helper_job job, bool may_start) {
    const std::scoped_lock lock(mutex_);
    if (is_broken_ || (!is_running_ && (!may_start || most_helpers(target) == 0))) return false;
    (job.then ? wanted_ : guessed_).push_back(std::move(job));
    changed_.notify_all();
    if (is_running_ || !wants_helper(target)) return true;
    const own_allocations for_threads;
    is_running_ = start_service_thread([this, &target] { manage(target); });
    if (!is_running_) wanted_.clear();
    return is_running_;
  }

 private:
  /// With fewer jobs, the program builds them itself before a new helper is ready.
  static constexpr std::size_t guesses_for_a_helper = 4;
  static constexpr auto time_for_a_context = 100ms;
  static constexpr auto patience = 500ms;  // of a helper without work

  bool wants_helper(const device& target) {
    drop_needless();
    const bool has_backlog =
        guessed_.size() + wanted_.size() >= guesses_for_a_helper * (helpers_ + 1) ||
        (helpers_ == 0 && !wanted_.empty());
    return has_backlog && !is_broken_ && helpers_ < most_helpers(target);
  }

  void manage(device& target) {
    std::unique_lock lock(mutex_);
    for (;;) {
      if (wants_helper(target) && !exit_has_begun()) {
        ++helpers_;
        if (!start_service_thread([this, &target] { run_helper(target); }))
          --helpers_, is_broken_ = true;
      }
      if (helpers_ == 0) break;
      lock.unlock();
      std::this_thread::sleep_for(time_for_a_context);
      lock.lock();
    }
    is_running_ = false;
    const std::deque<helper_job> left = std::exchange(wanted_, {});
    lock.unlock();
    for (const helper_job& job : left) job.then();
  }

  void run_helper(device& target) {
    try {
      const helper_process process(target);
      std::array<std::jthread, helper::threads> threads;
      for (int i = 0; i < helper::threads; ++i)
        threads[i] = std::jthread([&, i] { serve(target, process, i); });
    } catch (const std::exception&) {
      is_broken_ = true;
    }
    --helpers_;
  }

  void serve(device& target, const helper_process& process, int thread) {
    bool is_alive = process.await_start(thread);
    while (const std::optional<helper_job> job = is_alive ? take() : std::nullopt) {
      try {
        build_into_cache(*job->kernel, target, job->wanted, [&](auto& source, auto& options) {
          const std::optional<std::string> binary = process.build(thread, source, options);
          is_alive = binary.has_value();
          return binary.value_or("");
        });
      } catch (const std::exception&) {
        is_alive = false;
      }
      if (job->then) job->then();
    }
    if (!is_alive) is_broken_ = true;
  }

  void drop_needless() {
    std::erase_if(guessed_, [](const helper_job& job) { return !*job.is_needed; });
  }

  /// The first guess is left to the program, which would otherwise wait for it with nothing to do.
  std::optional<helper_job> take() {
    std::unique_lock lock(mutex_);
    const auto has_job = [&] { return drop_needless(), !wanted_.empty() || guessed_.size() > 1; };
    if (!changed_.wait_for(lock, patience, has_job) || exit_has_begun()) return std::nullopt;
    std::deque<helper_job>& from = wanted_.empty() ? guessed_ : wanted_;
    const auto next = from.begin() + (wanted_.empty() ? 1 : 0);
    helper_job job = std::move(*next);
    from.erase(next);
    return job;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<helper_job> wanted_;
  std::deque<helper_job> guessed_;
  bool is_running_ = false;  // a thread is in `manage`
  std::atomic<std::size_t> helpers_{0};
  std::atomic<bool> is_broken_{false};
};

}  // namespace

void guess_with_helpers(const kernel_info& kernel, device& target, const variant& guessed,
                        const std::atomic<bool>& is_needed) {
  state_of<helper_pool>(target).add(target, {&kernel, guessed, &is_needed}, true);
}

bool build_with_helpers(const kernel_info& kernel, device& target, const variant& wanted,
                        bool may_start, std::function<void()> then) {
  return state_of<helper_pool>(target).add(target, {&kernel, wanted, nullptr, std::move(then)},
                                           may_start);
}

}  // namespace clk::detail::opencl
