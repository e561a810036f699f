#include "schedule/mark_divisions.hpp"

#include <functional>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

/// What holds for every value of a variable, in every call of its function.
struct Traits {
  bool is_uniform = true;
  bool is_within_launch = true;  // not negative, and no larger than one of the launch's indexes
};

class DivisionMarker {
 public:
  explicit DivisionMarker(Builder& build) : build_(build) {
    for (const Kernel& kernel : build.module.kernels) {
      for (const Variable* index : kernel.entry->parameters) {
        known_[index].is_uniform = false;
        indexes_.insert(index);
      }
    }
  }

  /// Its callers must come first.
  void run(Function& function) {
    const Usage usage(function.body);
    for (const Variable* parameter : function.parameters) {
      if (!usage.is_fixed(parameter)) known_.erase(parameter);
    }
    for_each_statement(function.body, [&](const Stmt& each) {
      if (each.is(Stmt::Kind::declare) && each.value != nullptr && usage.is_fixed(each.variable) &&
          !indexes_.contains(each.variable))
        note(each.variable, each.value);
    });
    for_each_node(function.body, [&](const Expr* node) {
      for (std::size_t i = 0; node->op == Op::call && i < node->operands.size(); ++i)
        note(node->callee->parameters[i], node->operand(i));
    });
    for_each_statement(function.body, [&](Stmt& each) {
      each.target = marked(each.target);
      each.value = marked(each.value);
    });
  }

 private:
  [[nodiscard]] Traits traits_of(const Variable* variable) const {
    const auto found = known_.find(variable);
    if (found != known_.end()) return found->second;
    return {variable->storage == Variable::Storage::captured && !variable->may_change, false};
  }

  [[nodiscard]] bool is_uniform(const Expr* value) const {
    return !any_node(value, [&](const Expr* node) {
      return node->variable != nullptr
                 ? !traits_of(node->variable).is_uniform
                 : node->op == Op::deref || node->op == Op::call || node->op == Op::builtin;
    });
  }

  [[nodiscard]] bool is_within_launch(const Expr* value) const {
    if (!value->type->is_integer() || value->type->size < 4) return false;
    if (value->op == Op::variable) return traits_of(value->variable).is_within_launch;
    return (value->op == Op::cast || (value->is_division() && !value->type->is_signed)) &&
           is_within_launch(value->operand());
  }

  void note(const Variable* variable, const Expr* value) {
    const Traits given{is_uniform(value), is_within_launch(value)};
    Traits& traits = known_[variable];
    traits.is_uniform &= given.is_uniform;
    traits.is_within_launch &= given.is_within_launch;
  }

  [[nodiscard]] bool gains(const Expr* node) const {
    if (!node->is_division() || !node->type->is_integer() || node->operand(1)->is_literal() ||
        !is_uniform(node->operand(1)) || is_uniform(node->operand(0)))
      return false;
    return node->type->size == 4 || (node->type == build_.types.u64() && is_within_launch(node));
  }

  const Expr* marked(const Expr* node) {
    if (!any_node(node, std::mem_fn(&Expr::is_division))) return node;
    std::vector<const Expr*> operands = node->operands;
    for (const Expr*& operand : operands) operand = marked(operand);
    if (!gains(node)) return build_.with_operands(node, std::move(operands));
    const std::string operation = node->op == Op::divide ? "div" : "mod";
    const std::string name = node->type->size == 8   ? "clk_" + operation + "_index"
                             : node->type->is_signed ? "clk_" + operation
                                                     : "clk_u" + operation;
    return build_.builtin(name, node->type, std::move(operands));
  }

  Builder& build_;
  std::unordered_map<const Variable*, Traits> known_;
  std::unordered_set<const Variable*> indexes_;
};

}  // namespace

void mark_divisions(Builder& build) {
  DivisionMarker marker(build);
  const std::vector<Function*> functions = build.module.functions();
  for (Function* function : functions | std::views::reverse) marker.run(*function);
}

}  // namespace clkc::schedule
