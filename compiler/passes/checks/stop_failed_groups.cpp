#include "passes/checks/stop_failed_groups.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Tells the tests that a loop's own counters decide.
class Counters {
 public:
  explicit Counters(const Stmt& loop) : loop_(loop) {
    for (const Block* part : {&loop.head, &loop.body, &loop.other}) {
      for_each_statement(*part, [&](const Stmt& each) { changed_.insert(stored_by(each)); });
    }
    changed_.erase(nullptr);
  }

  [[nodiscard]] bool decide(const Expr* test) const {
    if (test->op == Op::logical_and) return decide(test->operand(0)) || decide(test->operand(1));
    for (const Block* part : {&loop_.body, &loop_.other}) {
      for (const Stmt& step : *part) {
        if (!step.is(Kind::assign) || step.target->op != Op::variable) continue;
        const Variable* counter = step.target->variable;
        if (changed_.count(counter) == 1 && !counter->type->is_floating() &&
            moves_only_with(step.value, counter) && moves_only_with(test, counter)) {
          return true;
        }
      }
    }
    return false;
  }

 private:
  [[nodiscard]] bool moves_only_with(const Expr* value, const Variable* counter) const {
    return mentions(value, counter) && !any_node(value, [&](const Expr* node) {
             const Variable* other = node->variable != counter ? node->variable : nullptr;
             return node->op == Op::deref || changed_.contains(other) ||
                    (other != nullptr && other->storage == Variable::Storage::group);
           });
  }

  const Stmt& loop_;
  std::multiset<const Variable*> changed_;
};

bool is_counted(const Stmt& loop) {
  const Counters counters(loop);
  return std::ranges::any_of(std::array{&loop.head, &loop.other}, [&](const Block* part) {
    return !part->empty() && part->back().is(Kind::loop_condition) &&
           counters.decide(part->back().value);
  });
}

bool always_synchronises(const Stmt& statement) {
  if (statement.is(Kind::if_)) {
    return std::ranges::any_of(statement.body, always_synchronises) &&
           std::ranges::any_of(statement.other, always_synchronises);
  }
  return !statement.is(Kind::loop) && !statement.is(Kind::switch_) &&
         effects_of({statement}).synchronises;
}

/// A place in the body that the whole group passes together, if there is one.
std::optional<std::size_t> meeting_place(const Stmt& loop) {
  if (std::ranges::any_of(loop.head, always_synchronises)) return 0;
  const auto barrier = std::ranges::find_if(loop.body, always_synchronises);
  if (barrier != loop.body.end()) return barrier - loop.body.begin() + 1;
  const bool skips_rest = has_statement(loop.body, Kind::break_);
  if (!skips_rest && std::ranges::any_of(loop.other, always_synchronises)) return 0;
  return std::nullopt;
}

}  // namespace

void stop_failed_groups(Builder& build) {
  Module& module = build.module;
  Variable* fault = nullptr;
  std::map<Function*, bool> fails_when_proved;
  for (const Kernel& kernel : module.kernels) {
    if (kernel.fault == nullptr || !kernel.grouped) continue;
    fault = kernel.fault;
    for (Function* function : reachable_functions({kernel.item})) {
      if (function->effects.may_fail) fails_when_proved[function] |= kernel.faults_when_proved;
    }
  }
  Variable* ballot = module.add(Variable{.name = "has_failed",
                                         .type = module.types.u32(),
                                         .storage = Variable::Storage::group,
                                         .space = Space::local});
  const auto address = [&](Variable* variable) {
    return module.add(Expr{.op = Op::address,
                           .type = module.types.pointer(variable->type, variable->space),
                           .operands = {build.variable(variable)}});
  };
  for (const auto& entry : fails_when_proved) {
    for_each_statement(entry.first->body, [&](Stmt& loop) {
      if (!loop.is(Kind::loop) || loop.location.in_library || is_counted(loop)) return;
      const std::optional<std::size_t> place = meeting_place(loop);
      if (!place) return;
      const Builtin* vote = module.add(
          Builtin{.name = entry.second ? "clk_group_failed" : "clk_group_failed_unless_proved",
                  .pure = false,
                  .synchronises = true,
                  .written_arguments = 2});
      const Expr* failed =
          build.builtin(vote, module.types.boolean(), {address(fault), address(ballot)});
      loop.body.insert(loop.body.begin() + static_cast<std::ptrdiff_t>(*place),
                       if_then(failed, {{.kind = Kind::break_}}, {}, loop.location));
    });
  }
}

}  // namespace clkc::passes
