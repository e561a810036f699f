// Failures of work that nobody is waiting for yet. Each is thrown once, or printed at exit.
#pragma once

#include <memory>
#include <string>
#include <vector>

namespace clk::detail {

/// The failures that an operation's results, or a buffer's contents, depend on. Thread-safe.
class failure_list {
 public:
  /// Records a new failure. `origin` stands for the queue that it happened on.
  void add(std::string message, const void* origin);
  void inherit(const failure_list& other);
  /// Throws one error for those that have not been thrown.
  void throw_pending();
  /// Only for a list that no other thread can see.
  void clear() { failures_.clear(); }

  struct failure;

 private:
  std::vector<std::shared_ptr<failure>> failures_;
};

/// Throws one error for all failures not yet thrown; with an `origin`, only for those from it.
void throw_pending_failures(const void* origin = nullptr);

}  // namespace clk::detail
