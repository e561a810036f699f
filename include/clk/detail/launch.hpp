// Turns a typed launch into the untyped request that the runtime takes.
#pragma once

#include <array>
#include <clk/buffer.hpp>
#include <clk/detail/abi.hpp>
#include <clk/detail/count.hpp>
#include <clk/detail/host_context.hpp>
#include <clk/detail/index_space.hpp>
#include <clk/error.hpp>
#include <clk/event.hpp>
#include <clk/launch_options.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>

namespace clk::detail {

class lane;

/// Dimension 0 is the slowest. Entries that do not apply stay 1.
struct launch_shape {
  int rank = 1;
  std::array<std::uint64_t, 3> extent{1, 1, 1};
  bool has_groups = false;
  std::array<std::uint64_t, 3> group_extent{1, 1, 1};
  const index_space* space = nullptr;  // of a placed launch, whose counters the rest describes
};

/// Runs work-items `[first, last)` on the calling thread, numbered with the last dimension fastest.
/// If the shape has groups, the numbers count whole groups instead. Several threads call it at
/// once.
using host_runner = void (*)(const void* kernel, const launch_shape& shape, std::uint64_t first,
                             std::uint64_t last);

struct launch_request {
  const kernel_desc& desc;
  const void* kernel;  // what `desc.marshal` and `run_on_host` take
  launch_shape shape;
  host_runner run_on_host;
  lane* queue;                    // null for the current device's default queue
  const launch_options* options;  // may be null; a shape with groups takes none
  /// Where the spans start that stand for a named kernel's buffers. The launch does not wait for
  /// these, as it does for the program's own spans.
  std::span<const void* const> buffers_as_spans = {};
  std::span<const index_limits> limits = {};  // for each index of a placed launch
};

/// A launch was refused before it ran: its groups have too many work-items.
class [[gnu::visibility("default")]] group_too_large : public error {
 public:
  using error::error;
};

/// Checks the request against the device's and the kernel's limits, and runs or enqueues it.
event submit(const launch_request& request);

/// The same for a launch whose result the caller reads straight away.
event submit_for_host(const launch_request& request);

/// Only the checks of its indexes, and of its ranges' overlap.
void check_launch(const launch_request& request);

/// Tells the runtime of a kernel that the program may launch, for as long as its code is loaded.
class announcement {
 public:
  explicit announcement(const kernel_desc& (*describe)()) noexcept;
  announcement(const announcement&) = delete;
  announcement& operator=(const announcement&) = delete;
  ~announcement();

 private:
  std::uint64_t number_;
};

namespace {
/// With external linkage, it would keep a plug-in from being unloaded.
template <const kernel_desc& (*Describe)()>
const announcement announced(Describe);
}  // namespace

/// `Describe()`, of which the runtime hears before `main`, so that it can build ahead of need.
template <const kernel_desc& (*Describe)()>
const kernel_desc& announced_kernel() {
#ifndef __CLKC__
  static_cast<void>(&announced<Describe>);
#endif
  return Describe();
}

/// Specialise it to make `Shape` the first argument of a launch. It needs:
///
///     static constexpr int leading;                     // parameters that the launch fills
///     static launch_shape describe(const Shape&);
///     template <class K> static const kernel_desc& kernel_of();   // calls kernel_for<K, ...>()
///     template <class Call> static void run(...);       // a host_runner; for each work-item it
///                                                       // calls Call::call(kernel, index...)
template <class Shape>
struct shape_traits {};

template <class Shape>
concept launchable_shape = requires { shape_traits<Shape>::leading; };

/// Throws if the first counter would have too many values. The result refers to `space`.
launch_shape shape_of_counters(const index_space& space);

/// The shape of a launch without work-groups.
template <std::size_t Rank>
struct extents {
  static_assert(Rank >= 1 && Rank <= most_counters);

  explicit extents(const dim (&sizes)[Rank]) {
    shape.rank = Rank;
    for (std::size_t d = 0; d < Rank; ++d) shape.extent[d] = sizes[d].value;
  }

  explicit extents(const index_space& space) : shape(shape_of_counters(space)) {}

  launch_shape shape;
};

inline extents<1> one_dimension(dim size) {
  const dim sizes[] = {size};
  return extents<1>(sizes);
}

template <class K, class... Index>
void check_kernel_type() {
  static_assert(std::is_class_v<K>,
                "parallel_for takes a lambda or a function object; for a function, mark it "
                "CLK_KERNEL and use clk::launch<function>(size, arguments...)");
  static_assert(std::is_invocable_v<K&, Index&...>,
                "a kernel takes one integer for each dimension of its launch");
}

template <class K, class... Index>
const kernel_desc& checked_kernel_for() {
  check_kernel_type<K, Index...>();
  return kernel_for<K, Index...>();
}

template <class K>
struct object_call;

template <class K, class... Index>
concept light_kernel =
    std::bool_constant<binding<kernel_key<K, Index...>>::desc.traits.light>::value;

/// Whether clkc found the kernel short enough to inline whole, and twice, into the host's loop.
template <class Call, std::size_t Rank>
inline constexpr bool is_light = false;
template <class K>
inline constexpr bool is_light<object_call<K>, 1> = light_kernel<K, std::size_t>;
template <class K>
inline constexpr bool is_light<object_call<K>, 2> = light_kernel<K, std::size_t, std::size_t>;
template <class K>
inline constexpr bool is_light<object_call<K>, 3> =
    light_kernel<K, std::size_t, std::size_t, std::size_t>;

template <std::size_t Rank>
struct shape_traits<extents<Rank>> {
  static constexpr int leading = Rank;

  static launch_shape describe(const extents<Rank>& sizes) { return sizes.shape; }

  template <class K>
  static const kernel_desc& kernel_of() {
    using std::size_t;
    if constexpr (Rank == 1) {
      return checked_kernel_for<K, size_t>();
    } else if constexpr (Rank == 2) {
      return checked_kernel_for<K, size_t, size_t>();
    } else {
      return checked_kernel_for<K, size_t, size_t, size_t>();
    }
  }

  template <class Call>
  [[gnu::noinline]] static void run(const void* kernel, const launch_shape& shape,
                                    std::uint64_t first, std::uint64_t last) {
    if constexpr (is_light<Call, Rank>) {
      run_light<Call>(kernel, shape, first, last);
    } else {
      run_rows<Call>(kernel, shape, first, last);
    }
  }

 private:
  /// The branches look alike, but in each the compiler knows which checks the kernel needs. g++
  /// flattens reliably only through functions that are not `always_inline`.
  template <class Call>
  [[gnu::flatten]] static void run_light(const void* kernel, const launch_shape& shape,
                                         std::uint64_t first, std::uint64_t last) {
    if (current_host_context() == host_context::proved_kernel) {
      run_rows<Call, false>(kernel, shape, first, last);
    } else if (current_host_context() == host_context::kernel) {
      run_rows<Call>(kernel, shape, first, last);
    }
  }

  template <class Call, bool MayFail = true>
  static void run_rows(const void* kernel, const launch_shape& shape, std::uint64_t first,
                       std::uint64_t last) {
    const std::uint64_t width = shape.extent[Rank - 1];
    while (first < last) {
      const std::uint64_t begin = first % width;
      const std::uint64_t end = last - first < width - begin ? begin + (last - first) : width;
      run_row<Call, MayFail>(kernel, shape, first / width, begin, end);
      first += end - begin;
    }
  }

  template <class Call, bool MayFail>
  static void run_row(const void* kernel, const launch_shape& shape, std::size_t row,
                      std::size_t begin, std::size_t end) {
    // The test tells the compiler that the kernel's buffers are already on the host.
    if (current_host_context() == host_context::ordinary_code) return;
    const std::size_t outer = Rank == 3 ? row / shape.extent[1] : 0;
    const std::size_t middle = Rank == 3 ? row % shape.extent[1] : row;
    thread_host_position.row = host_index{row};
    for (std::size_t inner = begin; inner < end; ++inner) {
      if constexpr (MayFail) thread_host_position.column = host_index{inner};
      if constexpr (Rank == 1) {
        Call::call(kernel, inner);
      } else if constexpr (Rank == 2) {
        Call::call(kernel, middle, inner);
      } else {
        Call::call(kernel, outer, middle, inner);
      }
    }
  }
};

template <class Shape, class Call>
host_runner runner_for() {
#ifdef __CLKC__
  return nullptr;  // clkc has no use for the host's loops
#else
  return &shape_traits<Shape>::template run<Call>;
#endif
}

template <class K>
struct object_call {
  template <class... Index>
  static void call(const void* kernel, Index... index) {
    call_kernel<K, Index...>(*static_cast<const K*>(kernel), index...);
  }
};

template <class Shape, class K>
launch_request request_for(lane* queue, const Shape& shape, const K& kernel,
                           const launch_options* options = nullptr) {
  return {announced_kernel<&shape_traits<Shape>::template kernel_of<K>>(),
          std::addressof(kernel),
          shape_traits<Shape>::describe(shape),
          runner_for<Shape, object_call<K>>(),
          queue,
          options};
}

template <class Shape, class K>
event launch_object(lane* queue, const Shape& shape, const K& kernel,
                    const launch_options* options = nullptr) {
  return submit(detail::request_for(queue, shape, kernel, options));
}

template <class... T>
struct type_list {};

template <class Result, class... Parameter>
type_list<Parameter...> parameters_of(Result (*)(Parameter...));

template <int Count, class List>
struct drop_front {
  static_assert(Count == 0, "a kernel takes one integer for each dimension of its launch");
  using type = List;
};
template <int Count, class First, class... Rest>
  requires(Count > 0)
struct drop_front<Count, type_list<First, Rest...>> : drop_front<Count - 1, type_list<Rest...>> {};

template <class T>
inline constexpr bool is_span = false;
template <class T, std::size_t Extent>
inline constexpr bool is_span<std::span<T, Extent>> = true;

/// Forwards an argument, except that a buffer becomes a span without coming to the host.
template <class Parameter, class Argument>
decltype(auto) pass_as(Argument&& argument) {
  using target = std::remove_cvref_t<Parameter>;
  if constexpr (is_span<target> && is_buffer<std::remove_cvref_t<Argument>>) {
    if (target::extent != std::dynamic_extent && target::extent != argument.size()) {
      throw_unequal_sizes("launch", argument.size(), target::extent);
    }
    return target(std::span(buffer_access::address(argument), argument.size()));
  } else {
    return std::forward<Argument>(argument);
  }
}

template <class Argument>
const void* address_if_buffer(const Argument& argument) {
  if constexpr (is_buffer<Argument>) {
    return buffer_access::address(argument);
  } else {
    return nullptr;
  }
}

/// Submits a named kernel. `pointers` lead to its arguments, and have a spare place after those.
template <class Shape>
struct named_launch {
  template <auto Function, class Call, std::size_t Count>
  static event run(lane* queue, const Shape& shape, const void* (&pointers)[Count],
                   std::span<const void* const> buffers) {
    using kernel = named_kernel<Function, shape_traits<Shape>::leading>;
    return submit({announced_kernel<&kernel::compiled_by_add_gpu_kernels>(),
                   static_cast<const void*>(pointers), shape_traits<Shape>::describe(shape),
                   runner_for<Shape, Call>(), queue, nullptr, buffers});
  }
};

// Indexes have been checked against their types, and arguments convert as in a plain call.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion"
#pragma GCC diagnostic ignored "-Wsign-conversion"
#pragma GCC diagnostic ignored "-Wfloat-conversion"

template <auto Function, class Shape, class Parameters>
struct function_call;

template <auto Function, class Shape, class... Parameter>
struct function_call<Function, Shape, type_list<Parameter...>> {
  template <class... Argument>
  static event launch(lane* queue, const Shape& shape, Argument&&... arguments) {
    static_assert(sizeof...(Argument) == sizeof...(Parameter),
                  "launch takes one argument for each parameter that follows the kernel's indexes");
    const void* const buffers[] = {detail::address_if_buffer(arguments)..., nullptr};
    return launch_converted(queue, shape, buffers,
                            pass_as<Parameter>(std::forward<Argument>(arguments))...);
  }

  template <class... Index>
  static void call(const void* arguments, Index... index) {
    call_with(static_cast<const void* const*>(arguments), std::index_sequence_for<Parameter...>(),
              index...);
  }

 private:
  // NOLINTNEXTLINE(performance-unnecessary-value-param): these are the kernel's own parameter types
  static event launch_converted(lane* queue, const Shape& shape,
                                std::span<const void* const> buffers, Parameter... parameters) {
    const void* pointers[] = {std::addressof(parameters)..., nullptr};
    return named_launch<Shape>::template run<Function, function_call>(queue, shape, pointers,
                                                                      buffers);
  }

  template <std::size_t... Position, class... Index>
  static void call_with([[maybe_unused]] const void* const* arguments,
                        std::index_sequence<Position...>, Index... index) {
    Function(index..., static_cast<Parameter>(*static_cast<std::remove_reference_t<Parameter>*>(
                           const_cast<void*>(arguments[Position])))...);
  }
};

#pragma GCC diagnostic pop

template <auto Function, class Shape, class... Argument>
event launch_function(lane* queue, const Shape& shape, Argument&&... arguments) {
  using parameters =
      typename drop_front<shape_traits<Shape>::leading, decltype(parameters_of(Function))>::type;
  return function_call<Function, Shape, parameters>::launch(queue, shape,
                                                            std::forward<Argument>(arguments)...);
}

}  // namespace clk::detail
