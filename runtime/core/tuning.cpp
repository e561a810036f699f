#include "core/tuning.hpp"

#include <algorithm>
#include <list>
#include <sstream>

#include "opencl/program_cache.hpp"
#include "opencl/variants.hpp"
#include "support/process.hpp"

namespace clk::detail {
namespace {

using seconds = opencl::stopwatch::seconds;

constexpr double share_for_tuning = 0.04;
constexpr seconds cost_of_a_build{0.04};  // for which NVIDIA's driver holds up launches
constexpr double feared_slowdown = 8;
constexpr double worthwhile_gain = 1.05;
constexpr int timings_of_each = 3;
constexpr std::size_t most_rivals = 5;
constexpr std::size_t most_tuned = 4;  // sets of sizes, which bounds the builds when those change
constexpr std::size_t most_watched = 8;
constexpr std::uint64_t least_work = 1 << 20;
constexpr std::uint64_t great_work = 1 << 24;

enum class tuning_mode { patient, off, eager };

tuning_mode mode_on(const opencl::device& target) {
  static const tuning_mode requested = [] {
    const std::string_view name = environment("CLK_TUNE");
    if (name == "eager") return tuning_mode::eager;
    if (!name.empty() && name != "off")
      throw error(concat("CLK_TUNE is '", name, "', but must be off or eager"));
    return name.empty() && environment("CLK_BUILD").empty() ? tuning_mode::patient
                                                            : tuning_mode::off;
  }();
  // A CPU driver builds on the cores that would run the kernel, and links at the first launch.
  return requested == tuning_mode::patient && target.runs_on_threads ? tuning_mode::off : requested;
}

}  // namespace

/// The schedules that compete for one kernel, device and set of sizes.
class schedule_trials {
 public:
  schedule_trials(const opencl::device& target, std::vector<std::int64_t> circumstances)
      : target(&target), circumstances(std::move(circumstances)) {}

  const opencl::device* target;
  std::vector<std::int64_t> circumstances;

  [[nodiscard]] bool has_begun() const { return !entrants_.empty(); }

  /// Gives false until the same launch has come often.
  bool is_due(std::uint64_t work) { return ++launches_ > (work < great_work ? 16 : 2); }

  void begin(const kernel_info& kernel, const opencl::variant& usual,
             std::vector<opencl::variant> rivals) {
    if (rivals.size() > most_rivals)
      rivals.erase(rivals.begin() + most_rivals - 1, rivals.end() - 1);
    entrants_ = std::move(rivals);
    entrants_.insert(entrants_.begin(), usual);
    if (entrants_.size() == 1) {
      next_ = 1;
      return;
    }
    key_ = concat("tuning\n", target->name, "\n", target->driver_version, "\n", kernel.source);
    for (const std::int64_t number : circumstances) key_ += concat(" ", number);
    for (const opencl::variant& each : entrants_)
      key_ += concat(" ", each.scheduled != nullptr ? each.scheduled->name : "");
    std::istringstream kept(opencl::load_cached_program(key_).value_or(""));
    std::size_t best = 0;
    std::size_t next = 0;
    double time = 0;
    if (kept >> best >> next >> time && best < next && next <= entrants_.size())
      best_ = best, next_ = next, best_time_ = seconds(time);
  }

  tuned_launch launch(kernel_info& kernel, opencl::device& device, bool is_eager) {
    collect();
    const auto built = [&](std::size_t number) {
      return number == 0 ? nullptr : opencl::variant_if_built(kernel, device, entrants_[number]);
    };
    if (next_ == entrants_.size() || running_ != nullptr || !(is_eager || can_afford_next()))
      return {built(best_), nullptr};
    opencl::program* const rival = built(next_);
    if (rival == nullptr && next_ != 0) return {built(best_), nullptr};
    const schedule* const scheduled = entrants_[next_].scheduled;
    if (rival != nullptr && scheduled != nullptr &&
        rival->max_group_size() < scheduled->group_size) {
      judge(seconds::max());
      return {built(best_), nullptr};
    }
    running_ = std::make_shared<opencl::stopwatch>();
    return {rival, running_};
  }

 private:
  [[nodiscard]] bool can_afford_next() const {
    return next_ == 0 || timings_ != 0 ||
           spent_ + cost_of_a_build + feared_slowdown * best_time_ <=
               share_for_tuning * static_cast<double>(launches_) * best_time_;
  }

  void collect() {
    if (running_ == nullptr) return;
    const bool is_dropped = running_.use_count() == 1 && !running_->has_stopped();
    const std::optional<seconds> time = running_->elapsed();
    if (time || is_dropped) running_.reset();
    if (!time) return;
    const seconds taken = *time < seconds() ? seconds::max() : *time;
    least_ = timings_++ == 0 ? taken : std::min(least_, taken);
    if (next_ != 0) spent_ += std::max(*time - best_time_, seconds());
    if (timings_ == timings_of_each || (next_ != 0 && least_ > 2 * best_time_)) judge(least_);
  }

  void judge(seconds time) {
    if (next_ != 0) spent_ += cost_of_a_build;
    if (next_ == 0 || time < best_time_ / worthwhile_gain) best_ = next_, best_time_ = time;
    timings_ = 0;
    if (++next_ == 1 || !opencl::cache_is_enabled()) return;
    const opencl::build_turn turn(key_);
    opencl::store_cached_program(
        key_, concat(best_, " ", next_, " ", std::to_string(best_time_.count())));
  }

  std::string key_;
  std::vector<opencl::variant> entrants_;  // the usual one first
  std::uint64_t launches_ = 0;
  std::size_t best_ = 0;
  std::size_t next_ = 0;  // the one on trial
  int timings_ = 0;       // of that
  seconds least_{};
  seconds best_time_{};
  seconds spent_{};
  std::shared_ptr<opencl::stopwatch> running_;
};

struct tuning_record {
  std::mutex mutex;
  std::list<schedule_trials> by_sizes;
};

tuned_launch tune(const checked_launch& launch, const schedule_choice& choice,
                  const opencl::variant& usual, std::size_t max_group_size) {
  kernel_info& kernel = launch.kernel;
  opencl::device& target = *launch.target.driver();
  const tuning_mode mode = mode_on(target);
  const bool is_eager = mode == tuning_mode::eager;
  const std::uint64_t work =
      std::max(box{.end = launch.request.shape.extent}.volume(), launch.args.lengths.longest);
  if (mode == tuning_mode::off || kernel.schedules.empty() || launch.request.options != nullptr ||
      (!is_eager && work < least_work / (kernel.traits.light ? 1 : 16)))
    return {};

  std::call_once(kernel.tuning_made, [&] { kernel.tuning = new tuning_record(); });
  const std::scoped_lock lock(kernel.tuning->mutex);
  std::list<schedule_trials>& all = kernel.tuning->by_sizes;
  std::vector<std::int64_t> circumstances = choice.circumstances();
  auto own = std::ranges::find_if(all, [&](const schedule_trials& each) {
    return each.target == &target && each.circumstances == circumstances;
  });
  if (own == all.end()) {
    if (all.size() == most_watched)
      all.erase(std::ranges::find_if_not(all, &schedule_trials::has_begun));
    own = all.emplace(all.end(), target, std::move(circumstances));
  }
  if (!own->is_due(work) && !is_eager) return {};
  if (!own->has_begun()) {
    if (std::ranges::count_if(all, &schedule_trials::has_begun) == most_tuned) return {};
    own->begin(kernel, usual, choice.rivals(usual, max_group_size));
  }
  return own->launch(kernel, target, is_eager);
}

}  // namespace clk::detail
