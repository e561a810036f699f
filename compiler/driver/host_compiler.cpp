#include "driver/host_compiler.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/Process.h>

#include <stdexcept>

#include "driver/process.hpp"

namespace clkc::driver {
namespace {

Words extended(Words command, const Words& more) {
  llvm::append_range(command, more);
  return command;
}

/// The compiler lists these with the system's, but they hold the user's own code.
bool is_in_cpath(llvm::StringRef folder) {
  const std::string path = llvm::sys::Process::GetEnv("CPATH").value_or("/dev/null");
  return llvm::any_of(llvm::split(path, ':'), [&](llvm::StringRef entry) {
    return llvm::sys::fs::equivalent(entry.empty() ? "." : entry, folder);
  });
}

/// Such headers use built-ins that only their own compiler has.
bool is_compilers_own(const std::string& folder) {
  return llvm::sys::fs::exists(folder + "/varargs.h") && llvm::sys::fs::exists(folder + "/float.h");
}

}  // namespace

HostCompiler::HostCompiler(const std::string& program, const Flags& flags)
    : command_(extended(extended({program}, flags.for_host), {"-w", "-E", "-x", "c++", "-"})) {
  // -dM does not list these.
  std::string source;
  for (const char* test : feature_tests)
    source += llvm::formatv("#ifdef {0}\n#define clkc{0}(...) __clkc_answer\n#endif\n", test).str();
  const Output output = output_of(extended(command_, {"-dM", "-v"}), source);
  bool lists_folders = false;
  std::string problems;
  for (llvm::StringRef line : llvm::split(output.errors, '\n')) {
    if (line.contains("error: ")) problems += "\n" + line.str();
    if (line.consume_front("Target: ")) target_ = line.str();
    lists_folders = line.starts_with("#include <") || (lists_folders && line.starts_with(" "));
    if (lists_folders && line.consume_front(" ") && !is_in_cpath(line)) folders_.emplace_back(line);
  }
  if (output.status != 0 || target_.empty())
    throw std::runtime_error("cannot ask '" + program + "' for its macros" + problems);
  for (llvm::StringRef line : llvm::split(output.text, '\n')) {
    if (!line.consume_front("#define ")) continue;
    if (line.starts_with("clkc__")) line = line.drop_front(4);
    const std::size_t end = line.find_first_of("( ");
    macros_.emplace(line.substr(0, end), line.substr(end));
  }
}

std::string HostCompiler::evaluate(const std::string& test) const {
  const auto [answer, is_new] = answers_.try_emplace(test, "0");
  if (is_new) {
    const Output output = output_of(extended(command_, {"-P"}), test + "\n");
    if (output.status == 0) answer->second = llvm::StringRef(output.text).trim();
  }
  return answer->second;
}

Words HostCompiler::flags_for_clang() const {
  Words flags = {"--target=" + target_, "-nostdinc"};
  for (const std::string& folder : folders_) {
    if (!is_compilers_own(folder)) {
      flags.insert(flags.end(), {"-isystem", folder});
      continue;
    }
    // omp.h is among GCC's own headers, and uses an attribute in a form that Clang lacks.
    flags.insert(flags.end(), {"-isystem", std::string(CLKC_RESOURCE_DIR) + "/include",
                               "-idirafter", folder, "-D__malloc__(...)=__malloc__"});
  }
  // These decide how vectors are aligned, and what the intrinsics' headers declare.
  for (const llvm::StringRef feature : {"sse3", "ssse3", "sse4.1", "sse4.2", "avx", "avx2", "fma",
                                        "f16c", "bmi", "bmi2", "aes", "popcnt", "avx512f"}) {
    std::string macro = "__" + feature.upper() + "__";
    std::ranges::replace(macro, '.', '_');
    if (defines(macro) && defines("__x86_64__")) flags.push_back("-m" + feature.str());
  }
  // From OpenMP 5 on, Clang's omp.h parses only with -fopenmp.
  if (defines("_OPENMP")) flags.emplace_back("-D_OPENMP=201511");
  // The libraries do not see __OPTIMIZE__, without which libstdc++ 15 and later would assert.
  if (defines("__OPTIMIZE__")) flags.emplace_back("-D_GLIBCXX_NO_ASSERTIONS");
  flags.emplace_back(defines("__CHAR_UNSIGNED__") ? "-funsigned-char" : "-fsigned-char");
  return flags;
}

Words HostCompiler::private_folders() const {
  Words folders = {CLKC_RESOURCE_DIR};
  for (const std::string& folder : folders_) {
    if (is_compilers_own(folder) || llvm::sys::fs::exists(folder + "/cstddef"))
      folders.push_back(folder);
  }
  return folders;
}

bool HostCompiler::has_fast_math() const {
  // GCC goes on defining the first when a flag takes back only one of the others.
  return defines("__FAST_MATH__") &&
         (!is_gcc() || (defines("__ASSOCIATIVE_MATH__") && defines("__RECIPROCAL_MATH__")));
}

bool HostCompiler::has_supported_target() const {
  const auto order = macros_.find("__BYTE_ORDER__");
  return defines("__LP64__") && order != macros_.end() &&
         order->second == " __ORDER_LITTLE_ENDIAN__";
}

}  // namespace clkc::driver
