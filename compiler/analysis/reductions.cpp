#include "analysis/reductions.hpp"

#include <map>

#include "ir/constants.hpp"

namespace clkc::analysis {

using namespace ir;

const Expr* AtomicUpdate::identity(Builder& build) const {
  if (type->is_floating()) return build.floating(type, -0.0);  // +0 would change a total of -0
  const std::uint64_t largest = low_mask(type->bits() - (type->is_signed ? 1 : 0));
  const std::uint64_t bits = operation == Op::less      ? largest
                             : operation == Op::greater ? ~largest
                             : operation == Op::bit_and ? low_mask(64)
                                                        : 0;
  return build.literal(type, bits);
}

const Expr* AtomicUpdate::combine(Builder& build, const Expr* total, const Expr* value) const {
  value = build.cast(type, value);
  if (operation == Op::less)
    return build.select(build.binary(Op::less, value, total), value, total);
  if (operation == Op::greater)
    return build.select(build.binary(Op::less, total, value), value, total);
  return build.binary(operation, total, value);
}

std::optional<AtomicUpdate> as_atomic_update(Builder& build, const Stmt& statement) {
  static const std::map<std::string_view, Op> operations = {
      {"add", Op::add},     {"add_float", Op::add}, {"add_double", Op::add}, {"and", Op::bit_and},
      {"or", Op::bit_or},   {"xor", Op::bit_xor},   {"min", Op::less},       {"umin", Op::less},
      {"max", Op::greater}, {"umax", Op::greater}};
  constexpr std::string_view prefix = "clk_atomic_";
  constexpr std::string_view suffix = "_global";
  const Expr* call = statement.value;
  if (!statement.is(Stmt::Kind::evaluate) || call->op != Op::builtin) return std::nullopt;
  std::string_view name = call->builtin->name;
  if (!name.starts_with(prefix) || !name.ends_with(suffix)) return std::nullopt;
  name = name.substr(prefix.size(), name.size() - prefix.size() - suffix.size());
  name = name.substr(0, name.find_first_of("36"));  // of its width
  const auto found = operations.find(name);
  if (found == operations.end()) return std::nullopt;
  const Type* given = call->operand(1)->type;
  return AtomicUpdate{call, found->second,
                      given->is_floating()
                          ? given
                          : build.types.integer(given->size, name == "min" || name == "max")};
}

}  // namespace clkc::analysis
