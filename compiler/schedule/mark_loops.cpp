#include "schedule/mark_loops.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_set>

#include "analysis/counted_loop.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::int64_t most_trips = 9;
constexpr std::size_t heaviest_unrolled_loop = 600;

/// Of a loop from a number to a number, or along a whole array.
std::optional<std::int64_t> trips_of(const Expr* start, const CountedLoop& loop) {
  const Expr* end = loop.limit;
  if (end->op == Op::pointer_add && same(end->operand(), start) && end->operand(1)->is_literal())
    return end->operand(1)->signed_value();
  if (!end->is_literal() || !start->is_literal()) return std::nullopt;
  return static_cast<std::int64_t>(end->bits - start->bits) + (loop.test == Op::less_equal ? 1 : 0);
}

/// Includes the functions that it calls, which the driver inlines.
std::size_t unrolled_weight(const Block& body) {
  std::size_t weight = weight_of(body);
  for_each_statement(body, [&](const Stmt& each) {
    if (each.is(Kind::loop))
      weight += each.text == "unroll" ? 2 * weight_of(each.body) : heaviest_unrolled_loop;
  });
  for_each_node(body, [&](const Expr* node) {
    if (node->op == Op::call && weight < heaviest_unrolled_loop)
      weight += unrolled_weight(node->callee->body);
  });
  return weight;
}

bool reads_global_memory(const Expr* value) {
  return any_node(value, [](const Expr* node) {
    return node->op == Op::deref && node->operand()->type->space == Space::global;
  });
}

/// Any other limit may turn out constant once the driver has inlined, or differ from item to item.
bool comes_from_launch(const Expr* limit) {
  return !reads_global_memory(limit) && any_node(limit, [](const Expr* node) {
    return node->variable != nullptr && node->type->is_integer() &&
           node->variable->storage == Variable::Storage::captured;
  });
}

/// `+=` on a small vector is one store by now.
bool is_made_of_floats(const Type* type) {
  return (type->fields.empty() ? type : type->fields.front().type)->is_floating();
}

bool indexes_global_memory_by(const Block& body, const Expr* counter) {
  return any_node(body, [&](const Expr* node) {
    if (node->op != Op::pointer_add || node->type->space != Space::global) return false;
    const Expr* index = node->operand(1);
    while (index->op == Op::bounded || index->op == Op::cast) index = index->operand();
    return same(index, counter);
  });
}

bool has_floats(const Type* type) {
  return type->is_floating() || (type->is_array() && has_floats(type->element)) ||
         std::ranges::any_of(type->fields,
                             [](const Field& field) { return has_floats(field.type); });
}

bool stores_floats_in_memory(const Stmt& statement) {
  return statement.is(Kind::assign) && has_floats(statement.target->type) &&
         !is_constant_path(statement.target);
}

/// `storers` are the functions that store floats in memory, wherever that is.
bool carries_floats(const Stmt& loop, const std::unordered_set<const Function*>& storers) {
  const std::array parts{&loop.head, &loop.body, &loop.other};
  std::unordered_set<const Variable*> moving;
  for (const Stmt& step : loop.other) moving.insert(stored_by(step));
  moving.erase(nullptr);
  const auto moves = [&](const Expr* value) {
    return any_node(value, [&](const Expr* node) { return moving.contains(node->variable); });
  };
  std::unordered_set<const Variable*> of_one_round;
  for_each_statement(loop.body, [&](const Stmt& each) {
    if (!each.is(Kind::declare)) return;
    of_one_round.insert(each.variable);
    if (moves(each.value)) moving.insert(each.variable);
  });
  const auto stays_put = [&](const Stmt& each) {
    if (!each.is(Kind::assign) || !has_floats(each.target->type)) return false;
    return is_constant_path(each.target) ? !of_one_round.contains(stored_by(each))
                                         : !moves(each.target);
  };
  return std::ranges::any_of(parts, [&](const Block* part) {
    return any_statement(*part, stays_put) ||
           any_node(*part, [&](const Expr* node) { return storers.contains(node->callee); });
  });
}

void mark_carried_floats(Module& module) {
  std::unordered_set<const Function*> storers;
  for (Function* function : module.functions()) {
    for_each_statement(function->body, [&](Stmt& each) {
      each.carries_floats =
          each.is(Kind::loop) && each.text != "unroll" && carries_floats(each, storers);
    });
    if (any_statement(function->body, stores_floats_in_memory) ||
        any_node(function->body, [&](const Expr* node) { return storers.contains(node->callee); }))
      storers.insert(function);
  }
}

class Marker {
 public:
  explicit Marker(Function& function) {
    for_each_statement(function.body, [&](const Stmt& each) {
      if (each.is(Kind::declare) && each.variable->type->is_integer() &&
          comes_from_memory(each.value))
        from_memory_.insert(each.variable);
    });
    for_each_block(function.body, [&](Block& block) {
      for (std::size_t i = 1; i < block.size(); ++i) {
        const std::optional<CountedLoop> counted = as_counted_loop(block[i]);
        const Expr* start = counted ? first_value(block[i - 1], *counted) : nullptr;
        if (start != nullptr) mark(block[i], *counted, start);
      }
    });
  }

  bool walks_rows = false;

 private:
  [[nodiscard]] bool comes_from_memory(const Expr* value) const {
    return reads_global_memory(value) ||
           any_node(value, [&](const Expr* node) { return from_memory_.contains(node->variable); });
  }

  void mark(Stmt& loop, const CountedLoop& counted, const Expr* start) {
    if (effects_of(loop.body).synchronises) return;
    const std::size_t round = unrolled_weight(loop.body);
    walks_rows |= 4 * round <= heaviest_unrolled_loop && comes_from_memory(start) &&
                  indexes_global_memory_by(loop.body, counted.counter);
    if (!loop.text.empty()) return;
    if (const std::optional<std::int64_t> trips = trips_of(start, counted)) {
      if (*trips >= 2 && *trips <= most_trips && *trips * round <= heaviest_unrolled_loop)
        loop.text = "unroll";
      return;
    }
    loop.is_long_sum = 2 * round <= heaviest_unrolled_loop && sums_floats(loop.body) &&
                       comes_from_launch(counted.limit);
  }

  std::unordered_set<const Variable*> from_memory_;
};

}  // namespace

bool sums_floats(const Block& body) {
  std::unordered_set<const Variable*> of_one_round;
  for_each_statement(body, [&](const Stmt& each) { of_one_round.insert(each.variable); });
  return any_statement(body, [&](const Stmt& each) {
    return each.is(Kind::assign) && is_made_of_floats(each.target->type) &&
           !of_one_round.contains(root_of(each.target)->variable) &&
           any_node(each.value, [&](const Expr* node) { return same(node, each.target); });
  });
}

void mark_loops(Module& module) {
  std::unordered_set<const Function*> walkers;
  for (Function* function : module.functions()) {
    const auto calls_walker = [&](const Expr* node) { return walkers.contains(node->callee); };
    if (Marker(*function).walks_rows || any_node(function->body, calls_walker))
      walkers.insert(function);
  }
  for (Kernel& kernel : module.kernels) kernel.walks_rows = walkers.contains(kernel.item);
  mark_carried_floats(module);
}

}  // namespace clkc::schedule
