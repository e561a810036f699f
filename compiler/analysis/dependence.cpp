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

const Expr* Dependence::distance_between_iterations(const Stmt& loop, Variable* counter,
                                                    const Argument* range) {
  std::optional<Terms::Linear> first;
  std::int64_t low = 0;  // of the bytes that one iteration touches, from the first place
  std::int64_t high = 0;
  for (const Expr* place : places_in(loop.body, range)) {
    const std::optional<Term> address = address_of(place);
    const auto parts = address ? terms.linear_in(*address, counter) : std::nullopt;
    if (!parts || uses_inner_counter(loop, closed_place(place))) return nullptr;
    if (!first) first = parts;
    const std::optional<std::int64_t> offset = (parts->rest - first->rest).constant();
    if (!offset || parts->factor != first->factor || std::abs(*offset) > INT32_MAX) return nullptr;
    low = std::min(low, *offset);
    high = std::max(high, *offset + static_cast<std::int64_t>(place->type->size));
  }
  const Type* type = build_.types.i64();
  if (!first) return build_.literal(type, 1);
  if (const std::optional<std::int64_t> step = first->factor.constant())
    return *step >= high - low || *step <= low - high ? build_.literal(type, 1) : nullptr;
  const auto element = static_cast<std::int64_t>(range->variable->type->element->size);
  const std::optional<Term> elements = first->factor.divided_by(element);
  return elements && high - low <= element ? terms.as_expression(*elements, type) : nullptr;
}

}  // namespace clkc::analysis
