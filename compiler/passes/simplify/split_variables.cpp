#include "passes/simplify/split_variables.hpp"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t most_tries = 16;  // each walks the function

/// From a statement that sets the variable afresh, to the next in its block that does.
using LiveRange = std::span<Stmt>;

class RangeFinder {
 public:
  RangeFinder(const Variable* variable, bool counts_declaration)
      : variable_(variable), counts_declaration_(counts_declaration) {}

  std::vector<LiveRange> ranges;

  /// False if some use lies in no range.
  bool run(Block& block) {
    const auto starts = [&](const Stmt& each) {
      const bool sets = each.is(Kind::assign) ? each.target->variable == variable_
                                              : counts_declaration_ && each.variable == variable_ &&
                                                    each.value != nullptr;
      return sets && !mentions(each.value, variable_);
    };
    auto first = has_jump_target(block) ? block.end() : std::ranges::find_if(block, starts);
    const auto is_covered = [&](Stmt& each) {
      return !mentions(each.value, variable_) && !mentions(each.target, variable_) &&
             !mentions(each.head, variable_) && run(each.body) &&
             (each.is(Kind::if_) ? run(each.other) : !mentions(each.other, variable_));
    };
    if (!std::all_of(block.begin(), first, is_covered)) return false;
    while (first != block.end()) {
      const auto next = std::find_if(first + 1, block.end(), starts);
      ranges.emplace_back(first, next);
      first = next;
    }
    return true;
  }

 private:
  const Variable* variable_;
  bool counts_declaration_;
};

void rename(Builder& build, const Variable* variable, LiveRange range) {
  Variable* own = build.module.add(Variable(*variable));
  own->loop_scoped = false;
  Block code(std::make_move_iterator(range.begin()), std::make_move_iterator(range.end()));
  code.front() = declare(own, code.front().value, code.front().location);
  build.rewrite(code, [&](const Expr* node, bool) {
    return node->variable == variable ? build.variable(own) : node;
  });
  std::ranges::move(code, range.begin());
}

}  // namespace

bool split_variables(Builder& build, Function& function) {
  if (!has_statement(function.body, Kind::loop) || has_statement(function.body, Kind::label))
    return false;
  std::unordered_set<const Variable*> set_in_loops;
  std::unordered_set<const Variable*> set_afresh;
  std::vector<const Variable*> declared;
  for_each_statement(function.body, [&](const Stmt& each) {
    if (each.is(Kind::declare)) declared.push_back(each.variable);
    if (each.is(Kind::assign) && !mentions(each.value, each.target->variable))
      set_afresh.insert(each.target->variable);
    if (!each.is(Kind::loop)) return;
    for (const Block* part : {&each.head, &each.body, &each.other}) {
      for_each_statement(*part, [&](const Stmt& inner) {
        if (inner.is(Kind::assign)) set_in_loops.insert(inner.target->variable);
      });
    }
  });
  std::erase_if(declared, [&](const Variable* each) {
    return !set_in_loops.contains(each) || !set_afresh.contains(each) || each->temporary ||
           each->type->is_aggregate();
  });
  if (declared.empty()) return false;
  const Usage usage(function.body);
  bool changed = false;
  for (const Variable* variable :
       std::span(declared).first(std::min(declared.size(), most_tries))) {
    for (const bool counts_declaration : {false, true}) {
      RangeFinder finder(variable, counts_declaration);
      if (usage.is_memory(variable) || !finder.run(function.body)) continue;
      if (counts_declaration && finder.ranges.size() < 2) break;
      for (const LiveRange range : finder.ranges) rename(build, variable, range);
      changed = true;
      break;
    }
  }
  return changed;
}

}  // namespace clkc::passes
