#include "passes/simplify/expand_array_copies.hpp"

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

bool is_written_out(const Expr* array) {
  return array->op == Op::aggregate || array->op == Op::zero;
}

const Expr* written_out(Builder& build, const Expr* value) {
  if (!value->type->is_array() || is_written_out(value)) return value;
  std::vector<const Expr*> elements;
  elements.reserve(value->type->count);
  for (std::uint64_t i = 0; i < value->type->count; ++i) {
    elements.push_back(written_out(build, build.index(value, build.literal(build.types.i32(), i))));
  }
  return build.aggregate(value->type, std::move(elements));
}

void copy(Builder& build, const Expr* target, const Expr* source, Location location, Block& out) {
  if (!target->type->is_array()) return out.push_back(assign(target, source, location));
  if (source->op == Op::aggregate) {
    Variable* list = build.module.temporary(source->type, "values");
    out.push_back(declare(list, source, location));
    source = build.variable(list);
  }
  Variable* counter =
      build.module.add(Variable{.name = "k", .type = build.types.i32(), .loop_scoped = true});
  const Expr* position = build.variable(counter);
  const auto number = [&](std::uint64_t value) { return build.literal(counter->type, value); };
  Stmt loop{.kind = Kind::loop, .location = location};
  loop.head = {{.kind = Kind::loop_condition,
                .location = location,
                .value = build.binary(Op::less, position, number(target->type->count))}};
  copy(build, build.index(target, position),
       source->op == Op::zero ? build.zero(source->type->element) : build.index(source, position),
       location, loop.body);
  loop.other = {assign(position, build.binary(Op::add, position, number(1)), location)};
  out.push_back(declare(counter, number(0), location));
  out.push_back(std::move(loop));
}

void expand(Builder& build, Block& block) {
  Block out;
  for (Stmt& statement : block) {
    build.rewrite(statement, [&](const Expr* node, bool) {
      if (node->op != Op::aggregate) return node;
      std::vector<const Expr*> parts = node->operands;
      for (const Expr*& part : parts) part = written_out(build, part);
      return build.with_operands(node, std::move(parts));
    });
    const Expr* value = statement.value;
    if (value == nullptr || !value->type->is_array() ||
        (statement.is(Kind::declare) && is_written_out(value))) {
      out.push_back(std::move(statement));
    } else if (statement.is(Kind::declare)) {
      out.push_back(declare(statement.variable, nullptr, statement.location));
      copy(build, build.variable(statement.variable), value, statement.location, out);
    } else {
      copy(build, statement.target, value, statement.location, out);
    }
  }
  block = std::move(out);
}

}  // namespace

void expand_array_copies(Builder& build, Function& function) {
  for_each_block(function.body, [&](Block& block) { expand(build, block); });
}

void expand_array_copies(Builder& build) {
  for (Function* function : build.module.functions()) expand_array_copies(build, *function);
}

}  // namespace clkc::passes
