// The elements behind `clk::buffer` handles, and which copies of them are up to date.
#pragma once

#include <atomic>
#include <clk/detail/storage.hpp>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <vector>

#include "host/memory.hpp"
#include "lane.hpp"
#include "opencl/memory.hpp"
#include "operation.hpp"
#include "support/interval_set.hpp"

namespace clk::detail {

inline bool writes(access how) { return how == access::write || how == access::read_write; }

/// Copies are tracked byte by byte, so that a slice moves only itself. Order is kept for the
/// storage as a whole: each use comes after the last write, and a write also after the reads since.
class storage : public storage_header,
                public resource,
                public std::enable_shared_from_this<storage> {
 public:
  storage(std::size_t bytes, std::size_t alignment, bool zeroed);
  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;
  ~storage();

  /// The storage whose host memory holds `address`, or null.
  static std::shared_ptr<storage> containing(const void* address);

  /// The size of all storages that only unretired operations still keep alive.
  static std::size_t abandoned_bytes();

  void add_handle() noexcept;
  void drop_handle() noexcept;
  [[nodiscard]] bool has_one_handle() const {
    return handles_.load(std::memory_order_acquire) == 1;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] interval bytes_at(const void* first, std::size_t bytes) const {
    const auto begin = static_cast<std::size_t>(static_cast<const std::byte*>(first) - host);
    return {begin, begin + bytes};
  }

  /// A hint, set before any use: devices write it, and only the host reads it.
  bool is_for_host = false;

  /// Hold it while calling any member below.
  std::mutex mutex;

  /// Waits, throws the failures that the contents depend on, and makes `range` valid on the host.
  /// If it is `overwritten`, its old contents are not fetched.
  void use_on_host(interval range, access how, bool overwritten);

  /// Makes `range` valid on the lane's device, in time for that lane's next operation.
  void bring_to(lane& target, interval range);
  /// Allocates it on first use.
  const opencl::memory& memory_on(opencl::device& device) { return replica_on(device).memory; }

  /// Call these two around submitting an operation that uses `range`.
  void order(operation& work, access how);
  void record(operation& work, interval range, access how);

  /// Gives up-to-date memory to other code, and counts that as a write.
  cl_mem expose(lane& target);
  /// Takes other code's memory as the only valid copy.
  void adopt(opencl::memory foreign);

 private:
  struct replica {
    opencl::memory memory;
    interval_set valid;  // unused if the memory is the host's
    bool exposed = false;
  };

  /// The mutex keeps other writers out.
  void begin_epoch() {
    epoch.store(epoch.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  replica& replica_on(opencl::device& device);
  interval_set& valid_in(replica& copy) {
    return copy.memory.is_host_memory() ? on_host_ : copy.valid;
  }
  void make_only_copy(interval_set& valid, interval range);
  void fetch(interval range);
  void download(const opencl::memory& from, interval range);
  void fill_with_zeroes(lane& target, replica& copy, interval range);
  void wait_for_users(access how);
  void order_after_users(operation& work, access how);
  void note_user(operation& work, access how);
  void catch_up_with_other_code(const lane* except);

  std::size_t size_;
  bool zeroed_;
  std::shared_ptr<host::block> block_;
  std::atomic<std::size_t> handles_{0};
  std::shared_ptr<storage> held_by_handles_;
  bool abandoned_ = false;

  interval_set initialized_;  // valid somewhere
  interval_set on_host_;
  std::list<replica> replicas_;
  bool exposed_ = false;

  operation_ptr last_write_;
  std::vector<operation_ptr> reads_;  // the latest on each lane
};

}  // namespace clk::detail
