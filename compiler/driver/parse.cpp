// Runs Clang on the source, watching the preprocessor, and hands the AST on.
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/VirtualFileSystem.h>

#include <filesystem>

#include "driver/files.hpp"
#include "driver/gcc_only_code.hpp"
#include "driver/instantiate.hpp"
#include "driver/macro_views.hpp"
#include "driver/translate.hpp"
#include "frontend/embedded.hpp"

namespace clkc::driver {
namespace {

constexpr llvm::StringLiteral support_folder = "/clkc-support/";

class Watcher : public clang::PPCallbacks {
 public:
  Watcher(clang::Preprocessor& preprocessor, stubs::Preprocessing& record, Pragmas& pragmas)
      : preprocessor_(preprocessor),
        sources_(preprocessor.getSourceManager()),
        record_(record),
        pragmas_(pragmas) {
    preprocessor.setTokenWatcher([&record, &pragmas](const clang::Token& token) {
      pragmas.read_token(token);
      if (token.getLocation().isMacroID() && !token.isAnnotation())
        record.expanded_tokens.push_back(token);
    });
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token&, llvm::StringRef name,
                          bool is_angled, clang::CharSourceRange name_range,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module*, bool, clang::SrcMgr::CharacteristicKind) override {
    clang::SourceLocation end = name_range.getEnd();
    if (name_range.getBegin().isMacroID()) {
      end = preprocessor_.getLocForEndOfToken(
          sources_.getExpansionRange(name_range.getBegin()).getEnd());
    }
    record_.inclusions.push_back({hash, end, file, name.str(), !is_angled});
  }

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind, clang::FileID,
                        clang::SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile && !record_.inclusions.empty())
      record_.inclusions.back().entered = file;
  }

  void PragmaDirective(clang::SourceLocation where, clang::PragmaIntroducerKind) override {
    pragmas_.read_pragma(where);
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (name.getIdentifierInfo()->getName() == "__COUNTER__")
      record_.counters.push_back(name.getLocation());
  }

  void MacroDefined(const clang::Token& name, const clang::MacroDirective*) override {
    // Eigen uses SSE even for small types. Turning that off from the start would also change their
    // alignment, so it is done once Eigen has chosen that.
    if (name.getIdentifierInfo()->getName() == "EIGEN_IDEAL_MAX_ALIGN_BYTES") {
      preprocessor_.appendDefMacroDirective(preprocessor_.getIdentifierInfo("EIGEN_DONT_VECTORIZE"),
                                            preprocessor_.AllocateMacroInfo(name.getLocation()));
    }
    if (name.getIdentifierInfo()->getName() == "ei_declare_aligned_stack_constructed_variable") {
      preprocessor_.appendDefMacroDirective(
          name.getIdentifierInfo(),
          preprocessor_.getMacroInfo(preprocessor_.getIdentifierInfo("CLKC_EIGEN_SCRATCH")));
    }
  }

 private:
  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  stubs::Preprocessing& record_;
  Pragmas& pragmas_;
};

class Printer : public clang::TextDiagnosticPrinter {
 public:
  using TextDiagnosticPrinter::TextDiagnosticPrinter;

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level >= clang::DiagnosticsEngine::Error && diagnostic.getLocation().isValid())
      errors.push_back(diagnostic.getLocation());
    TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
  }

  std::vector<clang::SourceLocation> errors;
};

class Skipper : public clang::ASTConsumer {
 public:
  explicit Skipper(const SkippedFunctions& skipped) : skipped_(skipped) {}
  bool shouldSkipFunctionBody(clang::Decl* function) override {
    return skipped_.contains(function);
  }

 private:
  const SkippedFunctions& skipped_;
};

/// One parse of the file.
struct Attempt {
  Outcome outcome;
  std::exception_ptr failure;
  bool skips_more = false;  // so another may succeed
};

class ParseAction : public clang::ASTFrontendAction {
 public:
  ParseAction(const Job& job, const Printer& printer, SkippedFunctions& skipped, Attempt& attempt)
      : job_(job),
        printer_(printer),
        skipped_(skipped),
        attempt_(attempt),
        outcome_(attempt.outcome) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    clang::Preprocessor& preprocessor = compiler.getPreprocessor();
    pragmas_ = std::make_unique<Pragmas>(preprocessor, job_.flags, job_.host.defines("_OPENMP"));
    preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor, preprocessing_, *pragmas_));
    auto views = std::make_unique<MacroViews>(preprocessor, job_.host);
    views_ = views.get();
    preprocessor.addPPCallbacks(std::move(views));
    compiler.getFrontendOpts().DisableFree = true;
    compiler.getDiagnosticOpts().ShowCarets = false;  // only turns off the closing count of errors
    compiler.getFrontendOpts().SkipFunctionBodies = !skipped_.empty();
    return std::make_unique<Skipper>(skipped_);
  }

  void ExecuteAction() override {
    clang::ASTFrontendAction::ExecuteAction();
    clang::CompilerInstance& compiler = getCompilerInstance();
    list_dependencies();
    if (outcome_.uses_clk && compiler.getPreprocessor().isMacroDefined("_LIBCPP_VERSION")) {
      attempt_.failure = std::make_exception_ptr(std::runtime_error(
          "clk needs libstdc++, so compile this file without libc++ (-stdlib=libc++)"));
      return;
    }
    if (compiler.getDiagnostics().hasErrorOccurred()) return skip_gcc_only_code();
    // Folding a call is optional from here on, so it must not take long.
    compiler.getLangOpts().ConstexprStepLimit = 1 << 20;
    // Clang's frames are not built to be unwound.
    try {
      translate(compiler.getASTContext(), preprocessing_, instantiator(compiler.getSema()),
                *pragmas_, job_, outcome_);
      if (outcome_.has_kernels) add_compiler_checks();
    } catch (...) {
      attempt_.failure = std::current_exception();
    }
  }

  void skip_gcc_only_code() {
    std::vector<clang::SourceLocation> errors = printer_.errors;
    std::erase_if(errors, [&](clang::SourceLocation at) { return !views_->may_have_chosen(at); });
    if (!job_.host.is_gcc() || !outcome_.uses_clk || errors.empty()) return;
    attempt_.skips_more = skipped_.add_around(getCompilerInstance().getASTContext(), errors);
    outcome_.diagnostics +=
        "note: clkc parses with Clang, under g++'s macros; put what only g++ accepts under "
        "'#ifndef __CLKC__'\n";
  }

  void add_compiler_checks() {
    if (outcome_.depends_on_library) outcome_.host_source += views_->check("_GLIBCXX_RELEASE");
    outcome_.depends_on_compiler |= views_->were_consulted();
    if (!outcome_.depends_on_compiler) return;
    outcome_.host_source +=
        std::string(job_.host.is_gcc() ? "#ifdef" : "#ifndef") +
        " __clang__\n#error \"kernels were compiled for another compiler: name this one to clkc, "
        "with --compiler\"\n#endif\n" +
        views_->checks();
  }

  void list_dependencies() {
    llvm::StringSet<> seen;
    const auto add = [&](llvm::StringRef name) {
      const std::string path = std::filesystem::absolute(name.str());
      if (!name.starts_with(support_folder) && seen.insert(path).second)
        outcome_.dependencies.emplace_back(path);
    };
    add(job_.source);
    for (const stubs::Inclusion& inclusion : preprocessing_.inclusions) {
      if (inclusion.file) add(inclusion.file->getName());
      outcome_.uses_clk |= inclusion.name.starts_with("clk/");
    }
    add(own_path());
  }

  const Job& job_;
  const Printer& printer_;
  SkippedFunctions& skipped_;
  Attempt& attempt_;
  Outcome& outcome_;
  stubs::Preprocessing preprocessing_;
  std::unique_ptr<Pragmas> pragmas_;
  const MacroViews* views_ = nullptr;
};

Words clang_command(const Job& job) {
  Words command = {
      CLKC_CLANG_DRIVER, "--driver-mode=g++", "-fsyntax-only", "-resource-dir", CLKC_RESOURCE_DIR,
      "-D__CLKC__", "-Xclang", "-include", "-Xclang", (support_folder + "host_macros.hpp").str(),
      "-Xclang", "-include", "-Xclang", (support_folder + "support.hpp").str(),
      // The host's compiler gives the warnings, and allows more than Clang does by default.
      "-Wno-everything", "-fconstexpr-steps=100000000", "-fbracket-depth=4096",
      // xxHash would pick SSE2. Its results and layouts are the same without.
      "-DXXH_VECTOR=0",
      // Eigen's products for large sizes are made for a CPU's caches.
      "-DEIGEN_CACHEFRIENDLY_PRODUCT_THRESHOLD=1000000"};
  const std::string prefix =
      llvm::sys::path::parent_path(llvm::sys::path::parent_path(own_path())).str();
  llvm::append_range(command, job.flags.for_clang);
  if (job.stdpar)
    command.insert(command.end(), {"-isystem", prefix + "/include/clk/stdpar/overlay"});
  llvm::append_range(command, job.host.flags_for_clang());
  command.insert(command.end(), {"-U_FORTIFY_SOURCE", "-idirafter", prefix + "/include", "-x",
                                 "c++", "--", job.source});
  return command;
}

Attempt parse(const Job& job, SkippedFunctions& skipped, const std::string& revised_source = "") {
  auto support = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto file_system =
      llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  file_system->pushOverlay(support);
  for (const auto& [name, text] :
       {std::pair("support.hpp", frontend::support_text),
        std::pair("wide.inc", frontend::wide_text), std::pair("math.inc", frontend::math_text),
        std::pair("twins.inc", frontend::twins_text)}) {
    support->addFile(support_folder + name, 0, llvm::MemoryBuffer::getMemBuffer(text));
  }
  support->addFile(support_folder + "host_macros.hpp", 0,
                   llvm::MemoryBuffer::getMemBufferCopy(MacroViews::definitions(job.host)));
  if (!revised_source.empty())
    support->addFile(job.source, 0, llvm::MemoryBuffer::getMemBuffer(revised_source));
  auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), file_system);

  Attempt attempt;
  Outcome& outcome = attempt.outcome;
  llvm::raw_string_ostream messages(outcome.diagnostics);
  clang::DiagnosticOptions options;
  Printer printer(messages, options);
  options.ShowColors = llvm::errs().has_colors();
  options.ShowPresumedLoc = true;
  options.TemplateBacktraceLimit = 4;
  messages.enable_colors(options.ShowColors);

  clang::tooling::ToolInvocation invocation(
      clang_command(job), std::make_unique<ParseAction>(job, printer, skipped, attempt),
      files.get());
  invocation.setDiagnosticConsumer(&printer);
  outcome.succeeded = invocation.run() && printer.getNumErrors() == 0;
  if (attempt.failure) std::rethrow_exception(attempt.failure);
  return attempt;
}

}  // namespace

Outcome compile(const Job& job) {
  SkippedFunctions skipped;
  Attempt attempt = parse(job, skipped);
  const std::string first_errors = attempt.skips_more ? attempt.outcome.diagnostics : "";
  while (attempt.skips_more) attempt = parse(job, skipped);
  if (const std::string revised = attempt.outcome.revised_source; !revised.empty()) {
    skipped = {};  // it goes by places in the file, which have moved
    do {
      attempt = parse(job, skipped, revised);
    } while (attempt.skips_more);
  }
  // They may be why a kernel finds no body.
  if (attempt.outcome.diagnostics.find("[no-body]") != std::string::npos)
    attempt.outcome.diagnostics.insert(0, first_errors);
  return std::move(attempt.outcome);
}

}  // namespace clkc::driver
