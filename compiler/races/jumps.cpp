// The executor's `goto`. It follows those that lead forwards, and out of blocks but not into them.
#include <algorithm>
#include <ranges>

#include "races/executor.hpp"

namespace clkc::races {

using ir::Stmt;
using Kind = Stmt::Kind;

namespace {

bool all_lead_onwards(const ir::Block& block, std::vector<std::string_view> labels_ahead) {
  for (const Stmt& statement : std::views::reverse(block)) {
    if (statement.is(Kind::label)) labels_ahead.push_back(statement.text);
    if (statement.is(Kind::goto_) && std::ranges::count(labels_ahead, statement.text) == 0)
      return false;
    for (const ir::Block* nested : {&statement.head, &statement.body, &statement.other}) {
      if (!nested->empty() && !all_lead_onwards(*nested, labels_ahead)) return false;
    }
  }
  return true;
}

}  // namespace

bool Executor::can_follow(const ir::Function& function) {
  return all_lead_onwards(function.body, {});
}

void Executor::jump(std::string_view label) {
  exits_.jumps.emplace_back(label, state_);
  state_.is_dead = true;
}

void Executor::land(std::string_view label) {
  for (auto& [target, state] : exits_.jumps) {
    if (target != label) continue;
    // It may have passed over declarations.
    for (const auto& each : state_.variables) state.variables.try_emplace(each.first);
    merge(state_, state);
  }
  std::erase_if(exits_.jumps, [&](const auto& each) { return each.first == label; });
}

}  // namespace clkc::races
