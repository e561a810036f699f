#include "stubs/patterns.hpp"

#include "opencl/print/text.hpp"

namespace clkc::stubs {
namespace {

/// A name in an anonymous namespace is reached through the one around it, unless that has it too.
bool is_hidden(const clang::NamedDecl* declaration) {
  const clang::DeclContext* scope = declaration->getDeclContext()->getRedeclContext();
  while (const auto* space = dyn_cast<clang::NamespaceDecl>(scope)) {
    if (!space->isAnonymousNamespace()) break;
    scope = space->getParent()->getRedeclContext();
    if (!scope->lookup(declaration->getDeclName()).empty()) return true;
  }
  return false;
}

/// A literal that gives the value when cast to its type; nothing if it is not a finite number.
std::optional<std::string> number_text(const clang::APValue& value) {
  if (value.isInt()) {
    const bool is_small = !value.getInt().isNegative() && value.getInt().getActiveBits() <= 31;
    return llvm::utostr(value.getInt().extOrTrunc(64).getZExtValue()) + (is_small ? "" : "ULL");
  }
  if (!value.isFloat() || !value.getFloat().isFinite()) return std::nullopt;
  std::array<char, 64> digits{};
  value.getFloat().convertToHexString(digits.data(), 0, false,
                                      llvm::RoundingMode::NearestTiesToEven);
  return digits.data() + std::string("L");
}

}  // namespace

std::string Pattern::wildcard(const char* kind) {
  const std::string name = "Any" + std::to_string(parameters_.size());
  parameters_.push_back(kind + (" " + name));
  return name;
}

std::string Pattern::header() const {
  return "template <" + opencl::joined(parameters_) + ">" +
         (constraints_.empty() ? "" : " requires " + opencl::joined(constraints_, " && "));
}

std::optional<std::string> Pattern::exact_type(clang::QualType type) const {
  Pattern probe(context_);
  const std::string text = probe.type(type);
  return probe.is_exact() ? std::optional(text) : std::nullopt;
}

std::optional<std::string> Pattern::qualified_name(const clang::NamedDecl* declaration) const {
  if (declaration->getIdentifier() == nullptr || is_hidden(declaration)) return std::nullopt;
  const clang::DeclContext* scope = declaration->getDeclContext()->getRedeclContext();
  while (scope->isNamespace() && cast<clang::NamespaceDecl>(scope)->isAnonymousNamespace())
    scope = scope->getParent()->getRedeclContext();
  std::optional<std::string> outer;
  if (scope->isTranslationUnit()) outer = "";
  if (const auto* space = dyn_cast<clang::NamespaceDecl>(scope)) outer = qualified_name(space);
  if (const auto* record = dyn_cast<clang::RecordDecl>(scope)) {
    outer = exact_type(record_type(record));
    if (outer) outer = outer->substr(outer->find("::"));  // without `struct`
  }
  return outer ? std::optional(*outer + "::" + declaration->getNameAsString()) : std::nullopt;
}

std::string Pattern::type(clang::QualType type) {
  type = type.getCanonicalType();
  if (const clang::ArrayType* array = context_.ast.getAsArrayType(type)) {
    const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
    return "spelled<" + this->type(array->getElementType()) + ">[" +
           (sized != nullptr ? std::to_string(sized->getZExtSize()) : "") + "]";
  }
  return unqualified(type.getTypePtr()) + (type.isConstQualified() ? " const" : "") +
         (type.isVolatileQualified() ? " volatile" : "");
}

std::string Pattern::function(const clang::FunctionProtoType* type) {
  const std::string result = this->type(type->getReturnType());
  std::vector<std::string> parameters;
  for (const clang::QualType parameter : type->param_types())
    parameters.push_back(this->type(parameter));
  if (type->isVariadic()) parameters.emplace_back("...");
  return "spelled<" + result + ">(" + opencl::joined(parameters) + ")" +
         (type->isConst() ? " const" : "") +
         (type->getRefQualifier() == clang::RQ_LValue   ? " &"
          : type->getRefQualifier() == clang::RQ_RValue ? " &&"
                                                        : "") +
         (type->isNothrow() ? " noexcept" : "");
}

std::string Pattern::unqualified(const clang::Type* type) {
  if (const clang::TagDecl* declaration = type->getAsTagDecl()) {
    if (!spelled_.contains(declaration)) spelled_[declaration] = tag(declaration);
    return spelled_[declaration];
  }
  if (const auto* prototype = dyn_cast<clang::FunctionProtoType>(type)) return function(prototype);
  if (const auto* member = dyn_cast<clang::MemberPointerType>(type)) {
    const std::string pointee = this->type(member->getPointeeType());
    return "spelled<" + pointee + "> spelled<" +
           this->type(record_type(member->getMostRecentCXXRecordDecl())) + ">::*";
  }
  if (type->isPointerType() || type->isReferenceType()) {
    return "spelled<" + this->type(type->getPointeeType()) +
           (type->isPointerType()           ? ">*"
            : type->isLValueReferenceType() ? ">&"
                                            : ">&&");
  }
  if (type->isNullPtrType()) return "decltype(nullptr)";
  if (type->isBuiltinType() || type->isComplexType())
    return clang::QualType(type, 0).getAsString(context_.ast.getPrintingPolicy());
  return wildcard("class");
}

std::string Pattern::site(const clang::CXXRecordDecl* record) {
  std::string text = "site<0x" + llvm::utohexstr(sites_->identify(record), true);
  for (const SiteArgument& each : sites_->arguments_of(record))
    text += ", " + each.kind + "<" + arguments(each.given) + ">";
  return text + ">";
}

std::string Pattern::marked(const clang::CXXRecordDecl* record) {
  if (!matchers_->names.contains(record)) {
    Pattern own(context_, sites_, matchers_);
    const std::string self = own.wildcard("class");
    const std::string marker = "marker<" + self + "*, " + own.site(record) + ">";
    const std::string& name = matchers_->names[record] =
        "is_class_" + std::to_string(matchers_->names.size());
    matchers_->text += "template <class, class>\nconstexpr bool " + name + " = false;\n" +
                       own.header() + "\nconstexpr bool " + name + "<" + self + ", " + marker +
                       "> = true;\n";
  }
  const std::string name = wildcard("class");
  constraints_.push_back(matchers_->names[record] + "<" + name + ", decltype(std::declval<" + name +
                         "&>().clk_site())>");
  return name;
}

std::string Pattern::tag(const clang::TagDecl* declaration) {
  const auto* record = dyn_cast<clang::CXXRecordDecl>(declaration);
  if (record != nullptr && record->isLambda()) {
    if (sites_ == nullptr) return wildcard("class");
    const std::string where = site(record);
    const std::string lambda = wildcard("class");
    return "closure<" + where + ", " + lambda + ", " + wildcard("class") + ">";
  }
  const clang::TypedefNameDecl* alias = declaration->getTypedefNameForAnonDecl();
  if (const auto name = qualified_name(
          alias != nullptr ? static_cast<const clang::NamedDecl*>(alias) : declaration)) {
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(declaration)) {
      return *name + "<" + arguments(instance->getTemplateArgs().asArray()) + ">";
    }
    // A function or a variable of the same name would hide it.
    const bool is_shared =
        alias == nullptr && llvm::any_of(declaration->getDeclContext()->getRedeclContext()->lookup(
                                             declaration->getDeclName()),
                                         llvm::IsaPred<clang::ValueDecl>);
    return is_shared ? declaration->getKindName().str() + " " + *name : *name;
  }
  if (record != nullptr && record->hasDefinition() && sites_ != nullptr)
    return marked(record->getDefinition());
  const std::string name = wildcard("class");
  constraints_.push_back((record != nullptr ? "std::is_class_v<" : "std::is_enum_v<") + name + ">");
  return name;
}

std::string Pattern::address(const clang::ValueDecl* declaration) {
  std::optional<std::string> name = qualified_name(declaration);
  const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
  if (!name) return wildcard("auto");
  if (function == nullptr) return "&" + *name;
  Pattern probe(context_);
  if (const clang::TemplateArgumentList* given = function->getTemplateSpecializationArgs())
    *name += "<" + probe.arguments(given->asArray()) + ">";
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  const std::string owner = method != nullptr && method->isInstance()
                                ? " spelled<" + probe.type(record_type(method->getParent())) + ">::"
                                : "";
  // The cast picks among overloads.
  const std::string text =
      "static_cast<spelled<" + probe.type(function->getType()) + ">" + owner + "*>(&" + *name + ")";
  return probe.is_exact() ? text : wildcard("auto");
}

std::string Pattern::argument(const clang::TemplateArgument& argument) {
  using Kind = clang::TemplateArgument;
  if (argument.getKind() == Kind::Type) return type(argument.getAsType());
  if (argument.getKind() == Kind::Pack) return arguments(argument.getPackAsArray());
  if (argument.getKind() == Kind::Template) {
    const auto name = qualified_name(argument.getAsTemplate().getAsTemplateDecl());
    return name ? *name : wildcard("template <class...> class");
  }
  const auto* object = argument.getKind() == Kind::Declaration
                           ? dyn_cast<clang::TemplateParamObjectDecl>(argument.getAsDecl())
                           : nullptr;
  if (argument.getKind() == Kind::Declaration && object == nullptr) {
    const std::string pointer = address(argument.getAsDecl());
    return argument.getParamTypeForDecl()->isReferenceType() && !pointer.starts_with("Any")
               ? "*" + pointer
               : pointer;
  }
  const auto value_type =
      exact_type(argument.getNonTypeTemplateArgumentType().getUnqualifiedType());
  if (!value_type) return wildcard("auto");
  if (object != nullptr) {
    // It may have no constructor to call, but all its members are public.
    const std::string name = wildcard("auto");
    constraints_.push_back("std::is_same_v<std::remove_cv_t<decltype(" + name + ")>, " +
                           *value_type + ">");
    require_value(name, object->getValue(), object->getType());
    return name;
  }
  const std::optional<std::string> value =
      argument.getKind() == Kind::NullPtr    ? "nullptr"
      : argument.getKind() == Kind::Integral ? number_text(clang::APValue(argument.getAsIntegral()))
                                             : number_text(argument.getAsStructuralValue());
  if (!value) return wildcard("auto");
  return *value_type == "int" && !value->ends_with('L')
             ? *value
             : "static_cast<" + *value_type + ">(" + *value + ")";
}

void Pattern::require_value(const std::string& object, const clang::APValue& value,
                            clang::QualType type) {
  if (const std::optional<std::string> number = number_text(value)) {
    constraints_.push_back("(" + object + " == static_cast<std::remove_cvref_t<decltype(" + object +
                           ")>>(" + *number + "))");
  } else if (value.isArray()) {
    for (unsigned i = 0; i < value.getArraySize(); ++i) {
      require_value(object + "[" + std::to_string(i) + "]",
                    i < value.getArrayInitializedElts() ? value.getArrayInitializedElt(i)
                                                        : value.getArrayFiller(),
                    context_.ast.getAsArrayType(type)->getElementType());
    }
  } else if (value.isStruct()) {
    const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
    for (const auto& [i, base] : llvm::enumerate(record->bases()))
      require_value(object, value.getStructBase(i), base.getType());
    for (const clang::FieldDecl* field : record->fields()) {
      if (field->getName().empty()) continue;
      require_value(object + "." + field->getNameAsString(),
                    value.getStructField(field->getFieldIndex()), field->getType());
    }
  }
}

std::string Pattern::arguments(llvm::ArrayRef<clang::TemplateArgument> arguments) {
  std::vector<std::string> parts;
  for (const clang::TemplateArgument& each : arguments) {
    if (std::string text = argument(each); !text.empty()) parts.push_back(std::move(text));
  }
  return opencl::joined(parts);
}

}  // namespace clkc::stubs
