#include "passes/simplify/open_closures.hpp"

#include <algorithm>
#include <unordered_set>

#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/simplify.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::size_t heaviest_callee = 400;
constexpr std::size_t heaviest_caller = 1500;
constexpr int deepest_nesting = 6;

bool is_closure(const Expr* value) {
  return value != nullptr && value->op == Op::aggregate && !value->type->range &&
         std::ranges::any_of(value->operands, [](const Expr* part) {
           return is_closure(part) ||
                  (part->op == Op::address && is_constant_path(part->operand()) &&
                   !contains_array(root_of(part->operand())->type));
         });
}

/// As for `const int& n`.
bool lends_integer(const Expr* call) {
  const Function& callee = *call->callee;
  for (std::size_t i = 0; i < call->operands.size(); ++i) {
    const Expr* argument = call->operand(i);
    if (argument->op != Op::address || !is_constant_path(argument->operand()) ||
        !argument->operand()->type->is_integer())
      continue;
    int loads = 0;
    for_each_statement(callee.body, [&](const Stmt& each) {
      for_each_access(each, [&](const Expr* place, Access access) {
        loads += access == Access::read && place->op == Op::deref &&
                 place->operand()->variable == callee.parameters[i];
      });
    });
    if (loads == Usage(callee.body).of(callee.parameters[i]).reads) return true;
  }
  return false;
}

bool loops_or_indexes(Function* callee) {
  return std::ranges::any_of(reachable_functions({callee}), [](const Function* each) {
    return has_statement(each->body, Stmt::Kind::loop) ||
           any_node(each->body, [](const Expr* node) { return node->op == Op::pointer_add; });
  });
}

/// Marks one level of calls for `simplify` to inline.
bool open_calls(Builder& build, Function& function) {
  std::unordered_set<const Variable*> named;
  for_each_statement(function.body, [&](const Stmt& each) {
    if (each.is(Stmt::Kind::declare) && is_closure(each.value)) named.insert(each.variable);
  });
  std::size_t weight = weight_of(function.body);
  bool changed = false;
  for_each_statement(function.body, [&](Stmt& statement) {
    const Expr* call = statement.value;
    if (call == nullptr || call->op != Op::call) return;
    const auto object_in = [](const Expr* argument) {
      return argument->op == Op::address ? argument->operand() : argument;
    };
    const auto is_opened = [&](const Expr* argument) {
      return is_closure(argument) || named.contains(root_of(object_in(argument))->variable);
    };
    Function& callee = *call->callee;
    if ((std::ranges::none_of(call->operands, is_opened) && !lends_integer(call)) ||
        callee.is_recursive || callee.role != Function::Role::ordinary ||
        has_statement(callee.body, Stmt::Kind::label) || weight_of(callee.body) > heaviest_callee ||
        !loops_or_indexes(&callee))
      return;
    weight += weight_of(callee.body);
    if (weight > heaviest_caller) return;
    for (const Expr* argument : call->operands) {
      Variable* closure = root_of(object_in(argument))->variable;
      if (named.contains(closure)) closure->temporary = true;
    }
    Function* copy = build.module.add(clone(build, callee));
    copy->role = Function::Role::forwarder;
    copy->for_locals = nullptr;
    statement.value = build.call(copy, call->operands, call->location);
    changed = true;
  });
  return changed;
}

}  // namespace

void open_closures(Builder& build, Function& item) {
  for (Function* function : reachable_functions({&item})) {
    for (int depth = 0; depth < deepest_nesting && open_calls(build, *function); ++depth)
      simplify(build, *function);
  }
}

}  // namespace clkc::passes
