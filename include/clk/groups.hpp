// Launches in work-groups, whose items share local memory and can wait for each other.
#pragma once

#include <array>
#include <clk/detail/placed_launch.hpp>
#include <clk/error.hpp>
#include <clk/groups/item.hpp>
#include <clk/groups/local_buffer.hpp>
#include <clk/launch.hpp>
#include <clk/range.hpp>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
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

/// The range, made longer until its size is a multiple of `step`.
template <detail::integer Step>
constexpr range round_up(range indexes, Step step) {
  const std::uint64_t size = round_up(indexes.size(), step);
  std::int64_t last = 0;
  if (__builtin_add_overflow(indexes.first(), size, &last)) detail::throw_end_beyond_64_bits();
  return {indexes.first(), last};
}

/// The size of a whole launch and of one group: `groups(n, 256)`, `groups({h, w}, {16, 16})`. With
/// a `clk::range` among the sizes it is `Placed`, and global ids start where the range does.
template <std::size_t Rank, bool Placed = false>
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

template <std::size_t Rank>
class groups<Rank, true> {
  static_assert(Rank >= 1 && Rank <= 3, "a launch has one, two or three dimensions");

 public:
  groups(const range (&indexes)[Rank], const detail::dim (&group_size)[Rank])
      : space_(detail::placed_extents<Rank>(indexes).space) {
    for (std::size_t d = 0; d < Rank; ++d) group_extent_[d] = group_size[d].value;
  }

  template <detail::integer GroupSize>
    requires(Rank == 1)
  groups(range indexes, GroupSize group_size)
      : space_(detail::shape_from(indexes).space),
        group_extent_{detail::dim(group_size).value, 1, 1} {}

 private:
  friend struct detail::shape_traits<groups>;

  detail::index_space space_;
  std::array<std::uint64_t, 3> group_extent_{1, 1, 1};
};

template <detail::size_or_range Size, detail::integer GroupSize>
groups(Size, GroupSize) -> groups<1, !detail::integer<Size>>;

template <std::size_t Rank>
groups(const detail::listed_size (&)[Rank], const detail::dim (&)[Rank]) -> groups<Rank>;

template <std::size_t Rank>
groups(const range (&)[Rank], const detail::dim (&)[Rank]) -> groups<Rank, true>;

template <std::size_t Rank, bool Placed>
struct detail::shape_traits<groups<Rank, Placed>> {
  using item_type = item<static_cast<int>(Rank)>;

  static constexpr int leading = 1;

  static launch_shape describe(const groups<Rank, Placed>& sizes) {
    if constexpr (Placed) {
      launch_shape shape = shape_of_counters(sizes.space_);
      shape.has_groups = true;
      shape.group_extent = sizes.group_extent_;
      return shape;
    } else {
      return sizes.shape_;
    }
  }

  template <class K>
  static const kernel_desc& kernel_of() {
    check_kernel<K>();
    return kernel_for<K, item_type>();
  }

  template <class K>
  static void check_kernel() {
    static_assert(std::is_invocable_v<K&, item_type&>,
                  "a kernel launched in groups takes one clk::item<N>, where N is the number of "
                  "dimensions");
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

template <std::size_t Rank>
struct detail::named_launch<groups<Rank, true>> {
  template <auto Function, class Call, std::size_t Count>
  static event run(lane* queue, const groups<Rank, true>& sizes, const void* (&pointers)[Count],
                   std::span<const void* const> buffers) {
    const launch_shape shape = shape_traits<groups<Rank, true>>::describe(sizes);
    pointers[Count - 1] = shape.space;
    return submit({announced_kernel<&named_kernel<Function, -1>::compiled_by_add_gpu_kernels>(),
                   static_cast<const void*>(pointers), shape,
                   runner_for<groups<Rank, true>, Call>(), queue, nullptr, buffers});
  }
};

}  // namespace clk
