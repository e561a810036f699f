#include "support/announced_kernels.hpp"

#include <algorithm>
#include <clk/detail/launch.hpp>
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>

#include "support/process.hpp"

namespace clk::detail {
namespace {

struct announced_kernels {
  struct entry {
    const kernel_desc& (*describe)();
    bool is_taken = false;
  };

  std::mutex mutex;  // while it is held, no plug-in's entries are unloaded
  std::map<std::uint64_t, entry> by_number;
  std::uint64_t last_number = 0;
};

}  // namespace

// In a forked child the lock may belong to a thread that is gone.

announcement::announcement(const kernel_desc& (*describe)()) noexcept : number_(0) {
  if (lost_threads_in_fork()) return;
  auto& all = immortal<announced_kernels>();
  const std::scoped_lock lock(all.mutex);
  number_ = ++all.last_number;
  all.by_number.emplace_hint(all.by_number.end(), number_, announced_kernels::entry{describe});
}

announcement::~announcement() {
  if (lost_threads_in_fork() || exit_has_begun()) return;
  auto& all = immortal<announced_kernels>();
  const std::scoped_lock lock(all.mutex);
  all.by_number.erase(number_);
}

std::vector<kernel_info*> take_kernels_after(const kernel_info& launched, std::size_t count) {
  auto& all = immortal<announced_kernels>();
  const std::scoped_lock lock(all.mutex);
  auto next = std::ranges::find_if(all.by_number, [&](const auto& each) {
    return each.second.describe().state->load(std::memory_order_acquire) == &launched;
  });
  std::vector<kernel_info*> taken;
  for (std::size_t left = all.by_number.size(); left != 0 && taken.size() < count; --left, ++next) {
    if (next == all.by_number.end()) next = all.by_number.begin();
    if (std::exchange(next->second.is_taken, true)) continue;
    kernel_info& kernel = info_for(next->second.describe());
    if (kernel.slots.load(std::memory_order_acquire) == nullptr) taken.push_back(&kernel);
  }
  return taken;
}

}  // namespace clk::detail
