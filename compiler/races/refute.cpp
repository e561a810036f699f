#include "races/refute.hpp"

#include <algorithm>

namespace clkc::races {
namespace {

constexpr int most_sweeps = 12;

/// Says that a sum is at least zero. Its atoms are positions in a list of ranges.
struct Inequality {
  std::vector<std::pair<std::size_t, Int>> parts;
  Int constant = 0;
};

class System {
 public:
  /// Gives the position of the distance from the first twin to the second.
  std::size_t add_distance(const Twins& twins) {
    const std::size_t distance = ranges.size();
    ranges.push_back((twins[1] - twins[0])->range);
    const std::size_t first = position(twins[0]);
    const std::size_t second = position(twins[1]);
    distances_.push_back({first, second, distance});
    for (const Int sign : {1, -1})
      inequalities_.push_back({{{second, sign}, {first, -sign}, {distance, -sign}}});
    return distance;
  }

  void add_facts(Term truth) {
    if (!seen_.insert(truth).second) return;
    if (truth->form == Node::Form::both) {
      for (const Term part : truth->operands) add_facts(part);
    } else if (truth->form == Node::Form::is_natural) {
      add(truth->operands.front());
    } else if (truth->form == Node::Form::is_zero && !truth->operands.front().is_truth()) {
      add(truth->operands.front());
      add(truth->operands.front() * -1);
    }
  }

  /// Gives false if some range becomes empty.
  [[nodiscard]] bool narrow(std::vector<Interval>& within) const {
    bool has_changed = true;
    for (int sweep = 0; sweep < most_sweeps && has_changed; ++sweep) {
      has_changed = false;
      for (const Inequality& each : inequalities_) {
        Int slack = each.constant;
        for (const auto& [atom, factor] : each.parts) slack += scaled(within[atom], factor).high;
        if (slack < 0) return false;
        for (const auto& [atom, factor] : each.parts) {
          Interval& range = within[atom];
          const Int width = slack / (factor < 0 ? -factor : factor);
          if (width >= range.high - range.low) continue;
          range = factor > 0 ? Interval{range.high - width, range.high}
                             : Interval{range.low, range.low + width};
          has_changed = true;
        }
      }
    }
    return true;
  }

  std::vector<Interval> ranges;

 private:
  std::size_t position(Term atom) {
    const auto [entry, is_new] = positions_.try_emplace(atom, ranges.size());
    if (is_new) ranges.push_back(atom->range);
    return entry->second;
  }

  void add(Term natural) {
    const Sum sum(natural);
    Inequality inequality{.constant = sum.constant};
    auto& parts = inequality.parts;
    for (const auto& [atom, factor] : sum.parts) parts.emplace_back(position(atom), factor);
    for (const auto& [first, second, distance] : distances_) {
      const auto a = std::ranges::find(parts, first, &std::pair<std::size_t, Int>::first);
      const auto b = std::ranges::find(parts, second, &std::pair<std::size_t, Int>::first);
      if (a == parts.end() || b == parts.end() || a->second != -b->second) continue;
      b->first = distance;
      parts.erase(a);
    }
    inequalities_.push_back(std::move(inequality));
  }

  std::unordered_map<Term, std::size_t, Term::Hash> positions_;
  std::vector<std::array<std::size_t, 3>> distances_;
  std::vector<Inequality> inequalities_;
  TermSet seen_;
};

}  // namespace

bool is_refuted(Term formula, const std::vector<Twins>& indexes, const std::vector<Twins>& others) {
  if (formula.is(0)) return true;
  System system;
  std::vector<std::size_t> distances;
  for (const Twins& twins : indexes) {
    if (twins[0] != twins[1]) distances.push_back(system.add_distance(twins));
  }
  for (const Twins& twins : others) {
    if (twins[0] != twins[1]) system.add_distance(twins);
  }
  system.add_facts(formula);
  std::vector<Interval> ranges = system.ranges;
  for (const std::size_t distance : distances) {
    if (!system.narrow(ranges)) return true;
    const auto [low, high] = ranges[distance];
    for (const Interval apart :
         {Interval{std::max<Int>(low, 1), high}, {low, std::min<Int>(high, -1)}}) {
      std::vector<Interval> trial = ranges;
      trial[distance] = apart;
      if (apart.low <= apart.high && system.narrow(trial)) return false;
    }
    ranges[distance] = {0, 0};
  }
  return true;
}

}  // namespace clkc::races
