#include "schedule/vector_chunks.hpp"

#include "analysis/accesses.hpp"
#include "analysis/cost.hpp"
#include "analysis/loops.hpp"
#include "analysis/terms.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/index_space.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::uint64_t longest_vector_record = 8;  // that LLVM's vectors take apart
constexpr std::uint64_t longest_wide_record = 4;
constexpr std::size_t cost_of_a_gather = 16;

/// Single loads are faster then.
bool mostly_gathers(const Function& flat) {
  const auto gathers_in = [&](const Block& body, const Variable* moving) {
    const Strides strides(flat, moving);
    std::size_t gathers = 0;
    std::size_t others = cost_of(body);
    for_each_node(body, [&](const Expr* node) {
      if (node->op == Op::deref) ++(strides.is_irregular(node) ? gathers : others);
    });
    return gathers * cost_of_a_gather > others;
  };
  if (!any_statement(flat.body, is_long_loop)) return gathers_in(flat.body, flat.parameters.back());
  return any_statement(flat.body, [&](const Stmt& loop) {
    const std::optional<CountedLoop> counted = as_counted_loop(loop);
    return counted && !any_statement(loop.body, is_long_loop) &&
           gathers_in(loop.body, counted->counter->variable);
  });
}

/// Where LLVM underrates what it costs to put records together again.
std::string_view pragma_for(const Function& flat) {
  if (any_statement(flat.body, is_long_loop) || cost_of(flat.body) > 4 * cost_of_a_gather)
    return {};
  const Strides strides(flat, flat.parameters.back());
  const auto stores_records = [&](const Block& block, std::uint64_t longer_than) {
    return any_statement(block, [&](const Stmt& each) {
      const Expr* place = each.target;
      const std::uint64_t length =
          place != nullptr && place->type->is_number() ? strides.of(place) / place->type->size : 0;
      return length > longer_than && length <= longest_vector_record;
    });
  };
  const auto scatters = [&](const Stmt& each) {
    return each.is(Stmt::Kind::if_) &&
           (stores_records(each.body, 1) || stores_records(each.other, 1));
  };
  if (any_statement(flat.body, scatters)) return "clang loop vectorize(disable)";
  return stores_records(flat.body, longest_wide_record) ? "clang loop vectorize_width(8)" : "";
}

}  // namespace

bool widen_addresses(Builder& build, const Kernel& kernel, Function& flat) {
  Variable* index = flat.parameters.back();
  if (index->type->size == 8) return false;
  const ClosedForms forms(build, kernel, flat, false);
  Terms terms(build, Terms::Width::exact);
  bool changed = false;
  build.rewrite(flat.body, [&](const Expr* node, bool) {
    const Expr* formula = node->op == Op::pointer_add ? forms.of(node->operand(1)) : nullptr;
    if (formula == nullptr) return node;
    const Term element = terms.of(formula);
    const std::optional<Terms::Linear> parts = terms.linear_in(element, index);
    const std::uint64_t stride = parts ? parts->factor.constant().value_or(0) : 0;
    const Expr* wide = stride > 1 && stride <= longest_vector_record
                           ? terms.as_expression(element, build.types.i64())
                           : nullptr;
    changed |= wide != nullptr;
    return wide != nullptr ? build.pointer_add(node->operand(), wide) : node;
  });
  if (changed) tidy_nest(build, flat);
  return changed;
}

void add_vector_chunks(Table& table, const Function& flat, bool gains) {
  const std::string_view pragma = pragma_for(flat);
  if ((!gains && pragma.empty()) || mostly_gathers(flat)) return;
  Function* item = as_item(table.build, table.kernel, clone(table.build, flat), "for_vectors");
  Writer out(table.build, table.kernel.location);
  IndexSpace space(out, table.kernel);
  const auto write_row = [&](Point at, Value end) {
    out.count(space.name(space.last(), "at"), at.back(), end, LoopKind::serial,
              [&](Value index) { at.back() = index, space.call(item, at); })
        .text = pragma;
  };
  table.add({.description = "run it in contiguous chunks, in a form that suits their vectors",
             .code = out.block([&] { space.each_row_of_chunk(write_row); }),
             .uses = {{.name = "vector_chunks", .layout = grid::chunks}},
             .needs = needs::distinct_ranges});
}

}  // namespace clkc::schedule
