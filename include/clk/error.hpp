#pragma once

#include <stdexcept>
#include <string>

#ifdef _LIBCPP_VERSION
#error "clk needs libstdc++: its runtime's strings and exceptions are not those of libc++"
#endif

namespace clk {

/// Every run-time failure. `what()` names the cause, and for a kernel the C++ file and line.
class [[gnu::visibility("default")]] error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {
[[noreturn]] void throw_error(const std::string& message);
}

}  // namespace clk

// Under -fno-exceptions the runtime throws instead, which ends the program with the message.
#ifdef __cpp_exceptions
#define CLK_THROW(...) throw ::clk::error(__VA_ARGS__)
#else
#define CLK_THROW(...) ::clk::detail::throw_error(__VA_ARGS__)
#endif
