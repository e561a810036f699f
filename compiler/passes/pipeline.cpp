#include "passes/pipeline.hpp"

#include <algorithm>
#include <functional>

#include "ir/verify.hpp"
#include "passes/add_lockstep.hpp"
#include "passes/bind_captures.hpp"
#include "passes/check_alignment.hpp"
#include "passes/check_pointers.hpp"
#include "passes/check_refusals.hpp"
#include "passes/copy_struct_arguments.hpp"
#include "passes/expand_array_copies.hpp"
#include "passes/find_crossings.hpp"
#include "passes/find_footprint.hpp"
#include "passes/find_outputs.hpp"
#include "passes/flatten_chains.hpp"
#include "passes/hoist_loop_checks.hpp"
#include "passes/infer_spaces.hpp"
#include "passes/lift_globals.hpp"
#include "passes/lower_faults.hpp"
#include "passes/mark_divisions.hpp"
#include "passes/mark_loops.hpp"
#include "passes/merge_functions.hpp"
#include "passes/narrow_counters.hpp"
#include "passes/place_tables.hpp"
#include "passes/polish.hpp"
#include "passes/private_pointers.hpp"
#include "passes/prove_bounds.hpp"
#include "passes/simplify.hpp"
#include "passes/stop_failed_groups.hpp"
#include "passes/straighten_roots.hpp"
#include "passes/widen_rows.hpp"
#include "races/find_races.hpp"

namespace clkc::passes {

using namespace ir;

std::vector<Diagnostic> run_pipeline(Module& module, bool checks_races) {
  Builder build(module);
  std::vector<Diagnostic> errors;
  const auto on_module = [&](const char* name, const std::function<void()>& pass) {
    pass();
    verify(module, name);
  };
  // A kernel drops out at its first error, and the others go on to report theirs.
  const auto each_kernel = [&](const std::function<void(Kernel&)>& pass) {
    for (auto kernel = module.kernels.begin(); kernel != module.kernels.end();) {
      try {
        pass(*kernel);
        ++kernel;
      } catch (UserError& error) {
        error.diagnostic.kernel = kernel->location;
        errors.push_back(std::move(error.diagnostic));
        kernel = module.kernels.erase(kernel);
      }
    }
  };

  verify(module, "lowering");
  on_module("bind_captures",
            [&] { each_kernel([&](Kernel& kernel) { bind_captures(build, kernel); }); });
  on_module("check_pointers",
            [&] { each_kernel([&](Kernel& kernel) { check_pointers(build, kernel); }); });
  on_module("remove_needless_checks", [&] { remove_needless_checks(build); });
  on_module("check_refusals", [&] { each_kernel(check_refusals); });
  on_module("nest_calls", [&] { nest_calls(build); });
  on_module("place_tables", [&] { place_tables(build); });
  on_module("expand_array_copies", [&] { expand_array_copies(build); });
  on_module("check_alignment", [&] { each_kernel(check_alignment); });
  on_module("infer_spaces", [&] {
    SpaceInference inference(build);
    each_kernel([&](Kernel& kernel) { inference.run(kernel); });
    inference.finish();
  });
  if (checks_races) std::ranges::move(races::find_races(module), std::back_inserter(errors));
  if (!errors.empty()) return errors;
  if (checks_races) each_kernel(find_footprint);
  on_module("prove_bounds", [&] { prove_bounds(build); });
  on_module("find_outputs", [&] { each_kernel(find_outputs); });
  on_module("find_crossings", [&] { each_kernel(find_crossings); });
  on_module("private_pointers", [&] { find_chosen_private_pointers(module); });
  on_module("mark_loops", [&] { mark_loops(module); });
  on_module("straighten_roots", [&] { straighten_roots(build); });
  on_module("add_lockstep",
            [&] { each_kernel([&](Kernel& kernel) { add_lockstep(build, kernel); }); });
  on_module("hoist_loop_checks", [&] { hoist_loop_checks(build); });
  on_module("narrow_counters", [&] { narrow_counters(build); });
  on_module("widen_rows", [&] { widen_rows(build); });
  on_module("lower_faults", [&] { lower_faults(build); });
  on_module("mark_divisions", [&] { mark_divisions(build); });
  on_module("stop_failed_groups", [&] { stop_failed_groups(build); });
  on_module("copy_struct_arguments", [&] { copy_struct_arguments(build); });
  on_module("lift_globals", [&] { lift_globals(build); });
  on_module("polish", [&] { polish(build); });
  on_module("flatten_chains", [&] { flatten_chains(module); });
  on_module("merge_functions", [&] { merge_functions(build); });
  return errors;
}

}  // namespace clkc::passes
