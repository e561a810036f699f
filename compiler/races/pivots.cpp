#include "races/pivots.hpp"

#include <algorithm>

namespace clkc::races {
namespace {

bool has(Term term, Term variable) {
  return !variable.is_constant() && variables_in(term, variable->uses).contains(variable);
}

/// Whether any of the unknowns in `factors` is multiplied by something that is not a constant.
bool is_factor(Term offset, Term factors) {
  const TermSet unknowns = variables_in(factors, uses_unknown);
  bool found = false;
  TermSet seen;
  for_each_term(offset, seen, [&](Term each) {
    found |= each->form == Node::Form::product &&
             std::ranges::any_of(unknowns, [&](Term unknown) { return has(each, unknown); });
  });
  return found;
}

/// A test against some other unknown may be what keeps the pivot's item out.
bool has_other_limits(const Launch& launch, const Access& write, const Access& read) {
  TermSet limits;
  TermSet seen;
  for_each_term(write.reach.condition, seen, [&](Term each) {
    if (each.is_truth() && !each->operands.front().is_truth() && each.uses(uses_id))
      limits.merge(variables_in(each, uses_unknown));
  });
  const auto allow = [&](Term term) {
    for (const Term each : variables_in(term, uses_unknown)) limits.erase(each);
  };
  allow(write.place.term);
  allow(read.place.term);
  for (const Launch::Dimension& each : launch.dimensions) {
    allow(each.extent);
    allow(each.group_size);
  }
  return !limits.empty();
}

/// Whether the pivot and the item's index are the row and the column of a square of constant size.
bool is_in_square(Term offset, const Launch::Dimension& dimension, Term pivot) {
  const auto carries = [&](Term column, Term row) {
    return evaluated(offset, {{column, column + dimension.extent}}) ==
           evaluated(offset, {{row, row + 1}});
  };
  return dimension.extent.is_constant() &&
         (carries(dimension.id, pivot) || carries(pivot, dimension.id));
}

Certainty weigh(const Launch& launch, const Launch::Dimension& dimension, const Access& write,
                const Access& read, Term pivot) {
  // It is on the diagonal, or the launch is as long as the matrix is wide.
  const bool is_diagonal = has(write.place.term, pivot) && is_factor(read.place.term, pivot);
  if (is_diagonal || is_factor(read.place.term, dimension.extent) ||
      is_in_square(write.place.term, dimension, pivot)) {
    return Certainty::certain;
  }

  const Term bytes = launch.bytes_in(write.place.object);
  if (!bytes) return Certainty::none;
  const TermSet of_size = variables_in(bytes, uses_unknown);
  const auto is_in_extent = [&](Term unknown) { return has(dimension.extent, unknown); };
  if (!bytes.is_constant() && std::ranges::none_of(of_size, is_in_extent)) {
    // A matrix often has a row or a column more than its launch.
    return read.place.term.uses(uses_item) ? Certainty::none : Certainty::possible;
  }
  if (bytes.is_constant() && !dimension.extent.is_constant()) return Certainty::none;

  // Otherwise the buffer must end where the launch does.
  const auto leaves_no_room = [&](TermMap values) {
    values[pivot] = evaluated(dimension.extent, values);
    for (const Term each : variables_in(read.place.term, uses_item))
      values[each] = launch.terms.constant(0);
    return is_natural(evaluated(read.place.term - bytes, values)).is(1);
  };
  return std::ranges::all_of(launch.samples(), leaves_no_room) ? Certainty::certain
                                                               : Certainty::none;
}

}  // namespace

std::optional<Pivot> find_pivot(const Launch& launch, const Access& write, const Access& read) {
  // In shortest paths and closures, the pivot's item stores what was there.
  if (read.kind != Access::Kind::read || write.may_keep_value || launch.samples().empty() ||
      has_other_limits(launch, write, read)) {
    return std::nullopt;
  }
  std::vector<Term> unknowns;
  std::ranges::copy(variables_in(read.place.term, uses_unknown), std::back_inserter(unknowns));
  std::ranges::sort(unknowns, {}, [](Term each) { return each->constant; });
  for (const Term pivot : unknowns) {
    const auto sizes_launch = [&](const auto& each) { return has(each.extent, pivot); };
    if (launch.is_size(pivot) || std::ranges::any_of(launch.dimensions, sizes_launch)) continue;
    for (const Launch::Dimension& dimension : launch.dimensions) {
      if (!has(write.place.term, dimension.id) || has(read.place.term, dimension.id)) continue;
      TermMap at_pivot = {{dimension.id, pivot}};
      if (!dimension.group.is_constant()) at_pivot[dimension.group] = launch.terms.constant(0);
      if (has(evaluated(write.place.term, at_pivot) - read.place.term, pivot)) continue;
      const Certainty certainty = weigh(launch, dimension, write, read, pivot);
      if (certainty != Certainty::none) return Pivot{pivot, certainty};
    }
  }
  return std::nullopt;
}

}  // namespace clkc::races
