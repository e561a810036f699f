// Where a call of a standard algorithm is quickest.
#include <omp.h>
#include <unistd.h>

#include <charconv>
#include <clk/detail/thread_context.hpp>
#include <clk/error.hpp>
#include <clk/managed.hpp>
#include <clk/stdpar/call_site.hpp>
#include <clk/stdpar/venue.hpp>

#include "core/devices.hpp"
#include "core/host_proof.hpp"
#include "core/managed_memory.hpp"
#include "core/range_observer.hpp"
#include "core/stdpar_calls.hpp"
#include "core/storage.hpp"
#include "host/parallel.hpp"
#include "support/kernel_info.hpp"
#include "support/process.hpp"
#include "support/text.hpp"

namespace clk::detail::stdpar {
namespace {

constinit thread_local bool is_in_call = false;
constinit thread_local call_site* latest_site = nullptr;

/// So many short steps take a core about as long as a launch takes.
std::size_t read_least_work() {
  const std::string_view text = environment("CLK_STDPAR_MIN_SIZE");
  std::size_t least = 32768;
  const auto [end, problem] = std::from_chars(text.begin(), text.end(), least);
  if (!text.empty() && (problem != std::errc() || end != text.end()))
    throw error(concat("CLK_STDPAR_MIN_SIZE is '", text, "', but must be a number of elements"));
  return least;
}

class resident_finder final : public range_observer {
 public:
  void buffer(const void*, std::size_t, access) override {}
  void host_range(const void* first, std::size_t count, std::size_t size, access,
                  std::size_t) override {
    // Its ends may share their blocks with other data.
    found =
        found || (count != 0 && is_on_device(static_cast<const char*>(first) + count * size / 2));
  }
  /// Finding out where stored pointers lead would cost more than the launch.
  void follow_pointers(const heap_use&) override { found = true; }

  bool found = false;
};

bool uses_resident_memory(const kernel_desc& desc, const void* kernel) {
  if (!holds_device_memory()) return false;
  resident_finder resident;
  desc.marshal(kernel, resident);
  return resident.found;
}

/// Counts what lies outside the heap, and so would be copied for each launch.
class copy_counter final : public range_observer {
 public:
  void buffer(const void*, std::size_t, access) override {}
  void host_range(const void* first, std::size_t count, std::size_t size, access how,
                  std::size_t) override {
    if (how == access::none) return;
    const bool can_stay = extent_around(first).after != SIZE_MAX || storage::containing(first);
    (can_stay ? staying : copied) += count * size;
  }

  std::size_t staying = 0;
  std::size_t copied = 0;
};

/// A short step takes a core less time than its data take to reach a device.
bool mostly_copies(const kernel_desc& desc, const void* kernel, std::size_t work) {
  opencl::device* const device = current_lane().driver();
  if (!desc.traits.light || device == nullptr || device->shares_host_memory()) return false;
  copy_counter bytes;
  desc.marshal(kernel, bytes);
  return bytes.copied > std::max(bytes.staying, work) && !uses_resident_memory(desc, kernel);
}

/// A device may work on a copy of an atomic object, which would lose another thread's updates.
bool may_share_atomics() {
  const managed_memory* const memory = managed;
  return memory == nullptr || memory->has_own_threads || omp_in_parallel() != 0;
}

}  // namespace

bool may_share_work() {
  return current_host_context() == host_context::ordinary_code && !lost_threads_in_fork();
}

venue choose_venue(const kernel_desc& desc, const void* probe, std::size_t work,
                   bool may_be_short) {
  // A step that loops may take any time, so it needs only enough indexes to keep a device busy.
  constexpr std::size_t steps_in_a_loop = 64;
  static const std::size_t least_work = read_least_work();
  if (!may_share_work()) return venue::this_thread;
  if (work < (desc.traits.light ? least_work : least_work / steps_in_a_loop) &&
      !uses_resident_memory(desc, probe)) {
    const bool is_plain =
        desc.traits.light && !may_be_short && !can_fail_on_host(desc, probe, work);
    return is_plain ? venue::this_thread : venue::host_device;
  }
  if (least_work != 0 && work >= least_work && mostly_copies(desc, probe, work))
    return venue::host_device;
  if (desc.traits.uses_double && !current_device().has_double()) return venue::host_device;
  if (desc.traits.uses_atomics && may_share_atomics()) return venue::host_device;
  return venue::current_device;
}

void wait_if_long(std::size_t work) {
  if (work > std::size_t{1} << 22) current_lane().drain();
}

extent extent_around(const volatile void* pointer) {
  const managed_memory* const memory = managed;
  const auto address = reinterpret_cast<std::uintptr_t>(pointer);
  if (address == 0) return {0, 0};
  const interval whole = memory != nullptr ? memory->allocation_of(address) : interval{};
  if (whole.begin == 0) return {};
  return {address - whole.begin, whole.end - std::min(address, whole.end)};
}

void throw_short_range(const kernel_desc& call, const char* location, std::size_t size,
                       std::size_t room) {
  throw error(info_for(call).about_item(location != nullptr ? location : call.location,
                                        describe_bad_index(size - 1, false, room), {}));
}

call_site::call_site(const char* location) noexcept
    : location_(location), outer_(std::exchange(latest_site, this)) {}

call_site::~call_site() { latest_site = outer_; }

const char* call_site::take() noexcept {
  call_site* site = latest_site;
  while (site != nullptr && site->location_ == nullptr) site = site->outer_;
  return site != nullptr ? std::exchange(site->location_, nullptr) : nullptr;
}

call_scope::call_scope(venue chosen) : was_in_call_(std::exchange(is_in_call, true)) {
  if (chosen == venue::host_device)
    earlier_ = exchange_thread_choice(&properties_of(host_device()));
}

call_scope::~call_scope() {
  if (earlier_) exchange_thread_choice(*earlier_);
  is_in_call = was_in_call_;
}

pieces::pieces(std::size_t size, std::size_t shortest)
    : size_(size), count_(std::clamp<std::size_t>(size / shortest, 1, host::thread_count() * 16)) {}

void pieces::run(const std::function<void(std::size_t, std::size_t, std::size_t)>& body) const {
  host::for_each_piece(count_, 1, [&](std::uint64_t piece, std::uint64_t) {
    body(piece, start(piece), start(piece + 1));
  });
}

}  // namespace clk::detail::stdpar

bool clk::detail::may_fail_later(kernel_info& kernel) {
  constexpr int most_awaited = 8;
  if (!stdpar::is_in_call) return false;
  if (kernel.awaited_launches.load(std::memory_order_relaxed) >= most_awaited) return true;
  const auto is_index = [](const kernel_info::site& each) { return each.message.empty(); };
  if (std::ranges::all_of(kernel.sites, is_index)) ++kernel.awaited_launches;
  return false;
}

void clk::detail::end_program(const std::string& failure) {
  const std::string message = concat("clk: a standard algorithm has failed: ", failure, "\n");
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  std::abort();
}
