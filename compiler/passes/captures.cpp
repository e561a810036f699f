#include "passes/captures.hpp"

#include <algorithm>

#include "ir/walk.hpp"
#include "passes/usage.hpp"

namespace clkc::passes {

using namespace ir;

bool needs_assembly(const Type* type) {
  if (type->is_array()) return needs_assembly(type->element);
  return type->is_pointer() || type->is_closure ||
         std::ranges::any_of(type->fields,
                             [](const Field& field) { return needs_assembly(field.type); });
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

std::string Captures::name_of(const Expr* place) const {
  if (!place->is_part()) return place->variable->name;
  std::string outer = name_of(place->operand());
  const std::string own =
      place->op == Op::member ? place->field->name : std::to_string(place->operand(1)->bits);
  const bool says_nothing = own == "base" || own.starts_with('_') ||
                            (place->op == Op::member && own == place->type->name);
  if (says_nothing) return outer;
  constexpr std::size_t longest = 24;
  const bool stands_alone =
      outer.empty() || outer == "self" || (outer.size() > longest && place->op == Op::member);
  return stands_alone ? own : outer + "_" + own;
}

const Expr* Captures::object_at(Path path, const Expr* from, const Type* type, bool may_change) {
  Variable*& object = objects_[{path, type}];
  if (object == nullptr) {
    object = build_.module.add(Variable{.name = name_of(from),
                                        .type = type,
                                        .storage = Variable::Storage::captured,
                                        .may_change = may_change});
    paths_[object] = std::move(path);
  }
  return build_.variable(object);
}

const Expr* Captures::surrounding(const Expr* base, std::int64_t shift, const Type* type) {
  Path path = path_of(base);
  path.push_back({.kind = Step::Kind::shift, .from = base->type, .amount = shift});
  return object_at(std::move(path), base, type, root_of(base)->variable->may_change);
}

const Expr* Captures::host_pointer(const Type* type, std::string misuse) {
  return build_.module.add(
      Expr{.op = Op::host_pointer, .type = type, .text = build_.module.keep(std::move(misuse))});
}

const Expr* Captures::range_part(const Expr* object, const FieldPath& part) {
  const Range& range = *object->type->range;
  const bool is_end = !range.ends.empty() && part == range.ends.front();
  if (part != range.data && part != range.size && !is_end) {
    // The rest is a buffer's bookkeeping, or the host's own capacity.
    const Expr* place = build_.member(object, part);
    if (range.kind != Range::Kind::host) return build_.zero(place->type);
    return host_pointer(place->type, "ask for the capacity of '" + name_of(object) + "'");
  }
  const auto [entry, is_new] = ranges_.try_emplace(path_of(object), kernel_.arguments.size());
  if (is_new) {
    const auto add = [&](std::string name, const Type* type) {
      return build_.module.add(
          Variable{.name = std::move(name), .type = type, .storage = Variable::Storage::captured});
    };
    const std::string name = name_of(object).empty() ? "data" : name_of(object);
    kernel_.arguments.push_back(
        {.kind = Argument::Kind::range,
         .path = entry->first,
         .type = object->type,
         .variable = add(name, build_.types.pointer(range.element)),
         .size = add(name + "_size", build_.types.u64()),
         .is_copy = range.owning && !root_of(object)->variable->may_change});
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

  Path path = path_of(place);
  const bool is_cyclic = std::ranges::count(path, place->field, &Step::field) > 2;
  if (place->field == nullptr || !place->field->is_reference || place->type->element->is_void() ||
      is_cyclic) {
    return host_pointer(place->type, "use the captured raw pointer '" + name_of(place) + "'");
  }
  path.push_back({.kind = Step::Kind::follow, .field = nullptr});
  return build_.address(object_at(std::move(path), place, place->type->element, true));
}

}  // namespace clkc::passes
