#include "schedule/lockstep_variance.hpp"

#include <algorithm>

#include "ir/walk.hpp"
#include "schedule/lockstep_flatten.hpp"

namespace clkc::schedule {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t dearest_branch = 150;

/// The prelude's own math functions are long polynomials. Past
/// `dearest_branch` it follows no more calls, whose number can grow exponentially with depth.
template <class Code>
std::size_t instructions_in(const Code& code) {
  constexpr std::size_t math_cost = 80;
  std::size_t cost = 0;
  for_each_node(code, [&](const Expr* node) {
    if (node->op == Op::call && cost <= dearest_branch)
      cost += 1 + instructions_in(node->callee->body);
    if (node->op == Op::builtin && node->builtin->name.starts_with("clk_")) cost += math_cost;
    if (node->is_binary()) ++cost;
  });
  return cost;
}

}  // namespace

std::size_t cost_of(const Block& block) { return instructions_in(block); }

Variance::Variance(const Function& flat, const Lanes& lanes)
    : lanes_(lanes), varying_(lanes.own_counters) {
  varying_.insert({flat.parameters.back(), lanes.lane});
  for_each_node(flat.body, [&](const Expr* node) {
    const Variable* root = node->op == Op::address ? root_of(node->operand())->variable : nullptr;
    if (root != nullptr && root->is_automatic()) {
      varying_.insert(root);
      scattered_.insert(root);
    }
  });
  for (std::size_t known = 0; known != varying_.size() + scattered_.size();) {
    known = varying_.size() + scattered_.size();
    spread(flat.body);
    for_each_statement(flat.body, [&](const Stmt& each) {
      if (stored_by(each) != nullptr && is_scattered(each.value))
        scattered_.insert(stored_by(each));
    });
  }
}

void Variance::spread(const Block& block) {
  const auto note = [&](const Stmt& each) {
    const Variable* stored = stored_by(each);
    if (stored != nullptr && stored->is_automatic() && !lanes_.tallies.contains(stored))
      varying_.insert(stored);
  };
  for (const Stmt& statement : block) {
    const bool shared = is_shared(statement);
    if (!shared) note(statement);
    for (const Block* nested : {&statement.head, &statement.body, &statement.other})
      shared ? spread(*nested) : for_each_statement(*nested, note);
  }
}

bool Variance::varies(const Expr* value) const {
  return any_node(
      value, [&](const Expr* node) { return varies(node->variable) || has_side_effects(node); });
}

bool Variance::is_shared(const Stmt& statement) const {
  const auto all_shared = [&](const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& each) { return is_shared(each); });
  };
  const auto narrows = [&](const Block& block) {
    return !block.empty() && lanes_.narrowings.contains(block.front().variable);
  };
  if (varies(statement.value) || varies(statement.target)) return false;
  switch (statement.kind) {
    case Kind::declare:
    case Kind::assign: {
      const Variable* stored = stored_by(statement);
      return stored != nullptr && stored->is_automatic() && !varies(stored);
    }
    case Kind::loop:
      if (!all_shared(statement.head) || any_statement(statement.head, is_long_loop) ||
          is_left_by(statement.body, Kind::break_) || is_left_by(statement.body, Kind::continue_) ||
          std::ranges::any_of(statement.other, [&](const Stmt& each) {
            return each.is(Kind::loop_condition) && !is_shared(each);
          }))
        return false;
      [[fallthrough]];
    case Kind::if_:
      return has_long_loop(statement) || narrows(statement.body) ||
             (all_shared(statement.body) && all_shared(statement.other));
    default:
      return statement.is(Kind::loop_condition);
  }
}

bool Variance::is_scattered(const Expr* value) const {
  constexpr std::uint64_t widest_stride = 4;
  if (value == nullptr || !varies(value)) return false;
  const auto is_small = [&](const Expr* factor) {
    return factor->is_literal() && factor->bits <= widest_stride;
  };
  if (value->op == Op::variable) return scattered_.contains(value->variable);
  if (value->op == Op::select)
    return is_scattered(value->operand(1)) || is_scattered(value->operand(2));
  const bool spreads =
      value->op == Op::deref || value->op == Op::shift_left ||
      (value->op == Op::multiply && std::ranges::none_of(value->operands, is_small));
  return spreads ||
         std::ranges::any_of(value->operands, [&](const Expr* part) { return is_scattered(part); });
}

std::vector<const Expr*> Variance::scattered_pointers(const Block& block) const {
  std::vector<const Expr*> found;
  for_each_node(block, [&](const Expr* node) {
    const Expr* pointer = node->op == Op::deref ? node->operand() : nullptr;
    if (pointer != nullptr && pointer->type->space == Space::global && is_scattered(pointer) &&
        std::ranges::none_of(found, [&](const Expr* known) { return same(known, pointer); }))
      found.push_back(pointer);
  });
  return found;
}

bool Variance::branches_cheaply(const Block& block) const {
  const auto is_dear = [&](const Stmt& each) {
    const bool branches = each.is(Kind::if_) || each.is(Kind::switch_);
    return (branches && varies(each.value) &&
            instructions_in(each.body) + instructions_in(each.other) > dearest_branch) ||
           any_node(each.value, [&](const Expr* node) {
             return node->op == Op::select &&
                    instructions_in(node->operand(1)) + instructions_in(node->operand(2)) >
                        dearest_branch;
           });
  };
  return !any_statement(block, is_dear);
}

}  // namespace clkc::schedule
