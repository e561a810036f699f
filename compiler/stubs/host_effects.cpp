#include "stubs/host_effects.hpp"

#include <clang/Basic/Builtins.h>

#include "frontend/context.hpp"

namespace clkc::stubs {
namespace {

bool is_member_of_buffer(const clang::FunctionDecl* function) {
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(function);
  return method != nullptr && method->getParent()->getIdentifier() != nullptr &&
         method->getParent()->getName() == "buffer" &&
         frontend::plain_name(method->getParent()) == "clk::buffer";
}

/// What an assignment, an increment or a decrement stores to; else null.
const clang::Expr* stored_to_by(const clang::Stmt* node) {
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(node))
    return binary->isAssignmentOp() ? binary->getLHS() : nullptr;
  const auto* unary = dyn_cast<clang::UnaryOperator>(node);
  return unary != nullptr && unary->isIncrementDecrementOp() ? unary->getSubExpr() : nullptr;
}

/// Where the library says that it cannot get, as in `vector::size`, no valid object leads.
bool may_end_program(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || !callee->isNoReturn()) return false;
  return callee->getBuiltinID() != clang::Builtin::BI__builtin_unreachable ||
         !callee->getASTContext().getSourceManager().isInSystemHeader(call->getExprLoc());
}

bool may_go_wrong(const clang::Stmt* node) {
  const auto is_other = [](const clang::Expr* pointer) {
    return !isa<clang::CXXThisExpr>(pointer->IgnoreParenCasts());
  };
  if (const auto* member = dyn_cast<clang::MemberExpr>(node))
    return member->isArrow() && is_other(member->getBase());
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(node))
    return unary->getOpcode() == clang::UO_Deref && is_other(unary->getSubExpr());
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(node))
    return llvm::is_contained(
        {clang::BO_Div, clang::BO_Rem, clang::BO_DivAssign, clang::BO_RemAssign},
        binary->getOpcode());
  const auto* call = dyn_cast<clang::CallExpr>(node);
  return (call != nullptr && may_end_program(call)) || as_buffer_subscript(node) != nullptr ||
         isa<clang::ArraySubscriptExpr, clang::CXXThrowExpr, clang::ForStmt, clang::WhileStmt,
             clang::DoStmt, clang::CXXForRangeStmt, clang::GotoStmt>(node);
}

/// Collects the variables that are used in any way but by their value, as a constant, or as the
/// target of a store.
void find_escaping(const clang::Stmt* node, std::set<const clang::ValueDecl*>& found) {
  if (node == nullptr) return;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) found.insert(name->getDecl());
  const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(node);
  const bool only_reads =
      conversion != nullptr && (conversion->getCastKind() == clang::CK_LValueToRValue ||
                                conversion->getType().isConstQualified());
  for (const clang::Stmt* child : node->children()) {
    if (!isa_and_nonnull<clang::DeclRefExpr>(child) || (!only_reads && child != stored_to_by(node)))
      find_escaping(child, found);
  }
}

}  // namespace

const clang::CXXOperatorCallExpr* as_buffer_subscript(const clang::Stmt* node) {
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(node);
  return call != nullptr && call->getOperator() == clang::OO_Subscript &&
                 is_member_of_buffer(call->getDirectCallee())
             ? call
             : nullptr;
}

HostEffects::HostEffects(const clang::FunctionDecl* function, const clang::Stmt* code)
    : function_(function) {
  visit(code);
}

void HostEffects::visit(const clang::Stmt* node) {
  if (node == nullptr || !is_known_) return;
  is_total_ &= !may_go_wrong(node);
  if (isa<clang::CXXThrowExpr>(node)) return;
  is_known_ = --budget_ > 0 &&
              !isa<clang::AsmStmt, clang::AtomicExpr, clang::CXXNewExpr, clang::CXXDeleteExpr,
                   clang::CXXBindTemporaryExpr, clang::CXXTryStmt, clang::CoroutineSuspendExpr,
                   clang::CXXInheritedCtorInitExpr, clang::VAArgExpr>(node);
  if (const clang::Expr* target = stored_to_by(node)) {
    note(writes_, target);
  } else if (const auto* conversion = dyn_cast<clang::CastExpr>(node)) {
    if (conversion->getCastKind() == clang::CK_LValueToRValue)
      note(reads_, conversion->getSubExpr());
  } else if (const auto* call = dyn_cast<clang::CallExpr>(node)) {
    if (call->getDirectCallee() != nullptr && call->getDirectCallee()->isNoReturn()) return;
    visit_call(call);
  } else if (const auto* made = dyn_cast<clang::CXXConstructExpr>(node)) {
    if (!made->getConstructor()->isTrivial()) {
      enter(made->getConstructor());
    } else if (made->getNumArgs() == 1) {
      note(reads_, made->getArg(0));
    }
  } else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(node)) {
    visit(argument->getExpr());
  } else if (const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(node)) {
    visit(member->getExpr());
  } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(node)) {
    for (const clang::Decl* each : declarations->decls()) {
      const auto* variable = dyn_cast<clang::VarDecl>(each);
      if (variable == nullptr || !variable->hasLocalStorage()) continue;
      declared_.insert(variable);
      is_known_ &= variable->getType().isDestructedType() == clang::QualType::DK_none;
    }
  }
  for (const clang::Stmt* child : node->children()) visit(child);
}

void HostEffects::visit_call(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  if (callee == nullptr || (method != nullptr && method->isVirtual())) {
    is_known_ = false;
  } else if (method != nullptr && method->isTrivial() && isa<clang::CXXOperatorCallExpr>(call)) {
    note(writes_, call->getArg(0));
    note(reads_, call->getArg(1));
  } else {
    enter(callee);
  }
}

void HostEffects::enter(const clang::FunctionDecl* callee) {
  if (!entered_.insert(callee).second) return;
  // Their bodies here are not the host's.
  if (is_member_of_buffer(callee)) {
    is_known_ &= llvm::is_contained({"operator[]", "size", "empty"}, callee->getNameAsString());
    return;
  }
  const clang::Builtin::Context& builtins = callee->getASTContext().BuiltinInfo;
  if (const unsigned id = callee->getBuiltinID();
      id != 0 && (builtins.isConst(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
                  builtins.isConstWithoutExceptions(id) ||
                  id == clang::Builtin::BI__builtin_is_constant_evaluated ||
                  id == clang::Builtin::BI__builtin_addressof)) {
    return;
  }
  const clang::FunctionDecl* definition = callee->getDefinition();
  if (definition == nullptr || definition->getBody() == nullptr) {
    is_known_ = false;
    return;
  }
  declared_.insert(definition->param_begin(), definition->param_end());
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition)) {
    for (const clang::CXXCtorInitializer* each : constructor->inits()) visit(each->getInit());
  }
  visit(definition->getBody());
}

void HostEffects::note(std::set<Place>& places, const clang::Expr* lvalue) {
  lvalue = lvalue->IgnoreParenNoopCasts(function_->getASTContext());
  const clang::QualType type = lvalue->getType();
  is_known_ &= !type.isVolatileQualified();
  const auto* name = dyn_cast<clang::DeclRefExpr>(lvalue);
  const auto* member = dyn_cast<clang::MemberExpr>(lvalue);
  const clang::ValueDecl* named = name != nullptr     ? name->getDecl()
                                  : member != nullptr ? member->getMemberDecl()
                                                      : nullptr;
  const auto* field = dyn_cast_or_null<clang::FieldDecl>(named);
  const bool is_plain =
      named != nullptr && !named->getType()->isReferenceType() &&
      (isa<clang::VarDecl>(named) || (field != nullptr && !field->getParent()->isUnion()));
  if (is_plain)
    return note(places, field != nullptr ? Place::Kind::field : Place::Kind::variable, named, type);
  note(places,
       as_buffer_subscript(lvalue) != nullptr ? Place::Kind::element : Place::Kind::indirect,
       nullptr, type);
}

void HostEffects::note(std::set<Place>& places, Place::Kind kind, const clang::ValueDecl* name,
                       clang::QualType type) {
  type = function_->getASTContext().getBaseElementType(type);
  name = name != nullptr ? cast<clang::ValueDecl>(name->getCanonicalDecl()) : nullptr;
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!places.insert({kind, name, aliasing_class(type)}).second || record == nullptr) return;
  for (const clang::CXXBaseSpecifier& base : record->bases())
    note(places, kind, name, base.getType());
  for (const clang::FieldDecl* field : record->fields())
    note(places, Place::Kind::field, field, field->getType());
}

const clang::Type* HostEffects::aliasing_class(clang::QualType type) const {
  const clang::ASTContext& ast = function_->getASTContext();
  if (type->isPointerType()) return ast.VoidPtrTy.getTypePtr();
  if (type->isIntegralOrEnumerationType() && !type->isBitIntType())
    type = ast.getIntTypeForBitwidth(static_cast<unsigned>(ast.getTypeSize(type)), 0);
  return type.getCanonicalType().getTypePtr();
}

bool HostEffects::can_be_pointed_to(const clang::ValueDecl* variable) const {
  if (variable->getType().isConstQualified()) return false;
  if (!cast<clang::VarDecl>(variable)->hasLocalStorage() || variable->getDeclContext() != function_)
    return true;
  if (!escaping_) find_escaping(function_->getBody(), escaping_.emplace());
  return escaping_->contains(variable);
}

bool HostEffects::may_overlap(const Place& a, const Place& b) const {
  using enum Place::Kind;
  if (a.type != b.type) return false;
  if (a.kind > b.kind) return may_overlap(b, a);
  if (b.kind <= field) return a.name == b.name;
  if (a.kind == variable) return b.kind == indirect && can_be_pointed_to(a.name);
  // A buffer holds only plain data.
  return a.kind != field || b.kind == indirect ||
         cast<clang::CXXRecordDecl>(a.name->getDeclContext())->hasTrivialDestructor();
}

bool HostEffects::leaves_alone(const HostEffects& other) const {
  const auto is_own = [](const HostEffects& code, const Place& place) {
    return place.kind == Place::Kind::variable && code.declares(place.name);
  };
  const auto is_changed = [&](const Place& read) {
    return !is_own(other, read) && llvm::any_of(writes_, [&](const Place& written) {
      return !is_own(*this, written) && may_overlap(read, written);
    });
  };
  return other.is_known_ && llvm::none_of(other.reads_, is_changed) &&
         llvm::all_of(other.writes_, [&](const Place& each) { return is_own(other, each); });
}

bool HostEffects::may_change(const clang::VarDecl* variable) const {
  const Place own{Place::Kind::variable, variable, aliasing_class(variable->getType())};
  return llvm::any_of(writes_, [&](const Place& written) { return may_overlap(own, written); });
}

}  // namespace clkc::stubs
