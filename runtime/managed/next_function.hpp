// Finds the functions that this library's own hide.
#pragma once

#include <atomic>

namespace clk::detail::heap {

/// A library that a plug-in brought is not behind this one, but the `caller` can see it.
void* find_next(const char* name, const void* caller);

/// A guarded static would not do: its guard may call `syscall`, or a sanitizer that is starting.
template <class Function>
class next_function {
 public:
  Function* get(const char* name, const void* caller = nullptr) {
    if (known_ == nullptr) [[unlikely]]
      known_ = reinterpret_cast<Function*>(find_next(name, caller));
    return known_;
  }

 private:
  std::atomic<Function*> known_{nullptr};
};

}  // namespace clk::detail::heap
