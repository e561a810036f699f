#include "schedule/narrow_counters.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

class Narrower {
 public:
  explicit Narrower(Builder& build) : build_(build), narrow_(build.types.launch_index()) {
    for (const Kernel& kernel : build.module.kernels) {
      for (const Argument& argument : kernel.arguments) {
        if (argument.size != nullptr) sizes_.insert(argument.size);
      }
    }
  }

  void run(Function& function) {
    const Usage usage(function.body);
    std::unordered_map<const Variable*, const Expr*> widened;
    for_each_block(function.body, [&](Block& block) {
      for (std::size_t i = 1; i < block.size(); ++i) {
        const std::optional<CountedLoop> loop = as_counted_loop(block[i]);
        if (!loop || !stays_small(*loop, first_value(block[i - 1], *loop), usage)) continue;
        widened[loop->counter->variable] =
            converted(loop->counter->type, narrow(block[i - 1], block[i], loop->limit));
      }
    });
    if (widened.empty()) return;
    build_.rewrite(function.body, [&](const Expr* node, bool) {
      const auto found = widened.find(node->variable);
      return found != widened.end() ? found->second : node;
    });
  }

 private:
  [[nodiscard]] bool stays_small(const CountedLoop& loop, const Expr* start,
                                 const Usage& usage) const {
    const Variable* counter = loop.counter->variable;
    return start != nullptr && counter != nullptr && counter->type == build_.types.u64() &&
           loop.test == Op::less && start->is_literal() && start->bits <= INT32_MAX &&
           sizes_.contains(loop.limit->variable) && usage.of(counter).writes == 1 &&
           !usage.is_memory(counter);
  }

  const Expr* converted(const Type* type, const Expr* value) {
    return build_.module.add(Expr{.op = Op::cast, .type = type, .operands = {value}});
  }

  /// Gives the new counter.
  const Expr* narrow(Stmt& start, Stmt& loop, const Expr* limit) {
    Variable copy = *start.variable;
    copy.type = narrow_;
    start.variable = build_.module.add(std::move(copy));
    start.value = build_.literal(narrow_, start.value->bits);
    const Expr* counter = build_.variable(start.variable);
    loop.head.front().value = build_.binary(Op::less, counter, converted(narrow_, limit));
    loop.other.front().target = counter;
    loop.other.front().value = build_.binary(Op::add, counter, build_.literal(narrow_, 1));
    return counter;
  }

  Builder& build_;
  const Type* narrow_;
  std::unordered_set<const Variable*> sizes_;
};

bool is_ring_operation(const Expr* node) {
  return node->op == Op::add || node->op == Op::subtract || node->op == Op::multiply;
}

/// The value modulo 2^32.
const Expr* low_half(Builder& build, const Expr* node) {
  const Type* u32 = build.types.u32();
  if (node->type->size != 8) return build.cast(u32, node);
  if (node->op == Op::cast && node->operand()->type->is_integer())
    return low_half(build, node->operand());
  if (!is_ring_operation(node)) return build.cast(u32, node);
  return build.binary(node->op, low_half(build, node->operand(0)),
                      low_half(build, node->operand(1)));
}

}  // namespace

void narrow_subscripts(Builder& build, const Kernel& kernel, Block& code) {
  const auto is_product = [](const Expr* node) { return node->op == Op::multiply; };
  build.rewrite(code, [&](const Expr* node, bool) {
    if (node->op != Op::deref || node->operand()->op != Op::pointer_add) return node;
    const Expr* range = node->operand()->operand(0);
    const Expr* index = node->operand()->operand(1);
    const auto is_it = [&](const Argument& each) {
      return each.kind == Argument::Kind::range && each.variable == range->variable;
    };
    if (index->type->size != 8 || !any_node(index, is_product) ||
        std::ranges::none_of(kernel.arguments, is_it))
      return node;
    const Expr* narrow = build.cast(build.types.i32(), low_half(build, index));
    return build.with_operands(node, {build.pointer_add(range, narrow)});
  });
}

void narrow_counters(Builder& build) {
  Narrower narrower(build);
  for (Function* function : build.module.functions()) narrower.run(*function);
}

}  // namespace clkc::schedule
