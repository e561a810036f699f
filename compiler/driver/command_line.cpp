#include "driver/command_line.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <string_view>

#include "driver/pipeline.hpp"

namespace clkc::driver {

std::variant<CommandLine, int> parse_command_line(int count, const char* const* words) {
  CommandLine line;
  const auto* dashes = std::find(words, words + count, std::string_view("--"));
  if (dashes != words + count) line.after_dashes.assign(dashes + 1, words + count);

  CLI::App app(
      "Compiles the kernels of a C++20 file to OpenCL C, and writes the file again with launch "
      "stubs.",
      "clkc");
  app.footer(
      "The host compiler's flags follow '--':\n"
      "  clkc main.cpp -o main.clk.cpp --emit-cl main.cl -- -std=c++20 -Iinclude\n"
      "With no output named, clkc only checks the file. '-' names standard output.\n"
      "The exit status is 1 for an error in the source, and 2 for a wrong command line.");
  app.set_version_flag("--version", "clkc " CLKC_VERSION);
  CLI::Option* source = app.add_option("source", line.source, "The C++ file")
                            ->check(CLI::ExistingFile.description(""))
                            ->type_name("FILE");
  CLI::Option* output = app.add_option("-o,--output", line.output,
                                       "Write the host source, with the OpenCL C embedded")
                            ->type_name("FILE");
  CLI::Option* opencl =
      app.add_option("--emit-cl", line.opencl_output, "Write the OpenCL C on its own")
          ->type_name("FILE");
  Inspection& inspection = line.inspection;
  app.add_option("--variant", inspection.variant, "Write only this variant of it, with no #if")
      ->needs(opencl)
      ->type_name("NAME");
  app.add_flag("--remarks", inspection.remarks,
               "Say which schedule each kernel gets, and which checks stay and why");
  app.add_flag_callback(
      "--dump-ir", [&] { inspection.dump_after.push_back(pass_names().back()); },
      "Print the IR after all passes");
  app.add_option_function<Words>(
         "--dump-after",
         [&](const Words& names) {
           std::ranges::copy(names, std::back_inserter(inspection.dump_after));
         },
         "Print the IR after this pass")
      ->allow_extra_args(false)
      ->check(CLI::IsMember(pass_names()))
      ->type_name("PASS");
  app.add_option("--disable-pass", inspection.disabled_passes, "Leave out this optimisation")
      ->allow_extra_args(false)
      ->check(CLI::IsMember(optional_pass_names()))
      ->type_name("PASS");
  app.add_option("--depfile", line.depfile, "Write the output's dependencies for Make or Ninja")
      ->needs(output)
      ->type_name("FILE");
  app.add_option("-p", line.build_folder,
                 "Take the flags from compile_commands.json in this folder")
      ->type_name("FOLDER");
  app.add_flag("--managed", line.managed,
               "Let kernels follow any pointer; the program must link clk-managed");
  app.add_flag("--unchecked", line.unchecked, "Leave out bounds checks");
  app.add_flag("--stdpar", line.stdpar,
               "Run standard algorithms with par or par_unseq on the device; implies --managed");
  app.add_option("--compiler", line.compiler,
                 "The host compiler, whose macros, target and headers kernels get")
      ->type_name("PROGRAM");
  app.add_flag(
         "--launcher", line.is_launcher,
         "Run the compile command after '--' on the generated source, as add_gpu_kernels does")
      ->excludes(source);
  try {
    app.parse(static_cast<int>(dashes - words), words);
    if (line.is_launcher ? line.after_dashes.empty() : line.source.empty())
      throw CLI::RequiredError(line.is_launcher ? "A command" : "A source file");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return line;
}

}  // namespace clkc::driver
