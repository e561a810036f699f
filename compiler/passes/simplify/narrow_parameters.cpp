#include "passes/simplify/narrow_parameters.hpp"

#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::uint64_t largest_by_value = 64;

bool is_only_read(const Function& function, const Variable* parameter, const Uses& uses) {
  const Type* object = parameter->type->element;
  // Across a barrier, other work-items may change the object.
  if (!parameter->is_reference || function.effects.writes_memory || function.effects.synchronises ||
      uses.writes + uses.addresses > 0 || object->size > largest_by_value || object->size == 0 ||
      contains_array(object)) {
    return false;
  }
  int loads = 0;
  for_each_statement(function.body, [&](const Stmt& statement) {
    for_each_access(statement, [&](const Expr* place, Access access) {
      const Expr* root = root_of(place);
      if (access == Access::read && root->op == Op::deref && root->operand()->variable == parameter)
        ++loads;
    });
  });
  return loads == uses.reads;
}

}  // namespace

Function* narrow_parameters(Builder& build, Function& function) {
  if (function.role == Function::Role::copy_bytes) return nullptr;
  const Usage usage(function.body);
  std::vector<Variable*> kept;
  std::vector<Variable*> outer;
  std::vector<const Expr*> arguments;
  std::unordered_map<const Variable*, Variable*> by_value;
  for (Variable* parameter : function.parameters) {
    const Expr* argument =
        build.variable(outer.emplace_back(build.module.add(Variable(*parameter))));
    const Uses uses = usage.of(parameter);
    const bool is_unused = uses.reads + uses.writes + uses.addresses == 0;
    // A number that the user's function ignores stays, so that the calls look as they were written.
    if (is_unused && (!parameter->type->is_number() || function.location.in_library)) continue;
    if (is_only_read(function, parameter, uses)) {
      argument = build.deref(argument, function.location);
      by_value[parameter] =
          build.module.add(Variable{.name = parameter->name, .type = argument->type});
      parameter = by_value[parameter];
    }
    kept.push_back(parameter);
    arguments.push_back(argument);
  }
  if (kept == function.parameters) return nullptr;

  Function* narrowed = build.module.add(std::exchange(function, {}));
  narrowed->parameters = std::move(kept);
  build.rewrite(narrowed->body, [&](const Expr* node, bool) {
    const auto found = by_value.find(node->variable);
    return found != by_value.end() ? build.address(build.variable(found->second)) : node;
  });
  narrowed->effects = effects_of(narrowed->body);

  function = {.name = narrowed->name,
              .owner = narrowed->owner,
              .display_name = narrowed->display_name,
              .location = narrowed->location,
              .role = Function::Role::forwarder,
              .result = narrowed->result,
              .parameters = std::move(outer),
              .simplified = true};
  // With no location of its own, each statement takes that of the call it is inlined into.
  const Location nowhere{.token = function.location.token};
  for (const Expr*& argument : arguments) {
    if (argument->op == Op::deref) argument = build.deref(argument->operand(), nowhere);
  }
  const Expr* call = build.call(narrowed, std::move(arguments), nowhere);
  if (function.result->is_void()) {
    function.body = {{.kind = Stmt::Kind::evaluate, .value = call}};
  } else {
    Variable* result = build.module.anonymous(function.result, function.name + "_result");
    function.body = {declare(result, call, {}),
                     {.kind = Stmt::Kind::return_, .value = build.variable(result)}};
  }
  function.effects = effects_of(function.body);
  return narrowed;
}

}  // namespace clkc::passes
