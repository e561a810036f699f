#include "opencl/fused_kernel.hpp"

#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>

#include "opencl/fault_log.hpp"
#include "opencl/geometry.hpp"
#include "support/text.hpp"

namespace clk::detail::opencl {
namespace {

/// All that the steps need, with the prelude first.
std::optional<std::string> declarations_of(std::span<const fused_step> steps) {
  std::string prelude;
  std::string own;
  std::set<std::string_view> texts;
  std::set<std::string_view> names;
  for (const fused_step& step : steps) {
    for (const auto& [name, text] : step.kernel->step_source) {
      if (!texts.insert(text).second) continue;
      if (!name.empty() && !names.insert(name).second) return std::nullopt;
      (name.empty() ? prelude : own) += text;
    }
  }
  return prelude + own;
}

class entry_writer {
 public:
  entry_writer(std::span<const fused_step> steps, int rank) : rank_(rank) {
    for (const fused_step& step : steps) add_call(step);
  }

  [[nodiscard]] std::uint32_t ranges() const { return ranges_; }
  [[nodiscard]] bool can_fault() const { return can_fault_; }

  std::string write(fused_layout layout) {
    layout == fused_layout::chunks ? walk_chunk() : walk_tile(layout == fused_layout::fours);
    while (depth_ != 1) close();
    return concat("kernel void clk_fused(clk_launch launch", can_fault_ ? " CLK_AND_FAULT_LOG" : "",
                  parameters_, ") {\n", body_, "}\n");
  }

 private:
  void add_call(const fused_step& step) {
    std::string call = step.kernel->step_source.back().name + "(clk_i0";
    for (int d = 1; d < rank_; ++d) call += concat(", clk_i", d);
    for (std::size_t i = 0; i < step.parameters.size(); ++i) {
      if (step.parameters[i] == passed_.size()) add_parameter(step.kernel->step_parameters[i]);
      call += ", " + passed_[step.parameters[i]];
    }
    call += ");";
    calls_.push_back(step.kernel->traits.faults_when_proved ? with_report(call) : call);
  }

  /// Each step has its own record, and an item that fails goes on to the next step, as it would if
  /// they ran apart.
  std::string with_report(const std::string& call) {
    if (!std::exchange(can_fault_, true)) line("clk_fault fault;");
    std::string report = concat("clk_record(clk_faults, (launch.fault_slot + ", calls_.size(),
                                ") % ", fault_log::slots, ", fault");
    for (int d = 0; d < 3; ++d) report += d < rank_ ? concat(", clk_i", d) : ", 0";
    return concat("fault = ", call, " if (fault.site != 0) ", report, ");");
  }

  void add_parameter(const step_parameter& parameter) {
    const std::string name = concat("clk_a", passed_.size());
    if (parameter.element_size == 0) {
      parameters_ += concat(",\n    ", parameter.type, " ", name);
      passed_.push_back(name);
      return;
    }
    parameters_ += concat(",\n    global void* CLK_RESTRICT ", name);
    line(concat(name, " = CLK_OFFSET(global void*, ", name, ", launch.offsets[", ranges_, "]);"));
    passed_.push_back(concat(name, ", launch.sizes[", ranges_++, "]"));
  }

  void line(const std::string& text) { body_ += std::string(2 * depth_, ' ') + text + "\n"; }
  void open(const std::string& head) { line(head + " {"), ++depth_; }
  void close() { --depth_, line("}"); }
  void call_steps() {
    for (const std::string& call : calls_) line(call);
  }

  [[nodiscard]] std::string id_in(int dimension) const {
    return concat("get_global_id(", rank_ - 1 - dimension, ")");
  }

  /// The mask shows the driver that the steps' indexes are equal, whatever their types.
  void declare(const std::string& name, const std::string& value) {
    line(concat("const int ", name, " = (", value, ") & ", longest_fused_extent - 1, ";"));
  }

  void walk_chunk() {
    for (int d = 0; d < rank_; ++d) {
      const std::string first = concat("clk_first", d);
      const std::string i = concat("clk_i", d);
      declare(first, concat(id_in(d), " * clk_chunk(", d, ")"));
      line(concat("const int clk_end", d, " = clk_chunk_end(", d, ", ", first, ");"));
      open(concat("for (int ", i, " = ", first, "; ", i, " < clk_end", d, "; ++", i, ")"));
    }
    call_steps();
  }

  /// Rounding up adds less than a group, which `longest_fused_extent` is a multiple of.
  void walk_tile(bool takes_four) {
    for (int d = takes_four ? 1 : 0; d < rank_; ++d) {
      declare(concat("clk_i", d), id_in(d));
      line(concat("if (clk_i", d, " >= clk_end(", d, ")) return;"));
    }
    if (!takes_four) return call_steps();
    const std::size_t apart = rank_ == 1 ? gpu_group_size : 1;
    declare("clk_first", rank_ == 1 ? concat("get_group_id(0) * CLK_TILE_0 + get_local_id(0)")
                                    : id_in(0) + " * CLK_TILE_0");
    open(concat("if (clk_first + ", 3 * apart, " < clk_end(0))"));
    line("#pragma unroll");
    open("for (int clk_part = 0; clk_part < 4; ++clk_part)");
    line(concat("const int clk_i0 = clk_first + clk_part * ", apart, ";"));
    call_steps();
    close();
    line("return;");
    close();
    line("#pragma unroll 1");
    open(concat("for (int clk_i0 = clk_first; clk_i0 < clk_end(0); clk_i0 += ", apart, ")"));
    call_steps();
  }

  int rank_;
  std::uint32_t ranges_ = 0;
  bool can_fault_ = false;
  std::size_t depth_ = 1;
  std::string parameters_;
  std::string body_;
  std::vector<std::string> passed_;  // for each parameter
  std::vector<std::string> calls_;
};

schedule schedule_for(fused_layout layout, int rank) {
  if (layout == fused_layout::chunks) return {.is_for_cpus = true, .layout = grid::chunks};
  if (rank > 1) return {.tile = {4, 1, 1}};
  return {.layout = grid::groups, .tile = {4 * gpu_group_size, 1, 1}, .group_size = gpu_group_size};
}

}  // namespace

kernel_info* fuse(std::span<const fused_step> steps, fused_layout layout) {
  const kernel_info& first = *steps.front().kernel;
  const std::optional<std::string> declarations = declarations_of(steps);
  if (!declarations) return nullptr;
  entry_writer entry(steps, first.traits.rank);
  const std::string source = *declarations + entry.write(layout);

  kernel_traits traits{};
  traits.fast_math = first.traits.fast_math;
  traits.rank = first.traits.rank;
  traits.ranges = entry.ranges();
  traits.takes_fault_log = traits.faults_when_proved = entry.can_fault();
  traits.light = std::ranges::all_of(steps, [](auto& each) { return each.kernel->traits.light; });
  const schedule scheduled = schedule_for(layout, traits.rank);
  const char* const pieces[] = {source.c_str()};
  std::atomic<void*> state{nullptr};
  return &info_for({.name = "fused launches",
                    .location = first.location.c_str(),
                    .entry = "clk_fused",
                    .source = pieces,
                    .fault_sites = {},
                    .traits = traits,
                    .max_index = {},
                    .marshal = nullptr,
                    .state = &state,
                    .schedules = {{&scheduled, layout == fused_layout::plain ? 0U : 1U}, {}}});
}

}  // namespace clk::detail::opencl
