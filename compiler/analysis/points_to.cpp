#include "analysis/points_to.hpp"

#include <algorithm>

#include "analysis/captures.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

constexpr std::size_t most_frames = 200000;

/// After this many different keys a call keeps one frame of its own, which ends the search even if
/// each frame's locals feed the next key.
constexpr int most_key_changes = 4;

std::int64_t offset_of_operand(const Expr* aggregate, std::size_t position) {
  const bool is_struct = aggregate->type->is_record() && !aggregate->type->is_union;
  return is_struct ? static_cast<std::int64_t>(aggregate->type->fields[position].offset) : 0;
}

bool has_part(const Type* whole, const Type* part) {
  if (whole->is_array()) return has_part(whole->element, part);
  return whole == part || std::ranges::any_of(whole->fields, [&](const Field& field) {
           return has_part(field.type, part);
         });
}

bool can_call(const Expr* call, const Function* callee) {
  const auto fits = [](const Type* first, const Type* second) {
    return first == second || (first->is_pointer() && second->is_pointer());
  };
  return fits(call->type, callee->result) &&
         std::equal(call->operands.begin() + 1, call->operands.end(), callee->parameters.begin(),
                    callee->parameters.end(), [&](const Expr* given, const Variable* wanted) {
                      return fits(given->type, wanted->type);
                    });
}

}  // namespace

CallChain Frame::chain() const {
  CallChain calls;
  for (const Frame* frame = this; frame->caller != nullptr; frame = frame->caller) {
    calls.insert(calls.begin(), {frame->function->display_name, frame->call_location});
  }
  if (!calls.empty()) calls.front().location = {};  // the entry's own call is none of the user's
  return calls;
}

PointsTo::PointsTo(Kernel& kernel, bool strict_aliasing, Tracing tracing)
    : kernel_(kernel), strict_aliasing_(strict_aliasing), tracing_(tracing) {
  stored_pointer_ = memory_.add({.space = host_space});
  for (const Space space : {Space::private_, Space::global, Space::constant, Space::local}) {
    anonymous_[bit_of(space)] = memory_.add({.space = bit_of(space)});
  }
  plain_bytes_ = anonymous_[bit_of(Space::private_)];
  for (Argument& argument : kernel.arguments) {
    const Variable* variable = argument.variable;
    if (argument.kind == Argument::Kind::address && variable->type->is_pointer()) {
      globals_[variable] = new_private(variable->type);
      memory_.cell({globals_[variable], 0}) = memory_.address_of(stored_pointer_);
      continue;
    }
    if (argument.kind != Argument::Kind::range) {
      globals_[variable] =
          memory_.add({variable->type, bit_of(variable->space), variable, &argument});
      continue;
    }
    const bool is_local = argument.type->range->kind == Range::Kind::local_buffer;
    const std::size_t elements = memory_.add(
        {nullptr, bit_of(is_local ? Space::local : Space::global), variable, &argument});
    globals_[variable] = new_private(variable->type);
    memory_.cell({globals_[variable], 0}) =
        with_extent(memory_.address_of(elements), argument.variable, &argument);
  }
  frames_.emplace_back().function = kernel.entry;
  do {
    memory_.changed = false;
    ++round_;
    analyse(entry());
  } while (memory_.changed);
  report_refusals();
}

std::size_t PointsTo::new_private(const Type* type) {
  if (!type->holds_pointers) return plain_bytes_;
  return memory_.add({.type = type, .space = bit_of(Space::private_), .holds_cells = true});
}

std::size_t PointsTo::temporary_for(Frame& frame, const Expr* value) {
  const auto [entry, is_new] = frame.objects.try_emplace(value);
  if (is_new) entry->second = new_private(value->type);
  return entry->second;
}

std::size_t PointsTo::object_of(Frame& frame, const Variable* variable) {
  const bool is_captured = variable->storage == Variable::Storage::captured;
  if (!variable->type->holds_pointers && !is_captured) return anonymous_[bit_of(variable->space)];
  auto& known = variable->is_automatic() ? frame.objects : globals_;
  if (const auto found = known.find(variable); found != known.end()) return found->second;
  const std::size_t object = memory_.add({.type = variable->type,
                                          .space = bit_of(variable->space),
                                          .variable = variable,
                                          .holds_cells = true});
  known[variable] = object;
  if (variable->initializer != nullptr)
    initialise(memory_.address_of(object), variable->initializer);
  return object;
}

Spaces PointsTo::spaces_of(Frame& frame, const Variable* variable) {
  return memory_.cell({object_of(frame, variable), 0}).spaces;
}

Spaces PointsTo::result_spaces(const Frame& frame) {
  return memory_.cell({frame.result, 0}).spaces;
}

Spaces PointsTo::operand_spaces(Frame& frame, const Expr* aggregate, std::size_t position) {
  return memory_.cell({temporary_for(frame, aggregate), offset_of_operand(aggregate, position)})
      .spaces;
}

void PointsTo::analyse(Frame& frame) {
  if (frame.round == round_) return;
  frame.round = round_;
  Frame* const outer = std::exchange(frame_, &frame);
  const Location outer_location = here_;
  active_.push_back(frame.function);
  for_each_statement(frame.function->body, [&](const Stmt& each) { statement(each); });
  active_.pop_back();
  frame_ = outer;
  here_ = outer_location;
}

void PointsTo::statement(const Stmt& statement) {
  here_ = statement.location;
  const Expr* value = statement.value;
  if (value == nullptr) return;
  if (statement.is(Stmt::Kind::declare) && value->type->is_pointer()) {
    store(memory_.address_of(object_of(*frame_, statement.variable)),
          as_held_by(pointer(value), statement.variable));
  } else if (statement.is(Stmt::Kind::declare)) {
    initialise(memory_.address_of(object_of(*frame_, statement.variable)), value);
  } else if (statement.is(Stmt::Kind::return_)) {
    initialise(memory_.address_of(frame_->result), value);
  } else if (statement.is(Stmt::Kind::assign)) {
    const Pointer target = locate(statement.target);
    if (frame_ != &entry()) access(target, Access::write);
    access_bytes(statement.target, target, Access::write);
    const Spaces stored = initialise(target, value);
    kernel_.heap.stores_pointers |=
        (value->type->holds_pointers || frame_->function->role == Function::Role::copy_bytes) &&
        (target.spaces & (host_space | bit_of(Space::global))) != 0;
    if (value->type->is_pointer()) frame_->spaces[statement.target] = stored;
  } else {
    evaluate(value);
  }
}

Spaces PointsTo::initialise(const Pointer& to, const Expr* value) {
  if (value->type->is_pointer()) return store(to, pointer(value));
  if (value->type->holds_pointers) {
    copy(to, locate_read(value), value->type, value->type->size);
  } else {
    evaluate(value);
  }
  return 0;
}

Pointer PointsTo::locate(const Expr* place) {
  switch (place->op) {
    case Op::variable:
      return with_extent(memory_.address_of(object_of(*frame_, place->variable)), place->variable);
    case Op::deref: {
      Pointer result = pointer(place->operand());
      if (place->location.token != 0) here_ = place->location;
      return result;
    }
    case Op::member:
      return after_step(
          memory_.moved(locate(place->operand()), static_cast<std::int64_t>(place->field->offset)),
          place);
    case Op::index: {
      evaluate(place->operand(1));
      Pointer array = locate(place->operand());
      if (place->operand(1)->is_literal(0)) return array;
      return after_step(memory_.stepped(array, place->type->size), place);
    }
    case Op::call:
    case Op::indirect_call:
      return call(place);
    default:
      break;
  }
  Pointer whole = memory_.address_of(temporary_for(*frame_, place));
  for (std::size_t i = 0; i < place->operands.size(); ++i) {
    if (place->op == Op::aggregate) {
      initialise(memory_.moved(whole, offset_of_operand(place, i)), place->operand(i));
    } else {
      initialise(whole, place->operand(i));
    }
  }
  return whole;
}

Pointer PointsTo::locate_read(const Expr* value) {
  Pointer at = locate(value);
  access(at, Access::read);
  access_bytes(value, at, Access::read);
  return at;
}

void PointsTo::evaluate(const Expr* value) {
  if (value->type->is_pointer()) {
    pointer(value);
  } else if (value->op == Op::builtin) {
    builtin(value);
  } else if (value->op == Op::call || value->op == Op::indirect_call) {
    call(value);
  } else if (is_place(value) || value->is_part() || value->type->holds_pointers) {
    locate_read(value);
  } else if (value->op == Op::host_pointer) {
    refuse_host_pointer(value->text);
  } else if (value->operands.size() == 2 && value->operand()->type->is_pointer()) {
    Pointer compared = pointer(value->operand(0));
    unite(compared, pointer(value->operand(1)));
    meet_host_pointers(compared, true);
  } else {
    for (const Expr* operand : value->operands) evaluate(operand);
  }
}

Pointer PointsTo::pointer(const Expr* value) {
  Pointer result = compute_pointer(value);
  frame_->spaces[value] = result.spaces;
  if (tracing_ != Tracing::spaces) frame_->pointers[value] = result;
  meet_host_pointers(result, false);
  for (const Target target : frame_ != &entry() ? result.targets : std::vector<Target>()) {
    const Object& object = memory_[target.object];
    if (!object.misuse.empty()) refuse_host_pointer(object.misuse);
  }
  return result;
}

Pointer PointsTo::compute_pointer(const Expr* value) {
  switch (value->op) {
    case Op::literal:
      return {};
    case Op::address:
      return locate(value->operand());
    case Op::host_pointer:
    case Op::function_address: {
      const auto [entry, is_new] = globals_.try_emplace(
          value->callee != nullptr ? static_cast<const void*>(value->callee) : value);
      if (is_new) {
        entry->second =
            memory_.add({.space = value->callee != nullptr ? function_space : host_space,
                         .function = value->callee,
                         .misuse = value->text});
      }
      return memory_.address_of(entry->second);
    }
    case Op::pointer_add: {
      evaluate(value->operand(1));
      const Pointer from = pointer(value->operand());
      // A check of `*p` is written as a step of 0, which leaves the pointer where it is.
      const Expr* count = value->operand(1);
      if (count->op == Op::bounded && count->operand()->is_literal(0))
        return after_step(from, value);
      check_step(value, from);
      return after_step(memory_.stepped(from, value->type->element->size), value);
    }
    case Op::byte_offset: {
      const Expr* bytes = value->operand(1);
      evaluate(bytes);
      Pointer cast = pointer(value->operand());
      // A virtual call has a branch for each class, and an object of known type takes only its own.
      if (value->operand()->type->element->is_polymorphic &&
          is_called_virtually(value->type->element)) {
        std::erase_if(cast.targets, [&](const Target& target) {
          const Type* whole = memory_[target.object].type;
          return whole != nullptr && !has_part(whole, value->type->element);
        });
      }
      check_step(value, cast);
      for (Target& target : cast.targets) {
        target.is_punned = !value->type->element->holds_pointers &&
                           (target.is_punned || value->operand()->type->element->holds_pointers);
      }
      return after_step(
          memory_.moved(cast, bytes->is_literal() ? bytes->signed_value() : Target::anywhere),
          value);
    }
    case Op::select: {
      evaluate(value->operand(0));
      Pointer either = pointer(value->operand(1));
      unite(either, pointer(value->operand(2)));
      return either;
    }
    default:
      return load(locate_read(value));
  }
}

void PointsTo::builtin(const Expr* node) {
  for (std::size_t i = 0; i < node->operands.size(); ++i) {
    if (!node->operand(i)->type->is_pointer()) {
      evaluate(node->operand(i));
      continue;
    }
    const Pointer at = pointer(node->operand(i));
    if (node->location.token != 0) here_ = node->location;
    access(at, Access::read);
    if ((node->builtin->written_arguments >> i & 1) != 0)
      access(at, Access::write, node->builtin->atomic);
  }
}

/// Gives the address of the result.
Pointer PointsTo::call(const Expr* node) {
  if (node->op == Op::call) return call(node, node->callee);
  const Pointer candidates = pointer(node->operand());
  here_ = node->location;
  access(candidates, Access::read);
  if (kernel_.heap.is_allowed && (candidates.spaces & ~function_space) != 0) {
    refuse("captured-pointer", "a kernel cannot call a function through a pointer from the host",
           "pass the function as a lambda, or make it a virtual member of a class");
  }
  Pointer result = memory_.address_of(temporary_for(*frame_, node));
  std::vector<Function*> callees;
  for (const Target target : candidates.targets) {
    Function* callee = memory_[target.object].function;
    if (callee == nullptr || !can_call(node, callee)) continue;
    callees.push_back(callee);
    const Pointer returned = call(node, callee);
    if (node->type->is_pointer()) store(result, load(returned));
    if (node->type->is_record() && node->type->holds_pointers)
      copy(result, returned, node->type, node->type->size);
  }
  frame_->callees[node] = std::move(callees);
  return result;
}

Pointer PointsTo::call(const Expr* node, Function* callee) {
  const std::size_t first = node->op == Op::indirect_call ? 1 : 0;
  std::vector<Pointer> given(callee->parameters.size());
  Frame::Key key;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Expr* argument = node->operand(first + i);
    if (argument->type->is_pointer()) {
      key.emplace_back(Target::anywhere,
                       given[i] = as_held_by(pointer(argument), callee->parameters[i]));
    } else if (argument->type->holds_pointers) {
      // A copy of its own has just the pointers that are passed.
      given[i] = memory_.address_of(argument_copy(node, i, argument->type));
      initialise(given[i], argument);
      key.emplace_back(Target::anywhere, Pointer());
      const auto& cells = memory_[given[i].targets.front().object].cells;
      key.insert(key.end(), cells.begin(), cells.end());
    } else {
      evaluate(argument);
    }
  }
  here_ = node->location;
  if (std::ranges::count(active_, callee) > 0) {
    refuse("recursion",
           "a kernel cannot use recursion, and '" + callee->display_name +
               "' calls itself through a pointer",
           "use a loop");
    report_refusals();
    return {};
  }
  if (callee->role == Function::Role::copy_bytes) {
    const Expr* size = node->operand(first + 2);
    copy(given[0], given[1], nullptr, size->is_literal() ? size->bits : ~std::uint64_t{0});
  }

  Frame& frame = frame_for(node, callee, std::move(key));
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Type* type = callee->parameters[i]->type;
    const Pointer parameter = memory_.address_of(object_of(frame, callee->parameters[i]));
    if (type->is_pointer()) store(parameter, given[i]);
    if (type->is_record() && type->holds_pointers) copy(parameter, given[i], type, type->size);
  }
  analyse(frame);
  return memory_.address_of(frame.result);
}

std::size_t PointsTo::argument_copy(const Expr* call, std::size_t position, const Type* type) {
  const auto [entry, is_new] =
      frame_->objects.try_emplace(static_cast<const void*>(&call->operands[position]));
  if (is_new) entry->second = new_private(type);
  return entry->second;
}

Frame& PointsTo::frame_for(const Expr* node, Function* callee, Frame::Key key) {
  // The variables of each depth would otherwise double the frames of the next.
  if (callee->is_recursive) key.clear();
  Frame::Call& site = frame_->calls[{node, callee}];
  if (site.frame != nullptr && (site.changes > most_key_changes || site.key == key))
    return *site.frame;
  Frame* own = nullptr;
  Frame*& frame = ++site.changes > most_key_changes ? own : shared_frames_[{callee, key}];
  if (frame == nullptr) {
    if (frames_.size() > most_frames) {
      throw UserError(
          {"limit", "this kernel passes pointers along more than 200000 different chains of calls",
           "pass values instead", here_, frame_->chain()});
    }
    frame = &frames_.emplace_back();
    *frame = {.function = callee,
              .caller = frame_,
              .call_location = node->location,
              .result = new_private(callee->result)};
  }
  memory_.changed |= site.frame != nullptr;
  site.key = std::move(key);
  return *(site.frame = frame);
}

}  // namespace clkc::analysis
