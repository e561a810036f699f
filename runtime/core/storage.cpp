#include "core/storage.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>
#include <tuple>

#include "opencl/transfer.hpp"
#include "support/process.hpp"

namespace clk::detail {
namespace {

struct storages_by_address {
  std::mutex mutex;
  std::map<const std::byte*, storage*> all;
};

std::atomic<std::size_t> total_abandoned{0};

void wait_for(const operation_ptr& work) {
  if (work) work->owner->wait(*work);
}

}  // namespace

storage::storage(std::size_t bytes, std::size_t alignment, bool zeroed)
    : size_(bytes), zeroed_(zeroed), block_(std::make_shared<host::block>(bytes, alignment)) {
  host = block_->data();
  auto& known = immortal<storages_by_address>();
  const std::scoped_lock lock(known.mutex);
  known.all.emplace(host, this);
}

storage::~storage() {
  if (abandoned_) total_abandoned -= size_;
  auto& known = immortal<storages_by_address>();
  const std::scoped_lock lock(known.mutex);
  known.all.erase(host);
}

std::shared_ptr<storage> storage::containing(const void* address) {
  const auto* byte = static_cast<const std::byte*>(address);
  auto& known = immortal<storages_by_address>();
  const std::scoped_lock lock(known.mutex);
  const auto after = known.all.upper_bound(byte);
  if (after == known.all.begin()) return nullptr;
  storage& nearest = *std::prev(after)->second;
  return std::less<>()(byte, nearest.host + nearest.size_) ? nearest.weak_from_this().lock()
                                                           : nullptr;
}

std::vector<std::shared_ptr<storage>> storage::overlapping(interval addresses) {
  std::vector<std::shared_ptr<storage>> found;
  auto& known = immortal<storages_by_address>();
  const std::scoped_lock lock(known.mutex);
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  auto each = known.all.upper_bound(reinterpret_cast<const std::byte*>(addresses.begin));
  for (each = each == known.all.begin() ? each : std::prev(each); each != known.all.end(); ++each) {
    const auto first = reinterpret_cast<std::uintptr_t>(each->first);
    if (first >= addresses.end) break;
    if (first + each->second->size_ <= addresses.begin) continue;
    if (auto alive = each->second->weak_from_this().lock()) found.push_back(std::move(alive));
  }
  return found;
}

std::size_t storage::abandoned_bytes() { return total_abandoned; }

void storage::add_handle() noexcept {
  if (handles_.fetch_add(1, std::memory_order_relaxed) == 0) {
    held_by_handles_ = weak_from_this().lock();
  }
}

void storage::drop_handle() noexcept {
  if (handles_.fetch_sub(1, std::memory_order_acq_rel) != 1 || lost_threads_in_fork()) return;
  abandoned_ = true;
  total_abandoned += size_;
  const std::shared_ptr<storage> perhaps_last = std::move(held_by_handles_);
}

void storage::use_on_host(interval range, access how, bool overwritten) {
  catch_up_with_other_code(nullptr);
  if (!overwritten) fetch(range);
  // Once a page is open, old pointers reach all of it.
  const bool opens_pages = is_guarded();
  if (opens_pages) fetch_lent_around(range, range);
  wait_for_users(how);
  failures.throw_pending();
  if (opens_pages) open_pages(range, how);
  if (writes(how)) make_only_copy(on_host_, range);
  block_->note_touched();
}

void storage::fetch(interval range) {
  if (on_host_.contains(range)) return;
  block_->note_touched();
  for (const replica& copy : replicas_) {
    for (const interval missing : on_host_.gaps(range)) {
      for (const interval piece : copy.valid.within(missing)) {
        download(copy.memory, piece);
        on_host_.add(piece);
      }
    }
  }
  if (zeroed_ && !block_->starts_zeroed()) {
    for (const interval piece : on_host_.gaps(range)) {
      write_on_host(piece,
                    [&](std::byte* start) { std::memset(start + piece.begin, 0, piece.size()); });
    }
  }
  on_host_.add(range);
  initialized_.add(range);
}

void storage::write_on_host(interval range, const std::function<void(std::byte*)>& write) {
  if (!is_guarded()) return write(host);
  if (!guard_->is_aside()) wait_for_users_in_place();
  guard_->write_unseen(range, write);
}

void storage::download(const opencl::memory& from, interval range) {
  if (is_guarded()) wait_for_users_in_place();
  cl_command_queue behind_writer = nullptr;
  // In a profile, the transfer's time must not include the kernel's.
  if (last_write_ && last_write_->owner->driver() == &from.owner() &&
      !opencl::is_staged(from.owner(), range.size()) && !profiling()) {
    behind_writer = last_write_->owner->queue_behind(*last_write_);
  }
  if (behind_writer == nullptr) wait_for(last_write_);
  const auto read_into = [&](std::byte* start) {
    opencl::download(from, range.begin, start + range.begin, range.size(), behind_writer);
  };
  write_on_host(range, std::ref(read_into));
  if (behind_writer != nullptr) last_write_->owner->retire_through(last_write_->serial);
}

void storage::bring_to(lane& target, interval range) {
  if (exposed_) catch_up_with_other_code(&target);
  replica& copy = replica_on(*target.driver());
  if (!valid_in(copy).contains(range)) update(target, copy, range);
}

void storage::update(lane& target, replica& copy, interval range) {
  begin_epoch();
  if (copy.memory.is_host_memory()) {
    fetch(range);
    return;
  }
  for (const interval missing : copy.valid.gaps(range)) {
    for (const interval piece : initialized_.within(missing)) {
      wait_for_users(access::write);  // two queues may not touch a memory object while one writes
      fetch(piece);
      if (is_guarded()) {
        fetch_lent_around(piece, piece);
        open_pages(piece, access::read);
      }
      opencl::upload(copy.memory, piece.begin, host + piece.begin, piece.size());
      copy.valid.add(piece);
    }
  }
  for (const interval unwritten : copy.valid.gaps(range)) {
    if (zeroed_) fill_with_zeroes(target, copy, unwritten);
    copy.valid.add(unwritten);
    initialized_.add(unwritten);
  }
}

void storage::fill_with_zeroes(lane& target, replica& copy, interval range) {
  const operation_ptr work = operation::create(target);
  work->label = "fill";
  work->bytes = range.size();
  order(*work, access::write);
  target.submit(*work, [&](command_target to) {
    const std::byte zeroes[16]{};  // wide patterns fill faster
    const std::size_t pattern_size = std::size_t{1}
                                     << std::countr_zero(range.begin | range.end | sizeof zeroes);
    work->set_commands(opencl::enqueue_fill(to, copy.memory.get(), range, {zeroes, pattern_size}));
  });
  note_user(*work, access::write);
}

const opencl::memory& storage::memory_on(opencl::device& device) {
  replica& copy = replica_on(device);
  if (!guard_ || !guard_->is_aside()) [[likely]]
    return copy.memory;
  if (!copy.aside) copy.aside.emplace(opencl::memory::in_place(device, guard_->aside(), size_));
  return *copy.aside;
}

storage::replica& storage::replica_on(opencl::device& device) {
  for (replica& copy : replicas_) {
    if (&copy.memory.owner() == &device) return copy;
  }
  return add_replica(device);
}

storage::replica& storage::add_replica(opencl::device& device) {
  const bool in_place = device.shares_host_memory() &&
                        reinterpret_cast<std::uintptr_t>(host) % device.base_alignment == 0;
  if (in_place) block_->note_touched();
  return replicas_.emplace_back(replica{in_place ? opencl::memory::in_place(device, host, size_)
                                        : is_for_host
                                            ? opencl::memory::allocate_for_host(device, size_)
                                            : opencl::memory::allocate(device, size_),
                                        {}});
}

void storage::make_only_copy(interval_set& valid, interval range) {
  summaries_.drop(range);
  if (&valid != &on_host_) on_host_.remove(range);
  for (replica& copy : replicas_) {
    if (&valid != &copy.valid) copy.valid.remove(range);
  }
  valid.add(range);
  initialized_.add(range);
}

bool storage::is_busy(access how) const {
  const auto is_running = [](const read& each) { return !each.owner->has_retired(each.serial); };
  return (last_write_ && !last_write_->is_retired()) ||
         (writes(how) && std::ranges::any_of(reads_, is_running));
}

void storage::wait_for_users(access how) {
  wait_for(last_write_);
  last_write_ = {};
  if (!writes(how)) return;
  for (const read& each : reads_) wait_for(each.unretired());
  reads_.clear();
}

void storage::order(operation& work, access how) {
  work.uses.push_back({this, writes(how) && !is_scratch});
  order_after_users(work, how);
}

void storage::order_after_users(operation& work, access how) {
  const auto come_after = [&](const operation_ptr& earlier) {
    if (!earlier || earlier->owner == work.owner || earlier->is_retired()) return;
    if (earlier->owner->driver() == work.owner->driver()) {
      if (operation_ptr event = earlier->owner->event_for(*earlier)) {
        work.awaited.push_back(std::move(event));
      }
    } else {
      wait_for(earlier);  // an event means nothing in another device's context
    }
  };
  come_after(last_write_);
  if (!writes(how)) return;
  for (const read& each : reads_) {
    if (each.owner != work.owner) come_after(each.unretired());
  }
}

void storage::record(operation& work, interval range, access how) {
  begin_epoch();
  if (writes(how)) make_only_copy(valid_in(replica_on(*work.owner->driver())), range);
  note_user(work, how);
}

void storage::note_user(operation& work, access how) {
  if (writes(how)) {
    last_write_ = operation_ptr(work);
    reads_.clear();
    return;
  }
  auto own = std::ranges::find(reads_, work.owner, &read::owner);
  if (own == reads_.end()) own = reads_.insert(own, {work.owner, 0});
  own->serial = work.serial;
}

/// Other code may have put anything on the queues it holds, so each counts as having written.
void storage::catch_up_with_other_code(const lane* except) {
  if (!exposed_ || exit_has_begun()) return;
  for (lane* other : lane::all()) {
    if (other == except || !other->is_exposed()) continue;
    const operation_ptr marker = operation::create(*other);
    order(*marker, access::write);
    other->submit_marker(*marker);
    note_user(*marker, access::write);
  }
}

cl_mem storage::expose(lane& target) {
  const interval whole{0, size_};
  if (is_guarded() && guards_in_place_) lift_guard();
  if (is_lent()) guard_before_use(*target.driver(), whole, access::read_write, true);
  bring_to(target, whole);
  wait_for_users(access::write);
  failures.throw_pending();

  replica& copy = replica_on(*target.driver());
  if (copy.memory.is_host_memory() && !copy.exposed) {
    // Other code may retain the memory object, and needs the bytes under it for as long.
    using keeper = std::shared_ptr<host::block>;
    auto kept = std::make_unique<keeper>(block_);
    const auto let_go = [](cl_mem, void* block) { delete static_cast<keeper*>(block); };
    opencl::check(clSetMemObjectDestructorCallback(copy.memory.get(), let_go, kept.get()),
                  "clSetMemObjectDestructorCallback");
    std::ignore = kept.release();
  }
  copy.memory.forbid_reuse();
  copy.exposed = exposed_ = true;
  make_only_copy(valid_in(copy), whole);
  begin_epoch();
  if (is_lent() && guard_->works()) guard_after_use(whole, access::read_write);
  return copy.memory.get();
}

void storage::adopt(opencl::memory foreign) {
  replica& copy = replicas_.emplace_back(replica{std::move(foreign), {}, true});
  exposed_ = true;
  make_only_copy(copy.valid, {0, size_});
}

}  // namespace clk::detail
