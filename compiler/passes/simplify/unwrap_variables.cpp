#include "passes/simplify/unwrap_variables.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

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

bool can_take_apart(const Type* type) {
  constexpr std::uint64_t largest = 64;
  return type->is_record() && !type->is_union && !type->range && type->size <= largest &&
         !has_overlaid_data(type) && !contains_array(type);
}

/// The structs with a member that a loop both tests and steps.
std::unordered_set<const Variable*> counters_in(const Block& body, const Usage& usage) {
  std::unordered_set<const Variable*> found;
  for_each_statement(body, [&](const Stmt& loop) {
    if (!loop.is(Stmt::Kind::loop)) return;
    for (const Block* part : {&loop.body, &loop.other}) {
      for (const Stmt& step : *part) {
        if (!step.is(Stmt::Kind::assign) || step.target->op != Op::member ||
            !is_constant_path(step.target) || step.target->type->is_floating() ||
            step.value->operands.empty() || !same(step.value->operand(), step.target))
          continue;
        const Variable* whole = root_of(step.target)->variable;
        if (any_node(loop.head, [&](const Expr* node) { return same(node, step.target); }) &&
            can_take_apart(whole->type) && !usage.is_memory(whole))
          found.insert(whole);
      }
    }
  });
  return found;
}

/// A variable for each field of a struct, or null where that is empty.
using Members = std::vector<Variable*>;

Members members_of(Builder& build, const Variable* whole) {
  Members members;
  for (const Field& field : whole->type->fields) {
    Variable member = *whole;
    member.type = field.type;
    if (content_of(whole->type) == nullptr) {
      if (!whole->type->in_library) member.name += "_" + field.name;
      member.temporary = whole->type->in_library;
      member.loop_scoped = false;
    }
    members.push_back(field.type->is_empty ? nullptr : build.module.add(std::move(member)));
  }
  return members;
}

const Expr* wrapped(Builder& build, const Type* type, const Members& members) {
  std::vector<const Expr*> parts;
  parts.reserve(members.size());
  for (std::size_t i = 0; i < members.size(); ++i)
    parts.push_back(members[i] != nullptr ? build.variable(members[i])
                                          : build.zero(type->fields[i].type));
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
  const std::unordered_set<const Variable*> counters = counters_in(function.body, usage);
  std::unordered_map<const Variable*, Members> contents;
  for_each_statement(function.body, [&](const Stmt& statement) {
    const Variable* variable = statement.variable;
    if (variable != nullptr &&
        (counters.contains(variable) || is_changing_wrapper(variable, usage)))
      contents[variable] = members_of(build, variable);
    // A call must stay a statement of its own, and one member must not be set before another is
    // read.
    const Variable* defined = defined_by(statement);
    if (defined != nullptr && statement.value != nullptr &&
        (statement.value->op == Op::call || has_side_effects(statement.value) ||
         (content_of(defined->type) == nullptr && mentions(statement.value, defined))))
      contents.erase(defined);
  });
  if (contents.empty()) return false;

  for_each_block(function.body, [&](Block& block) {
    Block out;
    for (Stmt& statement : block) {
      const auto found = contents.find(defined_by(statement));
      if (found == contents.end()) {
        out.push_back(std::move(statement));
        continue;
      }
      for (std::size_t i = 0; i < found->second.size(); ++i) {
        Variable* member = found->second[i];
        if (member == nullptr) continue;
        Stmt& part = out.emplace_back(statement);
        if (part.value != nullptr)
          part.value = build.member(part.value, &found->first->type->fields[i]);
        if (part.target != nullptr) part.target = build.variable(member);
        if (part.variable != nullptr) part.variable = member;
      }
    }
    block = std::move(out);
  });
  build.rewrite(function.body, [&](const Expr* node, bool) {
    const auto found = contents.find(node->variable);
    return found != contents.end() ? wrapped(build, node->type, found->second) : node;
  });
  return true;
}

}  // namespace clkc::passes
