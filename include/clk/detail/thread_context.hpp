// Whether this thread is running a kernel on the host device. It may come before the user's first
// line, so it includes nothing.
#pragma once

namespace clk::detail {

using size_type = decltype(sizeof 0);

enum class host_context : unsigned char {
  ordinary_code,
  kernel,         // the launch has already brought the kernel's buffers to the host
  proved_kernel,  // and has proved all its indexes in range
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local host_context thread_host_context;

/// What this thread is running. The answer never changes within one call of a function that asks,
/// so it is declared const: a kernel's loop tests it once, and the compiler then drops the checks
/// from every buffer access that it inlines there.
[[gnu::const, gnu::noinline, gnu::visibility("hidden")]] inline host_context
current_host_context() noexcept {
  return thread_host_context;
}

/// A failed work-item jumps out, which `noexcept` allows. But libstdc++'s debug iterators are on
/// their container's list until they are destroyed.
#ifdef _GLIBCXX_DEBUG
constexpr bool failures_unwind = true;
#else
constexpr bool failures_unwind = false;
#endif

[[noreturn, gnu::cold]] void throw_bad_index(size_type index, bool is_signed, size_type size,
                                             const char* file, int line,
                                             bool unwinds = failures_unwind);

}  // namespace clk::detail
