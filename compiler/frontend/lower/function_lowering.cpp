// A function's frame: parameters, what constructors and destructors do unasked, and emitting code.
#include "frontend/lower/function_lowering.hpp"

#include <llvm/Support/SaveAndRestore.h>

#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

constexpr int deepest_nesting = 20000;

bool is_lambda_invoker(const clang::FunctionDecl* declaration) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(declaration);
  return method != nullptr && method->isLambdaStaticInvoker();
}

/// Whether the value is the same wherever it is read.
bool is_constant(const ir::Expr* value) {
  if (value->op == ir::Op::address) {
    value = value->operand();
    while (value->op == ir::Op::member) value = value->operand();
    return value->op == ir::Op::variable;
  }
  // Only printf's strings have no type.
  return value->is_literal() || value->op == ir::Op::zero || value->type->is_void() ||
         value->op == ir::Op::function_address;
}

}  // namespace

FunctionLowering::FunctionLowering(Program& program, const clang::FunctionDecl* declaration,
                                   ir::Function& function)
    : program_(program),
      context_(program.context),
      build_(program.context.build),
      types_(program.types),
      declaration_(declaration),
      function_(function),
      block_(&function.body),
      here_(declaration->getLocation()),
      expression_block_(block_) {
  declare_parameters();
}

bool FunctionLowering::needs_no_body(const clang::FunctionDecl* declaration) {
  return is_builtin(declaration) || is_lambda_invoker(declaration);
}

void FunctionLowering::declare_parameters() {
  const auto add = [&](std::string name, const ir::Type* type, bool is_reference) {
    function_.parameters.push_back(context_.module.add(
        ir::Variable{.name = std::move(name), .type = type, .is_reference = is_reference}));
    return build_.variable(function_.parameters.back());
  };
  const clang::QualType returned = declaration_->getReturnType();
  function_.result = types_.lower_value(returned, here_);
  if (types_.is_indirect(returned)) {
    result_ = build_.deref(add("result", build_.types.pointer(function_.result), true));
    function_.result = build_.types.void_type();
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(declaration_);
  if (method != nullptr && method->isImplicitObjectMemberFunction()) {
    const bool is_lambda = method->getParent()->isLambda();
    this_ = add(is_lambda ? "captures" : "self", types_.lower(method->getThisType()), true);
    under_construction_ = this_;
    if (is_lambda) bind_captures(method->getParent(), build_.deref(this_, function_.location));
  }
  for (const clang::ParmVarDecl* parameter : declaration_->parameters()) {
    const clang::QualType type = parameter->getType();
    const ir::Type* lowered = types_.lower_value(type, parameter->getLocation());
    const bool is_indirect = types_.is_indirect(type);
    const bool is_reference = is_indirect || type->isReferenceType();
    Value value = add(parameter->getName().empty() ? "argument" : parameter->getNameAsString(),
                      is_indirect ? build_.types.pointer(lowered) : lowered, is_reference);
    places_[parameter] = is_reference ? build_.deref(value) : value;
  }
  if (method != nullptr && method->isExplicitObjectMemberFunction() &&
      method->getParent()->isLambda() && !method->getParent()->field_empty()) {
    // The object may be of a class that derives from the closure, as in an overload set.
    Value object = places_.lookup(method->getParamDecl(0));
    const clang::CXXRecordDecl* record =
        method->getParamDecl(0)->getType().getNonReferenceType()->getAsCXXRecordDecl();
    while (record != method->getParent()) {
      const auto* step = llvm::find_if(record->bases(), [&](const clang::CXXBaseSpecifier& each) {
        const clang::CXXRecordDecl* base = each.getType()->getAsCXXRecordDecl();
        return base == method->getParent() || base->isDerivedFrom(method->getParent());
      });
      const clang::CXXRecordDecl* base = step->getType()->getAsCXXRecordDecl();
      object = build_.member(object, types_.base(std::exchange(record, base), base));
    }
    bind_captures(record, object);
  }
}

void FunctionLowering::bind_captures(const clang::CXXRecordDecl* lambda, Value closure) {
  closure_ = closure;
  clang::FieldDecl* captured_this = nullptr;
  lambda->getCaptureFields(captures_, captured_this);
  if (captured_this == nullptr) return;
  this_ = build_.member(closure_, types_.member(captured_this).field);
  if (!this_->type->is_pointer()) this_ = build_.address(this_);
}

FunctionLowering::Values FunctionLowering::parameter_values() const {
  Values values;
  for (ir::Variable* parameter :
       llvm::ArrayRef(function_.parameters).take_back(declaration_->getNumParams())) {
    values.push_back(build_.variable(parameter));
  }
  return values;
}

void FunctionLowering::lower_body() {
  if (is_lambda_invoker(declaration_)) {
    forward_to_lambda(cast<clang::CXXMethodDecl>(declaration_));
  } else if (!declaration_->hasBody()) {
    emit(ir::Stmt::Kind::return_, builtin(declaration_, parameter_values(), here_));
  } else {
    scoped(declaration_->getBody(), [&] {
      if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(declaration_)) {
        lower_member_initializers(constructor);
      } else if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(declaration_)) {
        schedule_member_destructors(destructor);
      }
      statement(declaration_->getBody());
    });
  }
  if (!function_.result->is_void() && !ir::leaves(function_.body)) {
    emit(ir::Stmt::Kind::return_, build_.zero(function_.result));
  }
}

void FunctionLowering::lower_as_failure(const std::string& message) {
  emit(ir::Stmt::Kind::fail, nullptr, context_.module.keep(message));
}

void FunctionLowering::forward_to_lambda(const clang::CXXMethodDecl* invoker) {
  const clang::FunctionDecl* target = invoker->getParent()->getLambdaCallOperator();
  if (const clang::TemplateArgumentList* arguments = invoker->getTemplateSpecializationArgs()) {
    void* unused = nullptr;
    target =
        target->getDescribedFunctionTemplate()->findSpecialization(arguments->asArray(), unused);
  }
  Values arguments = parameter_values();
  const ir::Type* closure = types_.lower(record_type(invoker->getParent()));
  arguments.insert(arguments.begin(), build_.address(new_temporary(closure)));
  if (result_ != nullptr) arguments.insert(arguments.begin(), build_.address(result_));
  emit(ir::Stmt::Kind::return_, invoke(target, arguments, here_));
}

void FunctionLowering::lower_member_initializers(const clang::CXXConstructorDecl* constructor) {
  bool is_marked = constructor->isDelegatingConstructor();
  for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
    if (!initializer->isBaseInitializer() && !std::exchange(is_marked, true))
      mark_as(constructor->getParent());
    if (initializer->getSourceLocation().isValid()) here_ = initializer->getSourceLocation();
    full_expression([&]() -> Value {
      Value target = build_.deref(this_, context_.locate(here_));
      if (initializer->isBaseInitializer()) {
        target =
            build_.member(target, types_.base(constructor->getParent(),
                                              initializer->getBaseClass()->getAsCXXRecordDecl()));
      } else if (const clang::IndirectFieldDecl* inner = initializer->getIndirectMember()) {
        for (const clang::NamedDecl* link : inner->chain().drop_back()) {
          target = field_of(target, cast<clang::FieldDecl>(link)).storage;
        }
      }
      if (initializer->isAnyMemberInitializer()) {
        initialize_field(target, initializer->getAnyMember(), initializer->getInit());
      } else {
        initialize(target, initializer->getInit());
      }
      return nullptr;
    });
  }
  if (!is_marked) mark_as(constructor->getParent());
}

void FunctionLowering::schedule_member_destructors(const clang::CXXDestructorDecl* destructor) {
  const clang::CXXRecordDecl* record = destructor->getParent();
  if (record->isUnion()) return;
  mark_as(record);
  Value self = build_.deref(this_);
  for (const clang::CXXBaseSpecifier& base : record->bases()) {
    const ir::Field* field = types_.base(record, base.getType()->getAsCXXRecordDecl());
    destroy_later(cleanups_, build_.member(self, field), base.getType());
  }
  for (const clang::FieldDecl* field : record->fields()) {
    if (field->getType().isDestructedType() == clang::QualType::DK_none) continue;
    if (field->isAnonymousStructOrUnion()) continue;
    destroy_later(cleanups_, field_of(self, field).storage, field->getType());
  }
}

const ir::Type* FunctionLowering::type_of(Node node) {
  return types_.lower_value(node->getType(), node->getExprLoc());
}

void FunctionLowering::emit(ir::Stmt statement) {
  statement.location = context_.locate(here_);
  block_->push_back(std::move(statement));
}

void FunctionLowering::emit(ir::Stmt::Kind kind, Value value, std::string_view text) {
  emit({.kind = kind, .value = value, .text = text});
}

void FunctionLowering::store(Value target, Value value) {
  // An empty object's one byte may belong to a neighbour.
  if (!target->type->is_empty && target->type->size > 0) emit(ir::assign(target, value, {}));
}

ir::Block FunctionLowering::nested(const std::function<void()>& lower) {
  ir::Block block;
  const llvm::SaveAndRestore current(block_, &block);
  const llvm::SaveAndRestore expression(expression_block_, &block);
  const llvm::SaveAndRestore location(here_);
  lower();
  return block;
}

FunctionLowering::Value FunctionLowering::save(Value value, const std::string& name) {
  if (is_constant(value)) return value;
  ir::Variable* copy = context_.module.anonymous(value->type, name);
  emit(ir::declare(copy, value, {}));
  return build_.variable(copy);
}

/// The same place, whatever happens later to the variables that lead to it.
FunctionLowering::Value FunctionLowering::pinned(Value place) {
  if (place->op == ir::Op::variable) return place;
  if (place->op == ir::Op::member) return build_.member(pinned(place->operand()), place->field);
  return build_.deref(save(build_.address(place), "p"), context_.locate(here_));
}

/// It is declared outside any branch of the expression, since pointers to it may leave the branch.
FunctionLowering::Value FunctionLowering::new_temporary(const ir::Type* type) {
  ir::Variable* variable = context_.module.anonymous(type, type->is_array() ? "values" : "t");
  expression_block_->push_back(ir::declare(variable, nullptr, context_.locate(here_)));
  return build_.variable(variable);
}

void FunctionLowering::repeat(std::uint64_t first, std::uint64_t end,
                              const std::function<void(Value)>& body) {
  const ir::Type* type = end <= INT32_MAX ? build_.types.i32() : build_.types.i64();
  if (end - first == 1) body(build_.literal(type, first));
  if (end - first <= 1) return;
  ir::Variable* counter =
      context_.module.add(ir::Variable{.name = "k", .type = type, .loop_scoped = true});
  Value position = build_.variable(counter);
  emit(ir::declare(counter, build_.literal(type, first), {}));
  ir::Stmt loop{.kind = ir::Stmt::Kind::loop};
  loop.head = nested([&] {
    emit(ir::Stmt::Kind::loop_condition,
         build_.binary(ir::Op::less, position, build_.literal(type, end)));
  });
  loop.body = nested([&] {
    full_expression([&]() -> Value {
      body(position);
      return nullptr;
    });
  });
  loop.other = nested(
      [&] { store(position, build_.binary(ir::Op::add, position, build_.literal(type, 1))); });
  emit(std::move(loop));
}

FunctionLowering::Nesting::Nesting(FunctionLowering& owner, const clang::Stmt* node)
    : depth_(owner.depth_) {
  if (++depth_ > deepest_nesting) {
    owner.context_.refuse(node->getBeginLoc(), "limit", "code nests more than 20000 deep",
                          "split it into several statements or functions");
  }
}

void FunctionLowering::Sequence::add(Value value) {
  values_.push_back(value);
  positions_.push_back(owner_.block_->size());
}

FunctionLowering::Values FunctionLowering::Sequence::finish() {
  ir::Block& block = *owner_.block_;
  if (values_.empty() || positions_.front() == block.size()) return values_;
  const auto start = static_cast<std::ptrdiff_t>(positions_.front());
  ir::Block later(std::make_move_iterator(block.begin() + start),
                  std::make_move_iterator(block.end()));
  block.erase(block.begin() + start, block.end());
  std::size_t next = 0;
  for (std::size_t i = 0; i < later.size(); ++i) {
    for (; next < values_.size() && positions_[next] == positions_.front() + i; ++next) {
      values_[next] = owner_.save(values_[next]);
    }
    block.push_back(std::move(later[i]));
  }
  return values_;
}

}  // namespace clkc::frontend
