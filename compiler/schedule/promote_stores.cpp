#include "schedule/promote_stores.hpp"

#include <algorithm>

#include "analysis/dependence.hpp"
#include "analysis/loops.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

bool stores_number(const Stmt& statement) {
  return statement.is(Kind::assign) && root_of(statement.target)->op == Op::deref &&
         is_global_access(root_of(statement.target)) && statement.target->type->is_number();
}

class Promotion {
 public:
  Promotion(Builder& build, const Kernel& kernel, const Function& flat)
      : build_(build), forms_(build, kernel, flat, true), dependence_(build, forms_) {}

  void run(Block& block) {
    for (std::size_t at = 0; at < block.size(); ++at) {
      while (promote_from_loop(block, at)) {
      }
      if (at + 1 < block.size() && stores_number(block[at])) at += forward(block, at) ? 1 : 0;
    }
  }

 private:
  const Expr* with_variable(const Expr* code, bool is_value, const Expr* place, const Expr* held) {
    return build_.rewrite(code, is_value, [&](const Expr* node, bool) {
      return dependence_.is_same_place(node, place) ? held : node;
    });
  }

  /// Leaves `at` at the loop.
  bool promote_from_loop(Block& block, std::size_t& at) {
    Stmt& loop = block[at];
    const std::optional<NormalLoop> ends = as_normal_loop(block, loop);
    const Expr* first = ends && is_long_loop(loop) ? forms_.of(ends->first) : nullptr;
    const Expr* limit = first != nullptr ? forms_.of(ends->limit) : nullptr;
    if (limit == nullptr || !forms_.is_counter(ends->counter) || mentions(limit, ends->counter))
      return false;
    const auto store = std::ranges::find_if(loop.body, [&](const Stmt& each) {
      return stores_number(each) && dependence_.stays_at(loop, ends->counter, each.target);
    });
    if (store == loop.body.end()) return false;

    const Expr* place = dependence_.closed_place(store->target);
    Writer out(build_, store->location);
    const Value runs = out.of(first) < limit;  // or else the place may not even exist
    const Expr* held = nullptr;
    const Block before = out.block([&] {
      const std::string& range = forms_.range_of(root_of(place)->operand())->variable->name;
      held = out.let(range + "_element", build_.zero(place->type));
      out.when(runs, [&] { out.set(held, place); });
    });
    const Block after = out.block([&] { out.when(runs, [&] { out.set(place, held); }); });
    for_each_statement(loop.body, [&](Stmt& each) {
      each.value = with_variable(each.value, true, place, held);
      each.target = with_variable(each.target, false, place, held);
    });
    const auto position = [&](std::size_t i) {
      return block.begin() + static_cast<std::ptrdiff_t>(i);
    };
    block.insert(position(at + 1), after.begin(), after.end());
    block.insert(position(at - 1), before.begin(), before.end());
    at += before.size();
    return true;
  }

  /// To the statement that follows the store.
  bool forward(Block& block, std::size_t at) {
    Stmt& store = block[at];
    Stmt& next = block[at + 1];
    Variable* stored = build_.module.add(Variable{.name = "stored", .type = store.target->type});
    const Expr* value = with_variable(next.value, true, store.target, build_.variable(stored));
    if (value == next.value ||
        any_node(next.value, [](const Expr* node) { return node->op == Op::address; }))
      return false;
    next.value = value;
    const Stmt named =
        declare(stored, std::exchange(store.value, build_.variable(stored)), store.location);
    block.insert(block.begin() + static_cast<std::ptrdiff_t>(at), named);
    return true;
  }

  Builder& build_;
  ClosedForms forms_;
  Dependence dependence_;
};

}  // namespace

void promote_stores(Builder& build, const Kernel& kernel, Function& flat) {
  Promotion promotion(build, kernel, flat);
  for_each_block(flat.body, [&](Block& block) { promotion.run(block); });
  tidy_nest(build, flat);
}

}  // namespace clkc::schedule
