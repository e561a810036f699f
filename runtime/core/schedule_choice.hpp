// Picks a launch's schedule from its kernel's table. All give the same results, but for those
// that `reorders_floats`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/launcher.hpp"
#include "opencl/geometry.hpp"
#include "opencl/program.hpp"

namespace clk::detail {

class schedule_choice {
 public:
  /// `known` has all of the launch's variant but its schedule.
  schedule_choice(const checked_launch& launch, const opencl::workload& work,
                  const opencl::variant& known);

  /// The first that suits the launch, if groups can have so many items. Null for the plain one.
  [[nodiscard]] const schedule* best(std::size_t max_group_size) const;

  /// A better one that has the launch's sizes as constants, once that has been built. Else null.
  [[nodiscard]] opencl::program* with_fixed_sizes(std::size_t max_group_size) const;

  /// The variants that give the same results as `usual`, and might be faster.
  [[nodiscard]] std::vector<opencl::variant> rivals(const opencl::variant& usual,
                                                    std::size_t max_group_size) const;

  /// All that the choice depends on, but for the kernel and the device.
  [[nodiscard]] std::vector<std::int64_t> circumstances() const;

  /// The launch's indexes as a schedule takes them. Nothing if it cannot.
  static std::optional<launch_shape> shape_under(const checked_launch& launch,
                                                 const schedule& each);

 private:
  /// Its preferred sizes count as `slack` times wider, or not at all for 0.
  [[nodiscard]] bool suits(const schedule& each, std::size_t max_group_size, std::uint8_t met,
                           int slack) const;
  [[nodiscard]] std::optional<opencl::variant> variant_for(const schedule* scheduled) const;
  [[nodiscard]] const schedule* first_suitable(std::size_t max_group_size, std::uint8_t met) const;
  [[nodiscard]] bool fits_device(const schedule& each, std::size_t max_group_size) const;
  [[nodiscard]] bool suits_vectors_of_items() const;
  [[nodiscard]] bool has_large_outputs() const;
  [[nodiscard]] bool holds(const size_limit& limit, const launch_shape& shape, int slack) const;

  const checked_launch& launch_;
  opencl::workload work_;
  const opencl::variant& known_;
  std::uint8_t met_ = 0;  // of `needs`
};

}  // namespace clk::detail
