#include "races/find_races.hpp"

#include <algorithm>

#include "races/executor.hpp"
#include "races/far_items.hpp"
#include "races/messages.hpp"
#include "races/pivots.hpp"
#include "races/witness.hpp"

namespace clkc::races {

using ir::Diagnostic;
using Groups = Question::Groups;

namespace {

constexpr int most_pairs = 100000;   // of accesses, for one launch
constexpr int most_shapes = 8;       // for one kernel
constexpr Int smallest_table = 256;  // elements, below which a launch is surely larger

/// How sure it is that two items pass the tests on data before the two accesses.
Certainty certainty_of(const Access& write, const Access& other) {
  const Guard guard = std::max(write.reach.guard, other.reach.guard);
  if (guard == Guard::none) return Certainty::certain;
  if (guard == Guard::opaque) return Certainty::none;
  const Certainty level = guard < Guard::other_data ? Certainty::certain : Certainty::possible;
  // Storing the one match of a search is meant.
  if (&write == &other) return write.is_update ? level : Certainty::none;
  // So is a flag that any item may raise, and that the others poll.
  const bool raises_flag = write.reach.guard != Guard::none && !write.is_update &&
                           std::ranges::all_of(write.stored, &Term::is_constant);
  // Data may be what keeps two guarded accesses apart, as the colours of a graph do.
  const bool both_guarded = write.reach.guard != Guard::none && other.reach.guard != Guard::none;
  if (raises_flag || both_guarded) return Certainty::none;
  return guard == Guard::ordered_data || !write.place.term.uses(uses_item) ? level
                                                                           : Certainty::none;
}

/// Whether all items store one value in one place before they go on to `other`.
bool is_shared_setup(const Access& write, const Access& other) {
  const auto is_uniform = [](Term term) { return !term.uses(uses_item); };
  return other.kind == Access::Kind::read && &write < &other && !write.is_update &&
         write.reach.guard == Guard::none && is_uniform(write.reach.condition) &&
         is_uniform(write.place.term) && std::ranges::all_of(write.stored, is_uniform);
}

/// Whether the index is `id % constant`, which says that the launch goes beyond the constant.
bool folds_index(const Access& access) {
  const Sum offset(access.place.term);
  return offset.parts.size() == 1 && offset.parts[0].first->form == Node::Form::modulo &&
         offset.parts[0].first->operands[0]->form == Node::Form::variable &&
         !access.place.term.uses(uses_unknown | uses_round) &&
         !access.reach.condition.uses(uses_unknown);
}

Question::Side reaching(const Access& access) {
  return {access.reach.condition, access.reach.is_defined};
}

/// Before `views::iota`, a standard algorithm got its indexes from a vector of them, which all
/// differ.
bool walks_index_list(const ir::Kernel& kernel) {
  const auto is_sequence = [](const ir::Step& step) {
    return step.from != nullptr && step.from->in_library && step.from->name.starts_with("pointed");
  };
  return std::ranges::any_of(kernel.arguments, [&](const ir::Argument& each) {
    return each.kind == ir::Argument::Kind::range && !each.written &&
           each.type->range->element->is_integer() && each.type->range->element->size >= 4 &&
           std::ranges::any_of(each.path, is_sequence);
  });
}

/// Judges one launch of one kernel.
class Judge {
 public:
  Judge(const ir::Module& module, const ir::Kernel& kernel, const ir::LaunchShape& shape,
        Terms& terms, Solver& solver)
      : module_(module),
        walks_index_list_(walks_index_list(kernel)),
        launch_(terms, kernel, shape),
        trace_(Executor(kernel, launch_).run()),
        search_(solver, launch_, trace_) {}

  std::optional<Diagnostic> first_error(std::vector<Diagnostic>& warnings) {
    if (may_be_alone(uses_id | uses_group)) return std::nullopt;
    is_one_group_ = launch_.is_grouped && may_be_alone(uses_group);
    for (const Barrier& barrier : trace_.barriers) {
      if (std::optional<Diagnostic> error = divergence(barrier)) return error;
    }
    std::vector<Diagnostic> suspicions;
    for (const Access& write : trace_.accesses) {
      if (write.kind == Access::Kind::read || write.reach.guard == Guard::opaque) continue;
      std::optional<Diagnostic> suspicion;
      if (std::optional<Diagnostic> error = first_race(write, suspicion)) return error;
      if (!suspicion) suspicion = shared_update(write);
      if (!suspicion) suspicion = missing_barrier(write);
      if (!suspicion) suspicion = gather_in_place(write);
      if (suspicion) suspicions.push_back(std::move(*suspicion));
    }
    std::ranges::move(suspicions, std::back_inserter(warnings));
    return std::nullopt;
  }

 private:
  /// A kernel that never asks which item or group it is may be meant for one, if its launch is
  /// out of sight.
  [[nodiscard]] bool may_be_alone(unsigned kinds) const {
    const auto is_fixed = [](const Launch::Dimension& each) { return each.extent.is_constant(); };
    if (launch_.is_direct || std::ranges::all_of(launch_.dimensions, is_fixed)) return false;
    return (trace_.uses & kinds) == 0;
  }

  std::optional<Diagnostic> divergence(const Barrier& barrier) {
    const Reach& reach = barrier.reach;
    if (reach.guard != Guard::none || !reach.condition.uses(uses_id) ||
        reach.condition.uses(uses_round)) {
      return std::nullopt;
    }
    const std::optional<Witness> pair = search_.find(
        {{{{reach.condition, reach.is_defined}, {is_zero(reach.condition), reach.is_defined}}},
         Groups::same,
         true});
    return pair ? std::optional(describe_divergence(barrier, *pair)) : std::nullopt;
  }

  [[nodiscard]] Groups groups_for(const Access& write, const Access& other) const {
    if (is_local(write) || is_one_group_) return Groups::same;
    return write.phase == other.phase ? Groups::any : Groups::different;
  }

  [[nodiscard]] Question collision(const Access& write, const Access& other) const {
    const auto side = [](const Access& access) {
      return Question::Side{access.reach.condition, access.reach.is_defined, access.place.term,
                            access.type->size};
    };
    Question question{{side(write), side(other)}, groups_for(write, other)};
    question.allows_far = &write == &other && folds_index(write);
    question.reach = reach_between(launch_, write, other);
    // Two stores of one value do no harm.
    if (other.kind == Access::Kind::write && !write.is_update && !other.is_update &&
        write.stored.size() == other.stored.size()) {
      question.sides[0].stored = write.stored;
      question.sides[1].stored = other.stored;
    }
    return question;
  }

  [[nodiscard]] bool may_collide(const Access& write, const Access& other) const {
    if (write.place.object != other.place.object || !other.place.term) return false;
    if (groups_for(write, other) == Groups::same && write.phase != other.phase) return false;
    // A plain read before an atomic change is the usual way to skip needless ones.
    if (write.kind == Access::Kind::atomic)
      return other.kind == Access::Kind::read && &write < &other &&
             write.reach.guard == Guard::none && !is_read_of_update(other);
    if (other.kind == Access::Kind::write) {
      const bool is_value_lost = write.stored.empty() || other.stored.empty();
      return &other >= &write && (!is_value_lost || write.is_update || other.is_update);
    }
    const bool is_between_updates = write.is_update && is_read_of_update(other);
    return !is_between_updates && !is_shared_setup(write, other);
  }

  /// Such a read collides exactly when the update's write does.
  [[nodiscard]] bool is_read_of_update(const Access& read) const {
    return read.kind == Access::Kind::read &&
           std::ranges::any_of(trace_.accesses, [&](const Access& each) {
             return each.is_update && each.place.object == read.place.object &&
                    each.place.term == read.place.term && each.type->size >= read.type->size &&
                    each.phase == read.phase && each.reach.condition == read.reach.condition &&
                    each.reach.guard == read.reach.guard;
           });
  }

  /// The items must collide for an even pivot and for an odd one.
  std::optional<Witness> find_around(Question question, Term pivot) {
    std::optional<Witness> pair;
    for (const Int value : {2, 1}) {
      question.fixed[pivot] = launch_.terms.constant(value);
      pair = search_.find(question);
      if (!pair) return std::nullopt;
      pair->has_pivot = true;
    }
    return pair;
  }

  /// Whether two items may update one element, where data picks each one's from a few.
  bool has_shared_choice(const Access& update) {
    Access first = update;
    Access second = update;
    for (const Term one : update.place.choices) {
      for (const Term other : update.place.choices) {
        first.place.term = one;
        second.place.term = other;
        if (search_.find(collision(first, second))) return true;
      }
    }
    return false;
  }

  /// Two items that collide, and how sure it is that the launch has both.
  std::optional<std::pair<Witness, Certainty>> find_items(const Access& write,
                                                          const Access& other) {
    Question question = collision(write, other);
    if (std::optional<Witness> pair = search_.find(question)) return {{*pair, Certainty::certain}};
    if (const std::optional<Pivot> pivot = find_pivot(launch_, write, other)) {
      if (std::optional<Witness> pair = find_around(question, pivot->unknown))
        return {{*pair, pivot->certainty}};
    }
    if (question.groups == Groups::same) return std::nullopt;
    std::optional<FarCollision> far = find_far_collision(launch_, trace_, write, other);
    if (!far) return std::nullopt;
    question.apart = std::move(far->apart);
    if (std::optional<Witness> pair = search_.find(question)) return {{*pair, far->certainty}};
    return std::nullopt;
  }

  std::optional<Diagnostic> first_race(const Access& write, std::optional<Diagnostic>& suspicion) {
    const auto race = [&](const Access& other) -> std::optional<Diagnostic> {
      if (--pairs_left_ < 0 || !may_collide(write, other)) return std::nullopt;
      const Certainty certainty = certainty_of(write, other);
      if (certainty == Certainty::none || (certainty == Certainty::possible && suspicion))
        return std::nullopt;
      const auto items = find_items(write, other);
      if (!items) return std::nullopt;
      const bool is_certain = std::min(certainty, items->second) == Certainty::certain;
      Diagnostic found = describe_race(module_, write, other, items->first, is_certain);
      if (is_certain) return found;
      if (!suspicion) suspicion = std::move(found);
      return std::nullopt;
    };
    if (!write.place.term) return std::nullopt;
    if (std::optional<Diagnostic> error = race(write)) return error;
    for (const Access& other : trace_.accesses) {
      if (&other == &write) continue;
      if (std::optional<Diagnostic> error = race(other)) return error;
    }
    return std::nullopt;
  }

  /// An update that is not provably shared, but seldom is not.
  std::optional<Diagnostic> shared_update(const Access& write) {
    if (!write.is_update) return std::nullopt;
    if (const Term offset = write.place.term) {
      const Int span = offset->range.high - offset->range.low;
      if (launch_.is_grouped || !offset.uses(uses_id) ||
          span >= smallest_table * write.type->size || write.reach.condition.uses(uses_unknown)) {
        return std::nullopt;
      }
      Question question = collision(write, write);
      question.allows_far = true;
      const std::optional<Witness> pair = search_.find(question);
      return pair ? std::optional(describe_race(module_, write, write, *pair, false))
                  : std::nullopt;
    }
    if (!write.place.is_loaded || write.place.has_own_part || walks_index_list_)
      return std::nullopt;
    const bool is_shared =
        write.place.choices.empty()
            ? search_.find({{reaching(write), reaching(write)}, groups_for(write, write)})
                  .has_value()
            : has_shared_choice(write);
    return is_shared ? std::optional(describe_scatter(module_, write)) : std::nullopt;
  }

  /// Local memory that is indexed by data, in the phase in which items fill or empty it.
  std::optional<Diagnostic> missing_barrier(const Access& write) {
    if (!is_local(write) || write.reach.guard != Guard::none) return std::nullopt;
    for (const Access& other : trace_.accesses) {
      const Value& by_item = write.place.term ? write.place : other.place;
      const Value& by_data = write.place.term ? other.place : write.place;
      if (--pairs_left_ < 0 || &other <= &write || other.place.object != write.place.object ||
          other.phase != write.phase || other.kind == write.kind ||
          other.reach.guard == Guard::opaque || !by_item.term || !by_item.term.uses(uses_id) ||
          by_data.term || !by_data.is_loaded || by_data.has_own_part) {
        continue;
      }
      if (search_.find({{reaching(write), reaching(other)}, Groups::same}))
        return describe_missing_barrier(write, other);
    }
    return std::nullopt;
  }

  /// As in `p[i] = p[p[i]]`: each item writes its own element, and reads one that data picks.
  std::optional<Diagnostic> gather_in_place(const Access& write) {
    const Launch::Dimension& items = launch_.dimensions.front();
    if (launch_.is_grouped || launch_.dimensions.size() != 1 || write.kind != Access::Kind::write ||
        write.reach.guard != Guard::none || write.place.term != items.id * Int{write.type->size})
      return std::nullopt;
    const auto reads_it = [&](const Access& each) {
      return each.kind == Access::Kind::read && each.place.object == write.place.object &&
             each.type == write.type && each.reach.guard != Guard::opaque;
    };
    const auto is_gather = [&](const Access& each) {
      return reads_it(each) && !each.place.term && each.place.is_loaded && !each.place.has_own_part;
    };
    const auto gather = std::ranges::find_if(trace_.accesses, is_gather);
    if (gather == trace_.accesses.end()) return std::nullopt;
    // The data may lead to another part of the buffer, unless there is none or it is all one kind.
    const bool is_one_part =
        launch_.bytes_in(write.place.object) == items.extent * Int{write.type->size} ||
        std::ranges::any_of(trace_.accesses, [&](const Access& each) {
          return reads_it(each) && each.place.term == write.place.term;
        });
    return is_one_part && search_.find({{reaching(write), reaching(*gather)}, Groups::any})
               ? std::optional(describe_gather(write, *gather))
               : std::nullopt;
  }

  const ir::Module& module_;
  bool walks_index_list_;
  Launch launch_;
  Trace trace_;
  WitnessSearch search_;
  bool is_one_group_ = false;
  int pairs_left_ = most_pairs;
};

std::optional<Diagnostic> first_error(const ir::Module& module, const ir::Kernel& kernel,
                                      Terms& terms, Solver& solver,
                                      std::vector<Diagnostic>& warnings) {
  std::vector<ir::LaunchShape> shapes = kernel.shapes;
  shapes.resize(std::clamp<std::size_t>(shapes.size(), 1, most_shapes));
  const std::size_t warnings_before = warnings.size();
  // The shapes of a query that is out of sight are guesses, so it must race in all of them.
  const bool are_guesses = kernel.location.in_library && !shapes.front().is_direct;
  std::optional<Diagnostic> error;
  for (const ir::LaunchShape& shape : shapes) {
    if (are_guesses) warnings.resize(warnings_before);
    try {
      error = Judge(module, kernel, shape, terms, solver).first_error(warnings);
    } catch (const Unrepresentable&) {
      error.reset();  // arithmetic so wild proves nothing
    }
    if (error.has_value() != are_guesses) break;
  }
  if (error) error->kernel = kernel.location;
  for (std::size_t i = warnings_before; i < warnings.size(); ++i)
    warnings[i].kernel = kernel.location;
  return error;
}

}  // namespace

std::vector<Diagnostic> find_races(ir::Module& module) {
  Terms terms;
  Solver solver;
  std::map<const void*, std::vector<const ir::Kernel*>> ranks;
  for (const ir::Kernel& kernel : module.kernels) ranks[kernel.family].push_back(&kernel);

  std::vector<Diagnostic> errors;
  for (const ir::Kernel& first : module.kernels) {
    const std::vector<const ir::Kernel*>& family = ranks[first.family];
    // Of the library's kernels, those that run a query's functions have a shape.
    if ((first.location.in_library && first.shapes.empty()) || first.family == nullptr ||
        &first != family.front())
      continue;
    // A named kernel that only other files launch is at fault only if no rank would do.
    const bool is_launched = std::ranges::any_of(family, &ir::Kernel::launched);
    std::vector<Diagnostic> found;
    std::vector<Diagnostic> warnings;
    for (const ir::Kernel* kernel : family) {
      if (is_launched && !kernel->launched) continue;
      if (!is_launched) warnings.clear();
      std::optional<Diagnostic> error = first_error(module, *kernel, terms, solver, warnings);
      if (!is_launched && !error && warnings.empty()) break;
      if (error) found.push_back(std::move(*error));
    }
    std::ranges::move(warnings, std::back_inserter(module.warnings));
    if (is_launched) std::ranges::move(found, std::back_inserter(errors));
    if (!is_launched && found.size() == family.size()) errors.push_back(found.front());
  }
  return errors;
}

}  // namespace clkc::races
