#include "passes/remove_jumps.hpp"

#include <algorithm>

#include "ir/builder.hpp"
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

}  // namespace

bool remove_returns(Block& body, const Expr* result) {
  return remove_jumps(body, Kind::return_, result);
}

bool remove_continues(Block& body) { return remove_jumps(body, Kind::continue_, nullptr); }

}  // namespace clkc::passes
