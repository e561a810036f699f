// Stands in for the functions by which a program could keep page faults from being served, and for
// the one that starts threads.
#include <omp.h>
#include <pthread.h>

#include <csignal>
#include <memory>

#include "core/managed_memory.hpp"
#include "managed/arena.hpp"
#include "managed/library.hpp"
#include "managed/mappings.hpp"
#include "managed/next_function.hpp"
#include "support/own_allocations.hpp"
#include "support/threads.hpp"

namespace clk::detail::heap {
namespace {

struct thread_start {
  void* (*body)(void*);
  void* argument;
};

void* run_with_own_allocations(void* passed) {
  has_own_allocations = true;
  const thread_start start = *std::unique_ptr<thread_start>(static_cast<thread_start*>(passed));
  return start.body(start.argument);
}

/// The runtime shares OpenMP's threads with the program.
bool is_openmp(void* (*body)(void*)) {
  const auto segment = [](auto* function) {
    return segment_around(reinterpret_cast<std::uintptr_t>(function)).end;
  };
  return segment(body) == segment(&omp_get_max_threads);
}

/// A fault while its signal is blocked ends the process.
int set_mask(int (*next)(int, const sigset_t*, sigset_t*), int how, const sigset_t* given,
             sigset_t* old) {
  if (given == nullptr || how == SIG_UNBLOCK || arena.bytes == 0) return next(how, given, old);
  sigset_t mask = *given;
  sigdelset(&mask, SIGSEGV);
  return next(how, &mask, old);
}

/// A handler that restores the default action is about to end the process.
void after_new_handler(int number) {
  static thread_local bool is_renewing = false;
  if (number != SIGSEGV || arena.bytes == 0 || has_own_allocations || is_renewing ||
      is_in_signal_handler())
    return;
  is_renewing = true;
  renew_fault_handler();
  is_renewing = false;
}

}  // namespace
}  // namespace clk::detail::heap

namespace heap = clk::detail::heap;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved names
#pragma GCC visibility push(default)
extern "C" {

int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
                   void* argument) noexcept {
  static constinit heap::next_function<int(pthread_t*, const pthread_attr_t*, void* (*)(void*),
                                           void*)>
      hidden;
  const auto next = hidden.get("pthread_create");
  if (heap::is_openmp(body)) return next(thread, attributes, body, argument);
  if (!clk::detail::has_own_allocations) {
    if (auto* const memory = clk::detail::managed.load()) memory->has_own_threads = true;
    return next(thread, attributes, body, argument);
  }
  auto* const start = new (std::nothrow) heap::thread_start{body, argument};
  const int status =
      start != nullptr ? next(thread, attributes, heap::run_with_own_allocations, start) : EAGAIN;
  if (status != 0) delete start;
  return status;
}

int pthread_sigmask(int how, const sigset_t* mask, sigset_t* old) noexcept {
  static constinit heap::next_function<decltype(pthread_sigmask)> hidden;
  const auto next = hidden.get("pthread_sigmask");
  return heap::set_mask(next, how, mask, old);
}

int sigprocmask(int how, const sigset_t* mask, sigset_t* old) noexcept {
  static constinit heap::next_function<decltype(sigprocmask)> hidden;
  const auto next = hidden.get("sigprocmask");
  return heap::set_mask(next, how, mask, old);
}

int sigaction(int number, const struct sigaction* given, struct sigaction* old) noexcept {
  static constinit heap::next_function<decltype(sigaction)> hidden;
  const auto next = hidden.get("sigaction");
  if (given == nullptr) return next(number, given, old);
  struct sigaction action = *given;
  if (heap::arena.bytes != 0) sigdelset(&action.sa_mask, SIGSEGV);
  const int status = next(number, &action, old);
  heap::after_new_handler(number);
  return status;
}

sighandler_t signal(int number, sighandler_t handler) noexcept {
  static constinit heap::next_function<decltype(signal)> hidden;
  const auto next = hidden.get("signal");
  const sighandler_t old = next(number, handler);
  heap::after_new_handler(number);
  return old;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
