#include "driver/translate.hpp"

#include <llvm/Support/BuryPointer.h>
#include <llvm/Support/Regex.h>

#include <set>

#include "driver/one_variant.hpp"
#include "driver/pipeline.hpp"
#include "driver/report.hpp"
#include "frontend/discover/algorithm_calls.hpp"
#include "frontend/discover/kernels.hpp"
#include "opencl/print/prelude.hpp"
#include "opencl/print/text.hpp"
#include "stubs/host_source.hpp"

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

/// These have no line in the source.
void refuse_settings(clang::ASTContext& ast, const Flags& flags, const HostCompiler& host) {
  clang::DiagnosticsEngine& engine = ast.getDiagnostics();
  const auto refuse = [&](const std::string& text) {
    engine.Report(engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0 [flag]")) << text;
  };
  for (const std::string& flag : std::set(flags.refused.begin(), flags.refused.end()))
    refuse("kernels cannot follow '" + flag + "', so compile this file without it");
  if (!host.has_supported_target())
    refuse("kernels need a 64-bit little-endian target, which -m32 and its like rule out");
}

/// Whether a kernel uses a part of the standard library whose results are the library's choice.
bool has_unspecified_results(const ir::Module& module) {
  static const llvm::Regex names(
      "^std::.*(_distribution::|generate_canonical|shuffle|sample|__sort|__introselect)");
  return llvm::any_of(module.functions(), [](const ir::Function* function) {
    return names.match(function->display_name);
  });
}

/// A device's fast math also fuses.
opencl::Fusing fusing_of(const Pragmas& pragmas, const Job& job) {
  if (!pragmas.flags.contract) return opencl::Fusing::none;
  return job.host.has_fast_math() && !pragmas.forbids_fast_math ? opencl::Fusing::by_driver
                                                                : opencl::Fusing::by_clkc;
}

void write_outputs(frontend::Program& program, const stubs::Preprocessing& preprocessing,
                   const std::vector<frontend::KernelSource>& kernels,
                   const frontend::AlgorithmCalls& algorithms, const Pragmas& pragmas,
                   const Job& job, Outcome& outcome) {
  const clang::SourceManager& sources = program.context.ast.getSourceManager();
  const auto locate = [&](ir::Location location) {
    const clang::PresumedLoc where =
        sources.getPresumedLoc(sources.getFileLoc(frontend::source_location(location)));
    return where.isValid() ? opencl::SourceLine{where.getFilename(), where.getLine()}
                           : opencl::SourceLine{"", 1};
  };
  const opencl::Fusing fusing = fusing_of(pragmas, job);
  opencl::PrintedModule code =
      opencl::print(program.context.module, {fusing, job.flags.debug_info, locate});
  const bool fast_math = fusing == opencl::Fusing::by_driver;
  stubs::HostSource host =
      stubs::write_host_source(program, preprocessing, kernels, code,
                               {job.output, fast_math, job.stdpar, algorithms.calls_that_share()});
  outcome.host_source = std::move(host.text);
  outcome.is_edited = host.is_edited;
  outcome.opencl =
      job.inspection.variant.empty()
          ? std::move(code.pieces)
          : std::vector{one_variant(program.context.module, code, job.inspection.variant)};
}

/// False if it has sent calls of standard algorithms to the host, and must start again without
/// them.
bool try_translate(clang::ASTContext& ast, const stubs::Preprocessing& preprocessing,
                   frontend::Instantiator instantiate, const Pragmas& pragmas, const Job& job,
                   std::optional<frontend::AlgorithmCalls>& algorithms, Outcome& outcome) {
  // The process ends soon, and sooner for not taking the IR apart.
  auto owned = std::make_unique<ir::Module>();
  ir::Module& module = *owned;
  llvm::BuryPointer(std::move(owned));
  for (const auto& [name, section] : opencl::prelude().providers) module.prelude_names.insert(name);
  module.strict_aliasing = pragmas.flags.strict_aliasing;
  const bool is_unchecked = job.unchecked || ast.Idents.get("CLK_UNCHECKED").hasMacroDefinition();
  module.checks_bounds = !is_unchecked;
  module.is_managed =
      job.managed || job.stdpar || ast.Idents.get("CLK_MANAGED").hasMacroDefinition();
  const bool checks_races = !ast.Idents.get("CLK_IGNORE_RACES").hasMacroDefinition();
  const frontend::Options options{
      .check_bounds = !is_unchecked,
      .wraps = pragmas.flags.wraps,
      .host_is_gcc = job.host.is_gcc(),
      .host_reverses_arguments = job.host.is_gcc() && job.host.defines("__x86_64__"),
      .openmp = pragmas.openmp};
  frontend::Context context(ast, module, options, std::move(instantiate));
  frontend::Program program(context);
  if (!algorithms) algorithms.emplace(context);
  outcome.revised_source = algorithms->with_function_objects(ast);
  if (!outcome.revised_source.empty()) return true;

  std::vector<ir::Diagnostic> errors;
  std::vector<ir::Diagnostic> remarks;
  try {
    const std::vector<frontend::KernelSource> kernels =
        frontend::lower_kernels(program, *algorithms, errors);
    outcome.has_kernels = !kernels.empty();
    outcome.depends_on_compiler = program.order.has_mattered();
    outcome.depends_on_library = has_unspecified_results(module);
    if (outcome.has_kernels || !errors.empty()) refuse_settings(ast, pragmas.flags, job.host);
    module.has_fast_math = fusing_of(pragmas, job) == opencl::Fusing::by_driver;
    const Inspection& wanted = job.inspection;
    PipelineReport passed =
        run_pipeline(module, {checks_races, fusing_of(pragmas, job) == opencl::Fusing::by_clkc,
                              wanted.remarks, wanted.dump_after, wanted.disabled_passes});
    llvm::append_range(errors, passed.errors);
    outcome.ir = std::move(passed.dumps);
    remarks = std::move(passed.remarks);
    if (errors.empty())
      write_outputs(program, preprocessing, kernels, *algorithms, pragmas, job, outcome);
  } catch (const ir::UserError& error) {
    errors.push_back(error.diagnostic);
  }
  if (llvm::count_if(errors, [&](const auto& error) { return algorithms->send_to_host(error); }) !=
      0)
    return false;
  for (const auto& [call, reason] : algorithms->host_calls())
    module.warnings.push_back(host_call_warning(call, reason));
  report_remarks(ast, std::move(remarks));
  report_each_once(ast, module.warnings, false);
  report_each_once(ast, errors, true);
  return true;
}

}  // namespace

void translate(clang::ASTContext& ast, const stubs::Preprocessing& preprocessing,
               const frontend::Instantiator& instantiate, const Pragmas& pragmas, const Job& job,
               Outcome& outcome) {
  std::optional<frontend::AlgorithmCalls> algorithms;
  while (!try_translate(ast, preprocessing, instantiate, pragmas, job, algorithms, outcome)) {
  }
}

}  // namespace clkc::driver
