// OpenCL's C interface, with owning handles and errors as exceptions.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "support/process.hpp"

namespace clk::detail::opencl {

/// "out of device memory (CL_MEM_OBJECT_ALLOCATION_FAILURE)".
std::string describe_status(cl_int status);

[[noreturn]] void throw_status(cl_int status, std::string_view call);
/// Throws `message` as the kind of error that `status` stands for.
[[noreturn]] void throw_failure(cl_int status, const std::string& message);

inline void check(cl_int status, std::string_view call) {
  if (status != CL_SUCCESS) throw_status(status, call);
}

/// Drivers crash when called after exit has begun, and hang in a forked child.
template <auto Release>
struct releaser {
  void operator()(auto* object) const {
    if (!exit_has_begun() && !lost_threads_in_fork()) Release(object);
  }
};

template <class Pointer, auto Release>
using handle = std::unique_ptr<std::remove_pointer_t<Pointer>, releaser<Release>>;

using context_handle = handle<cl_context, clReleaseContext>;
using queue_handle = handle<cl_command_queue, clReleaseCommandQueue>;
using memory_handle = handle<cl_mem, clReleaseMemObject>;
using program_handle = handle<cl_program, clReleaseProgram>;
using kernel_handle = handle<cl_kernel, clReleaseKernel>;
using event_handle = handle<cl_event, clReleaseEvent>;

/// Calls a `clCreate...` function, whose last parameter takes the status.
template <class Function, class... Argument>
auto* create(std::string_view call, Function function, Argument... arguments) {
  cl_int status = CL_SUCCESS;
  auto* object = function(arguments..., &status);
  check(status, call);
  return object;
}

/// Calls a `clEnqueue...` function, whose last parameter takes the event.
template <class Function, class... Argument>
event_handle enqueue(std::string_view call, Function function, Argument... arguments) {
  cl_event event = nullptr;
  check(function(arguments..., &event), call);
  return event_handle(event);
}

/// Calls a `clGet...Info` function.
template <class T, class Function, class... Argument>
T query(std::string_view call, Function function, Argument... arguments) {
  if constexpr (std::is_same_v<T, std::string>) {
    std::size_t size = 0;
    check(function(arguments..., 0, nullptr, &size), call);
    std::string text(size + 1, '\0');
    check(function(arguments..., text.size(), text.data(), nullptr), call);
    text.erase(text.find_last_not_of(std::string_view(" \n\0", 3)) + 1);
    return text;
  } else {
    T value{};
    // NOLINTNEXTLINE(bugprone-sizeof-expression): some answers are handles, which are pointers
    check(function(arguments..., sizeof(T), static_cast<void*>(&value), nullptr), call);
    return value;
  }
}

/// Negative if the command failed, CL_COMPLETE, or positive while it has yet to finish.
cl_int status_of(cl_event event);

/// Waits for the command to finish, whether or not it succeeds.
void wait_until_over(cl_event event);

/// Waits for a command that uses host memory, and throws if it failed. Even then it has finished.
void complete(cl_command_queue queue, cl_event event, std::string_view what);

}  // namespace clk::detail::opencl
