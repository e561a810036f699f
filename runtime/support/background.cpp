#include "support/background.hpp"

#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <mutex>
#include <tuple>
#include <utility>

#include "support/process.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

struct background_jobs {
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::function<void()>> wanted;
  std::deque<std::function<void()>> guessed;
  std::size_t threads = 0;
  bool has_ended = false;
};

void serve_background() {
  std::ignore = nice(5);  // on Linux, of this thread alone
  auto& jobs = immortal<background_jobs>();
  std::unique_lock lock(jobs.mutex);
  while (!jobs.has_ended && !(jobs.wanted.empty() && jobs.guessed.empty())) {
    auto& from = jobs.wanted.empty() ? jobs.guessed : jobs.wanted;
    const std::function<void()> job = std::move(from.front());
    from.pop_front();
    lock.unlock();
    job();
    // Exit must wait for jobs before it destroys the statics that this one has made.
    std::atexit([] {
      if (!exit_has_begun() && !is_in_signal_handler()) end_background();
    });
    lock.lock();
    jobs.changed.notify_all();
  }
  --jobs.threads;
  jobs.changed.notify_all();
}

}  // namespace

std::size_t background_thread_limit() {
  static const int limit = std::clamp(omp_get_num_procs() - 1, 1, 16);
  return static_cast<std::size_t>(limit);
}

void run_in_background(urgency how, std::function<void()> job) {
  auto& jobs = immortal<background_jobs>();
  const std::scoped_lock lock(jobs.mutex);
  if (jobs.has_ended) return;
  (how == urgency::wanted ? jobs.wanted : jobs.guessed).push_back(std::move(job));
  if (jobs.threads < background_thread_limit() && start_service_thread(serve_background))
    ++jobs.threads;
}

bool wait_for_background(std::chrono::seconds patience) {
  auto& jobs = immortal<background_jobs>();
  std::unique_lock lock(jobs.mutex);
  while (jobs.threads != 0) {
    if (jobs.changed.wait_for(lock, patience) == std::cv_status::timeout) return jobs.threads == 0;
  }
  return true;
}

void end_background() {
  if (lost_threads_in_fork()) return;
  auto& jobs = immortal<background_jobs>();
  {
    const std::scoped_lock lock(jobs.mutex);
    if (std::exchange(jobs.has_ended, true)) return;
  }
  // A job may be waiting for a process that is stopped, or for a lock that this thread holds.
  wait_for_background(std::chrono::seconds(60));
}

}  // namespace clk::detail
