// The kernels of one source file, and the owner of all their nodes.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "ir/kernel.hpp"
#include "ir/nodes.hpp"
#include "ir/types.hpp"

namespace clkc::ir {

class Module {
 public:
  Types types;
  std::deque<Kernel> kernels;
  std::vector<FaultSite> fault_sites;  // numbered from 1 in the code
  std::vector<Diagnostic> warnings;
  bool checks_bounds = true;
  bool has_fast_math = false;   // so any float sum may be reordered, and there are no NaNs
  bool is_managed = false;      // whether kernels may follow any pointer of the host's
  bool strict_aliasing = true;  // whether objects are reached only through their own types

  /// By the assignment's own token.
  std::map<std::uint32_t, AtomicFix> atomic_fixes;

  /// By token: what accesses through pointers led to, where folding has taken the pointer away.
  std::map<std::uint32_t, Reach> folded_reaches;

  /// The names that the prelude defines.
  std::set<std::string, std::less<>> prelude_names;

  const Expr* add(Expr expression);
  const Expr* literal(const Type* type, std::uint64_t bits);
  const Expr* name(Variable* variable, const Type* type);
  Variable* add(Variable variable) { return &variables_.emplace_back(std::move(variable)); }
  Function* add(Function function) { return &functions_.emplace_back(std::move(function)); }
  const Builtin* add(Builtin builtin) { return &builtins_.emplace_back(std::move(builtin)); }
  const InlinedCall* add(InlinedCall call) { return &calls_.emplace_back(std::move(call)); }
  const Diagnostic* add(Diagnostic refusal) { return &refusals_.emplace_back(std::move(refusal)); }
  std::string_view keep(std::string text) { return *texts_.insert(std::move(text)).first; }

  Variable* temporary(const Type* type, std::string name = "t") {
    return add(Variable{.name = std::move(name), .type = type, .temporary = true});
  }

  Variable* anonymous(const Type* type, std::string name) {
    Variable* variable = temporary(type, std::move(name));
    variable->is_anonymous = true;
    return variable;
  }

  /// Every function that some kernel reaches, callees first.
  [[nodiscard]] std::vector<Function*> functions() const;

 private:
  std::deque<Expr> expressions_;
  std::map<std::pair<const Type*, std::uint64_t>, const Expr*> literals_;
  std::deque<Variable> variables_;
  std::deque<Function> functions_;
  std::deque<Builtin> builtins_;
  std::deque<InlinedCall> calls_;
  std::deque<Diagnostic> refusals_;
  std::set<std::string> texts_;
};

}  // namespace clkc::ir
