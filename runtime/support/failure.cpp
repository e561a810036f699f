#include "support/failure.hpp"

#include <algorithm>
#include <atomic>
#include <clk/error.hpp>
#include <cstddef>
#include <mutex>

#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {

struct failure_list::failure {
  std::string message;
  const void* origin;
  std::size_t launches = 1;
  bool thrown = false;
};

namespace {

using failure_vector = std::vector<std::shared_ptr<failure_list::failure>>;

/// A loop can fail a million times before anyone looks. Past this many, failures are only counted.
constexpr std::size_t max_listed = 4;

struct pending_failures {
  std::mutex mutex;  // guards every failure_list too
  failure_vector all;
};

std::atomic<bool> any_pending{false};  // spares a program without failures the mutex

void forget_thrown(failure_vector& failures) {
  std::erase_if(failures, [](const auto& failure) { return failure->thrown; });
}

void throw_from(const failure_vector& failures, const void* origin) {
  std::string message;
  std::size_t listed = 0;
  std::size_t launches = 0;
  for (const auto& failure : failures) {
    if (failure->thrown || (origin != nullptr && failure->origin != origin)) continue;
    failure->thrown = true;
    launches += failure->launches;
    if (listed < max_listed && message.find(failure->message) == std::string::npos) {
      message += (listed++ == 0 ? "" : "\n") + failure->message;
    }
  }
  if (launches == 0) return;
  if (launches > listed) message += concat("\n", launches, " launches failed in all");

  failure_vector& all = immortal<pending_failures>().all;
  forget_thrown(all);
  any_pending = !all.empty();
  throw error(message);
}

}  // namespace

void failure_list::add(std::string message, const void* origin) {
  auto& pending = immortal<pending_failures>();
  const std::scoped_lock lock(pending.mutex);
  forget_thrown(failures_);
  if (failures_.size() >= max_listed && failures_.back()->origin == origin) {
    ++failures_.back()->launches;
    return;
  }
  failures_.push_back(std::make_shared<failure>(failure{std::move(message), origin}));
  pending.all.push_back(failures_.back());
  any_pending = true;
}

void failure_list::inherit(const failure_list& other) {
  if (!any_pending) return;
  const std::scoped_lock lock(immortal<pending_failures>().mutex);
  forget_thrown(failures_);
  for (const auto& failure : other.failures_) {
    if (!failure->thrown && std::ranges::find(failures_, failure) == failures_.end()) {
      failures_.push_back(failure);
    }
  }
}

void failure_list::throw_pending() {
  if (!any_pending) return;
  const std::scoped_lock lock(immortal<pending_failures>().mutex);
  throw_from(failures_, nullptr);
}

void throw_pending_failures(const void* origin) {
  if (!any_pending) return;
  auto& pending = immortal<pending_failures>();
  const std::scoped_lock lock(pending.mutex);
  throw_from(pending.all, origin);
}

}  // namespace clk::detail
