#include "core/host_launcher.hpp"

#include <algorithm>
#include <clk/detail/host_context.hpp>
#include <clk/error.hpp>
#include <exception>
#include <vector>

#include "core/managed_memory.hpp"
#include "host/endings.hpp"
#include "host/fiber_stacks.hpp"
#include "host/parallel.hpp"
#include "support/arithmetic.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

constexpr std::chrono::nanoseconds cost_of_a_piece{100};
constexpr std::chrono::microseconds cost_of_sharing{8};

std::vector<std::uint64_t> running_item(const launch_shape& shape) {
  const auto row = static_cast<std::uint64_t>(thread_host_position.row);
  const auto column = static_cast<std::uint64_t>(thread_host_position.column);
  if (shape.rank == 1) return {column};
  if (shape.rank == 2) return {row, column};
  return {row / shape.extent[1], row % shape.extent[1], column};
}

/// An exception does not know its line, but clkc knows the one `throw` that has its text.
std::string_view thrown_at(const kernel_info& kernel, std::string_view text) {
  const auto has_text = [&, ending = concat("': ", text)](const kernel_info::site& site) {
    return site.message.starts_with("the kernel threw") && site.message.ends_with(ending);
  };
  if (std::ranges::count_if(kernel.sites, has_text) != 1) return kernel.location;
  return std::ranges::find_if(kernel.sites, has_text)->location;
}

/// Describes the exception being handled in the words that a device's fault would have.
std::string describe_failure(const kernel_info& kernel, const launch_shape& shape) {
  const auto about = [&](std::string_view where, std::string_view problem) {
    return kernel.about_item(where, problem, running_item(shape), shape.space);
  };
  try {
    throw;
  } catch (const located_error& failure) {
    const std::string_view text = failure.what();
    return about(text.substr(0, failure.location_size), text.substr(failure.location_size + 2));
  } catch (const group_error& failure) {
    return kernel.about(failure.what());
  } catch (const std::exception& failure) {
    return about(thrown_at(kernel, failure.what()), failure.what());
  } catch (const char* message) {
    return about(thrown_at(kernel, message), message);
  } catch (...) {
    return about(kernel.location, "the kernel threw an exception");
  }
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local host_context thread_host_context =
    host_context::ordinary_code;
[[gnu::tls_model("initial-exec")]] constinit thread_local host_position thread_host_position = {};

host_launcher::host_launcher(const checked_launch& launch)
    : launch_(launch), pointer_checks_(launch.request) {
  check_local_memory(launch, launch.kernel.traits.local_bytes + launch.args.local_bytes);
}

operation_ptr host_launcher::run(const box& part) {
  const launch_shape& shape = launch_.request.shape;
  const std::uint64_t first =
      (part.begin[0] * shape.extent[1] + part.begin[1]) * shape.extent[2] + part.begin[2];
  const std::uint64_t group_size =
      shape.group_extent[0] * shape.group_extent[1] * shape.group_extent[2];
  const std::uint64_t units = part.volume() / group_size;

  // Many more pieces than threads, because indexes can differ in cost.
  std::uint64_t piece = divide_up(units, host::thread_count() * 32);
  if (launch_.kernel.traits.light && !shape.has_groups)
    piece = std::max<std::uint64_t>(piece, 8192);

  if (managed_memory* const memory = managed) memory->prepare_host_run(launch_.args);
  const locked_uses locked(launch_.args.buffers);
  locked.lift_guards();
  locked.use_on_host();
  const auto start = profile_clock::now();
  const std::uint64_t done = units > piece ? run_while_short(first, units, piece, start) : 0;
  const auto run_shifted = [&](std::uint64_t begin, std::uint64_t end) {
    const bool is_sample = begin == 0 && units > piece;
    const auto before = is_sample ? profile_clock::now() : start;
    run_piece(first + done + begin, first + done + end);
    if (is_sample) note_pace(profile_clock::now() - before - cost_of_a_piece, end);
  };
  if (done < units) host::for_each_piece(units - done, piece, std::ref(run_shifted));

  operation_ptr work = operation::create(launch_.target);
  work->host_duration = profile_clock::now() - start;
  work->mark_retired();
  record({&launch_.kernel,
          {},
          0,
          launch_.target.device().name,
          launch_.target.name(),
          start,
          work->host_duration});
  return work;
}

void host_launcher::note_pace(profile_clock::duration taken, std::uint64_t units) const {
  launch_.kernel.host_pace.store(std::chrono::duration<float>(taken) / static_cast<float>(units),
                                 std::memory_order_relaxed);
}

std::uint64_t host_launcher::run_while_short(std::uint64_t first, std::uint64_t units,
                                             std::uint64_t piece,
                                             profile_clock::time_point start) const {
  const auto pace = launch_.kernel.host_pace.load(std::memory_order_relaxed);
  std::uint64_t done = 0;
  // The work may have grown since, so the first steps are small.
  for (; done < units && pace * (units - done) < cost_of_sharing; piece *= 8) {
    const std::uint64_t next = std::min(done + piece, units);
    run_piece(first + done, first + next);
    done = next;
    if (const auto taken = profile_clock::now() - start; taken > cost_of_sharing || done == units) {
      note_pace(taken, done);
      break;
    }
  }
  return done;
}

void host_launcher::run_piece(std::uint64_t first, std::uint64_t last) const {
  const bool proved = needs_no_checks(launch_.kernel.traits, launch_.args.proved);
  thread_host_context = proved ? host_context::proved_kernel : host_context::kernel;
  const launch_request& request = launch_.request;
  const auto run_items = [&] { request.run_on_host(request.kernel, request.shape, first, last); };
  const auto run_to_end = [&] {
    const pointer_checks::scope checked(pointer_checks_);
    run_endable(std::ref(run_items));
  };
  // Nothing says how large this thread's own stack is.
  constexpr std::size_t fits_any_stack = 16 << 10;
  const std::size_t private_bytes = launch_.kernel.traits.private_bytes;
  fiber_stack_size = stack_size_for(private_bytes);
  try {
    private_bytes <= fits_any_stack ? run_to_end() : run_on_fiber(std::ref(run_to_end));
    thread_host_context = host_context::ordinary_code;
  } catch (...) {
    thread_host_context = host_context::ordinary_code;
    std::throw_with_nested(error(describe_failure(launch_.kernel, request.shape)));
  }
}

}  // namespace clk::detail
