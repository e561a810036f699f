#include "frontend/lower/constants.hpp"

#include "frontend/lower/bit_fields.hpp"
#include "frontend/lower/read_only_statics.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

bool has_mutable_part(const clang::ASTContext& ast, clang::QualType type) {
  const clang::CXXRecordDecl* record = ast.getBaseElementType(type)->getAsCXXRecordDecl();
  return record != nullptr && record->hasDefinition() && record->hasMutableFields();
}

bool holds_member_offset(const clang::ASTContext& ast, clang::QualType type) {
  type = ast.getBaseElementType(type);
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return type->isMemberDataPointerType();
  return llvm::any_of(record->bases(),
                      [&](const auto& base) { return holds_member_offset(ast, base.getType()); }) ||
         llvm::any_of(record->fields(), [&](const auto* field) {
           return holds_member_offset(ast, field->getType());
         });
}

bool is_stream(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record != nullptr && record->isInStdNamespace() && record->getName().ends_with("stream");
}

ir::Variable new_table(std::string name, const ir::Type* type) {
  return {.name = std::move(name),
          .type = type,
          .storage = ir::Variable::Storage::table,
          .space = ir::Space::constant};
}

/// A constant, with another value for the vtable pointer at the end of `path`.
const ir::Expr* with_member(ir::Builder& build, const ir::Expr* whole,
                            llvm::ArrayRef<const ir::Field*> path, const ir::Expr* mark) {
  if (path.empty()) return mark;
  std::vector<const ir::Expr*> parts = whole->operands;
  const std::size_t position = ir::field_position(whole->type, path.front());
  if (!path.front()->overlaid) {
    parts[position] = with_member(build, parts[position], path.drop_front(), mark);
    return build.aggregate(whole->type, std::move(parts));
  }
  std::uint64_t offset = 0;
  for (const ir::Field* field : path.drop_front()) offset += field->offset;
  const ir::Expr*& storage = parts[position + 1];
  std::vector<const ir::Expr*> bytes = storage->operands;
  bytes.resize(storage->type->count, build.zero(storage->type->element));
  for (std::size_t i = 0; i < 8; ++i)
    bytes[offset + i] = build.literal(storage->type->element, mark->bits >> 8 * i);
  storage = build.aggregate(storage->type, std::move(bytes));
  return build.aggregate(whole->type, std::move(parts));
}

}  // namespace

const ir::Expr* ConstantLowering::integer(const llvm::APSInt& value, const ir::Type* type) {
  const llvm::APSInt wide = value.extOrTrunc(128);
  const std::uint64_t low = wide.extractBitsAsZExtValue(64, 0);
  if (!type->is_record()) return build_.literal(type, low);
  const ir::Type* word = build_.types.u64();
  return build_.aggregate(
      type, {build_.literal(word, low), build_.literal(word, wide.extractBitsAsZExtValue(64, 64))});
}

const ir::Expr* ConstantLowering::lower(const clang::APValue& value, clang::QualType type,
                                        clang::SourceLocation where) {
  const ir::Type* lowered = types_.lower_value(type, where);
  const auto floating = [&](const ir::Type* as, const llvm::APFloat& number) {
    return build_.literal(as, number.bitcastToAPInt().getZExtValue());
  };
  switch (value.getKind()) {
    case clang::APValue::None:
    case clang::APValue::Indeterminate:
      return build_.zero(lowered);
    case clang::APValue::Int:
      return integer(value.getInt(), lowered);
    case clang::APValue::Float:
      return floating(lowered, value.getFloat());
    case clang::APValue::ComplexFloat:
      return build_.aggregate(lowered,
                              {floating(lowered->fields[0].type, value.getComplexFloatReal()),
                               floating(lowered->fields[1].type, value.getComplexFloatImag())});
    case clang::APValue::LValue:
      return pointer(value, lowered, where);
    case clang::APValue::MemberPointer:
      return member_pointer(value, type, where);
    case clang::APValue::Array:
      return array(value, type, where);
    case clang::APValue::Struct:
    case clang::APValue::Union:
      return record(value, type, where);
    default:
      context_.unsupported(where, "a constant of type " + context_.describe(type));
  }
}

const ir::Expr* ConstantLowering::value_initialized(clang::QualType type,
                                                    clang::SourceLocation where) {
  const ir::Type* lowered = types_.lower_value(type, where);
  if (!holds_member_offset(context_.ast, type)) return build_.zero(lowered);
  if (!lowered->is_aggregate()) return build_.literal(lowered, -1);
  if (const clang::ArrayType* array = context_.ast.getAsArrayType(type)) {
    const ir::Expr* element = value_initialized(array->getElementType(), where);
    return build_.aggregate(lowered, std::vector(lowered->count, element));
  }
  if (lowered->is_union || has_overlaid_data(lowered)) {
    context_.unsupported(where, "value-initialising " + context_.describe(type));
  }
  std::vector<const ir::Expr*> parts;
  for (const ir::Field& field : lowered->fields) {
    const auto [member, base] = types_.source_of(&field);
    parts.push_back(member != nullptr ? value_initialized(member->getType(), where)
                    : base != nullptr ? value_initialized(record_type(base), where)
                                      : build_.zero(field.type));
  }
  return build_.aggregate(lowered, std::move(parts));
}

const ir::Expr* ConstantLowering::try_fold(const clang::Expr* expression) {
  clang::Expr::EvalResult result;
  if (!expression->EvaluateAsRValue(result, context_.ast) || result.HasSideEffects ||
      result.HasUndefinedBehavior || result.Val.isLValue()) {
    return nullptr;
  }
  return lower(result.Val, expression->getType(), expression->getExprLoc());
}

bool ConstantLowering::is_constant_local(const clang::VarDecl* variable) const {
  return !isa<clang::ParmVarDecl, clang::DecompositionDecl>(variable) &&
         variable->isUsableInConstantExpressions(context_.ast) &&
         !has_mutable_part(context_.ast, variable->getType());
}

const ir::Expr* ConstantLowering::table(const void* key, const std::string& name,
                                        clang::QualType type, const clang::APValue& value,
                                        clang::SourceLocation where) {
  if (ir::Variable* known = tables_.lookup(key)) return build_.variable(known);
  // It is entered before it is filled, since it may point into itself.
  ir::Variable* table = context_.module.add(new_table(name, types_.lower_value(type, where)));
  tables_[key] = table;
  table->initializer = build_.zero(table->type);
  table->initializer = lower(value, type, where);
  return build_.variable(table);
}

/// Constant plain data is a table. Anything else counts as captured by the kernels that read it.
const ir::Expr* ConstantLowering::at_launch(const clang::VarDecl* variable, clang::QualType type,
                                            bool is_constant, clang::SourceLocation where) {
  ir::Variable*& known = late_globals_[variable->getCanonicalDecl()];
  if (known == nullptr) {
    ir::Variable made = new_table(variable->getNameAsString(), types_.lower_value(type, where));
    made.space = ir::Space::global;
    if (!is_constant || made.type->holds_pointers) {
      made.storage = ir::Variable::Storage::captured;
      made.space = ir::Space::private_;
      made.may_change = !is_constant && context_.module.is_managed;
    }
    known = context_.module.add(std::move(made));
    late_tables_[known] = variable;
  }
  return build_.variable(known);
}

const ir::Expr* ConstantLowering::global(const clang::ValueDecl* variable,
                                         clang::SourceLocation where) {
  if (const auto* object = dyn_cast<clang::TemplateParamObjectDecl>(variable)) {
    return table(object, "parameter", object->getType(), object->getValue(), where);
  }
  if (const auto* object = dyn_cast<clang::UnnamedGlobalConstantDecl>(variable)) {
    return table(object, "constant_object", object->getType(), object->getValue(), where);
  }
  const auto* declared = dyn_cast<clang::VarDecl>(variable);
  if (declared == nullptr) context_.unsupported(where, "'" + plain_name(variable) + "'");
  const std::string name = "'" + plain_name(declared) + "'";
  const clang::VarDecl* defined = declared;
  const bool has_initializer = declared->getAnyInitializer(defined) != nullptr;
  const clang::QualType type = (has_initializer ? defined : declared)->getType();
  if (is_stream(type)) {
    context_.refuse(where, "iostream", "a kernel cannot use the stream " + name,
                    "use printf instead");
  }
  if (types_.lower(type)->is_empty) {
    return table(declared->getCanonicalDecl(), declared->getNameAsString(), type, {}, where);
  }
  const bool is_constant = (tables_.contains(defined) || type.isConstant(context_.ast) ||
                            is_read_only_static(declared)) &&
                           !has_mutable_part(context_.ast, type);
  const clang::APValue* value = has_initializer && (is_constant || type->isReferenceType())
                                    ? defined->evaluateValue()
                                    : nullptr;
  const std::string advice = "capture a local copy, or a std::span of its elements";
  if (type.isVolatileQualified() ||
      (value == nullptr && declared->getTLSKind() != clang::VarDecl::TLS_None)) {
    context_.refuse(where, "mutable-global",
                    "a kernel cannot use the volatile or thread-local variable " + name, advice);
  }
  // A launch can bring only one that the host has initialised, and that a stub can name.
  const bool is_out_of_reach =
      declared->isStaticLocal() && (where == declared->getLocation() || !statement_of(declared));
  if (value == nullptr && is_out_of_reach && !is_constant) {
    context_.refuse(where, "mutable-global",
                    "a kernel cannot use the mutable static variable " + name,
                    "if the kernel only reads it, declare it outside the function");
  }
  if (value == nullptr &&
      (is_out_of_reach || type->isReferenceType() || type->isIncompleteType())) {
    context_.refuse(where, "mutable-global",
                    "the value of the global " + name + " is not known at compile time", advice);
  }
  if (value == nullptr) return at_launch(declared, type, is_constant, where);
  if (type->isReferenceType()) return build_.deref(lower(*value, type, where));
  return table(defined, defined->getNameAsString(), type, *value, where);
}

const ir::Expr* ConstantLowering::characters(const clang::StringLiteral* literal,
                                             const ir::Type* type) {
  std::vector<const ir::Expr*> units;
  for (std::uint64_t i = 0; i < literal->getLength() && i < type->count; ++i) {
    units.push_back(build_.literal(type->element, literal->getCodeUnit(i)));
  }
  return build_.aggregate(type, std::move(units));
}

const ir::Expr* ConstantLowering::string(const clang::StringLiteral* literal) {
  const ir::Type* type = types_.lower(literal->getType());
  ir::Variable*& table = strings_[{type, literal->getBytes()}];
  if (table == nullptr) {
    table = context_.module.add(new_table("text", type));
    table->initializer = characters(literal, type);
  }
  return build_.variable(table);
}

const ir::Expr* ConstantLowering::pointed_object(const clang::APValue::LValueBase& base,
                                                 clang::SourceLocation where) {
  if (const auto* declaration = base.dyn_cast<const clang::ValueDecl*>()) {
    const auto* function = dyn_cast<clang::FunctionDecl>(declaration);
    if (function != nullptr) return build_.deref(function_address_(function, where));
    const ir::Expr* object = global(declaration, where);
    if (late_tables_.contains(object->variable))
      context_.unsupported(where, "a constant pointer to '" + plain_name(declaration) + "'");
    return object;
  }
  const auto* object = base.dyn_cast<const clang::Expr*>();
  if (const auto* predefined = dyn_cast_or_null<clang::PredefinedExpr>(object)) {
    object = predefined->getFunctionName();
  }
  if (const auto* literal = dyn_cast_or_null<clang::StringLiteral>(object)) return string(literal);
  const auto* temporary = dyn_cast_or_null<clang::MaterializeTemporaryExpr>(object);
  if (temporary == nullptr || temporary->getStorageDuration() != clang::SD_Static ||
      !temporary->getType().isConstant(context_.ast)) {
    context_.unsupported(where, "a pointer to this object");
  }
  return table(temporary, "list", temporary->getType(), *temporary->getOrCreateValue(false), where);
}

const ir::Expr* ConstantLowering::pointer(const clang::APValue& value, const ir::Type* type,
                                          clang::SourceLocation where) {
  const std::int64_t offset = value.getLValueOffset().getQuantity();
  if (!type->is_pointer() || (!value.getLValueBase() && offset != 0)) {
    context_.unsupported(where, "a conversion between an address and a number");
  }
  if (!value.getLValueBase()) return build_.zero(type);
  const ir::Expr* object = pointed_object(value.getLValueBase(), where);
  const ir::Type* i64 = build_.types.i64();
  if (object->type->is_array() && object->type->element == type->element) {
    return build_.pointer_add(build_.address(build_.index(object, build_.zero(i64))),
                              build_.literal(i64, offset / type->element->size));
  }
  return build_.byte_offset(type, build_.address(object), build_.literal(i64, offset));
}

const ir::Expr* ConstantLowering::member_pointer(const clang::APValue& value, clang::QualType type,
                                                 clang::SourceLocation where) {
  const clang::ASTContext& ast = context_.ast;
  const ir::Type* i64 = build_.types.i64();
  const clang::ValueDecl* member = value.getMemberPointerDecl();
  if (member == nullptr) {
    return type->isMemberDataPointerType() ? build_.literal(i64, -1)
                                           : build_.zero(types_.lower(type));
  }
  const std::int64_t adjustment = ast.getMemberPointerPathAdjustment(value).getQuantity();
  const auto* method = dyn_cast<clang::CXXMethodDecl>(member);
  if (method == nullptr) return build_.literal(i64, ast.getFieldOffset(member) / 8 + adjustment);
  if (method->isVirtual()) {
    context_.refuse(where, "virtual-call",
                    "a kernel cannot point to the virtual function '" + plain_name(method) + "'",
                    "use a template, or std::variant with std::visit");
  }
  return build_.aggregate(types_.lower(type),
                          {function_address_(method, where), build_.literal(i64, adjustment)});
}

const ir::Expr* ConstantLowering::array(const clang::APValue& value, clang::QualType type,
                                        clang::SourceLocation where) {
  const clang::QualType element = context_.ast.getAsArrayType(type)->getElementType();
  std::vector<const ir::Expr*> parts;
  parts.reserve(value.getArrayInitializedElts());
  for (unsigned i = 0; i < value.getArrayInitializedElts(); ++i) {
    parts.push_back(lower(value.getArrayInitializedElt(i), element, where));
  }
  if (value.hasArrayFiller()) {
    const ir::Expr* filler = lower(value.getArrayFiller(), element, where);
    if (filler->op != ir::Op::zero && !filler->is_literal(0)) {
      parts.resize(value.getArraySize(), filler);
    }
  }
  return build_.aggregate(types_.lower(type), std::move(parts));
}

const ir::Expr* ConstantLowering::with_bits(const ir::Expr* storage, Bits bits,
                                            const ir::Expr* value) {
  const auto words = write_bits(build_, storage, bits, value);
  if (!storage->type->is_array()) return words.front().second;
  std::vector<const ir::Expr*> parts = storage->operands;
  parts.resize(storage->type->count, build_.zero(storage->type->element));
  std::size_t position = bits.offset / storage->type->element->bits();
  for (const auto& word : words) parts[position++] = word.second;
  return build_.aggregate(storage->type, std::move(parts));
}

const ir::Expr* ConstantLowering::as_bytes(const ir::Expr* value, const ir::Type* bytes,
                                           clang::SourceLocation where) {
  const std::optional<std::string> image = ir::bytes_of(value);
  if (!image)
    context_.unsupported(where, "a constant whose base holds a pointer and shares padding");
  std::vector<const ir::Expr*> parts;
  parts.reserve(bytes->count);
  for (std::uint64_t i = 0; i < bytes->count; ++i) {
    parts.push_back(build_.literal(bytes->element, (*image)[i]));
  }
  return build_.aggregate(bytes, std::move(parts));
}

const ir::Expr* ConstantLowering::record(const clang::APValue& value, clang::QualType type,
                                         clang::SourceLocation where) {
  const ir::Type* lowered = types_.lower(type);
  const auto field_value = [&](const clang::FieldDecl* field, const clang::APValue& content,
                               const ir::Expr* storage) {
    const ir::Expr* part = lower(content, field->getType(), where);
    const std::optional<Bits> bits = types_.member(field).bits;
    return bits ? with_bits(storage, *bits, part) : part;
  };
  if (value.isUnion()) {
    const clang::FieldDecl* active = value.getUnionField();
    if (active == nullptr) return build_.zero(lowered);
    const ir::Field* field = types_.member(active).field;
    if (field == nullptr) return lower(value.getUnionValue(), active->getType(), where);
    return build_.aggregate(
        lowered, {field_value(active, value.getUnionValue(), build_.zero(field->type))}, field);
  }

  std::vector<const ir::Expr*> parts;
  parts.reserve(lowered->fields.size());
  for (const ir::Field& field : lowered->fields) parts.push_back(build_.zero(field.type));
  const clang::CXXRecordDecl* declaration = type->getAsCXXRecordDecl();
  for (const auto& [i, base] : llvm::enumerate(declaration->bases())) {
    const ir::Field* field = types_.base(declaration, base.getType()->getAsCXXRecordDecl());
    parts[ir::field_position(lowered, field)] =
        lower(value.getStructBase(i), base.getType(), where);
  }
  for (const clang::FieldDecl* field : declaration->fields()) {
    if (field->isUnnamedBitField()) continue;
    const ir::Expr*& part = parts[ir::field_position(lowered, types_.member(field).field)];
    part = field_value(field, value.getStructField(field->getFieldIndex()), part);
  }
  for (const auto& [path, mark] : hierarchy_.own_marks(declaration)) {
    const ir::Expr*& part = parts[ir::field_position(lowered, path.front())];
    part = with_member(build_, part, llvm::ArrayRef(path).drop_front(), mark);
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (!lowered->fields[i].is_storage) continue;
    parts[i] = as_bytes(parts[i - 1], lowered->fields[i].type, where);
    parts[i - 1] = build_.zero(parts[i - 1]->type);
  }
  return build_.aggregate(lowered, std::move(parts));
}

}  // namespace clkc::frontend
