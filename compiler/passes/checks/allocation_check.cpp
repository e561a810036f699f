#include "passes/checks/allocation_check.hpp"

#include "analysis/captures.hpp"
#include "analysis/points_to.hpp"
#include "analysis/usage.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

/// The pointer that this one is computed from; null if none.
const Expr* before_step(const Expr* pointer) {
  if (pointer->op == Op::pointer_add || pointer->op == Op::byte_offset) return pointer->operand();
  const Expr* root = pointer->op == Op::address ? root_of(pointer->operand()) : nullptr;
  return root != nullptr && root->op == Op::deref ? root->operand() : nullptr;
}

const Expr* before_steps(const Expr* pointer) {
  while (const Expr* earlier = before_step(pointer)) pointer = earlier;
  return pointer;
}

bool is_in_referent(const Expr* pointer) {
  if (pointer->op == Op::variable) return binds_reference(pointer->variable);
  // A virtual call has seen from the object's vtable how large it is.
  if (pointer->op == Op::byte_offset && pointer->operand()->type->element->is_polymorphic &&
      !pointer->operand()->type->element->is_downcast &&
      is_called_virtually(pointer->type->element))
    return is_in_referent(pointer->operand());
  return pointer->op == Op::address && has_constant_parts(pointer->operand()) &&
         before_step(pointer) != nullptr && is_in_referent(before_step(pointer));
}

}  // namespace

const Expr* origin_of(Builder& build, const Expr* pointer, const Origins& origins) {
  pointer = before_steps(pointer);
  const auto kept = origins.find(pointer->variable);
  return kept != origins.end() ? build.variable(kept->second)
                               : build.rewrite(pointer, true, without_check);
}

bool is_only_stepped(const Function& function, const Variable* variable) {
  const auto changes_otherwise = [&](const Stmt& each) {
    return each.target != nullptr && each.target->variable == variable &&
           before_steps(each.value)->variable != variable;
  };
  return !Usage(function.body).is_memory(variable) &&
         !any_statement(function.body, changes_otherwise);
}

const Expr* checked_host_pointer(Builder& build, const Expr* pointer, const Origins& origins,
                                 Location location) {
  if (is_in_referent(pointer)) return pointer;
  const Type* u64 = build.types.u64();
  const auto ask = [&](const char* name, const Type* result) {
    return build.builtin(
        build.module.add(Builtin{name}), result,
        {origin_of(build, pointer, origins), build.rewrite(pointer, true, without_check),
         build.literal(u64, pointer->type->element->size)},
        location);
  };
  return build.pointer_add(pointer,
                           build.bounded(build.zero(u64), ask("clk_heap_count", u64), location,
                                         ask("clk_heap_index", build.types.i64())));
}

}  // namespace clkc::passes
