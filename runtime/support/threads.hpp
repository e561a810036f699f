// The runtime's own threads, and what signal handlers need.
#pragma once

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

#include <csignal>
#include <functional>
#include <utility>

namespace clk::detail {

/// The calling thread's own `T`. A `thread_local` with a destructor would take the dynamic loader's
/// lock at first use, which a plug-in's constructor holds while it waits for other threads.
template <class T>
T& of_this_thread() {
  static thread_local T* own = nullptr;
  if (own != nullptr) return *own;
  static const pthread_key_t key = [] {
    pthread_key_t created{};
    pthread_key_create(&created, [](void*) { delete std::exchange(own, nullptr); });
    return created;
  }();
  own = new T();
  pthread_setspecific(key, own);
  return *own;
}

/// With `OMP_PROC_BIND`, OpenMP ties the first thread to one core as it is loaded, and new threads
/// inherit that. In this scope the calling thread has the cores of all OpenMP's places.
class all_cores {
 public:
  all_cores();
  all_cores(const all_cores&) = delete;
  all_cores& operator=(const all_cores&) = delete;
  ~all_cores();

 private:
  cpu_set_t before_{};
  bool is_widened_ = false;
};

/// Starts a detached thread that takes none of the program's signals. False if it cannot.
bool start_service_thread(const std::function<void()>& body);

/// Waits, however many signals arrive.
void wait_on(sem_t& semaphore);

/// From within a handler, does what `action` would have done with the signal.
void pass_signal_on(struct sigaction& action, int signal, siginfo_t* info, void* context);

// These walk the calling thread's stack, which takes microseconds.

bool is_in_signal_handler();
bool is_in_exit();
/// Whether `dlopen` or `dlclose` is running the caller, and so holds the dynamic loader's lock.
bool is_in_dynamic_loader();

}  // namespace clk::detail
