#include "stubs/access_forms.hpp"

namespace clkc::stubs {
namespace {

/// Whether it may read an element and give some other value.
bool is_adapted_iterator(clang::QualType type) {
  const std::string name = class_name(type);
  return (name.starts_with("std::ranges::") && name.ends_with("_view::_Iterator")) ||
         llvm::is_contained(
             {"std::reverse_iterator", "std::move_iterator", "std::counted_iterator"}, name);
}

}  // namespace

const clang::Expr* as_written(const clang::Expr* node) {
  return node->IgnoreUnlessSpelledInSource()->IgnoreParens();
}

std::string class_name(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr ? frontend::plain_name(record) : "";
}

bool is_container(clang::QualType type) {
  return llvm::is_contained(
      {"std::vector", "std::span", "std::array", "std::basic_string", "std::basic_string_view"},
      class_name(type));
}

bool is_array(clang::QualType type) {
  return type->isConstantArrayType() || class_name(type) == "std::array";
}

const clang::CXXOperatorCallExpr* as_operator(const clang::Expr* node,
                                              clang::OverloadedOperatorKind kind) {
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(node);
  return call != nullptr && call->getOperator() == kind ? call : nullptr;
}

bool is_adaptor(clang::QualType type) {
  const std::string name = class_name(type);
  return name.starts_with("std::ranges::") && name.ends_with("_view");
}

bool is_view(clang::QualType type) {
  return llvm::is_contained({"std::span", "std::ranges::subrange"}, class_name(type)) ||
         is_adaptor(type);
}

bool is_iterator(clang::QualType type) {
  return type->isObjectPointerType() || type->isArrayType() || is_adapted_iterator(type) ||
         llvm::StringRef(class_name(type)).ends_with("iterator");
}

const clang::Expr* followed_by(const clang::Expr* node) {
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(node))
    return unary->getOpcode() == clang::UO_Deref ? unary->getSubExpr() : nullptr;
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(node))
    return subscript->getBase();
  if (const auto* member = dyn_cast<clang::MemberExpr>(node)) {
    if (!member->isArrow() || member->isImplicitAccess()) return nullptr;
    const auto* arrow = as_operator(member->getBase()->IgnoreImpCasts(), clang::OO_Arrow);
    return arrow != nullptr ? arrow->getArg(0) : member->getBase();
  }
  const auto* call = as_operator(node, clang::OO_Subscript);
  if (call == nullptr) call = as_operator(node, clang::OO_Star);
  if (call == nullptr) return nullptr;
  const clang::QualType type = call->getArg(0)->getType();
  const bool follows = call->isLValue() ? is_iterator(type) : is_adapted_iterator(type);
  return follows ? call->getArg(0) : nullptr;
}

const clang::Expr* object_around(const clang::Expr* part) {
  part = as_written(part);
  const auto* member = dyn_cast<clang::MemberExpr>(part);
  return member != nullptr && !member->isArrow() ? object_around(member->getBase()) : part;
}

}  // namespace clkc::stubs
