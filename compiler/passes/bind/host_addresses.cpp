#include "passes/bind/host_addresses.hpp"

#include <algorithm>

#include "analysis/pointees.hpp"
#include "analysis/points_to.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

class AddressChooser {
 public:
  AddressChooser(Builder& build, Kernel& kernel, const Assembled& assembled)
      : build_(build), kernel_(kernel), assembled_(assembled) {}

  /// False if no capture needs its address any more.
  bool step() {
    const std::set<const Variable*> needing =
        PointsTo(kernel_, build_.module.strict_aliasing, Tracing::addresses).needing_addresses();
    replacements_.clear();
    for (std::size_t i = 0, count = kernel_.arguments.size(); i < count; ++i) {
      if (needing.contains(kernel_.arguments[i].variable)) replace_argument(i);
    }
    std::erase_if(kernel_.assembled, [&](const Variable* object) {
      return needing.contains(object) && replace_assembled(object);
    });
    if (replacements_.empty()) return false;
    for (Function* function : reachable_functions({kernel_.entry})) {
      build_.rewrite(function->body, [&](const Expr* node, bool) {
        const auto found = replacements_.find(node->variable);
        return found != replacements_.end() ? found->second : node;
      });
      function->effects = effects_of(function->body);
    }
    return true;
  }

 private:
  Variable* pointer_for(const Variable* captured, const Type* type) {
    Variable* pointer = build_.module.add(
        Variable{.name = captured->name, .type = type, .storage = Variable::Storage::captured});
    kernel_.spellings[pointer] = kernel_.spellings.at(captured);
    return pointer;
  }

  Argument address_of(const Variable* object, const Path& path) {
    Variable* pointer = pointer_for(object, build_.types.pointer(object->type));
    replacements_[object] = build_.deref(build_.variable(pointer));
    return {
        .kind = Argument::Kind::address, .path = path, .type = object->type, .variable = pointer};
  }

  /// A range stays an argument, for its size.
  void replace_argument(std::size_t position) {
    Argument& argument = kernel_.arguments[position];
    if (argument.kind != Argument::Kind::range) {
      argument = address_of(argument.variable, argument.path);
      return;
    }
    if (argument.held) argument.held->is_indexed = false;
    Variable* pointer = pointer_for(argument.variable, argument.variable->type);
    replacements_[argument.variable] = build_.variable(pointer);
    if (argument.held && argument.held->holder.kind == Holder::Kind::allocation) {
      const Variable* offset = kernel_.arguments[position + 1].variable;
      replacements_[offset] = build_.zero(offset->type);
    }
    argument.variable->name += "_range";
    kernel_.arguments.push_back({.kind = Argument::Kind::address,
                                 .type = argument.type,
                                 .variable = pointer,
                                 .of_range = position});
  }

  bool replace_assembled(const Variable* object) {
    if (object->type->is_closure || !is_usable_in_place(object->type)) return false;
    std::erase_if(kernel_.entry->body, [&](const Stmt& each) { return stored_by(each) == object; });
    kernel_.arguments.push_back(address_of(object, assembled_.at(object)));
    return true;
  }

  Builder& build_;
  Kernel& kernel_;
  const Assembled& assembled_;
  std::map<const Variable*, const Expr*> replacements_;
};

/// Only the members that the kernel names count.
void refuse_unusable(const Kernel& kernel, const Type* type, const std::set<const Field*>& named) {
  if (type->is_array()) return refuse_unusable(kernel, type->element, named);
  for (const Field& field : type->fields) {
    if (!named.contains(&field)) continue;
    if ((type->is_closure || type->range) && !is_usable_in_place(type)) {
      throw UserError({"stored-pointer",
                       std::string("a kernel cannot reach a ") +
                           (type->is_closure ? "lambda with several captures" : "clk::buffer") +
                           " through a pointer that it moves or reads from memory",
                       "capture it by name", kernel.location});
    }
    refuse_unusable(kernel, field.type, named);
  }
}

}  // namespace

void use_host_addresses(Builder& build, Kernel& kernel, const Assembled& assembled) {
  AddressChooser chooser(build, kernel, assembled);
  while (chooser.step()) {
  }
  if (!kernel.heap.is_used) return;
  kernel.heap.pointees = find_pointees(kernel);
  std::set<const Field*> named;
  for (const Function* function : reachable_functions({kernel.item}))
    for_each_node(function->body, [&](const Expr* node) { named.insert(node->field); });
  for (const Pointee& from : kernel.heap.pointees) {
    for (const clk::detail::pointee_link& link : from.links) {
      if (link.is == clk::detail::pointee_link::kind::pointer)
        refuse_unusable(kernel, kernel.heap.pointees[link.to].type, named);
    }
  }
}

}  // namespace clkc::passes
