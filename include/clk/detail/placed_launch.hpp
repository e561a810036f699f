// Launches with ranges, or with more than three indexes. See index_space.hpp.
#pragma once

#include <array>
#include <clk/detail/index_space.hpp>
#include <clk/detail/launch.hpp>
#include <clk/range.hpp>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <utility>

namespace clk {
template <std::size_t Rank, bool Placed>
class groups;
}

namespace clk::detail {

/// What may stand alone as the sizes of a launch.
template <class T>
concept size_or_range = integer<T> || std::same_as<T, range>;

template <std::size_t Rank>
struct placed_extents {
  static_assert(Rank >= 1 && Rank <= most_indexes, "a launch has one to six dimensions");

  explicit placed_extents(const range (&ranges)[Rank]) : space{.rank = Rank} {
    for (std::size_t d = 0; d < Rank; ++d) {
      space.first[d] = ranges[d].first();
      space.extent[d] = ranges[d].size();
    }
  }

  index_space space;
};

template <integer Size>
extents<1> shape_from(Size size) {
  return one_dimension(size);
}

inline placed_extents<1> shape_from(range indexes) {
  const range ranges[] = {indexes};
  return placed_extents<1>(ranges);
}

template <std::size_t Rank>
placed_extents<Rank> shape_from(const range (&ranges)[Rank]) {
  return placed_extents<Rank>(ranges);
}

template <std::size_t Rank>
auto shape_from(const listed_size (&sizes)[Rank]) {
  return [&]<std::size_t... Each>(std::index_sequence<Each...>) {
    if constexpr (Rank <= most_counters) {
      const dim checked[] = {listed(sizes[Each])...};
      return extents<Rank>(checked);
    } else {
      const range checked[] = {listed(sizes[Each]).value...};
      return placed_extents<Rank>(checked);
    }
  }(std::make_index_sequence<Rank>());
}

template <std::size_t, class T>
using one_for_each = T;

/// Braces refuse a conversion that narrows, and a parameter that is `auto`.
template <class K, class Integer, std::size_t... Before, std::size_t... After>
constexpr bool holds_every(std::index_sequence<Before...>, std::index_sequence<After...>) {
  return requires(K& kernel, std::int64_t other, Integer value) {
    kernel((void(Before), other)..., {value}, (void(After), other)...);
  };
}

template <class K, std::size_t Rank, std::size_t Position, class Widest, class... Narrower>
constexpr index_limits limits_among() {
  if constexpr (holds_every<K, Widest>(std::make_index_sequence<Position>(),
                                       std::make_index_sequence<Rank - 1 - Position>())) {
    using limits = std::numeric_limits<Widest>;
    return {limits::min(),
            sizeof(Widest) < 8 ? static_cast<std::int64_t>(limits::max()) : INT64_MAX};
  } else if constexpr (sizeof...(Narrower) != 0) {
    return limits_among<K, Rank, Position, Narrower...>();
  } else {
    return {};
  }
}

/// Of each index parameter of the function object or function type `K`.
template <class K, std::size_t Rank>
inline constexpr auto limits_of = []<std::size_t... Each>(std::index_sequence<Each...>) {
  return std::array{
      limits_among<K, Rank, Each, std::int64_t, std::uint64_t, std::int32_t, std::uint32_t,
                   std::int16_t, std::uint16_t, std::int8_t, std::uint8_t>()...};
}(std::make_index_sequence<Rank>());

/// Calls `Call::call(target, indexes...)` for the work-item that has these counters.
template <class Call, std::size_t... Each, class Target, class... Counter>
void call_placed(std::index_sequence<Each...>, const index_space& space, const Target& target,
                 Counter... counter) {
  const std::uint64_t counters[] = {counter...};
  std::int64_t indexes[sizeof...(Each)] = {};
  detail::place(space, sizeof...(Each), counters, indexes);
  Call::call(target, indexes[Each]...);
}

/// What a placed launch of a function object launches. clkc lowers `call`, and places the indexes
/// itself, so that the kernel is as much the program's own as any other.
template <class K, std::size_t Rank>
struct placed_kernel {
  index_space space;
  const K& kernel;

  /// The item of a group knows its own place.
  template <class... Counter>
  void operator()(Counter... counter) const {
    if constexpr ((integer<Counter> && ...)) {
      detail::call_placed<placed_kernel>(std::make_index_sequence<Rank>(), space, kernel,
                                         counter...);
    } else {
      call(kernel, counter...);
    }
  }

  template <class... Index>
  static void call(const K& target, Index... index) {
#ifdef __CLKC__
    // clkc refuses a mutable kernel itself, at the user's line.
    if constexpr (!requires { target(index...); }) {
      const_cast<K&>(target)(index...);
    } else
#endif
    {
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
      target(index...);  // the launch has checked the indexes against their limits
#pragma GCC diagnostic pop
    }
  }
};

template <std::size_t Rank>
using counters_of = extents<static_cast<std::size_t>(counters_for(Rank))>;

template <class K, std::size_t Rank>
launch_request placed_request(lane* queue, const placed_kernel<K, Rank>& placed,
                              const launch_options* options = nullptr) {
  []<std::size_t... Each>(std::index_sequence<Each...>) {
    check_kernel_type<K, one_for_each<Each, std::int64_t>...>();
  }(std::make_index_sequence<Rank>());
  launch_request request =
      detail::request_for(queue, counters_of<Rank>(placed.space), placed, options);
  request.limits = limits_of<K, Rank>;
  return request;
}

template <std::size_t Rank, class K>
event launch_object(lane* queue, const placed_extents<Rank>& shape, const K& kernel,
                    const launch_options* options = nullptr) {
  return submit(
      detail::placed_request(queue, placed_kernel<K, Rank>{shape.space, kernel}, options));
}

template <std::size_t Rank, class K>
event launch_object(lane* queue, const groups<Rank, true>& shape, const K& kernel) {
  using traits = shape_traits<groups<Rank, true>>;
  traits::template check_kernel<K>();
  return submit(detail::request_for(
      queue, shape, placed_kernel<K, Rank>{*traits::describe(shape).space, kernel}));
}

/// Gives a named kernel its indexes. Their space follows its `Arguments` arguments.
template <class Call, std::size_t Rank, std::size_t Arguments>
struct placed_function_call {
  template <class... Counter>
  static void call(const void* arguments, Counter... counter) {
    const void* const space = static_cast<const void* const*>(arguments)[Arguments];
    detail::call_placed<Call>(std::make_index_sequence<Rank>(),
                              *static_cast<const index_space*>(space), arguments, counter...);
  }
};

template <std::size_t Rank>
struct shape_traits<placed_extents<Rank>> {
  static constexpr int leading = Rank;
};

template <std::size_t Rank>
struct named_launch<placed_extents<Rank>> {
  template <auto Function, class Call, std::size_t Count>
  static event run(lane* queue, const placed_extents<Rank>& shape, const void* (&pointers)[Count],
                   std::span<const void* const> buffers) {
    constexpr auto limits =
        limits_of_function(decltype(parameters_of(Function)){}, std::make_index_sequence<Rank>());
    pointers[Count - 1] = &shape.space;
    using kernel = named_kernel<Function, -static_cast<int>(Rank)>;
    return submit({announced_kernel<&kernel::compiled_by_add_gpu_kernels>(),
                   static_cast<const void*>(pointers), shape_of_counters(shape.space),
                   runner_for<counters_of<Rank>, placed_function_call<Call, Rank, Count - 1>>(),
                   queue, nullptr, buffers, limits});
  }

 private:
  template <class... Parameter, std::size_t... Each>
  static constexpr auto limits_of_function(type_list<Parameter...>, std::index_sequence<Each...>) {
    return limits_of<void(std::tuple_element_t<Each, std::tuple<Parameter...>>...), Rank>;
  }
};

}  // namespace clk::detail
