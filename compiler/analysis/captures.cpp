#include "analysis/captures.hpp"

#include <algorithm>

#include "analysis/capture_names.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

bool needs_assembly(const Type* type) {
  if (type->is_array()) return needs_assembly(type->element);
  return type->is_pointer() || type->is_closure ||
         std::ranges::any_of(type->fields,
                             [](const Field& field) { return needs_assembly(field.type); });
}

bool may_be_downcast(const Type* type) {
  return type->is_downcast || std::ranges::any_of(type->fields, [](const Field& field) {
           return is_base(field) && may_be_downcast(field.type);
         });
}

bool is_usable_in_place(const Type* type) {
  if (type->is_array()) return is_usable_in_place(type->element);
  if (type->is_closure && type->fields.size() > 1) return false;
  if (type->range && type->range->kind != Range::Kind::host) return false;
  return std::ranges::all_of(type->fields,
                             [](const Field& field) { return is_usable_in_place(field.type); });
}

bool is_called_virtually(const Type* type) {
  return type->is_polymorphic || std::ranges::any_of(type->fields, [](const Field& field) {
           return is_base(field) && is_called_virtually(field.type);
         });
}

bool is_in_global(const Path& path) {
  return !path.empty() && path.front().kind == Step::Kind::global &&
         std::ranges::count(path, Step::Kind::follow, &Step::kind) == 0;
}

Captures::Captures(Builder& build, Kernel& kernel)
    : build_(build), kernel_(kernel), paths_(kernel.roots.begin(), kernel.roots.end()) {}

bool Captures::is_captured(const Expr* place) const {
  return is_constant_path(place) && paths_.contains(root_of(place)->variable);
}

Path Captures::path_of(const Expr* place) const {
  if (!place->is_part()) return paths_.at(place->variable);
  Path path = path_of(place->operand());
  path.push_back({.kind = place->op == Op::member ? Step::Kind::member : Step::Kind::element,
                  .from = place->operand()->type,
                  .field = place->field,
                  .amount = place->op == Op::index ? place->operand(1)->signed_value() : 0});
  return path;
}

Variable* Captures::variable_for(const Expr* place, const Type* type) {
  Variable* variable = build_.module.add(
      Variable{.name = name_of(place), .type = type, .storage = Variable::Storage::captured});
  kernel_.spellings[variable] = spelling_of(kernel_, place);
  return variable;
}

const Expr* Captures::object_at(Path path, const Expr* from, const Type* type, bool may_change) {
  Variable*& object = objects_[{path, type}];
  if (object == nullptr) {
    object = variable_for(from, type);
    object->may_change = may_change;
    if (type == from->type->element && from->type->is_pointer() &&
        (from->field == nullptr || !from->field->is_reference))
      kernel_.spellings[object].insert(0, "*");
    paths_[object] = std::move(path);
  }
  return build_.variable(object);
}

const Expr* Captures::surrounding(const Expr* base, std::int64_t shift, const Type* type) {
  Path path = path_of(base);
  path.push_back({.kind = Step::Kind::shift, .from = base->type, .amount = shift});
  return object_at(std::move(path), base, type, root_of(base)->variable->may_change);
}

const Expr* Captures::object_behind(const Expr* pointer, std::int64_t count) {
  const Expr* first = followed(pointer, false)->operand();
  if (count == 0) return first;
  return surrounding(first, count * static_cast<std::int64_t>(first->type->size), first->type);
}

const Expr* Captures::host_pointer(const Type* type, std::string misuse) {
  return build_.module.add(
      Expr{.op = Op::host_pointer, .type = type, .text = build_.module.keep(std::move(misuse))});
}

Argument Captures::range_argument(const Expr* named, Path path, const Type* type) {
  Variable* first = variable_for(named, build_.types.pointer(type->range->element));
  if (first->name.empty()) first->name = "data";
  Variable* size = variable_for(named, build_.types.u64());
  size->name = first->name + "_size";
  return {.kind = Argument::Kind::range,
          .path = std::move(path),
          .type = type,
          .variable = first,
          .size = size};
}

/// For a range that is no object of the user's.
const Type* Captures::range_type(const Range& range) {
  Type* type = build_.types.new_record("range", 0, 1);
  type->range = range;
  return type;
}

/// Each pointer is a range of its own, so that those of one class can be told apart as spans can.
const Expr* Captures::held_pointer(const Expr* place) {
  const Type* pointee = place->type->element;
  std::optional<Holder> holder;
  const Expr* record = nullptr;
  for (const Expr* outer = place; outer->is_part();) {
    outer = outer->operand();
    const std::optional<Holder> found = build_.types.find_holder(outer->type, pointee);
    if (found && (!holder ||
                  (holder->kind == Holder::Kind::sized && found->kind == Holder::Kind::declared))) {
      holder = found;
      record = outer;
    }
  }
  if (!holder) return nullptr;
  return range_and_offset(place, record, *holder);
}

/// `record` is the pointer itself if no class holds it.
const Expr* Captures::range_and_offset(const Expr* place, const Expr* record, Holder holder) {
  const Type* pointee = place->type->element;
  const HeldPointer held{.holder = holder,
                         .record = record->type,
                         .offset = offset_in_root(place) - offset_in_root(record),
                         .element = pointee->size > 0 ? pointee : build_.types.u8()};
  const Path path = path_of(record);
  const bool is_bits = holder.kind == Holder::Kind::bits;
  Argument range =
      range_argument(place, path, range_type({.element = held.element, .read_only = is_bits}));
  range.held = held;
  // On the host each work-item of a named kernel gets a copy of its own.
  range.is_copy = holder.may_own && !path.empty() && path.front().kind == Step::Kind::argument &&
                  !root_of(record)->variable->may_change;
  const Expr* pointer = build_.variable(range.variable);
  kernel_.arguments.push_back(std::move(range));
  if (!holder.starts_span) {
    Variable* offset = variable_for(place, build_.types.i64());
    offset->name += "_start";
    kernel_.arguments.push_back(
        {.path = path, .type = offset->type, .variable = offset, .held = held});
    pointer = build_.pointer_add(pointer, build_.variable(offset));
  }
  return build_.cast(place->type, pointer);
}

const Expr* Captures::plain_pointer(const Expr* place) {
  const Type* pointee = place->type->element;
  const bool crosses_in_parts =
      needs_assembly(pointee) || pointee->is_downcast || pointee->is_empty;
  if (pointee->size == 0 ||
      (kernel_.heap.is_allowed && (!crosses_in_parts || is_called_virtually(pointee))))
    return kept(place);
  if (is_called_virtually(pointee)) return refused(place);
  kernel_.single_objects.insert(pointee);
  if (crosses_in_parts) {
    Variable* name = variable_for(place, place->type);
    unbound_[name] = place;
    return build_.variable(name);
  }
  kernel_.arguments.push_back(range_argument(
      place, path_of(place), range_type({.element = pointee, .is_one_object = true})));
  return build_.variable(kernel_.arguments.back().variable);
}

const Expr* Captures::followed(const Expr* place, bool may_be_null) {
  Path path = path_of(place);
  may_be_null |= std::ranges::any_of(
      path, [](const Step& step) { return step.kind == Step::Kind::follow && step.amount != 0; });
  const Type* object = place->type->element;
  path.push_back({.kind = Step::Kind::follow,
                  .amount = may_be_null ? std::max<std::int64_t>(object->size, 1) : 0});
  return build_.address(object_at(std::move(path), place, object, true));
}

const Expr* Captures::target_of(const Expr* unbound) {
  return followed(unbound_.at(unbound->variable), true);
}

const Expr* Captures::number_of(const Expr* unbound) {
  const Expr* place = unbound_.at(unbound->variable);
  const Expr* number = object_at(path_of(place), place, build_.types.u64(), false);
  number->variable->name = name_of(place) + address_suffix;
  return number;
}

const Expr* Captures::kept(const Expr* pointer) {
  if (!kernel_.heap.is_allowed) return refused(pointer);
  const Expr* place = is_unbound(pointer) ? unbound_.at(pointer->variable) : pointer;
  const Expr*& known = allocations_[path_of(place)];
  if (known == nullptr) known = range_and_offset(place, place, {.kind = Holder::Kind::allocation});
  return known;
}

const Expr* Captures::host_address(const Expr* object) {
  const Expr*& known = addresses_[{path_of(object), object->type}];
  if (known != nullptr) return known;
  Variable* pointer = variable_for(object, build_.types.pointer(object->type));
  if (pointer->name.empty()) pointer->name = "object";
  kernel_.arguments.push_back({.kind = Argument::Kind::address,
                               .path = path_of(object),
                               .type = object->type,
                               .variable = pointer});
  return known = build_.variable(pointer);
}

const Expr* Captures::refused(const Expr* pointer) {
  const Expr* place = is_unbound(pointer) ? unbound_.at(pointer->variable) : pointer;
  return host_pointer(place->type, pointer_misuse(path_of(place), spelling_of(kernel_, place),
                                                  place->type->element));
}

const Expr* Captures::range_part(const Expr* object, const FieldPath& part) {
  const Range& range = *object->type->range;
  const bool is_end = !range.ends.empty() && part == range.ends.front();
  if (part != range.data && part != range.size && !is_end) {
    // The rest is a buffer's bookkeeping, or the host's own capacity.
    const Expr* place = build_.member(object, part);
    if (range.kind != Range::Kind::host) return build_.zero(place->type);
    return host_pointer(place->type, "ask for the capacity of '" + spelling_of(kernel_, object) +
                                         "'\nask on the host, and capture the answer");
  }
  const auto [entry, is_new] = ranges_.try_emplace(path_of(object), kernel_.arguments.size());
  if (is_new) {
    Argument argument = range_argument(object, entry->first, object->type);
    argument.is_copy =
        range.owning && !root_of(object)->variable->may_change && !is_in_global(entry->first);
    kernel_.arguments.push_back(std::move(argument));
  }
  const Argument& argument = kernel_.arguments[entry->second];
  if (part == range.size) return build_.variable(argument.size);
  const Expr* data = build_.variable(argument.variable);
  return is_end ? build_.pointer_add(data, build_.variable(argument.size)) : data;
}

const Expr* Captures::stand_in(const Expr* place) {
  if (place->type->is_aggregate()) return nullptr;
  FieldPath part;
  const Expr* range = nullptr;
  FieldPath within_range;
  for (const Expr* outer = place; outer->is_part(); outer = outer->operand()) {
    part.insert(part.begin(), outer->field);
    const Type* whole = outer->operand()->type;
    // Which member of a union is alive is not known before the launch.
    if (whole->is_union) range = nullptr;
    if (whole->is_union && !needs_assembly(whole)) continue;
    if (whole->is_union) return nullptr;
    if (whole->range && std::ranges::count(part, nullptr) == 0) {
      range = outer->operand();
      within_range = part;
    }
  }
  if (range != nullptr) return range_part(range, within_range);
  if (!place->type->is_pointer()) return nullptr;

  const Path path = path_of(place);
  const bool is_cyclic =
      place->field != nullptr && std::ranges::count(path, place->field, &Step::field) > 2;
  const bool is_reference = place->field != nullptr && place->field->is_reference;
  if (is_cyclic) return is_reference ? refused(place) : kept(place);
  if (is_reference)
    return place->type->element->is_void() ? refused(place) : followed(place, false);
  const Expr*& pointer = pointers_[path];
  if (pointer == nullptr) pointer = held_pointer(place);
  if (pointer == nullptr) pointer = plain_pointer(place);
  return pointer;
}

}  // namespace clkc::analysis
