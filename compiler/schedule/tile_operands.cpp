#include "schedule/tile_operands.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/if_conversion.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t most_operands = 6;
constexpr std::size_t heaviest_arithmetic = 120;  // it is copied for each item and iteration

bool is_record_of_numbers(const Type* type) {
  return type->is_record() && !type->is_union && !has_overlaid_data(type) &&
         std::ranges::all_of(type->fields, [](const Field& field) {
           return field.type->is_number() || is_record_of_numbers(field.type);
         });
}

class OperandFinder {
 public:
  OperandFinder(Builder& build, const ClosedForms& forms, const JointLoops::Loop& loop,
                std::array<Variable*, 2> tiled)
      : build_(build), forms_(forms), loop_(loop), tiled_(tiled) {}

  std::optional<StagedBody> run() {
    Block body = loop_.statement.body;
    take_from(body, loop_.is_guarded);
    body = without_unused_declarations(std::move(body));
    std::erase_if(operands_, [&](const TileOperand& each) { return !mentions(body, each.value); });
    const auto moves_on = [&](int side) {
      return std::ranges::any_of(operands_, [&](const TileOperand& each) {
        return mentions(each.formula, tiled_[side]) && mentions(each.formula, loop_.ends.counter);
      });
    };
    const auto is_unsafe = [&](const TileOperand& each) {
      return each.is_speculated && !can_speculate(forms_, each.formula);
    };
    const auto could_harm = [](const Stmt& each) {
      return !is_harmless(each.value) || !is_harmless(each.target) ||
             (each.target != nullptr && !root_of(each.target)->variable->is_automatic());
    };
    if (!moves_on(0) || !moves_on(1) || operands_.size() > most_operands ||
        std::ranges::any_of(operands_, is_unsafe) || any_statement(body, could_harm) ||
        weight_of(body) > heaviest_arithmetic)
      return std::nullopt;
    Writer out(build_, loop_.statement.location);
    // A work-item has dozens of items, and a branch for each would cost more than their arithmetic.
    return StagedBody{std::move(operands_), if_converted(out, forms_, body)};
  }

 private:
  void take_from(Block& block, bool is_conditional) {
    for (Stmt& each : block) {
      each.value = taken(each.value, is_conditional);
      if (!each.is(Kind::if_)) continue;
      take_from(each.body, true);
      take_from(each.other, true);
    }
  }

  /// A record that is loaded whole is taken member by member.
  const Expr* taken(const Expr* node, bool is_conditional, bool is_whole = true) {
    if (node == nullptr || node->op == Op::address) return node;
    const Expr* formula =
        node->type->is_number() && !node->type->is_bool() ? forms_.of(node) : nullptr;
    if (formula != nullptr && !is_harmless(formula) &&
        !(mentions(formula, tiled_[0]) && mentions(formula, tiled_[1])) &&
        (mentions(formula, loop_.ends.counter) || !is_constant_path(node)))
      return build_.variable(operand_for(formula, is_conditional).value);
    if (is_whole && is_place(node) && is_global_access(root_of(node)) &&
        is_record_of_numbers(node->type)) {
      std::vector<const Expr*> members;
      members.reserve(node->type->fields.size());
      for (const Field& field : node->type->fields)
        members.push_back(taken(build_.member(node, &field), is_conditional));
      return build_.aggregate(node->type, std::move(members));
    }
    std::vector<const Expr*> operands = node->operands;
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] =
          taken(operands[i], is_conditional || (i > 0 && node->is_conditional()), !node->is_part());
    return build_.with_operands(node, std::move(operands));
  }

  TileOperand& operand_for(const Expr* formula, bool is_conditional) {
    for (TileOperand& known : operands_) {
      if (!same(known.formula, formula)) continue;
      known.is_speculated &= is_conditional;
      return known;
    }
    const int side = mentions(formula, tiled_[1]) ? 1 : 0;
    const Function alone{.parameters = {tiled_[side], loop_.ends.counter},
                         .body = {{.value = formula}}};
    const Strides along_loop(alone, loop_.ends.counter);
    const Strides along_items(alone, tiled_[side]);
    std::string name = "operand";
    bool runs_along_loop = false;
    for_each_node(formula, [&](const Expr* node) {
      if (node->op != Op::deref) return;
      runs_along_loop |= along_loop.of(node) != 0 && along_loop.of(node) < along_items.of(node);
      if (const Argument* range = forms_.range_of(node->operand())) name = range->variable->name;
    });
    Variable* value = build_.module.add(Variable{.name = name + "_value", .type = formula->type});
    return operands_.emplace_back(formula, value, side, is_conditional, runs_along_loop);
  }

  Builder& build_;
  const ClosedForms& forms_;
  const JointLoops::Loop& loop_;
  std::array<Variable*, 2> tiled_;
  std::vector<TileOperand> operands_;
};

}  // namespace

std::optional<StagedBody> split_operands(Builder& build, const ClosedForms& forms,
                                         const JointLoops::Loop& loop,
                                         std::array<Variable*, 2> tiled) {
  return OperandFinder(build, forms, loop, tiled).run();
}

}  // namespace clkc::schedule
