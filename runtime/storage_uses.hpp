// The storages that one operation uses.
#pragma once

#include <memory>
#include <span>

#include "lane.hpp"
#include "operation.hpp"
#include "storage.hpp"

namespace clk::detail {

struct storage_use {
  std::shared_ptr<storage> target;
  interval bytes;
  access how;
  bool overwritten = false;  // its old contents do not matter
};

/// Locks the storages, which may repeat, for its lifetime.
class locked_uses {
 public:
  explicit locked_uses(std::span<const storage_use> uses);
  locked_uses(const locked_uses&) = delete;
  locked_uses& operator=(const locked_uses&) = delete;
  ~locked_uses();

  /// Makes them ready for work that the host does while they stay locked.
  void use_on_host() const;

  /// Makes them ready on `work`'s device, and submits it in program order. See `lane::submit`.
  template <class Enqueue>
  void submit(operation& work, Enqueue enqueue) const {
    prepare(work);
    work.owner->submit(work, enqueue);
    for (const storage_use& use : uses_) {
      if (use.how != access::none) use.target->record(work, use.bytes, use.how);
    }
  }

 private:
  void prepare(operation& work) const;
  [[nodiscard]] storage* next_after(const storage* previous) const;

  std::span<const storage_use> uses_;
};

}  // namespace clk::detail
