#include "passes/simplify/unwrap_variables.hpp"

#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

bool is_wrapper(const Type* type) {
  return type->in_library && !type->is_union && !type->range && type->fields.size() == 1 &&
         !type->fields.front().type->is_aggregate() && !type->fields.front().overlaid;
}

/// An iterator, or a temporary of any such type.
bool is_changing_wrapper(const Variable* variable, const Usage& usage) {
  return is_wrapper(variable->type) &&
         (variable->temporary || variable->type->fields.front().type->is_pointer()) &&
         usage.of(variable).writes > 0 && !usage.is_memory(variable);
}

/// Only a local variable can be unwrapped, so the function works on a copy.
void copy_changing_parameters(Builder& build, Function& function, const Usage& usage) {
  for (Variable*& parameter : function.parameters) {
    if (!is_changing_wrapper(parameter, usage)) continue;
    Variable* given = build.module.add(Variable(*parameter));
    given->name += "_given";
    function.body.insert(function.body.begin(),
                         declare(parameter, build.variable(given), function.location));
    parameter = given;
  }
}

/// The variable that a statement declares or sets as a whole; null if none.
Variable* defined_by(const Stmt& statement) {
  return statement.target != nullptr ? statement.target->variable : statement.variable;
}

}  // namespace

bool unwrap_variables(Builder& build, Function& function) {
  const Usage usage(function.body);
  copy_changing_parameters(build, function, usage);
  std::unordered_map<const Variable*, Variable*> contents;
  for_each_statement(function.body, [&](const Stmt& statement) {
    const Variable* variable = statement.variable;
    if (variable != nullptr && is_changing_wrapper(variable, usage)) {
      Variable* content = contents[variable] = build.module.add(Variable(*variable));
      content->type = variable->type->fields.front().type;
    }
    // A call must stay a statement of its own.
    if (statement.value != nullptr &&
        (statement.value->op == Op::call || has_side_effects(statement.value)))
      contents.erase(defined_by(statement));
  });
  if (contents.empty()) return false;

  for_each_statement(function.body, [&](Stmt& statement) {
    if (const auto found = contents.find(defined_by(statement)); found != contents.end()) {
      const Field* field = &found->first->type->fields.front();
      if (statement.value != nullptr) statement.value = build.member(statement.value, field);
      if (statement.target != nullptr) statement.target = build.variable(found->second);
      if (statement.variable != nullptr) statement.variable = found->second;
    }
    build.rewrite(statement, [&](const Expr* node, bool) {
      const auto found = contents.find(node->variable);
      return found != contents.end() ? build.aggregate(node->type, {build.variable(found->second)})
                                     : node;
    });
  });
  return true;
}

}  // namespace clkc::passes
