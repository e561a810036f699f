// Protects the pages of a block, so that a pointer into it faults instead of reaching stale bytes.
#pragma once

#include <cstddef>
#include <functional>

#include "host/memory.hpp"
#include "host/page_faults.hpp"
#include "support/interval_set.hpp"

namespace clk::detail::host {

/// Intervals are offsets into the block, and are widened to whole pages.
///
/// The guard has a second range of addresses, to which pages can be moved *aside* without copying.
/// There the runtime or a CPU driver can write them while the program's own addresses still fault.
class page_guard {
 public:
  page_guard(block& guarded, fault_server serve) : block_(guarded), serve_(serve) {}
  page_guard(const page_guard&) = delete;
  page_guard& operator=(const page_guard&) = delete;
  ~page_guard();

  [[nodiscard]] static interval pages_of(interval bytes);

  /// Whether any page is protected.
  [[nodiscard]] bool is_active() const { return !unwritable_.empty(); }
  [[nodiscard]] const interval_set& unreadable() const { return unreadable_; }
  [[nodiscard]] const interval_set& unwritable() const { return unwritable_; }

  // These three are false if the system refuses, as it then does for this block from now on.
  bool forbid_writes(interval bytes);
  bool forbid_access(interval bytes);
  /// Forbids all access, and leaves the contents at `aside()`.
  bool move_aside();

  [[nodiscard]] bool is_aside() const { return is_aside_; }
  [[nodiscard]] std::byte* aside() const { return aside_; }
  /// Whether the system has not refused yet.
  [[nodiscard]] bool works() const { return works_; }
  void give_up() { works_ = false; }

  // The block must not be aside.
  void allow_reads(interval bytes);
  void allow_access(interval bytes);
  /// Lifts all protection, and moves the contents back if they are aside.
  void lift();

  /// Calls `write` with an address that stands for the block's start, and through which `bytes` can
  /// be written. No other thread sees protected pages half written.
  void write_unseen(interval bytes, const std::function<void(std::byte*)>& write);

 private:
  [[nodiscard]] interval whole() const { return {0, block_.own_bytes()}; }
  bool prepare();
  bool protect(interval pages, int protection);
  void must_protect(interval pages, int protection);
  bool take_aside(interval pages);
  void bring_back(interval pages);
  void restore(interval pages);

  block& block_;
  fault_server serve_;
  interval_set unreadable_;
  interval_set unwritable_;  // includes the unreadable
  void* reserved_ = nullptr;
  std::size_t reserved_bytes_ = 0;
  std::byte* aside_ = nullptr;
  bool is_aside_ = false;
  bool works_ = true;
};

}  // namespace clk::detail::host
