#include "core/chain_watcher.hpp"

#include <atomic>
#include <chrono>
#include <thread>

#include "core/lane.hpp"
#include "support/own_allocations.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

struct watcher_state {
  watcher_state() { sem_init(&woken, 0, 0); }

  sem_t woken{};
  std::atomic<bool> is_awake{false};
};

/// Whether any lane may still hold launches back.
bool look_again() {
  std::this_thread::sleep_for(std::chrono::microseconds(100));
  bool is_holding = false;
  for (lane* each : lane::all()) is_holding |= each->end_stalled_chain();
  return is_holding;
}

/// It looks for a while after each waking, which then costs few launches a system call.
void watch_chains() {
  constexpr int looks = 100;
  auto& state = immortal<watcher_state>();
  for (;;) {
    wait_on(state.woken);
    for (int i = 0; i < looks; ++i) look_again();
    state.is_awake = false;
    while (look_again()) {
    }
  }
}

}  // namespace

bool start_chain_watcher() {
  const own_allocations for_thread;
  static const bool is_started = start_service_thread(watch_chains);
  return is_started;
}

void wake_chain_watcher() {
  auto& state = immortal<watcher_state>();
  if (!state.is_awake.exchange(true)) sem_post(&state.woken);
}

}  // namespace clk::detail
