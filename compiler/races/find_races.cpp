#include "races/find_races.hpp"

#include <algorithm>

#include "ir/walk.hpp"
#include "races/executor.hpp"
#include "races/witness.hpp"

namespace clkc::races {

using ir::Diagnostic;
using Kind = Access::Kind;

namespace {

constexpr int most_questions = 60;  // for one kernel

std::string item_name(const std::vector<std::uint64_t>& ids) {
  std::string text;
  for (const std::uint64_t id : ids) text += (text.empty() ? "" : ", ") + std::to_string(id);
  return ids.size() == 1 ? text : "(" + text + ")";
}

class Judge {
 public:
  Judge(ir::Module& module, const ir::Kernel& kernel, z3::context& context, WitnessSearch& search)
      : module_(module),
        kernel_(kernel),
        context_(context),
        search_(search),
        geometry_(context, kernel.rank),
        trace_(Executor(context, kernel, geometry_).run()) {}

  std::vector<Diagnostic> warnings;

  std::optional<Diagnostic> first_error(const ir::LaunchShape& shape) {
    shape_ = &shape;
    const auto is_one = [](const std::optional<std::uint64_t>& extent) {
      return extent && *extent <= 1;
    };
    if (std::all_of(shape.extent.begin(), shape.extent.begin() + kernel_.rank, is_one))
      return std::nullopt;
    for (const Barrier& barrier : trace_.barriers) {
      if (std::optional<Diagnostic> error = divergence(barrier)) return error;
    }
    for (const Access& write : trace_.accesses) {
      if (write.kind != Kind::write || write.reach.guard == Guard::opaque) continue;
      if (std::optional<Diagnostic> error = race(write, write)) return error;
      for (const Access& other : trace_.accesses) {
        if (&other == &write || (other.kind == Kind::write && &other < &write)) continue;
        if (std::optional<Diagnostic> error = race(write, other)) return error;
      }
      suspect(write);
    }
    return std::nullopt;
  }

 private:
  std::optional<Witness> ask(const Question& question) {
    if (++questions_ > most_questions) return std::nullopt;
    return search_.find(question, trace_, geometry_, *shape_, kernel_.grouped);
  }

  std::optional<Diagnostic> divergence(const Barrier& barrier) {
    if (barrier.reach.guard != Guard::none || barrier.reach.condition.simplify().is_true())
      return std::nullopt;
    const std::optional<Witness> pair =
        ask({.holds =
                 [&](const Question::View& view) {
                   return view(0, barrier.reach.condition) && !view(1, barrier.reach.condition);
                 },
             .groups = Question::Groups::same,
             .has_partial_group = shape_->is_rounded_up});
    if (!pair) return std::nullopt;
    return Diagnostic{"divergent-barrier",
                      "work-item " + item_name((*pair)[0]) + " reaches this barrier, but " +
                          item_name((*pair)[1]) + " of the same group does not",
                      "let every item reach it, and put the condition around the work instead",
                      barrier.location,
                      barrier.calls,
                      kernel_.location};
  }

  [[nodiscard]] static bool is_local(const Access& access) {
    const ir::Variable* object = access.place.object;
    return object->space == ir::Space::local || object->type->space == ir::Space::local;
  }

  /// The commonest case by far needs no solver: each item has the element with its own index.
  [[nodiscard]] bool is_own_element(const Access& access) const {
    if (kernel_.rank != 1 || kernel_.grouped) return false;
    const z3::expr offset = access.place.term->simplify();
    const z3::expr size = context_.bv_val(access.type->size, 64);
    const z3::expr& id = geometry_.id.front();
    return std::ranges::any_of(
        std::array{id, z3::sext(id.extract(31, 0), 32), z3::zext(id.extract(31, 0), 32)},
        [&](const z3::expr& index) { return z3::eq(offset, (index * size).simplify()); });
  }

  [[nodiscard]] Question collision(const Access& write, const Access& other) const {
    Question question{.is_one_access = &write == &other};
    question.holds = [this, &write, &other](const Question::View& view) {
      const z3::expr distance = view(1, *other.place.term) - view(0, *write.place.term);
      const std::uint64_t before = other.type->size - 1;
      z3::expr holds = view(0, write.reach.condition) && view(1, other.reach.condition) &&
                       z3::ult(distance + context_.bv_val(before, 64),
                               context_.bv_val(before + write.type->size, 64));
      if (write.is_update || other.kind != Kind::write || !ir::same(write.stored, other.stored) ||
          write.stored_inputs.size() != other.stored_inputs.size()) {
        return holds;
      }
      // Two stores of one value do no harm.
      z3::expr differ = context_.bool_val(false);
      for (std::size_t i = 0; i < write.stored_inputs.size(); ++i) {
        const z3::expr& second = other.stored_inputs[i];
        if (z3::eq(write.stored_inputs[i].get_sort(), second.get_sort()))
          differ = differ || view(0, write.stored_inputs[i]) != view(1, second);
      }
      return holds && differ;
    };
    if (is_local(write)) question.groups = Question::Groups::same;
    if (write.phase != other.phase) question.groups = Question::Groups::different;
    return question;
  }

  /// Whether the data that the two paths depend on could be anything but special.
  [[nodiscard]] static bool may_both_happen(const Access& write, const Access& other) {
    if (other.reach.guard == Guard::opaque) return false;
    if (&write == &other)
      return write.reach.guard == Guard::none ||
             (write.is_update && write.reach.guard == Guard::ordered_data);
    // A flag that any item may raise, and that the others poll, is meant.
    const bool raises_flag =
        write.reach.guard != Guard::none && write.stored_inputs.empty() && !write.is_update;
    return !raises_flag && (write.reach.guard == Guard::none || other.reach.guard == Guard::none);
  }

  std::optional<Diagnostic> race(const Access& write, const Access& other) {
    if (write.place.object != other.place.object || !write.place.term || !other.place.term ||
        !may_both_happen(write, other) || (is_local(write) && write.phase != other.phase) ||
        (is_own_element(write) && is_own_element(other) && write.type->size == other.type->size)) {
      return std::nullopt;
    }
    // An update's own read collides exactly when its write does.
    if (other.kind == Kind::read && write.is_update &&
        z3::eq(*write.place.term, *other.place.term) &&
        other.location.token == write.location.token) {
      return std::nullopt;
    }
    const std::optional<Witness> pair = ask(collision(write, other));
    return pair ? std::optional(describe("data race: ", write, other, *pair)) : std::nullopt;
  }

  /// An update that is not provably shared, but seldom is not.
  void suspect(const Access& write) {
    if (!write.is_update) return;
    if (write.place.term) {
      Question question = collision(write, write);
      question.allows_far = ir::any_node(write.stored, [](const ir::Expr* node) {
        return node->op == ir::Op::remainder || node->op == ir::Op::bit_and;
      });
      if ((!question.allows_far && write.reach.guard != Guard::other_data) || is_own_element(write))
        return;
      if (const std::optional<Witness> pair = ask(question))
        warnings.push_back(describe("possible data race: ", write, write, *pair));
      return;
    }
    if (!write.place.is_loaded || write.place.has_own_part) return;
    const Question two_reach{
        .holds =
            [&](const Question::View& view) {
              return view(0, write.reach.condition) && view(1, write.reach.condition);
            },
        .groups = is_local(write) ? Question::Groups::same : Question::Groups::any};
    if (!ask(two_reach)) return;
    warnings.push_back({"data-race",
                        "possible data race: the index into '" + write.place.object->name +
                            "' comes from memory, so two work-items may update one element",
                        {},
                        write.location,
                        write.calls,
                        kernel_.location});
    advise_atomic(write, warnings.back());
  }

  void advise_atomic(const Access& write, Diagnostic& diagnostic) const {
    diagnostic.advice =
        "use clk::atomic_ref, give each item an element of its own, or vouch for the access with "
        "clk::race_free";
    const auto target = module_.assigned_ranges.find(write.location.token);
    if (target == module_.assigned_ranges.end() || !write.type->is_number() || write.type->size < 4)
      return;
    diagnostic.fix =
        ir::FixIt{target->second.first, target->second.second, "clk::atomic_ref(", ")"};
  }

  [[nodiscard]] Diagnostic describe(const std::string& lead, const Access& write,
                                    const Access& other, const Witness& pair) const {
    const std::string element = "the same element of '" + write.place.object->name + "'";
    const std::string first = item_name(pair[0]);
    const std::string second = item_name(pair[1]);
    const char* verb = other.kind == Kind::read     ? " reads"
                       : other.kind == Kind::atomic ? " atomically changes"
                                                    : " writes";
    Diagnostic diagnostic{
        "data-race",
        other.kind == Kind::write
            ? lead + "work-items " + first + " and " + second + " both write " + element
            : lead + "work-item " + first + " writes " + element + " that work-item " + second +
                  verb,
        {},
        write.location,
        write.calls,
        kernel_.location};
    diagnostic.notes.emplace_back(other.location, "work-item " + second + verb + " it here");
    if (&write == &other || (other.kind == Kind::write && !is_local(write))) {
      advise_atomic(write, diagnostic);
    } else {
      diagnostic.advice =
          is_local(write)
              ? "put a barrier() between the two accesses, or use clk::atomic_ref for both"
              : "read from one buffer and write to another, or use clk::atomic_ref for both";
    }
    return diagnostic;
  }

  ir::Module& module_;
  const ir::Kernel& kernel_;
  z3::context& context_;
  WitnessSearch& search_;
  Geometry geometry_;
  Trace trace_;
  const ir::LaunchShape* shape_ = nullptr;
  int questions_ = 0;
};

}  // namespace

std::vector<Diagnostic> find_races(ir::Module& module) {
  if (module.kernels.empty()) return {};
  z3::context context;
  WitnessSearch search(context);
  std::map<const void*, std::vector<const ir::Kernel*>> ranks;
  for (const ir::Kernel& kernel : module.kernels) ranks[kernel.family].push_back(&kernel);

  std::vector<Diagnostic> errors;
  for (const ir::Kernel& first : module.kernels) {
    const std::vector<const ir::Kernel*>& family = ranks[first.family];
    if (first.location.in_library || &first != family.front()) continue;
    // A named kernel that only other files launch is at fault only if no rank would do.
    const bool is_launched = std::ranges::any_of(family, &ir::Kernel::launched);
    std::vector<Diagnostic> found;
    for (const ir::Kernel* kernel : family) {
      if (is_launched && !kernel->launched) continue;
      Judge judge(module, *kernel, context, search);
      for (const ir::LaunchShape& shape :
           kernel->shapes.empty() ? std::vector<ir::LaunchShape>(1) : kernel->shapes) {
        std::optional<Diagnostic> error = judge.first_error(shape);
        if (!error) continue;
        found.push_back(std::move(*error));
        break;
      }
      if (is_launched || kernel == family.back())
        std::ranges::move(judge.warnings, std::back_inserter(module.warnings));
    }
    if (is_launched) std::ranges::move(found, std::back_inserter(errors));
    if (!is_launched && found.size() == family.size()) errors.push_back(found.back());
  }
  return errors;
}

}  // namespace clkc::races
