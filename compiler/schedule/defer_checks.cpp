#include "schedule/defer_checks.hpp"

#include <algorithm>
#include <span>

#include "analysis/checks.hpp"
#include "analysis/loops.hpp"
#include "analysis/terms.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/flatten.hpp"
#include "schedule/nest.hpp"
#include "schedule/slice.hpp"
#include "schedule/speculation.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// Each may nest the rest of its block one level deeper.
constexpr std::size_t most_deferred = 48;

bool can_defer(const Block& body) {
  std::size_t checks = 0;
  for_each_node(body, [&](const Expr* node) { checks += is_unproved(node) ? 1 : 0; });
  for_each_statement(body, [&](const Stmt& each) { checks += each.is(Kind::fail) ? 1 : 0; });
  const auto is_obstacle = [](const Stmt& each) {
    const Expr* root = each.target != nullptr ? root_of(each.target) : nullptr;
    return (root != nullptr && !is_global_access(root) &&
            (root->op != Op::variable || !root->variable->is_automatic())) ||
           (each.is(Kind::switch_) && may_fail_when_proved(each.body)) ||
           (each.is(Kind::loop) &&
            (may_fail_when_proved(each.head) || may_fail_when_proved(each.other)));
  };
  return checks <= most_deferred && !any_node(body, has_side_effects) &&
         !any_statement(body, is_obstacle);
}

/// Makes each check a statement of its own, before the one that it was in.
void separate_checks(Builder& build, Block& body) {
  for_each_block(body, [&](Block& block) {
    Block separated;
    for (Stmt& each : block) {
      Writer out(build, each.location);
      std::vector<const Expr*> made;
      Block checks = out.block([&] {
        for (const Expr** part : {&each.value, &each.target}) {
          for_each_check(build, *part, [&](const Expr* guard, const Expr* check) {
            if (std::ranges::any_of(made, [&](const Expr* known) { return same(known, check); }))
              return;
            if (guard->is_literal()) made.push_back(check);
            out.when(guard, [&] { out.run(check); });
          });
          *part = unchecked(build, *part);
        }
      });
      std::ranges::move(checks, std::back_inserter(separated));
      if (!each.is(Kind::evaluate)) separated.push_back(std::move(each));
    }
    block = std::move(separated);
  });
}

/// Takes out of a loop the checks that each iteration makes, on an index that moves evenly.
class LoopCheckHoister {
 public:
  LoopCheckHoister(Builder& build, const ClosedForms& forms) : build_(build), forms_(forms) {}

  void run(Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      const std::optional<NormalLoop> ends = as_normal_loop(block, block[at]);
      if (!ends || !forms_.is_counter(ends->counter)) continue;
      const Block before = hoisted_from(block[at], *ends);
      block.insert(block.begin() + static_cast<std::ptrdiff_t>(at - 1), before.begin(),
                   before.end());
      at += before.size();
    }
  }

 private:
  Block hoisted_from(Stmt& loop, const NormalLoop& ends) {
    const Expr* limit = steady_form(loop, ends, ends.limit);
    if (limit == nullptr || mentions(limit, ends.counter) || is_left_by(loop.body, Kind::continue_))
      return {};
    Writer out(build_, loop.location);
    Block checks = out.block([&] {
      // A load in a later index may be safe only once the checks before it have passed.
      bool follows_check = false;
      std::erase_if(loop.body, [&](const Stmt& each) {
        const Expr* check = each.is(Kind::evaluate) ? steady_form(loop, ends, each.value) : nullptr;
        const bool moves = check != nullptr && moves_evenly(check, ends.counter) &&
                           (!follows_check || is_harmless(checked_element(build_, check)));
        if (moves) check_ends(out, check, {ends.counter, ends.first, limit});
        follows_check |= !moves && may_fail_when_proved(Block{each});
        return moves;
      });
    });
    if (checks.empty()) return {};
    return {if_then(out.of(ends.first) < limit, std::move(checks), {}, loop.location)};
  }

  /// The same value, or check, with nothing in it that the loop changes but its counter.
  const Expr* steady_form(const Stmt& loop, const NormalLoop& ends, const Expr* value) {
    const auto is_unsteady = [&](const Expr* node) {
      if (node->op == Op::deref || node->op == Op::call) return forms_.of(node) == nullptr;
      const Variable* variable = node->variable;
      return variable != nullptr && variable != ends.counter &&
             (variable->may_change || stores_to(loop, variable) != 0);
    };
    value = build_.rewrite(value, true, [&](const Expr* node, bool is_value) {
      const Expr* formula =
          is_value && node->variable != nullptr && is_unsteady(node) ? forms_.of(node) : nullptr;
      return formula != nullptr ? formula : node;
    });
    return any_node(value, is_unsteady) ? nullptr : value;
  }

  /// Modulo 2^32 at least, which is all that `check_ends` needs of an index of that width.
  bool moves_evenly(const Expr* check, Variable* counter) {
    const Expr* element = checked_element(build_, check);
    const bool is_narrow = element->op == Op::cast && element->operand()->type->size == 4;
    Terms terms(build_, is_narrow ? Terms::Width::of_indexes : Terms::Width::exact);
    return !mentions(check->operand(1), counter) &&
           terms.linear_in(terms.of(element), counter).has_value();
  }

  /// Two elements in range give the stride. With that, none can wrap its way past the range's end.
  void check_ends(Writer& out, const Expr* check, const NormalLoop& ends) {
    const Type* i64 = build_.types.i64();
    const auto element_at = [&](const char* name, Value iteration) {
      const Expr* index =
          substituted(build_, checked_element(build_, check), ends.counter, iteration);
      return out.let(name, out.of(index).as(i64));
    };
    const auto require = [&](Value element) {
      out.run(build_.with_operands(check, {element.as(check->type), check->operand(1)}));
    };
    const Value start = element_at("first_element", out.of(ends.first));
    require(start);
    if (!mentions(check, ends.counter)) return;
    const Type* count = build_.types.integer(ends.first->type->size, false);
    const Value steps = out.let("steps", out.of(ends.limit).as(count) - ends.first - 1);
    out.when(steps > 0, [&] {
      const Value next = element_at("next_element", out.of(ends.first) + 1);
      require(next);
      require(start + (next - start) * steps.at_most(INT32_MAX));
    });
  }

  Builder& build_;
  const ClosedForms& forms_;
};

/// Writes each failure as a store to a flag, and what follows it under a test of that flag.
class Skipper {
 public:
  Skipper(Writer& out, const Kernel& kernel)
      : out_(out), kernel_(kernel), flag_type_(out.build.types.u8()) {}

  /// An iteration has a flag of its own, so that none depends on another.
  void write_with_flag(const Block& block, Value outer) {
    const Value flag = out_.let("strays", out_.build.zero(flag_type_));
    write(block, flag);
    out_.set(outer, outer.apply(Op::bit_or, flag));
  }

 private:
  static bool may_stray(const Stmt& statement) { return may_fail_when_proved(Block{statement}); }

  bool is_harmless_check(const Stmt& statement) {
    return statement.is(Kind::evaluate) && is_unproved(statement.value) &&
           std::ranges::all_of(statement.value->operands, is_harmless);
  }

  /// This code runs only if the sizes of ranges fit in 31 bits, which no negative `int` does.
  Value fails(const Expr* check) {
    const Expr* element = checked_element(out_.build, check);
    const Expr* size = check->operand(1);
    const bool is_narrow =
        element->op == Op::cast && element->operand()->type->is_integer() &&
        element->operand()->type->size == 4 && size->variable != nullptr &&
        std::ranges::count(kernel_.arguments, size->variable, &Argument::size) != 0;
    const Value is_bad = (is_narrow ? out_.of(element->operand()).as(out_.build.types.u32())
                                    : out_.of(element)) >= size;
    if (kernel_.contents_proof.checks.empty()) return is_bad;
    return out_.builtin("clk_unless_proved", out_.build.types.boolean(), {is_bad});
  }

  void write(std::span<const Stmt> block, Value flag) {
    auto rest = write_to_failure(block, flag);
    while (!rest.empty()) {
      out_.when(flag.equals(0), [&] {
        const bool declares = std::any_of(rest.begin(), std::ranges::find_if(rest, may_stray),
                                          [](const Stmt& each) { return each.is(Kind::declare); });
        if (declares) write(std::exchange(rest, {}), flag);
        rest = write_to_failure(rest, flag);
      });
    }
  }

  /// Gives what follows the first statement that may fail.
  std::span<const Stmt> write_to_failure(std::span<const Stmt> block, Value flag) {
    for (; !block.empty() && !may_stray(block.front()); block = block.subspan(1))
      out_.add(block.front());
    if (block.empty()) return {};
    Stmt each = block.front();
    if (each.is(Kind::fail)) {
      out_.set(flag, out_.build.literal(flag_type_, 1));
    } else if (each.is(Kind::evaluate)) {
      Value strays = fails(each.value).as(flag_type_);
      for (; block.size() > 1 && is_harmless_check(block[1]); block = block.subspan(1))
        strays = strays.apply(Op::bit_or, fails(block[1].value));
      out_.set(flag, strays);
    } else if (each.is(Kind::if_)) {
      out_.when(each.value, [&] { write(each.body, flag); }, [&] { write(each.other, flag); });
    } else {
      each.body = out_.block([&] { write_iteration(block.front(), flag); });
      out_.add(std::move(each));
    }
    return block.subspan(1);
  }

  /// Iterations after a failure do no harm unless they store, or decide when the loop ends.
  void write_iteration(const Stmt& loop, Value flag) {
    const bool ends =
        as_counted_loop(loop) && is_invariant_in(loop, sole_condition(loop.head)->operand(1));
    if (!ends)
      out_.when(flag > 0, [&] { out_.add({.kind = Kind::break_, .location = loop.location}); });
    const bool must_stop = ends && effects_of(loop.body).writes_memory;
    out_.when(must_stop ? flag.equals(0) : out_.of(out_.build.boolean(true)),
              [&] { write_with_flag(loop.body, flag); });
  }

  Writer& out_;
  const Kernel& kernel_;
  const Type* flag_type_;
};

}  // namespace

std::optional<DeferredChecks> defer_checks(Builder& build, const Kernel& kernel, Function& flat) {
  if (!can_defer(flat.body)) return std::nullopt;
  Function separated = clone(build, flat);
  separate_checks(build, separated.body);
  Function checker = clone(build, separated);
  checker.body = slice_of_failures(checker.body);
  const ClosedForms of_checker(build, kernel, checker, true);
  if (any_node(checker.body, [&](const Expr* node) {
        const Argument* range =
            node->op == Op::deref ? of_checker.range_of(node->operand()) : nullptr;
        return is_global_access(node) && (range == nullptr || range->written);
      }))
    return std::nullopt;

  const ClosedForms forms(build, kernel, separated, true);
  LoopCheckHoister hoister(build, forms);
  for_each_block(separated.body, [&](Block& block) { hoister.run(block); });
  Variable* mark = build.module.add(Variable{.name = "has_strays",
                                             .type = build.types.u8(),
                                             .storage = Variable::Storage::captured,
                                             .may_change = true});
  Writer out(build, kernel.location);
  separated.body =
      out.block([&] { Skipper(out, kernel).write_with_flag(separated.body, out.of(mark)); });
  flat = std::move(separated);
  return DeferredChecks{mark, as_item(build, kernel, std::move(checker), "checks")};
}

}  // namespace clkc::schedule
