// Where drivers differ in ways that no query tells. quirks.cpp has the symptom and the cure of
// each, and is the only file that asks who made a driver.
#pragma once

#include <bitset>
#include <cstddef>
#include <cstdint>
#include <string>

namespace clk::detail::opencl {

class device;

enum class quirk : std::uint8_t {
  takes_ptx,
  understates_group_limit,
  starts_unasked,
  starts_groups_in_order,
  has_linear_sub_groups,
  fails_at_finish,
  assembles_alone,
  is_simulator,
  fails_on_optimised_code,
  crowds_workers,
  adds_barriers,
  links_at_enqueue,
  compiles_on_host_heap,
  has_x86_builtins,
  vectorises_items,
  understates_cache,
  cuts_loops_short,
  computes_wrongly,
  count,
};

class quirk_set {
 public:
  quirk_set() = default;
  /// The device must know its names and kind.
  explicit quirk_set(const device& target);

  [[nodiscard]] bool has(quirk wanted) const { return present_[static_cast<std::size_t>(wanted)]; }
  /// With commas between.
  [[nodiscard]] std::string names() const;

 private:
  std::bitset<static_cast<std::size_t>(quirk::count)> present_;
};

/// "amd", "intel" or "nvidia", however the device spells its vendor; else empty.
std::string short_vendor(const device& target);

/// About how many floats a compute unit works on at once. Vendors mean very different things by
/// one.
std::size_t lanes_per_unit(const device& target);

}  // namespace clk::detail::opencl
