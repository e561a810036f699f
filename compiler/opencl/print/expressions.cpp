#include "opencl/print/expressions.hpp"

#include <algorithm>

#include "ir/builder.hpp"
#include "ir/builtins.hpp"
#include "ir/walk.hpp"
#include "opencl/print/text.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

Space space_of(const Expr* place) {
  const Expr* root = root_of(place);
  if (root->op == Op::deref) return root->operand()->type->space;
  return root->op == Op::variable ? root->variable->space : Space::private_;
}

/// Whether it is a `size_t` or the like to C, which has 32 bits on some devices.
bool has_size_of_device(const Expr* value) {
  return value->op == Op::pointer_difference ||
         (value->op == Op::builtin && value->builtin->name.starts_with("get_"));
}

/// Long text goes in pieces, which C joins.
std::string string_literal(std::string_view bytes) {
  constexpr std::size_t longest = 72;
  std::vector<std::string> parts = {quoted(bytes.substr(0, longest))};
  for (std::size_t start = longest; start < bytes.size(); start += longest)
    parts.push_back(quoted(bytes.substr(start, longest)));
  return joined(parts, " ");
}

std::optional<std::string> as_text(const Expr* array) {
  const Type* element = array->type->element;
  if (!element->is_integer() || element->size != 1 || !element->is_signed) return std::nullopt;
  std::string bytes;
  for (const Expr* part : array->operands) {
    if (!part->is_literal()) return std::nullopt;
    bytes += static_cast<char>(part->bits);
  }
  bytes.resize(bytes.find_last_not_of('\0') + 1);
  const std::size_t readable =
      std::ranges::count_if(bytes, [](char c) { return c >= ' ' || c == '\n'; });
  return readable * 2 > bytes.size() ? std::optional(bytes) : std::nullopt;
}

}  // namespace

ExpressionPrinter::Precedence ExpressionPrinter::precedence_of(Op op) {
  static const std::map<Op, Precedence> levels = {{Op::add, additive},
                                                  {Op::subtract, additive},
                                                  {Op::multiply, multiplicative},
                                                  {Op::divide, multiplicative},
                                                  {Op::remainder, multiplicative},
                                                  {Op::shift_left, shift},
                                                  {Op::shift_right, shift},
                                                  {Op::bit_and, bit_and},
                                                  {Op::bit_or, bit_or},
                                                  {Op::bit_xor, bit_xor},
                                                  {Op::equal, equality},
                                                  {Op::not_equal, equality},
                                                  {Op::logical_and, logical_and},
                                                  {Op::logical_or, logical_or}};
  const auto found = levels.find(op);
  return found != levels.end() ? found->second : relational;
}

std::string ExpressionPrinter::slot_member(const Expr* use) {
  return use->type->is_pointer() && !use->is_literal(0)
             ? std::string("to_") + space_name(use->type->space)
             : "bits";
}

std::string ExpressionPrinter::with_null(const char* macro, const Expr* pointer,
                                         const std::string& text) {
  if (!has_own_null(pointer->type) || pointer->is_literal(0)) return text;
  return declarations_.prelude_name(macro) + "(" + space_name(pointer->type->space) + ", " + text +
         ")";
}

std::string ExpressionPrinter::slot_value(const Expr* stored) {
  return with_null("clk_for_slot", stored, value(stored));
}

std::string ExpressionPrinter::at_least(Precedence precedence, const Text& text) {
  return text.precedence >= precedence ? text.text : "(" + text.text + ")";
}

ExpressionPrinter::Operand ExpressionPrinter::as_written(const Expr* node) const {
  return {node, node->type};
}

ExpressionPrinter::Operand ExpressionPrinter::peeled(const Expr* node) const {
  if (node->is_literal() && fits_int(node)) return {node, declarations_.module.types.i32()};
  return node->op == Op::cast && node->operand()->type->is_number() ? as_written(node->operand())
                                                                    : as_written(node);
}

/// Conversions that lose something stay in sight.
ExpressionPrinter::Operand ExpressionPrinter::unconverted(const Expr* node) const {
  const Operand bare = peeled(node);
  const bool loses = bare.type->is_floating()
                         ? !node->type->is_floating() || node->type->size < bare.type->size
                         : node->type->is_integer() && node->type->size < bare.type->size;
  return (loses || node->type->is_pointer()) && !node->is_literal() ? as_written(node) : bare;
}

/// An index or a shift count, whose type does not matter as long as its value is kept.
ExpressionPrinter::Operand ExpressionPrinter::as_count(const Expr* node) const {
  const Operand bare = peeled(node);
  const bool keeps =
      node->is_literal() || (bare.type->is_integer() &&
                             (node->type->size == 8 || preserves_value(bare.type, node->type)));
  return keeps ? bare : as_written(node);
}

const Type* ExpressionPrinter::common_type(const Type* left, const Type* right) const {
  if (left->is_floating() != right->is_floating()) return left->is_floating() ? left : right;
  const auto promoted = [&](const Type* type) {
    return type->size < 4 ? declarations_.module.types.i32() : type;
  };
  left = promoted(left);
  right = promoted(right);
  if (left->size != right->size) return left->size > right->size ? left : right;
  return left->is_signed ? right : left;
}

/// Drops the casts that C's usual arithmetic conversions would put back.
std::pair<ExpressionPrinter::Operand, ExpressionPrinter::Operand> ExpressionPrinter::balanced(
    const Expr* left, const Expr* right) const {
  for (const auto& pair :
       {std::pair(peeled(left), peeled(right)), std::pair(as_written(left), peeled(right)),
        std::pair(peeled(left), as_written(right))}) {
    if (left->type->is_number() && common_type(pair.first.type, pair.second.type) == left->type)
      return pair;
  }
  return {as_written(left), as_written(right)};
}

ExpressionPrinter::Text ExpressionPrinter::print(Operand operand) {
  return operand.node->is_literal() ? literal(operand.node, operand.type != operand.node->type)
                                    : print(operand.node);
}

ExpressionPrinter::Text ExpressionPrinter::literal(const Expr* node, bool as_int) {
  const Type* type = node->type;
  if (type->is_pointer()) return {"0"};
  if (type->is_bool()) return {node->bits != 0 ? "true" : "false"};
  declarations_.current().uses_double |= type->is_floating() && type->size == 8;
  if (!node->text.empty() && !is_static_) {
    const Text name{declarations_.constant_name(node)};
    const bool is_int = type->size < 4 || type == declarations_.module.types.i32();
    return fits_int(node) && !as_int && !is_int ? cast_to(type, name) : name;
  }
  const std::string text =
      type->is_floating() ? floating_text(node, is_static_) : integer_text(node, as_int);
  return {text, text.starts_with('-') || text.starts_with("(double)") ? prefix : postfix};
}

ExpressionPrinter::Text ExpressionPrinter::cast_to(const Type* type, const Text& operand) {
  return {"(" + declarations_.spell(type) + ")" + at_least(prefix, operand), prefix};
}

/// A null pointer is otherwise just `0`.
ExpressionPrinter::Text ExpressionPrinter::typed(const Expr* pointer) {
  return pointer->is_literal() ? cast_to(pointer->type, print(pointer)) : print(pointer);
}

ExpressionPrinter::Text ExpressionPrinter::moved(const Type* type, const Text& pointer,
                                                 const std::string& bytes) {
  if (bytes == "0") return cast_to(type, pointer);
  Types& types = declarations_.module.types;
  const std::string base = cast_to(types.pointer(types.u8(), type->space), pointer).text;
  const bool goes_back =
      bytes.starts_with('-') && bytes.find_first_not_of("0123456789", 1) == std::string::npos;
  return cast_to(type, {base + (goes_back ? " - " + bytes.substr(1) : " + " + bytes), additive});
}

ExpressionPrinter::Text ExpressionPrinter::address(const Expr* place) {
  if (place->op == Op::index && place->operand(1)->is_literal(0)) return storage(place->operand());
  if (place->op == Op::deref) return typed(place->operand());
  if (place->op == Op::member && place->field->overlaid) {
    return moved(declarations_.module.types.pointer(place->type, space_of(place)),
                 address(place->operand()), std::to_string(place->field->offset));
  }
  return {"&" + at_least(prefix, storage(place)), prefix};
}

ExpressionPrinter::Text ExpressionPrinter::member(const Expr* node) {
  const Expr* record = node->operand();
  if (Declarations::wrapped_member(record->type) != nullptr) return storage(record);
  if (node->field->overlaid) return {"*" + at_least(prefix, address(node)), prefix};
  const std::string& name = declarations_.field_name(record->type, node->field);
  const bool has_arrow = (record->op == Op::deref && record->operand()->op != Op::pointer_add) ||
                         (record->op == Op::member && record->field->overlaid);
  return {has_arrow ? at_least(postfix, address(record)) + "->" + name
                    : at_least(postfix, storage(record)) + "." + name};
}

/// A place as it is declared, without looking into a pointer slot.
ExpressionPrinter::Text ExpressionPrinter::storage(const Expr* place) {
  const auto subscript = [&](const Text& base, const Expr* position) {
    return Text{at_least(postfix, base) + "[" + in_any_width(as_count(position)).text + "]"};
  };
  switch (place->op) {
    case Op::variable:
      return {place->variable->space == Space::constant ? declarations_.table_name(place->variable)
                                                        : names.at(place->variable)};
    case Op::member:
      return member(place);
    case Op::index:
      return subscript(storage(place->operand()), place->operand(1));
    case Op::deref: {
      const Expr* pointer = place->operand();
      declarations_.spell(storage_type(place));
      if (pointer->op == Op::pointer_add && !pointer->operand(1)->is_literal(0))
        return subscript(typed(pointer->operand()), pointer->operand(1));
      return {"*" + at_least(prefix, address(place)), prefix};
    }
    default:
      return print(place);
  }
}

bool ExpressionPrinter::is_slot(const Expr* place) const {
  return (place->op == Op::member ? declarations_.pointers.declared_type(place->field)
                                  : storage_type(place))
      ->is_slot();
}

ExpressionPrinter::Text ExpressionPrinter::binary(const Expr* node) {
  const Precedence own = precedence_of(node->op);
  auto [left, right] = balanced(node->operand(0), node->operand(1));
  if (node->is_comparison() && node->operand()->type->is_integer()) {
    // A comparison of whole numbers comes out the same in any type that holds both.
    const Operand bare_left = peeled(node->operand(0));
    const Operand bare_right = peeled(node->operand(1));
    const auto fits = [&](Operand bare) {
      if (bare.node->is_literal() && bare.node->bits <= INT32_MAX) return true;
      return bare.type->is_integer() && preserves_value(bare.type, node->operand()->type) &&
             preserves_value(bare.type, common_type(bare_left.type, bare_right.type));
    };
    if (fits(bare_left) && fits(bare_right))
      std::tie(left, right) = std::pair(bare_left, bare_right);
  }
  if (own == shift) {
    const Operand bare = peeled(node->operand(0));
    left = common_type(bare.type, bare.type) == node->type ? bare : as_written(node->operand(0));
    right = as_count(node->operand(1));
  }
  // Few readers trust C's order among comparisons, bit operations and `||`.
  const auto side = [&](Operand operand, Precedence lowest) {
    const Text text = print(operand);
    const bool is_doubtful = own == logical_or ? text.precedence == logical_and
                             : own == equality || own == relational
                                 ? text.precedence <= shift || text.text.starts_with('!')
                                 : own >= bit_or && own <= shift && text.precedence != own &&
                                       (text.precedence < prefix || text.text.starts_with('!'));
    return is_doubtful ? "(" + text.text + ")" : at_least(lowest, text);
  };
  const std::string first = side(left, own);
  const bool associates = own == logical_or || own == logical_and;
  return {first + " " + operator_spelling(node->op) + " " +
              side(right, associates ? own : static_cast<Precedence>(own + 1)),
          own};
}

/// The front end marks each conversion of a double with `l`, which only some drivers may see.
std::string ExpressionPrinter::format_literal(std::string_view format) {
  std::string printed;
  std::size_t done = 0;
  for (std::size_t at = format.find('%'); at < format.size(); at = format.find('%', at + 1)) {
    at = std::min(format.find_first_not_of("-+ #0123456789.", at + 1), format.size() - 1);
    if (format[at] != 'l' || format.find_first_of("aefgAEFG", at) != at + 1) continue;
    printed += string_literal(format.substr(done, at - done)) + " " +
               declarations_.prelude_name("CLK_OF_DOUBLE") + " ";
    done = at + 1;
  }
  return printed + string_literal(format.substr(done));
}

ExpressionPrinter::Text ExpressionPrinter::call(const Expr* node) {
  if (node->op == Op::builtin && kind_of(*node->builtin) == BuiltinKind::constant)
    return {declarations_.prelude_name(node->builtin->name)};
  const bool is_overloaded = node->op == Op::builtin && !node->builtin->name.starts_with("get_") &&
                             !node->builtin->name.starts_with("clk_bad_");
  std::vector<std::string> arguments;
  for (const Expr* argument : node->operands) {
    if (argument->op == Op::text && arguments.empty()) {
      arguments.push_back(format_literal(argument->text));
      continue;
    }
    // C widens narrow results to int, and has no null of a given type.
    const bool is_vague = (argument->type->is_integer() && argument->type->size < 4 &&
                           !is_place(argument) && argument->op != Op::cast) ||
                          (argument->type->is_pointer() && argument->is_literal());
    arguments.push_back(!is_overloaded ? converted(argument)
                        : is_vague     ? cast_to(argument->type, print(argument)).text
                                       : value(argument));
  }
  if (node->op == Op::builtin)
    declarations_.current().uses_printf |= node->builtin->name == "printf";
  declarations_.current().uses_double |= node->type->is_floating() && node->type->size == 8;
  return {(node->op == Op::call ? declarations_.function_name(node->callee)
                                : declarations_.prelude_name(node->builtin->name)) +
          "(" + joined(arguments) + ")"};
}

ExpressionPrinter::Text ExpressionPrinter::print(const Expr* node) {
  const Text text = in_any_width(node);
  return has_size_of_device(node) ? cast_to(node->type, text) : text;
}

/// For where only the value counts, and not its type.
ExpressionPrinter::Text ExpressionPrinter::in_any_width(Operand operand) {
  return has_size_of_device(operand.node) ? in_any_width(operand.node) : print(operand);
}

/// Code often steps a little before an array's start. Only global addresses are too large to wrap.
ExpressionPrinter::Text ExpressionPrinter::pointer_order(const Expr* node) {
  const Expr apart{.op = Op::pointer_difference, .operands = node->operands};
  return {in_any_width(&apart).text + " " + operator_spelling(node->op) + " 0", relational};
}

ExpressionPrinter::Text ExpressionPrinter::in_any_width(const Expr* node) {
  if (node->op >= Op::less && node->op <= Op::greater_equal &&
      node->operand()->type->is_pointer() && node->operand()->type->space != Space::global &&
      node->operand()->type->element->size > 0)
    return pointer_order(node);
  if (node->is_binary()) return binary(node);
  switch (node->op) {
    case Op::literal:
      return literal(node, false);
    case Op::text:
      return {string_literal(node->text)};
    case Op::zero:
    case Op::aggregate:
      if (const Field* only = Declarations::wrapped_member(node->type);
          only != nullptr && !declarations_.pointers.declared_type(only)->is_slot()) {
        return print(unwrapped(node));
      }
      return {"(" + declarations_.spell(node->type) + ")" +
              (node->type->is_array() && as_text(node) ? "{" + braces(node) + "}" : braces(node))};
    case Op::negate:
    case Op::bit_not:
    case Op::logical_not: {
      const std::string operand = at_least(prefix, print(node->operand()));
      return {
          operator_spelling(node->op) + (operand.starts_with('-') ? "(" + operand + ")" : operand),
          prefix};
    }
    case Op::select: {
      const std::string test = at_least(logical_or, print(node->operand(0)));
      const auto [first, second] = balanced(node->operand(1), node->operand(2));
      const std::string if_true = at_least(logical_or, print(first));
      return {test + " ? " + if_true + " : " + print(second).text, conditional};
    }
    case Op::cast:
      return cast_to(node->type, in_any_width(node->operand()));
    case Op::bit_cast:
      return {"as_" + declarations_.spell(node->type) + "(" + value(node->operand()) + ")"};
    case Op::address:
      return address(node->operand());
    case Op::pointer_add: {
      declarations_.spell(node->type->element);
      const Expr* count = node->operand(1);
      if (count->is_literal(0)) return typed(node->operand());
      const std::string base = at_least(additive, typed(node->operand()));
      if (count->op == Op::negate && count->type->size == 8)
        return {base + " - " + at_least(multiplicative, print(as_count(count->operand()))),
                additive};
      return {base + " + " + at_least(multiplicative, print(as_count(count))), additive};
    }
    case Op::pointer_difference: {
      declarations_.spell(node->operand()->type->element);
      const std::string left = at_least(additive, typed(node->operand(0)));
      return {left + " - " + at_least(multiplicative, typed(node->operand(1))), additive};
    }
    case Op::byte_offset:
      return moved(node->type, print(node->operand()),
                   at_least(multiplicative, print(as_count(node->operand(1)))));
    case Op::builtin:
    case Op::call:
      return call(node);
    case Op::variable:
    case Op::member:
    case Op::index:
    case Op::deref: {
      if (!is_slot(node)) return storage(node);
      Text view{at_least(postfix, storage(node)) + "." + slot_member(node)};
      if (!node->type->is_pointer()) return view;
      return cast_to(node->type, {with_null("clk_from_slot", node, view.text)});
    }
    default:
      throw InternalError("a pass left behind a node that has no OpenCL C");
  }
}

const Expr* ExpressionPrinter::unwrapped(const Expr* aggregate) {
  return Builder(declarations_.module)
      .member(aggregate, Declarations::wrapped_member(aggregate->type));
}

std::string ExpressionPrinter::braces(const Expr* node) {
  const Type* type = node->type;
  if (const Field* only = Declarations::wrapped_member(type)) {
    return initializer(declarations_.pointers.declared_type(only), unwrapped(node));
  }
  if (node->op == Op::zero) return "{0}";
  std::vector<std::string> parts;
  if (type->is_array()) {
    if (const std::optional<std::string> text = as_text(node)) return string_literal(*text);
    for (const Expr* element : node->operands) parts.push_back(initializer(type->element, element));
    return "{" + joined(parts) + "}";
  }
  const bool is_designated = type->is_union || declarations_.has_padding(type);
  for (std::size_t i = 0; i < node->operands.size(); ++i) {
    const Field* field = type->is_union ? node->field : &type->fields[i];
    if (field->overlaid) continue;
    parts.push_back((is_designated ? "." + declarations_.field_name(type, field) + " = " : "") +
                    initializer(declarations_.pointers.declared_type(field), node->operand(i)));
  }
  return parts.empty() ? "{0}" : "{" + joined(parts) + "}";
}

std::string ExpressionPrinter::initializer(const Type* declared, const Expr* node) {
  if (declared->is_slot())
    return node->is_literal(0) ? "{0}" : "{." + slot_member(node) + " = " + slot_value(node) + "}";
  return node->op == Op::aggregate || node->op == Op::zero ? braces(node) : converted(node);
}

std::string ExpressionPrinter::static_initializer(const Type* declared, const Expr* node) {
  is_static_ = true;
  return initializer(declared, node);
}

}  // namespace clkc::opencl
