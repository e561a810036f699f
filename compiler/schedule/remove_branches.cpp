#include "schedule/remove_branches.hpp"

#include <algorithm>
#include <optional>
#include <ranges>

#include "analysis/closed_forms.hpp"
#include "analysis/cost.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/speculation.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// A vector computes all arms.
constexpr std::size_t highest_cost_of_arms = 60;
constexpr std::size_t most_cases = 16;

bool is_narrow_access(const Expr* node) {
  return node->type->is_number() && node->type->size < 4 && is_global_access(root_of(node));
}

/// A switch is one scope.
bool is_declared_for_later_cases(const Stmt& statement, const Stmt& choice) {
  if (!statement.is(Kind::declare)) return false;
  const Stmt* const end = choice.body.data() + choice.body.size();
  const Stmt* next = std::ranges::find(&statement, end, Kind::case_, &Stmt::kind);
  return mentions(Block(next, end), statement.variable);
}

/// The same as nested `if`s, if each of its cases ends with its only `break`.
std::optional<Stmt> as_branches(Builder& build, const Stmt& choice) {
  struct Arm {
    const Expr* test;  // null for the default
    Block code;
  };
  std::vector<Arm> arms;
  bool is_open = false;
  for (const Stmt& each : choice.body) {
    if (each.is(Kind::case_)) {
      if (is_open && !arms.back().code.empty()) return std::nullopt;
      const Expr* test =
          each.value != nullptr
              ? build.binary(Op::equal, choice.value, build.cast(choice.value->type, each.value))
              : nullptr;
      if (!std::exchange(is_open, true)) {
        arms.push_back({test, {}});
      } else if (arms.back().test != nullptr) {
        arms.back().test =
            test != nullptr ? build.binary(Op::logical_or, arms.back().test, test) : test;
      }
    } else if (each.is(Kind::break_)) {
      is_open = false;
    } else if (!is_open || is_jump_target(each) || is_declared_for_later_cases(each, choice)) {
      return std::nullopt;
    } else {
      arms.back().code.push_back(each);
    }
  }
  if (arms.size() > most_cases) return std::nullopt;
  const auto fallback = std::ranges::find(arms, nullptr, &Arm::test);
  Block rest = fallback != arms.end() ? fallback->code : Block();
  for (Arm& arm : arms | std::views::reverse) {
    if (arm.test != nullptr)
      rest = {if_then(arm.test, std::move(arm.code), std::move(rest), choice.location)};
  }
  return rest.size() == 1 && rest.front().is(Kind::if_) ? std::optional(rest.front())
                                                        : std::nullopt;
}

class BranchRemover {
 public:
  BranchRemover(Builder& build, const Function& flat, const SureLoads& loads)
      : out_(build, flat.location), usage_(flat.body), loads_(loads) {}

  bool changed = false;

  Block run(Block block) {
    return out_.block([&] {
      for (Stmt& each : block) write(std::move(each));
    });
  }

 private:
  /// What an arm has stored so far, to variables and to memory.
  using Stores = std::vector<std::pair<const Expr*, const Expr*>>;

  void write(Stmt each) {
    const bool hinders = !each.is(Kind::loop) && hinders_vectors({each});
    std::optional<Stmt> branch = !hinders                 ? std::nullopt
                                 : each.is(Kind::switch_) ? as_branches(out_.build, each)
                                 : each.is(Kind::if_)     ? std::optional(each)
                                                          : std::nullopt;
    if (branch && can_convert(*branch)) {
      Stores stores;
      convert(*branch, stores, false);
      return commit(stores);
    }
    // A loop's counter stays just before it.
    const bool starts_loop = each.is(Kind::declare) && each.variable->loop_scoped;
    if (hinders && !starts_loop) {
      const bool value_hinders = hinders_vectors({{.value = each.value}});
      if (value_hinders && can_compute(each.value, false))
        each.value = computed(each.value, {}, false);
    }
    if (!each.is(Kind::switch_)) each.body = run(std::move(each.body));
    if (each.is(Kind::if_)) each.other = run(std::move(each.other));
    out_.add(std::move(each));
  }

  bool can_compute(const Expr* node, bool is_guarded) const {
    if (node == nullptr) return true;
    if (is_place(node) && is_global_access(root_of(node)))
      return !is_guarded || (node->type->is_number() && loads_.can_be_sure(node));
    if (node->op == Op::call || node->op == Op::address || node->is_part() || node->op == Op::deref)
      return is_guarded ? is_harmless(node) && node->op != Op::address : !has_side_effects(node);
    if (has_side_effects(node) || node->op == Op::bounded ||
        (is_guarded && node->is_division() && node->type->is_integer() &&
         (!node->operand(1)->is_literal() || node->operand(1)->signed_value() <= 0)) ||
        (node->is_conditional() &&
         (!node->type->is_number() || cost_of(node) > highest_cost_of_arms)))
      return false;
    for (std::size_t i = 0; i < node->operands.size(); ++i) {
      if (!can_compute(node->operand(i), is_guarded || (i > 0 && node->is_conditional())))
        return false;
    }
    return true;
  }

  /// Every path stores to memory at one place or none, and does nothing after that.
  bool can_convert(const Stmt& branch) {
    place_ = nullptr;
    return cost_of(Block{branch}) <= highest_cost_of_arms && can_compute(branch.value, false) &&
           can_run(branch.body) && can_run(branch.other) &&
           (place_ == nullptr || (always_stores(branch) && is_steady(place_, branch)));
  }

  bool can_run(const Block& arm) {
    return std::ranges::all_of(arm, [&](const Stmt& each) {
      const bool is_last = &each == &arm.back();
      if (!can_compute(each.value, true)) return false;
      if (each.is(Kind::if_))
        return (is_last || !effects_of({each}).writes_memory) && can_run(each.body) &&
               can_run(each.other);
      if (!each.is(Kind::declare) && !each.is(Kind::assign)) return false;
      const Variable* variable = each.is(Kind::declare) ? each.variable : each.target->variable;
      if (variable != nullptr)
        return variable->is_automatic() && variable->type->is_number() &&
               !usage_.is_memory(variable) && each.value != nullptr;
      if (place_ == nullptr) place_ = each.target;
      return is_last && each.target->type->is_number() && is_global_access(root_of(each.target)) &&
             same(place_, each.target);
    });
  }

  static bool always_stores(const Stmt& each) {
    if (!each.is(Kind::if_)) return each.is(Kind::assign) && each.target->variable == nullptr;
    return !each.body.empty() && !each.other.empty() && always_stores(each.body.back()) &&
           always_stores(each.other.back());
  }

  static bool is_steady(const Expr* place, const Stmt& branch) {
    return !any_statement({branch}, [&](const Stmt& each) {
      return stored_by(each) != nullptr && mentions(place, stored_by(each));
    });
  }

  static const Expr* stored_in(const Stores& stores, const Expr* place) {
    const auto found =
        std::ranges::find_if(stores, [&](auto& each) { return same(each.first, place); });
    return found != stores.end() ? found->second : nullptr;
  }

  static void note(Stores& stores, const Expr* place, const Expr* value) {
    std::erase_if(stores, [&](const auto& each) { return same(each.first, place); });
    stores.emplace_back(place, value);
  }

  /// A name keeps a driver's front end from writing a branch round it.
  const Expr* named(const Expr* value) {
    return value->is_literal() || value->op == Op::variable ? value : out_.let("arm", value);
  }

  const Expr* computed(const Expr* node, const Stores& stores, bool is_guarded) {
    if (node->op == Op::variable) {
      const Expr* latest = stored_in(stores, node);
      return latest != nullptr ? latest : node;
    }
    if (is_guarded && is_place(node) && is_global_access(root_of(node))) {
      changed = true;
      return out_.let("loaded", loads_.make_sure(node));
    }
    std::vector<const Expr*> operands = node->operands;
    // What an unguarded place or call holds may be guarded in ways that have not been looked at.
    const bool is_opaque =
        !is_guarded && (is_place(node) || node->op == Op::call || node->op == Op::address);
    if (is_opaque || operands.empty()) return node;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      operands[i] = computed(operands[i], stores, is_guarded || (i > 0 && node->is_conditional()));
      if (node->is_conditional()) operands[i] = named(operands[i]), changed = true;
    }
    return out_.build.with_operands(node, std::move(operands));
  }

  void convert(const Stmt& branch, Stores& stores, bool is_guarded) {
    changed = true;
    const Expr* holds = out_.let("holds", computed(branch.value, stores, is_guarded));
    Stores taken = stores;
    Stores skipped = stores;
    run_arm(branch.body, taken);
    run_arm(branch.other, skipped);
    Stores both = taken;
    for (const auto& [place, value] : skipped) note(both, place, value);
    for (const Expr* place : both | std::views::keys) {
      const Expr* if_true = stored_in(taken, place);
      const Expr* if_false = stored_in(skipped, place);
      if (if_true == if_false) continue;
      note(stores, place,
           named(out_.build.select(holds, if_true != nullptr ? if_true : place,
                                   if_false != nullptr ? if_false : place)));
    }
  }

  void run_arm(const Block& arm, Stores& stores) {
    for (const Stmt& each : arm) {
      if (each.is(Kind::if_)) {
        convert(each, stores, true);
        continue;
      }
      const Expr* place = each.is(Kind::declare) ? out_.of(each.variable) : each.target;
      note(stores, place, out_.let("arm", computed(each.value, stores, true)));
    }
    std::erase_if(stores, [&](const auto& each) {
      return each.first->variable != nullptr &&
             std::ranges::count(arm, each.first->variable, &Stmt::variable) != 0;
    });
  }

  /// All values have names of their own, so the order does not matter.
  void commit(const Stores& stores) {
    for (const auto& [place, value] : stores) out_.set(place, value);
  }

  Writer out_;
  Usage usage_;
  const SureLoads& loads_;
  const Expr* place_ = nullptr;  // in memory, to which the branch at hand stores
};

}  // namespace

bool hinders_vectors(const Block& code) {
  const auto guards_narrow_access = [](const Expr* node) {
    return node->is_conditional() &&
           std::any_of(node->operands.begin() + 1, node->operands.end(),
                       [](const Expr* arm) { return any_node(arm, is_narrow_access); });
  };
  const auto is_such_a_branch = [](const Stmt& each) {
    return each.is(Kind::switch_) ||
           (each.is(Kind::if_) &&
            (any_node(each.body, is_narrow_access) || any_node(each.other, is_narrow_access)));
  };
  std::vector<const Expr*> tested;
  const auto is_second_test = [&](const Expr* node) {
    if ((node->op != Op::equal && node->op != Op::not_equal) || !node->operand(1)->is_literal() ||
        !node->operand()->type->is_integer())
      return false;
    const auto is_it = [&](const Expr* known) { return same(known, node->operand()); };
    return std::ranges::any_of(tested, is_it) || (tested.push_back(node->operand()), false);
  };
  return any_node(code, guards_narrow_access) || any_statement(code, is_such_a_branch) ||
         any_node(code, is_second_test);
}

bool remove_branches(Builder& build, Function& flat, const SureLoads& loads) {
  BranchRemover remover(build, flat, loads);
  flat.body = remover.run(std::move(flat.body));
  return remover.changed;
}

}  // namespace clkc::schedule
