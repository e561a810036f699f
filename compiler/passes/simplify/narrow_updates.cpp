#include "passes/simplify/narrow_updates.hpp"

#include <algorithm>

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::string_view suffix = "_assign";

bool is_member_of(const Expr* node, const Variable* pointer, const Field& field) {
  return node->field == &field && node->op == Op::member && node->operand()->op == Op::deref &&
         node->operand()->operand()->variable == pointer;
}

/// Reading just this member makes the order of the stores harmless, even in `a += a`.
bool reads_only(const Expr* value, const Function& function, const Field& field) {
  const Variable* self = function.parameters[0];
  const Variable* other = function.parameters[1];
  if (is_member_of(value, self, field) || is_member_of(value, other, field)) return true;
  if (value->op == Op::variable) return value->variable == other && other->type->is_number();
  return (value->is_literal() || value->is_binary() || value->op == Op::cast) &&
         std::ranges::all_of(value->operands,
                             [&](const Expr* each) { return reads_only(each, function, field); });
}

bool updates_each_member(const Function& function) {
  if (!function.name.ends_with(suffix) || function.parameters.size() != 2 ||
      !function.parameters[0]->is_reference)
    return false;
  const Variable* self = function.parameters[0];
  const Type* other = function.parameters[1]->type;
  const Type* type = self->type->element;
  const std::size_t count = type->fields.size();
  const bool returns = !function.result->is_void();
  if (count < 2 || type->is_union || function.body.size() != count + (returns ? 1 : 0) ||
      (other->is_pointer() && other != self->type) ||
      (returns &&
       (!function.body.back().is(Kind::return_) || function.body.back().value->variable != self)))
    return false;
  std::uint64_t size = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const Stmt& store = function.body[i];
    const Field& field = type->fields[i];
    if (!store.is(Kind::assign) || !field.type->is_number() ||
        !is_member_of(store.target, self, field) || !reads_only(store.value, function, field))
      return false;
    size += field.type->size;
  }
  return size == type->size;  // a derived class may keep something in any padding
}

}  // namespace

bool narrow_update(Builder& build, Function& function) {
  if (!updates_each_member(function)) return false;
  const Type* type = function.parameters[0]->type->element;
  Function* narrowed = build.module.add(
      Function{.name = function.name.substr(0, function.name.size() - suffix.size()),
               .owner = function.owner,
               .display_name = function.display_name,
               .location = function.location,
               .result = type,
               .effects = {},
               .simplified = true});
  std::vector<const Expr*> parts;
  parts.reserve(type->fields.size());
  for (std::size_t i = 0; i < type->fields.size(); ++i) parts.push_back(function.body[i].value);
  const Expr* updated = build.aggregate(type, std::move(parts));

  // With no location of its own, each statement takes that of the call it is inlined into.
  const Location nowhere{.token = function.location.token};
  std::vector<const Expr*> arguments;
  for (Variable* parameter : function.parameters) {
    const Expr* given = build.variable(parameter);
    const bool is_pointer = parameter->type->is_pointer();
    arguments.push_back(is_pointer ? build.deref(given, nowhere) : given);
    const Expr* own = build.variable(narrowed->parameters.emplace_back(
        build.module.add(Variable{.name = parameter->name, .type = arguments.back()->type})));
    updated = build.rewrite(updated, true, [&](const Expr* node, bool) {
      if (node->variable != parameter) return node;
      return is_pointer ? build.address(own) : own;
    });
  }
  narrowed->body = {{.kind = Kind::return_, .location = function.location, .value = updated}};

  Variable* result = build.module.anonymous(type, "updated");
  const Expr* target = arguments.front();
  Function* forwarder = function.for_locals = build.module.add(Function(function));
  forwarder->role = Function::Role::forwarder;
  forwarder->body = {declare(result, build.call(narrowed, std::move(arguments), nowhere), {}),
                     assign(target, build.variable(result), {})};
  if (!function.result->is_void())
    forwarder->body.push_back({.kind = Kind::return_, .value = build.address(target)});
  return true;
}

}  // namespace clkc::passes
