#include "opencl/variants.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <string_view>
#include <utility>

#include "opencl/build_helpers.hpp"
#include "support/announced_kernels.hpp"
#include "support/background.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail::opencl {

/// The place of one variant on one device.
struct build_slot {
  enum class job : std::uint8_t { none, queued, begun };

  kernel_info& kernel;
  device& target;
  variant wanted;
  build_slot* next;

  std::mutex building = {};
  std::atomic<program*> built{nullptr};
  std::atomic<job> in_background{job::none};
  std::atomic<bool> has_missed_cache{false};
  std::atomic<bool> is_guess{false};  // it is built ahead, and no launch has come yet
  std::atomic<std::uint64_t> stand_in_work{0};
};

namespace {

enum class build_mode { by_device, wait, general, background, helpers };

std::atomic<bool> has_new_programs{false};

build_mode mode_from_environment() {
  const std::string_view name = environment("CLK_BUILD");
  if (name.empty()) return build_mode::by_device;
  if (name == "wait") return build_mode::wait;
  if (name == "general") return build_mode::general;
  if (name == "background") return build_mode::background;
  if (name == "helpers") return build_mode::helpers;
  throw error(
      concat("CLK_BUILD is '", name, "', but must be wait, general, background or helpers"));
}

/// A CPU driver builds one program at a time, on the cores that would run the kernels. So it stays
/// `by_device`, and builds nothing ahead.
build_mode mode_on(const device& target) {
  static const build_mode requested = mode_from_environment();
  if (requested != build_mode::general && target.has(quirk::is_simulator)) return build_mode::wait;
  if (requested != build_mode::by_device || target.runs_on_threads) return requested;
  return target.has(quirk::assembles_alone) ? build_mode::helpers : build_mode::background;
}

template <class Test>
build_slot* find_slot(const kernel_info& kernel, const device& target, Test test) {
  build_slot* slot = kernel.slots.load(std::memory_order_acquire);
  while (slot != nullptr && (&slot->target != &target || !test(*slot))) slot = slot->next;
  return slot;
}

build_slot& slot_for(kernel_info& kernel, device& target, const variant& wanted) {
  const auto is_wanted = [&](const build_slot& slot) { return slot.wanted == wanted; };
  if (build_slot* known = find_slot(kernel, target, is_wanted)) return *known;
  const std::scoped_lock lock(kernel.slots_mutex);
  if (build_slot* known = find_slot(kernel, target, is_wanted)) return *known;
  auto* added = new build_slot{kernel, target, wanted, kernel.slots};
  kernel.slots.store(added, std::memory_order_release);
  return *added;
}

program* fill(build_slot& slot, std::unique_ptr<program> made) {
  if (made == nullptr) return nullptr;
  has_new_programs = true;
  slot.built = made.release();
  return slot.built;
}

program& build_here(build_slot& slot, builder by) {
  const std::scoped_lock lock(slot.building);
  if (program* built = slot.built) return *built;
  return *fill(slot, program::build(slot.kernel, slot.target, slot.wanted, by));
}

/// A build in the background may hold the driver's locks while it waits for the loader's.
void keep_clear_of_loader() {
  if (is_in_dynamic_loader() && !wait_for_background(std::chrono::seconds(2)))
    throw loader_is_locked();
}

program* built_or_cached(build_slot& slot) {
  if (program* built = slot.built) return built;
  if (slot.in_background == build_slot::job::begun || slot.has_missed_cache.exchange(true))
    return nullptr;
  keep_clear_of_loader();
  const std::unique_lock lock(slot.building, std::try_to_lock);
  if (!lock || slot.built != nullptr) return slot.built;
  return fill(slot, program::load(slot.kernel, slot.target, slot.wanted));
}

void start_building(build_slot& slot, urgency how) {
  using job = build_slot::job;
  job state = slot.in_background;
  if (state != job::none || is_in_dynamic_loader() ||
      !slot.in_background.compare_exchange_strong(state, job::queued)) {
    return;
  }
  static std::atomic<int> in_process{0};
  const auto build = [&slot, how] {
    ++in_process;
    run_in_background(how, [&slot] {
      job queued = job::queued;
      try {
        if (slot.in_background.compare_exchange_strong(queued, job::begun))
          build_here(slot, builder::background);
      } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
        // A launch that needs the variant builds it again, and reports why it cannot.
      }
      --in_process;
    });
  };
  // Two builds hold up launches for less time than a helper takes to start.
  if (mode_on(slot.target) != build_mode::helpers ||
      !build_with_helpers(slot.kernel, slot.target, slot.wanted, in_process >= 2, build)) {
    build();
  }
}

variant general_variant(std::uint8_t rank, std::uint32_t ranges) {
  variant general;
  general.rank = rank;
  general.ranges = ranges;
  return general;
}

/// Call it for each kernel that the cache did not have. Exit has to wait for builds that have
/// begun, so these follow the program's demand, as reading ahead in a file does.
void build_ahead(const kernel_info& launched, device& target) {
  static std::atomic<bool> is_first{true};
  if (is_first.exchange(false)) return;
  for (kernel_info* kernel : take_kernels_after(launched, background_thread_limit())) {
    if (kernel->traits.uses_double && !target.has_double) continue;
    build_slot& slot =
        slot_for(*kernel, target, general_variant(kernel->traits.rank, kernel->traits.ranges));
    slot.is_guess = true;
    start_building(slot, urgency::guessed);
  }
}

/// What a launch of the kernel probably wants, if it is like one over `size` elements that wants
/// `like`.
variant likely_variant(const kernel_info& kernel, const device& target, const variant& like,
                       std::uint64_t size) {
  variant likely = general_variant(kernel.traits.rank, kernel.traits.ranges);
  likely.narrow_indexes = like.narrow_indexes;
  likely.narrow_counts = like.narrow_counts;
  likely.zero_offsets = like.zero_offsets;
  likely.distinct_ranges = !kernel.traits.has_groups;
  likely.proved = kernel.traits.has_proof ? proof::all : proof::none;
  const auto may_hold = [&](const size_limit& limit) {
    const auto items = static_cast<std::int64_t>(size / target.compute_units);
    return limit.what == size_limit::of::nothing || limit.what == size_limit::of::extent ||
           (limit.what == size_limit::of::items_per_unit && items >= limit.least &&
            items <= limit.most);
  };
  const auto suits = std::ranges::find_if(kernel.schedules, [&](const schedule& each) {
    return each.is_for_cpus == target.is_cpu &&
           (each.needs & (needs::fixed_sizes | needs::large_outputs)) == 0 &&
           std::ranges::all_of(each.limits, may_hold);
  });
  if (suits != kernel.schedules.end()) likely.scheduled = &*suits;
  return likely;
}

/// `build_ahead` for a driver on which a second build for each kernel would cost too much. So it
/// guesses the variants that launches will want, and a launch whose guess was wrong builds its own.
void guess_ahead(build_slot& own, std::uint64_t size) {
  constexpr std::size_t kernels_ahead = 16;
  static std::atomic<bool> is_first{true};
  if (own.built != nullptr) return;
  bool was_guessed = false;
  bool has_run = false;
  find_slot(own.kernel, own.target, [&](build_slot& slot) {
    was_guessed |= slot.is_guess.exchange(false);
    has_run |= slot.built != nullptr;
    return false;
  });
  if (has_run || (!was_guessed && (built_or_cached(own) != nullptr || is_first.exchange(false))))
    return;
  for (kernel_info* kernel : take_kernels_after(own.kernel, kernels_ahead)) {
    build_slot& slot =
        slot_for(*kernel, own.target, likely_variant(*kernel, own.target, own.wanted, size));
    slot.is_guess = true;
    guess_with_helpers(*kernel, own.target, slot.wanted, slot.is_guess);
  }
}

/// The general variant may be many times slower, so it gets only so much work. The first launch
/// gets more, since there may be no second.
bool can_afford_stand_in(build_slot& slot, std::uint64_t size) {
  constexpr std::uint64_t first_allowance = 1 << 30;
  constexpr std::uint64_t allowance = 1 << 26;
  const std::uint64_t work = std::min(size, first_allowance) * (slot.kernel.traits.light ? 1 : 64);
  const std::uint64_t spent = slot.stand_in_work.fetch_add(work);
  return spent == 0 ? work < first_allowance : spent < allowance;
}

}  // namespace

program& built_variant(kernel_info& kernel, device& target, const variant& wanted) {
  build_slot& slot = slot_for(kernel, target, wanted);
  if (program* built = slot.built) return *built;
  keep_clear_of_loader();
  return build_here(slot, builder::caller);
}

program* variant_if_built(kernel_info& kernel, device& target, const variant& wanted, bool pays) {
  const build_mode mode = mode_on(target);
  if (mode == build_mode::general) return nullptr;
  if (mode == build_mode::wait) return &built_variant(kernel, target, wanted);
  build_slot& slot = slot_for(kernel, target, wanted);
  program* const built = built_or_cached(slot);
  if (built == nullptr && pays) start_building(slot, urgency::wanted);
  return built;
}

program* stand_in(kernel_info& kernel, device& target, const variant& wanted, std::uint64_t size) {
  using job = build_slot::job;
  const variant any = general_variant(wanted.rank, wanted.ranges);
  if (mode_on(target) == build_mode::general) return &built_variant(kernel, target, any);
  if (mode_on(target) == build_mode::helpers) guess_ahead(slot_for(kernel, target, wanted), size);
  if (mode_on(target) != build_mode::background) return nullptr;
  build_slot& own = slot_for(kernel, target, wanted);
  if (own.built != nullptr) return nullptr;

  build_slot& general = slot_for(kernel, target, any);
  const bool was_guessed = general.is_guess.exchange(false);
  job queued = job::queued;
  if (was_guessed) general.in_background.compare_exchange_strong(queued, job::none);
  if (built_or_cached(own) != nullptr) return nullptr;

  // The first variant takes as long to build as the general one. Where a second is wanted, more
  // will follow.
  const bool is_at_hand =
      built_or_cached(general) != nullptr || general.in_background == job::begun;
  const bool is_second =
      find_slot(kernel, target, [](const build_slot& slot) { return slot.built != nullptr; });
  if (was_guessed || !(is_at_hand || is_second)) build_ahead(kernel, target);
  if (!(is_at_hand || is_second) || &general == &own || !can_afford_stand_in(own, size))
    return nullptr;
  start_building(own, urgency::wanted);
  try {
    return &built_variant(kernel, target, any);
  } catch (const loader_is_locked&) {
    throw;
  } catch (const error&) {
    return nullptr;  // the variant that is wanted asks less of the driver
  }
}

bool take_note_of_builds() {
  return has_new_programs.load(std::memory_order_relaxed) && has_new_programs.exchange(false);
}

}  // namespace clk::detail::opencl
