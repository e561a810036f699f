#include "passes/simplify/tidy_control_flow.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint32_t deepest_arm = 32;

bool is_plain_store(const Block& block) {
  return block.size() == 1 && block.front().is(Kind::assign) &&
         block.front().target->op == Op::variable && block.front().target->variable->temporary &&
         !block.front().target->type->is_array() && !has_side_effects(block.front().value) &&
         block.front().value->depth <= deepest_arm;
}

class Tidier {
 public:
  Tidier(Builder& build, const Function& function)
      : build_(build), in_library_(function.location.in_library) {}

  bool changed = false;

  void tidy(Block& block) {
    Block out;
    out.reserve(block.size());
    std::optional<Block::iterator> last_target;  // looked for only if some code is unreachable
    bool is_reachable = true;
    for (auto statement = block.begin(); statement != block.end(); ++statement) {
      is_reachable = is_reachable || is_jump_target(*statement);
      if (!is_reachable && !last_target) {
        last_target =
            std::find_if(block.rbegin(), std::make_reverse_iterator(statement), is_jump_target)
                .base();
      }
      if (is_reachable) {
        add(std::move(*statement), out);
        is_reachable = !leaves(out);
      } else if (statement->is(Kind::declare) && statement < *last_target) {
        out.push_back(declare(statement->variable, nullptr, statement->location));
      } else {
        changed = true;
      }
    }
    block = std::move(out);
  }

 private:
  void splice(Block& block, Block& out) {
    std::ranges::move(block, std::back_inserter(out));
    changed = true;
  }

  void add(Stmt statement, Block& out) {
    if (statement.is(Kind::if_)) return add_if(std::move(statement), out);
    if (statement.is(Kind::loop_condition) && statement.value->is_literal(1)) return;
    if (statement.is(Kind::loop)) {
      const auto ends_loop = [](const Block& part) {
        return part.size() == 1 && part.front().is(Kind::loop_condition) &&
               part.front().value->is_literal(0);
      };
      const bool has_exits =
          ends_loop(statement.other) && any_statement(statement.body, [](const Stmt& inner) {
            return inner.is(Kind::break_) || inner.is(Kind::continue_);
          });
      if (ends_loop(statement.head)) statement.body.clear();
      if (ends_loop(statement.head) || (ends_loop(statement.other) && !has_exits))
        return splice(statement.body, out);
    }
    if (statement.is(Kind::switch_) && in_library_ && statement.value->weight <= 2) {
      if (Block chain = as_chain_of_returns(statement); !chain.empty()) return splice(chain, out);
    }
    out.push_back(std::move(statement));
  }

  void add_if(Stmt statement, Block& out) {
    const Expr* test = statement.value;
    if (test->is_literal() &&
        !has_jump_target(test->bits != 0 ? statement.other : statement.body)) {
      return splice(test->bits != 0 ? statement.body : statement.other, out);
    }
    if (statement.body.empty()) {
      changed = true;
      if (statement.other.empty()) return;
      statement.value = build_.unary(Op::logical_not, test);
      std::swap(statement.body, statement.other);
    } else if (is_plain_store(statement.body) && is_plain_store(statement.other) &&
               same(statement.body.front().target, statement.other.front().target)) {
      changed = true;
      const Expr* chosen =
          build_.select(test, statement.body.front().value, statement.other.front().value);
      return out.push_back(assign(statement.body.front().target, chosen, statement.location));
    }
    out.push_back(std::move(statement));
  }

  /// A switch that only picks what to return, as GLM's `operator[]` does, can be inlined as ifs.
  Block as_chain_of_returns(const Stmt& choice) {
    Block chain;
    const Stmt* fallback = nullptr;
    const Expr* matches = build_.boolean(false);
    bool is_default = false;
    for (const Stmt& statement : choice.body) {
      if (statement.is(Kind::case_)) {
        is_default |= statement.value == nullptr;
        if (statement.value == nullptr) continue;
        matches = build_.binary(Op::logical_or, matches,
                                build_.binary(Op::equal, choice.value, statement.value));
      } else if (!statement.is(Kind::return_)) {
        return {};
      } else {
        if (is_default) fallback = &statement;
        if (!is_default) chain.push_back(if_then(matches, {statement}, {}, statement.location));
        matches = build_.boolean(false);
        is_default = false;
      }
    }
    if (fallback == nullptr || !leaves(choice.body)) return {};
    chain.push_back(*fallback);
    return chain;
  }

  Builder& build_;
  bool in_library_;
};

}  // namespace

bool tidy_control_flow(Builder& build, Function& function) {
  Tidier tidier(build, function);
  for_each_block(function.body, [&](Block& block) { tidier.tidy(block); });
  if (!function.body.empty() && function.body.back().is(Kind::return_) &&
      function.body.back().value == nullptr) {
    function.body.pop_back();
  }
  return tidier.changed;
}

}  // namespace clkc::passes
