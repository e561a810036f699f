#include "schedule/name_updates.hpp"

#include <algorithm>
#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// A statement that does nothing but set one variable, if only sometimes.
struct Update {
  Variable* variable = nullptr;
  const Expr* value = nullptr;
  int stores = 0;
};

Update as_update(Builder& build, const Stmt& statement) {
  if (any_node(statement.value, has_side_effects)) return {};
  if (statement.is(Kind::assign)) return {statement.target->variable, statement.value, 1};
  if (!statement.is(Kind::if_) || statement.body.size() != 1 || statement.other.size() > 1)
    return {};
  const Update taken = as_update(build, statement.body.front());
  if (taken.variable == nullptr || !taken.variable->type->is_integer()) return {};
  const Update other = statement.other.empty()
                           ? Update{taken.variable, build.variable(taken.variable)}
                           : as_update(build, statement.other.front());
  if (other.variable != taken.variable) return {};
  return {taken.variable, build.select(statement.value, taken.value, other.value),
          taken.stores + other.stores};
}

}  // namespace

void name_updates(Builder& build, Function& flat) {
  const Usage usage(flat.body);
  for_each_block(flat.body, [&](Block& block) {
    std::unordered_map<const Variable*, int> stores;  // that are no such update
    for (const Stmt& each : block) {
      if (each.is(Kind::declare) && each.value != nullptr && each.variable->type->is_integer() &&
          !usage.is_memory(each.variable))
        stores[each.variable] = usage.of(each.variable).writes;
      const Update update = as_update(build, each);
      if (stores.contains(update.variable)) stores[update.variable] -= update.stores;
    }
    // What a loop's head declares, its body sees too.
    if (has_jump_target(block) || std::ranges::count(block, Kind::loop_condition, &Stmt::kind) != 0)
      return;
    std::unordered_map<const Variable*, Variable*> latest;
    const auto renamed = [&](const Expr* node, bool) {
      const auto found = latest.find(node->variable);
      return found != latest.end() ? build.variable(found->second) : node;
    };
    for (Stmt& each : block) {
      const Update update = as_update(build, each);
      if (const auto left = stores.find(update.variable);
          left != stores.end() && left->second == 0) {
        each = declare(build.module.add(Variable(*update.variable)),
                       build.rewrite(update.value, true, renamed), each.location);
        latest[update.variable] = each.variable;
      } else if (!latest.empty()) {
        build.rewrite(each, renamed);
        for (Block* nested : {&each.head, &each.body, &each.other}) build.rewrite(*nested, renamed);
      }
    }
  });
}

}  // namespace clkc::schedule
