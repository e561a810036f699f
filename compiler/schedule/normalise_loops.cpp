#include "schedule/normalise_loops.hpp"

#include <algorithm>
#include <optional>

#include "analysis/closed_forms.hpp"
#include "analysis/loops.hpp"
#include "analysis/terms.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/flatten.hpp"
#include "schedule/nest.hpp"
#include "schedule/speculation.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

/// What a loop's test says about the induction variable that it is on.
struct Bounds {
  Variable* counter;
  const Expr* first;  // in the type of `limit`
  const Expr* limit;
  Op test;
  std::int64_t step;

  [[nodiscard]] bool is_inclusive() const {
    return test == Op::less_equal || test == Op::greater_equal;
  }
  [[nodiscard]] bool may_wrap() const {
    return limit->type->is_integer() && !limit->type->is_signed;
  }
};

class LoopNormaliser {
 public:
  LoopNormaliser(Builder& build, const Kernel& kernel, Function& flat)
      : build_(build), kernel_(kernel), flat_(flat) {}

  bool hides_overruns = false;

  /// Outer loops come first, since the ends of inner ones may be formulas of their counters.
  void run(Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      if (is_long_loop(block[at])) {
        join_limits(block[at]);
        if (Block normal = normalised(block, at); !normal.empty()) {
          const auto place = block.erase(block.begin() + static_cast<std::ptrdiff_t>(at));
          block.insert(place, normal.begin(), normal.end());
        }
      }
      run(block[at].body);
      if (block[at].is(Kind::if_)) run(block[at].other);
    }
  }

 private:
  /// `k < a && k <= b` is `k < (b < a ? b + 1 : a)`.
  void join_limits(Stmt& loop) const {
    const Expr* test = sole_condition(loop.head);
    if (test == nullptr || test->op != Op::logical_and) return;
    const Expr* first = test->operand(0);
    const Expr* second = test->operand(1);
    if (first->op != Op::less) std::swap(first, second);
    const auto is_limit = [&](const Expr* part) {
      return (part->op == Op::less || part->op == Op::less_equal) && is_harmless(part) &&
             part->operand()->type->is_integer() && is_invariant_in(loop, part->operand(1));
    };
    if (!is_limit(first) || !is_limit(second) || !same(first->operand(), second->operand())) return;
    const Value a(build_, first->operand(1));
    const Value b(build_, second->operand(1));
    loop.head.front().value = build_.binary(
        first->op, first->operand(), (b < a).choose(b + (first->op != second->op ? 1 : 0), a));
  }

  /// The value with which the loop finds a variable: its initialiser, if only the loop moves it.
  const Expr* value_before(const Block& block, Variable* variable, const Usage& usage) const {
    const auto declared = std::ranges::find(block, variable, &Stmt::variable);
    const bool is_initial =
        declared != block.end() && declared->value != nullptr && usage.of(variable).writes == 1;
    return is_initial ? declared->value : nullptr;
  }

  /// As in `end = it + n`, between the variable's declaration and its loop.
  void forward_first_value(Block& block, std::size_t at, Variable* variable) const {
    const auto loop = block.begin() + static_cast<std::ptrdiff_t>(at);
    const auto declared = std::ranges::find(block.begin(), loop, variable, &Stmt::variable);
    const auto reads_it = [&](const Stmt& each) { return mentions(each.value, variable); };
    if (declared == loop || std::none_of(declared, loop, reads_it)) return;
    const Expr* start = value_before(block, variable, Usage(flat_.body));
    start = start != nullptr ? ClosedForms(build_, kernel_, flat_, false).of(start) : nullptr;
    for (auto each = declared; start != nullptr && each != loop; ++each)
      each->value = substituted(build_, each->value, variable, start);
  }

  /// For `for (k = 0, count = ...; ...)`. The initialiser is a closed form, so it can move.
  static void declare_last(Block& block, std::size_t at, const Variable* counter) {
    const auto loop = block.begin() + static_cast<std::ptrdiff_t>(at);
    const auto declared = std::ranges::find(block.begin(), loop, counter, &Stmt::variable);
    if (declared != loop && !mentions(Block(declared, loop), counter))
      std::rotate(declared, declared + 1, loop);
  }

  static std::optional<Bounds> bounds_of(const Stmt& loop, const std::vector<Induction>& moving) {
    const Expr* test = sole_condition(loop.head);
    if (test == nullptr || !test->is_comparison() || test->op == Op::equal) return std::nullopt;
    const Expr* side = test->operand(0);
    const bool is_widened = side->op == Op::cast && side->type->is_integer() &&
                            side->operand()->type->size <= side->type->size;
    const auto own = std::ranges::find(moving, (is_widened ? side->operand() : side)->variable,
                                       &Induction::variable);
    const Expr* limit = test->operand(1);
    const bool reads_memory = effects_of(loop.head).reads_memory && any_node(limit, [](auto* node) {
                                return node->op == Op::deref || node->op == Op::call ||
                                       (node->variable != nullptr && node->variable->may_change);
                              });
    if (own == moving.end() || !own->step->is_literal() || own->variable->type->size < 4 ||
        !is_invariant_in(loop, limit) || any_node(limit, has_side_effects) ||
        (reads_memory && effects_of(loop.body).writes_memory))
      return std::nullopt;
    const std::int64_t size = own->step->type->size == 4
                                  ? static_cast<std::int32_t>(own->step->bits)
                                  : own->step->signed_value();
    const std::int64_t step = own->falls ? -size : size;
    const bool goes_up = test->op == Op::less || test->op == Op::less_equal;
    const bool ends = test->op == Op::not_equal ? std::abs(step) == 1 : goes_up == (step > 0);
    if (!ends || step == 0 || std::abs(step) > INT32_MAX || (is_widened && step < 0))
      return std::nullopt;
    return Bounds{own->variable, side, limit, test->op, step};
  }

  [[nodiscard]] bool varies(const Expr* value) const {
    return std::ranges::any_of(flat_.parameters,
                               [&](const Variable* index) { return mentions(value, index); });
  }

  /// Whether items, or those of a row, start at different places but go equally far.
  [[nodiscard]] bool has_common_length(const Expr* first, const Expr* distance) const {
    const Variable* last = flat_.parameters.back();
    return distance != nullptr && ((varies(first) && !varies(distance)) ||
                                   (mentions(first, last) && !mentions(distance, last)));
  }

  /// How far the counter goes, if that has a closed form. It may be negative unless it can wrap.
  const Expr* distance_of(const Bounds& bounds, const Expr* first, const Expr* limit) {
    if (first == nullptr || limit == nullptr) return nullptr;
    const Type* type = limit->type;
    Terms terms(build_, bounds.may_wrap() && type->size == 4 ? Terms::Width::of_indexes
                                                             : Terms::Width::exact);
    const Term ahead = terms.of(limit) - terms.of(first);
    std::optional<Term> distance = bounds.step > 0 ? ahead : Term() - ahead;
    if (type->is_pointer())
      distance = distance->divided_by(static_cast<std::int64_t>(type->element->size));
    if (!distance) return nullptr;
    *distance = *distance + constant_term(bounds.is_inclusive() ? 1 : 0);
    if (bounds.may_wrap()) return terms.as_expression(*distance, type);
    const Expr* wide = terms.as_expression(*distance, build_.types.i64());
    if (wide != nullptr && wide->is_literal() && std::abs(wide->signed_value()) <= INT32_MAX)
      return build_.cast(build_.types.i32(), wide);
    const bool is_one_int =
        wide != nullptr && wide->op == Op::cast && wide->operand()->type == build_.types.i32();
    return is_one_int ? wide->operand() : wide;
  }

  /// The same from the counter as it stands.
  Value distance_now(Writer& out, const Bounds& bounds) const {
    const Expr* low = bounds.step > 0 ? bounds.first : bounds.limit;
    const Expr* high = bounds.step > 0 ? bounds.limit : bounds.first;
    const Value apart = low->type->is_pointer() ? out.of(build_.pointer_difference(high, low))
                        : bounds.may_wrap()     ? out.of(high) - low
                                                : out.of(high).as(build_.types.i64()) - low;
    return apart + (bounds.is_inclusive() ? 1 : 0);
  }

  /// Where an induction variable stands after some iterations.
  Value moved(Writer& out, const Induction& each, Value iterations) const {
    const Value start = out.of(each.variable);
    if (start->type->is_pointer()) {
      const Type* type = each.step->is_literal(1) ? iterations->type : build_.types.i64();
      return out.of(build_.pointer_add(start, iterations.as(type) * each.step));
    }
    return start.apply(each.falls ? Op::subtract : Op::add, iterations.as(start->type) * each.step);
  }

  /// Empty if the loop stays where it is.
  Block normalised(Block& block, std::size_t at) {
    Stmt& loop = block[at];
    Usage usage(flat_.body);
    const std::vector<Induction> moving = inductions_of(loop);
    const std::optional<Bounds> bounds = bounds_of(loop, moving);
    const auto is_addressed = [&](const Expr* node) {
      return node->variable != nullptr && node->variable->is_automatic() &&
             usage.is_memory(node->variable);
    };
    const auto is_small = [](const Induction& each) { return each.variable->type->size < 4; };
    if (!bounds || moving.size() != loop.other.size() || is_left_by(loop.body, Kind::break_) ||
        any_node(loop.other, is_addressed) || any_node(loop.head, is_addressed) ||
        any_node(loop.head, is_unproved) || std::ranges::any_of(moving, is_small))
      return {};

    hides_overruns |=
        bounds->test == Op::not_equal && !bounds->may_wrap() && may_fail_when_proved(loop.body);
    for (const Induction& each : moving) forward_first_value(block, at, each.variable);
    usage = Usage(flat_.body);
    const Usage inside({loop});
    const auto outlives = [&](const Variable* variable) {
      return usage.of(variable).reads != inside.of(variable).reads ||
             std::ranges::count(block, variable, &Stmt::variable) == 0;
    };
    const ClosedForms forms(build_, kernel_, flat_, false);
    const Expr* start = value_before(block, bounds->counter, usage);
    const Expr* first = start != nullptr ? forms.of(start) : nullptr;
    if (first != nullptr) first = build_.cast(bounds->limit->type, first);
    const Expr* distance = distance_of(*bounds, first, forms.of(bounds->limit));

    if (first != nullptr && moving.size() == 1) declare_last(block, at, bounds->counter);
    Writer out(build_, loop.location);
    const bool is_plain = moving.size() == 1 && bounds->step == 1 && !outlives(bounds->counter) &&
                          bounds->first->op == Op::variable && bounds->first->type->is_integer() &&
                          at > 0 && block[at - 1].variable == bounds->counter &&
                          !has_common_length(first, distance);
    if (is_plain && (bounds->test == Op::less || !bounds->may_wrap())) {
      const Value limit = out.of(bounds->limit) + (bounds->is_inclusive() ? 1 : 0);
      loop.head.front().value = out.of(bounds->first) < limit;
      loop.other.front().value = out.of(bounds->first) + 1;
      bounds->counter->loop_scoped = true;
      return {};
    }

    // An unsigned distance says nothing if the counter starts past its limit.
    const Expr* low = bounds->step > 0 ? first : bounds->limit;
    const bool is_guarded = bounds->may_wrap() && bounds->test != Op::not_equal &&
                            (low == nullptr || !low->is_literal(0));
    const Expr* test = is_guarded ? sole_condition(loop.head) : build_.boolean(true);
    return out.block([&] {
      out.when(test, [&] {
        Value trips = distance != nullptr ? out.of(distance) : distance_now(out, *bounds);
        if (const std::int64_t size = std::abs(bounds->step); size > 1)
          trips = (trips > 0).choose((trips - 1) / size + 1, build_.zero(trips->type));
        if (!trips->is_literal() && trips->op != Op::variable) trips = out.let("trips", trips);
        count_up(out, loop, moving, trips);
        for (const Induction& each : moving) {
          each.variable->loop_scoped = false;
          if (outlives(each.variable))
            out.set(out.of(each.variable), moved(out, each, trips.at_least(0)));
        }
      });
    });
  }

  void count_up(Writer& out, const Stmt& loop, const std::vector<Induction>& moving, Value trips) {
    out.count("iteration", out.of(build_.zero(trips->type)), trips, loop.loop_kind,
              [&](Value done) {
                Block body = loop.body;
                for (const Induction& each : moving) {
                  const Value now = out.let(each.variable->name, moved(out, each, done));
                  build_.rewrite(body, [&](const Expr* node, bool) -> const Expr* {
                    return node->variable == each.variable ? now : node;
                  });
                }
                out.add(std::move(body));
              })
        .may_reorder = loop.may_reorder;
  }

  Builder& build_;
  const Kernel& kernel_;
  Function& flat_;
};

}  // namespace

bool normalise_loops(Builder& build, const Kernel& kernel, Function& flat) {
  LoopNormaliser normaliser(build, kernel, flat);
  normaliser.run(flat.body);
  return normaliser.hides_overruns;
}

}  // namespace clkc::schedule
