#include "schedule/ragged_rows.hpp"

#include <algorithm>
#include <bit>

#include "analysis/loops.hpp"
#include "analysis/prover.hpp"
#include "analysis/terms.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/flatten.hpp"
#include "schedule/index_space.hpp"
#include "schedule/jam.hpp"
#include "schedule/nest.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint64_t stage_bytes = 16 << 10;
constexpr std::int64_t last_entry = INT32_MAX - (1 << 16);

/// A count that stands for "the rest" is rare, so such a row may as well go the plain way.
Function with_counts_asserted(Function flat) {
  for (Stmt& each : flat.body) {
    if (count_replaced_by(each) != nullptr) each.body = {{.kind = Kind::fail}};
  }
  return flat;
}

class RaggedRows {
 public:
  RaggedRows(Table& table, const Function& flat)
      : table_(table), build_(table.build), flat_(with_counts_asserted(clone(build_, flat))) {}

  void run() {
    if (!find_loop() || !find_entries()) return;
    Block body = loop_->body;
    take_operands(body, false);
    body = without_unused_declarations(std::move(body));
    std::erase_if(operands_, [&](const Operand& each) { return !mentions(body, each.value); });
    std::uint64_t bytes = 0;
    for (const Operand& each : operands_) bytes += each.value->type->size;
    if (bytes == 0 || bytes > 32 || may_fail_when_proved(body)) return;
    depth_ = std::min<std::uint64_t>(std::bit_floor(stage_bytes / bytes), 2048);

    Use use{
        .name = "ragged_rows",
        .layout = grid::groups,
        .tile = {group_size, 1, 1},
        .group_size = group_size,
        .limits = {items_per_unit(group_size), {.what = Limit::of::reads_per_item, .least = 4}}};
    Block code = out_.block([&] { write_group(body); });
    table_.add({.description = "stage the entries of a group's rows together",
                .code = tidied(build_, out_.with_locals(std::move(code))),
                .uses = {use},
                .needs = needs::distinct_ranges,
                .location = loop_->location});
  }

 private:
  struct Operand {
    const Expr* formula;  // of the entry
    Variable* value;
  };

  /// From the first check on, what comes before the loop must do nothing but declare and check.
  bool find_loop() {
    const Block& all = flat_.body;
    const auto loop = std::ranges::find_if(all, has_long_loop);
    const std::optional<NormalLoop> ends =
        loop != all.end() ? as_normal_loop(all, *loop) : std::nullopt;
    if (!ends || !forms_.is_counter(ends->counter) || any_statement(loop->body, is_long_loop) ||
        effects_of(loop->body).writes_memory)
      return false;
    loop_ = &*loop;
    ends_ = {ends->counter, forms_.of(ends->first), forms_.of(ends->limit)};
    before_.assign(all.begin(), loop - 1);
    after_.assign(loop + 1, all.end());
    const auto can_try = [&](const Expr* value) {
      const Expr* formula = forms_.of(value);
      return formula != nullptr && can_speculate(forms_, formula);
    };
    const auto may_fail = [](const Stmt& each) { return may_fail_when_proved(Block{each}); };
    const auto is_tried = [&](const Stmt& each) {
      return !any_statement({each}, [&](const Stmt& part) {
        return (!part.is(Kind::declare) && !part.is(Kind::evaluate) && !part.is(Kind::if_) &&
                !part.is(Kind::fail)) ||
               (part.value != nullptr && !can_try(part.value));
      });
    };
    return can_try(ends->first) && can_try(ends->limit) && !mentions(ends_.limit, ends_.counter) &&
           !may_fail_when_proved(after_) && can_repeat_stores() &&
           std::all_of(std::ranges::find_if(before_, may_fail), before_.end(), is_tried);
  }

  /// Stores before the loop are made again when an item goes the plain way. That changes nothing if
  /// they come first, and store formulas.
  bool can_repeat_stores() {
    const auto is_formula = [&](const Stmt& each) {
      const bool stores = each.is(Kind::assign) && root_of(each.target)->op == Op::deref;
      return (stores ? forms_.of(build_.address(each.target)) != nullptr
                     : each.is(Kind::declare)) &&
             each.value != nullptr && forms_.of(each.value) != nullptr &&
             !may_fail_when_proved(Block{each});
    };
    const Block rest(std::ranges::find_if_not(before_, is_formula), before_.end());
    return !effects_of(rest).writes_memory;
  }

  /// For a pointer that takes one element for each iteration: how far it is ahead of the counter.
  std::optional<Term> offset_of(const Expr* pointer) {
    const Argument* range = forms_.range_of(pointer);
    const auto parts = terms_.linear_in(terms_.of(pointer), ends_.counter);
    const auto size = static_cast<std::int64_t>(pointer->type->element->size);
    if (range == nullptr || range->variable->type != pointer->type || !parts ||
        parts->factor.constant() != size)
      return std::nullopt;
    return (parts->rest - terms_.of(out_.of(range->variable))).divided_by(size);
  }

  /// An entry is the counter plus `offset_`, and each row's entries follow the last row's.
  bool find_entries() {
    const Value next_index = out_.of(index_) + 1;
    for_each_node(loop_->body, [&](const Expr* node) {
      const Expr* pointer = node->op == Op::deref ? forms_.of(node->operand()) : nullptr;
      const std::optional<Term> offset = pointer != nullptr ? offset_of(pointer) : std::nullopt;
      const Expr* ahead = offset ? terms_.as_expression(*offset, build_.types.i64()) : nullptr;
      if (ahead == nullptr || offset_ != nullptr || !can_speculate(forms_, ahead)) return;
      const Expr* first = out_.of(ahead) + ends_.first;
      Terms rough(build_, Terms::Width::of_indexes);
      // Rows of one length are better shared, or left to each item.
      if (any_node(first, is_global_access) &&
          rough.of(substituted(build_, first, index_, next_index)) ==
              rough.of(out_.of(ahead) + ends_.limit))
        offset_ = ahead;
    });
    return offset_ != nullptr;
  }

  /// Whether a check is that of a load's own range, or holds in every iteration.
  bool is_covered(const Expr* check, const Argument* range) {
    const Expr* size = check->operand(1);
    return size->variable == range->size ||
           (ends_.first->is_literal(0) && terms_.of(size) == terms_.of(ends_.limit) &&
            terms_.of(checked_element(build_, check)) == terms_.of(out_.of(ends_.counter)));
  }

  /// Null if it depends on the row too.
  const Expr* of_entry(const Expr* formula) {
    const Expr* result = build_.rewrite(formula, true, [&](const Expr* node, bool) -> const Expr* {
      const std::optional<Term> offset =
          node->op == Op::deref ? offset_of(node->operand()) : std::nullopt;
      if (!offset) return node;
      // Plain pointers each start at their own place in their range.
      const Expr* shift = terms_.as_expression(*offset - terms_.of(offset_), build_.types.i64());
      if (shift == nullptr) return node;
      const Argument* range = forms_.range_of(node->operand());
      const auto is_uncovered = [&](const Expr* each) {
        return each->op == Op::bounded && mentions(each, ends_.counter) && !is_covered(each, range);
      };
      return any_node(node, is_uncovered)
                 ? node
                 : out_.of(build_.pointer_add(out_.of(range->variable), shift))[out_.of(entry_)];
    });
    const bool is_free = !mentions(result, index_) && !mentions(result, ends_.counter);
    return is_free && mentions(result, entry_) && can_speculate(forms_, result) ? result : nullptr;
  }

  void take_operands(Block& block, bool is_conditional) {
    for (Stmt& each : block) {
      each.value = taken(each.value, is_conditional);
      for (Block* arm : {&each.body, &each.other}) take_operands(*arm, true);
    }
  }

  /// A gather that the item may skip could fail for nothing, and send the group the slow way.
  const Expr* taken(const Expr* node, bool is_conditional) {
    if (node == nullptr || node->op == Op::address) return node;
    const Expr* formula = node->type->is_number() ? forms_.of(node) : nullptr;
    formula = formula != nullptr ? of_entry(formula) : nullptr;
    const auto gathers = [](const Expr* each) {
      return each->op == Op::deref && any_node(each->operand(), is_global_access);
    };
    if (formula != nullptr && !(is_conditional && any_node(formula, gathers))) {
      const auto is_it = [&](const Operand& known) { return same(known.formula, formula); };
      auto known = std::ranges::find_if(operands_, is_it);
      if (known == operands_.end()) {
        Variable* value = build_.module.add(Variable{.name = "operand", .type = node->type});
        known = operands_.insert(known, {formula, value});
      }
      return out_.of(known->value);
    }
    std::vector<const Expr*> operands = node->operands;
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] = taken(operands[i], is_conditional || (i > 0 && node->is_conditional()));
    return build_.with_operands(node, std::move(operands));
  }

  Value attempt(const Expr* value, Value is_sound) {
    return speculate(out_, forms_, forms_.of(value), is_sound);
  }

  void write_attempts(const Block& block, Value is_sound, bool may_have_failed) {
    for (const Stmt& each : block) {
      may_have_failed |= may_fail_when_proved(Block{each});
      if (each.is(Kind::fail)) {
        out_.set(is_sound, build_.boolean(false));
      } else if (effects_of({each}).writes_memory) {
        out_.when(is_active_, [&] { out_.add(each); });
      } else if (!may_have_failed || each.value == nullptr) {
        out_.add(each);
      } else if (each.is(Kind::declare)) {
        out_.let(each.variable, attempt(each.value, is_sound));
      } else if (const Value value = attempt(each.value, is_sound); each.is(Kind::if_)) {
        out_.when(
            value, [&] { write_attempts(each.body, is_sound, true); },
            [&] { write_attempts(each.other, is_sound, true); });
      }
    }
  }

  void write_group(const Block& body) {
    const Type* i32 = build_.types.i32();
    const Value zero = out_.number(0);
    const Value first = space_.group_tile().front();
    const Value worker = out_.let("worker", space_.local_id());
    const Value last_row = space_.end(0).as(i32) - 1;
    out_.let(index_, (first + worker).at_most(last_row));
    is_active_ = first + worker <= last_row;
    const Value is_sound = out_.let("is_sound", build_.boolean(true));
    write_attempts(before_, is_sound, false);
    const auto small = [&](const char* name, const Expr* formula) {
      const Value value = out_.let(name, attempt(formula, is_sound).as(build_.types.i64()));
      out_.set(is_sound, is_sound && value >= 0 && value <= last_entry);
      return value;
    };
    const Value offset = small("offset", offset_).as(i32);
    const Value own_first = small("own_first", out_.of(offset_) + ends_.first).as(i32);
    const Value own_end = small("own_end", out_.of(offset_) + ends_.limit).as(i32);

    const Value stretch = out_.local("stretch", build_.types.array(i32, 2));
    const Value has_failed = out_.local("has_failed", i32);
    out_.when(worker.equals(0), [&] {
      out_.set(stretch[zero], is_sound.choose(own_first, out_.number(last_entry)));
      out_.set(has_failed, zero);
    });
    out_.when(worker.equals(group_size - 1),
              [&] { out_.set(stretch[out_.number(1)], is_sound.choose(own_end, zero)); });
    out_.run("clk_local_barrier");
    const Value start = out_.let("start", stretch[zero]);
    const Value end = out_.let("end", stretch[out_.number(1)]);
    out_.set(is_sound, is_sound && own_first >= start && own_first <= own_end && own_end <= end);

    std::vector<Value> stages;
    stages.reserve(operands_.size());
    for (const Operand& each : operands_)
      stages.push_back(out_.local("operands", build_.types.array(each.value->type, depth_)));
    out_.loop(start < end, [&] {
      stage(stages, start + worker, end, worker, has_failed);
      out_.run("clk_local_barrier");
      out_.when(has_failed > 0,
                [&] { out_.set(is_sound, build_.boolean(false)), out_.set(end, zero); });
      const auto iterate = [&](Value entry) {
        out_.let(ends_.counter, entry - offset);
        for (std::size_t i = 0; i < stages.size(); ++i)
          out_.let(operands_[i].value, stages[i][entry - start]);
        out_.add(body);
      };
      out_.when(is_sound, [&] {
        const Value stop = out_.let("stop", own_end.at_most(start + depth_));
        out_.count("entry", own_first.at_least(start), stop, LoopKind::serial, iterate);
      });
      out_.run("clk_local_barrier");
      out_.set(start, start + depth_);
    });
    out_.when(is_active_, [&] {
      out_.when(
          is_sound, [&] { out_.add(after_); },
          [&] { space_.call(table_.kernel.item, {first + worker}); });
    });
  }

  /// The entries' own loads come first, so that they overlap, and then those that depend on them.
  void stage(const std::vector<Value>& stages, Value first, Value end, Value worker,
             Value has_failed) {
    Variable* share = build_.module.add(Variable{.name = "share", .type = worker->type});
    const Value ahead = out_.of(share) * group_size;
    const Value is_sound = out_.let("all_are_sound", build_.boolean(true));
    std::vector<const Expr*> formulas;
    std::vector<Value> values;
    Block code = out_.block([&] {
      out_.add(for_each_item(out_.block([&] {
        out_.let(entry_, (first + ahead).at_most(end - 1));
        for (const Operand& each : operands_) {
          formulas.push_back(
              build_.rewrite(each.formula, true, [&](const Expr* node, bool is_value) {
                const bool is_own = is_value && root_of(node)->op == Op::deref &&
                                    root_of(node)->operand()->op == Op::pointer_add &&
                                    root_of(node)->operand()->operand(1)->variable == entry_;
                return is_own ? speculate(out_, forms_, node, is_sound) : out_.of(node);
              }));
        }
      })));
      out_.add(for_each_item(out_.block([&] {
        for (const Expr* formula : formulas)
          values.push_back(out_.let("operand", speculate(out_, forms_, formula, is_sound)));
      })));
      out_.add(for_each_item(out_.block([&] {
        for (std::size_t i = 0; i < values.size(); ++i)
          out_.set(stages[i][worker + ahead], values[i]);
      })));
    });
    out_.add(unrolled_copies(out_, std::move(code), share, depth_ / group_size));
    out_.when(!is_sound, [&] { out_.set(has_failed, out_.number(1)); });
  }

  Table& table_;
  Builder& build_;
  Writer out_{build_, table_.kernel.location};
  IndexSpace space_{out_, table_.kernel};
  Function flat_;
  Variable* index_ = flat_.parameters.back();
  Variable* entry_ = build_.module.add(Variable{.name = "entry", .type = build_.types.i32()});
  ClosedForms forms_{build_, table_.kernel, flat_, true};
  Terms terms_{build_, Terms::Width::exact};

  const Stmt* loop_ = nullptr;
  NormalLoop ends_{};
  Block before_;
  Block after_;
  const Expr* offset_ = nullptr;
  const Expr* is_active_ = nullptr;  // a work-item past the launch repeats the last row
  std::vector<Operand> operands_;
  std::uint64_t depth_ = 0;
};

}  // namespace

void add_ragged_rows(Table& table, const Function& flat) { RaggedRows(table, flat).run(); }

}  // namespace clkc::schedule
