// Independent streams of launches.
#pragma once

#include <clk/detail/placed_launch.hpp>
#include <clk/device.hpp>
#include <clk/event.hpp>
#include <clk/launch_options.hpp>
#include <clk/query/index_fold.hpp>
#include <clk/range.hpp>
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

  template <detail::size_or_range Size, class Kernel>
  event parallel_for(Size size, const Kernel& kernel) const {
    return detail::launch_object(lane_.get(), detail::shape_from(size), kernel);
  }

  template <detail::size_or_range Size, class Kernel>
  event parallel_for(Size size, const Kernel& kernel, const launch_options& options) const {
    return detail::launch_object(lane_.get(), detail::shape_from(size), kernel, &options);
  }

  template <std::size_t Rank, class Kernel>
  event parallel_for(const detail::listed_size (&sizes)[Rank], const Kernel& kernel) const {
    return detail::launch_object(lane_.get(), detail::shape_from(sizes), kernel);
  }

  template <std::size_t Rank, class Kernel>
  event parallel_for(const range (&sizes)[Rank], const Kernel& kernel) const {
    return detail::launch_object(lane_.get(), detail::shape_from(sizes), kernel);
  }

  template <std::size_t Rank, class Kernel>
  event parallel_for(const detail::listed_size (&sizes)[Rank], const Kernel& kernel,
                     const launch_options& options) const {
    return detail::launch_object(lane_.get(), detail::shape_from(sizes), kernel, &options);
  }

  template <std::size_t Rank, class Kernel>
  event parallel_for(const range (&sizes)[Rank], const Kernel& kernel,
                     const launch_options& options) const {
    return detail::launch_object(lane_.get(), detail::shape_from(sizes), kernel, &options);
  }

  template <detail::launchable_shape Shape, class Kernel>
  event parallel_for(const Shape& shape, const Kernel& kernel) const {
    return detail::launch_object(lane_.get(), shape, kernel);
  }

  template <auto Function, detail::size_or_range Size, class... Argument>
  event launch(Size size, Argument&&... arguments) const {
    return detail::launch_function<Function>(lane_.get(), detail::shape_from(size),
                                             std::forward<Argument>(arguments)...);
  }

  template <auto Function, std::size_t Rank, class... Argument>
  event launch(const detail::listed_size (&sizes)[Rank], Argument&&... arguments) const {
    return detail::launch_function<Function>(lane_.get(), detail::shape_from(sizes),
                                             std::forward<Argument>(arguments)...);
  }

  template <auto Function, std::size_t Rank, class... Argument>
  event launch(const range (&sizes)[Rank], Argument&&... arguments) const {
    return detail::launch_function<Function>(lane_.get(), detail::shape_from(sizes),
                                             std::forward<Argument>(arguments)...);
  }

  template <auto Function, detail::launchable_shape Shape, class... Argument>
  event launch(const Shape& shape, Argument&&... arguments) const {
    return detail::launch_function<Function>(lane_.get(), shape,
                                             std::forward<Argument>(arguments)...);
  }

  template <detail::size_or_range Size, class Init, class Op, class Body>
  auto parallel_reduce(Size size, const Init& init, const Op& op, const Body& body) const {
    return detail::reduce_over(lane_.get(), detail::shape_from(size), init, op, body);
  }

  template <std::size_t Rank, class Init, class Op, class Body>
  auto parallel_reduce(const detail::listed_size (&sizes)[Rank], const Init& init, const Op& op,
                       const Body& body) const {
    return detail::reduce_over(lane_.get(), detail::shape_from(sizes), init, op, body);
  }

  template <std::size_t Rank, class Init, class Op, class Body>
  auto parallel_reduce(const range (&sizes)[Rank], const Init& init, const Op& op,
                       const Body& body) const {
    return detail::reduce_over(lane_.get(), detail::shape_from(sizes), init, op, body);
  }

 private:
  std::shared_ptr<detail::lane> lane_;
};

}  // namespace clk
