// The storages that one operation uses.
#pragma once

#include <boost/container/small_vector.hpp>
#include <memory>
#include <span>

#include "core/lane.hpp"
#include "core/operation.hpp"
#include "core/spare_memory.hpp"
#include "core/storage.hpp"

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

  /// For the program's own code, which may touch more than it needs. A fault on a locked storage
  /// could not be served.
  void lift_guards() const;

  /// Makes them ready on `work`'s device, and submits it in program order. See `lane::submit`.
  /// It `is_awaited` if the caller is about to wait for it.
  template <class Enqueue>
  void submit(operation& work, Enqueue enqueue, bool is_awaited = false,
              const step* fusable = nullptr) const {
    retry_with_more_memory([&] {
      prepare(work, is_awaited);
      work.owner->submit(work, enqueue, fusable);
    });
    record(work);
  }

 private:
  void prepare(operation& work, bool is_awaited) const;
  void record(operation& work) const;
  [[nodiscard]] bool is_written(const storage& target) const;

  std::span<const storage_use> uses_;
  boost::container::small_vector<storage*, 32> locked_;
};

}  // namespace clk::detail
