#include "passes/simplify/unwrap_variables.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

/// The one member of such a type, beside any empty bases; else null. It may be a wrapper itself.
const Field* content_of(const Type* type) {
  const auto is_real = [](const Field& field) { return !field.type->is_empty; };
  if (type->is_union || type->range || std::ranges::count_if(type->fields, is_real) != 1)
    return nullptr;
  const Field& field = *std::ranges::find_if(type->fields, is_real);
  const bool is_single = !field.type->is_aggregate() || content_of(field.type) != nullptr;
  return is_single && !field.overlaid ? &field : nullptr;
}

/// An iterator, or a temporary of any such type.
bool is_changing_wrapper(const Variable* variable, const Usage& usage) {
  const Field* content = content_of(variable->type);
  if (content == nullptr || usage.of(variable).writes == 0 || usage.is_memory(variable))
    return false;
  while (content->type->is_record()) content = content_of(content->type);
  const bool is_unnamed = variable->temporary || variable->loop_scoped;
  return variable->type->in_library ? is_unnamed || content->type->is_pointer()
                                    : is_unnamed && content->type->is_integer();
}

const Expr* wrapped(Builder& build, const Type* type, Variable* content) {
  std::vector<const Expr*> parts;
  parts.reserve(type->fields.size());
  for (const Field& field : type->fields)
    parts.push_back(field.type->is_empty ? build.zero(field.type) : build.variable(content));
  return build.aggregate(type, std::move(parts));
}

/// Only a local variable can be unwrapped, so the function works on a copy.
void copy_changing_parameters(Builder& build, Function& function, const Usage& usage) {
  for (Variable*& parameter : function.parameters) {
    const Variable written = *parameter;
    parameter->temporary |= function.location.in_library;
    if (!is_changing_wrapper(parameter, usage)) {
      *parameter = written;
      continue;
    }
    Variable* given = build.module.add(Variable(written));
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
      content->type = content_of(variable->type)->type;
    }
    // A call must stay a statement of its own.
    if (statement.value != nullptr &&
        (statement.value->op == Op::call || has_side_effects(statement.value)))
      contents.erase(defined_by(statement));
  });
  if (contents.empty()) return false;

  for_each_statement(function.body, [&](Stmt& statement) {
    if (const auto found = contents.find(defined_by(statement)); found != contents.end()) {
      const Field* field = content_of(found->first->type);
      if (statement.value != nullptr) statement.value = build.member(statement.value, field);
      if (statement.target != nullptr) statement.target = build.variable(found->second);
      if (statement.variable != nullptr) statement.variable = found->second;
    }
    build.rewrite(statement, [&](const Expr* node, bool) {
      const auto found = contents.find(node->variable);
      return found != contents.end() ? wrapped(build, node->type, found->second) : node;
    });
  });
  return true;
}

}  // namespace clkc::passes
