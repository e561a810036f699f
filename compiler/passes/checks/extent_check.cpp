#include "passes/checks/extent_check.hpp"

#include <ranges>

namespace clkc::passes {

using namespace ir;

namespace {

const Type* element_of(const Type* array) {
  return (array->is_array() ? array : array->fields.front().type)->element;
}

/// A variable as elements: of type `wanted` if it is an array of those, at any depth.
Elements as_range(Builder& build, Elements extent, const Type* wanted) {
  if (extent.count != nullptr) return extent;
  const Type* whole = extent.first->type->element;
  const Expr* first = build.deref(extent.first);
  while (first->type != wanted && is_plain_array(first->type) &&
         element_of(first->type)->size > 0) {
    if (first->type->is_record()) first = build.member(first, &first->type->fields.front());
    first = build.index(first, build.zero(build.types.i32()));
  }
  const std::uint64_t count = first->type->size > 0 ? whole->size / first->type->size : 0;
  return {build.address(first), build.literal(build.types.u64(), count)};
}

/// The element that holds the object's last byte, or its first if that comes before the range.
const Expr* element_at(Builder& build, const Expr* bytes, std::uint64_t object_size,
                       std::uint64_t element_size) {
  const auto number = [&](std::uint64_t value) { return build.literal(bytes->type, value); };
  const Expr* nearest = build.select(build.binary(Op::less, bytes, number(0)),
                                     build.binary(Op::subtract, bytes, number(element_size - 1)),
                                     build.binary(Op::add, bytes, number(object_size - 1)));
  return build.binary(Op::divide, nearest, number(element_size));
}

/// C defines the difference of two pointers only within one object, so this takes their addresses.
const Expr* bytes_apart(Builder& build, const Expr* pointer, const Expr* first) {
  const Type* u64 = build.types.u64();
  return build.cast(build.types.i64(),
                    build.binary(Op::subtract, build.cast(u64, pointer), build.cast(u64, first)));
}

/// Checks against the extent that holds the pointer. If none does, the error names one close by.
const Expr* check_of_any(Builder& build, const Expr* pointer, const std::vector<Elements>& ranges,
                         Location location) {
  constexpr std::uint64_t close = 16;
  const Type* u64 = build.types.u64();
  const Expr* origin = nullptr;
  const Expr* size = nullptr;
  for (const std::uint64_t margin : {close, std::uint64_t{0}}) {
    for (const auto [first, count] : ranges | std::views::reverse) {
      const Expr* element = element_at(build, bytes_apart(build, pointer, first),
                                       pointer->type->element->size, first->type->element->size);
      const Expr* holds = build.binary(
          Op::less, build.binary(Op::add, build.cast(u64, element), build.literal(u64, margin)),
          build.binary(Op::add, count, build.literal(u64, 2 * margin)));
      origin = origin != nullptr ? build.select(holds, element, origin) : element;
      size = size != nullptr ? build.select(holds, count, size) : count;
    }
  }
  return build.bounded(build.zero(u64), size, location, origin);
}

}  // namespace

const Expr* checked_pointer(Builder& build, const Expr* pointer,
                            const std::vector<Elements>& extents, bool is_whole_step,
                            Location location) {
  const Type* object = pointer->type->element;
  std::vector<Elements> ranges;
  ranges.reserve(extents.size());
  for (const Elements& extent : extents) ranges.push_back(as_range(build, extent, object));
  if (ranges.size() > 1)
    return build.pointer_add(pointer, check_of_any(build, pointer, ranges, location));

  const auto [first, count] = ranges.front();
  const Type* u64 = build.types.u64();
  if (is_whole_step && first->type->element == object) {
    const bool has_index = pointer->op == Op::pointer_add;
    const Expr* base = has_index ? pointer->operand() : pointer;
    const Expr* index = has_index ? build.cast(u64, pointer->operand(1)) : build.zero(u64);
    return build.pointer_add(
        base, build.bounded(index, count, location, build.pointer_difference(base, first)));
  }
  const Type* byte_pointer = build.types.pointer(build.types.u8());
  const Expr* bytes =
      build.pointer_difference(build.cast(byte_pointer, pointer), build.cast(byte_pointer, first));
  return build.pointer_add(
      pointer, build.bounded(build.zero(u64), count, location,
                             element_at(build, bytes, object->size, first->type->element->size)));
}

}  // namespace clkc::passes
