// All that clk-managed knows about devices, behind one lock.
//
// Locks are taken in the order: this one, storage, lane. Whoever holds it must not touch a
// protected page, since serving that fault takes it too.
#pragma once

#include <list>
#include <mutex>

#include "managed/mirror.hpp"
#include "managed/residency.hpp"
#include "support/own_allocations.hpp"

namespace clk::detail::heap {

class heap_state {
 public:
  heap_state();

  residency memory;

  /// One that is current, though it may have no places yet.
  mirror& mirror_for(const heap_use& use, std::span<const root> roots);
  void drop_mirrors(interval pages);
  void drop_latest_mirror() { mirrors_.pop_front(); }
  void note_changed(interval pages);

  static inline std::atomic<bool> has_protected{false};

 private:
  std::list<mirror> mirrors_;  // the most recently used first
};

/// The process's `heap_state`, for this thread alone.
class locked_heap {
 public:
  locked_heap();
  locked_heap(const locked_heap&) = delete;
  locked_heap& operator=(const locked_heap&) = delete;
  ~locked_heap();

  heap_state* operator->() const { return &state_; }

 private:
  own_allocations allocations_;
  heap_state& state_;
};

bool serve_fault(const void* address);

/// A child cannot use the device, so its parent brings everything home first.
void prepare_for_forks();

}  // namespace clk::detail::heap
