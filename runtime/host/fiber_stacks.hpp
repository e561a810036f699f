// Stacks for the work-items that one thread has suspended at a barrier.
#pragma once

#include <boost/context/stack_context.hpp>
#include <cstddef>
#include <vector>

namespace clk::detail {

/// Keeps its stacks for reuse, since mapping one costs as much as thousands of barriers.
class fiber_stacks {
 public:
  fiber_stacks() = default;
  fiber_stacks(const fiber_stacks&) = delete;
  fiber_stacks& operator=(const fiber_stacks&) = delete;
  ~fiber_stacks();

  /// A stack allocator for Boost.Context that lends one of them.
  struct loan {
    boost::context::stack_context stack;

    [[nodiscard]] boost::context::stack_context allocate() const { return stack; }
    void deallocate(boost::context::stack_context&) const noexcept {}
  };

  loan lend(std::size_t index);

 private:
  struct mapping {
    std::byte* first;
    bool guarded;
  };

  std::vector<mapping> mappings_;
};

}  // namespace clk::detail
