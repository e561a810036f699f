#include "analysis/uniformity.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;
using Kind = Stmt::Kind;

Uniformity::Uniformity(const Block& body, Given given) : given_(std::move(given)) {
  VariableSet& varying = given_.varying;
  for_each_node(body, [&](const Expr* node) {
    const Variable* root = node->op == Op::address ? root_of(node->operand())->variable : nullptr;
    if (root != nullptr && root->is_automatic()) varying.insert(root);
  });
  std::size_t known = 0;
  do {
    known = varying.size();
    spread(body);
  } while (known != varying.size());
}

void Uniformity::spread(const Block& block) {
  const auto note = [&](const Stmt& each) {
    const Variable* stored = stored_by(each);
    if (stored != nullptr && stored->is_automatic() && !given_.tallies.contains(stored))
      given_.varying.insert(stored);
  };
  for (const Stmt& statement : block) {
    const bool shared = is_shared(statement);
    if (!shared) note(statement);
    for (const Block* nested : {&statement.head, &statement.body, &statement.other})
      shared ? spread(*nested) : for_each_statement(*nested, note);
  }
}

bool Uniformity::varies(const Expr* value) const {
  return any_node(value, [&](const Expr* node) {
    return given_.varying.contains(node->variable) || has_side_effects(node) ||
           (given_.also_varies != nullptr && given_.also_varies(node));
  });
}

bool Uniformity::is_shared(const Stmt& statement) const {
  const auto all_shared = [&](const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& each) { return is_shared(each); });
  };
  if (varies(statement.value) || varies(statement.target)) return false;
  switch (statement.kind) {
    case Kind::declare:
    case Kind::assign: {
      const Variable* stored = stored_by(statement);
      return stored != nullptr && stored->is_automatic() && !given_.varying.contains(stored);
    }
    case Kind::loop:
      if (!all_shared(statement.head) || any_statement(statement.head, is_long_loop) ||
          is_left_by(statement.body, Kind::break_) || is_left_by(statement.body, Kind::continue_) ||
          std::ranges::any_of(statement.other, [&](const Stmt& each) {
            return each.is(Kind::loop_condition) && !is_shared(each);
          }))
        return false;
      [[fallthrough]];
    case Kind::if_:
      return has_long_loop(statement) ||
             (!statement.body.empty() &&
              given_.anchors.contains(statement.body.front().variable)) ||
             (all_shared(statement.body) && all_shared(statement.other));
    default:
      return statement.is(Kind::loop_condition);
  }
}

}  // namespace clkc::analysis
