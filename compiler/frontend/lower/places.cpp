// Expressions that designate an object, and reading and writing through them.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/lower/atomic_fixes.hpp"
#include "frontend/lower/bit_fields.hpp"
#include "frontend/lower/function_lowering.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

/// Such a choice has no address, so each arm must be handled on its own.
bool chooses_bit_field(const clang::Expr* node) {
  return isa<clang::ConditionalOperator>(node) && node->refersToBitField();
}

}  // namespace

/// Takes off the nodes that only wrap another.
FunctionLowering::Node FunctionLowering::unwrap(Node node) {
  while (true) {
    node = node->IgnoreParens();
    const auto* constant = dyn_cast<clang::ConstantExpr>(node);
    const auto* conversion = dyn_cast<clang::CastExpr>(node);
    const auto* list = dyn_cast<clang::InitListExpr>(node);
    if (constant != nullptr && constant->hasAPValueResult()) return node;
    if (const auto* full = dyn_cast<clang::FullExpr>(node)) {
      node = full->getSubExpr();
    } else if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(node)) {
      node = bound->getSubExpr();
    } else if (const auto* substituted = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(node)) {
      node = substituted->getReplacement();
    } else if (const auto* indexed = dyn_cast<clang::PackIndexingExpr>(node)) {
      node = indexed->getSelectedExpr();
    } else if (const auto* defaulted = dyn_cast<clang::CXXDefaultArgExpr>(node)) {
      node = defaulted->getExpr();
    } else if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(node)) {
      node = rewritten->getSemanticForm();
    } else if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(node);
               literal != nullptr && literal->isPRValue()) {
      node = literal->getInitializer();
    } else if (list != nullptr && list->isTransparent()) {
      node = list->getInit(0);
    } else if (conversion != nullptr &&
               (conversion->getCastKind() == clang::CK_ConstructorConversion ||
                conversion->getCastKind() == clang::CK_UserDefinedConversion ||
                (conversion->getCastKind() == clang::CK_NoOp &&
                 node->isGLValue() == conversion->getSubExpr()->isGLValue() &&
                 types_.lower(node->getType()) ==
                     types_.lower(conversion->getSubExpr()->getType())))) {
      node = conversion->getSubExpr();
    } else {
      return node;
    }
  }
}

FunctionLowering::Place FunctionLowering::place(Node node) {
  const Nesting nesting(*this, node);
  node = unwrap(node);
  if (node->isPRValue()) return {materialize(node, false)};
  if (const auto* conversion = dyn_cast<clang::CastExpr>(node)) return cast_place(conversion);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(node)) return binary_place(operation);
  if (const auto* called = dyn_cast<clang::CallExpr>(node)) {
    return {build_.deref(call(called, nullptr), locate(node))};
  }
  if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(node)) {
    return {build_.deref(choose(choice, [&](Node arm) { return address(arm); }), locate(node))};
  }
  switch (node->getStmtClass()) {
    case clang::Stmt::DeclRefExprClass: {
      const clang::ValueDecl* declared = cast<clang::DeclRefExpr>(node)->getDecl();
      const auto* binding = dyn_cast<clang::BindingDecl>(declared);
      if (binding != nullptr && !captures_.contains(binding)) return place(binding->getBinding());
      return {named(declared, node)};
    }
    case clang::Stmt::MemberExprClass:
      return member_access(cast<clang::MemberExpr>(node));
    case clang::Stmt::ArraySubscriptExprClass:
      return {subscript(cast<clang::ArraySubscriptExpr>(node))};
    case clang::Stmt::UnaryOperatorClass: {
      const auto* operation = cast<clang::UnaryOperator>(node);
      if (operation->isIncrementDecrementOp()) return increment(operation, true);
      if (operation->getOpcode() == clang::UO_Deref) {
        note_attributes(node);
        return {build_.deref(value(operation->getSubExpr()), locate(node))};
      }
      Value whole = object(operation->getSubExpr());
      return {whole->type->is_record()
                  ? part(whole, operation->getOpcode() == clang::UO_Imag ? 1 : 0)
                  : whole};
    }
    case clang::Stmt::MaterializeTemporaryExprClass: {
      const auto* temporary = cast<clang::MaterializeTemporaryExpr>(node);
      return {materialize(temporary->getSubExpr(),
                          temporary->getStorageDuration() != clang::SD_FullExpression)};
    }
    case clang::Stmt::StringLiteralClass:
      return {program_.constants.string(cast<clang::StringLiteral>(node))};
    case clang::Stmt::PredefinedExprClass:
      return {program_.constants.string(cast<clang::PredefinedExpr>(node)->getFunctionName())};
    case clang::Stmt::OpaqueValueExprClass: {
      const auto* opaque = cast<clang::OpaqueValueExpr>(node);
      if (Value bound = opaque_values_.lookup(opaque)) return {bound};
      return place(opaque->getSourceExpr());
    }
    case clang::Stmt::ConstantExprClass:
      return {build_.deref(program_.constants.lower(
          cast<clang::ConstantExpr>(node)->getAPValueResult(),
          context_.ast.getPointerType(node->getType()), node->getExprLoc()))};
    case clang::Stmt::CXXDefaultInitExprClass: {
      const llvm::SaveAndRestore self(this_, under_construction_);
      return place(cast<clang::CXXDefaultInitExpr>(node)->getExpr());
    }
    default:
      refuse_expression(node);
  }
}

FunctionLowering::Value FunctionLowering::object(Node node) {
  const Place found = place(node);
  if (found.bits)
    context_.unsupported(node->getExprLoc(), "this use of a choice between bit-fields");
  return found.storage;
}

FunctionLowering::Value FunctionLowering::named(const clang::ValueDecl* declaration, Node use) {
  const clang::SourceLocation where = use->getExprLoc();
  if (const auto* function = dyn_cast<clang::FunctionDecl>(declaration)) {
    return build_.deref(program_.function_address(function, where));
  }
  if (Value local = places_.lookup(declaration)) {
    // A reference is followed where it is used, which is where an error about it belongs.
    const bool follows = local->op == ir::Op::deref && local != result_;
    return follows ? build_.deref(local->operand(), locate(use)) : local;
  }
  const auto* variable = dyn_cast<clang::VarDecl>(declaration);
  const bool is_constant = variable != nullptr && program_.constants.is_constant_local(variable);
  if (const clang::FieldDecl* capture = is_constant ? nullptr : captures_.lookup(declaration)) {
    Value field = build_.member(closure_, types_.member(capture).field);
    return capture->getType()->isReferenceType() ? build_.deref(field, locate(use)) : field;
  }
  if (ir::Variable* shared = variable != nullptr ? program_.group_variable(variable) : nullptr) {
    return build_.variable(shared);
  }
  return program_.constants.global(declaration, where);
}

FunctionLowering::Place FunctionLowering::field_of(Value record, const clang::FieldDecl* field) {
  types_.lower_value(record_type(field->getParent()), here_);
  const Member member = types_.member(field);
  return {member.field != nullptr ? build_.member(record, member.field) : record, member.bits};
}

FunctionLowering::Place FunctionLowering::member_access(const clang::MemberExpr* node) {
  const auto* field = dyn_cast<clang::FieldDecl>(node->getMemberDecl());
  if (field == nullptr) {
    if (node->getBase()->HasSideEffects(context_.ast)) discard(node->getBase());
    return {named(node->getMemberDecl(), node)};
  }
  const Place member = field_of(node->isArrow() ? build_.deref(value(node->getBase()), locate(node))
                                                : object(node->getBase()),
                                field);
  return field->getType()->isReferenceType() ? Place{build_.deref(member.storage, locate(node))}
                                             : member;
}

/// A typedef can loosen the rules for what a pointer reaches.
void FunctionLowering::note_attributes(Node access) {
  const clang::QualType type = access->getType();
  const clang::TagDecl* tag = type->getAsTagDecl();
  bool may_alias = tag != nullptr && tag->hasAttr<clang::MayAliasAttr>();
  for (const auto* alias = type->getAs<clang::TypedefType>(); alias != nullptr;
       alias = alias->desugar()->getAs<clang::TypedefType>()) {
    may_alias |= alias->getDecl()->hasAttr<clang::MayAliasAttr>();
  }
  if (may_alias) context_.module.strict_aliasing = false;
  if (type->isArithmeticType() &&
      context_.ast.getTypeAlign(type) < context_.ast.getTypeAlign(type.getCanonicalType())) {
    context_.refuse(access->getExprLoc(), "misaligned",
                    "a kernel cannot follow a pointer to an under-aligned type",
                    "copy the bytes with memcpy");
  }
}

FunctionLowering::Value FunctionLowering::subscript(const clang::ArraySubscriptExpr* node) {
  if (!node->getBase()->getType()->isPointerType()) type_of(node->getBase());
  note_attributes(node);
  Sequence operands(*this);
  operands.add(value(node->getLHS()));
  operands.add(value(node->getRHS()));
  Values values = operands.finish();
  if (node->getBase() != node->getLHS()) std::swap(values[0], values[1]);
  Value index = values[1]->type->is_record() ? part(values[1], 0) : values[1];
  if (index->type->is_bool()) index = build_.cast(build_.types.i32(), index);
  const auto* array =
      context_.ast.getAsConstantArrayType(node->getBase()->IgnoreParenImpCasts()->getType());
  if (array != nullptr && array->getZExtSize() > 0 && !locate(node).in_library) {
    index = checked(index, build_.literal(build_.types.u64(), array->getZExtSize()), node);
  }
  return build_.deref(build_.pointer_add(values[0], index), locate(node));
}

FunctionLowering::Value FunctionLowering::to_base(Value object, const clang::CastExpr* node) {
  const clang::QualType from = node->getSubExpr()->getType();
  const clang::CXXRecordDecl* derived =
      from->isPointerType() ? from->getPointeeCXXRecordDecl() : from->getAsCXXRecordDecl();
  for (const clang::CXXBaseSpecifier* step : node->path()) {
    types_.lower_value(record_type(derived), node->getExprLoc());
    const clang::CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    object = build_.member(object, types_.base(derived, base));
    derived = base;
  }
  return object;
}

std::int64_t FunctionLowering::base_offset(const clang::CastExpr* node, clang::QualType derived) {
  const clang::CXXRecordDecl* record = derived->getAsCXXRecordDecl();
  std::int64_t offset = 0;
  for (const clang::CXXBaseSpecifier* step : node->path()) {
    const clang::CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
    offset += static_cast<std::int64_t>(types_.base(record, base)->offset);
    record = base;
  }
  if (node->getCastKind() == clang::CK_BaseToDerived) types_.note_downcast(record);
  return offset;
}

FunctionLowering::Place FunctionLowering::cast_place(const clang::CastExpr* node) {
  std::int64_t offset = 0;
  switch (node->getCastKind()) {
    case clang::CK_DerivedToBase:
    case clang::CK_UncheckedDerivedToBase:
      return {to_base(object(node->getSubExpr()), node)};
    case clang::CK_BaseToDerived:
      offset = -base_offset(node, node->getType());
      [[fallthrough]];
    case clang::CK_NoOp:
    case clang::CK_LValueBitCast:
      return {build_.deref(build_.byte_offset(build_.types.pointer(types_.lower(node->getType())),
                                              address(node->getSubExpr()),
                                              build_.literal(build_.types.i64(), offset)),
                           locate(node))};
    default:
      return {cast_value(node)};  // which refuses the other kinds
  }
}

FunctionLowering::Place FunctionLowering::binary_place(const clang::BinaryOperator* node) {
  if (node->isAssignmentOp()) return assignment(node, true);
  if (node->isCommaOp()) {
    discard(node->getLHS());
    return place(node->getRHS());
  }
  Sequence operands(*this);
  operands.add(node->getOpcode() == clang::BO_PtrMemI ? value(node->getLHS())
                                                      : address(node->getLHS()));
  operands.add(value(node->getRHS()));
  const Values values = operands.finish();
  const ir::Type* pointer = build_.types.pointer(types_.lower(node->getType()));
  return {build_.deref(build_.byte_offset(pointer, values[0], values[1]), locate(node))};
}

FunctionLowering::Value FunctionLowering::load(Node node) {
  node = unwrap(node);
  if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(node)) {
    const Nesting nesting(*this, node);
    return choose(choice, [&](Node arm) { return load(arm); });
  }
  if (const auto* pair = dyn_cast<clang::BinaryOperator>(node);
      pair != nullptr && pair->isCommaOp()) {
    const Nesting nesting(*this, node);
    discard(pair->getLHS());
    return load(pair->getRHS());
  }
  if (Value constant = named_constant(node)) return constant;
  if (Value chosen = load_extreme(node)) return chosen;
  type_of(node);
  return read(place(node), node->getType());
}

/// std::min, max and clamp choose between references, which seldom share an address space. Where
/// the choice is read at once, they choose between the numbers instead.
FunctionLowering::Value FunctionLowering::load_extreme(Node node) {
  const auto* called = dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = called != nullptr ? called->getDirectCallee() : nullptr;
  if (callee == nullptr || !callee->isInStdNamespace() || callee->getIdentifier() == nullptr ||
      !node->getType()->isArithmeticType() || node->getType()->isEnumeralType() ||
      node->getType()->isFloat16Type() || !type_of(node)->is_number()) {
    return nullptr;
  }
  const llvm::StringRef name = callee->getName();
  if (called->getNumArgs() != (name == "clamp" ? 3 : 2) ||
      (name != "min" && name != "max" && name != "clamp")) {
    return nullptr;
  }
  const llvm::ArrayRef<Node> operands(called->getArgs(), called->getNumArgs());
  Values numbers(operands.size());
  // Another argument may change what a reference leads to, so that is read last.
  std::vector<std::size_t> referred;
  for (const std::size_t i : program_.order.of_arguments(called, operands)) {
    const bool is_late =
        !isa<clang::MaterializeTemporaryExpr>(operands[i]->IgnoreParenBaseCasts()) &&
        program_.order.others_have_effects(operands[i], operands);
    numbers[i] = is_late ? pinned(object(operands[i])) : save(load(operands[i]), "value");
    if (is_late) referred.push_back(i);
  }
  for (const std::size_t i : referred)
    numbers[i] = save(read({numbers[i]}, operands[i]->getType()), "value");
  const auto larger = [&](Value a, Value b) {
    return build_.select(build_.binary(ir::Op::less, a, b), b, a);
  };
  const auto smaller = [&](Value a, Value b) {
    return build_.select(build_.binary(ir::Op::less, b, a), b, a);
  };
  if (name == "clamp") return smaller(save(larger(numbers[0], numbers[1]), "value"), numbers[2]);
  return name == "min" ? smaller(numbers[0], numbers[1]) : larger(numbers[0], numbers[1]);
}

FunctionLowering::Value FunctionLowering::read(const Place& place, clang::QualType type) {
  const ir::Type* lowered = types_.lower_value(type, here_);
  if (lowered->is_empty) return build_.zero(lowered);
  if (!place.bits) return place.storage;
  if (lowered->is_record()) context_.unsupported(here_, "a 128-bit bit-field");
  return read_bits(build_, place.storage, *place.bits, lowered);
}

void FunctionLowering::write(const Place& place, Value value) {
  if (!place.bits) return store(place.storage, value);
  if (value->type->is_record()) context_.unsupported(here_, "a 128-bit bit-field");
  Value storage = place.storage->type->is_array() ? pinned(place.storage) : place.storage;
  for (const auto& [word, updated] : write_bits(build_, storage, *place.bits, save(value))) {
    store(word, updated);
  }
}

FunctionLowering::Place FunctionLowering::assignment(const clang::BinaryOperator* node,
                                                     bool is_used) {
  type_of(node);
  note_atomic_fix(context_, node, node->getLHS());
  Sequence right_first(*this);
  const bool updates_half =
      node->isCompoundAssignmentOp() && node->getRHS()->getType()->isFloat16Type();
  right_first.add(updates_half ? unrounded(node->getRHS()) : value(node->getRHS()));
  if (!is_used && chooses_bit_field(unwrap(node->getLHS()))) {
    Value stored = save(right_first.finish().front());
    const std::function<Value(Node)> store_in = [&](Node arm) -> Value {
      arm = unwrap(arm);
      if (chooses_bit_field(arm)) return choose(cast<clang::ConditionalOperator>(arm), store_in);
      assign_to(place(arm), stored, node);
      return nullptr;
    };
    return {store_in(node->getLHS())};
  }
  Place target = place(node->getLHS());
  if (is_used) target.storage = pinned(target.storage);
  assign_to(target, right_first.finish().front(), node);
  return target;
}

void FunctionLowering::assign_to(const Place& target, Value stored,
                                 const clang::BinaryOperator* node) {
  if (const auto* compound = dyn_cast<clang::CompoundAssignOperator>(node)) {
    const clang::QualType type = node->getLHS()->getType();
    const clang::QualType common = compound->getComputationLHSType();
    if (common->isFloat16Type()) return update_half(target, stored, compound);
    Value old = convert(read(target, type), type, common);
    stored = arithmetic(clang::BinaryOperator::getOpForCompoundAssignment(node->getOpcode()), old,
                        stored, common);
    stored = convert(stored, compound->getComputationResultType(), type);
  }
  write(target, stored);
}

FunctionLowering::Place FunctionLowering::increment(const clang::UnaryOperator* node,
                                                    bool is_used) {
  const clang::ASTContext& ast = context_.ast;
  const clang::QualType type = node->getSubExpr()->getType();
  note_atomic_fix(context_, node, node->getSubExpr());
  Place target = place(node->getSubExpr());
  if (is_used) target.storage = pinned(target.storage);
  Value old = read(target, type);
  const Place result = is_used && node->isPostfix() ? Place{save(old, "old")} : target;
  const clang::QualType common = ast.isPromotableIntegerType(type)
                                     ? ast.getPromotedIntegerType(type)
                                 : type->isFloat16Type() ? ast.FloatTy
                                                         : type;
  Value one = build_.literal(build_.types.i32(), 1);
  if (!type->isPointerType()) one = convert(one, ast.IntTy, common);
  Value updated = arithmetic(node->isIncrementOp() ? clang::BO_Add : clang::BO_Sub,
                             convert(old, type, common), one, common);
  write(target, convert(updated, common, type));
  return result;
}

}  // namespace clkc::frontend
