#include "analysis/reductions.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;

namespace {

class ReductionFinder {
 public:
  ReductionFinder(Builder& build, const Stmt& loop)
      : build_(build),
        may_reorder_(loop.may_reorder || build.module.has_fast_math),
        carried_(carried_by(loop.body)) {}

  std::vector<Reduction> found;

  bool run(const Block& block) {
    return std::ranges::all_of(block, [&](const Stmt& each) {
      if (each.is(Stmt::Kind::assign) && is_carried(root_of(each.target)))
        return is_constant_path(each.target) && update(each.target, each.value);
      if (each.is(Stmt::Kind::if_) && uses_carried(each.value)) return update_if(each);
      return !uses_carried(each.value) && !uses_carried(each.target) && run(each.head) &&
             run(each.body) && run(each.other);
    });
  }

 private:
  [[nodiscard]] bool is_carried(const Expr* node) const {
    return std::ranges::count(carried_, node->variable) != 0;
  }
  [[nodiscard]] bool uses_carried(const Expr* value) const {
    return any_node(value, [&](const Expr* node) { return is_carried(node); });
  }

  /// `if (value > most) most = value`.
  bool update_if(const Stmt& branch) {
    if (branch.body.size() != 1 || !branch.other.empty()) return false;
    const Stmt& store = branch.body.front();
    return store.is(Stmt::Kind::assign) && is_constant_path(store.target) &&
           is_carried(root_of(store.target)) &&
           update(store.target, build_.select(branch.value, store.value, store.target));
  }

  bool update(const Expr* place, const Expr* value) {
    const Type* type = place->type;
    if (same(place, value) || type->is_empty) return true;
    if (value->op == Op::aggregate && type->is_record() && !type->is_union &&
        !has_overlaid_data(type)) {
      return std::ranges::all_of(type->fields, [&](const Field& field) {
        return update(build_.member(place, &field), build_.member(value, &field));
      });
    }
    const std::optional<Op> operation = operation_in(value, place);
    if (!operation || !(type->is_integer() || (type->is_floating() && may_reorder_))) return false;
    const auto is_it = [&](const Reduction& known) { return same(known.place, place); };
    const auto known = std::ranges::find_if(found, is_it);
    const bool skips_nans = value->op == Op::builtin && value->builtin->name != "clk_fma" &&
                            !build_.module.has_fast_math;
    if (known != found.end())
      return known->operation == *operation && known->skips_nans == skips_nans;
    found.push_back({{*operation, type, skips_nans}, place});
    return true;
  }

  /// The one operation on the way from `place` to `value`.
  std::optional<Op> operation_in(const Expr* value, const Expr* place) const {
    const auto through = [&](Op operation, const Expr* total) -> std::optional<Op> {
      const bool wraps_alike = operation != Op::less && operation != Op::greater;
      const Expr* inner = wraps_alike ? unwidened(total, place) : total;
      if (same(inner, place) || operation_in(inner, place) == operation) return operation;
      return std::nullopt;
    };
    const auto either = [&](Op operation, const Expr* first, const Expr* second) {
      if (uses_carried(first) == uses_carried(second)) return std::optional<Op>();
      return through(operation, uses_carried(first) ? first : second);
    };
    const Expr* node = unwidened(value, place);
    const std::string_view name = node->op == Op::builtin ? node->builtin->name.c_str() : "";
    switch (node->op) {
      case Op::subtract:
        return uses_carried(node->operand(1)) ? std::nullopt : through(Op::add, node->operand());
      case Op::add:
      case Op::multiply:
      case Op::bit_and:
      case Op::bit_or:
      case Op::bit_xor:
        return either(node->op, node->operand(0), node->operand(1));
      case Op::select: {
        const auto kept = extreme_of(node);
        return kept && node == value ? either(*kept, node->operand(1), node->operand(2))
                                     : std::nullopt;
      }
      default:
        break;
    }
    if (name == "clk_fma" && !uses_carried(node->operand(0)) && !uses_carried(node->operand(1)))
      return through(Op::add, node->operand(2));
    if (node != value || (name != "fmin" && name != "fmax")) return std::nullopt;
    return either(name == "fmin" ? Op::less : Op::greater, node->operand(0), node->operand(1));
  }

  /// Without the casts that keep all bits of the place.
  static const Expr* unwidened(const Expr* value, const Expr* place) {
    while (value->op == Op::cast && value->type->is_integer() &&
           value->operand()->type->is_integer() && value->type->size >= place->type->size)
      value = value->operand();
    return value;
  }

  Builder& build_;
  bool may_reorder_;
  std::vector<Variable*> carried_;
};

}  // namespace

std::optional<Op> extreme_of(const Expr* choice) {
  const Expr* test = choice->op == Op::select ? choice->operand() : nullptr;
  if (test == nullptr || !test->is_comparison() || test->op == Op::equal ||
      test->op == Op::not_equal)
    return std::nullopt;
  const Op order = test->op == Op::less || test->op == Op::less_equal ? Op::less : Op::greater;
  for (const std::size_t first : {0, 1}) {
    if (same(test->operand(first), choice->operand(1)) &&
        same(test->operand(1 - first), choice->operand(2)))
      return first == 0 ? order : mirrored_comparison(order);
  }
  return std::nullopt;
}

const Expr* Combiner::identity(Builder& build) const {
  if (skips_nans) return build.floating(type, NAN);
  if (type->is_floating()) {
    return build.floating(type, operation == Op::less       ? INFINITY
                                : operation == Op::greater  ? -INFINITY
                                : operation == Op::multiply ? 1
                                                            : -0.0);  // +0 would change a -0
  }
  const std::uint64_t largest = low_mask(type->bits() - (type->is_signed ? 1 : 0));
  const std::uint64_t bits = operation == Op::less       ? largest
                             : operation == Op::greater  ? ~largest
                             : operation == Op::bit_and  ? low_mask(64)
                             : operation == Op::multiply ? 1
                                                         : 0;
  return build.literal(type, bits);
}

const Expr* Combiner::combine(Builder& build, const Expr* total, const Expr* value) const {
  value = build.cast(type, value);
  if (skips_nans)
    return build.builtin(operation == Op::less ? "fmin" : "fmax", type, {total, value});
  if (operation == Op::less)
    return build.select(build.binary(Op::less, value, total), value, total);
  if (operation == Op::greater)
    return build.select(build.binary(Op::less, total, value), value, total);
  // A partial result may overflow where the whole does not.
  const Type* wrapping = type->is_floating()
                             ? type
                             : build.types.integer(std::max<std::uint64_t>(type->size, 4), false);
  return build.cast(
      type, build.binary(operation, build.cast(wrapping, total), build.cast(wrapping, value)));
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
  const Type* type = given->is_floating()
                         ? given
                         : build.types.integer(given->size, name == "min" || name == "max");
  return AtomicUpdate{{found->second, type}, call};
}

std::optional<std::vector<Reduction>> reductions_of(Builder& build, const Stmt& loop) {
  ReductionFinder finder(build, loop);
  return finder.run(loop.body) ? std::optional(std::move(finder.found)) : std::nullopt;
}

}  // namespace clkc::analysis
