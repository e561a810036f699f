#include "analysis/memory_model.hpp"

#include <algorithm>

#include "analysis/usage.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

/// Calls `visit` with each array around `offset`, outermost first, and the offset into it.
/// Unions are left alone, since their members disagree.
template <class Visit>
void for_each_array_at(const Type* type, std::int64_t offset, const Visit& visit) {
  while (type != nullptr && !type->is_union) {
    if (type->is_array() && type->element->size > 0) {
      visit(type, offset);
      offset %= static_cast<std::int64_t>(type->element->size);
      type = type->element;
      continue;
    }
    const auto inside =
        std::ranges::find_if(type->fields.rbegin(), type->fields.rend(), [&](const Field& field) {
          return !field.is_storage && !field.type->is_empty &&
                 static_cast<std::int64_t>(field.offset) <= offset &&
                 offset < static_cast<std::int64_t>(field.offset + field.type->size);
        });
    if (inside == type->fields.rend()) return;
    offset -= static_cast<std::int64_t>(inside->offset);
    type = inside->type;
  }
}

/// Bytes keep their own offsets, since other objects may be built in them.
std::int64_t canonical(const Type* type, std::int64_t offset) {
  if (offset < 0 || offset >= static_cast<std::int64_t>(type->size)) return Target::anywhere;
  std::int64_t result = offset;
  for_each_array_at(type, offset, [&](const Type* array, std::int64_t within) {
    const auto stride = static_cast<std::int64_t>(array->element->size);
    if (stride > 1) result -= within / stride * stride;
  });
  return result;
}

}  // namespace

void normalise(Pointer& pointer) {
  std::ranges::sort(pointer.targets);
  pointer.targets.erase(std::ranges::unique(pointer.targets).begin(), pointer.targets.end());
}

bool unite(Pointer& into, const Pointer& value) {
  const bool grows =
      (value.spaces & ~into.spaces) != 0 || !std::ranges::includes(into.targets, value.targets);
  if (!grows) return false;
  std::vector<Target> both;
  std::ranges::set_union(into.targets, value.targets, std::back_inserter(both));
  into.targets = std::move(both);
  into.spaces |= value.spaces;
  return true;
}

std::size_t Memory::add(Object object) {
  objects_.push_back(std::move(object));
  return objects_.size() - 1;
}

Pointer Memory::address_of(std::size_t number) const {
  return {{{number, 0}}, objects_[number].space};
}

Pointer Memory::moved(const Pointer& pointer, std::int64_t bytes) const {
  Pointer result = pointer;
  for (Target& target : result.targets) {
    const Type* type = objects_[target.object].type;
    if (type == nullptr || target.offset == Target::anywhere || bytes == 0) continue;
    target.offset = bytes == Target::anywhere ? bytes : canonical(type, target.offset + bytes);
  }
  normalise(result);
  return result;
}

Pointer Memory::stepped(const Pointer& pointer, std::uint64_t size) const {
  Pointer result = pointer;
  for (Target& target : result.targets) {
    const Type* type = objects_[target.object].type;
    if (type == nullptr || target.offset == Target::anywhere) continue;
    bool stays = false;
    for_each_array_at(type, target.offset, [&](const Type* array, std::int64_t within) {
      stays |= within == 0 && array->element->size == size && size > 1;
    });
    if (!stays) target.offset = Target::anywhere;
  }
  normalise(result);
  return result;
}

void Memory::merge_cells(Object& object) {
  if (object.is_merged) return;
  Pointer all;
  for (const auto& [offset, cell] : object.cells) unite(all, cell);
  object.cells = {{0, all}};
  object.is_merged = changed = true;
}

Pointer& Memory::cell(Target target) {
  Object& object = objects_[target.object];
  if (target.offset == Target::anywhere) merge_cells(object);
  return object.cells[object.is_merged ? 0 : target.offset];
}

void Memory::join(Pointer& into, const Pointer& value) { changed |= unite(into, value); }

void Memory::widen(Pointer& pointer, Spaces spaces) { join(pointer, {{}, spaces}); }

void Memory::copy(Target to, Target from, std::uint64_t size) {
  Object& source = objects_[from.object];
  if (from.offset == Target::anywhere) merge_cells(source);
  if (source.is_merged) to.offset = Target::anywhere;
  std::vector<std::int64_t> offsets;
  for (const auto& [offset, pointer] : source.cells) {
    if (source.is_merged ||
        (offset >= from.offset && static_cast<std::uint64_t>(offset - from.offset) < size)) {
      offsets.push_back(offset);
    }
  }
  for (const std::int64_t offset : offsets) {
    const Pointer value = cell({from.object, offset});
    const Target destination =
        source.is_merged ? to : moved({{to}}, offset - from.offset).targets.front();
    join(cell(destination), value);
    const Spaces shared = cell(destination).spaces;
    widen(cell({from.object, offset}), shared);
  }
}

std::vector<std::int64_t> Memory::pointer_offsets(const Type* type) {
  if (type->is_pointer()) return {0};
  if (type->is_array()) return pointer_offsets(type->element);
  std::vector<std::int64_t> offsets;
  for (const Field& field : type->fields) {
    if (!field.type->holds_pointers) continue;
    for (const std::int64_t inner : pointer_offsets(field.type)) {
      offsets.push_back(static_cast<std::int64_t>(field.offset) + inner);
    }
  }
  return offsets;
}

bool Memory::is_in_array(Target target) const {
  const Type* type = objects_[target.object].type;
  if (target.offset == Target::anywhere || type->is_union) return contains_array(type);
  bool found = false;
  for_each_array_at(type, target.offset, [&](const Type*, std::int64_t) { found = true; });
  return found;
}

}  // namespace clkc::analysis
