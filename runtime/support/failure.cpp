#include "support/failure.hpp"

#include <algorithm>
#include <atomic>
#include <clk/error.hpp>
#include <cstddef>
#include <mutex>
#include <ranges>

#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {

struct failure_list::failure {
  std::string message;
  origin from;
  std::size_t launches = 1;
  std::vector<std::uint64_t> thrown_to = {};
  bool is_settled = false;  // only events still throw it

  [[nodiscard]] bool is_new_to(std::uint64_t thread) const {
    return std::ranges::count(thrown_to, thread) == 0;
  }
  [[nodiscard]] bool is_due_to(std::uint64_t thread) const {
    return !is_settled && (thrown_to.empty() || thread == from.thread);
  }
};

namespace {

using failure = failure_list::failure;
using failure_vector = std::vector<std::shared_ptr<failure>>;

/// A loop can fail a million times before anyone looks. Past this many, failures are only counted.
constexpr std::size_t max_listed = 4;
/// Of those that another thread has been thrown, for launching threads that may never ask.
constexpr std::size_t max_kept_for_launchers = 256;

struct pending_failures {
  std::mutex mutex;  // guards every failure_list too
  failure_vector all;
};

std::atomic<bool> any_pending{false};  // spares a program without failures the mutex
std::atomic<std::uint64_t> last_thread{0};
thread_local std::uint64_t own_thread = 0;

void forget_settled(failure_vector& failures) {
  std::erase_if(failures, [](const auto& each) { return each->is_settled; });
}

void update_pending() {
  failure_vector& all = immortal<pending_failures>().all;
  std::size_t kept = 0;
  for (const auto& each : all | std::views::reverse) {
    if (each->is_settled || each->thrown_to.empty()) continue;
    each->is_settled = ++kept > max_kept_for_launchers;
  }
  forget_settled(all);
  any_pending = !all.empty();
}

template <class Wanted>
void throw_from(const failure_vector& failures, bool settles, Wanted is_wanted) {
  const std::scoped_lock lock(immortal<pending_failures>().mutex);
  std::string message;
  std::size_t listed = 0;
  std::size_t launches = 0;
  for (const auto& each : failures) {
    if (!is_wanted(*each)) continue;
    each->thrown_to.push_back(acting_thread());
    each->is_settled |= settles || each->from.thread == acting_thread();
    launches += each->launches;
    if (listed < max_listed && message.find(each->message) == std::string::npos) {
      message += (listed++ == 0 ? "" : "\n") + each->message;
    }
  }
  if (launches == 0) return;
  if (launches > listed) message += concat("\n", launches, " launches failed in all");
  update_pending();
  throw error(message);
}

}  // namespace

std::uint64_t acting_thread() {
  if (own_thread == 0) own_thread = ++last_thread;
  return own_thread;
}

void act_for(std::uint64_t thread) { own_thread = thread; }

void failure_list::add(std::string message, origin from) {
  auto& pending = immortal<pending_failures>();
  const std::scoped_lock lock(pending.mutex);
  if (failures_.size() >= max_listed && failures_.back()->from == from &&
      failures_.back()->thrown_to.empty()) {
    ++failures_.back()->launches;
    return;
  }
  failures_.push_back(std::make_shared<failure>(failure{std::move(message), from}));
  pending.all.push_back(failures_.back());
  any_pending = true;
}

void failure_list::inherit(const failure_list& other) {
  if (!any_pending) return;
  const std::scoped_lock lock(immortal<pending_failures>().mutex);
  forget_settled(failures_);
  for (const auto& each : other.failures_) {
    if (!each->is_settled && std::ranges::find(failures_, each) == failures_.end()) {
      failures_.push_back(each);
    }
  }
}

void failure_list::throw_pending() {
  if (!any_pending) return;
  throw_from(failures_, false, [](const failure& each) { return each.is_due_to(acting_thread()); });
}

void failure_list::throw_to_waiter() {
  if (failures_.empty()) return;
  throw_from(failures_, true, [](const failure& each) { return each.is_new_to(acting_thread()); });
}

void throw_pending_failures(std::optional<std::uint64_t> queue) {
  if (!any_pending) return;
  throw_from(immortal<pending_failures>().all, false, [&](const failure& each) {
    return each.is_due_to(acting_thread()) && queue.value_or(each.from.queue) == each.from.queue;
  });
}

void throw_unobserved_failures() {
  if (!any_pending) return;
  throw_from(immortal<pending_failures>().all, true,
             [](const failure& each) { return each.thrown_to.empty(); });
}

}  // namespace clk::detail
