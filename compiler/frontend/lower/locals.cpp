// Declarations inside functions.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/lower/function_lowering.hpp"
#include "frontend/lower/stand_ins.hpp"

namespace clkc::frontend {
namespace {

/// Whether the code names nothing that could differ from one call to the next.
bool names_only_constants(const clang::Stmt* node) {
  if (node == nullptr) return true;
  if (const auto* use = dyn_cast<clang::DeclRefExpr>(node)) {
    const auto* variable = dyn_cast<clang::VarDecl>(use->getDecl());
    if (variable == nullptr) return !isa<clang::BindingDecl>(use->getDecl());
    const clang::ASTContext& ast = variable->getASTContext();
    // A policy is passed as an object of an empty class.
    const clang::CXXRecordDecl* record = use->getType()->getAsCXXRecordDecl();
    return (variable->hasGlobalStorage() && variable->getType().isConstant(ast)) ||
           variable->isUsableInConstantExpressions(ast) || (record != nullptr && record->isEmpty());
  }
  return !isa<clang::CXXThisExpr>(node) && llvm::all_of(node->children(), names_only_constants);
}

}  // namespace

/// Boost.Math keeps numbers such as `log(max())` in static constants, which a device has no first
/// call to initialise. They have no effects and their addresses do not matter.
bool FunctionLowering::can_recompute(const clang::VarDecl* variable) const {
  return variable->isStaticLocal() && variable->getType().isConstant(context_.ast) &&
         context_.ast.getBaseElementType(variable->getType())->isArithmeticType() &&
         variable->hasInit() && !declaration_->getReturnType()->isReferenceType() &&
         !declaration_->getReturnType()->isPointerType() &&
         is_of_boost_math(function_.display_name) && variable->evaluateValue() == nullptr &&
         names_only_constants(variable->getInit());
}

void FunctionLowering::declaration(const clang::Decl* node) {
  const auto* variable = dyn_cast<clang::VarDecl>(node);
  if (variable == nullptr || variable->hasExternalStorage()) return;
  here_ = variable->getLocation();
  if (can_recompute(variable)) return local_variable(variable);
  if (variable->isStaticLocal()) {
    // Its initialiser could have effects, so it is judged even if nothing uses it.
    if (program_.group_variable(variable) == nullptr &&
        !program_.constants.is_constant_local(variable)) {
      program_.constants.global(variable, here_);
    }
    return;
  }
  if (!program_.constants.is_constant_local(variable)) local_variable(variable);
  bind_parts(variable);
}

void FunctionLowering::bind_parts(const clang::VarDecl* variable) {
  const auto* decomposition = dyn_cast<clang::DecompositionDecl>(variable);
  if (decomposition == nullptr) return;
  for (const clang::BindingDecl* binding : decomposition->flat_bindings()) {
    if (const clang::VarDecl* holder = binding->getHoldingVar()) declaration(holder);
  }
}

void FunctionLowering::local_variable(const clang::VarDecl* variable) {
  const clang::QualType type = variable->getType();
  if (variable->hasAttr<clang::CleanupAttr>()) context_.unsupported(here_, "the cleanup attribute");
  const llvm::SaveAndRestore declaring(being_declared_, variable);
  const bool is_result = result_ != nullptr && variable->isNRVOVariable() &&
                         context_.ast.getLangOpts().ElideConstructors;
  Value storage = result_;
  if (!is_result) {
    const bool is_hidden = variable->isImplicit() || variable->getName().empty();
    ir::Variable* local = context_.module.add(
        ir::Variable{.name = variable->getName().empty()
                                 ? "parts"
                                 : variable->getName().rtrim(is_hidden ? "0123456789" : "").str(),
                     .type = types_.lower_value(type, here_),
                     .align = variable->getMaxAlignment() / 8,
                     .temporary = is_hidden || types_.lower(type)->is_closure ||
                                  context_.locate(here_).in_library,
                     .is_reference = type->isReferenceType()});
    emit(ir::declare(local, nullptr, {}));
    storage = build_.variable(local);
  }
  places_[variable] = type->isReferenceType() ? build_.deref(storage) : storage;
  if (Node initializer = variable->getInit()) {
    full_expression([&]() -> Value {
      if (type->isReferenceType()) {
        store(storage, address(initializer));
      } else {
        initialize(storage, initializer);
      }
      return nullptr;
    });
  }
  const llvm::SaveAndRestore unconditional(expression_block_, block_);
  if (!type->isReferenceType()) destroy_later(cleanups_, storage, type);
}

}  // namespace clkc::frontend
