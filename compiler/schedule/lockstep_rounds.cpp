#include "schedule/lockstep_rounds.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "ir/walk.hpp"
#include "schedule/flatten.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// A vector runs a branch for all lanes, however few take it.
constexpr std::size_t highest_cost_of_kept_branch = 40;

/// It also bounds the search of calls within calls.
constexpr std::size_t highest_cost_of_kept_call = 120;

/// With fewer than one lane in this many still going, they are faster one by one.
constexpr std::uint64_t lanes_for_each_going = 8;

class Round {
 public:
  Round(Builder& build, Block code)
      : build_(build),
        code_(std::move(code)),
        goes_on_(build.variable(build.module.temporary(build.types.boolean(), "goes_on"))) {
    for (const Variable* carried : carried_by(code_)) {
      if (!any_statement(code_, [&](const Stmt& each) { return leaps(each, carried); }))
        moving_.insert(carried);
    }
    for_each_statement(code_, [&](const Stmt& each) {
      if (stored_by(each) != nullptr && moves(each.value)) moving_.insert(stored_by(each));
    });
  }

  /// Turns each way out, and each branch that suits no vector, into a stop. False if none goes on.
  bool prune() { return prune(code_); }

  /// One lane's try at the round, which adds 1 to `count` if it stands.
  Block attempt(const Expr* count, Location location) && {
    Block out;
    Block undo;
    code_.insert(code_.begin(), declare(goes_on_->variable, build_.boolean(true), location));
    for (Variable* carried : carried_by(code_)) {
      Variable* saved = build_.module.temporary(carried->type, carried->name + "_before");
      out.push_back(declare(saved, build_.variable(carried), location));
      undo.push_back(assign(build_.variable(carried), build_.variable(saved), location));
    }

    std::ranges::move(code_, std::back_inserter(out));
    out.push_back(if_then(build_.unary(Op::logical_not, goes_on_), std::move(undo), {}, location));
    out.push_back(
        assign(count, build_.binary(Op::add, count, build_.cast(count->type, goes_on_)), location));
    return out;
  }

 private:
  /// Whether it changes the variable by more than a step, as a binary search does.
  static bool leaps(const Stmt& statement, const Variable* variable) {
    if (stored_by(statement) != variable) return false;
    const Expr* next = statement.value;
    const bool adds =
        next->op == Op::add || next->op == Op::subtract || next->op == Op::pointer_add;
    return !adds || !same(next->operand(), statement.target);
  }

  [[nodiscard]] bool moves(const Expr* value) const {
    return any_node(value, [&](const Expr* node) { return moving_.contains(node->variable); });
  }

  /// Walking through memory is faster than gathering from each lane's place in it.
  [[nodiscard]] bool suits_no_vector(const Expr* node) const {
    switch (node->op) {
      case Op::deref:
        return moves(node->operand());
      case Op::index:
        return moves(node->operand(1));
      case Op::divide:
      case Op::remainder:
        return node->type->is_integer() &&
               (!node->operand(1)->is_literal() ||
                (node->type->size == 8 && !std::has_single_bit(node->operand(1)->bits)));
      case Op::builtin:
        return !has_vector_form(*node->builtin);
      case Op::call:
        return has_side_effects(node) || node->callee->effects.reads_memory ||
               cost_of(node->callee->body) > highest_cost_of_kept_call ||
               any_statement(node->callee->body,
                             [&](const Stmt& each) { return suits_no_vector(each); });
      default:
        return false;
    }
  }

  /// Leaves out the statements nested in it. A store to memory could not be taken back.
  [[nodiscard]] bool suits_no_vector(const Stmt& statement) const {
    const Variable* stored = stored_by(statement);
    const auto is_unsuited = [&](const Expr* node) { return suits_no_vector(node); };
    return (statement.is(Kind::assign) && (stored == nullptr || !stored->is_automatic())) ||
           statement.is(Kind::switch_) || is_long_loop(statement) ||
           any_node(statement.target, is_unsuited) || any_node(statement.value, is_unsuited);
  }

  [[nodiscard]] bool always_stops(const Stmt& statement) const {
    const auto is_unsuited = [&](const Stmt& each) { return suits_no_vector(each); };
    if (statement.is(Kind::loop)) return any_statement({statement}, is_unsuited);
    return statement.is(Kind::break_) || suits_no_vector(statement);
  }

  /// False if all lanes that enter the block stop in it.
  bool prune(Block& block) {
    for (auto statement = block.begin(); statement != block.end(); ++statement) {
      if (statement->is(Kind::loop_condition)) {
        *statement = if_then(build_.unary(Op::logical_not, statement->value),
                             {{.kind = Kind::break_}}, {}, statement->location);
      }
      if (always_stops(*statement)) return false;
      if (!statement->is(Kind::if_)) continue;
      const bool body_goes_on = prune_branch(statement->body, statement->location);
      const bool other_goes_on = prune_branch(statement->other, statement->location);
      if (!body_goes_on && !other_goes_on) return false;
      const bool may_stop = mentions(statement->body, goes_on_->variable) ||
                            mentions(statement->other, goes_on_->variable);
      if (!may_stop || statement + 1 == block.end()) continue;

      const Location location = statement->location;
      Block rest(std::make_move_iterator(statement + 1), std::make_move_iterator(block.end()));
      block.erase(statement + 1, block.end());
      if (!prune(rest)) return false;
      block.push_back(if_then(goes_on_, std::move(rest), {}, location));
      break;
    }
    return true;
  }

  bool prune_branch(Block& branch, Location location) {
    const bool is_cheap = cost_of(branch) <= highest_cost_of_kept_branch;
    if (prune(branch) && is_cheap) return true;
    branch = {assign(goes_on_, build_.boolean(false), location)};
    return false;
  }

  Builder& build_;
  Block code_;
  const Expr* goes_on_;
  std::unordered_set<const Variable*> moving_;  // by steps, from round to round
};

/// A driver can vectorise such a loop by itself or work out its result, as for a count of bits.
bool only_counts(const Stmt& loop, const Block& round) {
  constexpr std::size_t highest_idiom_cost = 4;
  if (sums_floats(loop.body)) return false;
  const auto scales = [](const Expr* node) {
    return node->op == Op::multiply || node->op == Op::divide;
  };
  return (cost_of(round) <= highest_idiom_cost && !any_node(round, scales)) ||
         (as_counted_loop(loop) && !is_left_by(loop.body, Kind::break_));
}

}  // namespace

std::optional<Block> rounds_in_lockstep(Builder& build, const Stmt& loop, LaneRange range,
                                        Lanes& lanes) {
  if (is_left_by(loop.body, Kind::continue_)) return std::nullopt;
  Block parts = loop.head;
  for (const Block* part : {&loop.body, &loop.other})
    parts.insert(parts.end(), part->begin(), part->end());
  std::optional<Block> code = with_all_calls_inlined(build, parts);
  if (!code || only_counts(loop, *code)) return std::nullopt;
  Round round(build, std::move(*code));
  if (!round.prune()) return std::nullopt;

  // With a count that started afresh, LLVM would fold the two loops into one, and lose the vectors.
  const Location location = loop.location;
  const Type* count_type = build.types.u32();
  const Expr* made = build.variable(build.module.temporary(count_type, "rounds"));
  const Expr* earlier = build.variable(build.module.temporary(count_type, "earlier_rounds"));
  lanes.given.tallies.insert(made->variable);
  const Expr* width = build.cast(count_type, build.binary(Op::subtract, range.to, range.from));
  const Expr* enough_go = build.binary(
      Op::greater, build.binary(Op::subtract, made, earlier),
      build.binary(Op::divide, width, build.literal(count_type, lanes_for_each_going)));
  Stmt rounds{.kind = Kind::loop,
              .location = location,
              .body = std::move(round).attempt(made, location),
              .other = {{.kind = Kind::loop_condition, .value = enough_go}}};
  rounds.body.insert(rounds.body.begin(), assign(earlier, made, location));
  return Block{declare(made->variable, build.zero(count_type), location),
               declare(earlier->variable, nullptr, location), std::move(rounds)};
}

}  // namespace clkc::schedule
