#include "driver/macro_views.hpp"

#include <clang/Lex/MacroArgs.h>
#include <llvm/Support/Regex.h>

namespace clkc::driver {
namespace {

constexpr llvm::StringLiteral host_prefix = "__clkc_host_";

/// These describe the flags or the machine, and the standard libraries must follow them too.
bool is_for_all_files(llvm::StringRef name) {
  static const llvm::Regex names(
      "^(_REENTRANT|_GLIBCXX_.*|__FP_FAST_FMA.*|__GCC_(CON|DE)STRUCTIVE_SIZE|"
      "__(FAST_MATH|FINITE_MATH_ONLY|NO_MATH_ERRNO)__)$");
  return names.match(name);
}

/// Limits that the two only spell differently, and signs of types that Clang lacks.
bool is_left_to_clang(llvm::StringRef name, bool clang_has_it) {
  return (clang_has_it && (name.starts_with("__FLT") || name.starts_with("__DBL_") ||
                           name.starts_with("__LDBL_"))) ||
         (name.starts_with("__STDCPP_") && name.contains("FLOAT"));
}

}  // namespace

MacroViews::MacroViews(clang::Preprocessor& preprocessor, const HostCompiler& host)
    : preprocessor_(preprocessor),
      sources_(preprocessor.getSourceManager()),
      host_(host),
      private_folders_(host.private_folders()) {}

std::string MacroViews::definitions(const HostCompiler& host) {
  std::string text = "#pragma clang system_header\n";
  for (const auto& [name, rest] : host.macros()) {
    text +=
        is_for_all_files(name) ? "#undef " + name + "\n#define " : "#define " + host_prefix.str();
    text += name + rest + "\n";
  }
  return text;
}

void MacroViews::find_differences() {
  const auto identifier = [&](const std::string& name) {
    return preprocessor_.getIdentifierInfo(name);
  };
  for (const auto& [name, state] : preprocessor_.macros()) {
    const clang::MacroInfo* own = preprocessor_.getMacroInfo(name);
    if (own != nullptr && !host_.defines(name->getName().str()) &&
        (own->isBuiltinMacro() ? llvm::is_contained(feature_tests, name->getName())
                               : sources_.isWrittenInBuiltinFile(own->getDefinitionLoc()))) {
      hidden_[const_cast<clang::IdentifierInfo*>(name)] = nullptr;
    }
  }
  for (const auto& [name, rest] : host_.macros()) {
    const clang::MacroInfo* own = preprocessor_.getMacroInfo(identifier(name));
    clang::MacroInfo* hosts = preprocessor_.getMacroInfo(identifier(host_prefix.str() + name));
    if (hosts != nullptr && !is_left_to_clang(name, own != nullptr) &&
        (own == nullptr || !own->isIdenticalTo(*hosts, preprocessor_, true))) {
      hidden_[identifier(name)] = hosts;
    }
  }
}

bool MacroViews::is_toolchain(clang::FileID file) const {
  const clang::OptionalFileEntryRef entry = sources_.getFileEntryRefForID(file);
  if (!entry) return false;
  const llvm::StringRef path = entry->getName();
  const auto holds_it = [&](const std::string& folder) { return path.starts_with(folder + "/"); };
  if (path.starts_with("/clkc-support/") || llvm::any_of(private_folders_, holds_it)) return true;
  // glibc shares its folder with other libraries, so only its notice tells it from them.
  const llvm::StringRef notice = sources_.getBufferData(file).take_front(1000);
  return sources_.isInSystemHeader(sources_.getLocForStartOfFile(file)) &&
         (notice.contains("GNU C Library") || notice.contains("GNU ISO C++"));
}

void MacroViews::LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                                  clang::SrcMgr::CharacteristicKind, clang::FileID,
                                  clang::SourceLocation) {
  if (reason == LexedFileChangeReason::EnterFile) {
    if (toolchain_depth_ > 0 || is_toolchain(file)) ++toolchain_depth_;
  } else if (toolchain_depth_ > 0) {
    --toolchain_depth_;
    if (hidden_.empty()) find_differences();  // the first file has defined the host's macros
  }
  if (!hidden_.empty() && shows_host_ != (toolchain_depth_ == 0)) swap();
}

void MacroViews::swap() {
  shows_host_ = !shows_host_;
  for (auto& [name, hidden] : hidden_) {
    if (clang::MacroInfo* shown = std::exchange(hidden, preprocessor_.getMacroInfo(name))) {
      preprocessor_.appendDefMacroDirective(name, shown);
    } else if (hidden != nullptr) {
      preprocessor_.appendMacroDirective(
          name, new (preprocessor_.getPreprocessorAllocator()) clang::UndefMacroDirective(
                    sources_.getLocForStartOfFile(sources_.getMainFileID())));
    }
  }
}

void MacroViews::consult(const clang::Token& name) {
  clang::IdentifierInfo* macro = name.getIdentifierInfo();
  if (!shows_host_ || macro == nullptr) return;
  const llvm::StringRef text = macro->getName();
  const bool is_test = llvm::is_contained(feature_tests, text);
  // Limits such as INT_MAX expand to macros that the compilers only spell differently.
  const bool tells_apart = text.starts_with("__GNU") || text.starts_with("__clang") ||
                           text == "__llvm__" || text == "__VERSION__" ||
                           text.starts_with("__cpp_") || text.starts_with("__STDCPP_FLOAT") ||
                           text == "__STDCPP_BFLOAT16_T__";
  const bool is_common_feature =
      text.starts_with("__cpp_") && !text.starts_with("__cpp_lib_") && !hidden_.contains(macro);
  if ((!is_test && !tells_apart) || is_common_feature) return;
  const clang::SourceLocation where = sources_.getExpansionLoc(name.getLocation());
  consulting_files_.insert(sources_.getFileID(where));
  if (tells_apart && !sources_.isInSystemHeader(where)) consulted_by_user_.emplace(text);
}

bool MacroViews::may_have_chosen(clang::SourceLocation where) const {
  const clang::FileID file = sources_.getFileID(sources_.getExpansionLoc(where));
  return consulting_files_.contains(file) || (were_consulted() && file != sources_.getMainFileID());
}

void MacroViews::answer(const clang::Token& test, const clang::MacroArgs& arguments) {
  std::string question = test.getIdentifierInfo()->getName().str() + "(";
  for (const clang::Token* token = arguments.getUnexpArgument(0); token->isNot(clang::tok::eof);
       ++token) {
    question += preprocessor_.getSpelling(*token);
  }
  clang::Token number;
  number.startToken();
  number.setKind(clang::tok::numeric_constant);
  preprocessor_.CreateString(host_.evaluate(question + ")"), number);
  clang::MacroInfo* macro = preprocessor_.AllocateMacroInfo(number.getLocation());
  macro->setTokens(number, preprocessor_.getPreprocessorAllocator());
  macro->setDefinitionEndLoc(number.getLocation());
  preprocessor_.appendDefMacroDirective(preprocessor_.getIdentifierInfo("__clkc_answer"), macro);
}

void MacroViews::MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                              clang::SourceRange, const clang::MacroArgs* arguments) {
  consult(name);
  const clang::MacroInfo* macro = definition.getMacroInfo();
  if (arguments != nullptr && macro->getNumTokens() == 1 &&
      macro->tokens().front().getIdentifierInfo() ==
          preprocessor_.getIdentifierInfo("__clkc_answer")) {
    answer(name, *arguments);
  }
}

void MacroViews::Defined(const clang::Token& name, const clang::MacroDefinition&,
                         clang::SourceRange) {
  consult(name);
}

void MacroViews::Ifdef(clang::SourceLocation, const clang::Token& name,
                       const clang::MacroDefinition&) {
  consult(name);
}

void MacroViews::Ifndef(clang::SourceLocation, const clang::Token& name,
                        const clang::MacroDefinition&) {
  consult(name);
}

/// No other callback reports a name that counts as 0 because it is undefined.
void MacroViews::If(clang::SourceLocation, clang::SourceRange condition, ConditionValueKind) {
  if (!shows_host_) return;
  const clang::SourceLocation end = sources_.getExpansionRange(condition.getEnd()).getEnd();
  for (clang::SourceLocation at = sources_.getExpansionLoc(condition.getBegin());
       at.isValid() && at <= end;) {
    clang::Token token;
    if (preprocessor_.getRawToken(at, token, true) || token.is(clang::tok::eof)) return;
    if (token.is(clang::tok::raw_identifier) && token.getLocation() <= end) {
      preprocessor_.LookUpIdentifierInfo(token);
      consult(token);
    }
    at = token.getEndLoc();
  }
}

void MacroViews::Elif(clang::SourceLocation where, clang::SourceRange condition,
                      ConditionValueKind value, clang::SourceLocation) {
  if (value != CVK_NotEvaluated) If(where, condition, value);
}

std::string MacroViews::check(const std::string& name) const {
  const clang::MacroInfo* seen = preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo(name));
  std::string differs = (seen != nullptr ? "!defined(" : "defined(") + name + ")";
  if (seen != nullptr && seen->isObjectLike() && seen->getNumTokens() == 1 &&
      seen->tokens().front().is(clang::tok::numeric_constant)) {
    differs += " || " + name + " != " + preprocessor_.getSpelling(seen->tokens().front());
  }
  const bool is_unavoidable = name.starts_with("__cpp_lib_") || name.starts_with("__STDCPP_");
  return "#if " + differs + "\n#error \"kernels saw another value of " + name +
         (is_unavoidable ? ": test it only where __CLKC__ is not defined"
                         : ": name this compiler to clkc, with --compiler") +
         "\"\n#endif\n";
}

std::string MacroViews::checks() const {
  std::string text;
  for (const std::string& name : consulted_by_user_) text += check(name);
  return text;
}

}  // namespace clkc::driver
