#include "passes/bind/choose_arguments.hpp"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "analysis/capture_names.hpp"
#include "analysis/usage.hpp"
#include "ir/algorithm_kernel.hpp"
#include "ir/walk.hpp"
#include "passes/bind/compare_identities.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::uint64_t largest_parameter = 256;
constexpr std::uint64_t largest_whole_struct = 128;

/// OpenCL promises 1024 bytes of parameters. The rest is for the launch's own.
constexpr std::uint64_t parameter_budget = 896;

/// An extent or a stride of a `std::mdspan`, which no kernel writes. It crosses as a plain number.
bool is_extent(const Expr* place) {
  if (place->op != Op::index || !place->type->is_integer()) return false;
  for (; place->is_part(); place = place->operand()) {
    const Type* whole = place->operand()->type;
    if (whole->in_library && whole->name.starts_with("mdspan")) return true;
  }
  return false;
}

class Chooser {
 public:
  Chooser(Builder& build, Kernel& kernel, Captures& captures)
      : build_(build),
        kernel_(kernel),
        captures_(captures),
        functions_(reachable_functions({kernel.item})) {}

  Assembled run() {
    leave_bases_in_place();
    find_uses();
    Function* entry = build_.module.add(Function{.name = kernel_.name,
                                                 .display_name = kernel_.display_name,
                                                 .location = kernel_.location,
                                                 .result = build_.types.void_type()});
    setup_ = &entry->body;
    for (Function* function : functions_) {
      build_.rewrite(function->body, [&](const Expr* node, bool is_value) {
        // Inlining may have laid a captured pointer bare since it was bound.
        const bool is_pointer = is_value && node->type->is_pointer() && captures_.is_captured(node);
        return is_pointer ? value_of(node) : on_device(node);
      });
    }
    std::vector<const Expr*> indexes;
    indexes.reserve(kernel_.item->parameters.size());
    for (const Variable* index : kernel_.item->parameters) {
      indexes.push_back(
          build_.variable(entry->parameters.emplace_back(build_.module.add(Variable(*index)))));
    }
    entry->body.push_back(
        {.kind = Stmt::Kind::evaluate,
         .location = kernel_.location,
         .value = build_.call(kernel_.item, std::move(indexes), kernel_.location)});
    entry->effects = effects_of(entry->body);
    kernel_.entry = entry;
    keep_within_budget();
    return std::move(assembled_);
  }

 private:
  using Key = std::pair<Path, const Type*>;
  [[nodiscard]] Key key_of(const Expr* place) const {
    return {captures_.path_of(place), place->type};
  }

  /// The captured object that has to cross for this access to work; null if none.
  [[nodiscard]] const Expr* object_for(const Expr* place, Access access) const {
    while (place->is_part() && !captures_.is_captured(place)) place = place->operand();
    if (!captures_.is_captured(place)) return nullptr;
    const Expr* object = place;
    if (access == Access::read && is_extent(place)) return object;
    for (; place->is_part(); place = place->operand()) {
      const Type* whole = place->operand()->type;
      const bool is_plain = !needs_assembly(whole);
      // A pointer to one member of plain data is often stepped on to the next.
      const bool may_step = access == Access::address && !object->type->is_array();
      const bool is_small = whole->size <= largest_whole_struct && !contains_array(whole);
      const bool may_go_outwards =
          access == Access::address && object == place && place->op == Op::member &&
          is_base(*place->field) &&
          (may_be_downcast(place->type) || is_called_virtually(place->type));
      const bool may_walk = access == Access::address && object == place && whole->is_array();
      if (whole->is_union || may_go_outwards || may_walk ||
          (is_plain && (whole->is_array() || may_step || is_small)))
        object = place->operand();
    }
    return object;
  }

  void find_uses() {
    std::vector<const Expr*> objects;
    for (const Function* function : functions_) {
      for_each_node(function->body, [&](const Expr* node) {
        used_fields_.insert(node->field);
        has_atomics_ |= node->op == Op::builtin && node->builtin->atomic;
        if ((node->is_comparison() || node->op == Op::pointer_difference) &&
            node->operand()->type->is_pointer() && !node->operand(1)->is_literal())
          compared_.insert(node->operand()->type->element);
      });
      for_each_statement(function->body, [&](const Stmt& statement) {
        for_each_access(statement, [&](const Expr* place, Access access) {
          const Expr* object = object_for(place, access);
          if (object == nullptr) return;
          if (access == Access::address) addressed_.insert(key_of(object));
          if (access == Access::address) pointees_[key_of(object)].insert(place->type);
          if (access == Access::write && (runs_algorithm(kernel_) || contains_array(object->type)))
            assigned_.insert(key_of(object));
          objects.push_back(object);
        });
      });
    }
    for (const Expr* object : objects) use(object);
  }

  /// Whether code may go from it to a class around it, of which a copy would have nothing.
  static bool is_mere_base(const Expr* object) {
    const Type* type = object->type;
    return (type->is_downcast || (type->is_empty && may_be_downcast(type))) &&
           root_of(object)->variable->may_change;
  }

  void leave_bases_in_place() {
    for (Function* function : functions_) {
      build_.rewrite(function->body, [&](const Expr* node, bool) {
        const Expr* place = node->op == Op::address ? node->operand() : nullptr;
        const bool stays = place != nullptr && captures_.is_captured(place) &&
                           is_mere_base(object_for(place, Access::address));
        if (!stays) return node;
        return kernel_.heap.is_allowed ? captures_.host_address(place) : refused_base(node);
      });
    }
  }

  const Expr* refused_base(const Expr* address) {
    const Expr* base = address->operand();
    const std::string name = "'" + spelling_of(kernel_, base) + "'";
    const std::string misuse =
        base->type->in_library
            ? "use the pointers inside " + name + "\ncopy its elements to a std::vector"
            : "keep a pointer to the captured base class of " + name +
                  "\ncapture the derived object, or use the base only through its members";
    return build_.module.add(Expr{.op = Op::host_pointer,
                                  .type = address->type,
                                  .text = build_.module.keep(misuse + or_managed)});
  }

  void use(const Expr* object) {
    if (!used_.insert(key_of(object)).second) return;
    for_each_leaf(object, [&](const Expr* leaf) {
      const Expr* pointer = leaf->type->is_pointer() ? stand_in(leaf) : nullptr;
      if (pointer == nullptr || pointer->op != Op::address) return;
      addressed_.insert(key_of(pointer->operand()));
      use(pointer->operand());
    });
  }

  /// Visits the pointers and the stretches of plain data that an object is assembled from.
  template <class Visit>
  void for_each_leaf(const Expr* object, const Visit& visit) {
    const Type* type = object->type;
    if (type->is_empty || type->size == 0) return;
    if (!needs_assembly(type) || type->is_pointer() || type->is_union) return visit(object);
    if (type->range) {
      const Range& range = *type->range;
      const auto is_used = [&](const FieldPath& part) {
        return !part.empty() && used_fields_.contains(part.back());
      };
      if (!is_used(range.data) && !is_used(range.size) && std::ranges::none_of(range.ends, is_used))
        return;
      visit(build_.member(object, range.data));
      if (!range.size.empty()) visit(build_.member(object, range.size));
      for (const FieldPath& end : range.ends) visit(build_.member(object, end));
      return;
    }
    for (std::uint64_t i = 0; i < type->count; ++i) {
      for_each_leaf(build_.index(object, build_.literal(build_.types.i32(), i)), visit);
    }
    for (const Field& field : type->fields) {
      // The host's compiler need not have captured what nothing uses.
      const bool is_optional = type->is_closure || field.is_reference;
      if (!field.is_storage && (!is_optional || used_fields_.contains(&field)))
        for_each_leaf(build_.member(object, &field), visit);
    }
  }

  /// Rewriting goes outwards from a variable, so the first object that crosses is the outermost.
  const Expr* on_device(const Expr* node) {
    if (!captures_.is_captured(node) || !used_.contains(key_of(node))) return node;
    if (const auto known = replacements_.find(key_of(node)); known != replacements_.end())
      return known->second;
    const Type* type = node->type;
    const bool is_assembled = type->is_empty || (needs_assembly(type) && !type->is_union);
    return is_assembled ? assemble(node) : replacements_[key_of(node)] = add_argument(node);
  }

  Variable* variable_for(const Expr* object) {
    Variable* variable = captures_.variable_for(object, object->type);
    if (variable->name.empty()) variable->name = "captures";
    return variable;
  }

  /// A pointer that nothing names may dangle, so its object stays on the host.
  const Expr* stand_in(const Expr* leaf) {
    const Expr* named = leaf;
    while (named->op == Op::index) named = named->operand();
    const bool is_unused = leaf->type->is_pointer() && named->op == Op::member &&
                           !used_fields_.contains(named->field) && !is_in_range(leaf);
    const Expr* value = is_unused ? captures_.refused(leaf) : captures_.stand_in(leaf);
    return value != nullptr && captures_.is_unbound(value) ? captures_.kept(value) : value;
  }

  static bool is_in_range(const Expr* place) {
    return place->is_part() && (place->operand()->type->range || is_in_range(place->operand()));
  }

  const Expr* value_of(const Expr* leaf) {
    const Expr* value = stand_in(leaf);
    if (value == nullptr) return add_argument(leaf);
    return build_.rewrite(value, true, [&](const Expr* node, bool) { return on_device(node); });
  }

  const Expr* assemble(const Expr* object) {
    Variable* variable = kernel_.assembled.emplace_back(variable_for(object));
    assembled_[variable] = captures_.path_of(object);
    const Expr* whole = replacements_[key_of(object)] = build_.variable(variable);
    for_each_leaf(object, [&](const Expr* leaf) {
      const Expr* value = value_of(leaf);
      const Expr* target = build_.rewrite(
          leaf, false, [&](const Expr* node, bool) { return same(node, object) ? whole : node; });
      setup_->push_back(assign(target, value, kernel_.location));
    });
    return whole;
  }

  const Expr* add_argument(const Expr* object) {
    const Type* type = object->type;
    Argument argument{.path = captures_.path_of(object),
                      .type = type,
                      .variable = variable_for(object),
                      .is_referenced = root_of(object)->variable->may_change};
    argument.is_referenced |= is_in_global(argument.path);
    // A small global table is quicker as a parameter, and is seldom written through a pointer.
    const bool is_table = is_in_global(argument.path) &&
                          (type->size <= largest_parameter || !addressed_.contains(key_of(object)));
    const bool could_be_written = (contains_array(type) && !is_table) ||
                                  assigned_.contains(key_of(object)) ||
                                  (has_atomics_ && addressed_.contains(key_of(object)));
    // Two references may lead to one object, or into a range, which a copy would not show.
    const bool needs_identity =
        std::ranges::any_of(pointees_[key_of(object)], [&](const Type* each) {
          return compared_.contains(each) || compared_.contains(build_.types.void_type());
        });
    if (root_of(object)->variable->may_change && (could_be_written || needs_identity)) {
      argument.kind = Argument::Kind::host_object;
      argument.variable->may_change = true;
    } else if (needs_identity && is_in_global(argument.path) && !needs_assembly(type) &&
               std::ranges::any_of(kernel_.arguments, borrows_host_memory)) {
      argument.kind = Argument::Kind::host_object;
    } else if (type->size > largest_parameter || needs_assembly(type)) {
      argument.kind = Argument::Kind::large_value;
    } else if (type->is_array()) {
      Type* wrapper =
          build_.types.new_record(argument.variable->name + "_array", type->size, type->align);
      wrapper->fields.push_back({"at", type});
      wrapper->in_library = true;  // like std::array, so that pointers into it are checked
      argument.variable->type = wrapper;
    }
    if (argument.kind != Argument::Kind::value) argument.variable->space = Space::global;
    kernel_.arguments.push_back(argument);
    const Expr* value = build_.variable(argument.variable);
    return value->type == type ? value : build_.member(value, &value->type->fields.front());
  }

  void keep_within_budget() {
    const auto bytes = [](const Argument& argument) -> std::uint64_t {
      if (argument.kind == Argument::Kind::value)
        return std::max<std::uint64_t>(argument.type->size, 8);
      return argument.kind == Argument::Kind::large_value ||
                     argument.kind == Argument::Kind::address
                 ? 8
                 : 24;
    };
    std::uint64_t total = 0;
    for (const Argument& argument : kernel_.arguments) total += bytes(argument);
    for (Argument& argument : kernel_.arguments) {
      if (total <= parameter_budget || argument.kind != Argument::Kind::value ||
          bytes(argument) == 8)
        continue;
      total -= bytes(argument) - 8;
      argument.kind = Argument::Kind::large_value;
      argument.variable->space = Space::global;
    }
  }

  Builder& build_;
  Kernel& kernel_;
  Captures& captures_;
  std::vector<Function*> functions_;
  std::unordered_set<const Field*> used_fields_;
  std::set<Key> used_;
  std::set<Key> assigned_;  // a standard algorithm may, unless that is a race
  std::set<Key> addressed_;
  std::map<Key, std::set<const Type*>> pointees_;  // of the pointers that are made into each
  std::set<const Type*> compared_;                 // of the pointers that are compared
  std::map<Key, const Expr*> replacements_;
  Assembled assembled_;
  Block* setup_ = nullptr;
  bool has_atomics_ = false;
};

}  // namespace

Assembled choose_arguments(Builder& build, Kernel& kernel, Captures& captures) {
  return Chooser(build, kernel, captures).run();
}

}  // namespace clkc::passes
