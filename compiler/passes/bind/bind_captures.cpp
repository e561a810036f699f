#include "passes/bind/bind_captures.hpp"

#include <algorithm>

#include "analysis/capture_names.hpp"
#include "analysis/captures.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "passes/bind/bind_globals.hpp"
#include "passes/bind/bind_pointers.hpp"
#include "passes/bind/bind_references.hpp"
#include "passes/bind/choose_arguments.hpp"
#include "passes/bind/compare_identities.hpp"
#include "passes/bind/host_addresses.hpp"
#include "passes/bind/open_libraries.hpp"
#include "passes/bind/trim_copies.hpp"
#include "passes/simplify/inline_calls.hpp"
#include "passes/simplify/narrow_parameters.hpp"
#include "passes/simplify/open_closures.hpp"
#include "passes/simplify/simplify.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

class Binder {
 public:
  Binder(Builder& build, const Kernel& kernel, Captures& captures)
      : build_(build), kernel_(kernel), captures_(captures) {}

  void bind(Function& function) {
    do {
      simplify(build_, function);
    } while (resolve(function, Shapes::as_numbers) || bind_pointers(build_, function, captures_) ||
             specialise_calls(function) || open_expressions(build_, kernel_, function) ||
             resolve(function, Shapes::as_ranges));
  }

 private:
  struct Copy {
    const Function* original;
    std::vector<const Expr*> bound;  // null where the parameter stays
    Function* copy;
  };

  /// How the steps and sizes of an image cross. A launch can prove bounds only with numbers.
  enum class Shapes : std::uint8_t { as_numbers, as_ranges };

  bool resolve(Function& function, Shapes shapes) {
    bool changed = false;
    build_.rewrite(function.body, [&](const Expr* node, bool is_value) {
      if (shapes == Shapes::as_numbers && leads_to_image_shape(build_, captures_, node))
        return node;
      const Expr* resolved =
          is_value && captures_.is_captured(node) ? captures_.stand_in(node) : downcast(node);
      if (is_value && resolved == nullptr) resolved = image_shape(build_, captures_, node);
      changed |= resolved != nullptr;
      return resolved != nullptr ? resolved : node;
    });
    return changed;
  }

  /// A base's `this` may be all that was captured of the object that a downcast reaches.
  const Expr* downcast(const Expr* node) {
    if (node->op == Op::address && captures_.is_captured(node->operand()) &&
        is_called_virtually(node->operand()->type))
      return of_unknown_class(node->operand());
    if (node->op != Op::byte_offset || !node->operand(1)->is_literal() ||
        node->operand()->op != Op::address)
      return nullptr;
    const Expr* base = node->operand()->operand();
    if (!captures_.is_captured(base) || !base->type->is_downcast ||
        !node->type->element->is_record())
      return nullptr;
    return build_.address(
        captures_.surrounding(base, node->operand(1)->signed_value(), node->type->element));
  }

  /// Only the host knows how large the object behind a reference to a base is.
  const Expr* of_unknown_class(const Expr* object) {
    if (kernel_.heap.is_allowed && is_usable_in_place(object->type))
      return captures_.host_address(object);
    const Expr* whole = object;
    while (whole->op == Op::member && is_base(*whole->field)) whole = whole->operand();
    if (whole->op != Op::variable || !whole->variable->may_change) return nullptr;
    throw UserError({"virtual-call",
                     "a kernel cannot make virtual calls on '" + spelling_of(kernel_, object) +
                         "', which it has by reference",
                     std::string("capture a copy, or make the object in the kernel") + or_managed,
                     kernel_.location});
  }

  /// A span or a handle that was just made from a captured range.
  static bool views_capture(const Expr* value) {
    return value != nullptr && value->op == Op::aggregate && value->type->range &&
           !any_node(value, [](const Expr* node) {
             const bool is_captured = node->op == Op::variable &&
                                      node->variable->storage == Variable::Storage::captured &&
                                      !node->type->is_aggregate();
             return !is_captured && node->op != Op::aggregate && node->op != Op::zero &&
                    !node->is_literal();
           });
  }

  /// The view that a temporary holds, if it exists only to be passed to `callee`, which cannot keep
  /// it.
  static const Expr* passed_view(const Function& caller, const Usage& usage, const Function& callee,
                                 const Expr* argument) {
    const Variable* holder = argument->op == Op::address ? argument->operand()->variable : nullptr;
    if (holder == nullptr || !holder->temporary || !holder->type->range ||
        callee.result->holds_pointers)
      return nullptr;
    const Uses uses = usage.of(holder);
    const bool could_keep = std::ranges::any_of(callee.parameters, [](const Variable* parameter) {
      const Type* type = parameter->type->is_pointer() ? parameter->type->element : parameter->type;
      return type->holds_pointers && !type->range;
    });
    const Expr* view = nullptr;
    for_each_statement(caller.body, [&](const Stmt& statement) {
      if (statement.variable == holder && views_capture(statement.value)) view = statement.value;
    });
    return uses.addresses == 1 && uses.reads + uses.writes == 0 && !could_keep ? view : nullptr;
  }

  [[nodiscard]] bool is_worth_binding(const Expr* argument) const {
    if (views_capture(argument) || captures_.is_unbound(argument)) return true;
    const Expr* object = argument->op == Op::address ? argument->operand() : argument;
    return object->type->is_aggregate() && captures_.is_captured(object) &&
           (needs_assembly(object->type) || object->type->is_downcast ||
            (object->type->is_empty && may_be_downcast(object->type)));
  }

  /// The parts of a captured object will be named and placed after the parameter they replace.
  void note_written_parameters(Function& copy, const std::vector<const Expr*>& bound) const {
    std::vector<Function::WrittenParameter>& written = copy.written_parameters;
    for (std::size_t i = 0; i < bound.size(); ++i) {
      const std::string& name = copy.parameters[i]->name;
      auto entry = std::ranges::find(written, name, &Function::WrittenParameter::name);
      if (entry == written.end()) entry = written.insert(entry, {name});
      if (bound[i] == nullptr) continue;
      const Expr* object = bound[i]->op == Op::address ? bound[i]->operand() : bound[i];
      if (views_capture(object)) object = build_.member(object, object->type->range->data);
      if (captures_.is_captured(object)) {
        entry->captured = name_of(object);
      } else if (object->op == Op::variable) {
        entry->captured = object->variable->name;
      }
    }
  }

  Function* copy_for(const Function& callee, const std::vector<const Expr*>& bound) {
    for (const Copy& known : copies_) {
      if (known.original == &callee && std::ranges::equal(known.bound, bound, same))
        return known.copy;
    }
    Function* copy = build_.module.add(clone(build_, callee));
    note_written_parameters(*copy, bound);
    const std::vector<Variable*> parameters = std::exchange(copy->parameters, {});
    for (std::size_t i = 0; i < parameters.size(); ++i) {
      if (bound[i] == nullptr) {
        copy->parameters.push_back(parameters[i]);
      } else {
        parameters[i]->temporary = true;
        Block start = {declare(parameters[i], bound[i], callee.location)};
        if (bound[i]->type != parameters[i]->type) {
          Variable* view = build_.module.temporary(bound[i]->type, parameters[i]->name);
          start = {declare(view, bound[i], callee.location),
                   declare(parameters[i], build_.address(build_.variable(view)), callee.location)};
        }
        copy->body.insert(copy->body.begin(), start.begin(), start.end());
      }
    }
    bind(*copy);
    if (Function* narrowed = narrow_parameters(build_, *copy)) simplify(build_, *narrowed);
    copies_.push_back({&callee, bound, copy});
    return copy;
  }

  bool specialise_calls(Function& function) {
    const Usage usage(function.body);
    bool changed = false;
    build_.rewrite(function.body, [&](const Expr* node, bool) {
      if (node->op != Op::call || node->callee->role == Function::Role::copy_bytes) return node;
      std::vector<const Expr*> bound;
      std::vector<const Expr*> passed;
      for (const Expr* argument : node->operands) {
        bound.push_back(is_worth_binding(argument)
                            ? argument
                            : passed_view(function, usage, *node->callee, argument));
        if (bound.back() == nullptr) passed.push_back(argument);
      }
      if (passed.size() == bound.size()) return node;
      changed = true;
      return build_.call(copy_for(*node->callee, bound), std::move(passed), node->location);
    });
    return changed;
  }

  Builder& build_;
  const Kernel& kernel_;
  Captures& captures_;
  std::vector<Copy> copies_;
};

}  // namespace

void bind_captures(Builder& build, Kernel& kernel) {
  kernel.heap.is_allowed = build.module.is_managed;
  check_bit_subscripts(build, kernel);
  open_mappings(build, kernel);
  simplify(build, *kernel.item);
  absorb_kernel_body(build, *kernel.item);
  const std::vector<Function*> readers = bind_globals(build, kernel);
  Captures captures(build, kernel);
  Binder binder(build, kernel, captures);
  for (Function* reader : readers) binder.bind(*reader);
  binder.bind(*kernel.item);
  // Each round sees through one more level of nested lambdas.
  while (bind_references(build, kernel, captures, [&](Function& each) { binder.bind(each); })) {
  }
  keep_unbound_pointers(build, kernel, captures);
  open_closures(build, *kernel.item);
  convert_size_asserts(build, kernel);
  trim_copies(build, kernel);
  compare_identities(build, kernel, captures);
  const Assembled assembled = choose_arguments(build, kernel, captures);
  if (kernel.heap.is_allowed) use_host_addresses(build, kernel, assembled);
}

}  // namespace clkc::passes
