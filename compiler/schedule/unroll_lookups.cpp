#include "schedule/unroll_lookups.hpp"

#include <unordered_map>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/simplify/remove_jumps.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::int64_t most_copies = 27;
constexpr std::size_t heaviest_copies = 2000;

class LookupUnroller {
 public:
  LookupUnroller(Builder& build, const Function& flat) : build_(build), usage_(flat.body) {
    for_each_statement(flat.body, [&](const Stmt& each) {
      if (each.is(Kind::declare) && each.variable->type->is_aggregate() &&
          usage_.is_fixed(each.variable))
        locals_[each.variable] = each.value;
    });
  }

  void run(Block& block) {
    for (std::size_t at = 1; at < block.size(); ++at) {
      Stmt& loop = block[at];
      const std::optional<CountedLoop> counted = as_counted_loop(loop);
      const Expr* first = counted ? first_value(block[at - 1], *counted) : nullptr;
      const std::int64_t trips = first != nullptr && first->is_literal()
                                     ? constant_trip_count(first, *counted).value_or(0)
                                     : 0;
      if (trips <= 0 || trips > most_copies || counted->counter->op != Op::variable ||
          is_left_by(loop.body, Kind::break_))
        continue;
      if (Block plain = loop.body; passes::remove_continues(plain)) loop.body = std::move(plain);
      const Variable* counter = counted->counter->variable;
      if (!counter->loop_scoped || usage_.is_memory(counter) ||
          is_left_by(loop.body, Kind::continue_) ||
          trips * weight_of(loop.body) > heaviest_copies || !looks_up(loop.body, counter))
        continue;
      Block copies;
      for (std::int64_t done = 0; done < trips; ++done) {
        std::ranges::move(
            copy_for(loop.body, counter, build_.literal(first->type, first->bits + done)),
            std::back_inserter(copies));
      }
      const auto place = block.begin() + static_cast<std::ptrdiff_t>(at - 1);
      block.insert(block.erase(place, place + 2), copies.begin(), copies.end());
      at += copies.size() - 2;
    }
  }

 private:
  [[nodiscard]] const Expr* initializer_of(const Variable* array) const {
    if (array == nullptr || array->may_change) return nullptr;
    const auto local = locals_.find(array);
    return local != locals_.end() ? local->second : array->initializer;
  }

  [[nodiscard]] bool looks_up(const Block& body, const Variable* counter) const {
    return any_node(body, [&](const Expr* node) {
      return node->is_part() && node->type->is_integer() && mentions(node, counter) &&
             initializer_of(root_of(node)->variable) != nullptr;
    });
  }

  /// The same part of its variable's initialiser; null if it has none.
  [[nodiscard]] const Expr* value_at(const Expr* place) const {
    if (!place->is_part()) return initializer_of(place->variable);
    std::vector<const Expr*> operands = place->operands;
    operands.front() = value_at(operands.front());
    return operands.front() != nullptr ? build_.refold(place, std::move(operands)) : nullptr;
  }

  Block copy_for(const Block& body, const Variable* counter, const Expr* value) {
    Block copy = clone(build_, body);
    build_.rewrite(copy, [&](const Expr* node, bool is_value) {
      if (node->variable == counter) return value;
      if (node->op == Op::cast && node->operand()->is_literal())
        return build_.cast(node->type, node->operand());
      if (node->is_binary() && node->operand(0)->is_literal() && node->operand(1)->is_literal())
        return build_.binary(node->op, node->operand(0), node->operand(1));
      const Expr* element = is_value && node->is_part() ? value_at(node) : nullptr;
      return element != nullptr && element->is_literal() && element->type == node->type ? element
                                                                                        : node;
    });
    return copy;
  }

  Builder& build_;
  Usage usage_;
  std::unordered_map<const Variable*, const Expr*> locals_;  // their initialisers
};

}  // namespace

Function with_lookups_unrolled(Builder& build, const Function& flat) {
  Function copy = clone(build, flat);
  LookupUnroller unroller(build, copy);
  for_each_block(copy.body, [&](Block& block) { unroller.run(block); });
  return copy;
}

}  // namespace clkc::schedule
