// The executor's expressions and calls.
#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"

namespace clkc::races {

using ir::Expr;
using ir::Op;

namespace {

/// Anything larger is a hash or the like, which no solver would see through.
constexpr std::uint32_t heaviest_term = 150;

}  // namespace

void Executor::note_uses(std::initializer_list<Term> terms) {
  for (const Term term : terms) trace_.uses |= term ? term->uses : 0;
}

void Executor::barrier() {
  if (!state_.is_dead && quiet_ == 0 && budget_ >= 0)
    trace_.barriers.push_back({state_.reach, here_, calls_});
  ++phase_;
}

/// What a built-in such as `get_local_id` gives, or no term.
Term Executor::position(const Expr* node) {
  const std::string& name = node->builtin->name;
  // A collective has barriers either way, so one way will do.
  if (name == "clk_has_warps") return number(1);
  if (name == "clk_shuffle_width") return number(32);
  const std::size_t rank = launch_.dimensions.size();
  if (!launch_.is_grouped || !name.starts_with("get_") || node->operands.size() != 1) return {};
  const Term which = evaluate(node->operand()).term;
  if (!which || !which.is_constant() || which->constant < 0 || which->constant >= Int{rank})
    return {};
  const auto& [extent, size, id, group] = launch_.dimensions[rank - 1 - which->constant];
  if (name == "get_local_id") return id;
  if (name == "get_group_id") return group;
  if (name == "get_global_id") return group * size + id;
  if (name == "get_local_size") return size;
  if (name == "get_global_size") return extent;
  return name == "get_num_groups" ? quotient(extent, size) : Term();
}

Value Executor::builtin(const Expr* node) {
  if (const Term known = position(node)) return {known};
  const ir::Builtin& callee = *node->builtin;
  Value result;
  bool takes_pointer = false;
  for (const Expr* operand : node->operands) {
    const Value argument = evaluate(operand);
    result = result.mixed_with(argument);
    if (!operand->type->is_pointer()) continue;
    if (callee.atomic && !takes_pointer && callee.name.find("load") == std::string::npos)
      record(Access::Kind::atomic, argument, operand->type->element);
    if (!callee.pure && !is_shared(argument.object)) forget_escaped();
    takes_pointer = true;
  }
  if (callee.synchronises) barrier();
  result.picks_input |= callee.name.ends_with("min") || callee.name.ends_with("max");
  // Nothing says what those give, such as a ticket that no other item has.
  return takes_pointer || callee.synchronises ? Value{} : result;
}

Value Executor::call(const Expr* node) {
  const ir::Function& callee = *node->callee;
  std::vector<Copy> arguments;
  Value blend;
  for (const Expr* operand : node->operands)
    blend = blend.mixed_with(arguments.emplace_back(evaluate_copy(operand)).value);
  move_to(node->location);
  if (callee.role == ir::Function::Role::vouches) return {};
  if (callee.role == ir::Function::Role::copy_bytes) copy_bytes(node, arguments);
  const bool is_collective = callee.effects.synchronises && callee.location.in_library;
  const bool only_computes =
      callee.effects.pure() && !callee.effects.reads_memory && callee.result->is_floating();
  const bool may_skip_reads = std::ranges::any_of(arguments, [&](const Copy& each) {
    return each.source && (!callee.location.in_library || each.source->type->is_aggregate());
  });
  if (!is_collective && budget_ >= 0 && (!only_computes || may_skip_reads) && can_follow(callee)) {
    const Value result = enter(node, arguments);
    blend.picks_input |= result.picks_input;
    return only_computes ? blend : result;
  }
  for (const Copy& each : arguments) {
    // Nothing says which members it uses.
    if (each.source && !each.source->type->is_aggregate()) trace_.accesses.push_back(*each.source);
  }
  if (only_computes) return blend;
  if (callee.effects.writes_memory) forget_escaped();
  if (is_collective) barrier();
  if (callee.effects.synchronises && !is_collective) ++phase_;
  return {};
}

Value Executor::enter(const Expr* node, const std::vector<Copy>& arguments) {
  const ir::Function& callee = *node->callee;
  const State entry = state_;
  Exits outer = std::exchange(exits_, {});
  const ir::Location call_location = here_;
  calls_.push_back(
      {callee.display_name, &callee != kernel_.item ? node->location : ir::Location{}});
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const ir::Variable* parameter = callee.parameters[i];
    (state_.variables[parameter] = {}).set_part(0, parameter->type, arguments[i].value);
    sources_.erase(parameter);
    if (const auto& source = arguments[i].source)
      sources_.emplace(parameter, Source{*source, true});
  }
  run(callee.body);
  rejoin(entry, exits_.returns);
  calls_.pop_back();
  here_ = call_location;
  exits_ = std::move(outer);
  const Value result = std::exchange(state_.variables[&result_], {});
  std::erase_if(state_.variables,
                [&](const auto& each) { return !entry.variables.contains(each.first); });
  return callee.result->is_void() ? Value{} : result.part(0, callee.result);
}

/// `?:`, `&&` and `||`, whose later operands are read only sometimes.
Value Executor::choose(const Expr* node) {
  const Value test = evaluate(node->operand(0));
  const auto arm = [&](std::size_t operand, bool holds) {
    const Reach reach = state_.reach;
    const int branch = state_.branch;
    const bool was_dead = state_.is_dead;
    assume(node->operand(0), test, holds);
    Value value = evaluate(node->operand(operand));
    state_.reach = reach;
    state_.branch = branch;
    state_.is_dead = was_dead;
    return value;
  };
  if (node->op == Op::logical_and) return chosen(test, arm(1, true), {number(0)});
  if (node->op == Op::logical_or) return chosen(test, {number(1)}, arm(1, false));
  const Value if_true = arm(1, true);
  return chosen(test, if_true, arm(2, false));
}

Value Executor::operate(const Expr* node) {
  if (node->operands.empty()) return {};
  const Value a = evaluate(node->operands.front());
  const bool is_binary = node->operands.size() > 1;
  const Value b = is_binary ? evaluate(node->operands.back()) : a;
  Value result = combine(node, a, b);
  if (result.term || !is_whole(node->type) || (is_binary && !a.term && !b.term)) return result;
  // What holds for one choice is not demanded of the others.
  const Term is_defined = state_.reach.is_defined;
  for (const Term left : a.candidates()) {
    for (const Term right : is_binary ? b.candidates() : std::vector{left})
      result.choices.push_back(combine(node, {left, a.object}, {right, b.object}).term);
  }
  state_.reach.is_defined = is_defined;
  if (std::ranges::count(result.choices, Term()) > 0) result.choices.clear();
  return result;
}

Value Executor::combine(const Expr* node, const Value& a, const Value& b) {
  const ir::Type* from = node->operand()->type;
  if (node->op != Op::cast) note_uses({a.term, b.term});
  if (from->is_pointer() && node->type->is_pointer() && node->op == Op::cast) return a;
  const bool relates_pointers = node->is_comparison() || node->op == Op::pointer_difference;
  if (a.term && b.term && is_whole(node->type) &&
      (is_whole(from) || (relates_pointers && a.object == b.object))) {
    Term result;
    if (node->op == Op::pointer_difference) {
      result = quotient(a.term - b.term, number(std::max<std::uint64_t>(from->element->size, 1)));
    } else if (a.term->weight + b.term->weight <= heaviest_term) {
      try {
        result = apply(node->op, a.term, b.term, state_.reach.is_defined);
      } catch (const Unrepresentable&) {
        result = {};
      }
    }
    // Signed arithmetic that overflows is undefined, so it need not wrap.
    const bool is_exact =
        node->type->is_signed && node->op != Op::cast && node->op != Op::shift_left;
    if (result && node->type->is_bool()) return {is_true(result)};
    if (result) return {is_exact ? result : wrap(result, range_of(node->type))};
  }
  Value blend = a.mixed_with(b);
  blend.picks_input |= node->op == Op::bit_or || node->op == Op::bit_and;
  if (node->op == Op::add || node->op == Op::subtract || node->op == Op::multiply)
    blend.has_own_part |= is_own_part(a.term) || is_own_part(b.term);
  return blend;
}

Value Executor::assemble(const Expr* node) {
  Value whole;
  for (std::size_t i = 0; i < node->operands.size() && budget_ > 0; ++i) {
    const ir::Type* type = node->operand(i)->type;
    const std::uint64_t offset = node->type->is_array() ? i * type->size
                                 : node->type->is_union ? 0
                                                        : node->type->fields[i].offset;
    if (!type->is_empty) whole.set_part(offset, type, evaluate(node->operand(i)));
  }
  return whole;
}

Value Executor::look_again(const Expr* node) {
  ++quiet_;
  Value value = evaluate(node);
  --quiet_;
  return value;
}

Value Executor::evaluate(const Expr* node) {
  if (--budget_ < 0) return {};
  if (node->op == Op::variable && node->type->is_pointer() &&
      node->variable->storage == ir::Variable::Storage::captured) {
    return {number(0), node->variable};
  }
  if (ir::is_place(node)) return read(node, locate(node));
  switch (node->op) {
    case Op::literal:
      if (is_whole(node->type)) return {wrap(number(node->bits), range_of(node->type))};
      return {.inputs = {number(node->bits)}};
    case Op::zero:
      return {.inputs = {number(0)}};
    case Op::address: {
      Value place = locate(node->operand());
      escaped_.insert(place.object);
      return place;
    }
    case Op::bounded: {
      // Running over the end of one row into the next is another kind of mistake.
      Value index = evaluate(node->operand());
      if (index.term && node->operand(1)->is_literal() && node->operands.size() == 2)
        demand(is_within(index.term, {0, Int{node->operand(1)->bits} - 1}));
      return index;
    }
    case Op::pointer_add:
    case Op::byte_offset: {
      const Value pointer = evaluate(node->operand());
      return moved(pointer, evaluate(node->operand(1)),
                   node->op == Op::pointer_add ? node->type->element->size : 1);
    }
    case Op::member:
      return evaluate(node->operand()).part(node->field->offset, node->type);
    case Op::aggregate:
      return assemble(node);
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
