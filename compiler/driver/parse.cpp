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
#include "driver/instantiate.hpp"
#include "driver/translate.hpp"
#include "frontend/embedded.hpp"

namespace clkc::driver {
namespace {

constexpr llvm::StringLiteral support_folder = "/clkc-support/";

class Watcher : public clang::PPCallbacks {
 public:
  Watcher(clang::Preprocessor& preprocessor, host::Preprocessing& record)
      : preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()), record_(record) {
    preprocessor.setTokenWatcher([&record](const clang::Token& token) {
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
  host::Preprocessing& record_;
};

class Action : public clang::ASTFrontendAction {
 public:
  Action(const Job& job, Outcome& outcome, std::exception_ptr& failure)
      : job_(job), outcome_(outcome), failure_(failure) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<Watcher>(compiler.getPreprocessor(), preprocessing_));
    compiler.getFrontendOpts().DisableFree = true;
    compiler.getDiagnosticOpts().ShowCarets = false;  // only turns off the closing count of errors
    return std::make_unique<clang::ASTConsumer>();
  }

  void ExecuteAction() override {
    clang::ASTFrontendAction::ExecuteAction();
    clang::CompilerInstance& compiler = getCompilerInstance();
    list_dependencies();
    if (compiler.getDiagnostics().hasErrorOccurred()) return;
    // Folding a call is optional from here on, so it must not take long.
    compiler.getLangOpts().ConstexprStepLimit = 1 << 20;
    // Clang's frames are not built to be unwound.
    try {
      translate(compiler.getASTContext(), preprocessing_, instantiator(compiler.getSema()), job_,
                outcome_);
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  void list_dependencies() {
    llvm::StringSet<> seen;
    const auto add = [&](llvm::StringRef name) {
      const std::string path = std::filesystem::absolute(name.str());
      if (!name.starts_with(support_folder) && seen.insert(path).second)
        outcome_.dependencies.emplace_back(path);
    };
    add(job_.source);
    for (const host::Inclusion& inclusion : preprocessing_.inclusions) {
      if (inclusion.file) add(inclusion.file->getName());
      outcome_.uses_clk |= inclusion.name.starts_with("clk/");
    }
    add(own_path());
  }

  const Job& job_;
  Outcome& outcome_;
  std::exception_ptr& failure_;
  host::Preprocessing preprocessing_;
};

Words clang_command(const Job& job) {
  Words command = {
      CLKC_CLANG_DRIVER, "--driver-mode=g++", "-fsyntax-only", "-resource-dir", CLKC_RESOURCE_DIR,
      "-D__CLKC__", "-Xclang", "-include", "-Xclang", (support_folder + "support.hpp").str(),
      // The host's compiler gives the warnings, and allows more than Clang does by default.
      "-Wno-everything", "-fconstexpr-steps=100000000", "-fbracket-depth=4096",
      // xxHash would pick SSE2. Its results and layouts are the same without.
      "-DXXH_VECTOR=0",
      // Eigen's products for large sizes are made for a CPU's caches.
      "-DEIGEN_CACHEFRIENDLY_PRODUCT_THRESHOLD=1000000"};
  llvm::append_range(command, job.flags.for_clang);
  const std::string prefix =
      llvm::sys::path::parent_path(llvm::sys::path::parent_path(own_path())).str();
  command.insert(command.end(), {"-U_FORTIFY_SOURCE", "-idirafter", prefix + "/include", "-x",
                                 "c++", "--", job.source});
  return command;
}

}  // namespace

Outcome compile(const Job& job) {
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
  auto files =
      llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), file_system);

  Outcome outcome;
  llvm::raw_string_ostream messages(outcome.diagnostics);
#if LLVM_VERSION_MAJOR >= 22
  const auto options = std::make_unique<clang::DiagnosticOptions>();
  clang::TextDiagnosticPrinter printer(messages, *options);
#else
  const auto options = llvm::makeIntrusiveRefCnt<clang::DiagnosticOptions>();
  clang::TextDiagnosticPrinter printer(messages, options.get());
#endif
  options->ShowColors = llvm::errs().has_colors();
  options->ShowPresumedLoc = true;
  options->TemplateBacktraceLimit = 4;
  messages.enable_colors(options->ShowColors);

  std::exception_ptr failure;
  clang::tooling::ToolInvocation invocation(
      clang_command(job), std::make_unique<Action>(job, outcome, failure), files.get());
  invocation.setDiagnosticConsumer(&printer);
  outcome.succeeded = invocation.run() && printer.getNumErrors() == 0;
  if (failure) std::rethrow_exception(failure);
  return outcome;
}

}  // namespace clkc::driver
