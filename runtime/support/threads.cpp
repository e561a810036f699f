#include "support/threads.hpp"

#include <cxxabi.h>
#include <dlfcn.h>
#include <omp.h>
#include <pthread.h>
#include <unwind.h>

#include <cstdlib>
#include <system_error>
#include <thread>
#include <vector>

#include "support/process.hpp"

namespace clk::detail {
namespace {

bool any_frame(bool (*test)(_Unwind_Context*)) {
  struct search {
    bool (*test)(_Unwind_Context*);
    bool found;
  } state{test, false};
  const auto visit = [](_Unwind_Context* frame, void* passed) {
    search& own = *static_cast<search*>(passed);
    own.found = own.test(frame);
    return own.found ? _URC_END_OF_STACK : _URC_NO_REASON;
  };
  _Unwind_Backtrace(visit, &state);
  return state.found;
}

}  // namespace

all_cores::all_cores() {
  if (omp_get_num_places() == 0 || sched_getaffinity(0, sizeof before_, &before_) != 0) return;
  cpu_set_t all = before_;
  for (int place = 0; place < omp_get_num_places(); ++place) {
    std::vector<int> cores(omp_get_place_num_procs(place));
    omp_get_place_proc_ids(place, cores.data());
    for (const int core : cores) CPU_SET(core, &all);
  }
  is_widened_ = sched_setaffinity(0, sizeof all, &all) == 0;
}

all_cores::~all_cores() {
  if (is_widened_) sched_setaffinity(0, sizeof before_, &before_);
}

bool start_service_thread(const std::function<void()>& body) {
  note_threads_started();
  const all_cores unbound;
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  bool is_started = true;
  try {
    std::thread(body).detach();
  } catch (const std::system_error&) {
    is_started = false;
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return is_started;
}

void wait_on(sem_t& semaphore) {
  while (sem_wait(&semaphore) != 0) {
  }
}

void pass_signal_on(struct sigaction& action, int signal, siginfo_t* info, void* context) {
  const struct sigaction taken = action;
  const bool was_sent = info->si_code <= 0;
  if (taken.sa_handler == SIG_IGN && was_sent) return;
  if (taken.sa_handler == SIG_DFL || taken.sa_handler == SIG_IGN) {
    sigaction(signal, &taken, nullptr);
    if (was_sent) raise(signal);  // a fault comes again by itself, with its true address
    return;
  }
  if ((taken.sa_flags & SA_RESETHAND) != 0) action.sa_handler = SIG_DFL;
  sigset_t blocked = taken.sa_mask;
  if ((taken.sa_flags & SA_NODEFER) == 0) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, nullptr);  // until the calling handler returns
  if ((taken.sa_flags & SA_SIGINFO) != 0) {
    taken.sa_sigaction(signal, info, context);
  } else {
    taken.sa_handler(signal);
  }
}

bool is_in_signal_handler() {
  return any_frame([](_Unwind_Context* frame) {
    int was_interrupted = 0;
    _Unwind_GetIPInfo(frame, &was_interrupted);
    return was_interrupted != 0;
  });
}

bool is_in_exit() {
  return any_frame([](_Unwind_Context* frame) {
    return _Unwind_GetRegionStart(frame) == reinterpret_cast<_Unwind_Ptr>(&std::exit);
  });
}

bool is_in_dynamic_loader() {
  return any_frame([](_Unwind_Context* frame) {
    const auto runs = [&](auto* function) {
      return _Unwind_GetRegionStart(frame) == reinterpret_cast<_Unwind_Ptr>(function);
    };
    // The code that calls __cxa_finalize has no unwind tables, so the walk ends there.
    return runs(dlopen) || runs(dlmopen) || runs(dlclose) || runs(abi::__cxa_finalize);
  });
}

}  // namespace clk::detail
