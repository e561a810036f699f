#pragma once

#include "core/launcher.hpp"
#include "host/pointer_checks.hpp"

namespace clk::detail {

/// Calls the C++ that the host compiler built, on all cores, and returns when it has finished.
class host_launcher final : public launcher {
 public:
  explicit host_launcher(const checked_launch& launch);

  operation_ptr run(const box& part) override;

 private:
  /// Runs units on this thread for as long as waking others would not pay, and gives their number.
  [[nodiscard]] std::uint64_t run_while_short(std::uint64_t first, std::uint64_t units,
                                              std::uint64_t piece,
                                              profile_clock::time_point start) const;
  void note_pace(profile_clock::duration taken, std::uint64_t units) const;
  void run_piece(std::uint64_t first, std::uint64_t last) const;

  const checked_launch& launch_;
  pointer_checks pointer_checks_;
};

}  // namespace clk::detail
