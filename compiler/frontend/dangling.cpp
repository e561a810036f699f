#include "frontend/dangling.hpp"

#include <llvm/Support/SaveAndRestore.h>

namespace clkc::frontend {
namespace {

using Expression = const clang::Expr*;

bool is_class(clang::QualType type, llvm::StringRef name, llvm::StringRef qualified) {
  const clang::CXXRecordDecl* record = type.getNonReferenceType()->getAsCXXRecordDecl();
  return record != nullptr && record->getIdentifier() != nullptr && record->getName() == name &&
         plain_name(record) == qualified;
}

bool is_buffer(clang::QualType type) { return is_class(type, "buffer", "clk::buffer"); }
bool is_span(clang::QualType type) { return is_class(type, "span", "std::span"); }

bool is_borrower(clang::QualType type) {
  return type->isPointerType() || is_span(type) || (type->isReferenceType() && !is_buffer(type));
}

/// Calls `visit` for the statement and its parts, outside lambdas.
void for_each_part(const clang::Stmt* node, llvm::function_ref<void(const clang::Stmt*)> visit) {
  if (node == nullptr || isa<clang::LambdaExpr>(node)) return;
  visit(node);
  for (const clang::Stmt* child : node->children()) for_each_part(child, visit);
}

/// The object of a member function's call, or null.
Expression object_of(const clang::CallExpr* call) {
  if (const auto* member = dyn_cast<clang::CXXMemberCallExpr>(call))
    return member->getImplicitObjectArgument();
  const bool is_member = llvm::isa_and_nonnull<clang::CXXMethodDecl>(call->getDirectCallee());
  return is_member && isa<clang::CXXOperatorCallExpr>(call) ? call->getArg(0) : nullptr;
}

class DanglingFinder {
 public:
  explicit DanglingFinder(const Context& context) : context_(context) {}

  void visit(const clang::FunctionDecl* function) {
    for_each_part(function->getBody(), [&](const clang::Stmt* node) {
      if (const auto* declarations = dyn_cast<clang::DeclStmt>(node)) {
        for (const clang::Decl* each : declarations->decls()) {
          if (const auto* variable = dyn_cast<clang::VarDecl>(each))
            check(variable->getType(), variable->getInit());
        }
      } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(node)) {
        check(function->getReturnType(), exit->getRetValue());
      } else if (const auto* plain = dyn_cast<clang::BinaryOperator>(node)) {
        if (plain->getOpcode() == clang::BO_Assign) check(plain->getType(), plain->getRHS());
      } else if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(node)) {
        if (call->getOperator() == clang::OO_Equal) check(call->getType(), call->getArg(1));
      }
    });
  }

  std::vector<ir::Diagnostic> found;

 private:
  void check(clang::QualType keeper, Expression value) {
    if (value == nullptr || !is_borrower(keeper) ||
        is_class(keeper, "held_span", "clk::detail::held_span"))
      return;
    if (Expression owner = dying_owner(value, keeper->isReferenceType() && !is_span(keeper))) {
      found.push_back({"dangling",
                       "this temporary buffer is destroyed at the end of the statement, while a "
                       "pointer, reference or span into it is kept",
                       "give the buffer a name, so that it lives as long as they do",
                       context_.locate(owner->getExprLoc())});
    }
  }

  /// The temporary that is the only handle to the memory that `node` leads into, or that it is if
  /// it `is_element`.
  Expression dying_owner(Expression node, bool is_element) {
    // A temporary that a reference binds is a copy, and no element.
    if (is_element && isa<clang::MaterializeTemporaryExpr>(node->IgnoreParens())) return nullptr;
    if (const auto* full = dyn_cast<clang::FullExpr>(node))
      return dying_owner(full->getSubExpr(), is_element);
    node = node->IgnoreParenCasts();
    if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(node)) node = bound->getSubExpr();
    if (is_buffer(node->getType()) && node->isPRValue() && is_new_buffer(node)) return node;
    if (const auto* unary = dyn_cast<clang::UnaryOperator>(node))
      return unary->getOpcode() == clang::UO_AddrOf ? dying_owner(unary->getSubExpr(), true)
                                                    : nullptr;
    if (const auto* sum = dyn_cast<clang::BinaryOperator>(node))
      return sum->isAdditiveOp() ? dying_owner(sum->getLHS(), false) : nullptr;
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(node)) {
      return is_span(made->getType()) && made->getNumArgs() > 0
                 ? dying_owner(made->getArg(0), false)
                 : nullptr;
    }
    const auto* call = dyn_cast<clang::CallExpr>(node);
    Expression object = call != nullptr ? object_of(call) : nullptr;
    if (object == nullptr || call->isGLValue() != is_element) return nullptr;
    const clang::QualType whole = object->getType();
    const bool lends = is_buffer(whole) || is_span(whole) ||
                       is_class(whole, "held_span", "clk::detail::held_span");
    return lends && call->getDirectCallee()->getNameAsString() != "native"
               ? dying_owner(object, false)
               : nullptr;
  }

  /// Whether a prvalue is sure to be the only handle to its elements.
  bool is_new_buffer(Expression node) {
    node = node->IgnoreParenCasts();
    if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(node))
      return is_new_buffer(bound->getSubExpr());
    if (const auto* made = dyn_cast<clang::CXXConstructExpr>(node)) {
      return made->getNumArgs() > 0 &&
             (!is_buffer(made->getArg(0)->getType()) || is_new_buffer(made->getArg(0)));
    }
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) return is_unshared(name);
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
    if (callee == nullptr || !call->isPRValue()) return false;
    if (!context_.locate(callee->getLocation()).in_library) return returns_new_buffer(callee);
    const std::string name = plain_name(callee);
    return name == "clk::buffer::clone" ||
           (name.starts_with("clk::") && name.ends_with("operator|"));
  }

  bool returns_new_buffer(const clang::FunctionDecl* function) {
    if (!function->hasBody(function)) return false;
    if (const auto [known, is_new] = makers_.try_emplace(function, false); !is_new)
      return known->second;
    const llvm::SaveAndRestore inside(maker_, function);
    bool all_are_new = true;
    for_each_part(function->getBody(), [&](const clang::Stmt* node) {
      if (const auto* exit = dyn_cast<clang::ReturnStmt>(node))
        all_are_new = all_are_new && is_new_buffer(exit->getRetValue());
    });
    return makers_[function] = all_are_new;
  }

  /// Whether it names a new local buffer that its function only returns, or uses the elements of.
  bool is_unshared(const clang::DeclRefExpr* name) {
    const auto* variable = dyn_cast<clang::VarDecl>(name->getDecl());
    if (maker_ == nullptr || variable == nullptr || !variable->isLocalVarDecl() ||
        !variable->hasLocalStorage() || variable->getType()->isReferenceType() ||
        !variable->hasInit() || name->refersToEnclosingVariableOrCapture() ||
        !is_new_buffer(variable->getInit()))
      return false;
    const auto names_it = [&](Expression node) {
      const auto* other = dyn_cast<clang::DeclRefExpr>(node->IgnoreUnlessSpelledInSource());
      return other != nullptr && other->getDecl() == variable;
    };
    int other_uses = 0;
    for_each_part(maker_->getBody(), [&](const clang::Stmt* node) {
      const auto* call = dyn_cast<clang::CallExpr>(node);
      const auto* exit = dyn_cast<clang::ReturnStmt>(node);
      if (isa<clang::DeclRefExpr>(node) && names_it(cast<clang::Expr>(node))) ++other_uses;
      if (exit != nullptr && names_it(exit->getRetValue())) --other_uses;
      if (call != nullptr && object_of(call) != nullptr && names_it(object_of(call)) &&
          !is_buffer(call->getType()) && call->getDirectCallee()->getNameAsString() != "swap")
        --other_uses;
    });
    return other_uses == 0;
  }

  const Context& context_;
  llvm::DenseMap<const clang::FunctionDecl*, bool> makers_;
  const clang::FunctionDecl* maker_ = nullptr;  // whose returns are being looked at
};

}  // namespace

std::vector<ir::Diagnostic> find_dangling_uses(
    const Context& context, llvm::ArrayRef<const clang::FunctionDecl*> functions) {
  DanglingFinder finder(context);
  for (const clang::FunctionDecl* function : functions) finder.visit(function);
  return std::move(finder.found);
}

}  // namespace clkc::frontend
