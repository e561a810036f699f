#include "exit.hpp"

#include <unistd.h>

#include <clk/error.hpp>
#include <cstdio>
#include <cstdlib>

#include "callbacks.hpp"
#include "lane.hpp"
#include "opencl/pocl.hpp"
#include "support/process.hpp"
#include "support/profile.hpp"

namespace clk::detail {
namespace {

void drain_lanes() {
  for (lane* each : lane::all()) {
    try {
      each->drain();
    } catch (const error& problem) {
      each->settle();
      failure_list().add(problem.what(), each);
    }
  }
}

void finish_with_drivers() {
  if (exit_has_begun() || lost_threads_in_fork()) return;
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
    throw_pending_failures();
    return;
  } catch (const error& unobserved) {
    std::fprintf(stderr, "clk: error that nothing waited for: %s\n", unobserved.what());
  }
  // glibc lets a handler call exit: the remaining handlers still run, and the last status counts.
  if (status == 0) std::exit(EXIT_FAILURE);
}

/// The main thread's thread_local objects are destroyed before any static is.
struct main_thread_hook {
  ~main_thread_hook() {
    if (gettid() == getpid()) finish_with_drivers();
  }
};

void hook_this_thread() { [[maybe_unused]] thread_local main_thread_hook hook; }

/// Registered before the program's own globals exist, so the report comes after their destructors.
[[gnu::constructor(101)]] void install_hooks() {
  hook_this_thread();
  on_exit(report_at_exit, nullptr);
}

}  // namespace

void finish_before_driver_exits() {
  hook_this_thread();
  std::atexit(finish_with_drivers);  // for when another thread calls exit
}

}  // namespace clk::detail
