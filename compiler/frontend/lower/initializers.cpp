// Building objects in their final place, as guaranteed elision demands.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/lower/function_lowering.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

/// Braces and C++20's parentheses, seen alike.
struct List {
  llvm::ArrayRef<clang::Expr*> parts;
  const clang::Expr* filler = nullptr;
  const clang::FieldDecl* union_member = nullptr;
};

std::optional<List> as_list(const clang::Expr* node) {
  if (const auto* braces = dyn_cast<clang::InitListExpr>(node)) {
    return List{braces->inits(), braces->getArrayFiller(), braces->getInitializedFieldInUnion()};
  }
  if (const auto* parentheses = dyn_cast<clang::CXXParenListInitExpr>(node)) {
    return List{parentheses->getInitExprs(), parentheses->getArrayFiller(),
                parentheses->getInitializedFieldInUnion()};
  }
  return std::nullopt;
}

const clang::StringLiteral* as_string(const clang::Expr* node) {
  const auto* braces = dyn_cast<clang::InitListExpr>(node);
  if (braces != nullptr && braces->isStringLiteralInit())
    node = braces->getInit(0)->IgnoreParenImpCasts();
  return node->getType()->isArrayType() ? dyn_cast<clang::StringLiteral>(node) : nullptr;
}

/// Whether an initialiser could read parts of the object that it is initialising.
bool refers_to_self(const clang::Stmt* node, const clang::VarDecl* variable, bool this_is_self) {
  if (node == nullptr) return false;
  if (isa<clang::CXXThisExpr>(node)) return this_is_self;
  if (const auto* member_default = dyn_cast<clang::CXXDefaultInitExpr>(node)) {
    return refers_to_self(member_default->getExpr(), variable, true);
  }
  const auto* reference = dyn_cast<clang::DeclRefExpr>(node);
  return (reference != nullptr && reference->getDecl() == variable) ||
         llvm::any_of(node->children(), [&](const clang::Stmt* child) {
           return refers_to_self(child, variable, this_is_self);
         });
}

/// The bases, then the members, that a struct's list initialises.
std::vector<FieldSource> initialized_parts(const clang::CXXRecordDecl* record, const List& list) {
  if (record->isUnion()) return std::vector(list.parts.size(), FieldSource{list.union_member});
  std::vector<FieldSource> parts;
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    parts.push_back({nullptr, base.getType()->getAsCXXRecordDecl()});
  }
  for (const clang::FieldDecl* field : record->fields()) {
    if (!field->isUnnamedBitField()) parts.push_back({field});
  }
  parts.resize(std::min(parts.size(), list.parts.size()));
  return parts;
}

}  // namespace

/// Whether it makes no difference if the value is computed elsewhere and copied into place.
bool FunctionLowering::is_plain_value(Node node) {
  node = unwrap(node);
  if (const auto* member_default = dyn_cast<clang::CXXDefaultInitExpr>(node)) {
    return is_plain_value(member_default->getExpr());
  }
  if (node->isGLValue() || (!node->getType()->isRecordType() && !node->getType()->isArrayType()) ||
      isa<clang::ImplicitValueInitExpr, clang::ConstantExpr>(node) || as_string(node) != nullptr) {
    return true;
  }
  if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(node)) {
    return construction->getConstructor()->isTrivial();
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(node)) {
    return is_plain_value(choice->getTrueExpr()) && is_plain_value(choice->getFalseExpr());
  }
  if (isa<clang::CallExpr>(node)) return !types_.is_indirect(node->getType());
  const auto* operation = dyn_cast<clang::BinaryOperator>(node);
  if (isa<clang::CastExpr, clang::StmtExpr>(node) ||
      (operation != nullptr && !operation->isCommaOp()))
    return true;
  const std::optional<List> list = as_list(node);
  if (!list || has_overlaid_data(type_of(node))) return false;
  const clang::CXXRecordDecl* record = node->getType()->getAsCXXRecordDecl();
  if (record != nullptr &&
      llvm::any_of(record->fields(), [](const auto* field) { return field->isBitField(); })) {
    return false;
  }
  const bool filler_is_constant =
      list->filler == nullptr || isa<clang::ImplicitValueInitExpr>(list->filler) ||
      (is_plain_value(list->filler) && !list->filler->HasSideEffects(context_.ast));
  return filler_is_constant &&
         llvm::all_of(list->parts, [&](Node part) { return is_plain_value(part); }) &&
         !refers_to_self(node, being_declared_, isa<clang::CXXConstructorDecl>(declaration_));
}

FunctionLowering::Value FunctionLowering::list_value(Node node) {
  const ir::Type* type = type_of(node);
  if (const clang::StringLiteral* text = as_string(node))
    return program_.constants.characters(text, type);
  const List list = *as_list(node);
  const clang::CXXRecordDecl* record = node->getType()->getAsCXXRecordDecl();
  const std::vector<FieldSource> targets =
      record != nullptr ? initialized_parts(record, list) : std::vector<FieldSource>();
  Sequence in_order(*this);
  for (const auto& [i, part] : llvm::enumerate(list.parts)) {
    const clang::FieldDecl* field = i < targets.size() ? targets[i].member : nullptr;
    const bool binds = field != nullptr && field->getType()->isReferenceType();
    const clang::StringLiteral* text = binds ? nullptr : as_string(unwrap(part));
    in_order.add(binds             ? address(part)
                 : text != nullptr ? program_.constants.characters(text, type_of(part))
                                   : value(part));
  }
  if (list.filler != nullptr) in_order.add(value(list.filler));
  Values values = in_order.finish();
  if (values.empty()) return program_.constants.value_initialized(node->getType(), here_);
  if (list.filler != nullptr) {
    Value filler = values.back();
    values.pop_back();
    if (filler->op != ir::Op::zero && !filler->is_literal(0)) values.resize(type->count, filler);
  }
  if (!type->is_aggregate() || (values.size() == 1 && values.front()->type == type))
    return values.front();
  if (record == nullptr) return build_.aggregate(type, values);
  if (type->is_union) return build_.aggregate(type, values, types_.member(list.union_member).field);
  Values parts;
  for (const ir::Field& field : type->fields) parts.push_back(build_.zero(field.type));
  for (const auto& [i, target] : llvm::enumerate(targets)) {
    const ir::Field* field = target.base != nullptr ? types_.base(record, target.base)
                                                    : types_.member(target.member).field;
    parts[ir::field_position(type, field)] = values[i];
  }
  return build_.aggregate(type, parts);
}

void FunctionLowering::initialize(Value target, Node node) {
  const Nesting nesting(*this, node);
  node = unwrap(node);
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(node);
  if (const clang::StringLiteral* text = as_string(node)) {
    store(target, program_.constants.characters(text, target->type));
  } else if (construction != nullptr) {
    construct(target, construction);
  } else if (const auto* member_default = dyn_cast<clang::CXXDefaultInitExpr>(node)) {
    const llvm::SaveAndRestore self(this_, under_construction_);
    initialize(target, member_default->getExpr());
  } else if (is_plain_value(node)) {
    store(target, value(node));
  } else if (as_list(node)) {
    initialize_list(target, node);
  } else if (const auto* called = dyn_cast<clang::CallExpr>(node)) {
    call(called, target);
  } else if (const auto* choice = dyn_cast<clang::AbstractConditionalOperator>(node)) {
    choose(choice, [&](Node arm) -> Value {
      initialize(target, arm);
      return nullptr;
    });
  } else if (const auto* comma = dyn_cast<clang::BinaryOperator>(node)) {
    discard(comma->getLHS());
    initialize(target, comma->getRHS());
  } else if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
    for (const auto& [field, captured] :
         llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits())) {
      if (captured == nullptr)
        context_.unsupported(node->getExprLoc(), "capturing an array of variable size");
      initialize_field(target, field, captured);
    }
  } else if (const auto* copy = dyn_cast<clang::ArrayInitLoopExpr>(node)) {
    copy_array(target, copy);
  } else if (const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(node)) {
    Value array = object(list->getSubExpr());
    store(part(target, 0), build_.address(build_.index(array, build_.zero(build_.types.i32()))));
    store(part(target, 1), build_.literal(build_.types.u64(), array->type->count));
  } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(node)) {
    Values arguments = parameter_values();
    arguments.insert(arguments.begin(), build_.address(target));
    invoke(inherited->getConstructor(), arguments, here_);
  } else {
    context_.unsupported(node->getExprLoc(), "this initialiser");
  }
}

void FunctionLowering::initialize_field(Value record, const clang::FieldDecl* field, Node node) {
  const Place target = field_of(record, field);
  if (field->getType()->isReferenceType()) return store(target.storage, address(node));
  if (target.bits) return write(target, value(node));
  initialize(target.storage, node);
}

void FunctionLowering::initialize_list(Value target, Node node) {
  const List list = *as_list(node);
  if (const clang::CXXRecordDecl* record = node->getType()->getAsCXXRecordDecl()) {
    const llvm::SaveAndRestore self(under_construction_, build_.address(target));
    const bool has_bits =
        llvm::any_of(record->fields(), [](const auto* field) { return field->isBitField(); });
    if (has_bits || list.parts.empty()) store(target, build_.zero(target->type));
    for (const auto& [part, source] : llvm::zip(list.parts, initialized_parts(record, list))) {
      if (source.base != nullptr) {
        initialize(build_.member(target, types_.base(record, source.base)), part);
      } else {
        initialize_field(target, source.member, part);
      }
    }
    return;
  }
  for (const auto& [i, part] : llvm::enumerate(list.parts)) {
    initialize(build_.index(target, build_.literal(build_.types.i32(), i)), part);
  }
  if (list.filler == nullptr) return;
  repeat(list.parts.size(), target->type->count,
         [&](Value position) { initialize(build_.index(target, position), list.filler); });
}

FunctionLowering::Value FunctionLowering::trivial_copy(const clang::CXXConstructExpr* node) {
  // Clang wraps a `<=>` that it makes of `==` and `<`. Naming its operands twice has no effect.
  const auto* comparison = dyn_cast<clang::PseudoObjectExpr>(unwrap(node->getArg(0)));
  return load(comparison != nullptr ? comparison->getResultExpr() : node->getArg(0));
}

void FunctionLowering::construct(Value target, const clang::CXXConstructExpr* node) {
  const clang::CXXConstructorDecl* constructor = node->getConstructor();
  program_.refuse_host_only(constructor, node->getExprLoc());
  if (constructor->isTrivial() && node->getNumArgs() == 1) return store(target, trivial_copy(node));
  if (Value constant = folded_opaque(node)) return store(target, constant);
  if (node->requiresZeroInitialization()) {
    store(target, program_.constants.value_initialized(node->getType(), here_));
  }
  if (constructor->isTrivial()) return;
  const std::function<void(Value)> build_in = [&](Value object) {
    if (object->type->is_array()) {
      return repeat(0, object->type->count,
                    [&](Value position) { build_in(build_.index(object, position)); });
    }
    Sequence arguments(*this);
    arguments.add(build_.address(object));
    for (Value given : evaluate_arguments(node, {node->getArgs(), node->getNumArgs()}))
      arguments.add(given);
    invoke(constructor, arguments.finish(), node->getExprLoc());
  };
  build_in(target);
}

void FunctionLowering::copy_array(Value target, const clang::ArrayInitLoopExpr* node) {
  Value source = pinned(object(node->getCommonExpr()->getSourceExpr()));
  const clang::QualType element = context_.ast.getBaseElementType(node->getType());
  if (!element->isRecordType()) return store(target, source);
  opaque_values_[node->getCommonExpr()] = source;
  repeat(0, target->type->count, [&](Value position) {
    const llvm::SaveAndRestore index(array_index_, position);
    initialize(build_.index(target, position), node->getSubExpr());
  });
}

/// A trivial assignment, which must leave alone whatever a derived class keeps in the tail padding.
void FunctionLowering::assign_object(Value target, Value source, clang::QualType type) {
  const std::uint64_t data_size = context_.ast.getTypeInfoDataSizeInChars(type).Width.getQuantity();
  const bool is_complete =
      target->op == ir::Op::variable || target->op == ir::Op::index ||
      (target->op == ir::Op::deref && target->operand()->op == ir::Op::pointer_add);
  if (is_complete || data_size == target->type->size || target->type->is_union)
    return store(target, source);
  target = pinned(target);
  source = save(source);
  for (const ir::Field& field : target->type->fields) {
    const auto [member, base] = types_.source_of(&field);
    Value to = build_.member(target, &field);
    Value from = build_.member(source, &field);
    if (base != nullptr || (member != nullptr && member->isPotentiallyOverlapping())) {
      assign_object(to, from, base != nullptr ? record_type(base) : member->getType());
    } else if (!field.is_storage) {
      store(to, from);
    }
  }
}

FunctionLowering::Value FunctionLowering::placement_new(const clang::CXXNewExpr* node) {
  if (!node->getOperatorNew()->isReservedGlobalPlacementOperator()) {
    program_.refuse_host_only(node->getOperatorNew(), node->getExprLoc());
  }
  const clang::CXXRecordDecl* record = node->getAllocatedType()->getAsCXXRecordDecl();
  Node initializer = node->getInitializer();
  if (record != nullptr && record->isDynamicClass())
    context_.unsupported(node->getExprLoc(), "placement new of a class with virtual functions");
  if (const std::optional<Node> size = node->getArraySize();
      size && (!(*size)->isIntegerConstantExpr(context_.ast) ||
               (initializer != nullptr && !initializer->getType()->isConstantArrayType()))) {
    context_.unsupported(node->getExprLoc(), "placement new of an array of variable size");
  }
  Value pointer = save(build_.cast(type_of(node), value(node->getPlacementArg(0))), "p");
  if (initializer == nullptr) return pointer;
  Value whole =
      node->isArray() ? build_.cast(build_.types.pointer(type_of(initializer)), pointer) : pointer;
  initialize(build_.deref(whole, locate(node)), initializer);
  return pointer;
}

}  // namespace clkc::frontend
