#include "races/witness.hpp"

#include <algorithm>

#include "races/refute.hpp"

namespace clkc::races {
namespace {

/// Items up to here collide in a launch of any usual size.
constexpr std::int64_t near_origin = 16;

bool includes(const TermSet& all, const TermSet& some) {
  return std::ranges::all_of(some, [&](Term each) { return all.contains(each); });
}

/// The question as one truth about the two items' variables, built up a sample at a time.
class Formula {
 public:
  Formula(const Question& question, const Launch& launch, const Trace& trace)
      : holds(launch.terms.constant(1)), question_(question), launch_(launch), trace_(trace) {
    for (const Question::Side& side : question.sides) {
      study(side.condition);
      if (side.offset) study(side.offset);
      offset_uses_group_ |= side.offset && side.offset.uses(uses_group);
    }
  }

  /// Whether a second sample would say the same as the first.
  [[nodiscard]] bool is_same_in_all_samples() const {
    return unknowns_.empty() &&
           std::ranges::none_of(launch_.dimensions,
                                [&](const auto& each) { return has_unknown_group_size(each); }) &&
           std::ranges::none_of(question_.sides,
                                [](const Question::Side& side) {
                                  return side.is_defined.uses(uses_unknown) ||
                                         std::ranges::any_of(side.stored, [](Term each) {
                                           return each.uses(uses_unknown);
                                         });
                                }) &&
           !trace_.passes_asserts.uses(uses_unknown);
  }

  void add_sample(const TermMap& values) {
    views_ = {values, values};
    Term differ = number(0);
    Term same_group = number(1);
    for (std::size_t d = 0; d < launch_.dimensions.size(); ++d)
      add_dimension(d, differ, same_group);
    require(differ);
    if (question_.groups != Question::Groups::any)
      require(question_.groups == Question::Groups::same ? same_group : is_zero(same_group));
    add_rounds();
    for (const int which : {0, 1}) {
      const Question::Side& side = question_.sides[which];
      for (const Term truth : {side.condition, side.is_defined, trace_.passes_asserts})
        require(view(which, truth));
    }
    if (question_.sides[0].offset) add_overlap();
    ++sample_;
  }

  [[nodiscard]] bool is_refuted() const { return races::is_refuted(holds, indexes_, others_); }

  Term holds;
  std::array<std::vector<Term>, 2> global_ids;  // in the first sample
  Witness::Indexes moving_extent;               // there too, if the items move with it

 private:
  [[nodiscard]] Term number(Int value) const { return launch_.terms.constant(value); }
  Term view(int which, Term term) { return substitute(term, views_[which]); }
  void require(Term truth) { holds = both(holds, truth); }

  /// Finds the unknowns, and the variables that are compared with one.
  void study(Term term) {
    for_each_term(term, studied_, [&](Term each) {
      if (each->form == Node::Form::variable && each.uses(uses_unknown)) unknowns_.insert(each);
      if (each.is_truth() && !each->operands.front().is_truth() && each.uses(uses_unknown) &&
          each.uses(uses_item)) {
        const TermSet variables = variables_in(each, uses_item);
        for (const Term variable : variables)
          compared_[variable].merge(variables_in(each, uses_unknown));
        if (!each.uses(uses_group))
          limited_within_group_.insert(variables.begin(), variables.end());
      }
    });
  }

  [[nodiscard]] bool has_unknown_group_size(const Launch::Dimension& dimension) const {
    return launch_.is_grouped && !dimension.group_size.is_constant();
  }

  /// Whether the launch's sizes account for the unknowns that the question has, apart from a
  /// pivot: one that the index is compared with.
  [[nodiscard]] bool moves_with_sample(const Launch::Dimension& dimension) const {
    const TermSet own = variables_in(dimension.extent, uses_unknown);
    if (own.empty() || !includes(unknowns_, own)) return false;
    TermSet rest = unknowns_;
    for (const Launch::Dimension& each : launch_.dimensions) {
      for (const Term size : {each.extent, each.group_size}) {
        for (const Term unknown : variables_in(size, uses_unknown)) rest.erase(unknown);
      }
    }
    if (!question_.sides[0].offset) return rest.empty();
    const bool is_pivot = rest.size() == 1 && !launch_.is_size(*rest.begin()) &&
                          compared_.contains(dimension.id) &&
                          compared_.at(dimension.id).contains(*rest.begin());
    return own.size() == 1 && (rest.empty() || is_pivot);
  }

  [[nodiscard]] bool is_in_offsets(Term size) const {
    const TermSet own = variables_in(size, uses_unknown);
    return !own.empty() && std::ranges::any_of(question_.sides, [&](const Question::Side& side) {
      return side.offset && includes(variables_in(side.offset, uses_unknown), own);
    });
  }

  /// Gives each item its own copy of `variable`, below `limit`.
  Twins bind(Term variable, Int limit, bool moves) {
    if (variable.is_constant()) return {variable, variable};
    Twins& twins = twins_[variable];
    const bool is_new = moves || sample_ == 0;
    for (const int which : {0, 1}) {
      if (is_new) {
        twins[which] = launch_.terms.variable(uses_id, ++variables_,
                                              {0, std::min(limit - 1, variable->range.high)});
      }
      require(is_natural(number(limit - 1) - twins[which]));
      views_[which][variable] = twins[which];
    }
    if (is_new) (sample_ == 0 && !variable.uses(uses_round) ? indexes_ : others_).push_back(twins);
    return twins;
  }

  void add_dimension(std::size_t d, Term& differ, Term& same_group) {
    const Launch::Dimension& dimension = launch_.dimensions[d];
    const Int extent = view(0, dimension.extent)->constant;
    const Int width = view(0, dimension.group_size)->constant;
    const bool moves = question_.apart || moves_with_sample(dimension);
    const bool is_width_unknown = has_unknown_group_size(dimension);
    const Twins group = bind(dimension.group, extent / width, moves);
    const Twins id = bind(dimension.id, width, moves || is_width_unknown);
    const Twins global = {group[0] * width + id[0], group[1] * width + id[1]};
    if (sample_ == 0) {
      for (const int which : {0, 1}) global_ids[which].push_back(global[which]);
      if (moves) note_extent();
    }
    differ = either(differ, is_true(global[0] - global[1]));
    same_group = both(same_group, is_zero(group[0] - group[1]));
    if (const auto& apart = question_.apart) {
      const Int distance = apart->dimension == d ? apart->distances[sample_] : 0;
      return require(is_zero(global[1] - global[0] + -distance));
    }
    if (question_.allows_far) return;

    // An item and its mirror image are 2 apart at the middle of an odd size.
    const Int reach =
        is_in_offsets(dimension.extent) ? std::max<Int>(question_.reach, 2) : question_.reach;
    const auto keep_near = [&](const Twins& twins, Int most) {
      require(is_within(twins[1] - twins[0], {-most, most}));
    };
    const bool is_limited = compared_.contains(dimension.id);
    if (!launch_.is_grouped) {
      if (is_limited || !dimension.extent.is_constant()) keep_near(id, reach);
      return;
    }
    if (compared_.contains(dimension.group) || !dimension.extent.is_constant() || is_width_unknown)
      keep_near(group, 1);
    if (offset_uses_group_ && (is_limited || is_width_unknown)) keep_near(global, reach);
    if (limited_within_group_.contains(dimension.id) && !is_width_unknown) keep_near(id, reach);
  }

  void note_extent() {
    moving_extent.clear();
    for (const Launch::Dimension& each : launch_.dimensions)
      moving_extent.push_back(static_cast<std::int64_t>(view(0, each.extent)->constant));
  }

  void add_rounds() {
    const auto is_open = [&](const Round& round) {
      return !round.is_late || compared_.contains(round.number);
    };
    for (const Round& round : trace_.rounds) {
      if (studied_.contains(round.number))
        bind(round.number, round.number->range.high + 1, is_open(round));
    }
    for (const Round& round : trace_.rounds) {
      if (studied_.contains(round.number)) continue;
      for (TermMap& each : views_) each[round.number] = number(0);
    }
    for (const Round& round : trace_.rounds) {
      if (!studied_.contains(round.number) || !is_open(round)) continue;
      const Term is_early = is_natural(number(1) - round.number);
      for (const int which : {0, 1})
        require(view(which, round.is_late ? either(is_early, round.is_late) : is_early));
    }
  }

  void add_overlap() {
    const auto& [first, second] = question_.sides;
    const Twins offsets = {view(0, first.offset), view(1, second.offset)};
    require(both(is_natural(offsets[0]), is_natural(offsets[1])));
    require(is_within(offsets[1] - offsets[0], {1 - Int{second.size}, Int{first.size} - 1}));
    if (first.stored.empty()) return;
    Term differ = number(0);
    for (std::size_t i = 0; i < first.stored.size(); ++i) {
      const Term gap = view(0, first.stored[i]) - view(1, second.stored[i]);
      if (!gap.uses(uses_nonlinear)) differ = either(differ, is_true(gap));
    }
    require(differ);
  }

  const Question& question_;
  const Launch& launch_;
  const Trace& trace_;
  TermSet studied_;
  TermSet unknowns_;
  std::unordered_map<Term, TermSet, Term::Hash> compared_;  // the unknowns that limit a variable
  TermSet limited_within_group_;
  bool offset_uses_group_ = false;
  std::unordered_map<Term, Twins, Term::Hash> twins_;
  std::vector<Twins> indexes_;
  std::vector<Twins> others_;
  std::array<TermMap, 2> views_;
  int sample_ = 0;
  int variables_ = 100;  // past the numbers of the launch's own
};

/// Whether some unknown has values with a meaning of their own, which the samples would miss.
bool has_special_values(const Question::Side& side) {
  return side.condition.uses(uses_unknown_bits) ||
         (side.offset && side.offset.uses(uses_mode | uses_unknown_bits));
}

}  // namespace

std::optional<Witness> WitnessSearch::find(const Question& question) {
  std::vector<TermMap> samples = question.apart ? question.apart->samples : launch_.samples();
  for (TermMap& values : samples) {
    for (const auto& [unknown, value] : question.fixed) values[unknown] = value;
  }
  if (samples.empty() || std::ranges::any_of(question.sides, has_special_values) ||
      --questions_left_ < 0) {
    return std::nullopt;
  }
  std::optional<Witness> witness = solve(question, samples);
  if (witness && !question.apart && needs_large_launch(question, *witness)) return std::nullopt;
  if (!witness) return witness;
  for (Witness::Indexes& item : witness->items) item = launch_.own_indexes(item, samples.front());
  if (witness->extent.size() != witness->items[0].size()) witness->extent.clear();
  return witness;
}

bool WitnessSearch::is_reached(const Question::Side& side, TermMap values) {
  Term holds = side.condition;
  for (const auto& [extent, size, id, group] : launch_.dimensions)
    holds =
        both(holds, both(is_natural(size - id + -1), is_natural(extent - group * size - id + -1)));
  return solver_.solve(substitute(holds, values), {}).has_value();
}

/// Whether the items collide only past some unknown, as in `out[std::min(i, last)]`.
bool WitnessSearch::needs_large_launch(const Question& question, const Witness& witness) {
  TermSet free;
  for (const Question::Side& side : question.sides) {
    free.merge(variables_in(side.condition, uses_unknown));
    if (side.offset) free.merge(variables_in(side.offset, uses_unknown));
  }
  for (const Launch::Dimension& each : launch_.dimensions) {
    for (const Term size : {each.extent, each.group_size}) {
      for (const Term unknown : variables_in(size, uses_unknown)) free.erase(unknown);
    }
  }
  for (std::size_t d = 0; d < launch_.dimensions.size() && !free.empty(); ++d) {
    if (std::min(witness.items[0][d], witness.items[1][d]) <= near_origin) continue;
    const Term extent = evaluated(launch_.dimensions[d].extent, launch_.samples().front());
    for (const Term value : {extent, extent + -1}) {
      TermMap values = launch_.samples().front();
      for (const Term unknown : free) values[unknown] = value;
      const auto reaches = [&](const Question::Side& side) { return is_reached(side, values); };
      if (std::ranges::all_of(question.sides, reaches) && !solve(question, {values})) return true;
    }
  }
  return false;
}

std::optional<Witness> WitnessSearch::solve(const Question& question,
                                            const std::vector<TermMap>& samples) {
  Formula formula(question, launch_, trace_);
  for (const TermMap& values : samples) {
    formula.add_sample(values);
    if (formula.is_refuted()) return std::nullopt;
    if (formula.is_same_in_all_samples()) break;
  }
  if (--solver_calls_left_ < 0) return std::nullopt;
  std::vector<Term> shown = formula.global_ids[0];
  shown.insert(shown.end(), formula.global_ids[1].begin(), formula.global_ids[1].end());
  const std::optional<Witness::Indexes> values = solver_.solve(formula.holds, shown);
  if (!values) return std::nullopt;
  const auto middle = values->begin() + static_cast<std::ptrdiff_t>(values->size() / 2);
  Witness witness{.items = {{{values->begin(), middle}, {middle, values->end()}}}};
  if (std::ranges::max(*values) > near_origin) witness.extent = formula.moving_extent;
  return witness;
}

}  // namespace clkc::races
