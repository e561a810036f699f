#include "analysis/symbolic_bounds.hpp"

#include <algorithm>
#include <functional>

#include "ir/constants.hpp"

namespace clkc::analysis {

using namespace ir;
namespace bounds = clk::detail::bounds;

Span SymbolicBounds::leaf(Bound bound) {
  const auto [entry, is_new] = numbers_.try_emplace(bound, nodes_.size());
  if (!is_new) return {entry->second};
  bool is_uniform = bound.kind == Bound::Kind::between ? bound.low == bound.high
                                                       : bound.kind != Bound::Kind::contents;
  if (bound.kind == Bound::Kind::operation) {
    const bool is_arithmetic = bound.name == "add" || bound.name == "subtract" ||
                               bound.name == "multiply" || bound.name == "divide";
    is_uniform = is_uniform_[bound.first] &&
                 (bound.name == "fit" || (is_arithmetic && is_uniform_[bound.second]));
  }
  is_uniform_.push_back(is_uniform);
  nodes_.push_back(std::move(bound));
  return {entry->second};
}

Span SymbolicBounds::constant(Interval interval) {
  return leaf({.low = interval.low, .high = interval.high});
}

Span SymbolicBounds::of_type(const Type* type) {
  const bounds::number high =
      type->is_bool() ? 1 : low_mask(type->bits() - (type->is_signed ? 1 : 0));
  return {constant({type->is_signed ? -high - 1 : 0, high}).node, !type->is_signed,
          type->is_bool()};
}

std::optional<SymbolicBounds::Interval> SymbolicBounds::constant_value(Span span) const {
  const Bound& bound = nodes_[span.node];
  return bound.kind == Bound::Kind::between ? std::optional(Interval{bound.low, bound.high})
                                            : std::nullopt;
}

Span SymbolicBounds::apply(const std::string& name, Span first, Span second) {
  static const std::map<std::string, Interval (*)(Interval, Interval)> functions = {
      {"add", bounds::add},
      {"subtract", bounds::subtract},
      {"multiply", bounds::multiply},
      {"divide", bounds::divide},
      {"remainder", bounds::remainder},
      {"shift_left", bounds::shift_left},
      {"bit_and", bounds::bit_and},
      {"shift_right", bounds::shift_right},
      {"bit_or", bounds::bit_or},
      {"either", bounds::either},
      {"fit", bounds::fit},
      {"unless_within", bounds::unless_within},
      {"assuming", bounds::assuming},
      {"at_most", bounds::at_most},
      {"at_least", bounds::at_least},
      {"below", bounds::below},
      {"above", bounds::above},
      {"equal_to", bounds::equal_to},
      {"other_than", bounds::other_than},
      {"counting", bounds::counting},
      {"multiples", bounds::multiples}};
  const std::optional<Interval> a = constant_value(first);
  const std::optional<Interval> b = constant_value(second);
  const Span result = name == "either" && first.node == second.node ? first
                      : a && b ? constant(functions.at(name)(*a, *b))
                               : leaf({.kind = Bound::Kind::operation,
                                       .name = name,
                                       .first = first.node,
                                       .second = second.node});
  return {result.node, first.low_known && second.low_known, first.high_known && second.high_known};
}

Span SymbolicBounds::refine(Span value, Op comparison, Span limit) {
  static const std::map<Op, std::string> names = {
      {Op::less, "below"},    {Op::less_equal, "at_most"},     {Op::equal, "equal_to"},
      {Op::greater, "above"}, {Op::greater_equal, "at_least"}, {Op::not_equal, "other_than"}};
  const bool caps =
      comparison == Op::less || comparison == Op::less_equal || comparison == Op::equal;
  const bool floors =
      comparison == Op::greater || comparison == Op::greater_equal || comparison == Op::equal;
  return {apply(names.at(comparison), value, limit).node,
          value.low_known || (floors && limit.low_known),
          value.high_known || (caps && limit.high_known), value.base, value.polynomial};
}

Span SymbolicBounds::fit(Span value, const Type* type) {
  const Span limits = of_type(type);
  if (type->size < 4) value.polynomial = 0;
  const Bound& bound = nodes_[value.node];
  if (bound.name == "fit" && bound.second == limits.node) return value;
  value.node = apply("fit", value, limits).node;
  const bool says_more = value.node != limits.node;
  value.low_known = (says_more && value.low_known) || limits.low_known;
  value.high_known = (says_more && value.high_known) || limits.high_known;
  return value;
}

std::optional<Span> SymbolicBounds::captured(const Kernel& kernel, const Variable* variable,
                                             std::uint64_t offset, const Type* type) {
  for (std::size_t i = 0; i < kernel.arguments.size(); ++i) {
    const Argument& argument = kernel.arguments[i];
    if (argument.size == variable) return leaf({.kind = Bound::Kind::range_size, .first = i});
    if (argument.variable == variable && argument.kind != Argument::Kind::range)
      return leaf({.kind = Bound::Kind::argument, .first = i, .low = offset, .type = type});
  }
  return std::nullopt;
}

std::vector<Bound> SymbolicBounds::extract(const std::vector<std::size_t*>& needed) const {
  std::vector<Bound> extracted;
  std::map<std::size_t, std::size_t> kept;
  const std::function<std::size_t(std::size_t)> keep = [&](std::size_t node) {
    if (const auto known = kept.find(node); known != kept.end()) return known->second;
    Bound bound = nodes_[node];
    if (bound.kind == Bound::Kind::operation) {
      bound.first = keep(bound.first);
      bound.second = keep(bound.second);
    }
    extracted.push_back(std::move(bound));
    return kept[node] = extracted.size() - 1;
  };
  for (std::size_t* node : needed) *node = keep(*node);
  return extracted;
}

BoundsProof SymbolicBounds::proof(const std::vector<BoundsCheck>& checks) const {
  BoundsProof proof;
  for (const BoundsCheck& check : checks) {
    if (std::ranges::count(proof.checks, check) == 0) proof.checks.push_back(check);
  }
  std::vector<std::size_t*> needed;
  for (BoundsCheck& check : proof.checks) needed.insert(needed.end(), {&check.index, &check.size});
  proof.nodes = extract(needed);
  return proof;
}

}  // namespace clkc::analysis
