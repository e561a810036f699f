#include "schedule/mark_loops.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::int64_t most_trips = 9;
constexpr std::size_t heaviest_unrolled_loop = 600;

/// Includes the functions that it calls, which the driver inlines.
std::size_t unrolled_weight(const Block& body) {
  std::size_t weight = weight_of(body);
  for_each_statement(body, [&](const Stmt& each) {
    if (each.is(Kind::loop))
      weight += is_long_loop(each) ? heaviest_unrolled_loop : 2 * weight_of(each.body);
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
  std::unordered_set<const Variable*> of_one_iteration;
  for_each_statement(loop.body, [&](const Stmt& each) {
    if (!each.is(Kind::declare)) return;
    of_one_iteration.insert(each.variable);
    if (moves(each.value)) moving.insert(each.variable);
  });
  const auto stays_put = [&](const Stmt& each) {
    if (!each.is(Kind::assign) || !has_floats(each.target->type)) return false;
    return is_constant_path(each.target) ? !of_one_iteration.contains(stored_by(each))
                                         : !moves(each.target);
  };
  return std::ranges::any_of(parts, [&](const Block* part) {
    return any_statement(*part, stays_put) ||
           any_node(*part, [&](const Expr* node) { return storers.contains(node->callee); });
  });
}

void mark(Stmt& loop, const CountedLoop& counted, const Expr* first) {
  if (!loop.text.empty() || effects_of(loop.body).synchronises) return;
  const std::size_t iteration = unrolled_weight(loop.body);
  if (const std::optional<std::int64_t> trips = constant_trip_count(first, counted)) {
    if (*trips >= 2 && *trips <= most_trips && *trips * iteration <= heaviest_unrolled_loop)
      loop.loop_kind = LoopKind::unrolled;
  } else if (2 * iteration <= heaviest_unrolled_loop && sums_floats(loop.body) &&
             comes_from_launch(counted.limit)) {
    loop.loop_kind = LoopKind::long_sum;
  }
}

/// Unrolls a short nest whose inner loops end near outer counters, as in a small elimination.
class Triangles {
 public:
  /// Gives the weight of the block unrolled, or nothing if it has another kind of loop.
  std::optional<std::size_t> weigh(Block& block, std::size_t from, std::size_t to) {
    std::size_t weight = 0;
    for (std::size_t at = from; at < to; ++at) {
      Stmt& each = block[at];
      const std::optional<std::int64_t> trips = each.is(Kind::loop) ? enter(block, at) : 1;
      const auto body = trips ? weigh(each.body, 0, each.body.size()) : std::nullopt;
      const auto other = body ? weigh(each.other, 0, each.other.size()) : std::nullopt;
      if (!other) return std::nullopt;
      weight += *trips * (*body + (each.is(Kind::loop) ? 0 : *other));
      if (each.is(Kind::declare) || each.is(Kind::assign) || each.is(Kind::evaluate))
        weight += unrolled_weight({each});
    }
    return weight;
  }

  bool has_one = false;
  std::vector<Stmt*> loops;

 private:
  using Values = std::pair<std::int64_t, std::int64_t>;

  [[nodiscard]] std::optional<Values> values_of(const Expr* end) const {
    if (end->is_literal() && end->bits <= most_trips) return Values(end->bits, end->bits);
    if (const auto known = counters_.find(end->variable); known != counters_.end())
      return known->second;
    const auto start = end->op == Op::add && end->operand(1)->is_literal(1)
                           ? values_of(end->operand())
                           : std::nullopt;
    return start ? std::optional(Values(start->first + 1, start->second + 1)) : std::nullopt;
  }

  /// Gives about the mean of its trip counts.
  std::optional<std::int64_t> enter(Block& block, std::size_t at) {
    const std::optional<CountedLoop> loop = at > 0 ? as_counted_loop(block[at]) : std::nullopt;
    const Expr* start = loop ? first_value(block[at - 1], *loop) : nullptr;
    if (start == nullptr || loop->counter->op != Op::variable || !block[at].text.empty())
      return std::nullopt;
    const std::optional<Values> first = values_of(start);
    const std::optional<Values> limit = values_of(loop->limit);
    if (!first || !limit) return std::nullopt;
    const int extra = loop->test == Op::less_equal ? 1 : 0;
    counters_[loop->counter->variable] = {first->first, limit->second + extra - 1};
    has_one |= !start->is_literal() || !loop->limit->is_literal();
    loops.push_back(&block[at]);
    return std::max<std::int64_t>(
        (limit->first + limit->second - first->first - first->second + 1) / 2 + extra, 1);
  }

  std::unordered_map<const Variable*, Values> counters_;
};

void mark_triangles(Block& block) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    Triangles nest;
    const auto weight = block[at].is(Kind::loop) ? nest.weigh(block, at, at + 1) : std::nullopt;
    if (weight && nest.has_one && *weight <= 3 * heaviest_unrolled_loop &&
        !effects_of(block[at].body).synchronises) {
      for (Stmt* loop : nest.loops) loop->loop_kind = LoopKind::unrolled;
    } else {
      for (Block* nested : {&block[at].body, &block[at].other}) mark_triangles(*nested);
    }
  }
}

}  // namespace

void mark_loops_of(Function& function) {
  mark_triangles(function.body);
  for_each_block(function.body, [&](Block& block) {
    for (std::size_t i = 0; i < block.size(); ++i) {
      Stmt& loop = block[i];
      if (loop.is(Kind::loop) && loop.text == "unroll") {
        loop.loop_kind = LoopKind::unrolled;
        loop.text = {};
      }
      const std::optional<CountedLoop> counted = i > 0 ? as_counted_loop(loop) : std::nullopt;
      const Expr* first = counted ? first_value(block[i - 1], *counted) : nullptr;
      if (first != nullptr && is_long_loop(loop)) mark(loop, *counted, first);
    }
  });
}

void mark_loops(Module& module) {
  for (Function* function : module.functions()) mark_loops_of(*function);
}

void keep_float_order(Module& module) {
  std::unordered_set<const Function*> tops;  // whose loops are over items
  for (const Kernel& kernel : module.kernels) {
    for (const Function* top : kernel.top_functions()) tops.insert(top);
  }
  std::unordered_set<const Function*> storers;
  for (Function* function : module.functions()) {
    if (tops.contains(function)) continue;
    for_each_statement(function->body, [&](Stmt& each) {
      each.carries_floats =
          is_long_loop(each) && each.loop_kind != LoopKind::vector && carries_floats(each, storers);
    });
    if (any_statement(function->body, stores_floats_in_memory) ||
        any_node(function->body, [&](const Expr* node) { return storers.contains(node->callee); }))
      storers.insert(function);
  }
}

}  // namespace clkc::schedule
