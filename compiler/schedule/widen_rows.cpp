#include "schedule/widen_rows.hpp"

#include <algorithm>
#include <functional>
#include <string>

#include "analysis/accesses.hpp"
#include "analysis/closed_forms.hpp"
#include "analysis/loops.hpp"
#include "analysis/terms.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// A longer iteration has enough work of its own to hide its loads.
constexpr std::size_t heaviest_widened = 120;

/// Shorter rows share their cache lines with neighbouring items.
constexpr std::uint64_t shortest_widened = 16;

/// How the names of the prelude's loads and stores of four such numbers end, or null.
const char* plural_of(const Type* element) {
  if (element->is_floating()) return element->size == 4 ? "floats" : "doubles";
  return element->is_integer() && element->size == 4 ? "ints" : nullptr;
}

/// Whether every iteration runs to its end.
bool runs_straight(const Stmt& loop) {
  const auto may_fail = [](const Expr* node) {
    return is_unproved(node) || has_side_effects(node);
  };
  const auto is_plain = [](const Stmt& each) {
    return each.is(Kind::declare) || each.is(Kind::assign) || each.is(Kind::if_);
  };
  return !any_statement(loop.body, std::not_fn(is_plain)) && !any_node(loop.body, may_fail) &&
         !any_node(loop.head, may_fail);
}

/// Whether each item's loop is longer or shorter than its neighbour's. The plain form is then
/// faster: its items stay in step, and so load what they share once.
bool is_triangular(Builder& build, const ClosedForms& forms, const NormalLoop& loop,
                   Variable* index) {
  const Expr* first = forms.of(loop.first);
  const Expr* limit = forms.of(loop.limit);
  if (first == nullptr || limit == nullptr) return false;
  Terms terms(build, Terms::Width::of_indexes);
  const std::optional<Terms::Linear> length =
      terms.linear_in(terms.of(limit) - terms.of(first), index);
  return length && length->factor.constant().value_or(0) != 0;
}

class RowLoop {
 public:
  RowLoop(Builder& build, Stmt loop, const Strides& strides)
      : build_(build),
        out_(build, loop.location),
        loop_(std::move(loop)),
        strides_(strides),
        counter_(out_.of(loop_.other.front().target)),
        test_(out_.of(loop_.head.front().value)) {
    loop_.loop_kind = LoopKind::serial;
  }

  /// False if the loop has no access that gains.
  bool find_rows(const Usage& usage) {
    const auto is_addressed = [&](const Variable* each) { return usage.is_memory(each); };
    if (!is_invariant_in(loop_, test_->operand(1)) || is_addressed(counter_->variable) ||
        std::ranges::any_of(carried_by(loop_.body), is_addressed))
      return false;
    for (const Stmt& each : loop_.body) find_loads(each.value);
    return effects_of(loop_.body).writes_memory ? find_store() : !rows_.empty();
  }

  Block widened() {
    Stmt lead_in = loop_;
    lead_in.head.front().value = test_ && !starts_four(rows_.front());
    Value others_are_aligned = out_.of(build_.boolean(true));
    for (const Expr* row : rows_) {
      if (row != rows_.front()) others_are_aligned = others_are_aligned && starts_four(row);
    }
    return out_.block([&] {
      out_.when(has_left(shortest_widened), [&] {
        out_.add(clone(build_, Block{lead_in}));
        out_.when(others_are_aligned, [&] {
          out_.loop(has_left(4),
                    [&] { out_.add(clone(build_, out_.block([&] { take_four(); }))); });
        });
      });
    });
  }

 private:
  /// Whether a pointer goes up by one element in each iteration.
  bool counts_up(const Expr* pointer) {
    const auto moves_otherwise = [&](const Expr* node) {
      return node->op == Op::variable && !same(node, counter_) && !is_invariant_in(loop_, node);
    };
    const std::optional<Terms::Linear> parts =
        terms_.linear_in(terms_.of(pointer), counter_->variable);
    return !any_node(pointer, moves_otherwise) && parts &&
           parts->factor.constant() == static_cast<std::int64_t>(pointer->type->element->size);
  }

  static bool is_among(const std::vector<const Expr*>& pointers, const Expr* pointer) {
    return std::ranges::any_of(pointers, [&](const Expr* each) { return same(each, pointer); });
  }

  /// Two rows can be taken together only if they line up, as they do under one index.
  bool lines_up(const Expr* row) {
    if (rows_.empty()) return true;
    const Expr* first = rows_.front();
    const Term apart = terms_.of(row) - terms_.of(first);
    const auto is_range = [&](const auto& part) {
      return part.first.size() == 1 && terms_.atom(part.first.front())->type->is_pointer();
    };
    return std::ranges::all_of(apart.factors, is_range) &&
           row->type->element->size == first->type->element->size;
  }

  /// Whether the place is this iteration's element of a row.
  bool add_row(const Expr* place) {
    const Expr* pointer = place->op == Op::deref ? place->operand() : nullptr;
    if (pointer == nullptr || pointer->type->space != Space::global ||
        place->type != pointer->type->element || plural_of(place->type) == nullptr)
      return false;
    if (is_among(rows_, pointer)) return true;
    if (strides_.of(place) < shortest_widened * place->type->size || !counts_up(pointer) ||
        !lines_up(pointer))
      return false;
    rows_.push_back(pointer);
    return true;
  }

  /// Leaves alone what is evaluated only sometimes.
  void find_loads(const Expr* node) {
    if (node == nullptr || node->op == Op::address) return;
    if (add_row(node) && !is_among(loaded_, node->operand())) loaded_.push_back(node->operand());
    for (std::size_t i = 0; i < (node->is_conditional() ? 1 : node->operands.size()); ++i)
      find_loads(node->operand(i));
  }

  /// A store can wait for the next three if it ends its iteration, and the loop reads only rows:
  /// aligned fours either coincide or do not overlap.
  bool find_store() {
    const Stmt& last = loop_.body.back();
    const Block earlier(loop_.body.begin(), loop_.body.end() - 1);
    if (!last.is(Kind::assign) || !add_row(last.target) || effects_of(earlier).writes_memory)
      return false;
    stored_ = last.target->operand();
    const auto reads_other_memory = [&](const Expr* node) {
      if (node->op == Op::call) return node->callee->effects.reads_memory;
      if (node->op == Op::variable) return node->variable->may_change;
      return node->op == Op::deref && !is_among(loaded_, node->operand());
    };
    return !any_node(test_, reads_other_memory) && !any_node(stored_, reads_other_memory) &&
           !any_node(earlier, reads_other_memory) && !any_node(last.value, reads_other_memory);
  }

  Value starts_four(const Expr* row) {
    return out_.builtin("clk_starts_four", build_.types.boolean(), {row});
  }

  Value has_left(std::uint64_t count) {
    const Type* type = build_.types.integer(counter_->type->size, false);
    return test_ && out_.of(test_->operand(1)).as(type) - counter_ >= count;
  }

  void transfer(const std::string& verb, const Expr* to, const Expr* from) {
    out_.run(("clk_" + verb + "_" + plural_of(to->type->element)).c_str(), {to, from});
  }

  void take_four() {
    Variable* part = build_.module.add(Variable{.name = "part", .type = build_.types.i32()});
    Block body = loop_.body;
    for (const Expr* row : loaded_) {
      const Value four = out_.array("loaded", row->type->element, 4);
      transfer("load", out_.start_of(four), row);
      build_.rewrite(body, [&](const Expr* node, bool is_value) -> const Expr* {
        const bool is_load = is_value && node->op == Op::deref && same(node->operand(), row);
        return is_load ? four[out_.of(part)] : node;
      });
    }
    const auto run_four = [&] {
      out_.count(part, out_.number(0), out_.number(4), LoopKind::unrolled,
                 [&](Value) { out_.add(body), out_.add(loop_.other); });
    };
    if (stored_ == nullptr) return run_four();
    const Value four = out_.array("results", stored_->type->element, 4);
    const Value place = out_.let("place", stored_);
    body.back().target = four[out_.of(part)];
    run_four();
    transfer("store", place, out_.start_of(four));
  }

  Builder& build_;
  Writer out_;
  Terms terms_{build_, Terms::Width::of_indexes};
  Stmt loop_;
  const Strides& strides_;
  Value counter_;
  Value test_;

  // Pointers to this iteration's elements.
  std::vector<const Expr*> rows_;
  std::vector<const Expr*> loaded_;
  const Expr* stored_ = nullptr;
};

}  // namespace

std::optional<Location> widen_rows(Builder& build, const Kernel& kernel, Function& flat) {
  const ClosedForms forms(build, kernel, flat, false);
  write_out_indexes(build, forms, flat);
  const Strides strides(flat, flat.parameters.back());
  const Usage usage(flat.body);
  std::optional<Location> first;
  for_each_block(flat.body, [&](Block& block) {
    for (auto each = block.begin(); each != block.end(); ++each) {
      const std::optional<NormalLoop> ends = as_normal_loop(block, *each);
      if (!ends || !is_long_loop(*each) || !each->text.empty() ||
          weight_of(each->body) > heaviest_widened || !runs_straight(*each) ||
          is_triangular(build, forms, *ends, flat.parameters.back()))
        continue;
      RowLoop loop(build, *each, strides);
      if (!loop.find_rows(usage)) continue;
      first = first.value_or(each->location);
      const Block steps = loop.widened();
      each = block.insert(each, steps.begin(), steps.end()) + std::ssize(steps);
    }
  });
  return first;
}

}  // namespace clkc::schedule
