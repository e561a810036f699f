#include "schedule/peel_edges.hpp"

#include <algorithm>

#include "analysis/accesses.hpp"
#include "analysis/cost.hpp"
#include "analysis/terms.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/index_space.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr int edge = 4;
constexpr std::int32_t shortest_row = 48;
constexpr std::size_t most_conditions = 24;

/// LLVM's vectors take records of up to 8 numbers apart. Longer ones they gather and scatter, which
/// is slower than no vectors unless there is much to compute.
bool avoid_gathers(Builder& build, const Kernel& kernel, Function& flat) {
  constexpr std::uint64_t longest_interleaved = 8;
  constexpr std::size_t cost_of_a_scatter = 40;
  const Strides strides(flat, flat.parameters.back());
  const auto is_scattered = [&](const Expr* place) {
    return place != nullptr && place->op == Op::deref && place->type->is_number() &&
           strides.of(place) > longest_interleaved * place->type->size;
  };
  std::size_t scatters = 0;
  for_each_statement(flat.body, [&](const Stmt& each) { scatters += is_scattered(each.target); });
  if (cost_of(flat.body) >= scatters * cost_of_a_scatter * 2) return false;
  const ClosedForms forms(build, kernel, flat, false);
  bool changed = false;
  build.rewrite(flat.body, [&](const Expr* node, bool is_value) {
    const Argument* range =
        is_value && is_scattered(node) ? forms.range_of(node->operand()) : nullptr;
    if (range == nullptr || range->written) return node;
    changed = true;
    return build.builtin("clk_load_alone", node->type, {node->operand()});
  });
  return changed;
}

class Peeler {
 public:
  Peeler(Table& table, const Function& flat)
      : table_(table),
        build_(table.build),
        flat_(with_plain_addresses(build_, table.kernel, flat)) {}

  void run() {
    if (!Usage(flat_.body).is_fixed(index_)) return;
    const bool is_scalar = avoid_gathers(build_, table_.kernel, flat_);
    build_.rewrite(flat_.body, [&](const Expr* node, bool) {
      return node->op == Op::pointer_add && forms_.of(node->operand(1)) != nullptr
                 ? build_.with_operands(node, {node->operand(), straightened(node->operand(1))})
                 : node;
    });
    if (conditions_.empty() && !is_scalar) return;
    const std::vector<Variable*> indexes = flat_.parameters;
    flat_.parameters.push_back(first_);
    Function* inner = as_item(build_, table_.kernel, clone(build_, flat_), "inside");
    Block code = out_.block([&] {
      space_.each_row_of_chunk(
          [&](const Point& at, Value end) { write_row(indexes, inner, at, end); });
    });
    table_.add({.description = "run each row's interior with indexes that neither wrap nor clamp",
                .code = tidied(build_, std::move(code)),
                .uses = {{.name = "interior",
                          .layout = grid::chunks,
                          .limits = {extent_from(space_.last(), shortest_row)}}},
                .needs = needs::distinct_ranges});
  }

 private:
  /// 0 or 1, if the value rises by that with the index.
  std::optional<std::int64_t> slope_of(const Expr* value) {
    const auto parts = value->type->is_integer() && value->type->size >= 4
                           ? terms_.linear_in(terms_.of(value), index_)
                           : std::nullopt;
    const std::optional<std::int64_t> slope = parts ? parts->factor.constant() : std::nullopt;
    return slope == 0 || slope == 1 ? slope : std::nullopt;
  }

  Value at(Variable* end, const Expr* value) {
    return out_.of(substituted(build_, value, index_, out_.of(end)));
  }

  /// Whether nothing in it has wrapped between the two ends.
  Value rises_evenly(const Expr* value) {
    const Type* wide = build_.types.i64();
    return at(first_, value) <= at(last_, value) &&
           (at(last_, value).as(wide) - at(first_, value)).equals(out_.of(last_) - out_.of(first_));
  }

  /// What must hold for a remainder or a choice to count up from end to end. Null if it cannot.
  const Expr* condition_for(const Expr* node) {
    if (node->op == Op::remainder && slope_of(node->operand(0)) == 1 &&
        !mentions(node->operand(1), index_) &&
        !(node->operand(1)->is_literal() && node->operand(1)->bits < shortest_row)) {
      return at(first_, node->operand()) >= 0 && rises_evenly(node->operand()) &&
             rises_evenly(node);
    }
    const Expr* test = node->op == Op::select ? node->operand() : nullptr;
    if (test == nullptr || !test->is_comparison()) return nullptr;
    Value holds = out_.of(build_.boolean(true));
    for (const Expr* part :
         {test->operand(0), test->operand(1), node->operand(1), node->operand(2)}) {
      if (!slope_of(part)) return nullptr;
      if (slope_of(part) == 1) holds = holds && rises_evenly(part);
    }
    if (slope_of(node->operand(1)) != 1 && slope_of(node->operand(2)) != 1) return nullptr;
    for (const Op order : {Op::less, Op::greater}) {
      const Expr* side = build_.binary(order, test->operand(0), test->operand(1));
      holds = holds && at(first_, side).equals(at(last_, side));
    }
    return holds && rises_evenly(node);
  }

  const Expr* straightened(const Expr* position) {
    const auto cannot_try = [&](const Expr* node) {
      return (forms_.is_counter(node->variable) &&
              std::ranges::count(counters_, node->variable, &ShortCounter::counter) == 0) ||
             node->op == Op::call || node->op == Op::index || node->op == Op::deref;
    };
    const Expr* formula = forms_.of(position);
    if (any_node(formula, cannot_try)) return position;
    return build_.rewrite(formula, true, [&](const Expr* node, bool) -> const Expr* {
      const Expr* condition =
          node->type->is_integer() && mentions(node, index_) ? condition_for(node) : nullptr;
      if (condition == nullptr) return node;
      const auto is_it = [&](const Expr* known) { return same(known, condition); };
      if (std::ranges::none_of(conditions_, is_it)) {
        if (conditions_.size() == most_conditions) return node;
        conditions_.push_back(condition);
      }
      return at(first_, node) + (out_.of(index_) - out_.of(first_));
    });
  }

  /// The item itself may not get as far as its divisions.
  const Expr* with_safe_divisors(const Expr* condition) {
    Value are_positive = out_.of(build_.boolean(true));
    std::vector<const Expr*> seen;
    build_.rewrite(condition, true, [&](const Expr* node, bool) {
      const auto is_it = [&](const Expr* known) { return same(known, node->operand(1)); };
      if (node->is_division() && node->type->is_integer() && std::ranges::none_of(seen, is_it))
        are_positive = are_positive && out_.of(seen.emplace_back(node->operand(1))) > 0;
      return node;
    });
    return are_positive && condition;
  }

  /// For each value of the counters in it.
  void require(Value holds, const Expr* condition) {
    for (const auto& [counter, least, most] : counters_) {
      if (!mentions(condition, counter)) continue;
      out_.count(
          counter->name, out_.number(least), out_.number(most + 1), LoopKind::serial,
          [&](Value value) { require(holds, substituted(build_, condition, counter, value)); });
      return;
    }
    out_.set(holds, holds && with_safe_divisors(condition));
  }

  void write_row(const std::vector<Variable*>& indexes, Function* inner, Point at, Value end) {
    const int last = space_.last();
    const Value start = at.back();
    const auto run = [&](Value from, Value to, Function* item,
                         const std::vector<const Expr*>& more) {
      out_.count(space_.name(last, "at"), from, to, LoopKind::serial,
                 [&](Value index) { at.back() = index, space_.call(item, at, more); });
    };
    if (conditions_.empty()) return run(start, end, inner, {build_.zero(first_->type)});
    const Value from = out_.let("inside", (start + edge).at_most(end));
    const Value to = out_.let("outside", from);
    out_.when(from + edge < end, [&] {
      for (int d = 0; d < last; ++d) out_.let(indexes[d], at[d]);
      out_.let(first_, from);
      out_.let(last_, end - (edge + 1));
      const Value holds = out_.let("counts_up", build_.boolean(true));
      for (const Expr* condition : conditions_) require(holds, condition);
      out_.when(holds, [&] { out_.set(to, end - edge); });
    });
    run(from, to, inner, {from.as(first_->type)});
    out_.count("side", out_.number(0), out_.number(2), LoopKind::serial, [&](Value side) {
      run(out_.let("from", side.equals(0).choose(start, to)),
          out_.let("to", side.equals(0).choose(from, end)), table_.kernel.item, {});
    });
  }

  Variable* end_named(const char* suffix) {
    return build_.module.add(Variable{.name = index_->name + suffix, .type = index_->type});
  }

  Table& table_;
  Builder& build_;
  Writer out_{build_, table_.kernel.location};
  IndexSpace space_{out_, table_.kernel};
  Function flat_;
  Variable* index_ = flat_.parameters.back();
  Variable* first_ = end_named("_inside");
  Variable* last_ = end_named("_last");
  ClosedForms forms_{build_, table_.kernel, flat_, false};
  Terms terms_{build_, Terms::Width::of_indexes};
  std::vector<ShortCounter> counters_ = short_counters_of(flat_);
  std::vector<const Expr*> conditions_;  // an inner one comes before those that rest on it
};

}  // namespace

void add_peeled_edges(Table& table, const Function& flat) { Peeler(table, flat).run(); }

}  // namespace clkc::schedule
