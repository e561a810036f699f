// The elements behind `clk::buffer` handles, and which copies of them are up to date.
#pragma once

#include <atomic>
#include <clk/detail/storage.hpp>
#include <cstddef>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "core/lane.hpp"
#include "core/operation.hpp"
#include "core/summaries.hpp"
#include "host/memory.hpp"
#include "host/page_guard.hpp"
#include "opencl/memory.hpp"
#include "support/interval_set.hpp"

namespace clk::detail {

inline bool writes(access how) { return how == access::write || how == access::read_write; }

/// Copies are tracked byte by byte, so that a slice moves only itself. Order is kept for the
/// storage as a whole: each use comes after the last write, and a write also after the reads since.
class storage final : public storage_header,
                      public resource,
                      public std::enable_shared_from_this<storage> {
 public:
  storage(std::size_t bytes, std::size_t alignment, bool zeroed);
  storage(const storage&) = delete;
  storage& operator=(const storage&) = delete;
  ~storage() override;

  std::shared_ptr<resource> share() override { return shared_from_this(); }

  /// The storage whose host memory holds `address`, or null.
  static std::shared_ptr<storage> containing(const void* address);

  static std::vector<std::shared_ptr<storage>> overlapping(interval addresses);

  /// The size of all storages that only unretired operations still keep alive.
  static std::size_t abandoned_bytes();

  void add_handle() noexcept;
  void drop_handle() noexcept;
  [[nodiscard]] bool has_one_handle() const {
    return handles_.load(std::memory_order_acquire) == 1;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] interval bytes_at(const void* first, std::size_t bytes) const {
    const std::size_t begin =
        reinterpret_cast<std::uintptr_t>(first) - reinterpret_cast<std::uintptr_t>(host);
    return {begin, begin + bytes};
  }

  /// A hint, set before any use: devices write it, and only the host reads it.
  bool is_for_host = false;
  /// Likewise: no use depends on what an unrelated one left in it, so it passes no failure on.
  bool is_scratch = false;

  /// Hold it while calling any member below.
  std::mutex mutex;

  /// Waits, throws the failures that the contents depend on, and makes `range` valid on the host.
  /// If it is `overwritten`, its old contents are not fetched.
  void use_on_host(interval range, access how, bool overwritten);

  /// Whether such a use would have to wait for a device.
  [[nodiscard]] bool is_busy(access how) const;

  /// Says that the program may keep a pointer to `range`, which must then stay true.
  void lend(interval range, access how);
  [[nodiscard]] bool is_lent() const { return guard_.has_value(); }
  /// On a lent storage, call these first and last of all for a use by a device. Any write of the
  /// operation counts for `how`. It `is_awaited` if the program goes on only after it.
  void guard_before_use(opencl::device& device, interval range, access how, bool is_awaited);
  void guard_after_use(interval range, access how);
  [[nodiscard]] bool is_guarded() const { return guard_ && guard_->is_active(); }
  /// Waits, fetches all that is lent, and leaves no page protected.
  void lift_guard();

  /// Makes `range` valid on the lane's device, in time for that lane's next operation.
  void bring_to(lane& target, interval range);
  /// Allocates it on first use.
  const opencl::memory& memory_on(opencl::device& device);

  /// Null if other code could change the bytes unseen.
  std::shared_ptr<summary> summary_of(interval range, const integer_fields& fields,
                                      opencl::device& device) {
    return exposed_ ? nullptr : summaries_.of(range, fields, device);
  }

  /// Call these two around submitting an operation that uses `range`.
  void order(operation& work, access how);
  void record(operation& work, interval range, access how);

  /// Gives up-to-date memory to other code, and counts that as a write.
  cl_mem expose(lane& target);
  /// Whether other code has its memory, and so may use it under another name too.
  [[nodiscard]] bool is_exposed() const { return exposed_; }
  /// Takes other code's memory as the only valid copy.
  void adopt(opencl::memory foreign);

 private:
  struct replica {
    opencl::memory memory;
    interval_set valid;  // unused if the memory is the host's
    bool exposed = false;
    std::optional<opencl::memory> aside = {};  // for when the host's pages are
  };

  /// It names an operation without counting as a reference, which would slow each launch.
  struct read {
    lane* owner;
    std::uint64_t serial;

    [[nodiscard]] operation_ptr unretired() const { return owner->unretired(serial); }
  };

  /// The mutex keeps other writers out.
  void begin_epoch() {
    epoch.store(epoch.load(std::memory_order_relaxed) + 1, std::memory_order_relaxed);
  }
  replica& replica_on(opencl::device& device);
  // A warm launch needs neither of these two, and is quicker if they are not inlined.
  [[gnu::noinline]] replica& add_replica(opencl::device& device);
  [[gnu::noinline]] void update(lane& target, replica& copy, interval range);
  interval_set& valid_in(replica& copy) {
    return copy.memory.is_host_memory() ? on_host_ : copy.valid;
  }
  void make_only_copy(interval_set& valid, interval range);
  void fetch(interval range);
  void write_on_host(interval range, const std::function<void(std::byte*)>& write);
  void download(const opencl::memory& from, interval range);
  void fill_with_zeroes(lane& target, replica& copy, interval range);
  void wait_for_users(access how);
  void order_after_users(operation& work, access how);
  void note_user(operation& work, access how);
  void catch_up_with_other_code(const lane* except);

  // In storage_pointers.cpp.
  [[nodiscard]] bool is_lent_against(interval range, access how) const;
  void wait_for_users_in_place();
  /// Fetches what is lent on the pages of `range`, so that `open_pages` may follow.
  void fetch_lent_around(interval range, interval except);
  void open_pages(interval range, access how);
  static bool serve_fault(const void* address);
  void open_after_fault(interval byte);

  std::size_t size_;
  bool zeroed_;
  std::shared_ptr<host::block> block_;
  std::atomic<std::size_t> handles_{0};
  std::shared_ptr<storage> held_by_handles_;
  bool abandoned_ = false;

  interval_set initialized_;  // valid somewhere
  interval_set on_host_;
  std::atomic<bool> exposed_{false};
  summaries summaries_;

  interval_set lent_;
  interval_set lent_writable_;
  std::optional<host::page_guard> guard_;  // from the first loan on
  std::list<replica> replicas_;            // which may use the guard's addresses
  bool guards_in_place_ = false;

  operation_ptr last_write_;
  std::vector<read> reads_;  // the latest on each lane
};

}  // namespace clk::detail
