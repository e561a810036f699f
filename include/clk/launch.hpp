// Launching kernels on the current device.
#pragma once

#include <clk/detail/placed_launch.hpp>
#include <clk/event.hpp>
#include <clk/launch_options.hpp>
#include <clk/range.hpp>
#include <cstddef>
#include <utility>

namespace clk {

/// Calls `kernel(i)` for each `i` in `[0, size)` or in a `clk::range`, in parallel. The captures
/// are read before it returns. It waits for the kernel only if that reaches host memory, or if
/// there are options.
template <detail::size_or_range Size, class Kernel>
event parallel_for(Size size, const Kernel& kernel) {
  return detail::launch_object(nullptr, detail::shape_from(size), kernel);
}

template <detail::size_or_range Size, class Kernel>
event parallel_for(Size size, const Kernel& kernel, const launch_options& options) {
  return detail::launch_object(nullptr, detail::shape_from(size), kernel, &options);
}

/// The same in up to six dimensions, `{rows, columns}`. The last runs fastest.
template <std::size_t Rank, class Kernel>
event parallel_for(const detail::listed_size (&sizes)[Rank], const Kernel& kernel) {
  return detail::launch_object(nullptr, detail::shape_from(sizes), kernel);
}

template <std::size_t Rank, class Kernel>
event parallel_for(const range (&sizes)[Rank], const Kernel& kernel) {
  return detail::launch_object(nullptr, detail::shape_from(sizes), kernel);
}

template <std::size_t Rank, class Kernel>
event parallel_for(const detail::listed_size (&sizes)[Rank], const Kernel& kernel,
                   const launch_options& options) {
  return detail::launch_object(nullptr, detail::shape_from(sizes), kernel, &options);
}

template <std::size_t Rank, class Kernel>
event parallel_for(const range (&sizes)[Rank], const Kernel& kernel,
                   const launch_options& options) {
  return detail::launch_object(nullptr, detail::shape_from(sizes), kernel, &options);
}

/// The same in work-groups.
template <detail::launchable_shape Shape, class Kernel>
event parallel_for(const Shape& shape, const Kernel& kernel) {
  return detail::launch_object(nullptr, shape, kernel);
}

/// Calls the `CLK_KERNEL` function `Function(indexes..., arguments...)` for each index, in
/// parallel.
template <auto Function, detail::size_or_range Size, class... Argument>
event launch(Size size, Argument&&... arguments) {
  return detail::launch_function<Function>(nullptr, detail::shape_from(size),
                                           std::forward<Argument>(arguments)...);
}

template <auto Function, std::size_t Rank, class... Argument>
event launch(const detail::listed_size (&sizes)[Rank], Argument&&... arguments) {
  return detail::launch_function<Function>(nullptr, detail::shape_from(sizes),
                                           std::forward<Argument>(arguments)...);
}

template <auto Function, std::size_t Rank, class... Argument>
event launch(const range (&sizes)[Rank], Argument&&... arguments) {
  return detail::launch_function<Function>(nullptr, detail::shape_from(sizes),
                                           std::forward<Argument>(arguments)...);
}

template <auto Function, detail::launchable_shape Shape, class... Argument>
event launch(const Shape& shape, Argument&&... arguments) {
  return detail::launch_function<Function>(nullptr, shape, std::forward<Argument>(arguments)...);
}

}  // namespace clk
