#include "frontend/holders.hpp"

namespace clkc::frontend {
namespace {

bool is_lowered_as(const clang::ASTContext& ast, clang::QualType type, const ir::Type* lowered) {
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl())
    return record->getDefinition() == lowered->declaration;
  return lowered->declaration == nullptr && type->isRealFloatingType() == lowered->is_floating() &&
         std::cmp_equal(ast.getTypeSizeInChars(type).getQuantity(), lowered->size);
}

/// A pointer of another type is taken to lead to something else, unless either side is just bytes.
bool may_lead_into(const clang::ASTContext& ast, ir::Holder::Kind kind, clang::QualType element,
                   const ir::Type* pointee) {
  if (is_lowered_as(ast, element, pointee)) return true;
  const bool is_bytes = ast.getTypeSizeInChars(element).isOne();
  if (kind == ir::Holder::Kind::declared) return is_bytes || !pointee->is_record();
  if (kind == ir::Holder::Kind::library) return is_bytes && pointee->is_number();
  return pointee->is_void() || (pointee->is_integer() && pointee->size == 1);
}

}  // namespace

std::optional<ir::Holder> find_holder(const Context& context, const ir::Type* record,
                                      const ir::Type* pointee) {
  const auto* declaration = static_cast<const clang::CXXRecordDecl*>(record->declaration);
  auto* probe =
      dyn_cast_or_null<clang::FunctionTemplateDecl>(context.find("clk::detail::elements::probe"));
  if (declaration == nullptr || probe == nullptr || record->is_closure) return std::nullopt;
  const clang::FunctionDecl* instance =
      context.instantiate(probe, {clang::TemplateArgument(record_type(declaration))});
  if (instance == nullptr) return std::nullopt;
  const auto* found = dyn_cast_or_null<clang::ClassTemplateSpecializationDecl>(
      instance->getReturnType()->getPointeeType()->getAsCXXRecordDecl());
  if (found == nullptr) return std::nullopt;

  const clang::TemplateArgumentList& answer = found->getTemplateArgs();
  const auto kind = static_cast<ir::Holder::Kind>(answer[0].getAsIntegral().getExtValue());
  const clang::QualType element = answer[1].getAsType().getNonReferenceType()->getPointeeType();
  if (!may_lead_into(context.ast, kind, element, pointee)) return std::nullopt;
  const bool starts_span = answer[2].getAsIntegral().getBoolValue();
  return ir::Holder{.kind = kind,
                    .starts_span = starts_span || plain_name(declaration) == "std::mdspan",
                    .may_own = kind == ir::Holder::Kind::library
                                   ? starts_span
                                   : !declaration->hasTrivialCopyConstructor()};
}

}  // namespace clkc::frontend
