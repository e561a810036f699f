#include "core/opencl_launcher.hpp"

#include <algorithm>
#include <clk/error.hpp>
#include <cstdio>
#include <utility>

#include "core/exit.hpp"
#include "core/kernel_command.hpp"
#include "core/schedule_choice.hpp"
#include "core/spare_memory.hpp"
#include "core/stdpar_calls.hpp"
#include "opencl/loop_check.hpp"
#include "support/own_allocations.hpp"
#include "support/text.hpp"
#include "support/threads.hpp"

namespace clk::detail {

namespace {

using opencl::quirk;

std::uint64_t group_size(const launch_shape& shape) {
  return shape.group_extent[0] * shape.group_extent[1] * shape.group_extent[2];
}

/// Steps `piece` through `part`, last dimension fastest. False once there is no more.
bool advance(box& piece, const box& part, const std::array<std::uint64_t, 3>& step) {
  for (int d = 2; d >= 0; --d) {
    const bool wraps = piece.end[d] == part.end[d];
    piece.begin[d] = wraps ? part.begin[d] : piece.end[d];
    piece.end[d] = piece.begin[d] + std::min(step[d], part.end[d] - piece.begin[d]);
    if (!wraps) return true;
  }
  return false;
}

}  // namespace

opencl_launcher::opencl_launcher(const checked_launch& launch)
    : launch_(launch), shape_(launch.request.shape), device_(*launch.target.driver()) {
  const own_allocations for_driver;
  const kernel_traits& traits = launch.kernel.traits;
  if (traits.uses_double && !device_.has_double) {
    throw error(launch.kernel.about(
        concat("the kernel uses double, but ", device_.name,
               " has no fp64; use float, also in literals such as 0.5f, or another device")));
  }
  if (traits.private_bytes > device_.max_private_bytes / group_size(shape_)) {
    throw error(launch.kernel.about(
        concat("a group of ", group_size(shape_), " work-items with ", traits.private_bytes,
               " bytes of variables each does not fit the ", device_.max_private_bytes,
               " bytes of stack on ", device_.name, "; use a buffer, or raise ulimit -s")));
  }
  // Once a slice has run, it would be too late to say so.
  if (launch.request.options != nullptr && device_.has(quirk::links_at_enqueue) &&
      is_in_dynamic_loader()) {
    throw loader_is_locked();
  }
  choose_variant();
  check_parameters();
  try {
    retry_with_more_memory([&] { choose_program(); });
  } catch (const error&) {
    // Some drivers refuse to build for this reason. The count includes arrays that they would drop,
    // so it cannot be checked beforehand.
    check_local_memory(launch, traits.local_bytes);
    throw;
  }
  plan_scans();
  if (opencl::take_note_of_builds()) finish_before_driver_exits();
  if (shape_.has_groups) check_groups();
}

void opencl_launcher::choose_variant() {
  variant_.rank = shape_.rank;
  variant_.ranges = std::ranges::count_if(launch_.args.list,
                                          [](const argument& each) { return each.is_range(); });
  // `restrict` lets a compiler carry values across a barrier, past other items' writes.
  variant_.distinct_ranges = group_size(shape_) == 1 && launch_.args.has_distinct_ranges();
  // It makes no difference on a CPU, where it would only cost builds.
  variant_.zero_offsets = !device_.is_cpu && launch_.args.has_zero_offsets();
  variant_.proved = launch_.args.proved;
  variant_.narrow_indexes = opencl::has_narrow_indexes(workload());
  // With them, PoCL spends more instructions on each round of a loop that checks its bounds.
  variant_.narrow_counts = variant_.narrow_indexes && !device_.is_cpu;
}

void opencl_launcher::choose_program() {
  const kernel_traits& traits = launch_.kernel.traits;

  max_group_size_ =
      std::min(device_.max_group_size,
               device_.max_private_bytes / std::max<std::size_t>(traits.private_bytes, 1));
  variant_.proved = best_built_proof();
  const opencl::variant known = variant_;
  const schedule_choice choice(launch_, workload(), known);
  choose_usual_program(choice);
  tuned_launch tuned = tune(launch_, choice, variant_, max_group_size_);
  if (tuned.program != nullptr) take(*tuned.program);
  trial_ = std::move(tuned.trial);
}

/// The checks on indexes from memory are not worth a wait for a build, nor in a small launch a
/// build at all.
proof opencl_launcher::best_built_proof() const {
  constexpr std::uint64_t large_launch = 1 << 18;
  // What needs no summary is proved from the first launch on, and so needs no other variant.
  if (!rests_on_summaries()) return launch_.args.proved;
  opencl::variant unchecked = variant_;
  unchecked.proved = proof::contents;
  unchecked.sizes = {};
  unchecked.scheduled = schedule_choice(launch_, workload(), unchecked).best(max_group_size_);
  const std::uint64_t size = work_size();
  launch_.kernel.repeated_indexes.fetch_add(size, std::memory_order_relaxed);
  const bool pays = size >= large_launch && repeats_indexes_often(launch_.kernel);
  if (opencl::variant_if_built(launch_.kernel, device_, unchecked, pays) != nullptr)
    return proof::contents;
  return launch_.kernel.traits.has_proof ? proof::all : proof::none;
}

void opencl_launcher::plan_scans() {
  if (launch_.args.proved == proof::contents) return;
  for (const arguments::summarised_range& each : launch_.args.summarised) {
    if (!each.is_known && each.of_it->is_worth_a_scan(launch_.kernel, work_size()))
      scans_.push_back(&each);
  }
}

void opencl_launcher::enqueue_scans(operation& work, command_target to) {
  for (const arguments::summarised_range* each : scans_) {
    const auto [memory, offset] = place_of(launch_.args.list[each->position]);
    each->of_it->scan(launch_.kernel, work, to, *memory, offset);
  }
}

device_view::place opencl_launcher::place_of(const argument& range) const {
  if (range.is == argument::kind::buffer) {
    const storage_use& use = launch_.args.buffers[range.index];
    return {&use.target->memory_on(device_), use.bytes.begin};
  }
  return managed_ ? managed_->find(range.index)
                  : host_ranges_->find(launch_.args.host_ranges[range.index]);
}

void opencl_launcher::take(opencl::program& chosen) {
  program_ = &chosen;
  variant_ = chosen.built_as();
  max_group_size_ = std::min(max_group_size_, chosen.max_group_size());
}

void opencl_launcher::choose_usual_program(const schedule_choice& choice) {
  if (opencl::program* const fixed = choice.with_fixed_sizes(max_group_size_)) return take(*fixed);
  variant_.scheduled = choice.best(max_group_size_);
  if (choose_stand_in()) return;
  // The kernel's own limit is known only once it is built, and may rule out the first choice.
  for (;;) {
    program_ = &opencl::built_variant(launch_.kernel, device_, variant_);
    if (program_->max_group_size() >= max_group_size_) return;
    max_group_size_ = program_->max_group_size();
    const schedule* const fitting = choice.best(max_group_size_);
    if (std::exchange(variant_.scheduled, fitting) == fitting) return;
  }
}

bool opencl_launcher::choose_stand_in() {
  if (variant_.scheduled != nullptr && variant_.scheduled->reorders_floats) return false;
  opencl::program* const general = opencl::stand_in(launch_.kernel, device_, variant_, work_size());
  // It keeps all checks, and so may need more of the device than the launch is entitled to.
  if (general == nullptr || group_size(shape_) > general->max_group_size() ||
      parameter_bytes(general->built_as()) > device_.max_parameter_bytes ||
      general->static_local_bytes() + launch_.args.local_bytes > device_.local_memory_size) {
    return false;
  }
  take(*general);
  return true;
}

std::size_t opencl_launcher::parameter_bytes(const opencl::variant& built) const {
  std::size_t bytes =
      opencl::launch_parameter::bytes_for(built) + (launch_.kernel.traits.takes_fault_log ? 8 : 0);
  for (const argument& each : launch_.args.list) {
    bytes += each.is == argument::kind::value ? each.size : 8;
  }
  return bytes;
}

void opencl_launcher::check_parameters() const {
  const std::size_t bytes = parameter_bytes(variant_);
  if (variant_.ranges > opencl::launch_parameter::most_ranges) {
    throw error(launch_.kernel.about(concat("the kernel uses ", variant_.ranges,
                                            " buffers and ranges, but the limit is ",
                                            opencl::launch_parameter::most_ranges)));
  }
  if (bytes > device_.max_parameter_bytes) {
    throw error(
        launch_.kernel.about(concat("the kernel's arguments take ", bytes, " bytes, but ",
                                    device_.name, " allows ", device_.max_parameter_bytes)));
  }
}

void opencl_launcher::check_groups() const {
  for (int d = 0; d < shape_.rank; ++d) {
    if (shape_.extent[d] > device_.max_global_size) {
      throw error(launch_.kernel.about(concat("the size ", shape_.extent[d],
                                              " is too large for a launch with groups on ",
                                              device_.name, ", whose ids have 32 bits")));
    }
    const std::size_t limit = device_.max_group_extent[shape_.rank - 1 - d];
    if (shape_.group_extent[d] > limit) {
      throw error(launch_.kernel.about(concat("the group size ", shape_.group_extent[d],
                                              " in dimension ", d, " is too large for ",
                                              device_.name, ", which allows ", limit)));
    }
  }
  if (group_size(shape_) > max_group_size_ && !device_.has(quirk::understates_group_limit)) {
    throw group_too_large(too_many_items());
  }
  check_local_memory(launch_, program_->static_local_bytes() + launch_.args.local_bytes);
}

std::string opencl_launcher::too_many_items() const {
  return launch_.kernel.about(concat("a group of ", group_size(shape_),
                                     " work-items is too large: ", device_.name,
                                     " allows this kernel ", max_group_size_));
}

void opencl_launcher::reach_host_memory() {
  const arguments& args = launch_.args;
  if (managed_memory* const memory = managed) managed_ = memory->start(args, launch_.target);
  if (!managed_ && !host_ranges_)
    retry_with_more_memory([&] { host_ranges_.emplace(device_, args.host_ranges, args.unbroken); });
  for (std::size_t i = 0; variant_.zero_offsets && i < args.host_ranges.size(); ++i) {
    if (managed_->find(i).offset == 0) continue;
    variant_.zero_offsets = false;
    choose_program();
  }
}

operation_ptr opencl_launcher::run(const box& part) {
  const own_allocations for_driver;
  const kernel_traits& traits = launch_.kernel.traits;
  const bool reaches_host = !launch_.args.host_ranges.empty() || launch_.args.heap;
  lane& target = launch_.target;
  operation_ptr work = operation::create(target);
  work->kernel = &launch_.kernel;
  work->rank = shape_.rank;
  if (shape_.space != nullptr && can_fault(traits, launch_.args.proved))
    work->space = std::make_unique<index_space>(*shape_.space);
  // Fewer indexes than this also never need more than one enqueue.
  work->brief = launch_.is_read_at_once || (traits.light && part.volume() < 65'536);
  work->quiet = trial_ == nullptr && (work->brief || can_be_quiet(part));
  work->held_by.store(operation::handles::one, std::memory_order_relaxed);
  // Drivers write past stdio's buffer, so flushing and waiting keeps the output in program order.
  if (traits.uses_printf) std::fflush(stdout);

  try {
    if (reaches_host) reach_host_memory();
    // A touch of resident memory waits, so the program cannot tell that the kernel is still
    // running.
    const bool stays =
        managed_ && managed_->is_resident() && launch_.args.waits_only_for_host_ranges();
    const bool may_fail = can_fault(traits, launch_.args.proved);
    work->is_fatal = stays && may_fail && may_fail_later(launch_.kernel);
    const bool seems_done = stays && (!may_fail || work->is_fatal);
    const bool is_awaited = (launch_.args.must_wait() && !seems_done) || traits.uses_printf;
    const std::optional<step> fusable = is_awaited ? std::nullopt : as_step();
    {
      const locked_uses locked(launch_.args.buffers);
      confirm_summaries();
      locked.submit(
          *work, [&](command_target to) { enqueue(*work, to, part); }, is_awaited,
          fusable ? &*fusable : nullptr);
    }
    if (is_awaited) {
      target.wait(*work);
    } else if (!(work->brief && work->quiet) && !device_.has(quirk::starts_unasked)) {
      target.flush();
    }
    if (managed_) std::exchange(managed_, nullptr)->finish(*work);
  } catch (const loader_is_locked&) {
    managed_.reset();
    throw;
  } catch (const error&) {
    if (reaches_host) target.settle();
    managed_.reset();
    opencl::release_spare_memory(device_);
    throw;
  }
  return work;
}

/// Call it once no other thread can change the ranges before this launch.
void opencl_launcher::confirm_summaries() const {
  if (!rests_on_summaries()) return;
  for (const arguments::summarised_range& each : launch_.args.summarised) {
    if (each.is_known && each.of_it->is_stale) throw summary_is_stale();
  }
  if (launch_.kernel.scan_debt > 0) --launch_.kernel.scan_debt;
  count(&counters::launches_proved_by_contents);
}

std::optional<step> opencl_launcher::as_step() const {
  // With its sizes as constants, a kernel may be faster alone.
  if (!may_be_step(launch_.kernel, launch_.args, shape_, device_) ||
      launch_.request.options != nullptr || !variant_.narrow_indexes ||
      variant_.needs(needs::fixed_sizes) || variant_.dimensions() != shape_.rank ||
      trial_ != nullptr || !scans_.empty() ||
      (launch_.kernel.traits.has_proof && variant_.proved < proof::all)) {
    return std::nullopt;
  }
  const opencl::geometry geometry = opencl::choose_geometry(workload(), {.end = shape_.extent},
                                                            variant_.scheduled, max_group_size_);
  if (!is_one_enqueue(shape_, geometry)) return std::nullopt;
  return step{launch_.kernel, launch_.args, managed_.get(), shape_, *program_, geometry};
}

/// A kernel's first launch has an event, so a program that waits once for an earlier launch does
/// not wait for this too. Beside a large launch, an event costs nothing.
bool opencl_launcher::can_be_quiet(const box& part) const {
  kernel_info& kernel = launch_.kernel;
  if (!kernel.has_run.load(std::memory_order_relaxed)) {
    kernel.has_run.store(true, std::memory_order_relaxed);
    return false;
  }
  return device_.has(quirk::fails_at_finish) && part.volume() < 1 << 24 &&
         !kernel.needs_events.load(std::memory_order_relaxed);
}

void opencl_launcher::finish() {
  if (host_ranges_) host_ranges_->copy_back();
  if (launch_.args.has_changed_own_values()) {
    throw error(launch_.kernel.about(
        "the kernel changed, through a stored pointer, a variable that it also reads by name; "
        "capture that by copy"));
  }
}

void opencl_launcher::enqueue(operation& work, command_target to, const box& indexes) {
  const kernel_traits& traits = launch_.kernel.traits;
  const bool may_fail = can_fault(traits, variant_.proved);
  const bool checks_loops = device_.has(quirk::cuts_loops_short);
  opencl::fault_log* const log =
      may_fail || checks_loops ? &launch_.target.fault_log(traits.sink_bytes, indexes.volume())
                               : nullptr;
  // A variant may keep checks that this launch is known to pass.
  if (can_fault(traits, launch_.args.proved) || checks_loops) work.faults = log;
  enqueue_scans(work, to);

  const schedule* const scheduled = variant_.scheduled;
  const bool is_reshaped = variant_.dimensions() != shape_.rank;
  const launch_shape shape =
      is_reshaped ? schedule_choice::shape_under(launch_, *scheduled).value_or(shape_) : shape_;
  const box part = is_reshaped ? box{.end = shape.extent} : indexes;
  const opencl::geometry geometry = opencl::choose_geometry(
      {device_, traits, shape, launch_.args.lengths}, part, scheduled, max_group_size_);
  box piece = part;
  for (int d = 0; d < shape.rank; ++d)
    piece.end[d] = part.begin[d] + std::min(part.length(d), geometry.per_enqueue[d]);

  opencl::launch_parameter parameter(variant_);
  parameter.set_fault_slot(work.faults != nullptr ? work.serial % opencl::fault_log::slots : 0);
  if (variant_.needs(needs::large_outputs)) parameter.set_own_element(launch_.args.outputs.first);
  const int passes = scheduled != nullptr ? scheduled->passes : 1;
  const auto enqueue_pass = [&](command_target next, std::int32_t pass, bool wants_event) {
    opencl::program::binder bound(*program_);
    if (may_fail) bound.pointer(&log->on_device());
    bind(bound, parameter);
    if (passes > 1) bind_partials(bound, geometry, piece, pass);
    if (checks_loops) opencl::bind_loop_check(bound, *work.faults, work.serial);
    parameter.set_indexes(piece, geometry.per_group);
    bound.launch(parameter.data(), parameter.size());
    return enqueue_piece(work, next, piece, geometry, wants_event);
  };
  if (trial_ != nullptr) to = trial_->start(to, launch_.target.timing_queue());
  work.last_command = enqueue_pass(to, 0, !work.quiet);

  try {
    for (int pass = 1; pass < passes || advance(piece, part, geometry.per_enqueue); ++pass) {
      pass %= passes;
      opencl::event_handle next = enqueue_pass({to.queue, 0, nullptr}, pass, true);
      if (work.first_command == nullptr) work.first_command = std::move(work.last_command);
      work.last_command = std::move(next);
    }
    if (trial_ == nullptr) return;
    opencl::event_handle after = trial_->stop(work.first_command.get(), work.last_command.get());
    if (work.first_command == nullptr) work.first_command = std::move(work.last_command);
    work.last_command = std::move(after);
  } catch (const error& problem) {
    if (trial_ != nullptr) clFinish(to.queue);
    work.failures.add(problem.what(), work.from);  // part of it runs, so it counts as submitted
  }
}

void opencl_launcher::bind_partials(opencl::program::binder& bound,
                                    const opencl::geometry& geometry, const box& piece,
                                    std::int32_t pass) const {
  const std::uint64_t slots =
      geometry.tiles_in(piece) * geometry.parts * geometry.per_group[variant_.dimensions() - 1];
  bound.pointer(
      &launch_.target.scratch(slots * variant_.scheduled->depth * sizeof(std::uint64_t) + 1));
  for (const std::int32_t value : {static_cast<std::int32_t>(geometry.parts), pass})
    bound.value(&value, sizeof value);
}

void opencl_launcher::bind(opencl::program::binder& bound,
                           opencl::launch_parameter& parameter) const {
  const arguments& args = launch_.args;
  std::size_t next_range = 0;
  const auto bind_range = [&](const opencl::memory* memory, std::uint64_t offset,
                              std::uint64_t count) {
    bound.pointer(memory);
    parameter.set_range(next_range++, offset, count);
  };
  for (const argument& each : args.list) {
    switch (each.is) {
      case argument::kind::value:
        bound.value(args.values.data() + each.index, each.size);
        break;
      case argument::kind::large_value:
        bound.pointer(&args.buffers[each.index].target->memory_on(device_));
        break;
      case argument::kind::buffer:
      case argument::kind::host_range: {
        const auto [memory, offset] = place_of(each);
        bind_range(memory, offset, each.size);
        break;
      }
      case argument::kind::empty_range:
        bind_range(nullptr, 0, 0);
        break;
      case argument::kind::heap_part:
        bound.pointer(managed_->heap_part(each.index));
        break;
      case argument::kind::local:
        bound.local(each.index);
        parameter.set_range(next_range++, 0, each.size);
        break;
    }
  }
}

opencl::event_handle opencl_launcher::enqueue_piece(const operation& work, command_target to,
                                                    const box& piece,
                                                    const opencl::geometry& geometry,
                                                    bool wants_event) const {
  const kernel_command command(*program_, variant_.dimensions(), piece, geometry);
  if (device_.has(quirk::links_at_enqueue) && (command.is_new() || lane::may_be_loading_code()) &&
      can_move_to_host() && is_in_dynamic_loader()) {
    throw loader_is_locked();
  }
  return command.enqueue(work, to, wants_event,
                         group_size(shape_) > max_group_size_ ? too_many_items() : "");
}

/// Not if that would add a wait for a launch that cannot start.
bool opencl_launcher::can_move_to_host() const {
  const auto is_busy = [](const storage_use& use) { return use.target->is_busy(use.how); };
  return !lane::may_be_loading_code() || launch_.args.must_wait() ||
         std::ranges::none_of(launch_.args.buffers, is_busy);
}

}  // namespace clk::detail
