#include "frontend/lower/types.hpp"

#include <algorithm>

#include "frontend/ranges.hpp"

namespace clkc::frontend {
namespace {

/// GLM's `union { T x, r, s; }` is one member with three names.
bool is_union_of_aliases(const clang::RecordDecl* record) {
  if (!record->isUnion() || !record->isAnonymousStructOrUnion() || record->field_empty()) {
    return false;
  }
  const clang::QualType first = record->field_begin()->getType().getCanonicalType();
  return first->isArithmeticType() && llvm::all_of(record->fields(), [&](const auto* field) {
           return !field->isBitField() && !field->hasAttrs() &&
                  field->getType().getCanonicalType() == first;
         });
}

std::string record_name(const clang::CXXRecordDecl* record) {
  if (record->isLambda()) return lambda_name(record) + "_captures";
  if (const auto* alias = record->getTypedefNameForAnonDecl()) return alias->getNameAsString();
  std::string name = record->getIdentifier() != nullptr ? record->getNameAsString() : "unnamed";
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(record);
  if (instance == nullptr) return name;
  if (name == "_Tuple_impl") return "tuple";
  constexpr std::size_t longest = 32;
  for (const clang::TemplateArgument& argument : instance->getTemplateArgs().asArray()) {
    std::string part;
    if (argument.getKind() == clang::TemplateArgument::Type) {
      const clang::QualType type = argument.getAsType().getUnqualifiedType();
      if (type->isBuiltinType())
        part = type.getAsString(record->getASTContext().getPrintingPolicy());
      if (const auto* tag = type->getAsTagDecl()) part = tag->getNameAsString();
    } else if (argument.getKind() == clang::TemplateArgument::Integral &&
               !argument.getIntegralType()->isEnumeralType() &&
               argument.getAsIntegral().getActiveBits() < 16) {
      part = llvm::toString(argument.getAsIntegral(), 10);
    }
    if (part.empty() || part == "allocator" || name.size() + part.size() > longest) break;
    name += "_" + part;
  }
  return name;
}

std::string field_name(const clang::FieldDecl* field) {
  const auto* record = cast<clang::CXXRecordDecl>(field->getParent());
  if (record->isLambda()) {
    const clang::LambdaCapture& capture = record->captures_begin()[field->getFieldIndex()];
    return capture.capturesVariable() ? capture.getCapturedVar()->getNameAsString() : "self";
  }
  if (!field->isAnonymousStructOrUnion()) return field->getNameAsString();
  const clang::RecordDecl* inner = field->getType()->getAsRecordDecl();
  return is_union_of_aliases(inner) ? inner->field_begin()->getNameAsString() : "as";
}

std::string base_name(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base,
                      const ir::Type* type) {
  if (derived->getNumBases() == 1) return "base";
  if (derived->getName() != "_Tuple_impl") return type->name;
  return base->getName() == "_Tuple_impl" ? "rest" : "head";
}

bool is_reference(const clang::FieldDecl* field) {
  const auto* record = cast<clang::CXXRecordDecl>(field->getParent());
  return field->getType()->isReferenceType() ||
         (record->isLambda() &&
          record->captures_begin()[field->getFieldIndex()].getCaptureKind() == clang::LCK_This);
}

}  // namespace

/// A base, a member, or a run of bit-fields.
struct TypeLowering::Part {
  ir::Field field;
  FieldSource source = {};
  std::vector<const clang::FieldDecl*> bit_fields = {};
  std::uint64_t end = 0;  // of the bits, in bytes
};

const ir::Type* TypeLowering::lower(clang::QualType type) {
  const ir::Type* lowered = lower_canonical(type, true);
  while (!pending_.empty()) {
    const clang::CXXRecordDecl* record = pending_.back();
    pending_.pop_back();
    fill(record);
  }
  types_.refresh_arrays();
  adopt_alias(type.getNonReferenceType(), type->isReferenceType() ? lowered->element : lowered);
  return lowered;
}

/// `glm::vec3` reads better than the name of its template.
void TypeLowering::adopt_alias(clang::QualType written, const ir::Type* lowered) {
  if (!lowered->is_record()) return;
  const clang::CXXRecordDecl* record = declaration_of(lowered);
  const auto* alias = written->getAs<clang::TypedefType>();
  if (alias == nullptr || !llvm::isa_and_nonnull<clang::ClassTemplateSpecializationDecl>(record)) {
    return;
  }
  const clang::TypedefNameDecl* name = alias->getDecl();
  if (name->getDeclContext()->isFileContext() && !name->getName().starts_with("_") &&
      aliased_.insert(lowered).second) {
    records_[record]->name = name->getNameAsString();
  }
}

bool TypeLowering::is_opaque(clang::QualType type) {
  if (const auto* complex = type->getAs<clang::ComplexType>()) {
    const clang::QualType part = complex->getElementType();
    return !part->isRealFloatingType() || part->isFloat16Type() || is_opaque(part);
  }
  if (type->isRealFloatingType()) {
    return !type->isFloat16Type() && !type->isSpecificBuiltinType(clang::BuiltinType::Float) &&
           !type->isSpecificBuiltinType(clang::BuiltinType::Double);
  }
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl()) {
    return record->hasDefinition() && record->getNumVBases() > 0;
  }
  return type->isVectorType() || type->isBitIntType() || type->isAtomicType() ||
         type->isMatrixType();
}

const ir::Type* TypeLowering::lower_value(clang::QualType type, clang::SourceLocation where) {
  if (type->isVariablyModifiedType()) {
    context_.refuse(where, "heap", "an array's size must be a constant in a kernel",
                    "give it a fixed size, or use a slice of a clk::buffer");
  }
  const clang::QualType element = context_.ast.getBaseElementType(type);
  if (!is_opaque(element)) return lower(type);
  const auto* complex = element->getAs<clang::ComplexType>();
  if ((complex != nullptr ? complex->getElementType() : element)
          ->isSpecificBuiltinType(clang::BuiltinType::LongDouble)) {
    context_.refuse(where, "long-double", "devices have no 'long double'", "use 'double' instead");
  }
  if (element->isRecordType()) {
    context_.refuse(where, "virtual-call", context_.describe(element) + " has a virtual base class",
                    "inherit without 'virtual'");
  }
  context_.unsupported(where, "the type " + context_.describe(element));
}

const ir::Type* TypeLowering::lower_canonical(clang::QualType type, bool needs_fields) {
  const clang::ASTContext& ast = context_.ast;
  type = type.getCanonicalType();
  if (const clang::ArrayType* array = ast.getAsArrayType(type)) {
    const auto* sized = dyn_cast<clang::ConstantArrayType>(array);
    return types_.array(lower_canonical(array->getElementType(), needs_fields),
                        sized != nullptr ? sized->getZExtSize() : 0);
  }
  if (type->isPointerType() || type->isReferenceType()) {
    return types_.pointer(lower_canonical(type->getPointeeType(), false));
  }
  if (type->isFunctionType() || type->isIncompleteType()) return types_.void_type();
  if (const auto* enumeration = type->getAs<clang::EnumType>()) {
    return lower_canonical(enumeration->getDecl()->getIntegerType(), true);
  }
  if (type->isRecordType() && !is_opaque(type)) {
    return lower_record(type->getAsCXXRecordDecl()->getDefinition(), needs_fields);
  }
  if (const ir::Type* known = others_.lookup(type.getTypePtr())) return known;
  const ir::Type* lowered = lower_builtin(type);
  return others_[type.getTypePtr()] = lowered;
}

const ir::Type* TypeLowering::lower_builtin(clang::QualType type) {
  clang::ASTContext& ast = context_.ast;
  const std::uint64_t size = ast.getTypeSizeInChars(type).getQuantity();
  if (is_opaque(type))
    return plain_record(type, "opaque", {{"bytes", types_.array(types_.u8(), size)}});
  if (type->isBooleanType()) return types_.boolean();
  if (type->isNullPtrType()) return types_.pointer(types_.void_type());
  if (type->isMemberDataPointerType()) return types_.i64();
  if (type->isFloat16Type()) return types_.integer(size, false);  // see halves.cpp
  if (type->isRealFloatingType()) return types_.floating(size);
  if (const auto* complex = type->getAs<clang::ComplexType>()) {
    const ir::Type* part = lower_canonical(complex->getElementType(), true);
    return plain_record(type, part->size == 4 ? "cfloat" : "cdouble", {{"re", part}, {"im", part}});
  }
  if (type->isIntegerType() && size <= 8) return types_.integer(size, type->isSignedIntegerType());
  const char* stand_in = type->isIntegerType() ? "clk::support::wide" : "clk::support::method";
  return lower_record(cast<clang::CXXRecordDecl>(context_.find(stand_in))->getDefinition(), true);
}

ir::Type* TypeLowering::plain_record(
    clang::QualType type, const std::string& name,
    const std::vector<std::pair<const char*, const ir::Type*>>& fields) {
  const clang::TypeInfoChars info = context_.ast.getTypeInfoInChars(type);
  ir::Type* record = types_.new_record(name, info.Width.getQuantity(), info.Align.getQuantity());
  std::uint64_t offset = 0;
  for (const auto& [field, field_type] : fields) {
    record->fields.push_back({field, field_type, offset});
    offset += field_type->size;
  }
  return record;
}

const ir::Type* TypeLowering::lower_record(const clang::CXXRecordDecl* record, bool needs_fields) {
  if (is_union_of_aliases(record)) return lower_canonical(record->field_begin()->getType(), true);
  ir::Type* type = records_.lookup(record);
  if (type == nullptr) {
    const clang::ASTRecordLayout& layout = context_.ast.getASTRecordLayout(record);
    type = types_.new_record(record_name(record), layout.getSize().getQuantity(),
                             layout.getAlignment().getQuantity());
    type->is_union = record->isUnion();
    type->is_closure = record->isLambda();
    type->is_empty = record->isEmpty();
    records_[record] = type;
    declarations_[type] = record;
    pending_.push_back(record);
  }
  if (needs_fields) fill(record);
  return type;
}

std::vector<TypeLowering::Part> TypeLowering::parts_of(const clang::CXXRecordDecl* record) {
  const clang::ASTContext& ast = context_.ast;
  const clang::ASTRecordLayout& layout = ast.getASTRecordLayout(record);
  std::vector<Part> parts;
  if (layout.hasOwnVFPtr()) parts.push_back({{"vtable", types_.u64(), 0}});
  for (const clang::CXXBaseSpecifier& specifier : record->bases()) {
    const clang::CXXRecordDecl* base = specifier.getType()->getAsCXXRecordDecl()->getDefinition();
    const ir::Type* type = lower_record(base, true);
    const std::uint64_t offset = layout.getBaseClassOffset(base).getQuantity();
    parts.push_back({{base_name(record, base, type), type, offset}, {nullptr, base}});
  }
  bool run_is_open = false;
  for (const clang::FieldDecl* field : record->fields()) {
    const std::uint64_t bit = layout.getFieldOffset(field->getFieldIndex());
    if (!field->isBitField()) {
      parts.push_back({{field_name(field), lower_canonical(field->getType(), true), bit / 8, false,
                        is_reference(field)},
                       {field, nullptr}});
      adopt_alias(field->getType(), parts.back().field.type);
      run_is_open = false;
      continue;
    }
    const unsigned width = field->getBitWidth()->EvaluateKnownConstInt(ast).getZExtValue();
    if (width == 0) run_is_open = false;
    if (field->isUnnamedBitField()) continue;
    if (!run_is_open) parts.push_back({{"bits", nullptr, bit / 8}});
    run_is_open = !record->isUnion();
    Part& run = parts.back();
    run.bit_fields.push_back(field);
    run.end = (bit + width + 7) / 8;
    members_[field].bits = Bits{static_cast<unsigned>(bit - run.field.offset * 8), width};
  }
  std::ranges::stable_sort(parts, {}, [](const Part& part) { return part.field.offset; });
  return parts;
}

/// A run gets the widest aligned integers that stay clear of whatever follows it.
void TypeLowering::add_bit_storage(const clang::CXXRecordDecl* record, std::vector<Part>& parts) {
  const clang::ASTRecordLayout& layout = context_.ast.getASTRecordLayout(record);
  for (auto run = parts.begin(); run != parts.end(); ++run) {
    if (run->bit_fields.empty()) continue;
    const auto next = std::find_if(run + 1, parts.end(),
                                   [&](const Part& part) { return part.field.offset >= run->end; });
    const std::uint64_t start = run->field.offset;
    const std::uint64_t limit =
        next != parts.end() ? next->field.offset : layout.getDataSize().getQuantity();
    std::uint64_t unit = std::min<std::uint64_t>(layout.getAlignment().getQuantity(), 8);
    while (unit > 1 && (start % unit != 0 || llvm::alignTo(run->end, unit) > limit)) unit /= 2;
    const std::uint64_t count = llvm::divideCeil(run->end - start, unit);
    const ir::Type* word = types_.integer(unit, false);
    run->field.type = count == 1 ? word : types_.array(word, count);
  }
}

void TypeLowering::fill(const clang::CXXRecordDecl* record) {
  if (!filled_.insert(record).second) return;
  std::vector<Part> parts = parts_of(record);
  add_bit_storage(record, parts);
  ir::Type* type = records_[record];
  const auto is_void_of_data = [](const Part& part) {
    return part.field.type->is_empty || part.field.type->size == 0;
  };
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    const auto next = std::find_if_not(part + 1, parts.end(), is_void_of_data);
    const std::uint64_t limit =
        next != parts.end() && !type->is_union ? next->field.offset : type->size;
    ir::Field& field = type->fields.emplace_back(part->field);
    sources_[&field] = part->source;
    if (part->source.member != nullptr) members_[part->source.member].field = &field;
    for (const clang::FieldDecl* bit_field : part->bit_fields) members_[bit_field].field = &field;

    const bool is_raw_storage = field.type->is_array() && field.type->element->size == 1 &&
                                field.type->size >= 8 && type->align >= 8 && parts.size() <= 2 &&
                                (type->is_union || field.type->size == type->size);
    type->holds_pointers |= field.type->holds_pointers || is_raw_storage;
    field.overlaid = is_void_of_data(*part) || field.offset + field.type->size > limit;
    if (field.overlaid && !is_void_of_data(*part)) {
      type->fields.push_back({.name = field.name + "_bytes",
                              .type = types_.array(types_.u8(), limit - field.offset),
                              .offset = field.offset,
                              .is_storage = true});
    }
  }
  type->holds_pointers |= record->isDynamicClass();  // it may be taken for a class that has some
  type->in_library = context_.locate(record->getLocation()).in_library;
  type->range = find_range(record, type);
  // A library's own names for these are not meant to be read.
  for (ir::Field& field : type->fields) {
    if (type->range && &field == type->range->data.front() && field.type->is_pointer())
      field.name = "data";
    if (type->range && !type->range->size.empty() && &field == type->range->size.front())
      field.name = "size";
  }
}

Member TypeLowering::member(const clang::FieldDecl* field) {
  lower(record_type(field->getParent()));
  return members_.lookup(field);
}

const ir::Field* TypeLowering::base(const clang::CXXRecordDecl* derived,
                                    const clang::CXXRecordDecl* base) {
  for (const ir::Field& field : lower(record_type(derived))->fields) {
    if (source_of(&field).base == base->getDefinition()) return &field;
  }
  context_.refuse(derived->getLocation(), "virtual-call",
                  "'" + plain_name(derived) + "' has a virtual base class",
                  "inherit without 'virtual'");
}

void TypeLowering::note_downcast(const clang::CXXRecordDecl* from) {
  lower_record(from->getDefinition(), true);
  records_[from->getDefinition()]->is_downcast = true;
}

void TypeLowering::note_virtual_call(const clang::CXXRecordDecl* through) {
  lower_record(through->getDefinition(), true);
  records_[through->getDefinition()]->is_polymorphic = true;
}

bool TypeLowering::is_indirect(clang::QualType type) {
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (record == nullptr) return false;
  if (!record->canPassInRegisters() || !record->hasTrivialDestructor()) return true;
  // The host builds these in place as well, so a constructor may point one into itself.
  const ir::Type* lowered = lower(type);
  return lowered->size > 16 && lowered->holds_pointers && !record->isAggregate() &&
         !record->isLambda();
}

const clang::CXXRecordDecl* TypeLowering::declaration_of(const ir::Type* record) const {
  return declarations_.lookup(record);
}

FieldSource TypeLowering::source_of(const ir::Field* field) const { return sources_.lookup(field); }

}  // namespace clkc::frontend
