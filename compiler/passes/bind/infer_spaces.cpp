#include "passes/bind/infer_spaces.hpp"

#include <algorithm>

#include "analysis/pointees.hpp"
#include "analysis/points_to.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

/// Writes one frame's function again, with the types that the analysis found.
class SpaceInference::Copier {
 public:
  using Done = std::unordered_map<const Frame*, Function*>;

  Copier(SpaceInference& owner, PointsTo& analysis, Frame& frame, Done& done,
         std::uintptr_t failing)
      : owner_(owner),
        build_(owner.build_),
        mixed_(owner.mixed_),
        analysis_(analysis),
        frame_(frame),
        done_(done),
        usage_(frame.function->body),
        failing_(failing) {}

  Function* run() {
    Function copy = *frame_.function;
    const bool is_affected = copy.effects.may_fail || copy.effects.writes_memory;
    solution_ = {reinterpret_cast<std::uintptr_t>(frame_.function), is_affected ? failing_ : 0};
    if (copy.result->is_pointer())
      copy.result = type_for(copy.result, analysis_.result_spaces(frame_));
    result_ = copy.result;
    Block body;
    for (Variable*& parameter : copy.parameters) {
      Variable* local = variable(parameter);
      if (!local->type->is_slot()) {
        parameter = local;
        continue;
      }
      const Expr* view = place(build_.variable(parameter), type_of(parameter));
      parameter = build_.module.add(Variable{.name = local->name + "_given", .type = view->type});
      body.push_back(declare(local, nullptr, copy.location));
      body.push_back(assign(view, build_.variable(parameter), copy.location));
    }
    std::ranges::move(block(copy.body), std::back_inserter(body));
    copy.body = std::move(body);
    copy.effects = effects_of(copy.body);
    Function*& shared = owner_.copies_[solution_];
    if (shared == nullptr) shared = build_.module.add(std::move(copy));
    return shared;
  }

 private:
  Spaces noted(Spaces spaces) {
    solution_.push_back(spaces);
    return spaces;
  }
  Spaces spaces_of(const Expr* pointer) { return noted(frame_.spaces.at(pointer)); }
  const Type* type_for(const Type* pointer, Spaces spaces) {
    return mixed_.type_for(pointer->element, noted(spaces));
  }
  const Type* type_of(const Variable* variable) {
    return type_for(variable->type, analysis_.spaces_of(frame_, variable));
  }

  const Expr* retyped(const Expr* node, const Type* type, std::vector<const Expr*> operands) {
    Expr copy = *node;
    copy.type = type;
    copy.operands = std::move(operands);
    return build_.module.add(std::move(copy));
  }

  /// A pointer variable gets its space, unless it is pointed to: then it stays a slot.
  Variable* variable(Variable* original) {
    if (original->initializer != nullptr && original->type->holds_pointers &&
        owner_.known_tables_.insert(original).second) {
      owner_.tables_.push_back(original);
    }
    if (!original->is_automatic()) return original;
    Variable*& copy = variables_[original];
    if (copy != nullptr) return copy;
    copy = build_.module.add(Variable(*original));
    if (copy->type->is_pointer() && !usage_.is_memory(original)) copy->type = type_of(original);
    return copy;
  }

  bool is_mixed(const Expr* place) {
    const Expr* root = root_of(place);
    return root->op == Op::deref && plain_space(spaces_of(root->operand())) == Space::unknown;
  }

  /// Whether its pointer is always one of the host's, so that an access needs no branch.
  bool is_in_heap(const Expr* place) {
    const Expr* root = root_of(place);
    return root->op == Op::deref && spaces_of(root->operand()) == host_space;
  }

  /// The device's pointer for one of the host's. Checked steps stay outside, as in other accesses.
  const Expr* followed(const Expr* pointer, bool to_write) {
    const bool is_check = pointer->op == Op::pointer_add &&
                          pointer->operand(1)->op == Op::bounded &&
                          (!to_write || pointer->operand(1)->operand()->is_literal(0));
    if (!is_check) return mixed_.follow(value(pointer), pointer->type->element, to_write);
    const Expr* first = followed(pointer->operand(), to_write);
    return retyped(pointer, first->type, {first, value(pointer->operand(1))});
  }

  const Expr* scaled(const Expr* count, std::uint64_t size) {
    const Type* u64 = build_.types.u64();
    return build_.binary(Op::multiply, build_.cast(u64, count), build_.literal(u64, size));
  }

  const Expr* mixed_address(const Expr* place) {
    if (place->op == Op::deref) return value(place->operand());
    const Expr* base = mixed_address(place->operand());
    return build_.binary(Op::add, base,
                         place->op == Op::member
                             ? build_.literal(base->type, place->field->offset)
                             : scaled(value(place->operand(1)), place->type->size));
  }

  const Expr* place(const Expr* node, const Type* view, bool to_write = false) {
    if (node->op == Op::variable) {
      return build_.module.add(
          Expr{.op = Op::variable, .type = view, .variable = variable(node->variable)});
    }
    if (node->op == Op::deref) {
      return retyped(
          node, view,
          {is_in_heap(node) ? followed(node->operand(), to_write) : value(node->operand())});
    }
    if (!node->is_part()) return value(node);
    std::vector<const Expr*> operands = {place(node->operand(), node->operand()->type, to_write)};
    if (node->op == Op::index) operands.push_back(value(node->operand(1)));
    return retyped(node, view, std::move(operands));
  }

  const Expr* value_as(const Expr* node, const Type* type) {
    const Expr* result = value(node);
    return node->type->is_pointer() ? mixed_.convert(result, spaces_of(node), type) : result;
  }

  const Expr* call(const Expr* node, const Function* original) {
    Frame& frame = *frame_.calls.at({node, original}).frame;
    if (!done_.contains(&frame))
      done_[&frame] = Copier(owner_, analysis_, frame, done_, failing_).run();
    Function* callee = done_[&frame];
    solution_.push_back(reinterpret_cast<std::uintptr_t>(callee));
    std::vector<const Expr*> arguments;
    arguments.reserve(callee->parameters.size());
    const std::size_t first = node->operands.size() - callee->parameters.size();
    for (std::size_t i = 0; i < callee->parameters.size(); ++i) {
      arguments.push_back(value_as(node->operand(first + i), callee->parameters[i]->type));
    }
    return build_.call(callee, std::move(arguments), node->location);
  }

  const Expr* builtin(const Expr* node) {
    std::vector<const Expr*> arguments;
    Builtin callee = *node->builtin;
    for (const Expr* operand : node->operands) {
      if (!operand->type->is_pointer() || uses_heap(callee)) {
        arguments.push_back(value_as(operand, build_.types.u64()));
        continue;
      }
      const bool is_written = (callee.written_arguments >> arguments.size() & 1) != 0;
      arguments.push_back(spaces_of(operand) == host_space ? followed(operand, is_written)
                                                           : value(operand));
      const Space space = arguments.back()->type->space;
      if (std::exchange(callee.suffixed, false))
        callee.name += std::string("_") + space_name(space);
      const bool exists = callee.name.starts_with("clk_")
                              ? build_.module.prelude_names.contains(callee.name)
                              : !callee.atomic || space == Space::global || space == Space::local;
      if (space != Space::unknown && exists) continue;
      throw UserError(
          {"address-space",
           space == Space::unknown
               ? "this operation needs to know which kind of memory it works on"
               : std::string("this operation does not work on ") + space_name(space) + " memory",
           "give it an element of a buffer or of local memory, and always of the same kind",
           node->location, frame_.chain()});
    }
    return build_.builtin(build_.module.add(callee), node->type, std::move(arguments),
                          node->location);
  }

  /// Two pointers in one representation.
  std::pair<const Expr*, const Expr*> pointer_pair(const Expr* node) {
    const Type* common =
        type_for(node->operand()->type, spaces_of(node->operand(0)) | spaces_of(node->operand(1)));
    const Expr* left = value_as(node->operand(0), common);
    return {left, value_as(node->operand(1), common)};
  }

  const Expr* pointer_operation(const Expr* node, const Type* type) {
    if (node->op == Op::cast) {
      const Expr* pointer = value(node->operand());
      return build_.cast(type, pointer->type->is_pointer()
                                   ? retyped(node, build_.types.u64(), {pointer})
                                   : mixed_.untagged(pointer));
    }
    if (node->op == Op::pointer_add || node->op == Op::byte_offset) {
      const Expr* pointer = value(node->operand());
      const Expr* amount = value(node->operand(1));
      if (type->is_pointer()) return retyped(node, type, {pointer, amount});
      return build_.binary(
          Op::add, pointer,
          scaled(amount, node->op == Op::pointer_add ? node->type->element->size : 1));
    }
    const auto [left, right] = pointer_pair(node);
    if (left->type->is_pointer() || node->op == Op::equal || node->op == Op::not_equal)
      return retyped(node, type, {left, right});
    // Order goes by the difference too: constant memory starts near 0, and code steps before it.
    const Expr* bytes = build_.cast(build_.types.i64(), build_.binary(Op::subtract, left, right));
    if (node->is_comparison()) return build_.binary(node->op, bytes, build_.zero(bytes->type));
    return build_.binary(Op::divide, bytes,
                         build_.literal(type, node->operand()->type->element->size));
  }

  const Expr* value(const Expr* node) {
    const Type* type =
        node->type->is_pointer() ? type_for(node->type, spaces_of(node)) : node->type;
    if (node->op == Op::call) return call(node, node->callee);
    const bool is_checked = node->op == Op::pointer_add && node->operand(1)->op == Op::bounded;
    if (node->op == Op::host_pointer ||
        (node->type->is_pointer() && spaces_of(node) == 0 && !is_checked))
      return build_.zero(type);
    if (is_place(node) || node->is_part()) {
      if (!is_mixed(node) || is_in_heap(node)) return place(node, type);
      return mixed_.load(mixed_address(node), spaces_of(root_of(node)->operand()), node->type,
                         type);
    }
    std::vector<const Expr*> operands;
    switch (node->op) {
      case Op::function_address:
        return owner_.function_number(node->callee);
      case Op::address:
        if (is_mixed(node->operand())) return mixed_address(node->operand());
        return retyped(node, type, {place(node->operand(), node->operand()->type)});
      case Op::builtin:
        return builtin(node);
      case Op::select:
        operands = {value(node->operand(0)), value_as(node->operand(1), type),
                    value_as(node->operand(2), type)};
        break;
      case Op::aggregate:
        for (const Expr* part : node->operands) {
          operands.push_back(value_as(
              part,
              part->type->is_pointer()
                  ? type_for(part->type, analysis_.operand_spaces(frame_, node, operands.size()))
                  : part->type));
        }
        break;
      default:
        if (!node->operands.empty() && node->operand()->type->is_pointer())
          return pointer_operation(node, type);
        for (const Expr* operand : node->operands) operands.push_back(value(operand));
    }
    return retyped(node, type, std::move(operands));
  }

  /// A call with effects cannot be dropped or wrapped, so its result is saved before it is
  /// converted.
  const Expr* converted_result(const Expr* call, Spaces spaces, const Type* type, Location location,
                               Block& out) {
    if (call->type == type) return call;
    Variable* result = build_.module.temporary(call->type, "result");
    out.push_back(declare(result, call, location));
    return mixed_.convert(build_.variable(result), spaces, type);
  }

  /// Tests the pointer against each function that it may be.
  const Expr* dispatch(const Expr* node, Location location, Block& out) {
    const Type* type =
        node->type->is_pointer() ? type_for(node->type, spaces_of(node)) : node->type;
    Variable* result = type->is_void() ? nullptr : build_.module.temporary(type, "result");
    if (result != nullptr) out.push_back(declare(result, nullptr, location));
    Block chain;
    for (const Function* callee : frame_.callees.at(node)) {
      const Expr* direct = call(node, callee);
      Block arm;
      if (result == nullptr) {
        arm.push_back({.kind = Kind::evaluate, .location = location, .value = direct});
      } else {
        const Spaces spaces = node->type->is_pointer()
                                  ? analysis_.result_spaces(*frame_.calls.at({node, callee}).frame)
                                  : 0;
        arm.push_back(assign(build_.variable(result),
                             converted_result(direct, noted(spaces), type, location, arm),
                             location));
      }
      const Expr* is_it =
          build_.binary(Op::equal, value(node->operand()), owner_.function_number(callee));
      Block rest = std::exchange(chain, {});
      if (rest.empty()) {
        chain = std::move(arm);
      } else {
        chain.push_back(if_then(is_it, std::move(arm), std::move(rest), location));
      }
    }
    if (chain.empty())
      chain = {{.kind = Kind::fail, .location = location, .text = "a call through a null pointer"}};
    std::ranges::move(chain, std::back_inserter(out));
    return result != nullptr ? build_.variable(result) : nullptr;
  }

  /// `type` is null if the value is not used.
  const Expr* statement_value(const Stmt& statement, const Type* type, Block& out) {
    const Expr* node = statement.value;
    if (type != nullptr && !has_side_effects(node)) return value_as(node, type);
    const Expr* result =
        node->op == Op::indirect_call ? dispatch(node, statement.location, out) : value(node);
    if (type == nullptr) return node->op == Op::indirect_call ? nullptr : result;
    return node->type->is_pointer()
               ? converted_result(result, spaces_of(node), type, statement.location, out)
               : result;
  }

  void store(const Stmt& statement, const Expr* target, const Type* view, Block& out) {
    const Expr* stored = statement_value(statement, view, out);
    if (!is_mixed(target) || is_in_heap(target))
      return out.push_back(assign(place(target, view, true), stored, statement.location));
    const Expr* call = mixed_.store(mixed_address(target), spaces_of(root_of(target)->operand()),
                                    target->type, stored);
    out.push_back({.kind = Kind::evaluate, .location = statement.location, .value = call});
  }

  void statement(const Stmt& original, Block& out) {
    Stmt copy{.kind = original.kind,
              .location = original.location,
              .text = original.text,
              .may_reorder = original.may_reorder};
    const Type* type = original.value != nullptr ? original.value->type : nullptr;
    if (original.is(Kind::assign)) {
      return store(original, original.target,
                   type->is_pointer() ? type_for(type, spaces_of(original.target)) : type, out);
    }
    if (original.is(Kind::declare)) {
      copy.variable = variable(original.variable);
      if (type != nullptr && copy.variable->type->is_slot()) {
        out.push_back(copy);
        return store(original, build_.variable(original.variable), type_of(original.variable), out);
      }
    }
    if (type != nullptr) {
      copy.value = statement_value(original,
                                   original.is(Kind::declare)    ? copy.variable->type
                                   : original.is(Kind::return_)  ? result_
                                   : original.is(Kind::evaluate) ? nullptr
                                                                 : type,
                                   out);
      if (copy.value == nullptr) return;
    }
    copy.head = block(original.head);
    copy.body = block(original.body);
    copy.other = block(original.other);
    out.push_back(std::move(copy));
  }

  Block block(const Block& original) {
    Block out;
    for (const Stmt& each : original) statement(each, out);
    return out;
  }

  SpaceInference& owner_;
  Builder& build_;
  MixedPointers& mixed_;
  PointsTo& analysis_;
  Frame& frame_;
  Done& done_;
  Usage usage_;
  std::uintptr_t failing_;
  const Type* result_ = nullptr;
  std::vector<std::uintptr_t> solution_;  // every answer that shaped the copy
  std::unordered_map<const Variable*, Variable*> variables_;
};

const Expr* SpaceInference::function_number(const Function* function) {
  return build_.literal(
      build_.types.u64(),
      function_numbers_.try_emplace(function, function_numbers_.size() + 1).first->second);
}

void SpaceInference::run(Kernel& kernel) {
  PointsTo analysis(kernel, build_.module.strict_aliasing);
  Copier::Done done;
  const bool synchronises =
      std::ranges::any_of(reachable_functions({kernel.entry}),
                          [](const Function* function) { return function->effects.synchronises; });
  // `lower_faults` treats kernels with barriers differently, so they need copies of their own.
  const bool runs_on = synchronises && kernel.entry->effects.may_fail;
  const std::uintptr_t failing = !runs_on ? 0 : kernel.location.in_library ? 1 : 2;
  kernel.entry = Copier(*this, analysis, analysis.entry(), done, failing).run();
  kernel.item = kernel.entry->body.back().value->callee;
  for (const Argument& argument : kernel.arguments) {
    if (argument.kind == Argument::Kind::address) argument.variable->type = build_.types.u64();
    if (argument.kind != Argument::Kind::range) continue;
    const bool is_local = argument.type->range->kind == Range::Kind::local_buffer;
    argument.variable->type = build_.types.pointer(argument.variable->type->element,
                                                   is_local ? Space::local : Space::global);
  }
}

/// A table can only point to other tables. A mixed pointer's tag for those is 0, so it reads well
/// either way.
const Expr* SpaceInference::table_entry(const Expr* entry) {
  return build_.rewrite(entry, true, [&](const Expr* node, bool is_value) {
    if (node->op == Op::function_address) return function_number(node->callee);
    if (node->variable != nullptr && node->type->holds_pointers &&
        known_tables_.insert(node->variable).second) {
      tables_.push_back(node->variable);
    }
    if (!is_value || !node->type->is_pointer()) return node;
    Expr typed = *node;
    typed.type = build_.types.pointer(node->type->element, Space::constant);
    return build_.module.add(std::move(typed));
  });
}

void SpaceInference::finish() {
  build_.folds_on_rewrite = false;
  while (!tables_.empty()) {
    Variable* table = tables_.back();
    tables_.pop_back();
    table->initializer = table_entry(table->initializer);
  }
}

}  // namespace clkc::passes
