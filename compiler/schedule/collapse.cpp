#include "schedule/collapse.hpp"

#include <algorithm>
#include <map>

#include "analysis/dependence.hpp"
#include "analysis/loops.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::size_t highest_rank = 3;

bool is_store(const Stmt& statement) {
  return statement.target != nullptr && is_global_access(root_of(statement.target));
}

class Collapser {
 public:
  Collapser(Table& table, const Function& nest)
      : table_(table), build_(table.build), flat_(clone(build_, nest)) {}

  std::optional<Reshaped> run() {
    const auto hides_effects = [](const Expr* node) {
      return has_side_effects(node) || node->type->space == Space::private_;
    };
    std::vector<Enclosing> around;
    if (any_node(flat_.body, hides_effects) || !choose_loops(flat_.body, around) ||
        dimensions_.empty() || flat_.parameters.size() + dimensions_.size() > highest_rank ||
        !does_little_else(flat_.body, 0))
      return std::nullopt;
    for (const Dimension& each : dimensions_) {
      if (!table_.is_row_length(each.length)) return std::nullopt;
      flat_.parameters.push_back(each.index);
      shape_.lengths.push_back(each.length);
    }
    take_loops_out(flat_.body);
    tidy_nest(build_, flat_);
    if (!items_stay_apart()) return std::nullopt;
    return Reshaped{std::move(flat_), shape_};
  }

 private:
  struct Dimension {
    Variable* index;
    const Expr* first;
    const Expr* length;
  };
  struct Enclosing {
    const Stmt* loop;
    std::optional<NormalLoop> ends;
  };

  /// All stores must move along loops with the same ends.
  bool choose_loops(const Block& block, std::vector<Enclosing>& around) {
    return std::ranges::all_of(block, [&](const Stmt& each) {
      if (is_store(each)) return choose_for(each.target, around);
      if (is_long_loop(each)) around.push_back({&each, as_normal_loop(block, each)});
      const bool holds = choose_loops(each.head, around) && choose_loops(each.body, around) &&
                         choose_loops(each.other, around);
      if (is_long_loop(each)) around.pop_back();
      return holds;
    });
  }

  bool choose_for(const Expr* place, const std::vector<Enclosing>& around) {
    const Expr* closed = dependence_.closed_place(place);
    const bool is_first = dimensions_.empty();
    std::size_t d = 0;
    for (const auto& [loop, ends] : around) {
      if (closed == nullptr || !ends) return false;
      if (!mentions(closed, ends->counter)) continue;
      const Expr* first = forms_.of(ends->first);
      const Expr* limit = forms_.of(ends->limit);
      // An unsigned start may have wrapped, and then the loop does not run.
      const bool may_wrap = !ends->first->type->is_signed &&
                            (first == nullptr || !first->is_literal() || first->bits > INT16_MAX);
      if (may_wrap || !is_shared(first) || !is_shared(limit) || !carried_by(loop->body).empty() ||
          is_left_by(loop->body, Kind::continue_) || (!is_first && d == dimensions_.size()))
        return false;
      const Expr* length = Value(build_, limit) - first;
      if (is_first) {
        Variable* index = build_.module.add(
            Variable{.name = ends->counter->name + "_number", .type = build_.types.i32()});
        dimensions_.push_back({index, first, length});
      }
      Terms& terms = dependence_.terms;
      if (terms.of(length) != terms.of(dimensions_[d].length) ||
          terms.of(first) != terms.of(dimensions_[d].first) ||
          chosen_.try_emplace(ends->counter, d).first->second != d)
        return false;
      ++d;
    }
    return d != 0 && d == dimensions_.size();
  }

  static bool is_shared(const Expr* end) {
    return end != nullptr && !any_node(end, [](const Expr* node) {
             return node->op == Op::deref ||
                    (node->variable != nullptr && node->variable->is_automatic());
           });
  }

  [[nodiscard]] bool is_chosen(const Stmt& statement) const {
    const std::optional<CountedLoop> loop = as_counted_loop(statement);
    return loop && chosen_.contains(loop->counter->variable);
  }

  [[nodiscard]] bool has_chosen_loop(const Block& block) const {
    return any_statement(block, [&](const Stmt& each) { return is_chosen(each); });
  }

  /// Each new item repeats what is outside the chosen loops. That may have no loop of its own, and
  /// may read nothing that the kernel stores.
  [[nodiscard]] bool does_little_else(const Block& block, std::size_t depth) const {
    const auto is_stored_to = [&](const Expr* node) {
      const Argument* range = node->op == Op::deref ? forms_.range_of(node->operand()) : nullptr;
      return is_global_access(node) && (range == nullptr || range->written);
    };
    // Two loops of one dimension, one in the other, would become only their diagonal.
    if (depth == dimensions_.size()) return !has_chosen_loop(block);
    return std::ranges::all_of(block, [&](const Stmt& each) {
      const bool is_other_loop =
          is_long_loop(each) && !is_chosen(each) && !has_chosen_loop(each.body);
      return !is_other_loop && !any_node(each.value, is_stored_to) &&
             !any_node(each.target, is_stored_to) && does_little_else(each.head, depth) &&
             does_little_else(each.body, depth + (is_chosen(each) ? 1 : 0)) &&
             does_little_else(each.other, depth);
    });
  }

  void take_loops_out(Block& body) {
    for_each_block(body, [&](Block& block) {
      Block flat;
      for (Stmt& each : block) {
        if (!is_chosen(each)) {
          flat.push_back(std::move(each));
          continue;
        }
        Stmt& counter = flat.back();
        const Dimension& own = dimensions_[chosen_.at(counter.variable)];
        counter.variable->loop_scoped = false;
        counter.value = Value(build_, counter.value) + build_.variable(own.index);
        std::ranges::move(each.body, std::back_inserter(flat));
      }
      block = std::move(flat);
    });
  }

  /// Whether the new items that one old item has become touch different bytes of what is stored to.
  bool items_stay_apart() {
    const ClosedForms forms(build_, table_.kernel, flat_, true);
    Dependence dependence(build_, forms);
    const std::vector<ShortCounter> counters = short_counters_of(flat_.body);
    return std::ranges::all_of(table_.kernel.arguments, [&](const Argument& range) {
      if (!range.written) return true;
      if (range.kind != Argument::Kind::range) return false;
      const std::optional<Stretch> own = dependence.stretch_in(flat_.body, &range, counters);
      return own && are_apart(*own, range, dependence.terms);
    });
  }

  /// Each index must step over all that the faster ones cover.
  bool are_apart(const Stretch& own, const Argument& range, Terms& terms) {
    const auto element = static_cast<std::int64_t>(range.variable->type->element->size);
    Term covered = constant_term((own.bytes + element - 1) / element);
    for (std::size_t d = dimensions_.size(); d-- > 0;) {
      const auto parts = terms.linear_in(own.start, dimensions_[d].index);
      const std::optional<Term> step = parts ? parts->factor.divided_by(element) : std::nullopt;
      const auto is_in_step = [&](const Variable* index) { return terms.mentions(*step, index); };
      if (!step || std::ranges::any_of(flat_.parameters, is_in_step)) return false;
      const Term room = *step - covered;
      const Expr* to_spare = terms.as_expression(room, build_.types.i64());
      if (to_spare == nullptr || room.constant().value_or(0) < 0) return false;
      if (!room.constant()) shape_.not_negative.push_back(to_spare);
      covered = *step * terms.of(dimensions_[d].length);
    }
    return true;
  }

  Table& table_;
  Builder& build_;
  Function flat_;
  ClosedForms forms_{build_, table_.kernel, flat_, true};
  Dependence dependence_{build_, forms_};
  std::vector<Dimension> dimensions_;
  std::map<const Variable*, std::size_t> chosen_;  // the dimension of each such loop's counter
  Table::Shape shape_{.is_of_loops = true};
};

}  // namespace

std::optional<Reshaped> collapse(Table& table, const Function& nest) {
  return Collapser(table, nest).run();
}

}  // namespace clkc::schedule
