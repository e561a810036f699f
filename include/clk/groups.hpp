// Launches in work-groups, whose items share local memory and can wait for each other.
#pragma once

#include <clk/detail/launch.hpp>
#include <clk/error.hpp>
#include <clk/groups/item.hpp>
#include <clk/groups/local_buffer.hpp>
#include <clk/launch.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

using host_item_call = void (*)(const void* kernel, const host_item& position);

/// Runs groups `[first, last)` one after another on this thread.
void run_host_groups(const void* kernel, const launch_shape& shape, std::uint64_t first,
                     std::uint64_t last, host_item_call call);

}  // namespace detail

/// The smallest multiple of `step` that is at least `size`.
template <detail::integer Size, detail::integer Step>
constexpr std::common_type_t<Size, Step, int> round_up(Size size, Step step) {
  using result = std::common_type_t<Size, Step, int>;
  if (step < 1 || std::cmp_less(+size, 0)) {
    CLK_THROW("clk::round_up needs a size of at least 0 and a step of at least 1");
  }
  const auto value = static_cast<result>(size);
  const auto multiple = static_cast<result>(step);
  const result padding = (multiple - value % multiple) % multiple;
  if (value > std::numeric_limits<result>::max() - padding) {
    CLK_THROW("the result of clk::round_up does not fit in the type of its arguments");
  }
  return value + padding;
}

/// The size of a whole launch and of one group: `groups(n, 256)`, `groups({h, w}, {16, 16})`.
template <std::size_t Rank>
class groups {
  static_assert(Rank >= 1 && Rank <= 3, "a launch has one, two or three dimensions");

 public:
  groups(const detail::dim (&size)[Rank], const detail::dim (&group_size)[Rank]) {
    shape_.rank = Rank;
    shape_.has_groups = true;
    for (std::size_t d = 0; d < Rank; ++d) {
      shape_.extent[d] = size[d].value;
      shape_.group_extent[d] = group_size[d].value;
    }
  }

  template <detail::integer Size, detail::integer GroupSize>
    requires(Rank == 1)
  groups(Size size, GroupSize group_size)
      : shape_{1, {detail::dim(size).value, 1, 1}, true, {detail::dim(group_size).value, 1, 1}} {}

 private:
  friend struct detail::shape_traits<groups>;

  detail::launch_shape shape_;
};

template <detail::integer Size, detail::integer GroupSize>
groups(Size, GroupSize) -> groups<1>;

template <std::size_t Rank>
struct detail::shape_traits<groups<Rank>> {
  using item_type = item<static_cast<int>(Rank)>;

  static constexpr int leading = 1;

  static launch_shape describe(const groups<Rank>& sizes) { return sizes.shape_; }

  template <class K>
  static const kernel_desc& kernel_of() {
    static_assert(std::is_invocable_v<K&, item_type&>,
                  "a kernel launched in groups takes one clk::item<N>, where N is the number of "
                  "dimensions");
    return kernel_for<K, item_type>();
  }

  template <class Call>
  static void run(const void* kernel, const launch_shape& shape, std::uint64_t first,
                  std::uint64_t last) {
    run_host_groups(kernel, shape, first, last, &run_item<Call>);
  }

 private:
  template <class Call>
  static void run_item(const void* kernel, const host_item& position) {
    // The test tells the compiler that the kernel's buffers are already on the host.
    if (current_host_context() != host_context::ordinary_code) {
      Call::call(kernel, item_type(position));
    }
  }
};

}  // namespace clk
