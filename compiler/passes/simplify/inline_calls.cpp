#include "passes/simplify/inline_calls.hpp"

#include <algorithm>

#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/remove_jumps.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t small_weight = 80;

int operations_in(const Block& body) {
  int count = 0;
  for_each_node(body, [&](const Expr* node) {
    if (node->is_binary() || node->op == Op::negate || node->op == Op::builtin ||
        node->op == Op::call || node->op == Op::select) {
      ++count;
    }
  });
  return count;
}

bool is_worth_inlining(const Function& callee) {
  if (callee.role == Function::Role::forwarder) return true;
  if (callee.is_recursive || callee.role == Function::Role::copy_bytes ||
      callee.role == Function::Role::vouches || weight_of(callee.body) > small_weight ||
      any_statement(callee.body, [](const Stmt& statement) {
        return statement.is(Kind::loop) || statement.is(Kind::label);
      })) {
    return false;
  }
  const int operations = operations_in(callee.body);
  if (callee.result->is_pointer() || callee.role == Function::Role::plumbing) return true;
  if (!callee.location.in_library) return callee.body.size() <= 1 && operations == 0;
  // A library's sums on plain values, such as a dot product, read better as a call.
  const bool computes = operations >= 3 && !callee.result->holds_pointers &&
                        std::ranges::none_of(callee.parameters, [](const Variable* parameter) {
                          return parameter->type->holds_pointers;
                        });
  const bool uses_launch = any_node(callee.body, [](const Expr* node) {
    return node->op == Op::builtin && node->builtin->name.starts_with("get_");
  });
  return !computes || uses_launch || !callee.effects.pure();
}

/// What happens inside a library is blamed on the call. The user's own code remembers the call.
Location relocated(Module& module, Location location, const Expr* call) {
  if (location.in_library) return call->location;
  if (call->location.token == call->callee->location.token) return location;
  location.inlined_at =
      module.add(location.inlined_at == nullptr
                     ? InlinedCall{call->callee->display_name, call->location}
                     : InlinedCall{location.inlined_at->callee,
                                   relocated(module, location.inlined_at->location, call)});
  return location;
}

/// The callee's body after declarations of its parameters, still with its returns.
Block expand(Builder& build, const Expr* call) {
  Function copy = clone(build, *call->callee,
                        [&](Location location) { return relocated(build.module, location, call); });
  Block block;
  for (std::size_t i = 0; i < copy.parameters.size(); ++i) {
    copy.parameters[i]->temporary = true;
    copy.parameters[i]->is_anonymous = copy.location.in_library;
    block.push_back(declare(copy.parameters[i], call->operand(i), call->location));
  }
  std::ranges::move(copy.body, std::back_inserter(block));
  return block;
}

const Expr* call_in(const Stmt& statement) {
  const bool is_call = (statement.is(Kind::declare) || statement.is(Kind::evaluate)) &&
                       statement.value != nullptr && statement.value->op == Op::call;
  return is_call ? statement.value : nullptr;
}

/// Whether a library builds an object only to take it apart, as GLM's `dot` does with `a * b`.
bool is_taken_apart(const Stmt& statement, const Function& caller, const Usage& usage) {
  const Function& callee = *statement.value->callee;
  if (statement.variable == nullptr || statement.variable->is_anonymous ||
      !caller.location.in_library || !callee.location.in_library || callee.body.size() != 1 ||
      !callee.body.front().is(Kind::return_) || callee.body.front().value->op != Op::aggregate)
    return false;
  const Uses uses = usage.of(statement.variable);
  return uses.reads > 0 && uses.whole_reads + uses.writes + uses.addresses == 0 &&
         weight_of(callee.body) <= small_weight;
}

const Expr* in_best_form(Builder& build, const Expr* call) {
  if (call->callee->for_locals == nullptr || call->operand()->op != Op::address) return call;
  const Variable* object = root_of(call->operand()->operand())->variable;
  return object != nullptr && object->is_automatic()
             ? build.call(call->callee->for_locals, call->operands, call->location)
             : call;
}

bool try_inline(Builder& build, const Stmt& statement, Block& out) {
  const Expr* call = statement.value;
  Block body = expand(build, call);
  Variable* result = statement.variable;
  if (result == nullptr && !call->type->is_void()) result = build.module.temporary(call->type);
  if (!remove_returns(body, result != nullptr ? build.variable(result) : nullptr)) return false;
  if (result != nullptr) out.push_back(declare(result, nullptr, statement.location));
  std::ranges::move(body, std::back_inserter(out));
  return true;
}

}  // namespace

bool inline_calls(Builder& build, Function& function) {
  const Usage usage(function.body);
  bool changed = false;
  for_each_block(function.body, [&](Block& block) {
    if (std::ranges::none_of(block, call_in)) return;
    Block out;
    for (Stmt& statement : block) {
      if (call_in(statement) != nullptr) statement.value = in_best_form(build, statement.value);
      const Expr* call = call_in(statement);
      if (call != nullptr &&
          (is_worth_inlining(*call->callee) || is_taken_apart(statement, function, usage)) &&
          try_inline(build, statement, out)) {
        changed = true;
      } else {
        out.push_back(std::move(statement));
      }
    }
    block = std::move(out);
  });
  return changed;
}

void absorb_kernel_body(Builder& build, Function& item) {
  const Expr* call = item.body.empty() ? nullptr : call_in(item.body.back());
  if (call == nullptr) return;
  const bool is_body = call->callee->location.token == item.location.token;
  if (!is_body && !call->callee->location.in_library) return;
  Block body = expand(build, call);
  item.body.pop_back();
  for_each_block(body, [&](Block& block) {
    if (block.empty() || !block.back().is(Kind::return_) || block.back().value == nullptr) return;
    block.back().value = nullptr;  // calls are statements of their own, so nothing is lost
  });
  std::ranges::move(body, std::back_inserter(item.body));
}

}  // namespace clkc::passes
