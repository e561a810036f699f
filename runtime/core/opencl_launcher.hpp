#pragma once

#include <cstddef>
#include <optional>

#include "core/host_ranges.hpp"
#include "core/launcher.hpp"
#include "core/managed_memory.hpp"
#include "core/tuning.hpp"
#include "opencl/geometry.hpp"
#include "opencl/launch_parameter.hpp"
#include "opencl/program.hpp"
#include "opencl/variants.hpp"

namespace clk::detail {

using opencl::loader_is_locked;

/// Enqueues the variant of a kernel that suits the launch.
class opencl_launcher final : public launcher {
 public:
  /// Builds the variant if it is new, and checks the launch against its limits.
  explicit opencl_launcher(const checked_launch& launch);

  operation_ptr run(const box& part) override;
  void finish() override;

 private:
  [[nodiscard]] opencl::workload workload() const {
    return {device_, launch_.kernel.traits, shape_, launch_.args.lengths};
  }
  [[nodiscard]] std::uint64_t work_size() const {
    return std::max(box{.end = shape_.extent}.volume(), launch_.args.lengths.longest);
  }
  [[nodiscard]] bool rests_on_summaries() const {
    return launch_.args.proved == proof::contents &&
           std::ranges::any_of(launch_.args.summarised, &arguments::summarised_range::is_known);
  }
  [[nodiscard]] device_view::place place_of(const argument& range) const;
  void choose_variant();
  void choose_program();
  [[nodiscard]] proof best_built_proof() const;
  void confirm_summaries() const;
  void plan_scans();
  void enqueue_scans(operation& work, command_target to);
  void choose_usual_program(const schedule_choice& choice);
  bool choose_stand_in();
  void take(opencl::program& chosen);
  [[nodiscard]] std::size_t parameter_bytes(const opencl::variant& built) const;
  void check_parameters() const;
  void check_groups() const;
  [[nodiscard]] std::string too_many_items() const;
  void reach_host_memory();
  [[nodiscard]] std::optional<step> as_step() const;
  [[nodiscard]] bool can_be_quiet(const box& part) const;
  void enqueue(operation& work, command_target to, const box& indexes);
  void bind(opencl::program::binder& bound, opencl::launch_parameter& parameter) const;
  void bind_partials(opencl::program::binder& bound, const opencl::geometry& geometry,
                     const box& piece, std::int32_t pass) const;
  opencl::event_handle enqueue_piece(const operation& work, command_target to, const box& piece,
                                     const opencl::geometry& geometry, bool wants_event) const;
  [[nodiscard]] bool can_move_to_host() const;

  const checked_launch& launch_;
  const launch_shape& shape_;
  opencl::device& device_;
  opencl::variant variant_;
  opencl::program* program_ = nullptr;
  std::size_t max_group_size_ = 0;
  std::shared_ptr<opencl::stopwatch> trial_;
  short_list<const arguments::summarised_range*, 4> scans_;
  std::optional<device_view> host_ranges_;
  std::unique_ptr<managed_run> managed_;  // instead, for one part
};

}  // namespace clk::detail
