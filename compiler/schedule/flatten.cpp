#include "schedule/flatten.hpp"

#include <algorithm>
#include <array>
#include <unordered_map>

#include "analysis/closed_forms.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/remove_jumps.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using namespace passes;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t heaviest_flattened = 2000;
constexpr std::size_t heaviest_index_helper = 60;

class Flattener {
 public:
  Flattener(Builder& build, bool inlines_all) : build_(build), inlines_all_(inlines_all) {}

  bool failed = false;
  bool hides_calls = false;

  Function flattened(const Function& function) {
    Function copy = clone(build_, function);
    weight_ += weight_of(copy.body);
    failed |= weight_ > heaviest_flattened;
    if (failed) return copy;
    build_.rewrite(copy.body, [](const Expr* node, bool) {
      return node->op == Op::bounded && node->proved_at_launch ? node->operand() : node;
    });
    move_returns_out_of_loops(build_, copy.body);
    const Usage usage(copy.body);
    for_each_block(copy.body, [&](Block& block) {
      Block out;
      for (Stmt& statement : block) {
        if (is_long_loop(statement)) failed |= !remove_continues(statement.body);
        statement.value = without_calls(statement.value, usage, out);
        statement.target = without_calls(statement.target, usage, out);
        const bool is_spent = statement.is(Kind::evaluate) &&
                              !any_node(statement.value, has_side_effects) &&
                              !any_node(statement.value, is_unproved);
        if (!is_spent) out.push_back(std::move(statement));
      }
      block = std::move(out);
    });
    return copy;
  }

 private:
  bool must_inline(const Expr* node) {
    if (node->op != Op::call) return false;
    const Function* callee = node->callee;
    if (!inlined_.contains(callee)) {
      const Block& body = callee->body;
      const bool gives_index = !callee->result->is_floating() && !callee->result->is_aggregate() &&
                               weight_of(body) <= heaviest_index_helper &&
                               !has_statement(body, Kind::switch_);
      const bool verdict =
          gives_index || any_statement(body, is_long_loop) || any_node(body, [&](const Expr* each) {
            return must_inline(each) || each->type->space == Space::global ||
                   is_global_access(each);
          });
      inlined_[callee] = verdict;
    }
    // Its failure is reported with the line of this call.
    hides_calls |= inlined_[callee] && callee->location.in_library && !node->location.in_library &&
                   may_fail_when_proved(*node->callee);
    return inlined_[callee];
  }

  [[nodiscard]] bool is_wanted(const Expr* node) {
    return must_inline(node) || (inlines_all_ && node->op == Op::call);
  }

  /// Only pure calls are nested in expressions, so they can all come first.
  const Expr* without_calls(const Expr* node, const Usage& usage, Block& out) {
    if (node == nullptr || failed) return node;
    std::vector<const Expr*> operands = node->operands;
    std::array<Block, 3> arms;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_lazy = node->is_conditional() && i > 0;
      const auto must = [&](const Expr* each) { return must_inline(each); };
      if (!is_lazy || any_node(operands[i], must))
        operands[i] = without_calls(operands[i], usage, is_lazy ? arms.at(i) : out);
    }
    node = build_.with_operands(node, std::move(operands));
    if (!arms[1].empty() || !arms[2].empty()) return as_branch(node, arms[1], arms[2], out);
    return is_wanted(node) && !failed ? expand(node, usage, out) : node;
  }

  /// `second` and `third` come before those operands of a `?:`, `&&` or `||`.
  const Expr* as_branch(const Expr* node, Block& second, Block& third, Block& out) {
    const Location location = (second.empty() ? third : second).front().location;
    const Expr* result = build_.variable(build_.module.temporary(node->type, "choice"));
    const bool is_or = node->op == Op::logical_or;
    second.push_back(assign(result, node->operand(1), location));
    third.push_back(assign(
        result, node->op == Op::select ? node->operand(2) : build_.boolean(is_or), location));
    if (is_or) second.swap(third);
    out.push_back(declare(result->variable, nullptr, location));
    out.push_back(if_then(node->operand(), std::move(second), std::move(third), location));
    return result;
  }

  /// Whether the callee can use the argument itself, since nothing that it does changes it.
  static bool is_stable(const Expr* argument, const Usage& caller) {
    if (argument->op == Op::address) return is_constant_path(argument->operand());
    return argument->is_literal() ||
           (is_constant_path(argument) && !caller.is_memory(root_of(argument)->variable));
  }

  /// Gives the result; null if there is none.
  const Expr* expand(const Expr* call, const Usage& caller, Block& out) {
    Function callee = flattened(*call->callee);
    const Usage usage(callee.body);
    std::unordered_map<const Variable*, const Expr*> arguments;
    const bool is_formula = callee.body.size() == 1 && callee.body.front().is(Kind::return_) &&
                            !effects_of(callee.body).writes_memory;
    const auto is_plain = [&](const Expr* argument) {
      return is_formula && argument->weight <= heaviest_index_helper &&
             !any_node(argument, is_unproved) && !argument->type->is_aggregate();
    };
    for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
      Variable* parameter = callee.parameters[i];
      if (usage.is_fixed(parameter) &&
          (is_stable(call->operand(i), caller) || is_plain(call->operand(i)))) {
        arguments[parameter] = call->operand(i);
      } else {
        out.push_back(declare(parameter, call->operand(i), call->location));
      }
    }
    build_.rewrite(callee.body, [&](const Expr* node, bool) {
      if (const auto found = arguments.find(node->variable); found != arguments.end())
        return found->second;
      const bool undoes_address = node->op == Op::deref && node->operand()->op == Op::address &&
                                  node->operand()->operand()->type == node->type;
      return undoes_address ? node->operand()->operand() : node;
    });
    if (is_formula) return callee.body.front().value;
    const Expr* result = result_of(callee, call->location, out);
    std::ranges::move(callee.body, std::back_inserter(out));
    return result;
  }

  const Expr* result_of(Function& callee, Location location, Block& out) {
    Block& body = callee.body;
    Variable* result = callee.result->is_void()
                           ? nullptr
                           : build_.module.temporary(callee.result, callee.name + "_result");
    const auto returns = [](const Stmt& each) { return is_left_by(each, Kind::return_); };
    if (result != nullptr && !body.empty() && body.back().is(Kind::return_) &&
        std::ranges::count_if(body, returns) == 1) {
      const Expr* value = body.back().value;
      body.pop_back();
      const auto declares_it = [&](const Stmt& each) { return each.variable == value->variable; };
      if (value->op == Op::variable && std::ranges::any_of(body, declares_it)) return value;
      body.push_back(declare(result, value, location));
      return build_.variable(result);
    }
    if (result != nullptr) out.push_back(declare(result, nullptr, location));
    const Expr* place = result != nullptr ? build_.variable(result) : nullptr;
    failed |= !remove_returns(body, place);
    return place;
  }

  Builder& build_;
  bool inlines_all_;
  std::unordered_map<const Function*, bool> inlined_;
  std::size_t weight_ = 0;
};

}  // namespace

bool may_fail_when_proved(const Block& code) {
  return has_statement(code, Kind::fail) || any_node(code, [](const Expr* node) {
           return is_unproved(node) ||
                  (node->op == Op::call && may_fail_when_proved(*node->callee));
         });
}

bool may_fail_when_proved(Function& function) {
  return function.effects.may_fail &&
         std::ranges::any_of(reachable_functions({&function}), [](const Function* each) {
           return has_statement(each->body, Kind::fail) || any_node(each->body, is_unproved);
         });
}

std::optional<Block> with_all_calls_inlined(Builder& build, const Block& block) {
  Flattener flattener(build, true);
  Function flat = flattener.flattened({.body = block});
  if (flattener.failed) return std::nullopt;
  return std::move(flat.body);
}

std::optional<Function> flatten(Builder& build, const Function& item, bool& hides_calls) {
  Flattener flattener(build, false);
  Function flat = flattener.flattened(item);
  if (flattener.failed || !remove_returns(flat.body, nullptr)) return std::nullopt;
  hides_calls = flattener.hides_calls;
  // A guard that only jumped has left an empty branch behind.
  for_each_statement(flat.body, [&](Stmt& each) {
    if (!each.is(Kind::if_) || !each.body.empty()) return;
    each.value = build.unary(Op::logical_not, each.value);
    each.body.swap(each.other);
  });
  return flat;
}

}  // namespace clkc::schedule
