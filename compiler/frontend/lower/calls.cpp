// Calls. One that gives a reference gives a pointer, and one that gives nothing gives null.
#include "frontend/lower/function_lowering.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

using ir::Op;

bool fits(const ir::Function& callee, llvm::ArrayRef<const ir::Expr*> arguments,
          const ir::Type* result) {
  const auto alike = [](const ir::Type* first, const ir::Type* second) {
    return first == second || (first->is_pointer() && second->is_pointer());
  };
  return alike(callee.result, result) && std::ranges::equal(arguments, callee.parameters, alike,
                                                            &ir::Expr::type, &ir::Variable::type);
}

/// `std::start_lifetime_as` is only a cast if the memory is bytes or has that type already. Its
/// body is an `asm`, which refuses the rest.
bool starts_lifetime_in_place(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (!callee->isInStdNamespace() || callee->getIdentifier() == nullptr ||
      !callee->getName().starts_with("start_lifetime_as"))
    return false;
  const clang::Type* before =
      call->getArg(0)->IgnoreParenImpCasts()->getType()->getPointeeOrArrayElementType();
  return before->isCharType() || before->isStdByteType() ||
         callee->getASTContext().hasSameUnqualifiedType({before, 0},
                                                        call->getType()->getPointeeType());
}

}  // namespace

FunctionLowering::Value FunctionLowering::argument(Node node) {
  if (node->isGLValue()) return address(node);
  return types_.is_indirect(node->getType()) ? build_.address(materialize(node, false))
                                             : value(node);
}

FunctionLowering::Value FunctionLowering::emit_call(Value call) {
  if (!call->type->is_void())
    return save(call, call->callee != nullptr ? call->callee->name + "_result" : "t");
  emit(ir::Stmt::Kind::evaluate, call);
  return nullptr;
}

FunctionLowering::Value FunctionLowering::invoke(const clang::FunctionDecl* callee,
                                                 Values arguments, clang::SourceLocation where) {
  if (where.isInvalid()) where = here_;
  ir::Function* function = program_.function(callee, where);
  arguments.resize(function->parameters.size());  // it cannot read what it is given for `...`
  return emit_call(build_.call(function, std::move(arguments), context_.locate(where)));
}

FunctionLowering::Value FunctionLowering::call_support(const std::string& name, Values arguments) {
  return invoke(program_.support(name), std::move(arguments), here_);
}

/// `result` is where an indirect result goes.
FunctionLowering::Value FunctionLowering::call(const clang::CallExpr* node, Value result) {
  const clang::FunctionDecl* callee = node->getDirectCallee();
  if (callee == nullptr || isa<clang::BinaryOperator>(node->getCallee()->IgnoreParens())) {
    return indirect_call(node, result);
  }
  Node ending = program_.endings.of_callee(node);
  if (ending == nullptr) return direct_call(node, result);
  // A library's helper that only throws is told why by its caller.
  if (ending == node ||
      (context_.locate(callee->getLocation()).in_library && locate(ending).in_library)) {
    fail(ending, node);
  } else {
    run_or_fail(ending, node, [&] { direct_call(node, result); });
  }
  if (node->getType()->isVoidType()) return nullptr;
  return build_.zero(types_.lower(node->getCallReturnType(context_.ast)));
}

FunctionLowering::Value FunctionLowering::direct_call(const clang::CallExpr* node, Value result) {
  const clang::FunctionDecl* callee = node->getDirectCallee();
  const clang::SourceLocation where = node->getExprLoc();
  program_.refuse_host_only(callee, where);
  // Clang's evaluator has no excess precision.
  const bool may_fold =
      (callee->isConstexpr() && !node->getType()->isFloat16Type()) || callee->getBuiltinID() != 0;
  if (may_fold && node->isPRValue() && types_.lower(node->getType())->is_number()) {
    if (Value folded = program_.constants.try_fold(node)) return folded;
  }
  if (Value updated = atomic_call(node, callee)) return updated;
  if (Value next = next_toward(node, callee)) return next;
  if (starts_lifetime_in_place(node)) {
    return build_.cast(type_of(node),
                       evaluate_arguments(node, {node->getArgs(), node->getNumArgs()}).front());
  }
  const auto* method = dyn_cast<clang::CXXMethodDecl>(callee);
  if (method != nullptr && method->isImplicitObjectMemberFunction())
    return method_call(node, method, result);
  if (is_builtin(callee)) {
    if (const std::optional<Value> special = special_form(node, callee)) return *special;
  }

  llvm::ArrayRef<Node> operands(node->getArgs(), node->getNumArgs());
  const auto* through_object =
      dyn_cast<clang::MemberExpr>(node->getCallee()->IgnoreParenImpCasts());
  if (through_object != nullptr && through_object->HasSideEffects(context_.ast))
    discard(through_object->getBase());
  if (method != nullptr && method->isStatic() && isa<clang::CXXOperatorCallExpr>(node)) {
    discard(operands.front());
    operands = operands.drop_front();
  }
  Values arguments = evaluate_arguments(node, operands);
  if (is_builtin(callee)) return builtin(callee, arguments, where);
  if (result != nullptr) arguments.insert(arguments.begin(), build_.address(result));
  return invoke(callee, std::move(arguments), where);
}

/// In the host compiler's order. If the call `has_object`, the first operand is that or points to
/// it.
FunctionLowering::Values FunctionLowering::evaluate_arguments(Node call,
                                                              llvm::ArrayRef<Node> operands,
                                                              bool has_object) {
  const std::vector<std::size_t> order = program_.order.of_arguments(call, operands, has_object);
  std::vector<Node> late(operands.size());
  Sequence sequence(*this);
  for (const std::size_t i : order) {
    late[i] = program_.order.copied_late(operands[i], operands);
    const bool is_object = has_object && i == 0 && !operands[i]->getType()->isPointerType();
    sequence.add(is_object            ? address(operands[i])
                 : late[i] != nullptr ? address(late[i])
                                      : argument(operands[i]));
  }
  Values values(operands.size());
  for (const auto& [i, evaluated] : llvm::zip(order, sequence.finish())) {
    values[i] = late[i] != nullptr
                    ? read({build_.deref(evaluated, locate(late[i]))}, operands[i]->getType())
                    : evaluated;
  }
  return values;
}

FunctionLowering::Value FunctionLowering::method_call(const clang::CallExpr* node,
                                                      const clang::CXXMethodDecl* method,
                                                      Value result) {
  const auto* operation = dyn_cast<clang::CXXOperatorCallExpr>(node);
  const auto* member = dyn_cast<clang::MemberExpr>(node->getCallee()->IgnoreParens());
  Node receiver = operation != nullptr ? node->getArg(0) : member->getBase();
  std::vector<Node> operands(node->arg_begin(), node->arg_end());
  if (operation == nullptr) operands.insert(operands.begin(), receiver);

  const bool is_virtual =
      method->isVirtual() && (member == nullptr || !member->hasQualifier()) &&
      const_cast<clang::CXXMethodDecl*>(method)->getDevirtualizedMethod(receiver, false) != method;
  if (is_virtual)
    return virtual_call(node, method, receiver, evaluate_arguments(node, operands, true), result);
  const clang::QualType record = record_type(method->getParent());
  if (isa<clang::CXXDestructorDecl>(method)) {
    destroy(build_.deref(evaluate_arguments(node, operands, true).front(), locate(node)), record);
    return nullptr;
  }
  if (Value element = element_access(node, method, operands)) return element;

  const bool is_unused = discarded_ == node;
  Values arguments = evaluate_arguments(node, operands, true);
  check_part(node, method, arguments);
  if (method->isTrivial()) {
    Value target = is_unused ? arguments[0] : save(arguments[0], "p");
    assign_object(build_.deref(target, locate(node)), build_.deref(arguments[1], locate(node)),
                  record);
    return target;
  }
  if (result != nullptr) arguments.insert(arguments.begin(), build_.address(result));
  return invoke(method, std::move(arguments), node->getExprLoc());
}

FunctionLowering::Value FunctionLowering::indirect_call(const clang::CallExpr* node, Value result) {
  Node callee = node->getCallee()->IgnoreParens();
  if (const auto* ending = dyn_cast<clang::CXXPseudoDestructorExpr>(callee)) {
    discard(ending->getBase());
    return nullptr;
  }
  Sequence sequence(*this);
  if (const auto* bound = dyn_cast<clang::BinaryOperator>(callee);
      bound != nullptr && bound->isPtrMemOp()) {
    // g++ makes a temporary only when it needs its address.
    const bool method_leads = context_.options.host_is_gcc &&
                              isa<clang::MaterializeTemporaryExpr>(unwrap(bound->getLHS()));
    Value method = method_leads ? save(value(bound->getRHS()), "method") : nullptr;
    Value object = save(bound->getOpcode() == clang::BO_PtrMemI ? value(bound->getLHS())
                                                                : address(bound->getLHS()));
    if (!method_leads) method = save(value(bound->getRHS()), "method");
    sequence.add(part(method, 0));
    sequence.add(build_.byte_offset(object->type, object, part(method, 1)));
  } else {
    sequence.add(value(callee));
  }
  for (Value given : evaluate_arguments(node, {node->getArgs(), node->getNumArgs()}))
    sequence.add(given);
  Values operands = sequence.finish();
  if (result != nullptr) operands.insert(operands.begin() + 1, build_.address(result));
  const ir::Type* type = result != nullptr
                             ? build_.types.void_type()
                             : types_.lower_value(node->getCallReturnType(context_.ast), here_);
  if (operands.front()->op == Op::function_address &&
      !fits(*operands.front()->callee, llvm::ArrayRef(operands).drop_front(), type)) {
    context_.unsupported(node->getExprLoc(), "calling a function as one of another type");
  }
  const ir::Expr shape{.op = Op::indirect_call, .type = type, .location = locate(node)};
  return emit_call(build_.refold(&shape, std::move(operands)));
}

}  // namespace clkc::frontend
