#include "core/exit.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <clk/error.hpp>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#include "core/callbacks.hpp"
#include "core/lane.hpp"
#include "opencl/pocl.hpp"
#include "support/background.hpp"
#include "support/process.hpp"
#include "support/profile.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

void drain_lanes() {
  for (lane* each : lane::all()) {
    try {
      each->drain();
    } catch (const error& problem) {
      each->settle();
      failure_list().add(problem.what(), {});
    }
  }
}

/// A signal may have interrupted a lock's holder, and is often sent to end a kernel that never
/// would. So its handler leaves the waiting to this thread, and gives that only a moment.
class exit_helper {
 public:
  exit_helper() {
    sem_init(&asked_, 0, 0);
    sem_init(&drained_, 0, 0);
  }

  void start() {
    if (is_started_.exchange(true)) return;
    is_started_ = start_service_thread([] { immortal<exit_helper>().serve(); });
  }

  void drain_briefly() {
    if (!is_started_) return;
    timespec deadline{};
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += patience_in_seconds;
    sem_post(&asked_);
    while (sem_clockwait(&drained_, CLOCK_MONOTONIC, &deadline) != 0) {
      if (errno != EINTR) return abandon_devices();
    }
  }

 private:
  static constexpr int patience_in_seconds = 2;

  void serve() {
    wait_on(asked_);
    end_background();
    drain_lanes();
    sem_post(&drained_);
  }

  std::atomic<bool> is_started_{false};
  sem_t asked_{};
  sem_t drained_{};
};

void finish_with_drivers() {
  if (exit_has_begun() || lost_threads_in_fork()) return;
  if (is_in_signal_handler()) {
    note_exit_begun();
    immortal<exit_helper>().drain_briefly();
    return;
  }
  end_background();
  wait_for_callbacks();
  drain_lanes();
  note_exit_begun();
  drain_lanes();  // what other threads launched meanwhile
}

void report_at_exit(int status, void*) {
  if (lost_threads_in_fork()) return;
  finish_with_drivers();
  report_profile();
  opencl::remove_temporary_pocl_cache();
  try {
    throw_unobserved_failures();
    return;
  } catch (const error& unobserved) {
    std::fprintf(stderr, "clk: error that nothing waited for: %s\n", unobserved.what());
  }
  // glibc lets a handler call exit: the remaining handlers still run, and the last status counts.
  if (status == 0) std::exit(EXIT_FAILURE);
}

/// The thread_local objects of the thread that exits are destroyed before any static is.
struct exit_hook {
  ~exit_hook() {
    if (gettid() == getpid() || is_in_exit()) finish_with_drivers();
  }
};

void hook_this_thread() { [[maybe_unused]] thread_local exit_hook hook; }

/// Registered before the program's own globals exist, so the report comes after their destructors.
[[gnu::constructor(101)]] void install_hooks() {
  hook_this_thread();
  immortal<exit_helper>();  // a signal handler must not allocate it
  on_exit(report_at_exit, nullptr);
}

}  // namespace

void finish_before_driver_exits() {
  hook_this_thread();
  immortal<exit_helper>().start();
  std::atexit(finish_with_drivers);  // for when another thread calls exit
}

}  // namespace clk::detail
