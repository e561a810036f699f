#include "passes/bind/compare_identities.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

bool relates_pointers(const Expr* node) {
  return (node->is_comparison() || node->op == Op::pointer_difference) &&
         node->operand()->type->is_pointer();
}

/// The variable that the pointer is computed from, or that it leads into; else null.
const Variable* source_of(const Expr* pointer) {
  while (pointer->op == Op::cast || pointer->op == Op::pointer_add) pointer = pointer->operand();
  if (pointer->op != Op::address) {
    const bool is_given =
        pointer->op == Op::variable && pointer->variable->storage == Variable::Storage::captured;
    return is_given ? pointer->variable : nullptr;
  }
  const Expr* root = root_of(pointer->operand());
  return root->op == Op::deref ? source_of(root->operand()) : root->variable;
}

class IdentityComparer {
 public:
  IdentityComparer(Builder& build, Kernel& kernel, Captures& captures)
      : build_(build), kernel_(kernel), captures_(captures), number_(build.types.u64()) {}

  void run() {
    const std::vector<Function*> functions = reachable_functions({kernel_.item});
    for (const Function* function : functions) {
      for_each_statement(function->body, [&](const Stmt& statement) { check_tables(statement); });
      for_each_node(function->body, [&](const Expr* node) { note(node); });
    }
    if (objects_.size() < 2) return;
    for (Function* function : functions)
      build_.rewrite(function->body, [&](const Expr* node, bool) { return as_on_host(node); });
  }

 private:
  struct Object {
    const Expr* place;
    bool is_copied;
    const Expr* host_address = nullptr;
  };

  [[nodiscard]] bool may_be_constant(const Variable* given) const {
    return given->may_change || std::ranges::any_of(kernel_.arguments, [&](const Argument& each) {
             return each.variable == given && borrows_host_memory(each) &&
                    each.type->range->read_only;
           });
  }

  /// Libraries compare to find overlaps, and then give the same result either way.
  void check_tables(const Stmt& statement) const {
    if (statement.location.in_library) return;
    for_each_node(statement.value, [&](const Expr* node) {
      if (!relates_pointers(node)) return;
      for (const std::size_t side : {0, 1}) {
        const Variable* table = source_of(node->operand(side));
        const Variable* given = source_of(node->operand(1 - side));
        if (table == nullptr || given == nullptr || table->storage != Variable::Storage::table ||
            !may_be_constant(given))
          continue;
        throw UserError({"unsupported",
                         "a kernel cannot compare a pointer from the host with one into '" +
                             table->name + "', of which a device has its own copy",
                         "compare them on the host, and capture the result", statement.location});
      }
    });
  }

  void note(const Expr* node) {
    if (node->op != Op::address || !captures_.is_captured(node->operand())) return;
    const Expr* place = node->operand();
    const bool is_global = is_in_global(captures_.path_of(place));
    if ((!is_global && !root_of(place)->variable->may_change) ||
        std::ranges::any_of(objects_, [&](const Object& each) { return same(each.place, place); }))
      return;
    objects_.push_back({place, needs_assembly(place->type) || place->type->is_empty ||
                                   (is_global && place->op != Op::index)});
  }

  static bool may_lead_to(const Expr* pointer, const Object& object) {
    while (pointer->op == Op::cast && pointer->operand()->type->is_pointer())
      pointer = pointer->operand();
    if (pointer->op == Op::address && root_of(pointer->operand())->op == Op::variable)
      return same(pointer->operand(), object.place);
    const Type* pointee = pointer->type->element;
    return !pointer->is_literal() && (pointee == object.place->type || pointee->is_void());
  }

  [[nodiscard]] bool may_lead_to_copy(const Expr* pointer) const {
    return std::ranges::any_of(
        objects_, [&](const Object& each) { return each.is_copied && may_lead_to(pointer, each); });
  }

  const Expr* host_address(Object& object) {
    if (object.host_address != nullptr) return object.host_address;
    Variable* variable = captures_.variable_for(object.place, number_);
    variable->name += "_address";
    kernel_.arguments.push_back({.kind = Argument::Kind::address,
                                 .path = captures_.path_of(object.place),
                                 .type = build_.types.u8(),
                                 .variable = variable});
    return object.host_address = build_.variable(variable);
  }

  struct Identity {
    const Expr* is_known;  // whether the pointer leads to one of the objects
    const Expr* address;
  };

  Identity identity_of(const Expr* pointer) {
    Identity found{build_.boolean(false), nullptr};
    for (Object& object : objects_) {
      if (!may_lead_to(pointer, object)) continue;
      const Expr* is_it = build_.binary(Op::equal, pointer,
                                        build_.cast(pointer->type, build_.address(object.place)));
      found = {build_.binary(Op::logical_or, is_it, found.is_known),
               found.address != nullptr ? build_.select(is_it, host_address(object), found.address)
                                        : host_address(object)};
    }
    return found;
  }

  const Expr* as_on_host(const Expr* node) {
    const bool is_number =
        node->op == Op::cast && node->type->is_integer() && node->operand()->type->is_pointer();
    if ((!is_number && !relates_pointers(node)) || node->operands.back()->is_literal() ||
        std::ranges::none_of(node->operands, [&](auto* each) { return may_lead_to_copy(each); }))
      return node;
    const Identity left = identity_of(node->operand());
    if (is_number) return build_.select(left.is_known, build_.cast(node->type, left.address), node);
    const Identity right = identity_of(node->operand(1));
    if (left.address == nullptr || right.address == nullptr) return node;
    return build_.select(build_.binary(Op::logical_and, left.is_known, right.is_known),
                         applied(node, left.address, right.address), node);
  }

  const Expr* applied(const Expr* node, const Expr* left, const Expr* right) {
    if (node->is_comparison()) return build_.binary(node->op, left, right);
    return build_.binary(Op::divide,
                         build_.cast(node->type, build_.binary(Op::subtract, left, right)),
                         build_.literal(node->type, node->operand()->type->element->size));
  }

  Builder& build_;
  Kernel& kernel_;
  Captures& captures_;
  const Type* number_;
  std::vector<Object> objects_;
};

}  // namespace

bool borrows_host_memory(const Argument& argument) {
  return argument.kind == Argument::Kind::range &&
         argument.type->range->kind == Range::Kind::host && !argument.type->range->owning;
}

void compare_identities(Builder& build, Kernel& kernel, Captures& captures) {
  IdentityComparer(build, kernel, captures).run();
}

}  // namespace clkc::passes
