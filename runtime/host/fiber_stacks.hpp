// Stacks for the work-items that one thread has suspended at a barrier.
#pragma once

#include <boost/context/stack_context.hpp>
#include <cstddef>
#include <functional>
#include <vector>

namespace clk::detail {

/// The stack that an item with this many bytes of variables gets.
std::size_t stack_size_for(std::size_t private_bytes);

/// The size of the stacks that this thread's fibers get. A launch sets it.
extern constinit thread_local std::size_t fiber_stack_size;

/// Calls `body` on such a stack.
void run_on_fiber(const std::function<void()>& body);

/// Keeps its stacks for reuse, since mapping one costs as much as thousands of barriers.
class fiber_stacks {
 public:
  fiber_stacks() = default;
  fiber_stacks(const fiber_stacks&) = delete;
  fiber_stacks& operator=(const fiber_stacks&) = delete;
  ~fiber_stacks() { release(); }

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

  void release();

  std::vector<mapping> mappings_;
  std::size_t stack_size_ = 0;
};

}  // namespace clk::detail
