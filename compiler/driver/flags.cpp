#include "driver/flags.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Regex.h>

#include <stdexcept>

namespace clkc::driver {
namespace {

bool matches(llvm::StringRef text, const std::string& pattern) {
  static llvm::StringMap<llvm::Regex> compiled;
  return compiled.try_emplace(pattern, "^(" + pattern + ")$").first->second.match(text);
}

/// These take a value, in the same word or the next. A longer name comes before its prefix.
constexpr std::array<llvm::StringRef, 32> with_values = {"-D",
                                                         "-U",
                                                         "-I",
                                                         "-B",
                                                         "-include-pch",
                                                         "-include",
                                                         "-imacros",
                                                         "-isystem-after",
                                                         "-isystem",
                                                         "-iquote",
                                                         "-idirafter",
                                                         "-isysroot",
                                                         "-iprefix",
                                                         "-iwithprefixbefore",
                                                         "-iwithprefix",
                                                         "-iwithsysroot",
                                                         "-cxx-isystem",
                                                         "-ivfsoverlay",
                                                         "--sysroot",
                                                         "-target",
                                                         "--param",
                                                         "--config",
                                                         "-Xpreprocessor",
                                                         "-Xlinker",
                                                         "-Xassembler",
                                                         "-mllvm",
                                                         "-MF",
                                                         "-MT",
                                                         "-MQ",
                                                         "-o",
                                                         "-x",
                                                         "-z"};

/// Has each part in the spelling that the rest of this file knows.
struct Flag {
  std::string name;
  std::string value = {};
  bool is_internal = false;  // it followed -Xclang, so no driver knows it
};

/// GCC and Clang have long names for some flags, and GCC takes `--name` for `-fname`.
Flag without_alias(llvm::StringRef word) {
  static const llvm::StringMap<const char*> aliases = {
      {"--define-macro", "-D"},
      {"--undefine-macro", "-U"},
      {"--include-directory", "-I"},
      {"--include-directory-after", "-idirafter"},
      {"--include-prefix", "-iprefix"},
      {"--include-with-prefix", "-iwithprefix"},
      {"--include-with-prefix-after", "-iwithprefix"},
      {"--include-with-prefix-before", "-iwithprefixbefore"},
      {"--include", "-include"},
      {"--imacros", "-imacros"},
      {"--no-standard-includes", "-nostdinc"},
      {"--output", "-o"},
      {"--std", "-std="},
      {"--stdlib", "-stdlib="},
      {"--specs", "-specs="},
      {"--machine", "-m"},
      {"--sysroot", "--sysroot"},
      {"--target", "-target"},
      {"--config", "--config"},
      {"--param", "--param"},
      {"--trigraphs", "-trigraphs"}};
  const auto [name, value] = word.split('=');
  if (const char* alias = aliases.lookup(name)) return {alias, value.str()};
  if (name == "--optimize") return {"-O" + value.str()};
  if (word.consume_front("--machine-")) return {"-m" + word.str()};
  if (matches(word,
              "--(no-)?((un)?signed-|short-|pack-|fast-math|finite-|strict-|wrapv|trapv|openmp|"
              "single-|rounding-|exceptions|rtti|fp-|elide-|.*-charset).*"))
    return {"-f" + word.drop_front(2).str()};
  for (const llvm::StringRef known : with_values) {
    if (word.starts_with(known)) return {known.str(), word.drop_front(known.size()).str()};
  }
  return {word.str()};
}

/// What is meant for the preprocessor comes last, as the drivers pass it on.
std::vector<Flag> split(const Words& words) {
  std::vector<Flag> flags;
  Words for_preprocessor;
  for (std::size_t i = 0; i < words.size(); ++i) {
    const bool is_internal = words[i] == "-Xclang" && i + 1 < words.size();
    if (is_internal) ++i;
    Flag flag = without_alias(words[i]);
    flag.is_internal = is_internal;
    const bool joins = matches(flag.name, "-(std=|stdlib=|specs=|m)");
    if (flag.value.empty() && (joins || llvm::is_contained(with_values, flag.name))) {
      if (i + 1 < words.size() && words[i + 1] == "-Xclang") ++i;
      if (++i == words.size()) break;
      flag.value = words[i];
    }
    if (joins) flag.name += std::exchange(flag.value, {});
    if (flag.name == "-Xpreprocessor") {
      for_preprocessor.push_back(flag.value);
    } else if (flag.name.starts_with("-Wp,")) {
      for (const llvm::StringRef part : llvm::split(llvm::StringRef(flag.name).drop_front(4), ','))
        for_preprocessor.emplace_back(part);
    } else {
      flags.push_back(std::move(flag));
    }
  }
  if (!for_preprocessor.empty()) llvm::append_range(flags, split(for_preprocessor));
  return flags;
}

/// The target, the standard's headers and the instruction set come from the host compiler itself.
bool is_for_clang(llvm::StringRef name) {
  return matches(
      name,
      "-[DUI]|-i(system(-after)?|quote|dirafter|sysroot|prefix|with.*|vfsoverlay)|-cxx-isystem|"
      "--sysroot|-std=.*|-ansi|-trigraphs|-pthread|-m(no-)?ms-bitfields|-mlong-double-.*|"
      "-f(no-)?((un)?signed-char|short-enums|short-wchar|pack-struct(=.*)?|exceptions|rtti|char8_t|"
      "ms-extensions|access-control|operator-names|gnu-keywords|asm|trigraphs|elide-constructors|"
      "sized-deallocation|delayed-template-parsing|dollars-in-identifiers)|-ffreestanding|-fhosted|"
      "-f((template|constexpr)-depth|(file|macro)-prefix-map|clang-abi-compat)=.*");
}

/// Asking the host compiler must read and write no file of the build.
bool is_for_host(llvm::StringRef name) {
  return matches(name,
                 "-[DUB]|-[fmO].*|-(std|stdlib|specs)=.*|-ansi|-undef|-pthread|-nostd.*inc.*|"
                 "-isysroot|--sysroot|-target|--gcc-.*|--config|--param") &&
         !matches(name,
                  "-mllvm|-f(module-|modules-[^t]|prebuilt-|deps-|dump-|plugin|pch-|time-|"
                  "opt-info|profile-|syntax-only|preprocessed|directives-only).*");
}

/// A setting that kernels cannot follow, and the flags that take it back.
struct Unsupported {
  const char* on;
  const char* off;
};

constexpr std::array unsupported_settings = std::to_array<Unsupported>({
    {"-fsingle-precision-constant", "-fno-single-precision-constant"},
    {"-f(unsigned|no-signed)-bitfields", "-f(signed|no-unsigned)-bitfields"},
    {"-ftrapv", "-fno-trapv|-fwrapv"},
    {"-frounding-math|-ffp-model=strict", "-fno-rounding-math|-ffp-model=.*|-ffast-math"},
    {"-mfpmath=(.*387.*|both)", "-mfpmath=sse"},
    {"-ffp-eval-method=(double|extended)", "-ffp-eval-method=source"},
    {"-fno-strict-float-cast-overflow", "-fstrict-float-cast-overflow"},
    {"-fstrong-eval-order=(none|some)|-fno-strong-eval-order", "-fstrong-eval-order(=all)?"},
    {"-frange-for-ext-temps", "-fno-range-for-ext-temps"},
    {"-fno-new-inheriting-ctors", "-fnew-inheriting-ctors"},
    {"-fno-new-ttp-matching", "-fnew-ttp-matching"},
    {"-fno-relaxed-template-template-args", "-frelaxed-template-template-args"},
    {"-fopenacc", "-fno-openacc"},
    {"-finput-charset=.*", "-finput-charset=(UTF|utf)-?8"},
    {"-fexec-charset=.*", "-fexec-charset=(UTF|utf)-?8"},
    {"-fwide-exec-charset=.*", "-fwide-exec-charset=(UTF|utf)-?32(LE|le)"},
});

Words refused_among(const std::vector<Flag>& flags) {
  Words refused;
  for (const Unsupported& setting : unsupported_settings) {
    for (const Flag& flag : llvm::reverse(flags)) {
      if (!flag.name.starts_with("-f") && !flag.name.starts_with("-m")) continue;
      if (matches(flag.name, setting.off)) break;
      if (!matches(flag.name, setting.on)) continue;
      refused.push_back(flag.name);
      break;
    }
  }
  return refused;
}

bool is_on(const std::vector<Flag>& flags, const char* on, const char* off) {
  for (const Flag& flag : llvm::reverse(flags)) {
    if (matches(flag.name, on)) return true;
    if (matches(flag.name, off)) break;
  }
  return false;
}

}  // namespace

Words with_response_files(const Words& words) {
  llvm::SmallVector<const char*> expanded;
  for (const std::string& word : words) expanded.push_back(word.c_str());
  llvm::BumpPtrAllocator memory;
  if (llvm::Error error = llvm::cl::ExpansionContext(memory, llvm::cl::TokenizeGNUCommandLine)
                              .expandResponseFiles(expanded)) {
    throw std::runtime_error(llvm::toString(std::move(error)));
  }
  return {expanded.begin(), expanded.end()};
}

Flags read_flags(const Words& host_flags) {
  const std::vector<Flag> given = split(with_response_files(host_flags));
  Flags flags{.for_clang = {"-std=gnu++20"},
              .for_host = {"-std=gnu++20"},
              .refused = refused_among(given),
              .contract = !is_on(given, "-ffp-contract=off|-mno-fused-madd",
                                 "-ffp-(contract|model)=.*|-mfused-madd"),
              .strict_aliasing = !is_on(given, "-fno-strict-aliasing", "-fstrict-aliasing"),
              .wraps = is_on(given, "-fwrapv", "-fno-wrapv") ||
                       is_on(given, "-fno-strict-overflow", "-fstrict-overflow"),
              .debug_info = is_on(given, "-g(gdb|dwarf.*)?[1-3]?", "-g(gdb)?0")};
  for (const Flag& flag : given) {
    Words words = {flag.name};
    if (!flag.value.empty()) words.push_back(flag.value);
    if (flag.name == "-include" || flag.name == "-imacros") {
      // Clang's driver would pick up the host's precompiled header beside the file.
      flags.for_clang.insert(flags.for_clang.end(), {"-Xclang", flag.name, "-Xclang", flag.value});
    }
    if (is_for_clang(flag.name)) llvm::append_range(flags.for_clang, words);
    if (is_for_host(flag.name) && !flag.is_internal) llvm::append_range(flags.for_host, words);
    if (flag.name == "-fno-nrvo") flags.for_clang.emplace_back("-fno-elide-constructors");
    if (flag.name == "-I" && flag.value == "-") flags.refused.emplace_back("-I-");
  }
  return flags;
}

std::string compiler_of(const Words& command) {
  const auto is_program = [](const std::string& word) {
    return !matches(word, "[-@].*|.*\\.(cpp|cc|cxx|C)");
  };
  const auto end = std::ranges::find_if_not(command, is_program);
  return end != command.begin() ? end[-1] : "";
}

}  // namespace clkc::driver
