#include <clang/Tooling/JSONCompilationDatabase.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/thread.h>

#include <filesystem>
#include <iostream>

#include "driver/command_line.hpp"
#include "driver/files.hpp"
#include "driver/job.hpp"
#include "driver/launcher.hpp"
#include "ir/error.hpp"

namespace clkc::driver {
namespace {

/// The compile command's paths are relative to its own folder, so this moves there.
void use_compile_commands(CommandLine& line) {
  std::string problem;
  const std::string path = line.build_folder + "/compile_commands.json";
  const auto database = clang::tooling::JSONCompilationDatabase::loadFromFile(
      path, problem, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!database) throw std::runtime_error("cannot use '" + path + "': " + problem);
  for (std::string* file : {&line.source, &line.output, &line.opencl_output, &line.depfile}) {
    if (!file->empty() && *file != "-") *file = std::filesystem::absolute(*file).lexically_normal();
  }
  const std::vector<clang::tooling::CompileCommand> commands =
      database->getCompileCommands(line.source);
  if (commands.empty())
    throw std::runtime_error("'" + path + "' has no command for '" + line.source + "'");
  const clang::tooling::CompileCommand& command = commands.front();
  if (line.compiler.empty()) line.compiler = compiler_of(command.CommandLine);
  line.after_dashes.insert(line.after_dashes.begin(), command.CommandLine.begin(),
                           command.CommandLine.end());
  std::filesystem::current_path(command.Directory);
}

/// With no compiler named, the output must suit g++ and clang++. Where they would see different
/// programs, it holds both.
Outcome compile_for_host(const CommandLine& line) {
  const Flags flags = read_flags(line.after_dashes);
  const auto compile_for = [&](const HostCompiler& host) {
    return compile({line.source, flags, host, line.output, line.unchecked, line.inspection,
                    line.stdpar, line.managed});
  };
  if (!line.compiler.empty()) return compile_for({line.compiler, flags});

  std::string problems;
  const auto usable = [&](const char* program) -> std::optional<HostCompiler> {
    try {
      return HostCompiler(program, flags);
    } catch (const std::runtime_error& error) {
      problems += std::string(error.what()) + "\n";
      return std::nullopt;
    }
  };
  const auto usable_clang = [&] {
    const std::optional<HostCompiler> usual = usable("clang++");
    return usual ? usual : usable(CLKC_CLANG_DRIVER);
  };
  const std::optional<HostCompiler> gcc = usable("g++");
  if (!gcc) {
    if (const std::optional<HostCompiler> clang = usable_clang()) return compile_for(*clang);
    throw std::runtime_error(problems + "Name the host compiler with --compiler.");
  }
  Outcome outcome = compile_for(*gcc);
  if (!outcome.succeeded || !outcome.depends_on_compiler || line.output.empty()) return outcome;
  const std::optional<HostCompiler> clang = usable_clang();
  if (const Outcome other = clang ? compile_for(*clang) : Outcome(); other.succeeded) {
    // The first line is a comment, and the lines after it keep their numbers.
    outcome.host_source =
        "#ifndef __clang__  " + outcome.host_source + "#else  " + other.host_source + "#endif\n";
    llvm::append_range(outcome.dependencies, other.dependencies);
  }
  return outcome;
}

int compile_file(CommandLine line) {
  if (!line.build_folder.empty()) use_compile_commands(line);
  const Outcome outcome = compile_for_host(line);
  std::cerr << outcome.diagnostics;
  std::cout << outcome.ir << std::flush;
  if (!outcome.succeeded) return 1;
  for (const std::string& output : {line.output, line.opencl_output, line.depfile}) {
    const auto is_output = [&](const std::string& input) {
      return llvm::sys::fs::equivalent(input, output);
    };
    if (!output.empty() && std::ranges::any_of(outcome.dependencies, is_output)) {
      throw std::runtime_error("'" + output + "' is an input, and will not be overwritten");
    }
  }
  if (!line.opencl_output.empty()) write_file(line.opencl_output, llvm::join(outcome.opencl, ""));
  if (!line.depfile.empty())
    write_file(line.depfile, dependency_rule(line.output, outcome.dependencies));
  if (!line.output.empty()) write_file(line.output, outcome.host_source);
  return 0;
}

int obey(const CommandLine& line) {
  try {
    return line.is_launcher ? launch_compiler(line.after_dashes, line.compiler)
                            : compile_file(line);
  } catch (const std::logic_error& error) {
    std::cerr << "clkc: internal error: " << error.what()
              << "\nThis is a fault of clkc's. Please report it, with the source.\n";
  } catch (const std::exception& error) {
    std::cerr << "clkc: error: " << error.what() << '\n';
  }
  return 1;
}

}  // namespace
}  // namespace clkc::driver

int main(int count, char** words) {
  const auto line = clkc::driver::parse_command_line(count, words);
  if (const int* status = std::get_if<int>(&line)) return *status;
  // Clang and the passes recurse over the source, as deep as the stated limits allow.
  constexpr unsigned stack_bytes = 1U << 30;
  int status = 1;
  llvm::thread(std::optional(stack_bytes), [&] {
    status = clkc::driver::obey(std::get<clkc::driver::CommandLine>(line));
  }).join();
  return status;
}
