#include "host_launcher.hpp"

#include <algorithm>
#include <clk/detail/host_context.hpp>
#include <clk/error.hpp>
#include <exception>

#include "host/parallel.hpp"
#include "support/arithmetic.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail {
namespace {

struct work_item_indexes {
  std::array<std::uint64_t, 3> indexes{};
  std::size_t rank = 0;  // 0 if the item is unknown
};

thread_local work_item_indexes failed_item;

/// An error that knows the line that it comes from.
struct bad_index : error {
  bad_index(const std::string& at, const std::string& what)
      : error(concat(at, ": ", what)), location_size(at.size()) {}

  std::size_t location_size;
};

/// Describes the exception being handled in the words that a device's fault would have.
std::string describe_failure(const kernel_info& kernel) {
  const auto item = std::span<const std::uint64_t>(failed_item.indexes).first(failed_item.rank);
  try {
    throw;
  } catch (const bad_index& failure) {
    const std::string_view text = failure.what();
    return kernel.about_item(text.substr(0, failure.location_size),
                             text.substr(failure.location_size + 2), item);
  } catch (const std::exception& failure) {
    return kernel.about_item(kernel.location, failure.what(), item);
  } catch (const char* message) {
    return kernel.about_item(kernel.location, message, item);
  } catch (...) {
    return kernel.about_item(kernel.location, "the kernel threw an exception", item);
  }
}

}  // namespace

[[gnu::tls_model("initial-exec")]] constinit thread_local host_context thread_host_context =
    host_context::ordinary_code;

void rethrow_from_work_item(std::span<const std::uint64_t> item) {
  std::ranges::copy(item, failed_item.indexes.begin());
  failed_item.rank = item.size();
  throw;
}

void throw_bad_index(std::size_t index, bool is_signed, std::size_t size, const char* file,
                     int line) {
  throw bad_index(concat(file, ":", line), describe_bad_index(index, is_signed, size));
}

host_launcher::host_launcher(const checked_launch& launch) : launch_(launch) {
  check_local_memory(launch, launch.args.local_bytes);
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

  const locked_uses locked(launch_.args.buffers);
  locked.use_on_host();
  const auto start = profile_clock::now();
  const auto run_shifted = [&](std::uint64_t begin, std::uint64_t end) {
    run_piece(first + begin, first + end);
  };
  host::for_each_piece(units, piece, std::ref(run_shifted));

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

void host_launcher::run_piece(std::uint64_t first, std::uint64_t last) const {
  const bool proved =
      launch_.args.proved == proof::all && !launch_.kernel.traits.faults_when_proved;
  thread_host_context = proved ? host_context::proved_kernel : host_context::kernel;
  failed_item = {};
  try {
    launch_.request.run_on_host(launch_.request.kernel, launch_.request.shape, first, last);
    thread_host_context = host_context::ordinary_code;
  } catch (...) {
    thread_host_context = host_context::ordinary_code;
    std::throw_with_nested(error(describe_failure(launch_.kernel)));
  }
}

}  // namespace clk::detail
