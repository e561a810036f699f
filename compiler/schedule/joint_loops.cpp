#include "schedule/joint_loops.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "ir/walk.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

const Expr* JointLoops::shared_form(const Expr* value, bool is_guarded) const {
  const Expr* formula = forms_.of(value);
  const auto is_in_it = [&](const Variable* index) { return mentions(formula, index); };
  const bool is_shared = formula != nullptr && std::ranges::none_of(tiled_, is_in_it) &&
                         (!is_guarded || is_harmless(formula));
  return is_shared ? formula : nullptr;
}

std::optional<NormalLoop> JointLoops::shared_ends(const Block& block, const Stmt& loop,
                                                  bool is_guarded) const {
  std::optional<NormalLoop> ends = as_normal_loop(block, loop);
  if (!ends || !forms_.is_counter(ends->counter)) return std::nullopt;
  ends->first = shared_form(ends->first, is_guarded);
  ends->limit = shared_form(ends->limit, is_guarded);
  const bool holds =
      ends->first != nullptr && ends->limit != nullptr && !mentions(ends->limit, ends->counter);
  return holds ? ends : std::nullopt;
}

bool JointLoops::for_each(const Block& body, const std::function<bool(const Loop&)>& visit,
                          bool is_guarded) const {
  return std::ranges::all_of(body, [&](const Stmt& each) {
    if (!has_long_loop(each)) return true;
    if (each.is(Kind::if_)) {
      const bool differs = is_guarded || shared_form(each.value, is_guarded) == nullptr;
      return for_each(each.body, visit, differs) && for_each(each.other, visit, differs);
    }
    const std::optional<NormalLoop> ends = shared_ends(body, each, is_guarded);
    if (!ends) return false;
    return any_statement(each.body, is_long_loop) ? for_each(each.body, visit, is_guarded)
                                                  : visit({each, *ends, is_guarded});
  });
}

Value JointLoops::trip_count(const NormalLoop& ends) {
  const Type* type = out_.build.types.integer(ends.first->type->size, false);
  return (out_.of(ends.first) < ends.limit)
      .choose(out_.of(ends.limit).as(type) - ends.first, out_.build.zero(type));
}

/// Its declarations stay outside the predicate, since later code uses them.
Block JointLoops::predicated(const Block& run, Value is_active) {
  return out_.block([&] {
    Block guarded;
    for (const Stmt& each : run) {
      const bool starts_for =
          &each != &run.back() && (&each + 1)->is(Kind::loop) && forms_.is_counter(each.variable);
      if (!each.is(Kind::declare) || starts_for) {
        guarded.push_back(each);
        continue;
      }
      const Expr* formula = each.value != nullptr ? forms_.of(each.value) : nullptr;
      const bool is_free = formula != nullptr && is_harmless(formula);
      each.variable->loop_scoped = false;
      out_.let(each.variable, is_free ? formula : out_.build.zero(each.variable->type));
      if (!is_free && each.value != nullptr)
        guarded.push_back(assign(out_.of(each.variable), each.value, each.location));
    }
    if (!guarded.empty()) out_.when(is_active, [&] { out_.add(std::move(guarded)); });
  });
}

void JointLoops::write(const Block& body, Value is_active, const Mapping& mapping) {
  write(body, is_active, false, {}, mapping);
}

void JointLoops::write(const Block& block, Value is_active, bool is_guarded, VariableSet expendable,
                       const Mapping& mapping) {
  Block run;
  const auto end_run = [&] {
    if (!run.empty()) mapping.own_code(predicated(std::exchange(run, {}), is_active));
  };
  for (const Stmt& each : block) {
    expendable.insert(each.variable);
    if (!has_long_loop(each)) {
      run.push_back(each);
    } else if (each.is(Kind::loop)) {
      run.pop_back();  // its counter
      end_run();
      const NormalLoop ends = shared_ends(block, each, is_guarded).value_or(NormalLoop());
      if (!any_statement(each.body, is_long_loop)) {
        mapping.loop({each, ends, is_guarded}, is_active, expendable);
        continue;
      }
      out_.count(ends.counter, out_.of(ends.first), ends.limit, LoopKind::serial,
                 [&](Value) { write(each.body, is_active, is_guarded, expendable, mapping); });
    } else if (const Expr* test = shared_form(each.value, is_guarded)) {
      end_run();
      // PoCL takes a branch that ends such an arm to be the same for the whole group.
      const auto write_arm = [&](const Block& arm) {
        write(arm, is_active, is_guarded, expendable, mapping);
        if (mapping.has_barriers && !arm.empty()) out_.run("clk_local_barrier");
      };
      out_.when(test, [&] { write_arm(each.body); }, [&] { write_arm(each.other); });
    } else {
      const Expr* passes = forms_.of(each.value);
      if (passes == nullptr || !is_harmless(passes)) {
        Variable* outcome =
            out_.build.module.add(Variable{.name = "passes", .type = each.value->type});
        run.push_back(declare(outcome, each.value, each.location));
        passes = out_.of(outcome);
      }
      end_run();
      write(each.body, is_active && passes, true, {}, mapping);
      write(each.other, is_active && !out_.of(passes), true, {}, mapping);
    }
  }
  end_run();
}

}  // namespace clkc::schedule
