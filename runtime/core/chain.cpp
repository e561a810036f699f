#include "core/chain.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <cstring>
#include <numeric>

#include "core/arguments.hpp"
#include "core/chain_watcher.hpp"
#include "core/exit.hpp"
#include "core/kernel_command.hpp"
#include "core/lane.hpp"
#include "core/managed_memory.hpp"
#include "opencl/launch_parameter.hpp"
#include "opencl/variants.hpp"
#include "support/own_allocations.hpp"
#include "support/threads.hpp"

namespace clk::detail {
namespace {

using namespace std::chrono_literals;
using opencl::fused_layout;
using opencl::quirk;

/// A loop that never waits is cut where it starts over, once the chain is this long.
constexpr std::size_t long_chain = 8;
constexpr std::size_t longest_chain = 32;
// These bound what a lane learns, if its chains keep changing.
constexpr std::size_t most_nodes = 4096;
constexpr std::size_t most_programs = 128;

/// A guess that suits most devices of its kind.
std::chrono::nanoseconds savings_of(std::size_t steps, std::uint64_t shared_bytes,
                                    const opencl::device& target) {
  const std::uint64_t bytes_per_nanosecond = target.runs_on_threads ? 20 : 500;
  return (steps - 1) * 3us + shared_bytes / bytes_per_nanosecond * 1ns;
}

// About what it costs the program to load a kernel from the cache, and to have one built.
constexpr std::chrono::nanoseconds cost_of_loading = 500us;
std::chrono::nanoseconds cost_of_building(const opencl::device& target) {
  return target.runs_on_threads ? 100ms : 20ms;
}

fused_layout layout_for(const launch_shape& shape, const opencl::device& target) {
  constexpr std::uint64_t items_that_fill_a_unit = 8192;
  if (target.is_cpu) return fused_layout::chunks;
  const bool is_large =
      box{.end = shape.extent}.volume() >= target.compute_units * items_that_fill_a_unit &&
      shape.extent[0] >= 16 && target.max_group_size >= opencl::gpu_group_size;
  return is_large ? fused_layout::fours : fused_layout::plain;
}

struct device_range {
  const opencl::memory* memory;
  interval bytes;
  access how;
};

device_range range_of(const step& next, const argument& given, opencl::device& target) {
  if (given.is == argument::kind::buffer) {
    const storage_use& use = next.args.buffers[given.index];
    return {&use.target->memory_on(target), use.bytes, use.how};
  }
  const host_range_use& use = next.args.host_ranges[given.index];
  const auto [memory, offset] = next.plain_memory->find(given.index);
  return {memory, {offset, offset + use.addresses.size()}, use.how};
}

}  // namespace

bool may_be_step(const kernel_info& kernel, const arguments& args, const launch_shape& shape,
                 const opencl::device& target) {
  static const bool is_wanted = environment("CLK_FUSION") != "0";
  const auto is_plain = [&](const argument& each) {
    if (each.is == argument::kind::host_range)
      return each.own != nullptr || !writes(args.host_ranges[each.index].how);
    if (each.is != argument::kind::buffer) return each.is == argument::kind::value;
    const storage_use& use = args.buffers[each.index];
    return !use.target->is_exposed() && (each.own != nullptr || !writes(use.how));
  };
  return is_wanted && !kernel.step_source.empty() && !kernel.traits.uses_printf &&
         std::ranges::max(shape.extent) <= opencl::longest_fused_extent &&
         !target.has(quirk::is_simulator) && !target.has(quirk::cuts_loops_short) &&
         std::ranges::all_of(args.list, is_plain);
}

bool chain::has_room_for(const step& next) const {
  constexpr std::size_t range_bytes = 24;  // a pointer, an offset and a count
  constexpr std::size_t other_bytes = 128;
  const std::size_t bytes = (parameters_.size() + next.args.list.size()) * range_bytes +
                            values_.size() + next.args.values.size() + other_bytes;
  return length_ < (&next.kernel == first_kernel_ ? long_chain : longest_chain) &&
         bytes <= std::min<std::size_t>(owner_.driver()->max_parameter_bytes, 4096);
}

void chain::make_way_for(const step& next) {
  if (last_ != nullptr && next.shape.rank == shape_.rank && next.shape.extent == shape_.extent &&
      has_room_for(next) && bind(next)) {
    return;
  }
  end();
  if (!bind(next)) bound_.clear();
}

/// False if some work-item could see what another writes. `parameters_` may then have too many.
bool chain::bind(const step& next) {
  bound_.clear();
  for (std::size_t i = 0; i < next.args.list.size(); ++i) {
    if (next.args.list[i].is == argument::kind::value) {
      bind_value(next, i);
    } else if (!bind_range(next, i)) {
      return false;
    }
  }
  return true;
}

bool chain::bind_range(const step& next, std::size_t position) {
  const argument& given = next.args.list[position];
  const device_range use = range_of(next, given, *owner_.driver());
  const step_parameter& declared = next.kernel.step_parameters[position];
  const opencl::memory* const memory = use.memory;
  const bool is_written = writes(use.how);
  parameter* same = nullptr;
  auto may_be_bound = bound_memory_[memory->identity() % bound_memory_.size()];
  for (parameter& other : may_be_bound ? std::span(parameters_) : std::span<parameter>()) {
    if (other.memory != memory || !other.bytes.overlaps(use.bytes)) continue;
    const bool is_same = other.bytes.begin == use.bytes.begin && other.count == given.size &&
                         other.type == declared.type;
    const bool has_same_element = is_same && given.own != nullptr && other.own == *given.own;
    if ((is_written || other.is_written) && !has_same_element) return false;
    if (!is_same) continue;
    if (!has_same_element) other.own.reset();
    same = &other;
  }
  if (same == nullptr) {
    may_be_bound = true;
    same = &parameters_.emplace_back(declared.type, memory, use.bytes, given.size);
    if (given.own != nullptr) same->own = *given.own;
  } else if (same->own) {
    shared_bytes_ += box{.end = next.shape.extent}.volume() * declared.element_size *
                     (is_written && same->is_written ? 2 : 1);
  }
  same->is_written |= is_written;
  bound_.push_back(static_cast<std::uint16_t>(same - parameters_.data()));
  return true;
}

/// Steps share the numbers in their indexes, so that the driver can tell that those are equal.
void chain::bind_value(const step& next, std::size_t position) {
  const argument& given = next.args.list[position];
  const step_parameter& declared = next.kernel.step_parameters[position];
  const std::byte* const bytes = next.args.values.data() + given.index;
  const auto is_same = [&](const parameter& other) {
    return other.is_in_index && other.type == declared.type && other.bytes.size() == given.size &&
           std::memcmp(values_.data() + other.bytes.begin, bytes, given.size) == 0;
  };
  const auto same =
      declared.is_in_index ? std::ranges::find_if(parameters_, is_same) : parameters_.end();
  bound_.push_back(static_cast<std::uint16_t>(same - parameters_.begin()));
  if (same != parameters_.end()) return;
  parameters_.push_back({.type = declared.type,
                         .memory = nullptr,
                         .bytes = {values_.size(), values_.size() + given.size},
                         .is_in_index = declared.is_in_index});
  values_.insert(values_.end(), bytes, bytes + given.size);
}

chain::node* chain::node_for(const step& next) {
  const fused_layout layout = layout_for(next.shape, *owner_.driver());
  const bool zero_offsets =
      next.program.built_as().zero_offsets && (last_ == nullptr || last_->zero_offsets);
  std::list<node>& known = last_ != nullptr ? last_->children : roots_[&next.kernel];
  const auto found = std::ranges::find_if(known, [&](const node& each) {
    return each.kernel == &next.kernel && each.layout == layout &&
           each.zero_offsets == zero_offsets && each.parameters == bound_;
  });
  if (found != known.end()) return &*found;
  if (node_count_ == most_nodes) return nullptr;
  ++node_count_;
  return &known.emplace_back(node{last_, &next.kernel, bound_, layout, zero_offsets});
}

bool chain::add(operation& work, const step& next) {
  node* const at = bound_.empty() ? nullptr : node_for(next);
  if (at == nullptr) return end(), false;
  if (length_++ == 0) {
    first_kernel_ = &next.kernel;
    first_serial_ = work.serial;
    shape_ = next.shape;
  }
  if (is_holding()) last_->last_pause = 0;
  last_ = at;
  if (at->program == nullptr && at->savings >= cost_of_loading) find_program(*at);

  const bool expects_more = at->leads_to_program && at->pause == 0;
  const bool is_held = (is_holding() || (length_ == 1 && expects_more)) &&
                       is_loaded(owner_, next.program, shape_, next.geometry);
  if (is_held) {
    if (next.kernel.traits.faults_when_proved)
      work.faults = &owner_.fault_log(0, box{.end = shape_.extent}.volume());
    held_.push_back(
        {operation_ptr(work), at, &next.program, next.geometry, next.args.outputs.first});
    if (length_ == 1) wake_chain_watcher();
  }
  if (!is_held || !expects_more) release();
  if (at->pause != 0) --at->pause, end();
  return is_held;
}

void chain::find_program(node& at) {
  if (at.is_unfusable || (at.fused == nullptr && program_count_ == most_programs)) return;
  if (at.fused == nullptr) {
    std::vector<opencl::fused_step> steps;
    for (const node* each = &at; each != nullptr; each = each->parent)
      steps.insert(steps.begin(),
                   {each->kernel, {each->parameters.data(), each->parameters.size()}});
    at.fused = opencl::fuse(steps, at.layout);
    at.is_unfusable = at.fused == nullptr;
    if (at.is_unfusable) return;
    ++program_count_;
  }
  opencl::device& target = *owner_.driver();
  const opencl::variant wanted{
      .scheduled = at.fused->schedules.empty() ? nullptr : at.fused->schedules.data(),
      .narrow_indexes = true,
      .narrow_counts = !target.is_cpu,
      .distinct_ranges = true,
      .zero_offsets = at.zero_offsets,
      .proved = proof::all,
      .rank = at.fused->traits.rank,
      .ranges = at.fused->traits.ranges};
  opencl::program* built = nullptr;
  try {
    built =
        opencl::variant_if_built(*at.fused, target, wanted, at.savings >= cost_of_building(target));
  } catch (const error&) {
    at.is_unfusable = true;  // the launches run apart as before
  }
  if (built == nullptr || is_in_dynamic_loader() || !start_chain_watcher()) return;
  if (opencl::take_note_of_builds()) finish_before_driver_exits();
  at.program = built;
  for (node* each = at.parent; each != nullptr; each = each->parent) each->leads_to_program = true;
}

void chain::end() {
  if (parameters_.empty()) return;
  release();
  if (length_ > 1) last_->savings += savings_of(length_, shared_bytes_, *owner_.driver());
  last_ = nullptr;
  length_ = 0;
  shared_bytes_ = 0;
  parameters_.clear();
  bound_memory_.reset();
  values_.clear();
}

void chain::end_if_stalled() {
  constexpr unsigned longest_pause = 1023;
  if (!is_holding()) return;
  if (std::exchange(watched_serial_, held_.back().work->serial) != watched_serial_) return;
  last_->pause = last_->last_pause = std::min(2 * last_->last_pause + 1, longest_pause);
  end();
}

void chain::release() {
  if (!is_holding()) return;
  const own_allocations for_driver;
  const std::span<const held_step> all(held_);
  std::size_t fused = all.size();
  while (fused != 0 && !run_fused(*all[fused - 1].at, all.first(fused))) --fused;
  for (const held_step& each : all.subspan(fused))
    run({&each, 1}, each, {each.at->parameters.data(), each.at->parameters.size()});
  held_.clear();
  if (!owner_.driver()->has(quirk::starts_unasked)) clFlush(owner_.queue());
}

bool chain::run_fused(const node& at, std::span<const held_step> steps) {
  if (at.program == nullptr) return false;
  const opencl::device& target = *owner_.driver();
  const schedule* const scheduled = at.program->built_as().scheduled;
  const std::size_t group_limit = std::min(at.program->max_group_size(), target.max_group_size);
  const opencl::geometry geometry = opencl::choose_geometry(
      {target, at.fused->traits, shape_, {}}, {.end = shape_.extent}, scheduled, group_limit);
  if ((scheduled != nullptr && scheduled->group_size > group_limit) ||
      !is_one_enqueue(shape_, geometry) ||
      (!is_loaded(owner_, *at.program, shape_, geometry) && is_in_dynamic_loader())) {
    return false;
  }
  std::uint16_t last = 0;
  for (const held_step& each : steps) last = std::max(last, std::ranges::max(each.at->parameters));
  positions all(last + 1U);
  std::iota(all.begin(), all.end(), 0);
  run(steps, {{}, &at, at.program, geometry, {}}, {all.data(), all.size()});
  count(&counters::fused_launches, steps.size());
  return true;
}

/// Enqueues one kernel, which stands for all of `steps`.
void chain::run(std::span<const held_step> steps, const held_step& as,
                std::span<const std::uint16_t> parameters) {
  const box whole{.end = shape_.extent};
  const opencl::variant& built = as.program->built_as();
  const bool wants_event = !std::ranges::all_of(steps, [](auto& each) { return each.work->quiet; });
  const auto enqueue = [&] {
    opencl::launch_parameter launch(built);
    launch.set_fault_slot(steps.front().work->serial % opencl::fault_log::slots);
    launch.set_indexes(whole, as.geometry.per_group);
    if (built.needs(needs::large_outputs)) launch.set_own_element(as.output);
    opencl::program::binder bound(*as.program);
    const auto logged = std::ranges::find_if(steps, [](auto& each) { return each.work->faults; });
    if (logged != steps.end() && built.proved != proof::contents)
      bound.pointer(&logged->work->faults->on_device());
    std::size_t next_range = 0;
    for (const std::uint16_t position : parameters) {
      const parameter& each = parameters_[position];
      if (each.memory == nullptr) {
        bound.value(values_.data() + each.bytes.begin, each.bytes.size());
      } else {
        bound.pointer(each.memory);
        launch.set_range(next_range++, each.bytes.begin, each.count);
      }
    }
    bound.launch(launch.data(), launch.size());
    const kernel_command command(*as.program, shape_.rank, whole, as.geometry);
    return command.enqueue(*steps.back().work, {owner_.queue(), 0, nullptr}, wants_event);
  };
  try {
    opencl::event_handle done;
    try {
      done = enqueue();
    } catch (const out_of_memory&) {
      if (!opencl::release_spare_memory(*owner_.driver())) throw;
      done = enqueue();
    }
    for (const held_step& each : steps) {
      if (wants_event && clRetainEvent(done.get()) == CL_SUCCESS)
        each.work->last_command.reset(done.get());
    }
  } catch (const error& problem) {
    for (const held_step& each : steps) each.work->failures.add(problem.what(), each.work->from);
  }
}

}  // namespace clk::detail
