#include "ir/types.hpp"

#include <algorithm>
#include <utility>

namespace clkc::ir {

const char* space_name(Space space) {
  switch (space) {
    case Space::private_:
      return "private";
    case Space::global:
      return "global";
    case Space::constant:
      return "constant";
    case Space::local:
      return "local";
    case Space::unknown:
      break;
  }
  return "unknown";
}

bool preserves_value(const Type* from, const Type* to) {
  if (from == to) return true;
  if (!to->is_integer()) return false;
  if (from->is_bool()) return true;
  return from->is_integer() && from->size < to->size && (to->is_signed || !from->is_signed);
}

bool has_overlaid_data(const Type* type, bool at_any_depth) {
  if (type->is_array()) return at_any_depth && has_overlaid_data(type->element, true);
  return std::ranges::any_of(type->fields, [&](const Field& field) {
    return field.is_storage || (at_any_depth && has_overlaid_data(field.type, true));
  });
}

bool is_plain_array(const Type* type) {
  return type->is_array() || (type->in_library && !type->is_union && type->fields.size() == 1 &&
                              type->fields.front().type->is_array());
}

std::size_t field_position(const Type* record, const Field* field) {
  const auto first = std::ranges::lower_bound(record->fields, field->offset, {}, &Field::offset);
  const auto found = std::find_if(first, record->fields.end(),
                                  [&](const Field& other) { return &other == field; });
  return found - record->fields.begin();
}

const Type* Types::pointer(const Type* pointee, Space space) {
  Type* type = intern(Type::Kind::pointer, 8, false, pointee, space);
  type->holds_pointers = true;
  return type;
}

const Type* Types::array(const Type* element, std::uint64_t count) {
  Type* type = intern(Type::Kind::array, element->size * count, false, element);
  type->count = count;
  type->align = element->align;
  type->holds_pointers = element->holds_pointers;
  fresh_arrays_.push_back(type);
  return type;
}

const Type* Types::launch_index() {
  if (launch_index_ == nullptr) {
    Type& index = types_.emplace_back(*u32());
    index.name = "CLK_INDEX";
    index.is_in_prelude = true;
    launch_index_ = &index;
  }
  return launch_index_;
}

Type* Types::new_record(std::string name, std::uint64_t size, std::uint64_t align) {
  Type& type = types_.emplace_back();
  type.kind = Type::Kind::record;
  type.name = std::move(name);
  type.size = size;
  type.align = align;
  return &type;
}

void Types::refresh_arrays() {
  for (Type* array : std::exchange(fresh_arrays_, {})) {
    array->holds_pointers = array->element->holds_pointers;
  }
}

Type* Types::intern(Type::Kind kind, std::uint64_t size, bool is_signed, const Type* element,
                    Space space) {
  Type*& type = interned_[{kind, size, is_signed, element, space}];
  if (type == nullptr) {
    type = &types_.emplace_back();
    type->kind = kind;
    type->size = size;
    type->align = std::max<std::uint64_t>(size, 1);
    type->is_signed = is_signed;
    type->element = element;
    type->space = space;
  }
  return type;
}

}  // namespace clkc::ir
