// What the prover knows of values that are loaded from a range.
#include <algorithm>

#include "analysis/prover.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

/// Whether it is that integer, or has nothing in it but such integers.
bool consists_of(const Type* whole, const Type* integer) {
  if (whole->is_array()) return consists_of(whole->element, integer);
  if (!whole->is_record()) return whole == integer;
  std::uint64_t bytes = 0;
  for (const Field& field : whole->fields) {
    if (field.offset != bytes || !consists_of(field.type, integer)) return false;
    bytes += field.type->size;
  }
  return bytes == whole->size;
}

}  // namespace

std::optional<Span> Prover::loaded(const Type* type, Span pointer) {
  const auto range = std::ranges::find(kernel_.arguments, pointer.base, &Argument::variable);
  if (pointer.base == nullptr || range == kernel_.arguments.end() ||
      range->kind != Argument::Kind::range || range->written || !range->read)
    return std::nullopt;
  const Type* element = range->variable->type->element;
  if (type != element && !(type->is_integer() && consists_of(element, type))) return std::nullopt;
  return part_of_elements({.kind = Bound::Kind::contents,
                           .first = static_cast<std::size_t>(range - kernel_.arguments.begin()),
                           .second = type->size,
                           .high = 1},
                          type);
}

/// An array is a record with one member, which stands for each of its elements.
Span Prover::part_of_elements(Bound place, const Type* type) {
  constexpr std::size_t most_fields = 64;
  if (type->is_integer()) {
    const std::uint64_t alignment = kernel_.arguments[place.first].variable->type->element->align;
    place.type = type;
    return place.low % type->size == 0 && alignment >= type->size ? bounds_.leaf(place)
                                                                  : unknown(type);
  }
  std::vector<Span> members;
  if (type->is_array() && (type->element->is_integer() || type->element->is_array())) {
    place.high *= type->count;
    members.push_back(part_of_elements(place, type->element));
  } else if (type->is_record() && !type->is_union && !has_overlaid_data(type) &&
             type->fields.size() <= most_fields) {
    for (const Field& field : type->fields) {
      Bound member = place;
      member.low += field.offset;
      members.push_back(part_of_elements(member, field.type));
    }
  }
  Span whole = unknown(type);
  if (members.empty()) return whole;
  records_.push_back(std::move(members));
  whole.record = records_.size();
  return whole;
}

}  // namespace clkc::analysis
