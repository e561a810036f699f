#include "schedule/delinearise.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "analysis/closed_forms.hpp"
#include "analysis/terms.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"
#include "schedule/writer.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::size_t most_lengths = 3;
constexpr int deepest_division = 3;

bool is_index(const Expr* node) { return node->type->is_integer() && node->type->size >= 4; }

/// The index as a number whose digits are the new indexes, the slowest first. Any run of digits is
/// below 2^31, and so is known from its term.
class Digits {
 public:
  Digits(Table& table, const Function& nest, const Table::Shape& shape)
      : flat(clone(table.build, nest)), table_(table), build_(table.build), shape_(shape) {
    Variable* index = flat.parameters.front();
    constexpr std::array names = {"_plane", "_row", "_column"};
    flat.parameters.clear();
    for (const char* name : std::span(names).last(shape.lengths.size() + 1)) {
      flat.parameters.push_back(
          build_.module.add(Variable{.name = index->name + name, .type = build_.types.i32()}));
    }
    build_.rewrite(flat.body, [&](const Expr* node, bool) {
      return same(node, shape.start) ? build_.zero(node->type) : node;
    });
    flat.body.insert(flat.body.begin(),
                     declare(index, run(0, last()).as(index->type), flat.location));
    for (int depth = 0; depth < deepest_division; ++depth) {
      const ClosedForms forms(build_, table_.kernel, flat, false);
      build_.rewrite(flat.body, [&](const Expr* node, bool) { return reduced(forms, node); });
    }
  }

  Function flat;
  int divisions_removed = 0;

 private:
  [[nodiscard]] std::size_t last() const { return shape_.lengths.size(); }

  /// What digit `first - 1` counts, in units of digit `last`.
  Value weight(std::size_t first, std::size_t last) {
    Value product(build_, build_.literal(build_.types.i32(), 1));
    for (std::size_t d = first; d <= last; ++d) product = product * shape_.lengths[d - 1];
    return product;
  }

  Value run(std::size_t first, std::size_t last) {
    const Value own(build_, build_.variable(flat.parameters[last]));
    return first == last ? own : run(first, last - 1) * weight(last, last) + own;
  }

  /// Terms ignore that 32 bits wrap, which shows once such a part is widened.
  bool is_exact(const Expr* formula) {
    if (formula->type->size == 8)
      return is_place(formula) || std::ranges::all_of(formula->operands, [&](const Expr* each) {
               return is_exact(each);
             });
    bool is_known = formula->operands.empty();
    for (std::size_t first = 0; first <= last(); ++first) {
      for (std::size_t end = first; end <= last(); ++end) {
        is_known |= terms_.of(formula) == terms_.of(run(first, end)) ||
                    (first > 0 && terms_.of(formula) == terms_.of(weight(first, end)));
      }
    }
    return is_known;
  }

  bool equals(const Expr* formula, const Expr* wanted) {
    return formula != nullptr && terms_.of(formula) == terms_.of(wanted) && is_exact(formula);
  }

  const Expr* reduced(const ClosedForms& forms, const Expr* node) {
    if (!is_index(node) || (!node->is_division() && node->op != Op::subtract)) return node;
    const Expr* whole = forms.of(node->is_division() ? node->operand() : node);
    for (std::size_t first = 0; first <= last(); ++first) {
      for (std::size_t end = first; end <= last(); ++end) {
        if (!equals(whole, run(first, end))) continue;
        if (!node->is_division()) return run(first, end).as(node->type);
        for (std::size_t cut = first + 1; cut <= end; ++cut) {
          if (!equals(forms.of(node->operand(1)), weight(cut, end))) continue;
          ++divisions_removed;
          return (node->op == Op::divide ? run(first, cut - 1) : run(cut, end)).as(node->type);
        }
      }
    }
    return node;
  }

  Table& table_;
  Builder& build_;
  const Table::Shape& shape_;
  Terms terms_{build_, Terms::Width::of_indexes};
};

/// The numbers that might be the length of a row, and the one that the index counts from.
Table::Shape candidates_in(Table& table, const Function& nest) {
  const ClosedForms forms(table.build, table.kernel, nest, false);
  Terms terms(table.build, Terms::Width::of_indexes);
  Table::Shape found;
  const auto add = [&](const Expr* length) {
    const auto is_it = [&](const Expr* known) { return same(known, length); };
    if (found.lengths.size() < most_lengths && std::ranges::none_of(found.lengths, is_it))
      found.lengths.push_back(length);
  };
  for_each_node(nest.body, [&](const Expr* node) {
    const Expr* dividend =
        is_index(node) && node->is_division() ? forms.of(node->operand()) : nullptr;
    const Expr* divisor =
        mentions(dividend, nest.parameters.front()) ? forms.of(node->operand(1)) : nullptr;
    const Term length = divisor != nullptr ? terms.of(divisor) : Term();
    if (length.factors.size() != 1) return;
    const auto& [atoms, factor] = *length.factors.begin();
    if (factor > 1 && factor <= INT32_MAX)
      add(table.build.literal(table.build.types.i32(), factor));
    for (const std::size_t atom : atoms) {
      if (table.is_given(terms.atom(atom))) add(terms.atom(atom));
    }
    const Term rest = terms.of(dividend) - terms.of(table.build.variable(nest.parameters.front()));
    const Term::Product only =
        rest.factors.size() == 1 ? rest.factors.begin()->first : Term::Product();
    if (only.size() == 1 && table.is_given(terms.atom(only.front())))
      found.start = terms.atom(only.front());
  });
  return found;
}

}  // namespace

std::optional<Reshaped> delinearise(Table& table, const Function& nest) {
  const Table::Shape candidates = candidates_in(table, nest);
  std::optional<Reshaped> best;
  int most_removed = 0;
  const auto consider = [&](std::vector<const Expr*> lengths) {
    const Table::Shape shape{.lengths = std::move(lengths), .start = candidates.start};
    Digits digits(table, nest, shape);
    if (digits.divisions_removed <= most_removed) return;
    most_removed = digits.divisions_removed;
    tidy_nest(table.build, digits.flat);
    best = {std::move(digits.flat), shape};
  };
  auto rows = candidates.lengths | std::views::filter([](const Expr* length) {
                return !length->is_literal() || length->bits >= clk::detail::row_length::shortest;
              });
  for (const Expr* row : rows) consider({row});
  for (const Expr* row : rows) {
    for (const Expr* other : candidates.lengths) {
      consider({other, row});
      if (row->is_literal() && other->is_literal() && other->bits > row->bits &&
          other->bits % row->bits == 0)
        consider({table.build.literal(row->type, other->bits / row->bits), row});
    }
  }
  return best;
}

}  // namespace clkc::schedule
