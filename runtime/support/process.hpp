// Where the process stands: drivers survive neither a fork nor the destruction of statics.
#pragma once

#include <optional>
#include <string_view>

namespace clk::detail {

/// The process's one `T`. It is never destroyed, so global destructors can still use it.
template <class T>
T& immortal() {
  static T* const instance = new T();
  return *instance;
}

/// The value of an environment variable; empty if it is not set.
std::string_view environment(const char* name);

/// This process's position among the MPI ranks of its node, and among all, as its launcher says.
std::optional<unsigned> local_rank();
std::optional<unsigned> world_rank();

/// Call it before starting any thread, a driver's included. A fork loses them all.
void note_threads_started();
bool lost_threads_in_fork() noexcept;
void refuse_after_fork();

void note_exit_begun() noexcept;
bool exit_has_begun() noexcept;

/// Says that exit has stopped waiting for the devices. Any later wait ends the process instead.
void abandon_devices() noexcept;
void end_if_devices_are_abandoned() noexcept;

}  // namespace clk::detail
