// The executor's places, loads and stores.
#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"

namespace clkc::races {

using ir::Expr;
using ir::Op;
using ir::Type;
using ir::Variable;

namespace {

constexpr Interval offset_range = {-(Int{1} << 63), (Int{1} << 63) - 1};

std::optional<std::uint64_t> fixed_offset(const Value& place) {
  if (!place.term || !place.term.is_constant() || place.term->constant < 0) return std::nullopt;
  return place.term->constant;
}

/// A lambda's capture goes by its own name, wherever in the launched object that lambda lies.
std::string name_of(const ir::Kernel& kernel, const Variable* object) {
  const auto argument = std::ranges::find(kernel.arguments, object, &ir::Argument::variable);
  const auto known = kernel.spellings.find(object);
  const std::string& spelling =
      known != kernel.spellings.end() && !known->second.empty() ? known->second : object->name;
  if (argument == kernel.arguments.end()) return spelling;
  std::string name;
  for (const ir::Step& step : argument->path) {
    if (step.kind != ir::Step::Kind::member) continue;
    if (step.from->is_closure) {
      name = step.field->name;
    } else if (!name.empty()) {
      return spelling;
    }
  }
  return name.empty() ? spelling : name;
}

}  // namespace

bool Executor::is_shared(const Variable* object) const {
  return object != nullptr &&
         (object->storage == Variable::Storage::group ||
          std::ranges::any_of(kernel_.arguments, [&](const ir::Argument& argument) {
            return argument.variable == object && argument.written;
          }));
}

bool Executor::is_recording(const Type* type) const {
  return type->size != 0 && !type->is_empty && !state_.is_dead && quiet_ == 0 && budget_ >= 0;
}

Access* Executor::record(Access::Kind kind, const Value& place, const Type* type) {
  if (!is_shared(place.object) || !is_recording(type)) return nullptr;
  return &trace_.accesses.emplace_back(Access{kind, place, name_of(kernel_, place.object), type,
                                              state_.reach, phase_, here_, calls_, loop_depth_ > 0,
                                              accesses_++});
}

/// As if each object lay far from all others. So does each unknown offset into it, which then
/// varies with the item as its inputs do.
Term Executor::address_of(const Value& place) {
  Term offset = place.term ? place.term : number(0);
  std::set<std::uint32_t> inputs;
  for (const Term input : place.inputs) {
    inputs.insert(input->serial);
    offset = offset + input + -Sum(input).constant;
  }
  const int region =
      region_numbers_.try_emplace({place.object, std::move(inputs)}, region_numbers_.size())
          .first->second;
  return number(Int{region + 1} << 80) + offset;
}

Value Executor::captured(const Variable* variable, std::uint64_t offset, const Type* type) {
  if (is_whole(type)) return {wrap(launch_.captured(variable, offset), range_of(type))};
  Value whole{.inputs = {address_of({number(offset), variable})}};
  for (const ir::Field& field : type->fields) {
    if (--budget_ > 0 && !type->is_union)
      whole.set_part(field.offset, field.type,
                     captured(variable, offset + field.offset, field.type));
  }
  return whole;
}

Value Executor::read(const Expr* node, const Value& place) {
  const ir::Location outer = here_;
  move_to(ir::root_of(node)->location);
  Value value = load(place, node->type);
  here_ = outer;
  return value;
}

Value Executor::load(const Value& place, const Type* type) {
  read_source(place, type);
  const Variable* object = place.object;
  const std::optional<std::uint64_t> offset = fixed_offset(place);
  if (const auto own = state_.variables.find(object); own != state_.variables.end())
    return offset ? own->second.part(*offset, type) : own->second.mixed_with(place);
  if (object == nullptr || object->storage == Variable::Storage::table) return place.as_unknown();
  if (object->storage == Variable::Storage::captured && !object->type->is_pointer() &&
      !object->may_change) {
    return offset ? captured(object, *offset, type) : place.as_unknown();
  }
  record(Access::Kind::read, place, type);
  return {.inputs = {address_of(place)}, .is_loaded = true, .picks_input = place.picks_input};
}

void Executor::store(const Value& place, const Type* type, const Value& value) {
  if (place.object == nullptr) return forget_escaped();
  const auto own = state_.variables.find(place.object);
  if (own == state_.variables.end()) return;
  if (const std::optional<std::uint64_t> offset = fixed_offset(place))
    return own->second.set_part(*offset, type, value);
  own->second = own->second.mixed_with(value).mixed_with(place);
}

void Executor::assign(const ir::Stmt& statement) {
  const Value value = evaluate(statement.value);
  const Value place = locate(statement.target);
  move_to(statement.location);
  if (Access* write = record(Access::Kind::write, place, statement.target->type)) {
    write->stored = value.as_unknown().inputs;
    write->is_update = std::ranges::count(write->stored, address_of(place)) > 0 ||
                       ir::any_node(statement.value, [&](const Expr* node) {
                         return ir::same(node, statement.target);
                       });
    write->may_keep_value = value.picks_input;
  }
  store(place, statement.target->type, value);
}

void Executor::forget_escaped() {
  for (auto& [variable, value] : state_.variables) {
    if (escaped_.contains(variable)) value = {};
  }
}

/// An index that wraps is as good as out of bounds, and the term is far simpler if it does not.
Term Executor::without_wrap(Term index) {
  const Sum sum(index);
  Term plain = number(sum.constant);
  for (auto [atom, factor] : sum.parts) {
    if (atom->form == Node::Form::wrap && atom->range.high >= INT32_MAX) {
      const Interval range = atom->range;
      atom = without_wrap(atom->operands.front());
      demand(is_within(atom, range));
    }
    plain = plain + atom * factor;
  }
  return plain;
}

/// Whether a loaded index that the term goes into is likely to lead to a place of the item's own:
/// it differs by item, or walks through a segment whose length is data.
bool Executor::is_own_part(Term term) const {
  return term && (term.uses(uses_id) || std::ranges::any_of(trace_.rounds, [&](const Round& round) {
                    return !round.is_late && variables_in(term, uses_round).contains(round.number);
                  }));
}

Value Executor::moved(Value pointer, const Value& count, std::uint64_t size) {
  note_uses({count.term});
  if (pointer.term && count.term) {
    pointer.term = pointer.term + without_wrap(wrap(count.term, offset_range)) * size;
    return pointer;
  }
  Value lost = pointer.mixed_with(count);
  lost.object = pointer.object;
  lost.has_own_part |= is_own_part(pointer.term) || is_own_part(count.term);
  if (!pointer.term && !count.term) return lost;
  // What holds for one choice is not demanded of the others.
  const Term is_defined = state_.reach.is_defined;
  for (const Term start : pointer.candidates()) {
    for (const Term step : count.candidates())
      lost.choices.push_back(moved({start}, {step}, size).term);
  }
  state_.reach.is_defined = is_defined;
  return lost;
}

Value Executor::locate(const Expr* place) {
  if (place->op == Op::variable) return {number(0), place->variable};
  if (place->op == Op::deref) return evaluate(place->operand());
  if (!place->is_part()) return {};
  const Value base = locate(place->operand());
  if (place->op == Op::member) return moved(base, {number(place->field->offset)}, 1);
  return moved(base, evaluate(place->operand(1)), ir::storage_type(place)->size);
}

}  // namespace clkc::races
