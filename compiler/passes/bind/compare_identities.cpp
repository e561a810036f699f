#include "passes/bind/compare_identities.hpp"

#include <algorithm>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

class IdentityComparer {
 public:
  IdentityComparer(Builder& build, Kernel& kernel, Captures& captures)
      : build_(build), kernel_(kernel), captures_(captures), number_(build.types.u64()) {}

  void run() {
    const std::vector<Function*> functions = reachable_functions({kernel_.item});
    for (const Function* function : functions)
      for_each_node(function->body, [&](const Expr* node) { note(node); });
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
    const bool is_number = node->op == Op::cast && node->type->is_integer();
    if ((!is_number && !node->is_comparison() && node->op != Op::pointer_difference) ||
        !node->operand()->type->is_pointer() || node->operands.back()->is_literal() ||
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

void compare_identities(Builder& build, Kernel& kernel, Captures& captures) {
  IdentityComparer(build, kernel, captures).run();
}

}  // namespace clkc::passes
