#include "schedule/narrow_counters.hpp"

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

}  // namespace

void narrow_counters(Builder& build) {
  Narrower narrower(build);
  for (Function* function : build.module.functions()) narrower.run(*function);
}

}  // namespace clkc::schedule
