#include "opencl/fault_log.hpp"

#include <cstring>

#include "opencl/transfer.hpp"
#include "support/text.hpp"

namespace clk::detail::opencl {

fault_log::fault_log(device& owner, std::size_t sink_bytes, bool is_near_host)
    : sink_bytes_(sink_bytes),
      on_host_(bytes(), owner.base_alignment),
      memory_(owner.shares_host_memory() ? memory::in_place(owner, on_host_.data(), bytes())
              : is_near_host             ? memory::allocate_for_host(owner, bytes())
                                         : memory::allocate(owner, bytes())) {
  on_host_.note_touched();
  std::memset(on_host_.data(), 0, bytes());
  if (needs_fetching()) write_bytes(memory_, 0, on_host_.data(), bytes());
}

bool fault_log::is_clean(cl_command_queue queue, std::uint64_t first, std::uint64_t last) const {
  const bool wraps = first % slots > last % slots;
  const std::size_t begin = wraps ? 0 : first % slots;
  const std::size_t count = wraps ? slots : last - first + 1;
  std::array<record, slots> fetched;
  read_bytes(memory_, begin * sizeof(record), fetched.data(), count * sizeof(record), queue);
  return std::ranges::all_of(std::span(fetched).first(count),
                             [](const record& each) { return each.site == 0; });
}

std::optional<std::string> fault_log::take(std::uint64_t serial, std::uint64_t finished,
                                           const kernel_info& kernel, int rank,
                                           const index_space* space) {
  const std::size_t slot = serial % slots;
  if (needs_fetching() && serial > fetched_through_) {
    const std::size_t count = std::min<std::uint64_t>(finished - serial + 1, slots - slot);
    read_bytes(memory_, slot * sizeof(record), records() + slot, count * sizeof(record));
    fetched_through_ = serial + count - 1;
  }
  const record fault = records()[slot];
  if (fault.site == 0) return std::nullopt;

  const record cleared{};
  if (needs_fetching()) {
    write_bytes(memory_, slot * sizeof(record), &cleared, sizeof cleared);
  }
  records()[slot] = cleared;

  if (fault.site == loops_cut_short) {
    return kernel.about(concat(
        memory_.owner().name,
        " cut the kernel's loops short, as it does after 65535 iterations; use another device"));
  }
  if (fault.site > kernel.sites.size() || fault.caller > kernel.sites.size()) {
    return kernel.about("a stray write has damaged the fault log");
  }
  const kernel_info::site& site = kernel.sites[fault.site - 1];
  return kernel.about_item(
      fault.caller != 0 ? kernel.sites[fault.caller - 1].location : site.location,
      site.message.empty() ? describe_bad_index(fault.index, site.signed_index, fault.size)
                           : site.message,
      std::span(fault.item).first(rank), space);
}

}  // namespace clk::detail::opencl
