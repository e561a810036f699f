#include "passes/checks/member_positions.hpp"

#include <algorithm>
#include <ranges>

#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/member_arrays.hpp"
#include "passes/checks/allocation_check.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

const Variable* MemberPositions::extent_of(const Expr* member) {
  const Variable*& extent = names_[member->field];
  if (extent == nullptr) extent = member_extent(build_.module, member);
  return extent;
}

const Expr* MemberPositions::sum(const Expr* index, const Expr* steps, std::uint64_t scale) {
  const Type* i64 = build_.types.i64();
  steps = build_.cast(i64, build_.rewrite(steps, true, without_check));
  return build_.binary(Op::add, index,
                       build_.binary(Op::multiply, steps, build_.literal(i64, scale)));
}

/// Whether the object is sure to be there, so that a check against its member is enough.
bool MemberPositions::is_in_range(const Expr* place) const {
  for (; place->is_part(); place = place->operand()) {
    if (place->op == Op::index && place->operand(1)->op != Op::bounded &&
        largest_value(place->operand(1)) >= place->operand()->type->count)
      return false;
  }
  if (place->op != Op::deref) return place->op == Op::variable;
  const auto known = frame_.pointers.find(place->operand());
  return known != frame_.pointers.end() && !known->second.targets.empty() &&
         std::ranges::none_of(known->second.targets, [&](const Target& each) {
           return each.stray != Target::Stray::no || analysis_.is_hosts(each);
         });
}

std::optional<MemberPosition> MemberPositions::position_of_element(const Expr* element) {
  const Expr* whole = member_array_of(element);
  if (whole == nullptr || !is_in_range(whole)) return std::nullopt;
  const Expr* index = build_.zero(build_.types.i64());
  for (const Expr* part = element; part != whole; part = part->operand()) {
    if (part->op == Op::index)
      index = sum(index, part->operand(1), part->type->size / element->type->size);
  }
  return MemberPosition{extent_of(whole), index};
}

std::optional<MemberPosition> MemberPositions::position_of(const Expr* pointer) {
  if (pointer->op == Op::address) return position_of_element(pointer->operand());
  if (pointer->op == Op::pointer_add) {
    std::optional<MemberPosition> position = position_of(pointer->operand());
    if (position) position->index = sum(position->index, pointer->operand(1));
    return position;
  }
  const auto known = followed_.find(pointer->variable);
  if (known == followed_.end()) return std::nullopt;
  auto [position, start] = known->second;
  if (start != nullptr)
    position.index =
        sum(position.index, build_.pointer_difference(pointer, build_.variable(start)));
  return position;
}

void MemberPositions::follow(const Variable* variable, const Expr* pointer, MemberPosition position,
                             Block& out) {
  if (binds_reference(variable) || !is_only_stepped(*frame_.function, variable)) return;
  const auto keep = [&](const Expr* value, const char* suffix) {
    Variable* kept = build_.module.temporary(value->type, variable->name + suffix);
    out.push_back(declare(kept, build_.rewrite(value, true, without_check), {}));
    kept_.push_back(kept);
    return kept;
  };
  if (!position.index->is_literal()) position.index = build_.variable(keep(position.index, "_at"));
  const bool is_fixed = Usage(frame_.function->body).is_fixed(variable);
  followed_[variable] = {position, is_fixed ? nullptr : keep(pointer, "_start")};
}

void MemberPositions::drop_unused(Block& body) const {
  for (const Variable* kept : kept_ | std::views::reverse) {
    if (mentions(body, kept)) continue;
    for_each_block(body, [&](Block& block) {
      std::erase_if(block, [&](const Stmt& each) { return each.variable == kept; });
    });
  }
}

const Expr* MemberPositions::checked(const Expr* pointer, MemberPosition base, Location location) {
  const Type* u64 = build_.types.u64();
  const Expr* count = build_.literal(u64, base.member->type->size / pointer->type->element->size);
  const bool has_step = pointer->op == Op::pointer_add;
  const Expr* step = has_step ? build_.cast(u64, pointer->operand(1)) : build_.zero(u64);
  if (base.index->is_literal() && step->is_literal() && base.index->bits + step->bits < count->bits)
    return pointer;
  return build_.pointer_add(has_step ? pointer->operand() : pointer,
                            build_.bounded(step, count, location, base.index));
}

}  // namespace clkc::passes
