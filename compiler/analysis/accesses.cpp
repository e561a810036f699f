#include "analysis/accesses.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analysis/closed_forms.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint64_t long_loop_weight = 16;
constexpr std::int64_t guessed_short_trips = 5;
constexpr std::size_t most_touches = 4096;
constexpr std::uint64_t cache_line_bytes = 64;
constexpr std::uint64_t irregular = UINT64_MAX;

std::uint64_t scrambled(std::uint64_t value) {
  return (value + 1) * 0x9E3779B97F4A7C15 >> 44;  // an index that memory might hold
}

class Sampler {
 public:
  explicit Sampler(const Shifts& shifts) : shifts_(shifts) {}

  std::vector<Touch> run(const Function& flat) && {
    find_offsets(flat.body);
    std::uint64_t usual = 0;
    for (const Variable* index : flat.parameters)
      values_[{index, 0}] = (usual += 96) + shift_of(index);
    run(flat.body);
    return std::move(touches_);
  }

 private:
  using Key = std::pair<const Variable*, std::uint64_t>;  // and an offset in it

  [[nodiscard]] std::uint64_t shift_of(const Variable* variable) const {
    const auto found = shifts_.find(variable);
    return found != shifts_.end() ? found->second : 0;
  }

  /// A number that is only ever added to indexes, as a window's radius is, must not outgrow them.
  void find_offsets(const Block& body) {
    std::set<Key> strides;
    const auto is_own = [](const Expr* node) {
      return node->variable != nullptr && node->variable->is_automatic();
    };
    std::unordered_map<const Variable*, const Expr*> initial;
    for_each_statement(body, [&](const Stmt& each) {
      if (each.is(Kind::declare) && each.value != nullptr) initial[each.variable] = each.value;
    });
    for_each_node(body, [&](const Expr* node) {
      const bool adds = node->op == Op::add || node->op == Op::subtract;
      if (!adds && node->op != Op::multiply && !node->is_division()) return;
      for (const int i : {0, 1}) {
        const Expr* given = node->operand(i);
        while (given->op == Op::cast || initial.contains(given->variable))
          given = given->op == Op::cast ? given->operand() : initial.at(given->variable);
        if (!is_constant_path(given) || is_own(root_of(given)) ||
            !any_node(node->operand(1 - i), is_own))
          continue;
        (adds ? offsets_ : strides).emplace(root_of(given)->variable, offset_in_root(given));
      }
    });
    for (const Key& stride : strides) offsets_.erase(stride);
  }

  /// Sizes differ, and ranges are far apart.
  std::uint64_t given(const Key& key, const Type* type) {
    if (offsets_.contains(key)) return 2;
    const std::uint64_t number = given_.try_emplace(key, given_.size() + 1).first->second;
    return type->is_pointer() ? number << 56 : 1009 + 38 * number;
  }

  std::uint64_t address_of(const Expr* place) {
    if (place->op == Op::deref) return evaluate(place->operand());
    if (place->op == Op::variable) return given({place->variable, -1}, place->type) << 40;
    if (!place->is_part()) return evaluate(place);
    const std::uint64_t whole = address_of(place->operand());
    return whole + (place->op == Op::member ? place->field->offset
                                            : evaluate(place->operand(1)) * place->type->size);
  }

  std::uint64_t access(const Expr* place, bool is_store) {
    const std::uint64_t address = address_of(place);
    if (is_global_access(root_of(place)) && touches_.size() < most_touches)
      touches_.push_back({place, address, weight_, is_store});
    return scrambled(address);
  }

  std::uint64_t evaluate(const Expr* node) {
    if (node->is_literal()) return node->bits;
    if (node->op == Op::address) return address_of(node->operand());
    if (is_constant_path(node)) {
      const Key key{root_of(node)->variable, offset_in_root(node)};
      const auto known = values_.find(key);
      return known != values_.end() ? known->second : given(key, node->type);
    }
    if (is_place(node)) return access(node, false);
    std::vector<std::uint64_t> operands;
    operands.reserve(node->operands.size());
    for (const Expr* operand : node->operands) operands.push_back(evaluate(operand));
    return operate(node, operands);
  }

  static std::uint64_t operate(const Expr* node, const std::vector<std::uint64_t>& operands) {
    const bool is_of_floats = !operands.empty() && node->operand()->type->is_floating();
    if (node->is_binary() && !is_of_floats) {
      const Type wide{.kind = Type::Kind::integer, .size = 8, .is_signed = true};
      const Expr left{.type = &wide, .bits = operands[0]};
      const Expr right{.type = &wide, .bits = operands[1]};
      if (const auto folded = fold_binary(node->op, &left, &right)) return *folded;
    }
    if (node->op == Op::select) return operands[operands[0] != 0 ? 1 : 2];
    if (node->op == Op::pointer_add) return operands[0] + operands[1] * node->type->element->size;
    if (node->op == Op::byte_offset) return operands[0] + operands[1];
    if (node->op == Op::pointer_difference)
      return (operands[0] - operands[1]) /
             std::max<std::uint64_t>(node->operand()->type->element->size, 1);
    if (node->op == Op::logical_not) return operands[0] == 0 ? 1 : 0;
    if (node->op == Op::negate) return -operands[0];
    if (node->op == Op::bounded || (node->op == Op::cast && !is_of_floats)) return operands[0];
    std::uint64_t mixed = 0;
    for (const std::uint64_t operand : operands) mixed = scrambled(mixed * 31 + operand);
    return mixed;
  }

  void set(const Variable* variable, std::uint64_t offset, const Expr* value) {
    if (value->op == Op::aggregate && value->type->is_record() && !value->type->is_union) {
      for (std::size_t i = 0; i < value->operands.size(); ++i)
        set(variable, offset + value->type->fields[i].offset, value->operand(i));
      return;
    }
    const std::uint64_t result = evaluate(value);
    values_[{variable, offset}] = result;
    for (const Field& field : value->type->fields)
      values_[{variable, offset + field.offset}] = scrambled(result + field.offset);
  }

  void run_loop(const Stmt& loop, const Stmt* before) {
    const std::optional<CountedLoop> counted = as_counted_loop(loop);
    const Expr* first = counted && before != nullptr ? first_value(*before, *counted) : nullptr;
    std::int64_t trips = loop.loop_kind == LoopKind::unrolled_if_fixed ? guessed_short_trips : 1;
    if (first != nullptr && loop.loop_kind == LoopKind::unrolled) {
      trips = std::min<std::int64_t>(constant_trip_count(first, *counted).value_or(1), 16);
    } else if (counted && counted->counter->op == Op::variable) {
      // A window's first place may lie outside the made-up sizes.
      std::uint64_t& counter = values_[{counted->counter->variable, 0}];
      if (static_cast<std::int64_t>(counter) < 0) counter = 0;
      counter += shift_of(counted->counter->variable);
    }
    const std::uint64_t outer_weight = weight_;
    if (is_long_loop(loop) && trips == 1) weight_ = std::min(weight_ * long_loop_weight, 1UL << 20);
    for (; trips > 0 && touches_.size() < most_touches && --budget_ > 0; --trips) {
      for (const Block* part : {&loop.head, &loop.body, &loop.other}) run(*part);
    }
    weight_ = outer_weight;
  }

  void run(const Block& block) {
    for (const Stmt& each : block) {
      if (each.is(Kind::loop)) {
        run_loop(each, &each != &block.front() ? &each - 1 : nullptr);
      } else if (each.is(Kind::if_)) {
        const bool holds = evaluate(each.value) != 0;
        const auto before = values_;
        run(each.body);
        auto after_body = std::exchange(values_, before);
        run(each.other);
        if (holds) values_ = std::move(after_body);
      } else if (each.is(Kind::declare) && each.value != nullptr) {
        set(each.variable, 0, each.value);
      } else if (each.is(Kind::assign) && is_constant_path(each.target)) {
        set(root_of(each.target)->variable, offset_in_root(each.target), each.value);
      } else {
        if (each.value != nullptr) evaluate(each.value);
        if (each.target != nullptr) access(each.target, true);
        run(each.body);
      }
    }
  }

  const Shifts& shifts_;
  std::map<Key, std::uint64_t> values_;
  std::map<Key, std::uint64_t> given_;
  std::set<Key> offsets_;
  std::vector<Touch> touches_;
  std::uint64_t weight_ = 1;
  int budget_ = 2000;  // of iterations
};

}  // namespace

std::vector<Touch> sample_accesses(const Function& flat, const Shifts& shifts) {
  return Sampler(shifts).run(flat);
}

Strides::Strides(const Function& flat, const Variable* moving) {
  const std::vector<Touch> here = sample_accesses(flat);
  const std::vector<Touch> next = sample_accesses(flat, {{moving, 1}});
  const std::vector<Touch> far = sample_accesses(flat, {{moving, 16}});
  for (std::size_t i = 0; i < here.size(); ++i) {
    const auto distance = [&](const Touch& other) {
      return std::min(other.address - here[i].address, here[i].address - other.address);
    };
    const std::uint64_t step = distance(next[i]);
    const bool is_steady = step <= cache_line_bytes || distance(far[i]) == 16 * step;
    strides_.try_emplace(root_of(here[i].place), is_steady ? step : irregular);
  }
}

std::uint64_t Strides::of(const Expr* place) const {
  const auto found = strides_.find(root_of(place));
  return found != strides_.end() ? found->second : 0;
}

bool Strides::is_irregular(const Expr* place) const { return of(place) == irregular; }

bool Strides::is_far(const Expr* place) const {
  constexpr std::uint64_t widest_near = 4;
  return of(place) > widest_near * root_of(place)->type->size;
}

}  // namespace clkc::analysis
