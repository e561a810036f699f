#include "stubs/host_range_facts.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <vector>

#include "ir/walk.hpp"

namespace clkc::stubs {
namespace {

using namespace ir;

/// Positions among a kernel's arguments.
using Positions = std::set<std::size_t>;

/// A vector or a string is a whole array, so what shares one with it also overlaps it.
bool may_be_part_of_array(const Argument& argument) {
  return host_element_of(argument) != nullptr &&
         (argument.kind == Argument::Kind::host_object || !argument.type->range->owning);
}

bool carries_pointers(const Type* type) { return type->is_pointer() || type->holds_pointers; }

/// Which arguments each pointer may come from, regardless of the order of statements. All pointers
/// that are reached through another pointer count as one.
class PointerOrigins {
 public:
  explicit PointerOrigins(const Kernel& kernel) : functions_(reachable_functions({kernel.entry})) {
    for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
      if (may_be_part_of_array(kernel.arguments[i])) held_[kernel.arguments[i].variable] = {i};
    }
    for (changed_ = held_.size() > 1; std::exchange(changed_, false);) {
      for (const Function* function : functions_) propagate(*function);
    }
  }

  std::set<std::pair<std::size_t, std::size_t>> measured_pairs() {
    std::set<std::pair<std::size_t, std::size_t>> pairs;
    const auto relate = [&](const Positions& left, const Positions& right) {
      for (const std::size_t a : left) {
        for (const std::size_t b : right) {
          if (a != b) pairs.insert(std::minmax(a, b));
        }
      }
    };
    Positions as_integers;
    for (const Function* function : functions_) {
      for_each_node(function->body, [&](const Expr* node) {
        const bool orders = node->op >= Op::less && node->op <= Op::greater_equal;
        if (orders || node->op == Op::pointer_difference) {
          relate(of(node->operand(0)), of(node->operand(1)));
        } else if (node->type->is_integer() && node->type->size == 8 && is_conversion(node)) {
          as_integers.merge(of(node->operand()));
        }
      });
    }
    relate(as_integers, as_integers);
    return pairs;
  }

 private:
  static bool is_conversion(const Expr* node) {
    return node->op == Op::cast || node->op == Op::bit_cast ||
           (node->op == Op::builtin && node->builtin->pure && node->operands.size() == 1);
  }

  Positions of(const Expr* value) {
    if (value == nullptr || !carries_pointers(value->type)) return {};
    if (value->op == Op::call) return held_[value->callee];
    if (value->op == Op::variable) return held_[value->variable];
    if (value->op == Op::deref) return in_memory_;
    if (value->op == Op::address) {
      const Expr* root = root_of(value->operand());
      return root->op == Op::deref ? of(root->operand()) : Positions();
    }
    Positions all;
    for (const Expr* operand : value->operands) all.merge(of(operand));
    return all;
  }

  void add(Positions& to, const Positions& more) {
    for (const std::size_t position : more) changed_ |= to.insert(position).second;
  }

  Positions& holder_of(const Expr* place) {
    const Expr* root = root_of(place);
    return root->op == Op::variable ? held_[root->variable] : in_memory_;
  }

  void propagate(const Function& function) {
    for_each_statement(function.body, [&](const Stmt& statement) {
      if (statement.is(Stmt::Kind::declare)) add(held_[statement.variable], of(statement.value));
      if (statement.is(Stmt::Kind::assign)) add(holder_of(statement.target), of(statement.value));
      if (statement.is(Stmt::Kind::return_)) add(held_[&function], of(statement.value));
    });
    for_each_node(function.body, [&](const Expr* node) {
      if (node->op == Op::address && carries_pointers(node->operand()->type)) {
        add(in_memory_, holder_of(node->operand()));
        add(holder_of(node->operand()), in_memory_);
      }
      for (std::size_t i = 0; node->op == Op::call && i < node->operands.size(); ++i)
        add(held_[node->callee->parameters[i]], of(node->operand(i)));
    });
  }

  std::vector<Function*> functions_;
  std::map<const void*, Positions> held_;  // by each variable, and by each function's result
  Positions in_memory_;
  bool changed_ = false;
};

bool is_bounds_check(const Stmt& statement) {
  return statement.is(Stmt::Kind::if_) && statement.other.empty() &&
         statement.value->op == Op::builtin &&
         statement.value->builtin->name.starts_with("clk_bad");
}

/// The parameter of the item to which the entry passes `variable`, if the item never changes it.
const Variable* constant_parameter(const Expr* call, const Variable* variable) {
  const auto passed = std::ranges::find_if(call->operands, [&](const Expr* operand) {
    return operand->op == Op::variable && operand->variable == variable;
  });
  if (passed == call->operands.end()) return nullptr;
  const Variable* parameter = call->callee->parameters[passed - call->operands.begin()];
  bool changes = false;
  for_each_statement(call->callee->body, [&](const Stmt& statement) {
    for_each_access(statement, [&](const Expr* place, Access access) {
      changes |= access != Access::read && root_of(place)->variable == parameter;
    });
  });
  return changes ? nullptr : parameter;
}

bool is_element(const Expr* place, const Variable* range, const Variable* index) {
  if (place->op != Op::deref || place->operand()->op != Op::pointer_add) return false;
  const Expr* offset = place->operand()->operand(1);
  while (offset->op == Op::cast && offset->type->is_integer() && offset->type->size == 8)
    offset = offset->operand();
  return place->operand()->operand(0)->variable == range && offset->variable == index;
}

}  // namespace

const Type* host_element_of(const Argument& argument) {
  if (argument.kind == Argument::Kind::host_object) return argument.type;
  const bool is_host_range =
      argument.kind == Argument::Kind::range && argument.type->range->kind == Range::Kind::host;
  return is_host_range ? argument.type->range->element : nullptr;
}

std::uint64_t scalar_unit(const Type* type) {
  if (type->is_array()) return scalar_unit(type->element);
  std::uint64_t unit = std::gcd(type->size, std::uint64_t{8});
  for (const Field& field : type->fields)
    unit = std::gcd(unit, std::gcd(field.offset, scalar_unit(field.type)));
  return unit;
}

std::set<std::pair<std::size_t, std::size_t>> measured_ranges(const Kernel& kernel) {
  if (std::ranges::count_if(kernel.arguments, may_be_part_of_array) < 2) return {};
  return PointerOrigins(kernel).measured_pairs();
}

bool updates_own_element(const Kernel& kernel, const Argument& argument) {
  if (kernel.grouped || kernel.rank != 1 || argument.kind != Argument::Kind::range ||
      !argument.type->range->element->is_number()) {
    return false;
  }
  const Expr* call = kernel.entry->body.back().value;
  if (call == nullptr || call->callee != kernel.item) return false;
  const Variable* range = constant_parameter(call, argument.variable);
  const Variable* index = constant_parameter(call, kernel.entry->parameters[0]);
  if (range == nullptr || index == nullptr) return false;

  for (const Stmt& statement : kernel.item->body) {
    if (statement.is(Stmt::Kind::assign) && is_element(statement.target, range, index)) return true;
    if (is_bounds_check(statement)) continue;
    const Block whole{statement};
    if (has_statement(whole, Stmt::Kind::return_) || has_statement(whole, Stmt::Kind::goto_)) break;
  }
  return false;
}

}  // namespace clkc::stubs
