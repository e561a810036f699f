#include "analysis/closed_forms.hpp"

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint32_t heaviest_closed_form = 300;

}  // namespace

bool is_global_access(const Expr* node) {
  return (node->op == Op::deref && node->operand()->type->space == Space::global) ||
         (node->op == Op::variable && node->variable->space == Space::global);
}

ClosedForms::ClosedForms(Builder& build, const Kernel& kernel, const Function& flat,
                         bool with_loads)
    : build_(build), with_loads_(with_loads) {
  const Usage usage(flat.body);
  for (const Argument& argument : kernel.arguments) {
    if (argument.kind == Argument::Kind::range) ranges_[argument.variable] = &argument;
  }
  for (const Variable* index : flat.parameters) {
    if (usage.is_fixed(index)) leaves_.insert(index);
  }
  std::unordered_map<const Variable*, int> declarations;
  for_each_statement(flat.body, [&](const Stmt& each) {
    ++declarations[each.variable];
    const std::optional<CountedLoop> counted = as_counted_loop(each);
    const Variable* counter = counted ? counted->counter->variable : nullptr;
    // Elsewhere it would stand for a value from before the loop or after it.
    if (counter != nullptr && !usage.is_memory(counter) && usage.of(counter).writes == 1 &&
        usage.of(counter).reads == Usage({each}).of(counter).reads)
      counters_.insert(counter);
  });
  for_each_statement(flat.body, [&](const Stmt& each) {
    if (!each.is(Kind::declare) || each.value == nullptr || declarations[each.variable] != 1)
      return;
    const bool only_steps = each.value->type->is_pointer() && !usage.is_memory(each.variable) &&
                            !any_statement(flat.body, [&](const Stmt& other) {
                              return other.is(Kind::assign) && stored_by(other) == each.variable &&
                                     !as_induction(other);
                            });
    if (only_steps) ranges_[each.variable] = range_of(each.value);
    if (!usage.is_fixed(each.variable)) return;
    if (const Expr* formula = of(each.value)) formulas_[each.variable] = formula;
  });
}

bool ClosedForms::is_closed(const Expr* node) const {
  switch (node->op) {
    case Op::variable: {
      const Variable* variable = node->variable;
      if (variable->is_automatic()) return leaves_.contains(variable) || is_counter(variable);
      return !variable->may_change && variable->storage != Variable::Storage::group;
    }
    case Op::deref: {
      const Argument* range = range_of(node->operand());
      return node->operand()->type->space == Space::constant ||
             (with_loads_ && range != nullptr && !range->written);
    }
    case Op::address:
      return root_of(node->operand())->op == Op::deref;
    default:
      return !has_side_effects(node);
  }
}

const Expr* ClosedForms::of(const Expr* value) const {
  const Expr* formula = build_.rewrite(value, true, [&](const Expr* node, bool) {
    const auto found = formulas_.find(node->variable);
    if (found != formulas_.end()) return found->second;
    const bool picks_part = node->op == Op::member && node->operand()->op == Op::aggregate;
    const Expr* part = picks_part ? build_.member(node->operand(), node->field) : node;
    return part->type == node->type ? part : node;
  });
  const bool holds = formula->weight <= heaviest_closed_form &&
                     !any_node(formula, [&](const Expr* node) { return !is_closed(node); });
  return holds ? formula : nullptr;
}

const Expr* ClosedForms::with_indexes_written_out(const Expr* value) const {
  return build_.rewrite(value, true, [&](const Expr* node, bool is_value) {
    const bool is_index = node->type->is_integer() || node->type->is_pointer();
    const Variable* root = root_of(node)->variable;
    const Expr* formula = is_value && is_index && formulas_.contains(root) ? of(node) : nullptr;
    return formula != nullptr && !any_node(formula, is_global_access) ? formula : node;
  });
}

const Argument* ClosedForms::range_of(const Expr* pointer) const {
  if (pointer->op == Op::pointer_add || pointer->op == Op::byte_offset)
    return range_of(pointer->operand());
  if (pointer->op == Op::address && root_of(pointer->operand())->op == Op::deref)
    return range_of(root_of(pointer->operand())->operand());
  if (pointer->op == Op::member && formulas_.contains(root_of(pointer)->variable)) {
    const Expr* formula = of(pointer);
    return formula != nullptr && formula->op != Op::member ? range_of(formula) : nullptr;
  }
  const auto found = ranges_.find(pointer->variable);
  return found != ranges_.end() ? found->second : nullptr;
}

}  // namespace clkc::analysis
