#include "analysis/dependence.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

const Expr* Dependence::closed_place(const Expr* place) {
  if (!place->is_part() && (place->op != Op::deref || !is_global_access(place))) return nullptr;
  std::vector<const Expr*> operands = place->operands;
  for (std::size_t i = 0; i < operands.size(); ++i) {
    operands[i] = i == 0 && place->is_part() ? closed_place(operands[i]) : forms_.of(operands[i]);
    if (operands[i] == nullptr) return nullptr;
  }
  return build_.with_operands(place, std::move(operands));
}

std::optional<Term> Dependence::address_of(const Expr* place) {
  const Expr* closed = closed_place(place);
  if (closed == nullptr) return std::nullopt;
  return terms.of(build_.address(closed));
}

bool Dependence::is_same_place(const Expr* first, const Expr* second) {
  const std::optional<Term> address =
      first->type == second->type ? address_of(first) : std::nullopt;
  return address && address == address_of(second);
}

std::vector<const Expr*> Dependence::places_in(const Block& block, const Argument* range) const {
  std::vector<const Expr*> places;
  const auto may_lead_there = [&](const Expr* pointer) {
    const Argument* own = forms_.range_of(pointer);
    return pointer->type->space == Space::global && (own == nullptr || own == range);
  };
  for_each_statement(block, [&](const Stmt& each) {
    for_each_access(each, [&](const Expr* place, Access) {
      const Expr* root = root_of(place);
      if (root->op == Op::deref && may_lead_there(root->operand())) places.push_back(place);
    });
  });
  // A built-in may reach anything behind its pointers, and the call has no address.
  for_each_node(block, [&](const Expr* node) {
    if ((node->op == Op::builtin || node->op == Op::call) &&
        std::ranges::any_of(node->operands, may_lead_there))
      places.push_back(node);
  });
  return places;
}

bool Dependence::uses_inner_counter(const Stmt& loop, const Expr* value) const {
  return any_statement(loop.body, [&](const Stmt& each) {
    return each.variable != nullptr && mentions(value, each.variable);
  });
}

bool Dependence::stays_at(const Stmt& loop, Variable* counter, const Expr* place) {
  const Expr* closed = closed_place(place);
  const Argument* range = closed != nullptr ? forms_.range_of(root_of(closed)->operand()) : nullptr;
  return range != nullptr && !mentions(closed, counter) && !uses_inner_counter(loop, closed) &&
         std::ranges::all_of(places_in(loop.body, range),
                             [&](const Expr* other) { return is_same_place(other, place); });
}

std::optional<Stretch> Dependence::stretch_in(const Block& block, const Argument* range,
                                              const std::vector<ShortCounter>& counters) {
  std::optional<Term> first;
  std::int64_t low = INT64_MAX;  // of the bytes, from the first place
  std::int64_t high = INT64_MIN;
  for (const Expr* place : places_in(block, range)) {
    std::optional<Term> address = address_of(place);
    if (!address) return std::nullopt;
    std::int64_t below = 0;
    auto above = static_cast<std::int64_t>(place->type->size);
    for (const auto& [counter, least, most] : counters) {
      const std::optional<Terms::Linear> parts = terms.linear_in(*address, counter);
      const std::optional<std::int64_t> step = parts ? parts->factor.constant() : std::nullopt;
      if (!parts || !step || std::abs(*step) > INT32_MAX) return std::nullopt;
      below += std::min(*step * least, *step * most);
      above += std::max(*step * least, *step * most);
      address = parts->rest;
    }
    if (!first) first = address;
    const std::optional<std::int64_t> offset = (*address - *first).constant();
    if (!offset || std::abs(*offset) > INT32_MAX) return std::nullopt;
    low = std::min(low, *offset + below);
    high = std::max(high, *offset + above);
  }
  return first ? Stretch{*first + constant_term(low), high - low} : Stretch();
}

const Expr* Dependence::distance_between_iterations(const Stmt& loop, Variable* counter,
                                                    const Argument* range) {
  const std::optional<Stretch> own = stretch_in(loop.body, range);
  const auto parts = own ? terms.linear_in(own->start, counter) : std::nullopt;
  if (!own || !parts || std::ranges::any_of(places_in(loop.body, range), [&](const Expr* place) {
        return uses_inner_counter(loop, closed_place(place));
      }))
    return nullptr;
  const Type* type = build_.types.i64();
  if (const std::optional<std::int64_t> step = parts->factor.constant())
    return *step >= own->bytes || *step <= -own->bytes ? build_.literal(type, 1) : nullptr;
  const auto element = static_cast<std::int64_t>(range->variable->type->element->size);
  const std::optional<Term> elements = parts->factor.divided_by(element);
  return elements && own->bytes <= element ? terms.as_expression(*elements, type) : nullptr;
}

}  // namespace clkc::analysis
