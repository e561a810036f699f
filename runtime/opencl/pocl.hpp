// What PoCL needs from its surroundings, and what it must not do to them.
#pragma once

#include <array>
#include <csignal>

namespace clk::detail::opencl {

/// PoCL cannot build without a cache that it can write. If the user has none, this gives it a
/// temporary folder. Call it before loading drivers.
void give_pocl_a_usable_cache();
void remove_temporary_pocl_cache();

/// In this scope PoCL can find its linker, and wait for it. A program that ignores or handles
/// SIGCHLD would take the linker's status away, so it gets that signal only afterwards.
class linker_run {
 public:
  linker_run();
  linker_run(const linker_run&) = delete;
  linker_run& operator=(const linker_run&) = delete;
  ~linker_run();

  /// Whether the linker has to finish within the scope.
  [[nodiscard]] bool must_be_awaited() const { return holds_signal_; }

 private:
  bool holds_signal_ = false;
};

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
