// Independent streams of launches.
#pragma once

#include <clk/detail/launch.hpp>
#include <clk/device.hpp>
#include <clk/event.hpp>
#include <clk/launch_options.hpp>
#include <cstddef>
#include <memory>
#include <utility>

struct _cl_command_queue;

namespace clk {

/// Runs launches in order on one device, side by side with other queues. Uses of one buffer stay in
/// program order across all queues. Copies are the same queue; destroying one does not wait.
class queue {
 public:
  explicit queue(const clk::device& target = current_device());

  [[nodiscard]] clk::device device() const;

  /// Waits for this queue's launches, and throws those of their failures not yet thrown.
  void finish() const;

  /// The in-order `cl_command_queue`. Later uses of a buffer whose `native()` has been taken wait
  /// for what other code enqueues here.
  [[nodiscard]] _cl_command_queue* native() const;

  // As the free functions of the same names.

  template <detail::integer Size, class Kernel>
  event parallel_for(Size size, const Kernel& kernel) const {
    return detail::launch_object(lane_.get(), detail::one_dimension(size), kernel);
  }

  template <detail::integer Size, class Kernel>
  event parallel_for(Size size, const Kernel& kernel, const launch_options& options) const {
    return detail::launch_object(lane_.get(), detail::one_dimension(size), kernel, &options);
  }

  template <std::size_t Rank, class Kernel>
  event parallel_for(const detail::dim (&sizes)[Rank], const Kernel& kernel) const {
    return detail::launch_object(lane_.get(), detail::extents<Rank>(sizes), kernel);
  }

  template <std::size_t Rank, class Kernel>
  event parallel_for(const detail::dim (&sizes)[Rank], const Kernel& kernel,
                     const launch_options& options) const {
    return detail::launch_object(lane_.get(), detail::extents<Rank>(sizes), kernel, &options);
  }

  template <detail::launchable_shape Shape, class Kernel>
  event parallel_for(const Shape& shape, const Kernel& kernel) const {
    return detail::launch_object(lane_.get(), shape, kernel);
  }

  template <auto Function, detail::integer Size, class... Argument>
  event launch(Size size, Argument&&... arguments) const {
    return detail::launch_function<Function>(lane_.get(), detail::one_dimension(size),
                                             std::forward<Argument>(arguments)...);
  }

  template <auto Function, std::size_t Rank, class... Argument>
  event launch(const detail::dim (&sizes)[Rank], Argument&&... arguments) const {
    return detail::launch_function<Function>(lane_.get(), detail::extents<Rank>(sizes),
                                             std::forward<Argument>(arguments)...);
  }

  template <auto Function, detail::launchable_shape Shape, class... Argument>
  event launch(const Shape& shape, Argument&&... arguments) const {
    return detail::launch_function<Function>(lane_.get(), shape,
                                             std::forward<Argument>(arguments)...);
  }

 private:
  std::shared_ptr<detail::lane> lane_;
};

}  // namespace clk
