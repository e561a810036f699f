// Picks a launch's schedule from its kernel's table. All give the same results.
#pragma once

#include <cstddef>
#include <cstdint>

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

 private:
  [[nodiscard]] const schedule* first_suitable(std::size_t max_group_size, std::uint8_t met) const;
  [[nodiscard]] bool fits_device(const schedule& each, std::size_t max_group_size) const;
  [[nodiscard]] bool suits_vectors_of_items() const;
  [[nodiscard]] bool has_large_outputs() const;
  [[nodiscard]] bool holds(const size_limit& limit) const;
  [[nodiscard]] std::int64_t size(std::size_t number) const;

  const checked_launch& launch_;
  opencl::workload work_;
  const opencl::variant& known_;
  std::uint8_t met_ = 0;  // of `needs`
};

}  // namespace clk::detail
