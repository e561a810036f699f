#include "stubs/known_arrays.hpp"

#include <llvm/Support/xxhash.h>

#include "frontend/lower/named_effects.hpp"
#include "ir/member_arrays.hpp"

namespace clkc::stubs {
namespace {

/// The name that the front end gives a string literal.
constexpr std::string_view text_name = "text";

/// Null for a constant that is only read, which a lambda has not captured.
const clang::VarDecl* named_by(const clang::Expr* node) {
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(node))
    return name->isNonOdrUse() == 0 ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
  const auto* member = dyn_cast<clang::MemberExpr>(node);
  return member != nullptr && member->isNonOdrUse() == 0
             ? dyn_cast<clang::VarDecl>(member->getMemberDecl())
             : nullptr;
}

/// The array of which the node reads or changes one element, so that no pointer comes of it.
const clang::Expr* only_indexed_by(const clang::Expr* node) {
  const auto* read = dyn_cast<clang::ImplicitCastExpr>(node);
  const clang::Expr* part = read != nullptr && read->getCastKind() == clang::CK_LValueToRValue
                                ? read->getSubExpr()
                                : frontend::changed_by(node);
  while (part != nullptr) {
    part = part->IgnoreParenImpCasts();
    const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(part);
    const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(part);
    if (subscript == nullptr && (call == nullptr || call->getOperator() != clang::OO_Subscript))
      break;
    part = subscript != nullptr ? subscript->getBase() : call->getArg(0);
  }
  return part;
}

}  // namespace

bool can_bind(const clang::Expr* node) {
  if (node->refersToBitField() || isa<clang::InitListExpr>(node)) return false;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) return name->isNonOdrUse() == 0;
  const auto* member = dyn_cast<clang::MemberExpr>(node);
  const auto* field =
      member != nullptr ? dyn_cast<clang::FieldDecl>(member->getMemberDecl()) : nullptr;
  return member == nullptr || (field != nullptr && !field->hasAttr<clang::PackedAttr>() &&
                               !field->getParent()->hasAttr<clang::PackedAttr>());
}

void KnownArrays::want(const ir::Variable& extent) {
  if (ir::is_member_extent(extent)) return void(wanted_members_.insert(extent.name));
  if (extent.storage == ir::Variable::Storage::captured) return;
  wanted_.insert(extent.name);
  if (extent.name == text_name) text_sizes_.insert(extent.type->size);
}

void KnownArrays::add_local(const clang::VarDecl* array, clang::SourceLocation after,
                            bool can_insert) {
  const std::string name = array->getNameAsString();
  if (!wanted_.contains(name) || !array->hasLocalStorage()) return;
  can_insert &= rewriter_.can_edit(after) && !array->getType()->isReferenceType();
  (can_insert ? locals_ : missed_locals_).insert(name);
  if (can_insert && edited_.emplace(after, name).second) {
    rewriter_.insert_after(
        after, " [[maybe_unused]] ::clk::detail::checks::known_array clk_known_" +
                   std::to_string(array->getLocation().getRawEncoding()) + "(" + name + ");");
  }
}

void KnownArrays::add_table(const clang::Expr* array, const clang::Stmt* parent) {
  std::string name;
  if (const auto* text = dyn_cast<clang::StringLiteral>(array)) {
    // One that initialises an array, has a suffix or may be a format must stay a literal.
    if (!llvm::isa_and_nonnull<clang::ImplicitCastExpr>(parent) || kept_literals_.contains(text) ||
        !text_sizes_.contains(text->getByteLength() + text->getCharByteWidth()) ||
        text->getBytes().contains('%'))
      return;
  } else {
    const clang::VarDecl* variable = named_by(array);
    if (variable == nullptr || variable->hasLocalStorage()) return;
    name = variable->getNameAsString();
    if (!wanted_.contains(name)) return;
  }
  const clang::SourceLocation first = array->getBeginLoc();
  const clang::SourceLocation last = array->getEndLoc();
  if (!rewriter_.can_edit(first) || !rewriter_.can_edit(last) || !edited_.emplace(last, "").second)
    return;
  tables_.insert(name);
  rewriter_.surround(first, last, "::clk::detail::checks::table(",
                     ", " + std::to_string(llvm::xxh3_64bits(name)) + "ULL)");
}

void KnownArrays::add_member(const clang::Expr* array) {
  if (only_indexed_.contains(array)) return;
  const clang::Expr* access = array;
  const auto* name = dyn_cast<clang::DeclRefExpr>(array);
  if (const auto* binding =
          name != nullptr ? dyn_cast<clang::BindingDecl>(name->getDecl()) : nullptr)
    access = binding->getBinding();
  const auto* member = dyn_cast_or_null<clang::MemberExpr>(access);
  const clang::ValueDecl* field = member != nullptr ? member->getMemberDecl()
                                  : name != nullptr ? name->getDecl()
                                                    : nullptr;
  if (!llvm::isa_and_nonnull<clang::FieldDecl>(field) ||
      !wanted_members_.contains(field->getNameAsString()))
    return;
  const clang::SourceLocation first = array->getBeginLoc();
  const clang::SourceLocation last = array->getEndLoc();
  const bool can_edit = member != nullptr && can_bind(member) && first.isValid() &&
                        rewriter_.can_edit(first) && rewriter_.can_edit(last);
  members_.try_emplace(field->getNameAsString(), true).first->second &= can_edit;
  if (!can_edit || !edited_.emplace(last, "").second) return;
  rewriter_.surround(first, last, "::clk::detail::checks::member(",
                     ", " + std::to_string(llvm::xxh3_64bits(field->getName())) + "ULL)");
}

void KnownArrays::note(const clang::Expr* node) {
  if (const clang::Expr* array = wanted_members_.empty() ? nullptr : only_indexed_by(node))
    only_indexed_.insert(array);
  const auto* call = dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee != nullptr && (isa<clang::UserDefinedLiteral>(call) || callee->isVariadic() ||
                            callee->getBuiltinID() != 0)) {
    for (const clang::Expr* argument : call->arguments())
      kept_literals_.insert(argument->IgnoreParenImpCasts());
  }
  // Only a capture and a structured binding copy a built-in array on its own.
  const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(node);
  const auto* name = copy != nullptr
                         ? dyn_cast<clang::DeclRefExpr>(
                               copy->getCommonExpr()->getSourceExpr()->IgnoreParenImpCasts())
                         : nullptr;
  if (name != nullptr) copied_.insert(name->getDecl()->getNameAsString());
}

bool KnownArrays::is_local(const ir::Variable& extent) const {
  if (extent.name == text_name && !extent.is_automatic()) return false;  // it may be a literal
  return extent.storage != ir::Variable::Storage::captured && !ir::is_member_extent(extent) &&
         locals_.contains(extent.name) && !missed_locals_.contains(extent.name);
}

std::uint64_t KnownArrays::key_of(const ir::Variable& extent) const {
  if (ir::is_member_extent(extent)) {
    const auto seen = members_.find(extent.name);
    return seen != members_.end() && seen->second ? llvm::xxh3_64bits(extent.name) : 0;
  }
  const bool is_static =
      !extent.is_automatic() && extent.storage != ir::Variable::Storage::captured;
  return is_static && tables_.contains(extent.name) && !missed_locals_.contains(extent.name)
             ? llvm::xxh3_64bits(extent.name)
             : 0;
}

bool KnownArrays::may_be_copied(const ir::Variable& extent) const {
  if (ir::is_member_extent(extent)) return false;
  return extent.storage == ir::Variable::Storage::captured || !extent.type->is_array() ||
         copied_.contains(extent.name);
}

}  // namespace clkc::stubs
