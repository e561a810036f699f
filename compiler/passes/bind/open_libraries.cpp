#include "passes/bind/open_libraries.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/evaluate_locals.hpp"
#include "passes/simplify/simplify.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

/// The first member of that name, at any depth; or null.
const Expr* member_named(Builder& build, const Expr* record, std::string_view name) {
  for (const Field& field : record->type->fields) {
    const Expr* part = build.member(record, &field);
    if (field.name == name) return part;
    if (const Expr* inner = member_named(build, part, name)) return inner;
  }
  return nullptr;
}

/// Only a kernel's own copies of functions can, so those may be changed.
bool uses_matrix(const Kernel& kernel, Function& function) {
  return std::ranges::any_of(kernel.arguments, [&](const Argument& each) {
    return each.held && each.held->holder.kind <= Holder::Kind::library &&
           std::ranges::any_of(reachable_functions({&function}), [&](const Function* reached) {
             return mentions(reached->body, each.variable);
           });
  });
}

/// An object with pointers in it, or the address of a part of one.
bool is_expression_object(const Expr* argument) {
  while (argument->op == Op::byte_offset) argument = argument->operand();
  if (argument->op == Op::address) argument = root_of(argument->operand());
  return argument->type->is_record() && argument->type->holds_pointers;
}

void add_conjuncts(Builder& build, const Expr* condition, std::vector<const Expr*>& terms) {
  const bool is_negated_or =
      condition->op == Op::logical_not && condition->operand()->op == Op::logical_or;
  if (condition->op != Op::logical_and && !is_negated_or) return terms.push_back(condition);
  for (const Expr* part : (is_negated_or ? condition->operand() : condition)->operands)
    add_conjuncts(build, is_negated_or ? build.unary(Op::logical_not, part) : part, terms);
}

/// Inlining has left only its text to know it by. One that is not listed stays an assert.
bool is_size_assert(const Stmt& statement) {
  static constexpr std::array conditions = {
      ": row >= 0 && row < rows() && col >= 0 && col < cols()",
      ": index >= 0 && index < size()",
      "(BlockRows==1) && (BlockCols==XprType::",
      "RowsAtCompileTime",
      ": startRow >= 0 && ",
      ": vecSize >= 0",
      "Lhs.rows() == aRhs.rows()",
      ": lhs.cols() == rhs.rows() && ",
      ": dst.rows() == ",
      ": size() == other.size()",
      "DenseBase::resize() does not",
      "you are using an empty matrix",
      "/mdspan"};
  return statement.is(Stmt::Kind::if_) && statement.other.empty() && statement.body.size() == 1 &&
         statement.body.front().is(Stmt::Kind::fail) &&
         std::ranges::any_of(conditions, [&](const char* words) {
           return statement.body.front().text.find(words) != std::string_view::npos;
         });
}

/// Checks that say the same as the assert's comparisons of sizes; none if it has anything else.
std::optional<Block> as_checks(Builder& build, const Stmt& assertion) {
  const Expr* holds = build.unary(Op::logical_not, assertion.value);
  // A map of a null pointer may claim a negative size, but it has no elements for a kernel.
  if (holds->op == Op::logical_or && holds->operand()->op == Op::equal &&
      holds->operand()->operand()->type->is_pointer())
    holds = holds->operand(1);
  std::vector<const Expr*> terms;
  add_conjuncts(build, holds, terms);
  const Type* u64 = build.types.u64();
  Block checks;
  const auto below = [&](const Expr* index, const Expr* size) {
    checks.push_back({.kind = Stmt::Kind::evaluate,
                      .location = assertion.location,
                      .value = build.bounded(build.cast(u64, index), build.cast(u64, size),
                                             assertion.location)});
  };
  const auto next = [&](const Expr* size) {
    return build.binary(Op::add, size, build.literal(size->type, 1));
  };
  for (auto term = terms.begin(); term != terms.end(); ++term) {
    if (!(*term)->is_comparison() || !(*term)->operand()->type->is_integer()) return {};
    const Op op = (*term)->op;
    const Expr* left = (*term)->operand(0);
    const Expr* right = (*term)->operand(1);
    if (op == Op::greater_equal && right->is_literal(0)) {
      const bool is_index =
          term + 1 != terms.end() && term[1]->op == Op::less && same(term[1]->operand(), left);
      if (!is_index) below(left, build.literal(u64, INT64_MAX));
    } else if (op == Op::less || op == Op::greater) {
      op == Op::less ? below(left, right) : below(right, left);
    } else if (left->type != build.types.i64() || (op != Op::less_equal && op != Op::equal)) {
      return {};
    } else if (op == Op::less_equal) {
      below(build.binary(Op::subtract, right, left), build.literal(u64, INT64_MAX));
    } else if (!same(left, right)) {
      below(left, next(right));
      below(right, next(left));
    }
  }
  return checks;
}

}  // namespace

void check_bit_subscripts(Builder& build, const Kernel& kernel) {
  if (!build.module.checks_bounds) return;
  for (Function* function : reachable_functions({kernel.item})) {
    const std::string& name = function->display_name;
    if (function->simplified ||
        (name != "std::vector::operator[]" && name != "std::__cxx1998::vector::operator[]"))
      continue;
    const Expr* vector = build.deref(build.variable(function->parameters.rbegin()[1]));
    const Expr* end = member_named(build, vector, "_M_finish");
    const Expr* last_bits = end != nullptr ? member_named(build, end, "_M_offset") : nullptr;
    if (last_bits == nullptr ||
        (!function->body.empty() && function->body.front().value != nullptr &&
         function->body.front().value->op == Op::bounded))
      continue;
    const Type* u64 = build.types.u64();
    const Expr* first = member_named(build, member_named(build, vector, "_M_start"), "_M_p");
    const Expr* words =
        build.cast(u64, build.pointer_difference(member_named(build, end, "_M_p"), first));
    const Expr* size = build.binary(
        Op::add,
        build.binary(Op::multiply, words, build.literal(u64, first->type->element->bits())),
        build.cast(u64, last_bits));
    const Expr* index = build.variable(function->parameters.back());
    function->body.insert(function->body.begin(),
                          {.kind = Stmt::Kind::evaluate,
                           .location = function->location,
                           .value = build.bounded(index, size, function->location)});
  }
}

void open_mappings(Builder& build, const Kernel& kernel) {
  for (Function* function : reachable_functions({kernel.item})) {
    const std::string& name = function->display_name;
    if (function->simplified ||
        (!name.starts_with("std::__mdspan::") && !name.starts_with("std::mdspan::") &&
         !name.starts_with("std::layout_")))
      continue;
    simplify(build, *function);
    if (evaluate_locals(build, *function)) simplify(build, *function);
    if (!has_statement(function->body, Stmt::Kind::loop))
      function->role = Function::Role::forwarder;
  }
}

bool leads_to_image_shape(Builder& build, const analysis::Captures& captures, const Expr* pointer) {
  if (!pointer->type->is_pointer() || pointer->op != Op::member ||
      pointer->operand()->op != Op::member || !captures.is_captured(pointer))
    return false;
  const Expr* shape = pointer->operand();
  if (shape->type->name != "MatStep" && shape->type->name != "MatSize") return false;
  const std::optional<Holder> holder =
      build.types.find_holder(shape->operand()->type, pointer->type->element);
  return holder && holder->kind == Holder::Kind::library;
}

const Expr* image_shape(Builder& build, analysis::Captures& captures, const Expr* read) {
  if (read->op != Op::deref) return nullptr;
  const Expr* pointer = read->operand();
  std::int64_t count = 0;
  if (pointer->op == Op::pointer_add && pointer->operand(1)->is_literal()) {
    count = pointer->operand(1)->signed_value();
    pointer = pointer->operand();
  }
  if (!leads_to_image_shape(build, captures, pointer)) return nullptr;
  // There are at least two of each, and the sizes follow their number.
  const std::int64_t least = pointer->operand()->type->name == "MatSize" ? -1 : 0;
  return count >= least && count < 2 ? captures.object_behind(pointer, count) : nullptr;
}

bool open_expressions(Builder& build, const Kernel& kernel, Function& function) {
  constexpr std::size_t heaviest = 4000;
  if (!uses_matrix(kernel, function) || weight_of(function.body) > heaviest) return false;
  bool changed = false;
  build.rewrite(function.body, [&](const Expr* node, bool) {
    if (node->op != Op::call || node->callee->role == Function::Role::forwarder ||
        !node->callee->display_name.starts_with("Eigen::") ||
        std::ranges::none_of(node->operands, is_expression_object))
      return node;
    Function* copy = build.module.add(clone(build, *node->callee));
    copy->role = Function::Role::forwarder;  // which is always inlined
    copy->for_locals = nullptr;
    for_each_statement(copy->body, [](Stmt& statement) {
      if (statement.variable != nullptr && statement.variable->type->holds_pointers)
        statement.variable->temporary = true;
    });
    changed = true;
    return build.call(copy, node->operands, node->location);
  });
  return changed;
}

void convert_size_asserts(Builder& build, const Kernel& kernel) {
  if (!build.module.checks_bounds) return;
  for (Function* function : reachable_functions({kernel.item})) {
    if (!uses_matrix(kernel, *function)) continue;
    for_each_block(function->body, [&](Block& block) {
      Block out;
      for (Stmt& statement : block) {
        std::optional<Block> checks =
            is_size_assert(statement) ? as_checks(build, statement) : std::nullopt;
        if (checks) {
          std::ranges::move(*checks, std::back_inserter(out));
        } else {
          out.push_back(std::move(statement));
        }
      }
      block = std::move(out);
    });
  }
}

}  // namespace clkc::passes
