#include "schedule/lockstep_flatten.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>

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

class Flattener {
 public:
  Flattener(Builder& build, bool inlines_all) : build_(build), inlines_all_(inlines_all) {}

  bool failed = false;

  Function flattened(const Function& function) {
    Function copy = clone(build_, function);
    weight_ += weight_of(copy.body);
    failed |= weight_ > heaviest_flattened;
    if (failed) return copy;
    build_.rewrite(copy.body, without_check);
    move_returns_out_of_loops(build_, copy.body);
    const Usage usage(copy.body);
    for_each_block(copy.body, [&](Block& block) {
      Block out;
      for (Stmt& statement : block) {
        if (is_long_loop(statement)) failed |= !remove_continues(statement.body);
        statement.value = without_calls(statement.value, usage, out);
        statement.target = without_calls(statement.target, usage, out);
        const bool is_spent = statement.is(Kind::evaluate) &&
                              (statement.value == nullptr || !has_side_effects(statement.value));
        if (!is_spent) out.push_back(std::move(statement));
      }
      block = std::move(out);
    });
    return copy;
  }

 private:
  bool must_inline(const Expr* node) {
    if (node->op != Op::call) return false;
    if (!inlined_.contains(node->callee)) {
      const Block& body = node->callee->body;
      const bool verdict =
          any_statement(body, is_long_loop) || any_node(body, [&](const Expr* each) {
            return must_inline(each) || each->type->space == Space::global;
          });
      inlined_[node->callee] = verdict;
    }
    return inlined_[node->callee];
  }

  /// Only pure calls are nested in expressions, so they can all come first.
  const Expr* without_calls(const Expr* value, const Usage& usage, Block& out) {
    const auto has_call = [&](const Expr* part) {
      return any_node(part, [&](const Expr* node) { return must_inline(node); });
    };
    bool may_skip_calls = false;
    for_each_node(value, [&](const Expr* node) {
      if (!node->is_conditional()) return;
      for (const Expr* skipped : node->operands | std::views::drop(1)) {
        failed |= has_call(skipped);
        may_skip_calls |= any_node(skipped, [](const Expr* each) { return each->op == Op::call; });
      }
    });
    return build_.rewrite(value, true, [&](const Expr* node, bool) {
      const bool is_wanted = must_inline(node) || (inlines_all_ && !may_skip_calls);
      return !failed && node->op == Op::call && is_wanted ? expand(node, usage, out) : node;
    });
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
    for (std::size_t i = 0; i < callee.parameters.size(); ++i) {
      Variable* parameter = callee.parameters[i];
      if (usage.is_fixed(parameter) && is_stable(call->operand(i), caller)) {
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

bool is_long_loop(const Stmt& statement) {
  return statement.is(Kind::loop) && statement.text != "unroll";
}

bool has_long_loop(const Stmt& statement) {
  return is_long_loop(statement) || any_statement(statement.head, is_long_loop) ||
         any_statement(statement.body, is_long_loop) ||
         any_statement(statement.other, is_long_loop);
}

std::optional<Block> with_all_calls_inlined(Builder& build, const Block& block) {
  Flattener flattener(build, true);
  Function flat = flattener.flattened({.body = block});
  if (flattener.failed) return std::nullopt;
  return std::move(flat.body);
}

std::optional<Function> flatten(Builder& build, const Function& item) {
  Flattener flattener(build, false);
  Function flat = flattener.flattened(item);
  if (flattener.failed || !remove_returns(flat.body, nullptr)) return std::nullopt;
  // A guard that only jumped has left an empty branch behind.
  for_each_statement(flat.body, [&](Stmt& each) {
    if (!each.is(Kind::if_) || !each.body.empty()) return;
    each.value = build.unary(Op::logical_not, each.value);
    each.body.swap(each.other);
  });
  return flat;
}

}  // namespace clkc::schedule
