// What PoCL needs from its surroundings, and what it must not do to them.
#pragma once

#include <array>
#include <csignal>
#include <string_view>

namespace clk::detail::opencl {

/// PoCL cannot build without a cache that it can write. If the user has none, this gives it a
/// temporary folder. Call it before loading drivers.
void give_pocl_a_usable_cache();
void remove_temporary_pocl_cache();

/// PoCL 7 adds barriers to loops that have none, and then runs some code after them twice. This
/// turns that off, as it is in earlier versions. Call it before building.
void keep_pocl_from_adding_barriers(std::string_view platform_version);

/// Loading PoCL replaces the program's signal handlers, and makes the host's own `7 / 0` give 7.
/// This puts them back at the end of its scope, and leaves PoCL only the SIGFPEs of its kernels.
class preserved_signals {
 public:
  preserved_signals();
  preserved_signals(const preserved_signals&) = delete;
  preserved_signals& operator=(const preserved_signals&) = delete;
  ~preserved_signals();

 private:
  std::array<struct sigaction, SIGSYS + 1> actions_{};
  stack_t alternate_stack_{};  // AddressSanitizer aborts if it finds this replaced
};

}  // namespace clk::detail::opencl
