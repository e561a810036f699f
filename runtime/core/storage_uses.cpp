#include "core/storage_uses.hpp"

#include <algorithm>
#include <functional>

namespace clk::detail {

// Every thread locks in order of address, so none can hold what another waits for.
locked_uses::locked_uses(std::span<const storage_use> uses) : uses_(uses) {
  locked_.resize(uses.size(), boost::container::default_init);
  std::ranges::transform(uses, locked_.data(),
                         [](const storage_use& use) { return use.target.get(); });
  std::sort(locked_.begin(), locked_.end(), std::less<>());
  locked_.erase(std::unique(locked_.begin(), locked_.end()), locked_.end());
  for (storage* each : locked_) each->mutex.lock();
}

locked_uses::~locked_uses() {
  for (storage* each : locked_) each->mutex.unlock();
}

void locked_uses::use_on_host() const {
  // Overwriting comes last: it may cover bytes that another use needs, and must not happen at all
  // if another use throws.
  for (const bool overwritten : {false, true}) {
    for (const storage_use& use : uses_) {
      if (use.how != access::none && use.overwritten == overwritten) {
        use.target->use_on_host(use.bytes, use.how, overwritten);
      }
    }
  }
}

void locked_uses::lift_guards() const {
  for (const storage_use& use : uses_) {
    if (use.target->is_guarded()) use.target->lift_guard();
  }
}

bool locked_uses::is_written(const storage& target) const {
  return std::ranges::any_of(uses_, [&](const storage_use& use) {
    return use.target.get() == &target && writes(use.how);
  });
}

void locked_uses::record(operation& work) const {
  for (const storage_use& use : uses_) {
    if (use.how != access::none) use.target->record(work, use.bytes, use.how);
  }
  for (const storage_use& use : uses_) {
    if (use.target->is_lent() && use.how != access::none) {
      use.target->guard_after_use(use.bytes, use.how);
    }
  }
}

void locked_uses::prepare(operation& work, bool is_awaited) const {
  work.uses.clear();  // of a first attempt
  for (const storage_use& use : uses_) {
    if (!use.target->is_lent()) continue;
    const access how = is_written(*use.target) ? access::read_write : access::read;
    use.target->guard_before_use(*work.owner->driver(),
                                 use.how != access::none ? use.bytes : interval{}, how, is_awaited);
  }
  for (const storage_use& use : uses_) {
    const bool needs_contents = use.how != access::none && !use.overwritten;
    use.target->bring_to(*work.owner, needs_contents ? use.bytes : interval{});
  }
  for (const storage_use& use : uses_) {
    if (use.how != access::none) {
      use.target->order(work, use.how);
    } else {
      work.uses.push_back({use.target.get(), false});
    }
  }
}

}  // namespace clk::detail
