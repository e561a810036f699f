#include "core/callbacks.hpp"

#include <clk/device.hpp>
#include <clk/error.hpp>
#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <thread>

#include "core/lane.hpp"
#include "support/process.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

struct callback_job {
  operation_ptr earlier;
  operation_ptr result;
  std::function<void()> callback;
  clk::device device;  // the current one where it was added
};

struct worker {
  std::deque<callback_job> jobs;  // the first is running
  std::condition_variable job_added;
};

struct callback_workers {
  std::mutex mutex;
  std::condition_variable job_retired;
  std::map<const lane*, worker> by_lane;
};

thread_local const lane* served_lane = nullptr;

void run_job(callback_job& job) {
  failure_list& failures = job.result->failures;
  const origin from = job.result->from;
  act_for(from.thread);
  try {
    wait_until_retired(*job.earlier);
    failures.inherit(job.earlier->failures);
    use(job.device);
    const auto start = profile_clock::now();
    job.callback();
    job.result->host_duration = profile_clock::now() - start;
  } catch (const std::exception& problem) {
    failures.add(concat("a callback failed: ", problem.what()), from);
  } catch (...) {
    failures.add("a callback threw an exception", from);
  }
  job.callback = nullptr;  // its captures go before anyone learns that it is done
}

[[noreturn]] void serve(const lane* served, worker& self) {
  served_lane = served;
  auto& workers = immortal<callback_workers>();
  std::unique_lock lock(workers.mutex);
  for (;;) {
    self.job_added.wait(lock, [&] { return !self.jobs.empty(); });
    callback_job& job = self.jobs.front();
    lock.unlock();
    run_job(job);
    lock.lock();
    job.result->mark_retired();
    self.jobs.pop_front();
    workers.job_retired.notify_all();
  }
}

}  // namespace

operation_ptr call_after(const operation_ptr& earlier, std::function<void()> callback) {
  lane& owner = *earlier->owner;
  callback_job job{earlier, operation::create(owner), std::move(callback), current_device()};
  job.result->from.queue = earlier->from.queue;
  note_threads_started();
  auto& workers = immortal<callback_workers>();
  const std::scoped_lock lock(workers.mutex);
  const auto [entry, is_new] = workers.by_lane.try_emplace(&owner);
  worker& chosen = entry->second;
  if (is_new) {
    const all_cores unbound;
    std::thread(serve, &owner, std::ref(chosen)).detach();
  }
  chosen.job_added.notify_one();
  return chosen.jobs.emplace_back(std::move(job)).result;
}

void wait_until_retired(operation& work) {
  if (work.is_retired()) return;
  if (work.serial != 0) {
    work.owner->wait(work);
    return;
  }
  if (work.owner == served_lane) {
    throw error("a callback cannot wait for a later callback of the same queue");
  }
  auto& workers = immortal<callback_workers>();
  std::unique_lock lock(workers.mutex);
  workers.job_retired.wait(lock, [&] { return work.is_retired(); });
}

bool wait_for_callbacks() {
  if (served_lane != nullptr) return false;
  std::vector<operation_ptr> latest;
  {
    auto& workers = immortal<callback_workers>();
    const std::scoped_lock lock(workers.mutex);
    for (const auto& [served, each] : workers.by_lane) {
      if (!each.jobs.empty()) latest.push_back(each.jobs.back().result);
    }
  }
  for (const operation_ptr& work : latest) wait_until_retired(*work);
  return !latest.empty();
}

}  // namespace clk::detail
