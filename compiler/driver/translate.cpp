#include "driver/translate.hpp"

#include <llvm/Support/BuryPointer.h>

#include <set>

#include "driver/report.hpp"
#include "frontend/kernels.hpp"
#include "host/host_source.hpp"
#include "ir/dump.hpp"
#include "opencl/prelude.hpp"
#include "opencl/text.hpp"
#include "passes/pipeline.hpp"

namespace clkc::driver {
namespace {

/// Kernels that share a function, and the ranks of a named one, share its mistakes.
void report_each_once(clang::ASTContext& ast, const std::vector<ir::Diagnostic>& diagnostics,
                      bool are_errors) {
  ast.getDiagnostics().setErrorLimit(0);  // there is at most one for each kernel
  std::set<std::tuple<std::uint32_t, std::uint32_t, std::string>> seen;
  for (const ir::Diagnostic& each : diagnostics) {
    if (seen.emplace(each.location.token, each.location.in_library ? each.kernel.token : 0,
                     each.message)
            .second) {
      report(ast.getDiagnostics(), each, are_errors);
    }
  }
}

void write_outputs(frontend::Program& program, const host::Preprocessing& preprocessing,
                   const std::vector<frontend::KernelSource>& kernels, const Job& job,
                   Outcome& outcome) {
  const clang::SourceManager& sources = program.context.ast.getSourceManager();
  const auto locate = [&](ir::Location location) {
    const clang::PresumedLoc where =
        sources.getPresumedLoc(sources.getFileLoc(frontend::source_location(location)));
    return where.isValid() ? opencl::SourceLine{where.getFilename(), where.getLine()}
                           : opencl::SourceLine{"", 1};
  };
  const opencl::PrintedModule code =
      opencl::print(program.context.module, {job.flags.contract, job.flags.debug_info, locate});
  outcome.opencl = opencl::joined(code.pieces, "");
  outcome.host_source = host::write_host_source(program, preprocessing, kernels, code,
                                                {job.output, job.flags.fast_math});
}

}  // namespace

void translate(clang::ASTContext& ast, const host::Preprocessing& preprocessing,
               frontend::Instantiator instantiate, const Job& job, Outcome& outcome) {
  // The process ends soon, and sooner for not taking the IR apart.
  auto owned = std::make_unique<ir::Module>();
  ir::Module& module = *owned;
  llvm::BuryPointer(std::move(owned));
  for (const auto& [name, section] : opencl::prelude().providers) module.prelude_names.insert(name);
  module.strict_aliasing = job.flags.strict_aliasing;
  const bool is_unchecked = job.unchecked || ast.Idents.get("CLK_UNCHECKED").hasMacroDefinition();
  const bool checks_races = !ast.Idents.get("CLK_IGNORE_RACES").hasMacroDefinition();
  frontend::Context context(ast, module, {!is_unchecked}, std::move(instantiate));
  frontend::Program program(context);

  std::vector<ir::Diagnostic> errors;
  try {
    const std::vector<frontend::KernelSource> kernels = frontend::lower_kernels(program, errors);
    outcome.has_kernels = !kernels.empty();
    llvm::append_range(errors, passes::run_pipeline(module, checks_races));
    if (errors.empty() && job.dump_ir) outcome.ir = ir::dump(module);
    if (errors.empty()) write_outputs(program, preprocessing, kernels, job, outcome);
  } catch (const ir::UserError& error) {
    errors.push_back(error.diagnostic);
  }
  report_each_once(ast, module.warnings, false);
  report_each_once(ast, errors, true);
}

}  // namespace clkc::driver
