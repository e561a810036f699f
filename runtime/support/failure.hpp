// Failures of work that nobody is waiting for yet.
//
// No thread is thrown a failure twice. Within that, it is thrown by every wait on an event that it
// affects; and by other waits, to the first thread that comes and to the thread that launched it.
// One that is never thrown is printed at exit.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace clk::detail {

/// Who started some work. Neither number is ever reused.
struct origin {
  std::uint64_t queue = 0;
  std::uint64_t thread = 0;

  friend bool operator==(const origin&, const origin&) = default;
};

/// The calling thread's number, or that of the thread that it acts for.
std::uint64_t acting_thread();
/// A callback acts for the thread that added it.
void act_for(std::uint64_t thread);

/// The failures that an operation's results, or a buffer's contents, depend on. Thread-safe.
class failure_list {
 public:
  /// Records a new failure.
  void add(std::string message, origin from);
  void inherit(const failure_list& other);
  /// For a buffer: throws one error for those that are due to this thread.
  void throw_pending();
  /// The same for a retired operation, whose failures are due to every thread.
  void throw_to_waiter();
  /// Only for a list that no other thread can see.
  void clear() { failures_.clear(); }

  struct failure;

 private:
  std::vector<std::shared_ptr<failure>> failures_;
};

/// Throws one error for all failures that are due to this thread, or for those of one queue.
void throw_pending_failures(std::optional<std::uint64_t> queue = {});

/// Throws one error for those that no thread has been thrown.
void throw_unobserved_failures();

}  // namespace clk::detail
