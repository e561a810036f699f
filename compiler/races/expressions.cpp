// The executor's expressions, memory and calls.
#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"

namespace clkc::races {

using ir::Expr;
using ir::Op;
using ir::Type;
using ir::Variable;

namespace {

bool is_whole(const Type* type) { return type->is_integer() || type->is_bool(); }

std::optional<std::uint64_t> fixed_offset(const Value& place) {
  std::uint64_t offset = 0;
  return place.term && place.term->simplify().is_numeral_u64(offset) ? std::optional(offset)
                                                                     : std::nullopt;
}

/// The part of a whole variable's or aggregate's value that has `type` at `offset`.
Value part_of(const Value& whole, std::uint64_t offset, const Type* type) {
  Value part = whole;
  part.parts.clear();
  for (const auto& [at, scalar] : whole.parts) {
    if (at == offset && !type->is_aggregate()) {
      const bool fits = !scalar.term ||
                        (scalar.term->get_sort().bv_size() == type->bits() && !type->is_floating());
      return fits ? scalar : scalar.as_unknown();
    }
    if (at >= offset && at < offset + type->size) part.parts.emplace_back(at - offset, scalar);
  }
  return type->is_aggregate() ? part : part.as_unknown();
}

void set_part(Value& whole, std::uint64_t offset, const Type* type, const Value& value) {
  std::erase_if(whole.parts, [&](const auto& part) {
    const std::uint64_t size = part.second.term ? part.second.term->get_sort().bv_size() / 8 : 1;
    return part.first + size > offset && part.first < offset + type->size;
  });
  if (!type->is_aggregate()) return static_cast<void>(whole.parts.emplace_back(offset, value));
  for (const auto& [at, scalar] : value.parts) whole.parts.emplace_back(offset + at, scalar);
  const Value rest = Value{.inputs = whole.inputs, .is_loaded = whole.is_loaded}.mixed_with(
      {.inputs = value.inputs, .is_loaded = value.is_loaded});
  whole.inputs = rest.inputs;
  whole.is_loaded = rest.is_loaded;
}

bool mentions_any(const z3::expr& term, const std::vector<z3::expr>& variables) {
  z3::expr_vector from(term.ctx());
  z3::expr_vector to(term.ctx());
  for (const z3::expr& variable : variables) {
    from.push_back(variable);
    to.push_back(term.ctx().bv_val(0, 64));
  }
  return !z3::eq(z3::expr(term).substitute(from, to), term);
}

}  // namespace

bool Executor::is_shared(const Variable* object) const {
  return object != nullptr &&
         (object->storage == Variable::Storage::group ||
          std::ranges::any_of(kernel_.arguments, [&](const ir::Argument& argument) {
            return argument.variable == object && argument.written;
          }));
}

Access* Executor::record(Access::Kind kind, const Value& place, const Type* type) {
  if (!is_shared(place.object) || state_.is_dead || quiet_ > 0) return nullptr;
  return &trace_.accesses.emplace_back(
      Access{kind, place, type, state_.reach, phase_, here_, calls_});
}

Value Executor::captured(const Variable* variable, std::uint64_t offset, const Type* type) {
  if (!is_whole(type)) return {};
  const std::string name = "unknown" + std::to_string(unknowns_.size());
  const auto [entry, is_new] =
      unknowns_.try_emplace({variable, offset}, context_.bv_const(name.c_str(), 64));
  if (is_new) trace_.unknowns.push_back(entry->second);
  return {resized(type->is_bool() ? entry->second & 1 : entry->second, false, type->bits())};
}

Value Executor::load(const Value& place, const Type* type) {
  const Variable* object = place.object;
  const std::optional<std::uint64_t> offset = fixed_offset(place);
  if (const auto own = state_.variables.find(object); own != state_.variables.end()) {
    return offset ? part_of(own->second, *offset, type) : own->second.mixed_with(place);
  }
  if (object == nullptr || object->storage == Variable::Storage::table) return place.as_unknown();
  const bool is_argument = object->storage == Variable::Storage::captured &&
                           !object->type->is_pointer() && !object->may_change;
  if (is_argument && offset && type->is_record()) {
    Value whole;
    for (const ir::Field& field : type->fields) {
      set_part(whole, field.offset, field.type,
               load({number(*offset + field.offset), object}, field.type));
    }
    return whole;
  }
  if (is_argument) return offset ? captured(object, *offset, type) : place.as_unknown();
  record(Access::Kind::read, place, type);
  Value loaded = place.as_unknown();
  loaded.is_loaded = true;
  loaded.has_own_part = false;
  return loaded;
}

void Executor::store(const Value& place, const Type* type, const Value& value) {
  if (place.object == nullptr) return forget_escaped();
  const auto own = state_.variables.find(place.object);
  if (own == state_.variables.end()) return;
  if (const std::optional<std::uint64_t> offset = fixed_offset(place))
    return set_part(own->second, *offset, type, value);
  own->second = own->second.mixed_with(value).mixed_with(place);
}

void Executor::forget_escaped() {
  for (auto& [variable, value] : state_.variables) {
    if (escaped_.contains(variable)) value = value.as_unknown();
  }
}

Value Executor::moved(Value pointer, const Value& count, bool is_signed, std::uint64_t size) {
  if (pointer.term && count.term) {
    pointer.term = *pointer.term + resized(*count.term, is_signed, 64) * number(size);
    return pointer;
  }
  Value lost = pointer.mixed_with(count);
  lost.object = pointer.object;
  for (const Value& known : {pointer, count}) {
    lost.has_own_part |= known.term && (mentions_any(*known.term, geometry_.id) ||
                                        mentions_any(*known.term, geometry_.group));
  }
  return lost;
}

Value Executor::locate(const Expr* place) {
  if (place->op == Op::variable) return {number(0), place->variable};
  if (place->op == Op::deref) return evaluate(place->operand());
  const Value base = locate(place->operand());
  if (place->op == Op::member) return moved(base, {number(place->field->offset)}, false, 1);
  const Value position = evaluate(place->operand(1));
  const bool is_signed = place->operand(1)->type->is_signed;
  // Running over the end of one row into the next is another kind of mistake.
  if (position.term) {
    state_.reach.condition =
        state_.reach.condition &&
        z3::ule(resized(*position.term, is_signed, 64), number(place->operand()->type->count - 1));
  }
  return moved(base, position, is_signed, place->type->size);
}

void Executor::barrier() {
  if (!state_.is_dead && quiet_ == 0) trace_.barriers.push_back({state_.reach, here_, calls_});
  ++phase_;
}

Value Executor::builtin(const Expr* node) {
  const ir::Builtin& callee = *node->builtin;
  if (callee.name.starts_with("get_") && node->operands.size() == 1 &&
      node->operand()->bits < geometry_.id.size() && node->operand()->is_literal()) {
    const std::size_t d = geometry_.id.size() - 1 - node->operand()->bits;
    const std::map<std::string, z3::expr> queries = {
        {"get_local_id", geometry_.id[d]},
        {"get_group_id", geometry_.group[d]},
        {"get_global_id", geometry_.group[d] * geometry_.group_size[d] + geometry_.id[d]},
        {"get_local_size", geometry_.group_size[d]},
        {"get_global_size", geometry_.extent[d]},
        {"get_num_groups", z3::udiv(geometry_.extent[d], geometry_.group_size[d])}};
    if (queries.contains(callee.name))
      return {resized(queries.at(callee.name), false, node->type->bits())};
  }
  Value result;
  for (const Expr* operand : node->operands) {
    const Value argument = evaluate(operand);
    result = result.mixed_with(argument);
    if (!operand->type->is_pointer()) continue;
    if (callee.atomic && !callee.name.ends_with("load"))
      record(Access::Kind::atomic, argument, operand->type->element);
    if (!is_shared(argument.object)) forget_escaped();
    result = {};  // nothing says what it gives, such as a ticket that no other item has
    break;
  }
  if (callee.synchronises) barrier();
  return result;
}

Value Executor::call(const Expr* node) {
  const ir::Function& callee = *node->callee;
  std::vector<Value> arguments;
  Value blend;
  for (const Expr* operand : node->operands)
    blend = blend.mixed_with(arguments.emplace_back(evaluate(operand)));
  if (!node->location.in_library) here_ = node->location;
  if (callee.role == ir::Function::Role::vouches) return {};
  const bool is_collective = callee.effects.synchronises && callee.location.in_library;
  const bool only_computes = callee.effects.pure() && !callee.effects.reads_memory &&
                             !is_whole(callee.result) && !callee.result->holds_pointers &&
                             !callee.result->is_record();
  const bool jumps = ir::any_statement(
      callee.body, [](const ir::Stmt& each) { return each.is(ir::Stmt::Kind::label); });
  if (is_collective || only_computes || jumps || budget_ < 0) {
    if (callee.effects.writes_memory) forget_escaped();
    if (is_collective) barrier();
    if (callee.effects.synchronises && !is_collective) ++phase_;
    return callee.effects.synchronises ? Value{} : blend;
  }

  const State entry = state_;
  Exits outer = std::exchange(exits_, {});
  const ir::Location call_location = here_;
  calls_.push_back(
      {callee.display_name, &callee != kernel_.item ? node->location : ir::Location{}});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    set_part(state_.variables[callee.parameters[i]] = {}, 0, callee.parameters[i]->type,
             arguments[i]);
  }
  run(callee.body);
  rejoin(entry, exits_.returns);
  calls_.pop_back();
  here_ = call_location;
  exits_ = std::move(outer);
  Value result = std::exchange(state_.variables[&result_], {});
  std::erase_if(state_.variables,
                [&](const auto& each) { return !entry.variables.contains(each.first); });
  return callee.result->is_void() ? Value{} : part_of(result, 0, callee.result);
}

/// `?:`, `&&` and `||`, whose later operands are read only sometimes.
Value Executor::choose(const Expr* node) {
  const Value test = evaluate(node->operand(0));
  std::vector<Value> arms;
  z3::expr defined = context_.bool_val(true);
  for (std::size_t i = 1; i < node->operands.size(); ++i) {
    const Reach outer = state_.reach;
    const int branch = state_.branch;
    assume(node->operand(0), i == 1 && node->op != Op::logical_or);
    arms.push_back(evaluate(node->operand(i)));
    state_.reach = outer;
    state_.branch = branch;
  }
  if (!test.term || !arms.front().term || !arms.back().term ||
      arms.front().object != arms.back().object) {
    return test.mixed_with(arms.front()).mixed_with(arms.back());
  }
  if (node->op != Op::select) return {apply(node, {*test.term, *arms.front().term}, defined)};
  return {z3::ite(*test.term != 0, *arms.front().term, *arms.back().term), arms.front().object};
}

Value Executor::operate(const Expr* node) {
  std::vector<Value> operands;
  std::vector<z3::expr> terms;
  Value blend;
  for (const Expr* operand : node->operands) {
    const Value& value = operands.emplace_back(evaluate(operand));
    blend = blend.mixed_with(value);
    if (value.term && (is_whole(operand->type) ||
                       (node->is_comparison() && value.object == operands.front().object)))
      terms.push_back(*value.term);
  }
  if (is_whole(node->type) && node->op != Op::bit_cast && !terms.empty() &&
      terms.size() == operands.size()) {
    return {apply(node, terms, state_.reach.condition)};
  }
  if (node->op == Op::add && is_whole(node->type)) {
    blend.has_own_part |= moved({}, operands[0], false, 1).has_own_part ||
                          moved({}, operands[1], false, 1).has_own_part;
  }
  return blend;
}

Value Executor::evaluate(const Expr* node) {
  --budget_;
  if (node->op == Op::variable && node->type->is_pointer() &&
      node->variable->storage == Variable::Storage::captured) {
    return {number(0), node->variable};
  }
  if (ir::is_place(node)) return load(locate(node), node->type);
  switch (node->op) {
    case Op::literal:
      return is_whole(node->type) ? Value{resized(number(node->bits), false, node->type->bits())}
                                  : Value{};
    case Op::address: {
      Value place = locate(node->operand());
      escaped_.insert(place.object);
      return place;
    }
    case Op::bounded:
      return evaluate(node->operand());
    case Op::pointer_add:
    case Op::byte_offset: {
      const Value pointer = evaluate(node->operand());
      return moved(pointer, evaluate(node->operand(1)), node->operand(1)->type->is_signed,
                   node->op == Op::pointer_add ? node->type->element->size : 1);
    }
    case Op::member:
      return part_of(evaluate(node->operand()), node->field->offset, node->type);
    case Op::index: {
      const Value array = evaluate(node->operand());
      return array.mixed_with(evaluate(node->operand(1)));
    }
    case Op::aggregate: {
      Value whole;
      for (std::size_t i = 0; i < node->operands.size() && budget_ > 0; ++i) {
        const Type* type = node->operand(i)->type;
        const std::uint64_t offset = node->type->is_array() ? i * type->size
                                     : node->type->is_union ? 0
                                                            : node->type->fields[i].offset;
        if (!type->is_empty) set_part(whole, offset, type, evaluate(node->operand(i)));
      }
      return whole;
    }
    case Op::select:
    case Op::logical_and:
    case Op::logical_or:
      return choose(node);
    case Op::builtin:
      return builtin(node);
    case Op::call:
      return call(node);
    default:
      return operate(node);
  }
}

}  // namespace clkc::races
