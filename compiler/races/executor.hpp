// Runs a kernel on symbols, for one work-item, and records what it shares with the others.
//
// Whatever it cannot follow becomes an unknown value or an opaque guard. Those never lead to an
// error, so a gap in the analysis can hide a race but cannot invent one.
#pragma once

#include <set>

#include "ir/kernel.hpp"
#include "races/symbolic.hpp"

namespace clkc::races {

class Executor {
 public:
  Executor(z3::context& context, const ir::Kernel& kernel, const Geometry& geometry);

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
  };

  // expressions.cpp
  Value evaluate(const ir::Expr* node);
  Value operate(const ir::Expr* node);
  Value choose(const ir::Expr* node);
  Value moved(Value pointer, const Value& count, bool is_signed, std::uint64_t size);
  Value locate(const ir::Expr* place);
  Value load(const Value& place, const ir::Type* type);
  void store(const Value& place, const ir::Type* type, const Value& value);
  Value captured(const ir::Variable* variable, std::uint64_t offset, const ir::Type* type);
  Value builtin(const ir::Expr* node);
  Value call(const ir::Expr* node);
  void barrier();
  void forget_escaped();
  Access* record(Access::Kind kind, const Value& place, const ir::Type* type);
  [[nodiscard]] bool is_shared(const ir::Variable* object) const;
  [[nodiscard]] z3::expr number(std::uint64_t value) const { return context_.bv_val(value, 64); }

  // statements.cpp
  void run(const ir::Block& block);
  void run(const ir::Stmt& statement);
  void assume(const ir::Expr* test, bool holds);
  void guard(Guard level);
  void merge(State& into, const State& other, const Value& test = {});
  void rejoin(const State& entry, std::vector<State>& exits);
  void branch(const ir::Stmt& statement);
  void choose_case(const ir::Stmt& statement);
  void loop(const ir::Stmt& statement);
  void iterate(const ir::Stmt& loop);
  void loop_with_barriers(const ir::Stmt& statement);
  std::optional<Value> counter_at(const ir::Stmt& step, const z3::expr& round,
                                  const std::set<const ir::Variable*>& changed);

  z3::context& context_;
  const ir::Kernel& kernel_;
  const Geometry& geometry_;
  Trace trace_;
  State state_;
  Exits exits_;
  std::set<const ir::Variable*> escaped_;
  std::map<std::pair<const ir::Variable*, std::uint64_t>, z3::expr> unknowns_;
  ir::Variable result_;  // holds what a function returns
  ir::CallChain calls_;
  ir::Location here_;
  int phase_ = 0;
  int branches_ = 0;
  int quiet_ = 0;  // an expression is being looked at again, so its accesses are not recorded
  std::int64_t budget_ = 20000;
};

}  // namespace clkc::races
