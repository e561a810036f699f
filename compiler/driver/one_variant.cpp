#include "driver/one_variant.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/ADT/StringExtras.h>

#include <clk/detail/variant.hpp>
#include <map>
#include <set>

namespace clkc::driver {
namespace {

namespace variants = clk::detail::opencl;

using clk::detail::schedule;

struct Target {
  const char* triple;
  variants::device_kind device;
};

constexpr Target any_gpu{"spir64", {}};
constexpr Target nvidia{"nvptx64", {.takes_ptx = true, .compute_capability = 80}};
constexpr Target x86{"x86_64", {.is_cpu = true, .has_x86_builtins = true}};

/// For a kind of device, it is what a large launch there starts with.
const schedule* schedule_named(const ir::Kernel& kernel, const std::string& name) {
  namespace needs = clk::detail::needs;
  for (const ir::Schedule& each : kernel.schedules) {
    for (const schedule& use : each.uses) {
      const bool is_usual = (use.needs & (needs::fixed_sizes | needs::large_outputs)) == 0;
      const bool is_for_device =
          use.is_for_cpus ? name == "cpu" : name == "gpu" || name == "nvidia";
      if ((is_usual && is_for_device) || std::string_view(use.name).starts_with(name)) return &use;
    }
  }
  return nullptr;
}

/// Each kernel has values of its own for these macros.
std::string with_schedule(std::string entry, const schedule& use) {
  const std::map<std::string, int> values = {{"CLK_SCHEDULE", use.code},
                                             {"CLK_STAGE_DEPTH", use.depth},
                                             {"CLK_TILE_0", use.tile[0]},
                                             {"CLK_TILE_1", use.tile[1]},
                                             {"CLK_TILE_2", use.tile[2]}};
  for (const auto& [name, value] : values)
    entry = llvm::join(llvm::split(entry, name), std::to_string(value));
  return entry;
}

/// The lines that the variant does not need, counting from 1.
class SpareLines {
 public:
  std::set<unsigned> all;

  void add(const clang::SourceManager& sources, clang::SourceRange range) {
    range = sources.getExpansionRange(range).getAsRange();
    if (!sources.isWrittenInMainFile(range.getBegin())) return;
    for (unsigned line = sources.getSpellingLineNumber(range.getBegin());
         line <= sources.getSpellingLineNumber(range.getEnd()); ++line)
      all.insert(line);
  }
};

class UsedMacros final : public clang::PPCallbacks {
 public:
  UsedMacros(const clang::SourceManager& sources, SpareLines& spare)
      : sources_(sources), spare_(spare) {}

  void MacroDefined(const clang::Token&, const clang::MacroDirective* macro) override {
    unused_.insert(macro->getMacroInfo());
  }
  void MacroExpands(const clang::Token&, const clang::MacroDefinition& macro, clang::SourceRange,
                    const clang::MacroArgs*) override {
    unused_.erase(macro.getMacroInfo());
  }
  void SourceRangeSkipped(clang::SourceRange range, clang::SourceLocation last) override {
    spare_.add(sources_, {range.getBegin(), last});
  }
  void EndOfMainFile() override {
    for (const clang::MacroInfo* macro : unused_)
      spare_.add(sources_, {macro->getDefinitionLoc(), macro->getDefinitionEndLoc()});
  }

 private:
  const clang::SourceManager& sources_;
  SpareLines& spare_;
  std::set<const clang::MacroInfo*> unused_;
};

class UsedDeclarations final : public clang::ASTConsumer {
 public:
  explicit UsedDeclarations(SpareLines& spare) : spare_(spare) {}

  /// One macro may declare several functions, and stays if any is used.
  void HandleTranslationUnit(clang::ASTContext& ast) override {
    SpareLines unused;
    SpareLines used;
    for (const clang::Decl* each : ast.getTranslationUnitDecl()->decls()) {
      if (each->isImplicit() ||
          !llvm::isa<clang::FunctionDecl, clang::TypedefDecl, clang::VarDecl>(each))
        continue;
      const bool is_used = each->isReferenced() || each->hasAttr<clang::DeviceKernelAttr>();
      (is_used ? used : unused).add(ast.getSourceManager(), each->getSourceRange());
    }
    std::ranges::set_difference(unused.all, used.all, std::inserter(spare_.all, spare_.all.end()));
  }

 private:
  SpareLines& spare_;
};

class FindSpareLines final : public clang::ASTFrontendAction {
 public:
  explicit FindSpareLines(SpareLines& spare) : spare_(spare) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    compiler.getPreprocessor().addPPCallbacks(
        std::make_unique<UsedMacros>(compiler.getSourceManager(), spare_));
    return std::make_unique<UsedDeclarations>(spare_);
  }

 private:
  SpareLines& spare_;
};

bool is_conditional(llvm::StringRef line) {
  return line.starts_with("#if") || line.starts_with("#el") || line.starts_with("#endif");
}

/// A comment goes with the code below it.
std::string without_spare_lines(const std::string& text, const char* target) {
  SpareLines spare;
  if (!clang::tooling::runToolOnCodeWithArgs(
          std::make_unique<FindSpareLines>(spare), text,
          {"-cl-std=CL1.2", "-w", "-target", target, "-resource-dir", CLKC_RESOURCE_DIR},
          "variant.cl"))
    throw ir::InternalError("a variant of the OpenCL C does not compile");
  std::string kept;
  std::string comment;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n')) {
    const bool is_spare = spare.all.contains(++number);
    if (is_conditional(line)) continue;
    if (is_spare) {
      comment.clear();
    } else if (line.starts_with("//")) {
      comment += line.str() + "\n";
    } else if (!line.empty() || !comment.empty() || !(kept.empty() || kept.ends_with("\n\n"))) {
      kept += std::exchange(comment, {}) + line.str() + "\n";
    }
  }
  return kept;
}

}  // namespace

std::string one_variant(const ir::Module& module, const opencl::PrintedModule& code,
                        const std::string& name) {
  const bool is_proved = name != "checked";
  const bool is_for_all = !is_proved || name == "cpu" || name == "gpu" || name == "nvidia";
  Target target = name == "cpu" ? x86 : name == "nvidia" ? nvidia : any_gpu;
  variants::variant built{.narrow_indexes = is_proved,
                          .distinct_ranges = is_proved,
                          .zero_offsets = is_proved,
                          .proved = is_proved ? clk::detail::proof::all : clk::detail::proof::none};
  bool can_fault = !is_proved;
  std::map<std::size_t, std::string> pieces;
  for (const auto& [kernel, printed] : llvm::zip(module.kernels, code.kernels)) {
    const schedule* use = schedule_named(kernel, name);
    if (use == nullptr && !is_for_all) continue;
    for (const std::size_t piece : printed.pieces) pieces[piece] = code.pieces[piece];
    std::string& entry = pieces[printed.pieces.back()];
    entry = with_schedule(entry, use != nullptr ? *use : schedule());
    if (use != nullptr && use->is_for_cpus) target = x86;
    if (!is_for_all && (use->needs & clk::detail::needs::fixed_sizes) == 0) built.scheduled = use;
    can_fault |= kernel.faults_when_proved;
    built.rank = std::max<int>(built.rank, kernel.rank);
    built.ranges = std::max<std::uint32_t>(
        built.ranges, llvm::count_if(kernel.arguments, [](const ir::Argument& each) {
          return each.kind == ir::Argument::Kind::range ||
                 each.kind == ir::Argument::Kind::host_object;
        }));
  }
  if (pieces.empty() && !is_for_all) {
    throw ir::UserError(
        {"unsupported", "no kernel has a schedule called '" + name + "'",
         "--variant takes checked, cpu, gpu, nvidia, or a name that --remarks shows"});
  }
  std::string text;
  for (std::string macro : variants::macros_of(built, target.device, can_fault))
    text += "#define " + macro.replace(macro.find('='), 1, " ") + "\n";
  text += "\n";
  for (const auto& [number, piece] : pieces) text += piece;
  // What only unused code used goes in the next round.
  while (true) {
    std::string shorter = without_spare_lines(text, target.triple);
    if (shorter == text) return text;
    text = std::move(shorter);
  }
}

}  // namespace clkc::driver
