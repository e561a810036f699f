#include "driver/launcher.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <iostream>

#include "driver/files.hpp"
#include "driver/job.hpp"
#include "driver/process.hpp"

namespace clkc::driver {
namespace {

std::string* value_of(Words& command, const std::string& flag) {
  const auto found = std::ranges::find(command, flag);
  return found != command.end() && found + 1 != command.end() ? &found[1] : nullptr;
}

/// It follows `-c` in CMake's commands, and comes last in Make's own rule.
std::string* source_of(Words& command) {
  std::string* source = value_of(command, "-c");
  return source != nullptr && source->starts_with('-') ? &command.back() : source;
}

}  // namespace

int launch_compiler(Words command, const std::string& compiler) {
  Words expanded = with_response_files(command);
  const std::string* source = source_of(expanded);
  const std::string* object = value_of(expanded, "-o");
  // A macro marks the sources to compile, since build systems notice when those change.
  if (source == nullptr || object == nullptr ||
      !llvm::is_contained(expanded, "-DCLK_COMPILE_KERNELS") ||
      llvm::is_contained(expanded, "c++-header")) {
    return run(command);
  }
  const Flags flags = read_flags(expanded);
  const Job job{*source,
                flags,
                {compiler.empty() ? compiler_of(command) : compiler, flags},
                *object + ".clk.cpp"};
  const Outcome outcome = compile(job);
  // Whether a file without kernels is valid is for its own compiler to say.
  if (outcome.uses_clk) std::cerr << outcome.diagnostics;
  if (outcome.uses_clk && !outcome.succeeded) return 1;
  if (outcome.is_edited) {
    write_file(job.output, outcome.host_source);
    write_file(*object + ".cl", llvm::join(outcome.opencl, ""));
    if (!llvm::is_contained(command, job.source)) command = expanded;
    *std::ranges::find(command.rbegin(), command.rend(), job.source) = job.output;
  }
  const int status = run(command);
  if (const std::string* depfile = value_of(expanded, "-MF");
      depfile != nullptr && status == 0 && outcome.uses_clk) {
    add_dependencies(*depfile, outcome.dependencies);
  }
  return status;
}

}  // namespace clkc::driver
