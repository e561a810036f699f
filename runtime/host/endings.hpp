// Ends a work-item of the host device early: at a bad index, a failed assert or a noreturn call.
//
// They cannot throw their way out, since the C library declares assert's handler noexcept, and the
// user's functions may be so too. They jump instead, and as on a device no destructors run.
#pragma once

#include <clk/error.hpp>
#include <csetjmp>
#include <cstddef>
#include <functional>
#include <string>

namespace clk::detail {

/// An error that knows the line that it comes from.
struct located_error : error {
  located_error(const std::string& at, const std::string& what)
      : error(at + ": " + what), location_size(at.size()) {}

  std::size_t location_size;
};

/// An error of a whole group, for which no one item is to blame.
struct group_error : error {
  using error::error;
};

/// Calls `items`. If one of them ends early, that becomes a `located_error` from here.
void run_endable(const std::function<void()>& items);

/// Where the running item jumps to. Each fiber has its own, so a switch must restore it.
[[gnu::tls_model("initial-exec")]] extern constinit thread_local std::jmp_buf* ending_target;

}  // namespace clk::detail
