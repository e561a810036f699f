// Ways to look through the IR without changing it.
#pragma once

#include <vector>

#include "ir/nodes.hpp"

namespace clkc::ir {

/// Visits each statement, nested ones after their parent. `BlockType` may be const.
template <class BlockType, class Visit>
void for_each_statement(BlockType& block, const Visit& visit) {
  for (auto& statement : block) {
    visit(statement);
    for_each_statement(statement.head, visit);
    for_each_statement(statement.body, visit);
    for_each_statement(statement.other, visit);
  }
}

/// Visits each block, nested ones before their parent.
template <class Visit>
void for_each_block(Block& block, const Visit& visit) {
  for (Stmt& statement : block) {
    for (Block* nested : {&statement.head, &statement.body, &statement.other}) {
      if (!nested->empty()) for_each_block(*nested, visit);
    }
  }
  visit(block);
}

/// Visits each node, operands after their user.
template <class Visit>
void for_each_node(const Expr* expression, const Visit& visit) {
  if (expression == nullptr) return;
  visit(expression);
  for (const Expr* operand : expression->operands) for_each_node(operand, visit);
}

template <class Visit>
void for_each_node(const Block& block, const Visit& visit) {
  for_each_statement(block, [&](const Stmt& statement) {
    for_each_node(statement.target, visit);
    for_each_node(statement.value, visit);
  });
}

template <class Code, class Test>
bool any_node(const Code& code, const Test& test) {
  bool found = false;
  for_each_node(code, [&](const Expr* node) { found = found || test(node); });
  return found;
}

template <class Test>
bool any_statement(const Block& block, const Test& test) {
  bool found = false;
  for_each_statement(block, [&](const Stmt& statement) { found = found || test(statement); });
  return found;
}

inline bool has_statement(const Block& block, Stmt::Kind kind) {
  return any_statement(block, [&](const Stmt& statement) { return statement.is(kind); });
}

enum class Access : std::uint8_t { read, write, address };

/// What is left of a place after taking off its members and indexes.
const Expr* root_of(const Expr* place);

/// Visits each whole place in an expression, with what is done to it.
template <class Visit>
void for_each_access(const Expr* expression, Access access, const Visit& visit) {
  if (expression == nullptr) return;
  const Expr* root = expression;
  for (; root->is_part(); root = root->operand()) {
    if (root->op == Op::index) for_each_access(root->operand(1), Access::read, visit);
  }
  for (const Expr* operand : root->operands) {
    for_each_access(operand, root->op == Op::address ? Access::address : Access::read, visit);
  }
  if (root->op == Op::variable || root->op == Op::deref) visit(expression, access);
}

/// The same for one statement, without those nested in it.
template <class Visit>
void for_each_access(const Stmt& statement, const Visit& visit) {
  for_each_access(statement.value, Access::read, visit);
  for_each_access(statement.target, Access::write, visit);
}

/// Whether the expression names storage.
bool is_place(const Expr* expression);

/// The type of that storage. It differs from the place's own when that views a pointer slot.
const Type* storage_type(const Expr* place);

bool same(const Expr* first, const Expr* second);

template <class Code>
bool mentions(const Code& code, const Variable* variable) {
  return any_node(code, [&](const Expr* node) { return node->variable == variable; });
}

/// Whether the node itself is a call that must stay a statement.
bool has_side_effects(const Expr* node);

/// Whether the node is a bounds check that no launch proves.
bool is_unproved(const Expr* node);

/// The test of a block that is just a loop's condition; else null.
const Expr* sole_condition(const Block& block);

/// Whether control never runs off the end of the statement.
bool leaves(const Stmt& statement);
bool leaves(const Block& block);

/// Whether the code is, or holds, a jump of this kind that leaves it.
bool is_left_by(const Stmt& statement, Stmt::Kind jump);
bool is_left_by(const Block& block, Stmt::Kind jump);

/// The variable that the statement declares, or stores to by name; else null.
const Variable* stored_by(const Stmt& statement);

/// Whether a jump from outside could land on or in the statement.
bool is_jump_target(const Stmt& statement);
bool has_jump_target(const Block& block);

std::size_t weight_of(const Block& block);

/// The roots and all that they call or take the address of, callees first.
std::vector<Function*> reachable_functions(const std::vector<Function*>& roots);

/// What a function does, given the effects of its callees.
Effects effects_of(const Block& body);

}  // namespace clkc::ir
