// For `check_pointers`: which range or array each pointer came from, and whether it may have left.
#include <algorithm>

#include "analysis/points_to.hpp"
#include "ir/constants.hpp"

namespace clkc::analysis {

using namespace ir;
using Stray = Target::Stray;

namespace {

/// The query library's own kernels keep their pointers in range by construction.
bool is_users(const Argument& range) {
  return std::ranges::any_of(range.path, [](const Step& step) {
    return step.kind == Step::Kind::argument || step.kind == Step::Kind::global ||
           (step.kind == Step::Kind::member &&
            (!step.from->in_library || step.from->name.starts_with("each_element") ||
             step.from->name.starts_with("checked_iterator")));
  });
}

/// Whether it is an array, or one of the user's structs with one in it.
bool holds_users_array(const Type* type) {
  return is_plain_array(type) || (!type->in_library && !type->is_closure &&
                                  std::ranges::any_of(type->fields, [](const Field& field) {
                                    return !field.is_storage && holds_users_array(field.type);
                                  }));
}

/// Whether the step is checked against a size that is known to be that of the memory itself.
bool is_checked_step(const Expr* step, const Extent& extent) {
  const Expr* check = step->operand(1);
  if (check->op != Op::bounded || check->operand(1)->is_literal()) return false;
  return !check->is_of_view ||
         (extent.range != nullptr && step->operand()->variable == extent.variable &&
          check->operand(1)->variable == extent.range->size);
}

/// Whether it leads from an array to one of its own elements.
bool stays_in_array(const Expr* step) {
  const Expr* position = step->operand(1);
  if (position->op == Op::bounded)
    return position->operand(1)->is_literal() && !position->is_of_view;
  return step->op == Op::index && largest_value(position) < step->operand()->type->count;
}

bool stays_in_object(const Expr* cast) {
  const Type* from = cast->operand()->type->element;
  const Expr* bytes = cast->operand(1);
  return bytes->is_literal() &&
         (from->is_downcast ||
          (bytes->signed_value() >= 0 && bytes->bits + cast->type->element->size <= from->size));
}

}  // namespace

bool binds_reference(const Variable* variable) {
  return variable->is_reference && !variable->temporary;
}

Pointer PointsTo::with_extent(Pointer address, Variable* variable, const Argument* range) {
  // A captured object may have neighbours on the host, which the device does not get.
  const bool is_captured =
      variable->storage == Variable::Storage::captured && !variable->type->is_empty;
  const bool is_checked =
      range != nullptr ? is_users(*range) : is_captured || holds_users_array(variable->type);
  const bool points_to_range = range == nullptr && extent_numbers_.contains(variable) &&
                               extents_[extent_numbers_[variable]].range != nullptr;
  if (tracing_ <= Tracing::addresses || points_to_range ||
      (!is_checked && tracing_ != Tracing::all_extents))
    return address;
  const auto [entry, is_new] = extent_numbers_.try_emplace(variable, extents_.size());
  if (is_new) extents_.push_back({variable, range, is_checked});
  address.targets.front().extent = entry->second;
  if (range != nullptr) address.targets.front().stray = Stray::by_elements;  // it may be empty
  return address;
}

Pointer PointsTo::after_step(Pointer pointer, const Expr* node) const {
  if (tracing_ == Tracing::spaces) return pointer;
  for (Target& target : pointer.targets) {
    if (target.extent == 0) continue;
    if (node->op == Op::member) {
      // How a library's class, such as a small matrix, walks its own insides is its own business.
      const Type* record = node->operand()->type;
      if (target.stray == Stray::no && record->in_library && !is_plain_array(record) &&
          tracing_ != Tracing::all_extents)
        target.extent = 0;
    } else if (node->op == Op::byte_offset) {
      if (target.stray != Stray::no || !stays_in_object(node)) target.stray = Stray::by_bytes;
    } else if (node->op == Op::pointer_add && is_checked_step(node, extents_[target.extent])) {
      target.stray = Stray::no;
    } else if (!stays_in_array(node)) {
      target.stray = std::max(target.stray, Stray::by_elements);
    }
  }
  normalise(pointer);
  return pointer;
}

Pointer PointsTo::as_held_by(Pointer pointer, const Variable* variable) const {
  if (tracing_ == Tracing::spaces || !binds_reference(variable)) return pointer;
  for (Target& target : pointer.targets) target.stray = Stray::no;
  normalise(pointer);
  return pointer;
}

}  // namespace clkc::analysis
