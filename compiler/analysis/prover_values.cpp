// The prover's intervals for expressions, and its verdict on each check.
#include <algorithm>

#include "analysis/prover.hpp"
#include "analysis/reductions.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

/// What is under the casts that keep its value.
const Expr* widened(const Expr* node) {
  while (node->op == Op::cast && preserves_value(node->operand()->type, node->type))
    node = node->operand();
  return node;
}

}  // namespace

bool is_whole_number(const Type* type) { return type->is_integer() || type->is_bool(); }

Span Prover::below(Span limit) { return bounds_.refine(bounds_.of_type(&u64_), Op::less, limit); }

Span Prover::unknown(const Type* type) {
  return bounds_.of_type(is_whole_number(type) ? type : &u64_);
}

std::optional<Prover::Origin> Prover::origin_of(const Expr* place) const {
  if (!is_constant_path(place)) return std::nullopt;
  const Variable* root = root_of(place)->variable;
  const auto copy = activation_->copies.find(root);
  Origin origin = copy != activation_->copies.end() ? copy->second : Origin{root, 0};
  if (origin.variable->is_automatic() || origin.variable->may_change) return std::nullopt;
  origin.offset += offset_in_root(place);
  return origin;
}

std::optional<Span> Prover::captured(const Expr* place) {
  const std::optional<Origin> origin = origin_of(place);
  const std::optional<Span> value =
      origin ? bounds_.captured(kernel_, origin->variable, origin->offset, place->type)
             : std::nullopt;
  if (!value) return value;
  Span named = *value;
  named.polynomial = polynomials_.symbol(named);
  return named;
}

/// Of an element of a constant array, such as a stencil's offsets. Larger numbers are more often
/// starts of rows, of which the least and the greatest say too little for a launch's proof.
std::optional<Span> Prover::small_constants(const Expr* place) {
  constexpr std::int64_t largest = 32;
  constexpr std::uint64_t most_bytes = 1024;
  const Variable* array = place->is_part() ? root_of(place)->variable : nullptr;
  if (array == nullptr || array->type->size > most_bytes) return std::nullopt;
  const auto local = fixed_aggregates_.find(array);
  const Expr* elements = local != fixed_aggregates_.end() ? local->second : array->initializer;
  if (elements == nullptr || array->may_change) return std::nullopt;
  // An initialiser may leave out its last zeros.
  SymbolicBounds::Interval values{0, 0};
  const bool is_other = any_node(elements, [&](const Expr* node) {
    if (node->op == Op::aggregate || node->op == Op::zero) return node->type->is_union;
    values =
        clk::detail::bounds::either(values, clk::detail::bounds::exactly(node->signed_value()));
    return !node->is_literal() || node->type != place->type;
  });
  if (is_other || !values.within({place->type->is_signed ? -largest : 0, largest}))
    return std::nullopt;
  return bounds_.constant(values);
}

Span Prover::launch_query(const Expr* node) {
  const std::string& name = node->builtin->name;
  if (!kernel_.grouped || node->operands.size() != 1 || !node->operand()->is_literal() ||
      node->operand()->bits >= static_cast<std::uint64_t>(kernel_.rank)) {
    return unknown(node->type);
  }
  const std::int64_t dimension = kernel_.rank - 1 - node->operand()->signed_value();
  const Span all = bounds_.leaf({.kind = Bound::Kind::extent, .low = dimension});
  const Span group = bounds_.leaf({.kind = Bound::Kind::group_extent, .low = dimension});
  if (name == "get_global_size" || name == "get_global_id")
    return name == "get_global_id" ? below(all) : all;
  if (name == "get_local_size" || name == "get_local_id")
    return name == "get_local_id" ? below(group) : group;
  const Span groups = bounds_.apply("divide", all, group);
  return name == "get_num_groups" ? groups
         : name == "get_group_id" ? below(groups)
                                  : unknown(node->type);
}

Span Prover::exact(const Expr* node, const State& state) {
  const Span value = evaluate(node, state);
  return is_whole_number(node->type) ? bounds_.fit(value, node->type) : value;
}

/// `low + (high - low) / 2`, whose two uses of `low` plain intervals would take to be unrelated.
std::optional<Span> Prover::midpoint(const Expr* sum, const State& state) {
  const Expr* low = sum->operand(0);
  const Expr* half = sum->operand(1);
  const bool halves = (half->op == Op::divide && half->operand(1)->is_literal(2)) ||
                      (half->op == Op::shift_right && half->operand(1)->is_literal(1));
  if (sum->op != Op::add || !halves || half->operand()->op != Op::subtract ||
      !same(half->operand()->operand(1), low))
    return std::nullopt;
  const Expr* high = half->operand()->operand(0);
  if (std::ranges::none_of(state.orderings, [&](const Expr* ordering) {
        return same(ordering->operand(0), low) && same(ordering->operand(1), high);
      }))
    return std::nullopt;
  const Span lows = exact(low, state);
  const Span highs = exact(high, state);
  const Span distance =
      bounds_.apply("at_least", bounds_.apply("subtract", highs, lows), bounds_.constant({0, 0}));
  const Span mean =
      bounds_.apply("shift_right", bounds_.apply("add", lows, highs), bounds_.constant({1, 1}));
  const bool is_known = mean.low_known && mean.high_known;
  return Span{
      bounds_
          .apply("add", mean, bounds_.apply("unless_within", distance, bounds_.of_type(sum->type)))
          .node,
      is_known, is_known};
}

/// `i - i / n * n` is `i % n`, also where the quotient has a name. Else null.
const Expr* Prover::as_remainder(const Expr* difference, const State& state) {
  const Expr* product = difference->operand(1);
  if (difference->op != Op::subtract || product->op != Op::multiply) return nullptr;
  for (const std::size_t side : {0, 1}) {
    const Expr* quotient = product->operand(side);
    const auto named = std::ranges::find(state.formulas, quotient->variable, &Formula::variable);
    if (named != state.formulas.end()) quotient = named->value;
    if (quotient->op == Op::divide && same(quotient->operand(0), difference->operand(0)) &&
        same(quotient->operand(1), product->operand(1 - side)) && is_stable(quotient))
      return build_.binary(Op::remainder, quotient->operand(0), quotient->operand(1));
  }
  return nullptr;
}

Span Prover::arithmetic(const Expr* node, const State& state) {
  if (const Expr* remainder = as_remainder(node, state)) return evaluate(remainder, state);
  if (const std::optional<Span> middle = midpoint(node, state)) return *middle;
  if (node->op == Op::add || node->op == Op::subtract || node->op == Op::multiply) {
    const Span left = evaluate(node->operand(0), state);
    const Span right = evaluate(node->operand(1), state);
    Span result = bounds_.apply(node->op == Op::add        ? "add"
                                : node->op == Op::multiply ? "multiply"
                                                           : "subtract",
                                left, right);
    result.low_known = result.high_known = result.low_known && result.high_known;
    result.polynomial =
        node->op == Op::multiply
            ? polynomials_.product(left.polynomial, right.polynomial)
            : polynomials_.sum(left.polynomial, right.polynomial, node->op == Op::add ? 1 : -1);
    return result;
  }
  const Span left = exact(node->operand(0), state);
  const Span right = exact(node->operand(1), state);
  const bool right_known = right.low_known && right.high_known;
  switch (node->op) {
    case Op::remainder:
      return {bounds_.apply("remainder", left, right).node, left.low_known && right_known,
              right_known};
    case Op::bit_and: {
      const bool known = right_known || (left.low_known && left.high_known);
      return {bounds_.apply("bit_and", left, right).node, known, known};
    }
    case Op::shift_right: {
      const bool leaves_few =
          node->operand(1)->is_literal() && node->type->bits() - node->operand(1)->bits <= 16;
      Span result = bounds_.apply("shift_right", left, right);
      result.high_known |= leaves_few;
      return result;
    }
    default:
      return bounds_.apply(node->op == Op::divide       ? "divide"
                           : node->op == Op::shift_left ? "shift_left"
                                                        : "bit_or",
                           left, right);
  }
}

Span Prover::check(const Expr* node, const State& state) {
  const bool has_origin = node->operands.size() > 2;
  const Expr* given = node->operand(0);
  Span position = given->op == Op::cast ? evaluate(given, state) : within_guards(given, state);
  if (!has_origin) position = bounds_.fit(position, given->type);
  if (is_guessing_) return position;
  Span index = position;
  if (has_origin) {
    index = bounds_.apply("add", position, exact(node->operand(2), state));
    index.low_known = index.high_known = index.low_known && index.high_known;
    index = bounds_.fit(index, &u64_);
  }
  const Span size = exact(node->operand(1), state);
  const auto fixed_index = bounds_.constant_value(index);
  const auto fixed_size = bounds_.constant_value(size);
  Verdict verdict = index.low_known && index.high_known && size.high_known ? Verdict::provable
                                                                           : Verdict::unprovable;
  if (fixed_index && fixed_size) {
    verdict = clk::detail::bounds::is_index(*fixed_index, *fixed_size) ? Verdict::always_holds
                                                                       : Verdict::unprovable;
  }
  const auto repeats_guard = [&](const Expr* ordering) {
    return ordering->op == Op::less && !ordering->operand()->type->is_signed &&
           same(widened(ordering->operand(0)), widened(node->operand(0))) &&
           same(widened(ordering->operand(1)), widened(node->operand(1)));
  };
  if (!has_origin && std::ranges::any_of(state.orderings, repeats_guard))
    verdict = Verdict::always_holds;
  findings_.note(node, verdict);
  if (verdict == Verdict::provable) obligations_.emplace_back(node, index.node, size.node);
  const bool has_passed = verdict == Verdict::unprovable && !has_origin && !runs_on();
  return has_passed ? bounds_.refine(position, Op::less, size) : position;
}

/// Also judges the checks inside.
Span Prover::evaluate(const Expr* node, const State& state) {
  --budget_;
  const Span value = compute(node, state);
  const auto fact = std::find_if(state.facts.rbegin(), state.facts.rend(),
                                 [&](const auto& each) { return same(each.first, node); });
  return fact != state.facts.rend() ? fact->second : value;
}

Span Prover::compute(const Expr* node, const State& state) {
  const bool is_whole = is_whole_number(node->type);
  if (node->op == Op::bounded) return check(node, state);
  // Guards say nothing about what is loaded, as in `min(x[i], last)`.
  if (const std::optional<Op> kept =
          node->type->is_integer() && !is_stable(node) ? extreme_of(node) : std::nullopt) {
    const Span first = exact(node->operand()->operand(0), state);
    const Span second = exact(node->operand()->operand(1), state);
    for (const Expr* arm : {node->operand(1), node->operand(2)}) evaluate(arm, state);
    const Op order = *kept == Op::less ? Op::less_equal : Op::greater_equal;
    return either(bounds_.refine(first, order, second), bounds_.refine(second, order, first),
                  node->type);
  }
  if (node->is_conditional()) {
    evaluate(node->operand(0), state);
    const Span first =
        exact(node->operand(1), assuming(node->operand(0), node->op != Op::logical_or, state));
    if (node->op != Op::select) return unknown(node->type);
    return either(first, exact(node->operand(2), assuming(node->operand(0), false, state)),
                  node->type);
  }
  if (const std::optional<Span> pointer = compute_pointer(node, state)) return *pointer;
  if (is_whole && node->is_binary() && node->op < Op::equal) return arithmetic(node, state);
  if (is_whole && node->op == Op::cast && is_whole_number(node->operand()->type)) {
    const bool widens = node->type->size > node->operand()->type->size;
    Span value = within_guards(node->operand(), state);
    if (widens) value = bounds_.fit(value, node->operand()->type);
    value.high_known &= value.low_known;  // a negative number may become a huge one
    if (node->type->size < 4) value.polynomial = 0;
    return value;
  }
  std::vector<Span> operands;
  operands.reserve(node->operands.size());
  for (const Expr* operand : node->operands) operands.push_back(evaluate(operand, state));
  const bool may_be_known = is_whole || node->type->holds_pointers;
  if (node->op == Op::call && budget_ > 0 && (may_be_known || node->callee->effects.may_fail))
    return call(*node->callee, operands, node->operands);
  if (node->op == Op::aggregate) return record_of(node, std::move(operands));
  if (node->op == Op::member && operands[0].record != 0)
    return records_[operands[0].record - 1][field_position(node->operand()->type, node->field)];
  if (node->op == Op::index && operands[0].record != 0) return records_[operands[0].record - 1][0];
  if (node->op == Op::deref && reads_contents_) {
    if (const std::optional<Span> value = loaded(node->type, operands[0])) return *value;
  }
  if (const auto known = state.variables.find(node->variable); known != state.variables.end())
    return is_whole ? narrowed(node->variable, known->second, state) : known->second;
  if (!is_whole) return unknown(node->type);
  if (node->is_literal()) {
    if (node->type->is_signed || node->signed_value() >= 0) return number(node->signed_value());
    return bounds_.constant(clk::detail::bounds::exactly(node->bits));
  }
  if (node->op == Op::negate) {
    Span negated = bounds_.apply("multiply", operands[0], bounds_.constant({-1, -1}));
    negated.polynomial = polynomials_.product(operands[0].polynomial, polynomials_.constant(-1));
    return negated;
  }
  if (node->op == Op::builtin) return launch_query(node);
  if (const std::optional<Span> constants = small_constants(node)) return *constants;
  return captured(node).value_or(unknown(node->type));
}

}  // namespace clkc::analysis
