#include "frontend/lower/named_effects.hpp"

namespace clkc::frontend {
namespace {

using Path = std::vector<const clang::ValueDecl*>;

Path joined(Path start, llvm::ArrayRef<const clang::ValueDecl*> rest) {
  if (!start.empty()) llvm::append_range(start, rest);
  return start;
}

/// Whether one is the other or a part of it.
bool share_memory(const Path& a, const Path& b) {
  const auto [in_a, in_b] = std::ranges::mismatch(a, b);
  if (a.empty() || b.empty() || (in_a != a.end() && in_b != b.end())) return false;
  return std::count(in_a, a.end(), nullptr) + std::count(in_b, b.end(), nullptr) == 0;
}

}  // namespace

const clang::Expr* changed_by(const clang::Stmt* node) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(node))
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto* unary = dyn_cast<clang::UnaryOperator>(node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

NamedEffects::Name NamedEffects::pointee_of(const clang::Expr* pointer) {
  pointer = pointer->IgnoreParenImpCasts();
  if (pointer->getType()->isArrayType()) return name_of(pointer);
  const auto* address = dyn_cast<clang::UnaryOperator>(pointer);
  if (address != nullptr && address->getOpcode() == clang::UO_AddrOf)
    return name_of(address->getSubExpr());
  return joined(name_of(pointer), Path{nullptr});
}

NamedEffects::Name NamedEffects::name_of(const clang::Expr* place) {
  place = place->IgnoreParenImpCasts();
  if (const auto* indexed = dyn_cast<clang::PackIndexingExpr>(place))
    return name_of(indexed->getSelectedExpr());
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(place))
    return isa<clang::VarDecl, clang::BindingDecl>(name->getDecl()) ? Name{name->getDecl()}
                                                                    : Name();
  if (const auto* member = dyn_cast<clang::MemberExpr>(place)) {
    const clang::Expr* whole = member->getBase();
    if (isa<clang::CXXThisExpr>(whole->IgnoreParenImpCasts())) return {member->getMemberDecl()};
    return joined(member->isArrow() ? pointee_of(whole) : name_of(whole), member->getMemberDecl());
  }
  if (const auto* pair = dyn_cast<clang::BinaryOperator>(place);
      pair != nullptr && pair->isCommaOp())
    return name_of(pair->getRHS());
  if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(place))
    return pointee_of(element->getBase());
  if (const auto* element = dyn_cast<clang::CXXOperatorCallExpr>(place))
    return element->isGLValue() ? name_of(element->getArg(0)) : Name();
  const auto* unary = dyn_cast<clang::UnaryOperator>(place);
  return unary != nullptr && unary->getOpcode() == clang::UO_Deref ? pointee_of(unary->getSubExpr())
                                                                   : Name();
}

const NamedEffects::Names& NamedEffects::of_body(const clang::FunctionDecl* function) {
  const auto [entry, is_new] = bodies_.try_emplace(function);
  if (is_new) {
    Names names;
    add(function->getBody(), names);
    entry->second = std::move(names);
  }
  return entry->second;
}

void NamedEffects::add_call(const clang::CallExpr* call, Names& names) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || !callee->hasBody(callee)) return;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  const bool has_object = method != nullptr && method->isImplicitObjectMemberFunction();
  const unsigned skipped = has_object && isa<clang::CXXOperatorCallExpr>(call) ? 1 : 0;
  const auto* member_call = dyn_cast<clang::CXXMemberCallExpr>(call);
  const clang::Expr* object = skipped != 0             ? call->getArg(0)
                              : member_call != nullptr ? member_call->getImplicitObjectArgument()
                                                       : nullptr;
  const auto in_caller = [&](const Name& name) -> Name {
    if (name.empty()) return name;
    if (isa<clang::FieldDecl>(name.front())) {
      if (object == nullptr || method->getParent()->isLambda() ||
          isa<clang::CXXThisExpr>(object->IgnoreParenImpCasts()))
        return name;
      return joined(object->getType()->isPointerType() ? pointee_of(object) : name_of(object),
                    name);
    }
    if (name.front()->getDeclContext() != callee) return name;  // a lambda has captured it
    const auto* parameter = dyn_cast<clang::ParmVarDecl>(name.front());
    if (parameter == nullptr || parameter->getFunctionScopeIndex() + skipped >= call->getNumArgs())
      return {};
    const clang::Expr* argument = call->getArg(parameter->getFunctionScopeIndex() + skipped);
    const llvm::ArrayRef rest = llvm::ArrayRef(name).drop_front();
    if (parameter->getType()->isReferenceType()) return joined(name_of(argument), rest);
    return !rest.empty() && rest.front() == nullptr
               ? joined(pointee_of(argument), rest.drop_front())
               : Name();
  };
  const Names& inside = of_body(callee);
  for (const Name& name : inside.changed) names.changed.insert(in_caller(name));
  for (const Name& name : inside.used) names.used.insert(in_caller(name));
}

void NamedEffects::add(const clang::Stmt* node, Names& names) {
  if (node == nullptr || isa<clang::UnaryExprOrTypeTraitExpr, clang::LambdaExpr>(node)) return;
  const auto* read = dyn_cast<clang::ImplicitCastExpr>(node);
  if (const clang::Expr* target = changed_by(node)) {
    names.changed.insert(name_of(target));
    names.used.insert(name_of(target));
  } else if (read != nullptr && read->getCastKind() == clang::CK_LValueToRValue) {
    names.used.insert(name_of(read->getSubExpr()));
  } else if (const auto* call = dyn_cast<clang::CallExpr>(node)) {
    add_call(call, names);
  }
  for (const clang::Stmt* child : node->children()) add(child, names);
}

bool NamedEffects::conflict(const clang::Expr* left, const clang::Expr* right) {
  Names first;
  Names second;
  add(left, first);
  add(right, second);
  if (left->isGLValue()) first.used.insert(name_of(left));
  const auto changes = [](const Names& one, const Names& other) {
    return llvm::any_of(one.changed, [&](const Name& name) {
      return llvm::any_of(other.used, [&](const Name& used) { return share_memory(name, used); });
    });
  };
  return changes(first, second) || changes(second, first);
}

}  // namespace clkc::frontend
