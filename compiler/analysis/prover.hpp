// The interval analysis behind prove_bounds.
#pragma once

#include <array>
#include <unordered_map>

#include "analysis/loops.hpp"
#include "analysis/polynomials.hpp"
#include "analysis/symbolic_bounds.hpp"
#include "analysis/usage.hpp"
#include "ir/builder.hpp"
#include "ir/walk.hpp"

namespace clkc::analysis {

enum class Verdict : std::uint8_t { always_holds, provable, unprovable };

struct Findings {
  std::unordered_map<const ir::Expr*, Verdict> verdicts;  // the worst over all calls and kernels
  std::unordered_map<const ir::Function*, Usage> usages;

  [[nodiscard]] Verdict verdict(const ir::Expr* check) const {
    const auto found = verdicts.find(check);
    return found != verdicts.end() ? found->second : Verdict::unprovable;
  }

  void note(const ir::Expr* check, Verdict verdict) {
    Verdict& worst = verdicts.try_emplace(check, verdict).first->second;
    worst = std::max(worst, verdict);
  }
};

bool is_whole_number(const ir::Type* type);

/// Of the form `if (...) fail`.
bool is_assertion(const ir::Stmt& statement);

/// The variable in `if (count == dynamic_extent) count = ...`, as `subspan` has it; else null.
const ir::Variable* count_replaced_by(const ir::Stmt& statement);

/// What a variable was declared as. A later guard on `x` also narrows `at = y * width + x`.
struct Formula {
  const ir::Variable* variable;
  const ir::Expr* value;
  std::uint32_t weight;  // with the formulas that it uses
  bool is_narrowed = false;
};

/// The quotient or remainder that a variable was declared as, or null.
const ir::Expr* division_in(const Formula& formula);

/// What is known at one point of a function.
struct State {
  std::unordered_map<const ir::Variable*, Span> variables;
  std::vector<std::pair<const ir::Expr*, Span>> facts;  // about expressions, from the guards passed
  std::vector<const ir::Expr*>
      orderings;  // the guards passed that have the form `a < b` or `a <= b`

  std::vector<Formula> formulas;  // the latest few that still hold

  /// The sides of the guards passed, latest last. Their polynomials hold whatever is stored later.
  std::vector<std::pair<const ir::Expr*, Span>> guarded;
  /// Differences of values that move together, such as a counter and its ends.
  std::vector<Span> distances;

  void forget(const ir::Variable* variable) {
    std::erase_if(formulas, [&](const Formula& formula) {
      return formula.variable == variable || ir::mentions(formula.value, variable);
    });
    std::erase_if(orderings,
                  [&](const ir::Expr* ordering) { return ir::mentions(ordering, variable); });
    variables.erase(variable);
    std::erase_if(facts, [&](const auto& fact) { return ir::mentions(fact.first, variable); });
  }

  void forget_written(const ir::Block& block) {
    ir::for_each_statement(block, [&](const ir::Stmt& statement) {
      if (statement.target != nullptr && statement.target->op == ir::Op::variable)
        forget(statement.target->variable);
    });
  }
};

/// Runs a kernel on intervals, following each call with its own arguments.
class Prover {
 public:
  /// With `reads_contents`, it takes a launch to know bounds on the integers in ranges that the
  /// kernel only reads, and leaves out of its proof what the launch has proved without.
  Prover(ir::Builder& build, const ir::Kernel& kernel, Findings& findings,
         bool reads_contents = false)
      : build_(build), kernel_(kernel), findings_(findings), reads_contents_(reads_contents) {}

  void run();
  [[nodiscard]] ir::BoundsProof proof() const;

 private:
  static constexpr std::int64_t step_budget = 400000;

  /// A place inside one of the kernel's arguments.
  struct Origin {
    const ir::Variable* variable;
    std::uint64_t offset;
  };

  struct Activation {
    const Usage* usage;
    bool has_labels;
    std::optional<Span> result;
    std::unordered_map<const ir::Variable*, Origin> copies = {};  // of captured structs
  };

  // prover_values.cpp
  Span below(Span limit);
  Span unknown(const ir::Type* type);
  [[nodiscard]] std::optional<Origin> origin_of(const ir::Expr* place) const;
  std::optional<Span> captured(const ir::Expr* place);
  std::optional<Span> small_constants(const ir::Expr* place);
  Span launch_query(const ir::Expr* node);
  Span exact(const ir::Expr* node, const State& state);
  const ir::Expr* as_remainder(const ir::Expr* difference, const State& state);
  Span arithmetic(const ir::Expr* node, const State& state);
  std::optional<Span> midpoint(const ir::Expr* sum, const State& state);
  Span check(const ir::Expr* node, const State& state);
  Span evaluate(const ir::Expr* node, const State& state);
  Span compute(const ir::Expr* node, const State& state);

  // prover_pointers.cpp
  Span number(std::int64_t value);
  Span moved(Span pointer, const ir::Expr* count, std::uint64_t size, const State& state);
  Span moved(Span pointer, Span steps, std::uint64_t size);
  Span start_of(const ir::Variable* variable);
  Span address_of(const ir::Expr* place, const State& state);
  std::optional<Span> compute_pointer(const ir::Expr* node, const State& state);
  Span either(Span first, Span second, const ir::Type* type);
  Span record_of(const ir::Expr* aggregate, std::vector<Span> members);
  Span with_polynomial(Span value, const ir::Type* type);

  // prover_contents.cpp
  std::optional<Span> loaded(const ir::Type* type, Span pointer);
  Span part_of_elements(ir::Bound place, const ir::Type* type);

  // prover_guards.cpp
  [[nodiscard]] bool is_stable(const ir::Expr* node) const;
  void learn(const ir::Expr* node, ir::Op comparison, Span limit, const State& before,
             State& state);
  void learn_terms(const ir::Expr* sum, Span values, const State& before, State& state);
  void learn_dividend(const ir::Variable* part, const State& before, State& state);
  void keep_formula(const ir::Stmt& declaration, State& state) const;
  Span narrowed(const ir::Variable* variable, Span value, const State& state);
  const ir::Expr* predicate_of(const ir::Expr* call);
  bool is_settled(const ir::Expr* test, bool outcome, const State& state);
  void keep_condition(const ir::Stmt& declaration, const ir::Block& block);
  State assuming(const ir::Expr* test, bool holds, State state);

  // prover_relations.cpp
  void note_distance(Span left, ir::Op comparison, Span right, State& state);
  void note_arms(const ir::Variable* variable, const ir::Expr* choice, State& state);
  std::size_t with_dividends_split(std::size_t polynomial, const State& state);
  std::size_t with_guarded_sums(const ir::Expr* node, std::size_t polynomial, const State& state);
  std::vector<std::size_t> with_distances(std::size_t polynomial, const State& state);
  Span within_guards(const ir::Expr* node, const State& state);

  // prover_flow.cpp
  Span call(const ir::Function& function, const std::vector<Span>& arguments,
            const std::vector<const ir::Expr*>& given = {});
  [[nodiscard]] bool is_tracked(const ir::Variable* variable) const;
  void set(const ir::Variable* variable, Span value, State& state);
  [[nodiscard]] bool ends(const ir::Block& block) const;
  [[nodiscard]] bool runs_on() const;
  void run_if(const ir::Stmt& statement, State& state);
  std::optional<Span> counter_values(const ir::Stmt& loop, const ir::Stmt& step,
                                     const State& before, const State& inside);
  std::optional<Span> values_up_to_end(const ir::Stmt& loop, const ir::Stmt& step,
                                       const State& before, const State& outside);
  std::optional<Span> iterations_done(const ir::Stmt& loop, const Induction& counter,
                                      const State& before, const State& outside);
  void bound_inductions(const ir::Stmt& loop, const State& before, const State& outside,
                        State& inside);
  void keep_to_strides(const ir::Stmt& loop, const ir::Stmt& step, const State& before,
                       const State& outside, State& inside);
  void bound_closing_ends(const ir::Stmt& loop, const State& before, State& inside);
  void bound_positions(const ir::Stmt& loop, const State& before, State& inside, State& after);
  void relate_counters(const ir::Stmt& loop, const State& before, State& inside);
  void run_loop(const ir::Stmt& loop, State& state);
  void run(const ir::Block& block, State& state);

  ir::Builder& build_;
  const ir::Kernel& kernel_;
  Findings& findings_;
  bool reads_contents_;
  SymbolicBounds bounds_;
  Polynomials polynomials_{bounds_};
  std::vector<std::vector<Span>> records_;
  const ir::Type u64_{.kind = ir::Type::Kind::integer, .size = 8};
  Activation* activation_ = nullptr;
  std::vector<State> switches_;
  /// What named bools imply when they are false, and when they are true.
  std::array<std::unordered_map<const ir::Variable*, const ir::Expr*>, 2> conditions_;
  std::unordered_map<const ir::Variable*, const ir::Expr*> fixed_aggregates_;  // their initialisers
  std::vector<std::tuple<const ir::Expr*, std::size_t, std::size_t>> obligations_;
  std::int64_t budget_ = step_budget;
  bool is_splitting_ = false;  // so a cast in a dividend starts no more of that
  bool is_guessing_ = false;   // so no verdict counts
};

}  // namespace clkc::analysis
