#include "driver/flags.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <stdexcept>

#include "driver/process.hpp"

namespace clkc::driver {
namespace {

bool takes_value(llvm::StringRef flag) {
  return llvm::is_contained(
      {"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-isysroot", "--sysroot", "-target"},
      flag);
}

bool changes_meaning(llvm::StringRef flag) {
  static const llvm::Regex kept(
      "^(-[DUI].*|-(isystem|iquote|idirafter|isysroot).*|--?(sysroot|target|gcc-toolchain|gcc-"
      "install-dir|std|stdlib)=.*|"
      "-nostdinc(\\+\\+)?|-pthread|-m(32|64|arch=.*)|-m(no-)?(s?sse[0-9.a]*|avx2?|avx512(f|cd|dq|"
      "bw|vl)|fma|f16c|bmi2?|aes|popcnt)|"
      "-f(no-)?(signed-char|unsigned-char|short-enums|short-wchar|pack-struct(=.*)?|exceptions|"
      "rtti|char8_t|wrapv|strict-overflow|"
      "fast-math|finite-math-only|ms-extensions|access-control|operator-names)|-f(template|"
      "constexpr)-depth=.*)$");
  return kept.match(flag);
}

Words with_response_files(const Words& flags) {
  llvm::SmallVector<const char*> words;
  for (const std::string& flag : flags) words.push_back(flag.c_str());
  llvm::BumpPtrAllocator memory;
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(words)) {
    throw std::runtime_error(llvm::toString(std::move(error)));
  }
  return {words.begin(), words.end()};
}

/// Both GCC and Clang name the GCC installation whose libstdc++ they use.
void add_standard_library(const std::string& compiler, Words& flags) {
  Words query = {compiler, "-print-file-name=crtbegin.o"};
  for (const llvm::StringRef flag : flags) {
    if (flag.starts_with("--gcc-") || flag.starts_with("--target") || flag == "-m32")
      query.emplace_back(flag);
  }
  const std::string folder =
      llvm::sys::path::parent_path(llvm::StringRef(output_of(query)).rtrim("\r\n")).str();
  if (folder.empty()) return;
  flags.insert(flags.begin(), "--gcc-install-dir=" + folder);
  // omp.h is among GCC's own headers, and uses an attribute in a form that Clang lacks.
  flags.insert(flags.end(), {"-idirafter", folder + "/include", "-D__malloc__(...)=__malloc__"});
}

}  // namespace

Flags translate_flags(const Words& host_flags, const std::string& compiler) {
  Words words = with_response_files(host_flags);
  std::erase(words, "-Xclang");
  Flags flags{{"-std=gnu++20"}};
  Words& kept = flags.for_clang;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const llvm::StringRef flag = *word;
    const bool has_next = word + 1 != words.end();
    if ((flag == "-include" || flag == "-imacros") && has_next) {
      // Clang's driver would pick up the host's precompiled header beside the file.
      kept.insert(kept.end(), {"-Xclang", flag.str(), "-Xclang", *++word});
    } else if (takes_value(flag) && has_next) {
      kept.insert(kept.end(), {flag.str(), *++word});
    } else if (llvm::is_contained({"-o", "-MF", "-MT", "-MQ", "-include-pch", "-x"}, flag) &&
               has_next) {
      ++word;
    } else if (changes_meaning(flag)) {
      kept.emplace_back(flag);
    }
    if (flag == "-fopenmp" || flag.starts_with("-fopenmp=")) kept.emplace_back("-D_OPENMP=201511");
    if (flag == "-Ofast") kept.emplace_back("-ffast-math");
    if (flag == "-Ofast" || flag == "-ffast-math" || flag == "-fno-fast-math")
      flags.fast_math = flag != "-fno-fast-math";
    if (flag.ends_with("strict-aliasing") && flag.starts_with("-f"))
      flags.strict_aliasing = !flag.starts_with("-fno-");
    if (flag.starts_with("-ffp-contract=")) flags.contract = flag != "-ffp-contract=off";
    if (llvm::Regex("^-g(gdb|dwarf.*)?[0-3]?$").match(flag))
      flags.debug_info = !flag.ends_with("0");
  }
  if (!compiler.empty()) add_standard_library(compiler, kept);
  return flags;
}

}  // namespace clkc::driver
