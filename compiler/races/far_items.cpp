#include "races/far_items.hpp"

#include <algorithm>

namespace clkc::races {
namespace {

using Form = Node::Form;

/// A launch of one dimension has this many items, unless something says otherwise.
constexpr Int usual_items = 8;

/// A buffer of constant size that is at most this many distances long may consist of planes.
constexpr Int most_planes = 8;

Int magnitude(Int value) { return value < 0 ? -value : value; }

TermSet unknowns_in(Term term) { return variables_in(term, uses_unknown); }

TermSet without(TermSet all, const TermSet& some) {
  for (const Term each : some) all.erase(each);
  return all;
}

/// What the term gains when the variable grows by one, if that is always the same; else 0.
Int step_of(Term term, Term variable) {
  if (variable.is_constant()) return 0;
  const Sum sum(term);
  Int step = 0;
  for (const auto& [atom, factor] : sum.parts) {
    if (atom == variable) {
      step = factor;
    } else if (variables_in(atom, variable->uses).contains(variable)) {
      return 0;
    }
  }
  return step;
}

/// The same for the item's index in the whole launch.
Int stride_of(Term offset, const Launch::Dimension& dimension, TermMap values) {
  offset = substitute(offset, values);
  const Int stride = step_of(offset, dimension.id);
  const Int width = substitute(dimension.group_size, values)->constant;
  const bool is_even =
      dimension.group.is_constant() || step_of(offset, dimension.group) == stride * width;
  return is_even ? stride : 0;
}

/// The constant part of a sum, counting those in unsigned differences.
Int constant_part(Term term) {
  const Sum sum(term);
  Int constant = sum.constant;
  for (const auto& [atom, factor] : sum.parts) {
    if (atom->form == Form::wrap) constant += factor * constant_part(atom->operands.front());
  }
  return constant;
}

/// Whether the launch has an item for about each element of the buffer, whatever its size.
bool covers_buffer(const Launch& launch, const Access& access, Int stride, const TermMap& values) {
  const Term extent = launch.dimensions.front().extent;
  const Term bytes = launch.bytes_in(access.place.object);
  if (launch.dimensions.size() != 1 || !bytes || extent.is_constant()) return false;
  TermSet own = unknowns_in(extent);
  if (launch.is_grouped) own = without(own, unknowns_in(launch.dimensions.front().group_size));
  return unknowns_in(bytes) == own &&
         is_natural(evaluated(extent * (2 * magnitude(stride)) - bytes, values)).is(1);
}

/// Weighs one pair of accesses along one dimension.
class Evidence {
 public:
  Evidence(const Launch& launch, const Trace& trace, const Access& write, const Access& other,
           std::size_t dimension)
      : launch_(launch),
        trace_(trace),
        write_(write),
        other_(other),
        dimension_(launch.dimensions[dimension]),
        apart_{dimension} {}

  /// For two accesses whose offsets differ by the same amount for all items.
  std::optional<FarCollision> shift() {
    const Term gap = write_.place.term - other_.place.term;
    if (dimension_.extent.is_constant() || !measure(gap)) return std::nullopt;
    study_guards();
    const bool is_fixed = std::ranges::count(apart_.distances, apart_.distances.front()) ==
                          std::ssize(apart_.distances);
    if (is_fixed) apart_.samples = launch_.samples_beyond(apart_.dimension, distance());
    if (apart_.samples.empty()) return std::nullopt;
    const Certainty certainty = is_fixed ? weigh_constant() : weigh_unknown(gap);
    if (certainty == Certainty::none || is_capped()) return std::nullopt;
    return FarCollision{std::move(apart_), certainty};
  }

  /// For a loop over the whole launch that steps by the size of one group.
  std::optional<FarCollision> short_step(Term round) {
    TermMap next = {{round, round + 1}};
    if (!measure(substitute(write_.place.term, next) - write_.place.term)) return std::nullopt;
    for (std::size_t i = 0; i < apart_.samples.size(); ++i) {
      if (!evaluated(dimension_.group_size, apart_.samples[i]).is(apart_.distances[i]))
        return std::nullopt;
    }
    return FarCollision{std::move(apart_), Certainty::certain};
  }

 private:
  [[nodiscard]] Int distance() const { return magnitude(apart_.distances.front()); }

  /// Finds how many items on `other_` has crossed the gap to where `write_` is.
  bool measure(Term gap) {
    apart_.samples = launch_.samples();
    for (const TermMap& values : apart_.samples) {
      const Term bytes = evaluated(gap, values);
      const Int stride = bytes.is_constant() ? stride_of(other_.place.term, dimension_, values) : 0;
      if (stride == 0) return false;
      const auto overlaps = [&](Int items) {
        const Int beyond = items * stride - bytes->constant;
        return items != 0 && beyond > -Int{other_.type->size} && beyond < Int{write_.type->size};
      };
      const Int below = floor_quotient(bytes->constant, stride);
      if (!overlaps(below) && !overlaps(below + 1)) return false;
      if (apart_.distances.empty()) stride_ = stride;
      apart_.distances.push_back(overlaps(below) ? below : below + 1);
    }
    return !apart_.distances.empty();
  }

  /// Finds the tests on the item's index.
  void study_guards() {
    TermSet seen;
    for (const Access* access : {&write_, &other_}) {
      for_each_term(access->reach.condition, seen, [&](Term each) {
        if (each.is_truth() && !each->operands.front().is_truth() &&
            variables_in(each, uses_id).contains(dimension_.id)) {
          guards_.push_back(each);
        }
      });
    }
  }

  [[nodiscard]] TermSet unknowns_of_launch() const {
    TermSet unknowns;
    for (const Launch::Dimension& each : launch_.dimensions) {
      unknowns.merge(unknowns_in(each.extent));
      unknowns.merge(unknowns_in(each.group_size));
    }
    return unknowns;
  }

  [[nodiscard]] bool is_capped() const {
    return std::ranges::any_of(launch_.caps, [&](const std::pair<Term, Int>& cap) {
      TermMap values = launch_.samples().front();
      values[cap.first] = launch_.terms.constant(cap.second);
      return unknowns_in(dimension_.extent).contains(cap.first) &&
             is_within(evaluated(dimension_.extent, values), {1, distance()}).is(1);
    });
  }

  /// As in `parallel_for(n - 4, ...)`, `if (i + 4 < n)` and `if (i >= 4)`.
  [[nodiscard]] bool leaves_margin() const {
    const TermSet own = unknowns_of_launch();
    return -constant_part(dimension_.extent) >= distance() ||
           std::ranges::any_of(guards_, [&](Term guard) {
             return guard->form == Form::is_natural && !guard.uses(uses_round) &&
                    without(unknowns_in(guard), own).empty() &&
                    magnitude(constant_part(guard->operands.front())) >= distance();
           });
  }

  [[nodiscard]] Certainty weigh_constant() const {
    const Term bytes = launch_.bytes_in(write_.place.object);
    // The launch of a loop over pixels may count only their channels.
    const bool is_in_loop = write_.is_in_loop || other_.is_in_loop;
    TermSet harmless = unknowns_of_launch();
    if (bytes && !is_in_loop) harmless.merge(unknowns_in(bytes));
    for (const Term guard : guards_) {
      if (!without(unknowns_in(guard), harmless).empty()) return Certainty::none;
    }
    if (leaves_margin() || covers_buffer(launch_, write_, stride_, apart_.samples.front()))
      return Certainty::certain;
    if (launch_.dimensions.size() > 1) {
      const bool spans_row =
          step_of(write_.place.term, dimension_.id) != 0 &&
          without(unknowns_in(dimension_.extent), unknowns_in(write_.place.term)).empty();
      return spans_row && !is_in_loop ? Certainty::certain : Certainty::none;
    }
    const bool is_remainder = std::ranges::any_of(Sum(dimension_.extent).parts,
                                                  [](const auto& part) { return part.second < 0; });
    const bool has_planes = bytes && bytes.is_constant() &&
                            bytes->constant <= most_planes * distance() * magnitude(stride_);
    if (is_in_loop || is_remainder || has_planes) return Certainty::none;
    return distance() < usual_items ? Certainty::certain : Certainty::none;
  }

  [[nodiscard]] Certainty weigh_unknown(Term gap) const {
    const TermSet of_gap = unknowns_in(gap);
    Term limits = dimension_.extent;
    for (const Term guard : guards_) limits = limits + guard;
    const TermSet of_limits = without(unknowns_in(limits), unknowns_of_groups());
    const TermSet sizes = without(of_limits, of_gap);
    if (!without(of_gap, of_limits).empty() || sizes.size() > 1) return Certainty::none;

    bool is_multiple = of_limits.size() == 1;
    TermSet seen;
    for_each_term(dimension_.extent, seen, [&](Term each) {
      is_multiple |= each->form == Form::product && unknowns_in(each) == of_limits;
    });
    if (is_multiple) return Certainty::certain;

    // The distance may be half the size. That is usual where an item owns both elements, adds the
    // upper half to the lower, or fills the upper half from the lower.
    if (other_.kind != Access::Kind::read || touches(Access::Kind::write, other_.place.term))
      return Certainty::none;
    const bool reads_below = apart_.distances.front() > 0;
    if (touches(Access::Kind::read, write_.place.term + gap) || (write_.is_update && reads_below))
      return Certainty::certain;
    const bool folds = write_.is_update || write_.reach.guard != Guard::none;
    return folds || reads_below ? Certainty::none : Certainty::possible;
  }

  [[nodiscard]] TermSet unknowns_of_groups() const {
    return launch_.is_grouped ? unknowns_in(dimension_.group_size) : TermSet();
  }

  [[nodiscard]] bool touches(Access::Kind kind, Term offset) const {
    return std::ranges::any_of(trace_.accesses, [&](const Access& each) {
      return each.kind == kind && each.place.object == write_.place.object &&
             each.place.term == offset;
    });
  }

  const Launch& launch_;
  const Trace& trace_;
  const Access& write_;
  const Access& other_;
  const Launch::Dimension& dimension_;
  Question::Apart apart_;
  Int stride_ = 0;  // in bytes, in the first sample
  std::vector<Term> guards_;
};

}  // namespace

std::optional<FarCollision> find_far_collision(const Launch& launch, const Trace& trace,
                                               const Access& write, const Access& other) {
  if (&write == &other) {
    if (!launch.is_grouped || !launch.is_direct || launch.dimensions.size() != 1)
      return std::nullopt;
    for (const Round& round : trace.rounds) {
      if (auto found = Evidence(launch, trace, write, write, 0).short_step(round.number))
        return found;
    }
    return std::nullopt;
  }
  for (std::size_t d = 0; d < launch.dimensions.size(); ++d) {
    if (auto found = Evidence(launch, trace, write, other, d).shift()) return found;
  }
  return std::nullopt;
}

Int reach_between(const Launch& launch, const Access& write, const Access& other) {
  if (launch.dimensions.size() > 1) return 1;
  const auto is_plain = [&](const Access& access) {
    const TermSet unknowns = unknowns_in(access.place.term + access.reach.condition);
    return !access.is_in_loop &&
           without(unknowns, unknowns_in(launch.dimensions.front().extent)).empty();
  };
  const bool is_large = &write != &other && is_plain(write) && is_plain(other) &&
                        launch.caps.empty() && !launch.samples().empty() &&
                        covers_buffer(launch, write, write.type->size, launch.samples().front());
  return is_large ? usual_items - 1 : 2;
}

}  // namespace clkc::races
