// Keeps true the pointers into a storage that the program holds.
//
// Bytes are *lent* from the moment that a pointer to them is given out. Only their pages are ever
// protected, and only on a change of hands, so further launches make no system call.
//
//   a device with its own memory   reads: pages lent for writing become read-only
//                                  writes: lent pages become inaccessible
//   a driver that works in place   reads: likewise, but all pages
//                                  writes: all pages move aside, and it works on them there
//
// A touch then faults, and does what `b[i]` would have. Where pages cannot be protected, each
// launch waits and fetches instead.
#include <unistd.h>

#include <algorithm>
#include <clk/error.hpp>
#include <cstdlib>
#include <string>
#include <tuple>

#include "core/storage.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {

using host::page_guard;

void storage::lend(interval range, access how) {
  if (is_for_host) return;  // only queries see these, and keep no pointer
  if (!guard_) guard_.emplace(*block_, serve_fault);
  lent_.add(range);
  if (writes(how)) lent_writable_.add(range);
}

void storage::guard_before_use(opencl::device& device, interval range, access how,
                               bool is_awaited) {
  const replica& copy = replica_on(device);
  const bool in_place = copy.memory.is_host_memory();
  if (guards_in_place_ != in_place && guard_->is_active()) lift_guard();
  guards_in_place_ = in_place;
  if (!in_place) {
    // This comes before the upload, or another thread's write in between would be lost.
    const interval shared = page_guard::pages_of(lent_writable_.hull_within(range));
    if (guard_->unwritable().contains(shared)) return;
    wait_for_users_in_place();
    begin_epoch();
    guard_->forbid_writes(shared);
    return;
  }
  if (guard_->is_aside()) return;
  if (writes(how) && guard_->is_active()) lift_guard();
  if (is_awaited || guard_->is_active() || !is_lent_against(range, how)) return;
  if (copy.exposed) return guard_->give_up();  // other code knows where the pages are
  wait_for_users(how);
  begin_epoch();
  if (!(writes(how) ? guard_->move_aside() : guard_->forbid_writes({0, size_}))) lift_guard();
}

void storage::guard_after_use(interval range, access how) {
  if (!is_lent_against(range, how) || guard_->is_aside()) return;
  if (writes(how) && !guards_in_place_) {
    const interval stale = page_guard::pages_of(lent_.hull_within(range));
    if (!guard_->unreadable().contains(stale)) guard_->forbid_access(stale);
  }
  if (!guard_->works()) lift_guard();
}

bool storage::is_lent_against(interval range, access how) const {
  return (writes(how) ? lent_ : lent_writable_).overlaps(range);
}

void storage::lift_guard() {
  const interval whole{0, size_};
  fetch_lent_around(whole, {});
  wait_for_users(access::write);
  open_pages(whole, access::write);
}

/// A driver's thread must never meet a protected page: serving that would wait for the driver.
void storage::wait_for_users_in_place() {
  const auto is_in_place = [](const replica& copy) { return copy.memory.is_host_memory(); };
  if (std::ranges::any_of(replicas_, is_in_place)) wait_for_users(access::write);
}

void storage::fetch_lent_around(interval range, interval except) {
  interval_set wanted;
  for (const interval piece : lent_.within(page_guard::pages_of(range))) wanted.add(piece);
  wanted.remove(except);
  for (const interval piece : wanted.within({0, size_})) fetch(piece);
}

void storage::open_pages(interval range, access how) {
  const interval pages = page_guard::pages_of(range);
  if (guards_in_place_ && (writes(how) || guard_->is_aside())) {
    wait_for_users(access::write);
    guard_->lift();
  }
  if (writes(how)) {
    for (const interval piece : lent_writable_.within(pages)) make_only_copy(on_host_, piece);
    guard_->allow_access(pages);
    return;
  }
  for (const interval closed : guard_->unreadable().within(pages)) {
    lent_writable_.overlaps(closed) ? guard_->allow_reads(closed) : guard_->allow_access(closed);
  }
}

bool storage::serve_fault(const void* address) {
  const std::shared_ptr<storage> target = containing(address);
  if (target == nullptr) return false;
  try {
    // A forked child has one thread, and the lock may belong to another.
    std::unique_lock lock(target->mutex, std::defer_lock);
    if (!lost_threads_in_fork()) lock.lock();
    if (target->guard_) target->open_after_fault(target->bytes_at(address, 1));
  } catch (const std::exception& problem) {
    const std::string message =
        concat("clk: cannot follow a pointer into a buffer: ", problem.what(), "\n");
    std::ignore = write(STDERR_FILENO, message.data(), message.size());  // stdio may be locked
    std::abort();
  }
  return true;
}

/// A write to an inaccessible page faults twice: first as a read. A failure of the launch that it
/// waits for stays pending, since nothing can be thrown from here.
void storage::open_after_fault(interval byte) {
  if (!guard_->unwritable().overlaps(byte)) return;  // another thread was first
  const access how = guard_->unreadable().overlaps(byte) ? access::read : access::write;
  if (lost_threads_in_fork()) {
    if (how == access::read) refuse_after_fork();
    return guard_->allow_access(byte);
  }
  const interval part = (writes(how) ? lent_writable_ : lent_).part_at(byte.begin);
  const interval range = part.empty() ? byte : part;
  catch_up_with_other_code(nullptr);
  fetch_lent_around(range, {});
  wait_for_users(how);
  open_pages(range, how);
}

}  // namespace clk::detail
