#include "host/endings.hpp"

#include <clk/detail/host_context.hpp>
#include <clk/detail/tags.hpp>
#include <exception>
#include <stdexcept>
#include <utility>

#include "support/kernel_info.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

// <cassert> hides it under NDEBUG.
extern "C" [[noreturn]] void __assert_fail(const char* condition, const char* file, unsigned line,
                                           const char* function) noexcept;

namespace clk::detail {
namespace {

std::exception_ptr& ending() { return of_this_thread<std::exception_ptr>(); }

/// It throws and catches, so that a debugger's `catch throw` stops with the kernel on the stack.
template <class Describe>
void end_if_in_kernel(const Describe& describe) {
  if (ending_target == nullptr) return;
  try {
    throw describe();
  } catch (...) {
    ending() = std::current_exception();
  }
  std::longjmp(*ending_target, 1);
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local std::jmp_buf* ending_target = nullptr;

void run_endable(const std::function<void()>& items) {
  std::jmp_buf here;
  struct restorer {
    std::jmp_buf* outer;
    ~restorer() { ending_target = outer; }
  } const restore{std::exchange(ending_target, &here)};
  if (setjmp(here) != 0) std::rethrow_exception(std::exchange(ending(), nullptr));
  items();
}

void throw_bad_index(std::size_t index, bool is_signed, std::size_t size, const char* file,
                     int line, bool unwinds) {
  const auto describe = [&] {
    return located_error(concat(file, ":", line), describe_bad_index(index, is_signed, size));
  };
  if (!unwinds) end_if_in_kernel(describe);
  throw describe();
}

void end_work_item_if_in_kernel(const char* location, const char* message) noexcept {
  end_if_in_kernel([&] { return located_error(location, message); });
}

/// What clkc renames `__assert_fail` to, in files with kernels.
extern "C" [[noreturn]] void clk_assert_fail(const char* condition, const char* file, unsigned line,
                                             const char* function) noexcept {
  end_if_in_kernel([&] {
    return located_error(concat(file, ":", line), concat("assertion failed: ", condition));
  });
  __assert_fail(condition, file, line, function);
}

}  // namespace clk::detail

/// The same for libstdc++'s function, which its headers declare in this namespace.
namespace std {

// NOLINTNEXTLINE(bugprone-std-namespace-modification)
[[noreturn]] void clk_library_assert_fail(const char* file, int line, const char* function,
                                          const char* condition) noexcept {
  clk::detail::end_if_in_kernel(
      [&] { return logic_error(clk::detail::concat("assertion failed: ", condition)); });
  __assert_fail(condition, file, line, function);
}

}  // namespace std
