// Which side has the current contents of each of the heap's pages. Their protection says so:
//
//   writable     the host
//   read-only    both
//   no access    the device
//
// A touch of a protected page faults, and brings it home with its neighbours. Pages that must not
// be protected are *compared* instead: the host keeps what it last sent, and takes back what
// differs.
#pragma once

#include <array>
#include <clk/detail/abi.hpp>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "core/lane.hpp"
#include "core/summaries.hpp"
#include "host/page_guard.hpp"
#include "managed/arena.hpp"
#include "managed/placements.hpp"

namespace clk::detail::heap {

/// It uses one device at a time. All intervals are addresses, and are widened to whole pages.
class residency {
 public:
  /// `on_change` hears of pages that the host may now write.
  residency(host::fault_server serve, std::function<void(interval)> on_change);

  /// Makes the lane's device the one in use, and the lane's next command follow all before it.
  void use_lane(lane& target);
  [[nodiscard]] placements& places() { return *places_; }
  [[nodiscard]] bool has_copies() const { return !guard_.unwritable().empty(); }
  [[nodiscard]] bool is_shared(interval addresses) const;
  /// The pages among them of which the device has no current copy.
  [[nodiscard]] std::vector<interval> host_only(interval addresses) const;
  /// Null unless they are shared, so that any change to them is seen here.
  std::shared_ptr<summary> summary_of(interval addresses, const integer_fields& fields,
                                      opencl::device& device) {
    return is_shared(addresses) ? summaries_.of(addresses, fields, device) : nullptr;
  }
  /// It changes whenever pooled memory moves.
  [[nodiscard]] std::uint64_t layout() const { return layout_; }

  /// Brings home whatever overlaps `pages` on the device, and frees its place.
  void evict(interval pages);
  void evict_all();
  /// For an allocation that is about to be freed: its contents no longer matter.
  void discard(interval pages);

  /// The same, but it keeps its place and its protection. False if it has none.
  bool abandon_contents(interval pages);

  [[nodiscard]] bool can_protect() const { return guard_.works(); }
  // The rest need the pages to have places.

  /// Protects them, and sends what the device lacks, except for `skipped`. False if some must be
  /// compared instead.
  bool share(interval addresses, interval skipped = {});
  /// Sends what differs, and leaves their protection as it is.
  void send_changes(interval addresses);
  /// Says that the latest command may have written them. It must have retired if any is compared.
  void note_written(interval addresses);
  void note_command(operation& work) { last_command_ = operation_ptr(work); }

  void bring_home(interval addresses, access how);
  /// Also fetches ahead, by more each time that the program goes on in one direction.
  void serve_touch(std::uintptr_t address);
  void make_readable(interval addresses);

  /// In a forked child, once the parent has brought everything home.
  void abandon_device();

  /// Waits until no kernel uses the device's copies.
  void wait();

 private:
  using page_copy = std::array<std::byte, page_bytes>;

  template <class Visit>
  void for_each_placed(interval pages, const Visit& visit);
  void protect_and_send(interval pages, interval skipped);
  void fetch(interval pages);
  void take_changes(interval pages);
  void drop_copies(interval pages);
  interval with_read_ahead(std::uintptr_t address, interval closed);

  host::block block_;
  host::page_guard guard_;
  std::function<void(interval)> on_change_;
  std::optional<placements> places_;
  std::uint64_t layout_ = 1;
  operation_ptr last_command_;
  summaries summaries_;
  interval_set undefined_;  // inaccessible pages that nothing has written since they were freed
  std::map<std::uintptr_t, page_copy> sent_;  // of compared pages
  std::vector<interval> streams_;             // what recent faults opened, the latest last
};

}  // namespace clk::detail::heap
