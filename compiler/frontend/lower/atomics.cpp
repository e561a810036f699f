// `std::atomic`, `std::atomic_ref` and GCC's built-ins, in the functions of standard algorithms.
//
// A device's atomics order no other access. That suits a call that asks for relaxed order, or is an
// update whose result is unused. Any other is marked for `check_atomic_order`, where the program
// calls the library, whose own code is then lowered as it is.
#include <llvm/ADT/StringSwitch.h>

#include "frontend/lower/function_lowering.hpp"
#include "ir/algorithm_kernel.hpp"

namespace clkc::frontend {
namespace {

bool is_of_atomics(llvm::StringRef name) {
  return name.starts_with("std::atomic") || name.starts_with("std::__atomic");
}

/// Only an algorithm can go to the host when other threads may be using the same object.
bool is_in_algorithm(const Context& context) {
  return llvm::any_of(context.calls, [](const ir::InlinedCall& call) {
    return call.callee.starts_with("clk::detail::stdpar::");
  });
}

const ir::Expr* order_mark(Context& context, const clang::Expr* node, bool is_store) {
  const ir::Builtin mark{.name = is_store ? ir::ordered_store : ir::ordered_access, .pure = false};
  return context.build.builtin(context.module.add(mark), context.build.types.void_type(), {},
                               context.locate(node->getExprLoc()));
}

/// For a name such as fetch_add or add_fetch.
bool is_device_update(llvm::StringRef name) {
  return (name.consume_front("fetch_") || name.consume_back("_fetch")) &&
         llvm::is_contained({"add", "sub", "and", "or", "xor"}, name);
}

/// Such a name for one of GCC's older built-ins, as Clang has sized it; else empty.
std::string sync_update(llvm::StringRef name) {
  if (!name.consume_front("__sync_") || !(name.consume_back("_4") || name.consume_back("_8")))
    return "";
  const std::string update = name.consume_front("fetch_and_")  ? "fetch_" + name.str()
                             : name.consume_back("_and_fetch") ? name.str() + "_fetch"
                                                               : "";
  return is_device_update(update) ? update : "";
}

bool is_relaxed_order(const clang::ASTContext& ast, const clang::Expr* order) {
  clang::Expr::EvalResult known;
  return order->EvaluateAsInt(known, ast) && known.Val.getInt() == 0;
}

bool is_relaxed(const clang::ASTContext& ast, const clang::CallExpr* node) {
  bool names_order = false;
  for (const clang::Expr* argument : node->arguments()) {
    const clang::TagDecl* type = argument->getType()->getAsTagDecl();
    if (type == nullptr || plain_name(type) != "std::memory_order") continue;
    if (!is_relaxed_order(ast, argument)) return false;
    names_order = true;
  }
  return names_order;
}

bool is_store(const clang::FunctionDecl* callee) {
  return callee->getOverloadedOperator() == clang::OO_Equal ||
         llvm::StringRef(callee->getNameAsString()).ends_with("store");
}

bool is_update(const clang::FunctionDecl* callee) {
  return callee->isOverloadedOperator()
             ? !is_store(callee)
             : llvm::StringRef(callee->getNameAsString()).contains("fetch_");
}

}  // namespace

FunctionLowering::Value FunctionLowering::atomic_builtin(const std::string& name,
                                                         const ir::Type* result, Values operands) {
  const ir::Builtin function{.name = "clk_atomic_" + name,
                             .pure = false,
                             .atomic = true,
                             .suffixed = true,
                             .written_arguments = 1};
  return emit_call(build_.builtin(context_.module.add(function), result, std::move(operands),
                                  context_.locate(here_)));
}

/// `name` is add, sub, and, or or xor. It gives the old value.
FunctionLowering::Value FunctionLowering::atomic_update(std::string name, Value pointer,
                                                        Value amount) {
  const ir::Type* type = amount->type;
  const ir::Type* bits = build_.types.integer(type->size, false);
  if (!type->is_floating()) amount = build_.cast(bits, amount);
  if (name == "sub") name = "add", amount = build_.unary(ir::Op::negate, amount);
  if (type->is_floating())
    return atomic_builtin(type->size == 4 ? "add_float" : "add_double", type, {pointer, amount});
  return build_.cast(
      type, atomic_builtin(name + std::to_string(type->size * 8), bits, {pointer, amount}));
}

/// Checks a call into the library's atomics. The result is null unless this has lowered it too.
FunctionLowering::Value FunctionLowering::atomic_call(const clang::CallExpr* node,
                                                      const clang::FunctionDecl* callee) {
  const std::string name = plain_name(callee);
  if (const std::string update = sync_update(name); !update.empty()) {
    if (!is_in_algorithm(context_)) refuse_atomic(node);
    const Values arguments = evaluate_arguments(node, {node->getArgs(), 2});
    if (discarded_ != node) emit_call(order_mark(context_, node, false));
    return atomic_fetch(update, arguments[0], arguments[1]);
  }
  if (!is_of_atomics(name)) return nullptr;
  if (name.ends_with("_flt")) {  // libstdc++ would compare and swap in a loop
    const Values arguments = evaluate_arguments(node, {node->getArgs(), 2});
    return atomic_fetch(callee->getName().drop_front(2).drop_back(4), arguments[0], arguments[1]);
  }
  if (is_of_atomics(plain_name(declaration_))) return nullptr;
  if (!is_in_algorithm(context_)) refuse_atomic(node);
  const bool is_blind = discarded_ == node && is_update(callee);
  if (!is_blind && !is_relaxed(context_.ast, node))
    emit_call(order_mark(context_, node, is_store(callee)));
  return nullptr;
}

void FunctionLowering::refuse_atomic(Node node) const {
  context_.unsupported(node->getExprLoc(), "std::atomic (use clk::atomic_ref)");
}

/// `name` is such as fetch_add, or add_fetch for the new value.
FunctionLowering::Value FunctionLowering::atomic_fetch(llvm::StringRef name, Value pointer,
                                                       Value amount) {
  if (name.consume_front("fetch_")) return atomic_update(name.str(), pointer, amount);
  name.consume_back("_fetch");
  amount = save(amount);
  const ir::Type* type = amount->type;
  const ir::Type* wrapping = type->is_floating() ? type : build_.types.integer(type->size, false);
  const ir::Op op = llvm::StringSwitch<ir::Op>(name)
                        .Case("add", ir::Op::add)
                        .Case("sub", ir::Op::subtract)
                        .Case("and", ir::Op::bit_and)
                        .Case("or", ir::Op::bit_or)
                        .Default(ir::Op::bit_xor);
  Value old = build_.cast(wrapping, atomic_update(name.str(), pointer, amount));
  return build_.cast(type, build_.binary(op, old, build_.cast(wrapping, amount)));
}

/// One of GCC's built-ins. Those without `_n` or `fetch` pass their values through pointers.
FunctionLowering::Value FunctionLowering::atomic(const clang::AtomicExpr* node) {
  llvm::StringRef name = node->getOpAsString();
  const bool is_programs_own = !is_of_atomics(plain_name(declaration_));
  if (!name.consume_front("__atomic_") || (is_programs_own && !is_in_algorithm(context_)) ||
      (name.contains("fetch") && !is_device_update(name)))
    refuse_atomic(node);
  const bool is_blind = discarded_ == node && name.contains("fetch");
  if (is_programs_own && !is_blind && !is_relaxed_order(context_.ast, node->getOrder()))
    emit_call(order_mark(context_, node, name.starts_with("store")));
  const ir::Type* type = types_.lower(node->getValueType());
  const bool is_flag = type->is_bool() && (name == "load_n" || name == "store_n");
  if (!is_flag && (!type->is_number() || type->size < 4))
    context_.unsupported(node->getExprLoc(), "an atomic that is not a number of 32 or 64 bits");
  Value pointer = save(value(node->getPtr()), "p");
  if (name.contains("fetch")) return atomic_fetch(name, pointer, value(node->getVal1()));

  const bool by_value = name.consume_back("_n");
  const ir::Type* bits = build_.types.integer(type->size, false);
  const std::string width = std::to_string(type->size * 8);
  const auto behind = [&](Node address) {
    return pinned(build_.deref(value(address), locate(node)));
  };
  const auto as = [&](const ir::Type* to, Value from) {
    return is_flag ? build_.cast(to, from) : build_.bit_cast(to, from);
  };
  const auto given = [&](Node operand) {
    return as(bits, by_value ? value(operand) : behind(operand));
  };
  if (name == "compare_exchange") {
    Value expected = behind(node->getVal1());
    Value old = save(build_.bit_cast(bits, expected), "expected");
    Value seen = atomic_builtin("cas" + width, bits, {pointer, old, given(node->getVal2())});
    store(expected, build_.bit_cast(type, seen));
    return build_.binary(ir::Op::equal, seen, old);
  }
  Value old = as(type, name == "load" ? atomic_builtin("load" + width, bits, {pointer})
                                      : atomic_builtin("xchg" + width, bits,
                                                       {pointer, given(node->getVal1())}));
  if (!by_value && name != "store")
    store(behind(name == "load" ? node->getVal1() : node->getVal2()), old);
  return old;
}

}  // namespace clkc::frontend
