#include "passes/simplify/remove_jumps.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

bool remove_jumps(Block& block, Kind jump, const Expr* result) {
  for (auto statement = block.begin(); statement != block.end(); ++statement) {
    if (statement->is(jump)) {
      if (statement->value != nullptr)
        *statement = assign(result, statement->value, statement->location);
      block.erase(statement->is(jump) ? statement : statement + 1, block.end());
      return true;
    }
    if (!is_left_by(*statement, jump)) continue;
    if (!statement->is(Kind::if_)) return false;
    if (statement + 1 != block.end()) {
      if (!leaves(statement->body) && !leaves(statement->other)) return false;
      Block& goes_on = leaves(statement->body) ? statement->other : statement->body;
      std::move(statement + 1, block.end(), std::back_inserter(goes_on));
      block.erase(statement + 1, block.end());
    }
    return remove_jumps(statement->body, jump, result) &&
           remove_jumps(statement->other, jump, result);
  }
  return true;
}

/// Inside a switch, `break` would mean something else.
bool returns_through_ifs(const Block& block) {
  return std::ranges::all_of(block, [](const Stmt& each) {
    return each.is(Kind::return_) || !is_left_by(each, Kind::return_) ||
           (each.is(Kind::if_) && returns_through_ifs(each.body) &&
            returns_through_ifs(each.other));
  });
}

void move_returns_out(Builder& build, Stmt loop, Block& out) {
  const Location location = loop.location;
  const Expr* returns = build.variable(build.module.temporary(build.types.boolean(), "returns"));
  const Expr* result = nullptr;
  for_each_block(loop.body, [&](Block& block) {
    const auto exit = std::ranges::find(block, Kind::return_, &Stmt::kind);
    if (exit == block.end()) return;
    const Expr* value = exit->value;
    block.erase(exit, block.end());
    if (value != nullptr) {
      if (result == nullptr) result = build.variable(build.module.temporary(value->type, "result"));
      block.push_back(assign(result, value, location));
    }
    block.push_back(assign(returns, build.boolean(true), location));
    block.push_back({.kind = Kind::break_, .location = location});
  });

  // A `for` stays next to its counter.
  const bool has_counter =
      !out.empty() && out.back().is(Kind::declare) && out.back().variable->loop_scoped;
  Block before = {declare(returns->variable, build.boolean(false), location)};
  if (result != nullptr) before.push_back(declare(result->variable, nullptr, location));
  out.insert(has_counter ? out.end() - 1 : out.end(), before.begin(), before.end());
  out.push_back(std::move(loop));
  out.push_back(if_then(returns, {{.kind = Kind::return_, .location = location, .value = result}},
                        {}, location));
}

}  // namespace

void move_returns_out_of_loops(Builder& build, Block& body) {
  for_each_block(body, [&](Block& block) {
    Block out;
    for (Stmt& each : block) {
      if (each.is(Kind::loop) && is_left_by(each.body, Kind::return_) &&
          returns_through_ifs(each.body)) {
        move_returns_out(build, std::move(each), out);
      } else {
        out.push_back(std::move(each));
      }
    }
    block = std::move(out);
  });
}

bool remove_returns(Block& body, const Expr* result) {
  return remove_jumps(body, Kind::return_, result);
}

bool remove_continues(Block& body) { return remove_jumps(body, Kind::continue_, nullptr); }

}  // namespace clkc::passes
