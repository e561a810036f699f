// Expressions that compute a value.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/lower/function_lowering.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

using ir::Op;

/// Drivers limit how deep brackets nest, and passes walk expressions more than once.
constexpr std::uint32_t deepest_expression = 48;

/// Also one in a thin wrapper, as in the literal `1.5s`.
bool has_opaque_operand(const clang::Expr* node) {
  return llvm::any_of(node->children(), [](const clang::Stmt* child) {
    const auto* operand = dyn_cast_or_null<clang::Expr>(child);
    if (operand == nullptr) return false;
    const clang::RecordDecl* record = operand->getType()->getAsRecordDecl();
    return TypeLowering::is_opaque(record != nullptr && !record->field_empty()
                                       ? record->field_begin()->getType()
                                       : operand->getType());
  });
}

const clang::ValueDecl* named_declaration(const clang::Expr* node) {
  if (const auto* reference = dyn_cast<clang::DeclRefExpr>(node)) return reference->getDecl();
  const auto* member = dyn_cast<clang::MemberExpr>(node);
  return member != nullptr ? member->getMemberDecl() : nullptr;
}

}  // namespace

FunctionLowering::Value FunctionLowering::value(Node node) {
  const Nesting nesting(*this, node);
  node = unwrap(node);
  if (node->isGLValue()) return load(node);
  if (node->getType()->isVoidType()) {
    discard(node);
    return nullptr;
  }
  Value result = folded_opaque(node);
  if (result == nullptr) result = value_of_kind(node);
  return result->depth > deepest_expression ? save(result) : result;
}

/// `long double` may take part in a constant. Null if the node is no such constant.
FunctionLowering::Value FunctionLowering::folded_opaque(Node node) {
  const bool may_fold = !type_of(node)->holds_pointers && !types_.is_indirect(node->getType());
  return may_fold && has_opaque_operand(node) ? program_.constants.try_fold(node) : nullptr;
}

FunctionLowering::Value FunctionLowering::value_of_kind(Node node) {
  if (const auto* conversion = dyn_cast<clang::CastExpr>(node)) return cast_value(conversion);
  if (const auto* operation = dyn_cast<clang::BinaryOperator>(node)) return binary(operation);
  if (const auto* operation = dyn_cast<clang::UnaryOperator>(node)) return unary(operation);
  if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(node)) {
    return choose(choice, [&](Node arm) { return value(arm); });
  }
  if (const auto* called = dyn_cast<clang::CallExpr>(node)) {
    return types_.is_indirect(node->getType()) ? materialize(node, false) : call(called, nullptr);
  }
  switch (node->getStmtClass()) {
    case clang::Stmt::ConstantExprClass: {
      if (Value named =
              named_constant(cast<clang::ConstantExpr>(node)->getSubExpr()->IgnoreParenImpCasts());
          named != nullptr && named->type == type_of(node)) {
        return named;
      }
      return program_.constants.lower(cast<clang::ConstantExpr>(node)->getAPValueResult(),
                                      node->getType(), node->getExprLoc());
    }
    case clang::Stmt::CXXThisExprClass:
      return this_;
    case clang::Stmt::CXXNullPtrLiteralExprClass:
    case clang::Stmt::GNUNullExprClass:
      return build_.zero(type_of(node));
    case clang::Stmt::CXXNewExprClass:
      return placement_new(cast<clang::CXXNewExpr>(node));
    case clang::Stmt::StmtExprClass:
      return statement_expression(cast<clang::StmtExpr>(node));
    case clang::Stmt::ArrayInitIndexExprClass:
      return build_.cast(type_of(node), array_index_);
    case clang::Stmt::OpaqueValueExprClass: {
      const auto* opaque = cast<clang::OpaqueValueExpr>(node);
      Value bound = opaque_values_.lookup(opaque);
      return bound != nullptr ? bound : value(opaque->getSourceExpr());
    }
    case clang::Stmt::CXXDefaultInitExprClass: {
      const llvm::SaveAndRestore self(this_, under_construction_);
      return value(cast<clang::CXXDefaultInitExpr>(node)->getExpr());
    }
    case clang::Stmt::SourceLocExprClass: {
      const auto* position = cast<clang::SourceLocExpr>(node);
      if (position->getParentContext() != declaration_) {
        context_.unsupported(here_, "a source location as a default argument");
      }
      return program_.constants.lower(position->EvaluateInContext(context_.ast, nullptr),
                                      node->getType(), here_);
    }
    case clang::Stmt::ImplicitValueInitExprClass:
    case clang::Stmt::CXXScalarValueInitExprClass:
      return program_.constants.value_initialized(node->getType(), node->getExprLoc());
    case clang::Stmt::InitListExprClass:
    case clang::Stmt::CXXParenListInitExprClass:
      return is_plain_value(node) ? list_value(node) : materialize(node, false);
    case clang::Stmt::CXXConstructExprClass:
    case clang::Stmt::CXXTemporaryObjectExprClass: {
      const auto* construction = cast<clang::CXXConstructExpr>(node);
      if (!is_plain_value(node)) return materialize(node, false);
      return construction->getNumArgs() == 1
                 ? trivial_copy(construction)
                 : program_.constants.value_initialized(node->getType(), here_);
    }
    case clang::Stmt::AtomicExprClass:
      return atomic(cast<clang::AtomicExpr>(node));
    case clang::Stmt::LambdaExprClass:
    case clang::Stmt::CXXStdInitializerListExprClass:
      return materialize(node, false);
    default:
      if (Value named = named_constant(node)) return named;
      if (Value folded = program_.constants.try_fold(node)) return folded;
      refuse_expression(node);
  }
}

void FunctionLowering::refuse_expression(Node node) const {
  context_.unsupported(node->getExprLoc(), isa<clang::CXXTypeidExpr>(node) ? "typeid"
                                           : isa<clang::VAArgExpr>(node)
                                               ? "reading the arguments for '...'"
                                               : "this expression");
}

/// The value of an enumerator or a constant number, under its name if that is the user's.
FunctionLowering::Value FunctionLowering::named_constant(Node node) {
  const clang::ValueDecl* declared = named_declaration(node);
  const auto* variable = dyn_cast_or_null<clang::VarDecl>(declared);
  const bool may_be_constant =
      variable != nullptr ? variable->getType().isConstQualified() && !places_.contains(variable)
                          : llvm::isa_and_nonnull<clang::EnumConstantDecl>(declared);
  if (!may_be_constant || !type_of(node)->is_number()) return nullptr;
  Value folded = program_.constants.try_fold(node);
  if (folded == nullptr || folded->type->is_bool() ||
      context_.locate(declared->getLocation()).in_library) {
    return folded;
  }
  ir::Expr named = *folded;
  named.text = context_.module.keep(declared->getNameAsString());
  return context_.module.add(std::move(named));
}

void FunctionLowering::discard(Node node) {
  const Nesting nesting(*this, node);
  node = unwrap(node);
  const auto* binary_node = dyn_cast<clang::BinaryOperator>(node);
  const auto* unary_node = dyn_cast<clang::UnaryOperator>(node);
  const auto* conversion = dyn_cast<clang::CastExpr>(node);
  discarded_ = node;
  if (binary_node != nullptr && binary_node->isCommaOp()) {
    discard(binary_node->getLHS());
    discard(binary_node->getRHS());
  } else if (binary_node != nullptr && binary_node->isAssignmentOp()) {
    assignment(binary_node, false);
  } else if (unary_node != nullptr && unary_node->isIncrementDecrementOp()) {
    increment(unary_node, false);
  } else if (conversion != nullptr && conversion->getCastKind() == clang::CK_ToVoid) {
    if (conversion->getSubExpr()->HasSideEffects(context_.ast)) discard(conversion->getSubExpr());
  } else if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(node)) {
    choose(choice, [&](Node arm) -> Value {
      discard(arm);
      return nullptr;
    });
  } else if (isa<clang::CXXThrowExpr>(node)) {
    fail(node, node);
  } else if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(node)) {
    program_.refuse_host_only(deletion->getOperatorDelete(), node->getExprLoc());
  } else if (node->isGLValue()) {
    place(node);
  } else if (!node->getType()->isVoidType()) {
    types_.is_indirect(node->getType()) ? materialize(node, false) : value(node);
  } else if (const auto* called = dyn_cast<clang::CallExpr>(node)) {
    call(called, nullptr);
  } else if (const auto* block = dyn_cast<clang::StmtExpr>(node)) {
    statement_expression(block);
  } else if (const auto* operation = dyn_cast<clang::AtomicExpr>(node)) {
    atomic(operation);
  } else if (node->HasSideEffects(context_.ast)) {
    refuse_expression(node);
  }
}

FunctionLowering::Value FunctionLowering::unary(const clang::UnaryOperator* node) {
  Node operand = node->getSubExpr();
  if (node->isIncrementDecrementOp()) return increment(node, true).storage;
  if (node->getOpcode() == clang::UO_AddrOf) {
    if (node->getType()->isMemberPointerType()) return program_.constants.try_fold(node);
    const llvm::SaveAndRestore past_end(address_operand_, unwrap(operand));
    return address(operand);
  }
  Value input = value(operand);
  const bool is_complex = operand->getType()->isComplexType();
  if (is_complex) input = save(input);
  switch (node->getOpcode()) {
    case clang::UO_LNot:
      return build_.unary(Op::logical_not, input);
    case clang::UO_Real:
      return is_complex ? part(input, 0) : input;
    case clang::UO_Imag:
      return is_complex ? part(input, 1) : build_.zero(input->type);
    case clang::UO_Minus:
    case clang::UO_Not: {
      program_.order.check_negation(operand);
      const bool negates = node->getOpcode() == clang::UO_Minus;
      if (node->getType()->isFloat16Type()) {
        const ir::Type* i32 = build_.types.i32();
        return build_.cast(input->type, build_.binary(Op::bit_xor, build_.cast(i32, input),
                                                      build_.literal(i32, 0x8000)));
      }
      if (is_complex) {
        return build_.aggregate(
            input->type, {negates ? build_.unary(Op::negate, part(input, 0)) : part(input, 0),
                          build_.unary(Op::negate, part(input, 1))});
      }
      if (input->type->is_record())
        return call_support(negates ? "wide_negate" : "wide_not", {input});
      if (negates && input->type->is_integer() && context_.options.wraps) {
        return arithmetic(clang::BO_Sub, build_.zero(input->type), input, node->getType());
      }
      return build_.unary(negates ? Op::negate : Op::bit_not, input);
    }
    default:
      return input;
  }
}

FunctionLowering::Value FunctionLowering::binary(const clang::BinaryOperator* node) {
  if (node->isLogicalOp()) return logical(node);
  if (node->isCommaOp()) {
    discard(node->getLHS());
    return value(node->getRHS());
  }
  const clang::QualType type = node->getLHS()->getType();
  if (type->isFloat16Type() && node->getRHS()->getType()->isFloat16Type())
    return node->isComparisonOp() ? half_operation(node) : round_to_half(half_operation(node));
  const Values values = operands_of(node, [&](Node operand) { return value(operand); });
  if (node->getOpcode() == clang::BO_Cmp)
    return three_way(node, save(values[0]), save(values[1]), type);
  return arithmetic(node->getOpcode(), values[0], values[1], type);
}

/// Left and right, evaluated in the host compiler's order.
FunctionLowering::Values FunctionLowering::operands_of(const clang::BinaryOperator* node,
                                                       const std::function<Value(Node)>& lower) {
  Sequence operands(*this);
  const bool right_first = program_.order.takes_right_first(node);
  operands.add(lower(right_first ? node->getRHS() : node->getLHS()));
  operands.add(lower(right_first ? node->getLHS() : node->getRHS()));
  Values values = operands.finish();
  if (right_first) std::swap(values[0], values[1]);
  return values;
}

FunctionLowering::Value FunctionLowering::logical(const clang::BinaryOperator* node) {
  const bool is_and = node->getOpcode() == clang::BO_LAnd;
  Value left = value(node->getLHS());
  if (left->is_literal()) return (left->bits != 0) == is_and ? value(node->getRHS()) : left;
  Value right = nullptr;
  ir::Block effects = branch([&] { right = value(node->getRHS()); });
  if (effects.empty()) return build_.binary(is_and ? Op::logical_and : Op::logical_or, left, right);
  ir::Variable* result = context_.module.temporary(left->type, "holds");
  emit(ir::declare(result, nullptr, {}));
  effects.push_back(ir::assign(build_.variable(result), right, locate(node)));
  ir::Block decided = {ir::assign(build_.variable(result), build_.boolean(!is_and), locate(node))};
  if (!is_and) std::swap(effects, decided);
  emit(ir::if_then(left, std::move(effects), std::move(decided), {}));
  return build_.variable(result);
}

FunctionLowering::Value FunctionLowering::three_way(const clang::BinaryOperator* node, Value left,
                                                    Value right, clang::QualType operand_type) {
  const clang::ComparisonCategoryInfo& category =
      context_.ast.CompCategories.getInfoForType(node->getType());
  const ir::Type* type = type_of(node);
  const auto outcome = [&](const clang::ComparisonCategoryInfo::ValueInfo* info) {
    return program_.constants.integer(info->getIntValue(), type->fields.front().type);
  };
  const auto holds = [&](clang::BinaryOperatorKind kind) {
    return arithmetic(kind, left, right, operand_type);
  };
  Value result = outcome(category.getEqualOrEquiv());
  if (category.isPartial())
    result = build_.select(holds(clang::BO_EQ), result, outcome(category.getUnordered()));
  result = build_.select(holds(clang::BO_GT), outcome(category.getGreater()), result);
  return build_.aggregate(
      type, {build_.select(holds(clang::BO_LT), outcome(category.getLess()), result)});
}

/// `arm` gives null where no value is wanted.
FunctionLowering::Value FunctionLowering::choose(const clang::AbstractConditionalOperator* node,
                                                 const std::function<Value(Node)>& arm) {
  if (const auto* shortened = dyn_cast<clang::BinaryConditionalOperator>(node)) {
    Node common = shortened->getCommon();
    Value shared = common->isGLValue() ? pinned(object(common)) : save(value(common));
    opaque_values_[shortened->getOpaqueValue()] = shared;
  }
  const auto lower_arm = [&](Node operand) -> Value {
    if (!isa<clang::CXXThrowExpr>(unwrap(operand))) return arm(operand);
    discard(operand);
    return nullptr;
  };
  Value test = value(node->getCond());
  Node taken = test->is_literal(0) ? node->getFalseExpr() : node->getTrueExpr();
  if (test->is_literal() && !isa<clang::CXXThrowExpr>(unwrap(taken))) return arm(taken);

  Value if_true = nullptr;
  Value if_false = nullptr;
  ir::Block body = branch([&] { if_true = lower_arm(node->getTrueExpr()); });
  ir::Block other = branch([&] { if_false = lower_arm(node->getFalseExpr()); });
  if (body.empty() && other.empty() && if_true != nullptr)
    return build_.select(test, if_true, if_false);
  Value result = nullptr;
  if (Value either = if_true != nullptr ? if_true : if_false) {
    ir::Variable* chosen = context_.module.temporary(either->type, "chosen");
    emit(ir::declare(chosen, nullptr, {}));
    result = build_.variable(chosen);
    if (if_true != nullptr) body.push_back(ir::assign(result, if_true, locate(node)));
    if (if_false != nullptr) other.push_back(ir::assign(result, if_false, locate(node)));
  }
  emit(ir::if_then(test, std::move(body), std::move(other), {}));
  return result;
}

FunctionLowering::Value FunctionLowering::reinterpret(const ir::Type* type, Value object) {
  if (type->is_number() && object->type->is_number()) return build_.bit_cast(type, object);
  Value copy = new_temporary(type);
  const ir::Type* bytes = build_.types.pointer(build_.types.u8());
  call_support("copy_bytes", {build_.cast(bytes, build_.address(copy)),
                              build_.cast(bytes, build_.address(object)),
                              build_.literal(build_.types.u64(), type->size)});
  return copy;
}

FunctionLowering::Value FunctionLowering::member_pointer_cast(const clang::CastExpr* node) {
  Value pointer = save(value(node->getSubExpr()));
  const bool to_derived = node->getCastKind() == clang::CK_BaseToDerivedMemberPointer;
  const auto* derived =
      (to_derived ? node : node->getSubExpr())->getType()->castAs<clang::MemberPointerType>();
  const std::int64_t offset = base_offset(node, record_type(derived->getMostRecentCXXRecordDecl()));
  Value shift = build_.literal(build_.types.i64(), to_derived ? offset : -offset);
  if (pointer->type->is_record()) {
    return build_.aggregate(pointer->type,
                            {part(pointer, 0), build_.binary(Op::add, part(pointer, 1), shift)});
  }
  return build_.select(convert(pointer, node->getType(), context_.ast.BoolTy),
                       build_.binary(Op::add, pointer, shift), pointer);
}

FunctionLowering::Value FunctionLowering::cast_value(const clang::CastExpr* node) {
  Node operand = node->getSubExpr();
  const auto shifted = [&](std::int64_t offset) {
    Value pointer = save(value(operand), "p");
    Value moved =
        build_.byte_offset(type_of(node), pointer, build_.literal(build_.types.i64(), offset));
    if (offset == 0) return moved;
    return build_.select(build_.cast(build_.types.boolean(), pointer), moved,
                         build_.zero(moved->type));
  };
  switch (node->getCastKind()) {
    case clang::CK_LValueToRValue:
      return load(operand);
    case clang::CK_ArrayToPointerDecay:
      return build_.address(build_.index(object(operand), build_.zero(build_.types.i32())));
    case clang::CK_FunctionToPointerDecay:
    case clang::CK_BuiltinFnToFnPtr:
      return address(operand);
    case clang::CK_NullToPointer:
    case clang::CK_NullToMemberPointer:
      if (operand->HasSideEffects(context_.ast)) discard(operand);
      return program_.constants.value_initialized(node->getType(), here_);
    case clang::CK_LValueToRValueBitCast:
      return reinterpret(type_of(node), object(operand));
    case clang::CK_UncheckedDerivedToBase:
    case clang::CK_DerivedToBase:
      if (node->getType()->isRecordType()) return to_base(object(operand), node);
      if (node->getCastKind() == clang::CK_UncheckedDerivedToBase ||
          isa<clang::CXXThisExpr>(unwrap(operand))) {
        return build_.address(to_base(build_.deref(value(operand), locate(node)), node));
      }
      return shifted(base_offset(node, operand->getType()->getPointeeType()));
    case clang::CK_BaseToDerived:
      return shifted(-base_offset(node, node->getType()->getPointeeType()));
    case clang::CK_BaseToDerivedMemberPointer:
    case clang::CK_DerivedToBaseMemberPointer:
      return member_pointer_cast(node);
    case clang::CK_Dynamic:
      context_.refuse(node->getExprLoc(), "virtual-call", "a kernel cannot use dynamic_cast",
                      "use a template, or std::variant with std::visit");
    case clang::CK_IntegralToPointer:
      if (value(operand)->is_literal(0)) return build_.zero(type_of(node));
      context_.refuse(node->getExprLoc(), "integer-to-pointer",
                      "a kernel cannot make a pointer from an integer",
                      "add an offset to the pointer that it came from");
    default:
      if (operand->getType()->isFloat16Type() && !node->getType()->isFloat16Type())
        return convert(half_operand(operand), context_.ast.FloatTy, node->getType());
      return convert(value(operand), operand->getType(), node->getType());
  }
}

}  // namespace clkc::frontend
