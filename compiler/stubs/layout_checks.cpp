#include "stubs/layout_checks.hpp"

#include "stubs/patterns.hpp"

namespace clkc::stubs {
namespace {

/// The compilers disagree on whether a class with only defaulted constructors is plain old data,
/// and so on whether a derived class may use its padding.
bool has_disputed_base(const clang::ASTContext& ast, const clang::CXXRecordDecl* record) {
  return llvm::any_of(record->bases(), [&](const clang::CXXBaseSpecifier& specifier) {
    const clang::CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl();
    if (base->field_empty() || !base->hasUserDeclaredConstructor() ||
        ast.getSourceManager().isInSystemHeader(base->getLocation()))
      return false;
    const clang::ASTRecordLayout& layout = ast.getASTRecordLayout(base);
    return layout.getDataSize() < layout.getSize() &&
           llvm::none_of(base->ctors(), [](const auto* each) { return each->isUserProvided(); });
  });
}

}  // namespace

bool is_plain_local_class(const clang::CXXRecordDecl* record) {
  return record->getTemplateInstantiationPattern() == nullptr &&
         !isa<clang::ClassTemplateSpecializationDecl>(record) &&
         record->isLocalClass() != nullptr && !record->isLocalClass()->isTemplateInstantiation() &&
         record->getIdentifier() != nullptr;
}

std::string LayoutChecks::condition(const ir::Type* type, const std::string& name) const {
  std::string text = "sizeof(" + name + ") == " + std::to_string(type->size) + " && alignof(" +
                     name + ") == " + std::to_string(type->align);
  for (const ir::Field& field : type->fields) {
    const clang::FieldDecl* member = types_.source_of(&field).member;
    if (member == nullptr || member->getName().empty() || field.is_reference ||
        field.type->is_empty)
      continue;
    text += " && __builtin_offsetof(" + name + ", " + member->getNameAsString() +
            ") == " + std::to_string(field.offset);
  }
  return text;
}

void LayoutChecks::check(const ir::Type* type) {
  const clang::CXXRecordDecl* record = type->is_record() ? types_.declaration_of(type) : nullptr;
  if (record == nullptr || type->is_empty || record->isLambda() || !checked_.insert(type).second ||
      frontend::plain_name(record).starts_with("clk::support::")) {
    return;
  }
  Pattern pattern(context_);
  const std::string name = pattern.type(record_type(record));
  if (pattern.is_exact()) {
    text_ += line_directive(context_.ast.getSourceManager(), record->getLocation()) +
             "template struct same_layout<" + name + ", " + condition(type, name) + ">;\n";
    return;
  }
  if (is_plain_local_class(record)) {
    sites_.add_member(
        record,
        R"(_Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Winvalid-offsetof\"") )"
        "[[maybe_unused]] static void clk_check_layout() { static_assert(" +
            condition(type, record->getNameAsString()) +
            R"(, "this compiler lays out the type differently from clkc, so it cannot cross to a kernel"); } _Pragma("GCC diagnostic pop"))");
  } else if (has_disputed_base(context_.ast, record)) {
    context_.refuse(
        record->getLocation(), "layout",
        "g++ and Clang may lay out this class differently, so it cannot cross to a kernel",
        "fill the padding at the end of its base with a member");
  }
}

void LayoutChecks::check_deeply(const ir::Type* type) {
  while (type->is_array()) type = type->element;
  if (!checked_deeply_.insert(type).second) return;
  check(type);
  for (const ir::Field& field : type->fields) check_deeply(field.type);
}

}  // namespace clkc::stubs
