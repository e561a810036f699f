#include "ir/builder.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "ir/builtins.hpp"
#include "ir/constants.hpp"
#include "ir/member_arrays.hpp"
#include "ir/walk.hpp"

namespace clkc::ir {
namespace {

bool is_zero(const Expr* value) { return value->op == Op::zero || value->is_literal(0); }

bool is_never_null(const Expr* pointer) {
  return pointer->op == Op::address || pointer->op == Op::function_address ||
         (pointer->op == Op::variable && pointer->variable->is_reference);
}

Space space_of(const Expr* place) {
  const Expr* root = root_of(place);
  return root->op == Op::deref ? root->operand()->type->space : Space::unknown;
}

/// Whether `parts` are just the fields of one record, in order; if so, that record.
const Expr* reassembled(const Type* type, const std::vector<const Expr*>& parts) {
  const Expr* whole = nullptr;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (type->fields[i].type->is_empty) continue;
    if (parts[i]->op != Op::member || parts[i]->field != &type->fields[i]) return nullptr;
    if (whole != nullptr && !same(whole, parts[i]->operand())) return nullptr;
    whole = parts[i]->operand();
  }
  return whole;
}

/// The `a < b` of `a <=> b` on integers or pointers, whose sign is all that a comparison with zero
/// takes; else null.
const Expr* three_way_in(const Expr* value) {
  if (!value->type->is_integer() || !value->type->is_signed) return nullptr;
  if (value->op == Op::cast && preserves_value(value->operand()->type, value->type))
    return three_way_in(value->operand());
  if (value->op != Op::select || value->operand(2)->op != Op::select) return nullptr;
  const Expr* less = value->operand(0);
  const Expr* rest = value->operand(2);
  const Expr* greater = rest->operand(0);
  const bool is_order =
      less->op == Op::less && greater->op == Op::greater && !less->operand()->type->is_floating() &&
      same(less->operand(0), greater->operand(0)) && same(less->operand(1), greater->operand(1));
  return is_order && value->operand(1)->is_literal() && value->operand(1)->signed_value() == -1 &&
                 rest->operand(1)->is_literal(1) && rest->operand(2)->is_literal(0)
             ? less
             : nullptr;
}

}  // namespace

const Expr* Builder::make(Op op, const Type* type, std::vector<const Expr*> operands) {
  return module.add(Expr{.op = op, .type = type, .operands = std::move(operands)});
}

const Expr* Builder::literal(const Type* type, std::uint64_t bits) {
  return module.literal(type, type->is_integer() ? wrap(type, bits) : bits);
}

const Expr* Builder::floating(const Type* type, double value) {
  return literal(type, type->size == 4 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                       : std::bit_cast<std::uint64_t>(value));
}

const Expr* Builder::zero(const Type* type) {
  return type->is_aggregate() ? make(Op::zero, type, {}) : literal(type, 0);
}

const Expr* Builder::variable(Variable* variable) { return module.name(variable, variable->type); }

const Expr* Builder::deref(const Expr* pointer, Location location) {
  const auto folded = [&](const Expr* place) {
    const Variable* root = root_of(place)->variable;
    const bool is_private = root != nullptr && root->is_automatic();
    if (location.in_library) return place;
    Reach& reach = module.folded_reaches[location.token];
    if (const Expr* member = member_array_of(place)) {
      if (std::ranges::none_of(reach.extents, [&](const Variable* each) {
            return is_member_extent(*each) && each->name == member->field->name;
          }))
        reach.extents.push_back(member_extent(module, member));
    } else {
      reach.add(is_private && is_plain_array(root->type)
                    ? Reach{.extents = {root}}
                    : Reach{.has_other_private = is_private, .has_other_memory = !is_private});
    }
    return place;
  };
  if (pointer->op == Op::address) {
    const Expr* place = pointer->operand();
    // `&array[k]` may be the array's end, which is wrong only here.
    const bool may_be_end = place->op == Op::index && place->operand(1)->op == Op::select;
    return folded(may_be_end ? index(place->operand(), place->operand(1), location) : place);
  }
  if (pointer->op == Op::pointer_add && pointer->operand()->op == Op::address) {
    const Expr* first = pointer->operand()->operand();
    if (first->op == Op::index && first->operand(1)->is_literal(0))
      return folded(index(first->operand(), pointer->operand(1), location));
  }
  return module.add(Expr{.op = Op::deref,
                         .type = pointer->type->element,
                         .operands = {pointer},
                         .location = location});
}

const Expr* Builder::member(const Expr* record, const Field* field) {
  if (record->op == Op::zero) return zero(field->type);
  if (record->op == Op::aggregate) {
    if (record->field == field) return record->operand();
    if (field->type->is_empty) return zero(field->type);
    if (record->field == nullptr && !field->overlaid) {
      return record->operand(field_position(record->type, field));
    }
  }
  return module.add(
      Expr{.op = Op::member, .type = field->type, .operands = {record}, .field = field});
}

const Expr* Builder::member(const Expr* record, const FieldPath& path) {
  for (const Field* field : path) record = member(record, field);
  return record;
}

const Expr* Builder::index(const Expr* array, const Expr* position, Location location) {
  const Type* element = array->type->element;
  if (position->is_literal() && position->bits < array->type->count &&
      (array->op == Op::zero || array->op == Op::aggregate)) {
    return position->bits < array->operands.size() ? array->operand(position->bits) : zero(element);
  }
  return module.add(
      Expr{.op = Op::index, .type = element, .operands = {array, position}, .location = location});
}

const Expr* Builder::address(const Expr* place) {
  if (place->op == Op::deref) return place->operand();
  return make(Op::address, types.pointer(place->type, space_of(place)), {place});
}

const Expr* Builder::unary(Op op, const Expr* operand) {
  const Type* type = operand->type;
  if (operand->is_literal()) {
    if (op == Op::logical_not) return boolean(operand->bits == 0);
    if (op == Op::bit_not) return literal(type, ~operand->bits);
    if (type->is_integer()) return literal(type, -operand->bits);
    return literal(type, operand->bits ^ (std::uint64_t{1} << (type->bits() - 1)));
  }
  if (op == Op::logical_not) {
    if (operand->op == op) return operand->operand();
    // With a NaN, !(a < b) is not a >= b.
    if (operand->is_comparison() &&
        (operand->op <= Op::not_equal || !operand->operand()->type->is_floating())) {
      return make(opposite_comparison(operand->op), type, operand->operands);
    }
  }
  return make(op, type, {operand});
}

const Expr* Builder::fold_identity(Op op, const Expr* left, const Expr* right) {
  if (op == Op::logical_and || op == Op::logical_or) {
    const std::uint64_t decisive = op == Op::logical_or ? 1 : 0;
    if (left->is_literal()) return left->bits == decisive ? left : right;
    if (right->is_literal()) return right->bits == decisive ? right : left;
    return nullptr;
  }
  if (!left->type->is_integer()) return nullptr;
  if (op == Op::not_equal && right->is_literal(0) && left->op == Op::cast &&
      left->operand()->type->is_bool())
    return left->operand();
  const bool zero_is_neutral = op == Op::add || op == Op::bit_or || op == Op::bit_xor;
  if (right->is_literal(0) &&
      (zero_is_neutral || op == Op::subtract || op == Op::shift_left || op == Op::shift_right)) {
    return left;
  }
  if (right->is_literal(1) && (op == Op::multiply || op == Op::divide)) return left;
  if ((left->is_literal(0) && zero_is_neutral) || (left->is_literal(1) && op == Op::multiply)) {
    return right;
  }
  const bool zero_absorbs = op == Op::multiply || op == Op::bit_and;
  return zero_absorbs && (left->is_literal(0) || right->is_literal(0)) ? zero(left->type) : nullptr;
}

const Expr* Builder::fold_pointer_comparison(Op op, const Expr* left, const Expr* right) {
  if (op != Op::equal && op != Op::not_equal) return nullptr;
  if (right->is_literal(0) && is_never_null(left)) return boolean(op == Op::not_equal);
  return same(left, right) ? boolean(op == Op::equal) : nullptr;
}

const Expr* Builder::binary(Op op, const Expr* left, const Expr* right) {
  const Type* type = op >= Op::equal ? types.boolean() : left->type;
  if (left->is_literal() && right->is_literal()) {
    if (const auto bits = fold_binary(op, left, right)) return literal(type, *bits);
  }
  if (const Expr* order = op >= Op::equal && right->is_literal(0) ? three_way_in(left) : nullptr)
    return binary(op, order->operand(0), order->operand(1));
  const Expr* folded = left->type->is_pointer() ? fold_pointer_comparison(op, left, right)
                                                : fold_identity(op, left, right);
  return folded != nullptr ? folded : make(op, type, {left, right});
}

const Expr* Builder::select(const Expr* condition, const Expr* if_true, const Expr* if_false) {
  if (condition->is_literal()) return condition->bits != 0 ? if_true : if_false;
  if (same(if_true, if_false)) return if_true;
  if (if_true->type->is_bool()) {
    if (if_false->is_literal(0)) return binary(Op::logical_and, condition, if_true);
    if (if_true->is_literal(1)) return binary(Op::logical_or, condition, if_false);
    if (if_true->is_literal(0)) {
      return binary(Op::logical_and, unary(Op::logical_not, condition), if_false);
    }
  }
  return make(Op::select, if_true->type, {condition, if_true, if_false});
}

const Expr* Builder::cast(const Type* type, const Expr* operand) {
  const Type* from = operand->type;
  if (from == type) return operand;
  if (type->is_pointer() && from->is_pointer()) {
    return byte_offset(type, operand, zero(types.i64()));
  }
  if (operand->op == Op::cast && from->is_integer() && !type->is_floating()) {
    // The step between changes nothing if it keeps the value, or all the bits that remain.
    const Type* source = operand->operand()->type;
    const bool keeps_bits = source->is_integer() && type->is_integer() && from->size >= type->size;
    if (keeps_bits || preserves_value(source, from)) return cast(type, operand->operand());
  }
  if (type->is_bool()) return binary(Op::not_equal, operand, zero(from));
  if (operand->is_literal()) {
    if (const auto bits = fold_cast(type, operand)) {
      Expr folded = *literal(type, *bits);
      if (type->is_integer() && from->is_integer() && folded.bits == operand->bits)
        folded.text = operand->text;
      return module.add(std::move(folded));
    }
  }
  return make(Op::cast, type, {operand});
}

const Expr* Builder::bit_cast(const Type* type, const Expr* operand) {
  if (operand->type == type) return operand;
  if (!type->is_floating() && !operand->type->is_floating()) return cast(type, operand);
  if (operand->is_literal()) return literal(type, operand->bits & low_mask(type->bits()));
  return make(Op::bit_cast, type, {operand});
}

const Expr* Builder::bounded(const Expr* position, const Expr* size, Location location,
                             const Expr* origin, bool is_of_view) {
  std::vector<const Expr*> operands = {position, size};
  if (origin != nullptr && !origin->is_literal(0)) {
    operands.push_back(origin);
  } else if (size->is_literal() && largest_value(position) < size->bits) {
    return position;
  }
  return module.add(Expr{.op = Op::bounded,
                         .is_of_view = is_of_view,
                         .type = position->type,
                         .operands = std::move(operands),
                         .location = location});
}

const Expr* Builder::pointer_add(const Expr* pointer, const Expr* count) {
  if (count->is_literal(0)) return pointer;
  if (count->is_literal() && pointer->op == Op::pointer_add && pointer->operand(1)->is_literal()) {
    return pointer_add(pointer->operand(),
                       literal(types.i64(), pointer->operand(1)->bits + count->bits));
  }
  return make(Op::pointer_add, pointer->type, {pointer, count});
}

const Expr* Builder::pointer_difference(const Expr* left, const Expr* right) {
  if (same(left, right)) return zero(types.i64());
  if (left->op == Op::pointer_add && left->operand(1)->op != Op::bounded &&
      same(left->operand(), right)) {
    return cast(types.i64(), left->operand(1));
  }
  return make(Op::pointer_difference, types.i64(), {left, right});
}

const Expr* Builder::part_at(const Expr* place, std::uint64_t offset, const Type* type) {
  if (offset == 0 && place->type == type) return place;
  // A byte pointer is for walking over the whole object, not one member of it.
  if (type->size == 1 && !type->is_record() && offset == 0) return nullptr;
  for (const Field& field : place->type->fields) {
    if (offset < field.offset || offset - field.offset >= field.type->size) continue;
    if (const Expr* part = part_at(member(place, &field), offset - field.offset, type)) return part;
  }
  return nullptr;
}

const Expr* Builder::byte_offset(const Type* type, const Expr* pointer, const Expr* bytes) {
  if (bytes->is_literal()) {
    if (bytes->bits == 0 && pointer->type == type) return pointer;
    if (bytes->bits == 0 && pointer->is_literal()) return literal(type, pointer->bits);
    if (pointer->op == Op::byte_offset && pointer->operand(1)->is_literal()) {
      return byte_offset(type, pointer->operand(),
                         literal(types.i64(), pointer->operand(1)->bits + bytes->bits));
    }
    std::int64_t offset = bytes->signed_value();
    for (const Expr* place = pointer->op == Op::address ? pointer->operand() : nullptr;
         place != nullptr; place = place->op == Op::member ? place->operand() : nullptr) {
      if (const Expr* part = offset >= 0 ? part_at(place, offset, type->element) : nullptr) {
        return address(part);
      }
      if (place->op == Op::member) offset += static_cast<std::int64_t>(place->field->offset);
    }
  }
  return make(Op::byte_offset, type, {pointer, bytes});
}

const Expr* Builder::aggregate(const Type* type, std::vector<const Expr*> parts,
                               const Field* union_member) {
  if (std::ranges::all_of(parts, is_zero)) return zero(type);
  if (type->is_record() && !type->is_union) {
    if (const Expr* whole = reassembled(type, parts)) return whole;
  }
  return module.add(
      Expr{.op = Op::aggregate, .type = type, .operands = std::move(parts), .field = union_member});
}

const Expr* Builder::builtin(const Builtin* callee, const Type* result,
                             std::vector<const Expr*> arguments, Location location) {
  return module.add(Expr{.op = Op::builtin,
                         .type = result,
                         .operands = std::move(arguments),
                         .builtin = callee,
                         .location = location});
}

const Expr* Builder::builtin(std::string_view name, const Type* result,
                             std::vector<const Expr*> arguments) {
  return builtin(builtin_named(name), result, std::move(arguments));
}

const Expr* Builder::call(Function* callee, std::vector<const Expr*> arguments, Location location) {
  return module.add(Expr{.op = Op::call,
                         .type = callee->result,
                         .operands = std::move(arguments),
                         .callee = callee,
                         .location = location});
}

const Expr* Builder::with_operands(const Expr* node, std::vector<const Expr*> operands) {
  if (operands == node->operands) return node;
  Expr copy = *node;
  copy.operands = std::move(operands);
  return module.add(std::move(copy));
}

const Expr* Builder::refold(const Expr* node, std::vector<const Expr*> operands) {
  if (operands == node->operands) return node;
  if (node->is_binary()) return binary(node->op, operands[0], operands[1]);
  switch (node->op) {
    case Op::deref:
      return deref(operands[0], node->location);
    case Op::member:
      return member(operands[0], node->field);
    case Op::index:
      return index(operands[0], operands[1], node->location);
    case Op::address:
      return address(operands[0]);
    case Op::negate:
    case Op::bit_not:
    case Op::logical_not:
      return unary(node->op, operands[0]);
    case Op::select:
      return select(operands[0], operands[1], operands[2]);
    case Op::cast:
      return cast(node->type, operands[0]);
    case Op::bit_cast:
      return bit_cast(node->type, operands[0]);
    case Op::bounded:
      return bounded(operands[0], operands[1], node->location,
                     operands.size() > 2 ? operands[2] : nullptr, node->is_of_view);
    case Op::pointer_add:
      return pointer_add(operands[0], operands[1]);
    case Op::pointer_difference:
      return pointer_difference(operands[0], operands[1]);
    case Op::byte_offset:
      return byte_offset(node->type, operands[0], operands[1]);
    case Op::aggregate:
      return aggregate(node->type, std::move(operands), node->field);
    case Op::indirect_call:
      if (operands[0]->op == Op::function_address &&
          operands[0]->callee->parameters.size() + 1 == operands.size()) {
        Function* callee = operands[0]->callee;
        operands.erase(operands.begin());
        for (std::size_t i = 0; i < operands.size(); ++i) {
          operands[i] = cast(callee->parameters[i]->type, operands[i]);
        }
        return call(callee, std::move(operands), node->location);
      }
      [[fallthrough]];
    default:
      return with_operands(node, std::move(operands));
  }
}

const Expr* Builder::rewrite(const Expr* expression, bool is_value, const Rewriter& rewriter) {
  if (expression == nullptr) return nullptr;
  std::vector<const Expr*> operands;  // filled only once one changes, which is the rare case
  for (std::size_t i = 0; i < expression->operands.size(); ++i) {
    const bool is_place = i == 0 && (expression->is_part() || expression->op == Op::address);
    const Expr* operand = rewrite(expression->operand(i), !is_place, rewriter);
    if (operand == expression->operand(i)) continue;
    if (operands.empty()) operands = expression->operands;
    operands[i] = operand;
  }
  if (!operands.empty()) {
    expression = folds_on_rewrite ? refold(expression, std::move(operands))
                                  : with_operands(expression, std::move(operands));
  }
  return rewriter(expression, is_value);
}

void Builder::rewrite(Stmt& statement, const Rewriter& rewriter) {
  statement.value = rewrite(statement.value, true, rewriter);
  statement.target = rewrite(statement.target, false, rewriter);
}

void Builder::rewrite(Block& block, const Rewriter& rewriter) {
  for_each_statement(block, [&](Stmt& statement) { rewrite(statement, rewriter); });
}

Stmt declare(Variable* variable, const Expr* value, Location location) {
  return {.kind = Stmt::Kind::declare, .location = location, .variable = variable, .value = value};
}

Stmt assign(const Expr* target, const Expr* value, Location location) {
  return {.kind = Stmt::Kind::assign, .location = location, .target = target, .value = value};
}

Stmt if_then(const Expr* condition, Block body, Block other, Location location) {
  return {.kind = Stmt::Kind::if_,
          .location = location,
          .value = condition,
          .body = std::move(body),
          .other = std::move(other)};
}

Stmt loop_while(const Expr* condition, Block body, Block step, Location location) {
  return {.kind = Stmt::Kind::loop,
          .location = location,
          .head = {{.kind = Stmt::Kind::loop_condition, .value = condition}},
          .body = std::move(body),
          .other = std::move(step)};
}

const Expr* checked_element(Builder& build, const Expr* check) {
  if (check->operands.size() < 3) return check->operand();
  const Expr* origin = check->operand(2);
  return build.cast(check->type,
                    build.binary(Op::add, origin, build.cast(origin->type, check->operand())));
}

const Expr* without_check(const Expr* node, bool /*is_value*/) {
  return node->op == Op::bounded ? node->operand() : node;
}

}  // namespace clkc::ir
