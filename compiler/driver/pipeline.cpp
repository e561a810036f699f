#include "driver/pipeline.hpp"

#include <algorithm>
#include <functional>

#include "driver/remarks.hpp"
#include "ir/dump.hpp"
#include "ir/verify.hpp"
#include "opencl/legalize/chain_recursion.hpp"
#include "opencl/legalize/copy_struct_arguments.hpp"
#include "opencl/legalize/flatten_chains.hpp"
#include "opencl/legalize/join_exits.hpp"
#include "opencl/legalize/keep_in_step.hpp"
#include "opencl/legalize/keep_private.hpp"
#include "opencl/legalize/lift_globals.hpp"
#include "opencl/legalize/outline_recursion.hpp"
#include "opencl/legalize/pass_heap.hpp"
#include "opencl/legalize/place_tables.hpp"
#include "opencl/legalize/private_pointers.hpp"
#include "opencl/polish/merge_functions.hpp"
#include "opencl/polish/polish.hpp"
#include "passes/bind/bind_captures.hpp"
#include "passes/bind/infer_spaces.hpp"
#include "passes/checks/check_alignment.hpp"
#include "passes/checks/check_atomic_order.hpp"
#include "passes/checks/check_pointers.hpp"
#include "passes/checks/check_refusals.hpp"
#include "passes/checks/find_footprint.hpp"
#include "passes/checks/find_outputs.hpp"
#include "passes/checks/find_own_elements.hpp"
#include "passes/checks/hoist_loop_checks.hpp"
#include "passes/checks/lower_faults.hpp"
#include "passes/checks/prove_bounds.hpp"
#include "passes/checks/stop_failed_groups.hpp"
#include "passes/simplify/contract.hpp"
#include "passes/simplify/expand_array_copies.hpp"
#include "passes/simplify/simplify.hpp"
#include "races/find_races.hpp"
#include "schedule/mark_divisions.hpp"
#include "schedule/mark_loops.hpp"
#include "schedule/narrow_counters.hpp"
#include "schedule/policies.hpp"
#include "schedule/straighten_roots.hpp"

namespace clkc::driver {

using namespace ir;
using namespace opencl;
using namespace passes;
using namespace schedule;

namespace {

struct Run {
  Builder build;
  const PipelineOptions& options;
  PipelineReport report = {};
  Remarks remarks = {};

  /// A kernel drops out at its first error, and the others go on to report theirs.
  void each_kernel(const std::function<void(Kernel&)>& pass) {
    std::deque<Kernel>& kernels = build.module.kernels;
    for (auto kernel = kernels.begin(); kernel != kernels.end();) {
      try {
        pass(*kernel);
        ++kernel;
      } catch (UserError& error) {
        error.diagnostic.kernel = kernel->location;
        report.errors.push_back(std::move(error.diagnostic));
        kernel = kernels.erase(kernel);
      }
    }
  }
};

using Action = std::function<void(Run&)>;

Action on_module(void (*pass)(Builder&)) {
  return [=](Run& run) { pass(run.build); };
}

Action on_module(void (*pass)(Module&)) {
  return [=](Run& run) { pass(run.build.module); };
}

Action on_kernels(void (*pass)(Builder&, Kernel&)) {
  return [=](Run& run) { run.each_kernel([&](Kernel& kernel) { pass(run.build, kernel); }); };
}

Action on_kernels(const std::function<void(Kernel&)>& pass) {
  return [=](Run& run) { run.each_kernel(pass); };
}

void infer_spaces(Run& run) {
  SpaceInference inference(run.build);
  run.each_kernel([&](Kernel& kernel) { inference.run(kernel); });
  inference.finish();
}

void check_races(Run& run) {
  if (!run.options.checks_races) return;
  std::ranges::move(races::find_races(run.build.module), std::back_inserter(run.report.errors));
  run.each_kernel(find_footprint);
}

void prove_and_remark(Run& run) {
  prove_bounds(run.build);
  if (!run.options.gives_remarks) return;
  run.each_kernel([&](const Kernel& kernel) { remark_on_checks(kernel, run.remarks); });
}

void contract_if_allowed(Run& run) {
  if (run.options.contracts) contract(run.build);
}

Action with_remarks(void (*pass)(Builder&, Kernel&, Remarks&)) {
  return [=](Run& run) {
    run.each_kernel([&](Kernel& kernel) { pass(run.build, kernel, run.remarks); });
  };
}

enum class Need : std::uint8_t {
  may_refuse,  // it still runs after another kernel's error
  required,
  optional,
};

struct Pass {
  const char* name;
  Need need;
  Action action;
};

const std::vector<Pass>& all_passes() {
  using enum Need;
  static const std::vector<Pass> passes = {
      {"lowering", may_refuse, [](Run&) {}},
      {"bind_captures", may_refuse, on_kernels(bind_captures)},
      {"check_pointers", may_refuse, on_kernels(check_pointers)},
      {"remove_needless_checks", may_refuse, on_module(remove_needless_checks)},
      {"check_refusals", may_refuse, on_kernels(check_refusals)},
      {"nest_calls", may_refuse, on_module(nest_calls)},
      {"place_tables", may_refuse, on_module(place_tables)},
      {"expand_array_copies", may_refuse, on_module(expand_array_copies)},
      {"check_alignment", may_refuse, on_kernels(check_alignment)},
      {"infer_spaces", may_refuse, infer_spaces},
      {"check_atomic_order", may_refuse, on_kernels(check_atomic_order)},
      {"drop_atomic_order", may_refuse, on_module(drop_atomic_order)},
      {"find_races", may_refuse, check_races},
      {"prove_bounds", optional, prove_and_remark},
      {"find_outputs", optional, on_kernels(find_outputs)},
      {"contract", optional, contract_if_allowed},
      {"private_pointers", required, on_module(find_chosen_private_pointers)},
      {"mark_loops", required, on_module(mark_loops)},
      {"find_own_elements", optional, on_kernels(find_own_elements)},
      {"straighten_roots", optional, on_module(straighten_roots)},
      {"narrow_counters", optional, on_module(narrow_counters)},
      {"schedule", optional, with_remarks(add_schedules)},
      {"plain_schedule", required, with_remarks(add_plain_schedule)},
      {"keep_float_order", required, on_module(keep_float_order)},
      {"hoist_loop_checks", optional, on_module(hoist_loop_checks)},
      {"keep_in_step", optional, on_kernels(keep_in_step)},
      {"lower_faults", required, on_module(lower_faults)},
      {"mark_divisions", optional, on_module(mark_divisions)},
      {"stop_failed_groups", required, on_module(stop_failed_groups)},
      {"chain_recursion", required, on_module(chain_recursion)},
      {"copy_struct_arguments", required, on_module(copy_struct_arguments)},
      {"outline_recursion", required, on_module(outline_recursion)},
      {"pack_tables", required, on_kernels(pack_tables)},
      {"pass_heap", required, on_module(pass_heap)},
      {"lift_globals", required, on_module(lift_globals)},
      {"polish", optional, on_module(polish)},
      {"flatten_chains", required, on_module(flatten_chains)},
      {"join_exits", required, on_module(join_exits)},
      {"keep_private", required, on_module(keep_private)},
      {"merge_functions", optional, on_module(merge_functions)},
  };
  return passes;
}

}  // namespace

std::vector<std::string> pass_names() {
  std::vector<std::string> names;
  std::ranges::transform(all_passes(), std::back_inserter(names), &Pass::name);
  return names;
}

std::vector<std::string> optional_pass_names() {
  std::vector<std::string> names;
  for (const Pass& pass : all_passes()) {
    if (pass.need == Need::optional) names.emplace_back(pass.name);
  }
  return names;
}

PipelineReport run_pipeline(Module& module, const PipelineOptions& options) {
  Run run{Builder(module), options};
  // Verifying after each pass takes a third as long as the passes.
  const bool seeks_fault = !options.dump_after.empty() || !options.disabled.empty();
  for (const Pass& pass : all_passes()) {
    if (pass.need != Need::may_refuse && !run.report.errors.empty()) return std::move(run.report);
    if (std::ranges::count(options.disabled, pass.name) == 0) pass.action(run);
    if (std::ranges::count(options.dump_after, pass.name) != 0)
      run.report.dumps += std::string("// After ") + pass.name + "\n" + dump(module);
    if (seeks_fault) verify(module, pass.name);
  }
  verify(module, "the last pass; --dump-after finds the first that is at fault");
  if (options.gives_remarks) {
    for (const Kernel& kernel : module.kernels) remark_on_launch(kernel, run.remarks);
    run.report.remarks = std::move(run.remarks.all);
  }
  return std::move(run.report);
}

}  // namespace clkc::driver
