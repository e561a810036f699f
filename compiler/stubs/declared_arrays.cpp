#include "stubs/declared_arrays.hpp"

#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/Support/FormatVariadic.h>

namespace clkc::stubs {
namespace {

bool holds_array(clang::QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  if (record == nullptr) return type->isArrayType();
  return llvm::any_of(record->fields(),
                      [](const clang::FieldDecl* field) { return holds_array(field->getType()); });
}

/// Whether a jump from outside could land in it.
bool has_entry(const clang::Stmt* node, bool counts_cases = true) {
  if (node == nullptr) return false;
  if (isa<clang::LabelStmt>(node) || (counts_cases && isa<clang::SwitchCase>(node))) return true;
  return llvm::any_of(node->children(), [&](const clang::Stmt* child) {
    return has_entry(child, counts_cases && !isa<clang::SwitchStmt>(node));
  });
}

class ArrayAnnouncer : public clang::RecursiveASTVisitor<ArrayAnnouncer> {
 public:
  explicit ArrayAnnouncer(Rewriter& rewriter) : rewriter_(rewriter) {}

  static bool shouldVisitTemplateInstantiations() { return true; }

  bool TraverseDecl(clang::Decl* declaration) {
    const bool is_foreign = declaration != nullptr &&
                            !isa<clang::TranslationUnitDecl>(declaration) &&
                            !rewriter_.can_edit(declaration->getLocation());
    return is_foreign || RecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitCompoundStmt(const clang::CompoundStmt* block) {
    for (const auto* each = block->body_begin(); each != block->body_end(); ++each) {
      const auto* declarations = dyn_cast<clang::DeclStmt>(*each);
      if (declarations == nullptr || !rewriter_.can_edit(declarations->getEndLoc())) continue;
      const auto scope = llvm::make_range(each, block->body_end());
      for (const clang::Decl* declaration : declarations->decls()) {
        const auto* variable = dyn_cast<clang::VarDecl>(declaration);
        if (variable != nullptr && variable->hasLocalStorage() &&
            variable->getIdentifier() != nullptr &&
            variable->getStorageClass() != clang::SC_Register && holds_array(variable->getType()) &&
            llvm::any_of(scope, [&](const clang::Stmt* node) { return launches(node); }) &&
            llvm::none_of(scope, [](const clang::Stmt* node) { return has_entry(node); }))
          announce(variable, declarations->getEndLoc());
      }
    }
    return true;
  }

  [[nodiscard]] bool has_edited() const { return !edited_.empty(); }

 private:
  void announce(const clang::VarDecl* variable, clang::SourceLocation after) {
    if (!edited_.insert(variable->getLocation()).second) return;
    rewriter_.insert_after(after,
                           llvm::formatv(" const ::clk::detail::declared_array clk_declared_{0}("
                                         "__builtin_addressof({1}), sizeof {1});",
                                         edited_.size(), variable->getName()));
  }

  bool launches(const clang::Stmt* node) {
    if (node == nullptr) return false;
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const auto* made = dyn_cast<clang::CXXConstructExpr>(node);
    const clang::FunctionDecl* callee = call != nullptr   ? call->getDirectCallee()
                                        : made != nullptr ? made->getConstructor()
                                                          : nullptr;
    return (callee != nullptr && launches(callee)) ||
           llvm::any_of(node->children(), [&](const clang::Stmt* each) { return launches(each); });
  }

  bool launches(const clang::FunctionDecl* function) {
    const auto [known, is_new] = launching_.try_emplace(function->getCanonicalDecl(), false);
    if (!is_new) return known->second;
    const auto is_request = [](const clang::ParmVarDecl* parameter) {
      const clang::RecordDecl* record =
          parameter->getType().getNonReferenceType()->getAsRecordDecl();
      return record != nullptr && record->getIdentifier() != nullptr &&
             record->getName() == "launch_request";
    };
    return known->second =
               llvm::any_of(function->parameters(), is_request) || launches(function->getBody());
  }

  Rewriter& rewriter_;
  std::map<const clang::FunctionDecl*, bool> launching_;
  std::set<clang::SourceLocation> edited_;
};

}  // namespace

bool announce_local_arrays(const frontend::Context& context, Rewriter& rewriter) {
  ArrayAnnouncer announcer(rewriter);
  announcer.TraverseDecl(context.ast.getTranslationUnitDecl());
  return announcer.has_edited();
}

}  // namespace clkc::stubs
