// Runs a kernel on symbols, for one work-item, and records what it shares with the others.
//
// Whatever it cannot follow becomes an unknown value or an opaque guard. Those never lead to an
// error, so a gap in the analysis hides a race instead of inventing one.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "ir/kernel.hpp"
#include "races/launch.hpp"
#include "races/symbolic.hpp"

namespace clkc::races {

class Executor {
 public:
  Executor(const ir::Kernel& kernel, Launch& launch);

  Trace run();

 private:
  struct State {
    Reach reach;
    std::map<const ir::Variable*, Value> variables = {};
    int branch = 0;  // changes at each test that is not in the terms
    bool is_dead = false;
  };

  /// Where control goes from inside a function, a loop or a switch.
  struct Exits {
    std::vector<State> returns;
    std::vector<State> breaks;
    std::vector<State> continues;
    std::vector<std::pair<std::string_view, State>> jumps;  // by label

    /// How many paths leave even the loops around them.
    [[nodiscard]] std::size_t far() const { return returns.size() + jumps.size(); }
    [[nodiscard]] std::size_t all() const { return far() + breaks.size() + continues.size(); }
  };

  struct LoopSummary;

  /// A value, with the read of shared memory that gave all of it and is not yet recorded.
  struct Copy {
    Value value;
    std::optional<Access> source = {};
  };

  struct Source {
    Access read;
    bool is_argument;  // so perhaps a reference, which is read only where it is used
  };

  // memory.cpp
  Value locate(const ir::Expr* place);
  Value moved(Value pointer, const Value& count, std::uint64_t size);
  Term without_wrap(Term index);
  Value read(const ir::Expr* node, const Value& place);
  Value load(const Value& place, const ir::Type* type);
  Value captured(const ir::Variable* variable, std::uint64_t offset, const ir::Type* type);
  void store(const Value& place, const ir::Type* type, const Value& value);
  void assign(const ir::Stmt& statement);
  void forget_escaped();
  [[nodiscard]] bool is_recording(const ir::Type* type) const;
  Access* record(Access::Kind kind, const Value& place, const ir::Type* type);
  Term address_of(const Value& place);
  [[nodiscard]] bool is_own_part(Term term) const;
  [[nodiscard]] bool is_shared(const ir::Variable* object) const;

  // copies.cpp
  Copy evaluate_copy(const ir::Expr* node);
  void declare(const ir::Stmt& statement);
  void read_source(const Value& place, const ir::Type* type);
  void copy_bytes(const ir::Expr* call, const std::vector<Copy>& arguments);
  void order_accesses();

  // expressions.cpp
  Value evaluate(const ir::Expr* node);
  Value look_again(const ir::Expr* node);
  Value operate(const ir::Expr* node);
  Value combine(const ir::Expr* node, const Value& a, const Value& b);
  Value choose(const ir::Expr* node);
  Value assemble(const ir::Expr* node);
  Term position(const ir::Expr* node);
  Value builtin(const ir::Expr* node);
  Value call(const ir::Expr* node);
  Value enter(const ir::Expr* node, const std::vector<Copy>& arguments);
  void barrier();
  void note_uses(std::initializer_list<Term> terms);

  // statements.cpp
  void run(const ir::Block& block);
  void run(const ir::Stmt& statement);
  void move_to(ir::Location location);
  void demand(Term condition);
  void assume(const ir::Expr* test, const Value& outcome, bool holds);
  void guard(Guard level);
  void merge(State& into, const State& other, const Value& test = {});
  void rejoin(const State& entry, std::vector<State>& exits);
  void branch(const ir::Stmt& statement);
  void choose_case(const ir::Stmt& statement);

  // jumps.cpp
  static bool can_follow(const ir::Function& function);
  void jump(std::string_view label);
  void land(std::string_view label);

  // loops.cpp
  void loop(const ir::Stmt& statement);
  LoopSummary summarise(const ir::Stmt& loop);
  Term enter_any_round(const ir::Stmt& loop, const LoopSummary& summary);
  std::optional<Value> counter_at(const ir::Stmt& step, Term round, const LoopSummary& summary);
  Term goes_on(const ir::Expr* test, Term first_gap);
  void iterate(const ir::Stmt& loop);
  void finish_round(const ir::Stmt& loop);
  bool has_few_rounds(const ir::Stmt& loop);
  bool run_all_rounds(const ir::Stmt& loop);
  void run_some_rounds(const ir::Stmt& loop, const LoopSummary& summary);
  void run_last_round(const ir::Stmt& loop, const State& entry);

  [[nodiscard]] Term number(Int value) const { return launch_.terms.constant(value); }

  const ir::Kernel& kernel_;
  Launch& launch_;
  Trace trace_;
  State state_;
  Exits exits_;
  std::set<const ir::Variable*> escaped_;
  std::map<const ir::Variable*, Source> sources_;  // of the variables that are copies
  /// By the object, and the inputs of an offset that is unknown.
  std::map<std::pair<const ir::Variable*, std::set<std::uint32_t>>, int> region_numbers_;
  ir::Variable result_;  // holds what a function returns
  ir::CallChain calls_;
  ir::Location here_;
  int accesses_ = 0;
  int phase_ = 0;
  int branches_ = 0;
  int loop_depth_ = 0;
  int spare_rounds_ = 64;  // for running loops with barriers to their end
  int quiet_ = 0;  // an expression is being looked at again, so its accesses are not recorded
  std::int64_t budget_ = 20000;  // in nodes; the rest of the kernel goes unchecked
};

}  // namespace clkc::races
