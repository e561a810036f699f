#include "analysis/linear_index.hpp"

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

LinearIndexes::LinearIndexes(const Kernel& kernel, SymbolicBounds& bounds)
    : kernel_(kernel), bounds_(bounds) {
  std::vector<std::optional<LinearIndex>> indexes;
  for (int d = 0; d < kernel.rank; ++d) {
    LinearIndex form = uniform(zero_);
    form[1 + d] = one_;
    indexes.emplace_back(form);
  }
  learn(*kernel.item, indexes);
}

void LinearIndexes::enter(const Expr* call) {
  std::vector<std::optional<LinearIndex>> given;
  given.reserve(call->operands.size());
  for (const Expr* argument : call->operands) given.push_back(of(argument));
  learn(*call->callee, given);
}

void LinearIndexes::learn(const Function& function,
                          const std::vector<std::optional<LinearIndex>>& given) {
  const Usage usage(function.body);
  const auto note = [&](const Variable* variable, const std::optional<LinearIndex>& form) {
    variables_.erase(variable);
    if (form && usage.is_fixed(variable)) variables_[variable] = *form;
  };
  for (std::size_t i = 0; i < given.size(); ++i) note(function.parameters[i], given[i]);

  std::unordered_map<const Variable*, int> declarations;
  for_each_statement(function.body, [&](const Stmt& each) { ++declarations[each.variable]; });
  for_each_statement(function.body, [&](const Stmt& each) {
    if (each.is(Stmt::Kind::declare) && each.value != nullptr && declarations[each.variable] == 1)
      note(each.variable, of(each.value));
  });
}

/// Of a function that is one formula. It may have many callers, since each enters it anew.
std::optional<LinearIndex> LinearIndexes::result_of(const Expr* call) {
  const Block& body = call->callee->body;
  const auto is_call = [](const Expr* node) { return node->op == Op::call; };
  if (body.size() != 1 || !body.front().is(Stmt::Kind::return_) || any_node(body, is_call))
    return std::nullopt;
  enter(call);
  return of(body.front().value);
}

bool LinearIndexes::is_uniform(const LinearIndex& form) const { return form == uniform(form[0]); }

std::size_t LinearIndexes::number(std::int64_t value) {
  return bounds_.constant({value, value}).node;
}

LinearIndex LinearIndexes::sum(LinearIndex left, const LinearIndex& right) {
  for (std::size_t i = 0; i < left.size(); ++i) {
    if (right[i] == zero_) continue;
    left[i] = left[i] == zero_ ? right[i] : bounds_.apply("add", {left[i]}, {right[i]}).node;
  }
  return left;
}

LinearIndex LinearIndexes::scaled(LinearIndex form, std::size_t factor) {
  for (std::size_t& node : form) {
    if (node == zero_) continue;
    node = node == one_ ? factor : bounds_.apply("multiply", {node}, {factor}).node;
  }
  return form;
}

std::optional<LinearIndex> LinearIndexes::arithmetic(const Expr* node) {
  const std::optional<LinearIndex> left = of(node->operand(0));
  const std::optional<LinearIndex> right = left ? of(node->operand(1)) : std::nullopt;
  if (!left || !right) return std::nullopt;
  if (node->op == Op::add) return sum(*left, *right);
  if (node->op == Op::subtract) return sum(*left, scaled(*right, number(-1)));
  if (is_uniform(*right)) return scaled(*left, right->front());
  if (is_uniform(*left)) return scaled(*right, left->front());
  return std::nullopt;
}

std::optional<LinearIndex> LinearIndexes::captured(const Expr* place) {
  if (!is_constant_path(place)) return std::nullopt;
  const Variable* root = root_of(place)->variable;
  if (root->is_automatic() || root->may_change) return std::nullopt;
  const auto found = bounds_.captured(kernel_, root, offset_in_root(place), place->type);
  return found ? std::optional(uniform(found->node)) : std::nullopt;
}

std::optional<LinearIndex> LinearIndexes::of(const Expr* node) {
  if (!node->type->is_integer()) return std::nullopt;
  if (node->op == Op::bounded) return of(node->operand());
  if (node->is_literal()) {
    return uniform(number(node->type->size < 4 ? node->signed_value()
                                               : static_cast<std::int32_t>(node->bits)));
  }
  if (const auto known = variables_.find(node->variable); known != variables_.end())
    return known->second;
  if (is_place(node)) return captured(node);
  if (node->op == Op::call) return result_of(node);
  if (node->type->size < 4) return std::nullopt;
  if (node->op == Op::cast) return of(node->operand());
  const bool is_arithmetic =
      node->op == Op::add || node->op == Op::subtract || node->op == Op::multiply;
  return is_arithmetic ? arithmetic(node) : std::nullopt;
}

std::optional<LinearIndex> LinearIndexes::element_of(const Expr* pointer, const Variable* range) {
  if (pointer->variable == range) return uniform(zero_);
  if (pointer->op != Op::pointer_add) return std::nullopt;
  const std::optional<LinearIndex> start = element_of(pointer->operand(0), range);
  const std::optional<LinearIndex> steps = start ? of(pointer->operand(1)) : std::nullopt;
  if (!start || !steps) return std::nullopt;
  return sum(*start, *steps);
}

}  // namespace clkc::analysis
