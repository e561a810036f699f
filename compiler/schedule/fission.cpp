#include "schedule/fission.hpp"

#include <algorithm>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

class Splitter {
 public:
  Splitter(Builder& build, const ClosedForms& forms, const Function& flat, const Stmt& loop,
           Variable* counter)
      : build_(build), forms_(forms), flat_(flat), loop_(loop), counter_(counter) {
    for_each_statement(loop.body, [&](const Stmt& each) { own_.insert(each.variable); });
    own_.erase(nullptr);
  }

  std::optional<Fission> run() {
    const auto is_astray = [&](const Expr* node) {
      return node->op == Op::deref && is_global_access(node) && holder_of(node) == nullptr;
    };
    if (any_node(loop_.body, is_astray) && effects_of(loop_.body).writes_memory)
      return std::nullopt;
    find_ordered();
    for (std::size_t known = -1; known != ordered_.size();) {
      known = ordered_.size();
      spread(loop_.body);
    }
    split(loop_.body, result_.map, result_.fold, false);

    VariableSet of_map;
    for_each_statement(result_.map, [&](const Stmt& each) { of_map.insert(changed_by(each)); });
    of_map.erase(nullptr);
    for (const Fission::Term& term : result_.terms) of_map.erase(term.variable);
    if (any_node(result_.fold, [&](const Expr* node) { return of_map.contains(holder_of(node)); }))
      return std::nullopt;
    find_inputs();
    return std::move(result_);
  }

 private:
  /// The variable that a node names, or that of the range that it reaches.
  [[nodiscard]] const Variable* holder_of(const Expr* node) const {
    if (node->op != Op::deref) return node->variable;
    const Argument* range = forms_.range_of(node->operand());
    return range != nullptr ? range->variable : nullptr;
  }

  [[nodiscard]] const Variable* changed_by(const Stmt& statement) const {
    return statement.target != nullptr ? holder_of(root_of(statement.target)) : statement.variable;
  }

  [[nodiscard]] bool is_outside(const Variable* variable) const {
    return variable != nullptr && variable->is_automatic() && !own_.contains(variable) &&
           !forms_.is_counter(variable) && std::ranges::count(flat_.parameters, variable) == 0;
  }

  void find_ordered() {
    for (const Variable* carried : carried_by(loop_.body)) ordered_.insert(carried);
    const Usage usage(flat_.body);
    Dependence dependence(build_, forms_);
    VariableSet seen;
    for_each_statement(loop_.body, [&](const Stmt& each) {
      for_each_access(each, [&](const Expr* place, Access access) {
        const Expr* root = root_of(place);
        const Variable* variable = root->variable;
        const bool can_hand_over = place->type->is_number() && is_constant_path(place);
        if (variable != nullptr && variable->is_automatic() &&
            (usage.is_memory(variable) || variable->type->space == Space::private_ ||
             (is_outside(variable) && !can_hand_over)))
          ordered_.insert(variable);
        const Argument* range = root->op == Op::deref ? forms_.range_of(root->operand()) : nullptr;
        if (range == nullptr || access != Access::write || !seen.insert(range->variable).second)
          return;
        const Expr* distance = dependence.distance_between_iterations(loop_, counter_, range);
        if (distance == nullptr) ordered_.insert(range->variable);
        if (distance != nullptr && !distance->is_literal()) result_.distances.push_back(distance);
      });
    });
  }

  [[nodiscard]] bool is_ordered(const Expr* value) const {
    return any_node(value, [&](const Expr* node) {
      return ordered_.contains(holder_of(node)) || has_side_effects(node);
    });
  }

  /// A branch on what the map knows is split itself.
  [[nodiscard]] bool is_split(const Stmt& statement) const {
    return statement.is(Kind::if_) && !is_ordered(statement.value);
  }

  [[nodiscard]] bool belongs_to_fold(const Stmt& statement) const {
    return any_statement({statement}, [&](const Stmt& each) {
      return is_ordered(each.value) || is_ordered(each.target) || ordered_.contains(each.variable);
    });
  }

  void spread(const Block& block) {
    for (const Stmt& statement : block) {
      if (is_split(statement)) {
        spread(statement.body);
        spread(statement.other);
      } else if (belongs_to_fold(statement)) {
        const Block whole = {statement};
        for_each_statement(whole, [&](const Stmt& each) {
          if (const Variable* changed = changed_by(each)) ordered_.insert(changed);
        });
      }
    }
  }

  void split(const Block& block, Block& map, Block& fold, bool is_conditional) {
    for (Stmt statement : block) {
      if (is_split(statement)) {
        Stmt in_map = if_then(statement.value, {}, {}, statement.location);
        Stmt in_fold = in_map;
        for (Block Stmt::* arm : {&Stmt::body, &Stmt::other}) {
          split(statement.*arm, in_map.*arm, in_fold.*arm, true);
          known_.clear();
        }
        if (!in_fold.body.empty() || !in_fold.other.empty()) {
          in_map.value = in_fold.value = term_for(statement.value, map, is_conditional);
          fold.push_back(std::move(in_fold));
        }
        map.push_back(std::move(in_map));
        known_.clear();
      } else if (belongs_to_fold(statement)) {
        take_terms(statement, map, is_conditional, false);
        fold.push_back(std::move(statement));
      } else {
        if (!statement.is(Kind::declare)) known_.clear();
        map.push_back(std::move(statement));
      }
    }
  }

  void take_terms(Stmt& statement, Block& map, bool is_conditional, bool is_lazy) {
    statement.value = with_terms(statement.value, map, is_conditional, is_lazy);
    statement.target = with_terms(statement.target, map, is_conditional, is_lazy);
    for (Block* nested : {&statement.head, &statement.body, &statement.other}) {
      for (Stmt& each : *nested) take_terms(each, map, is_conditional, true);
    }
  }

  /// What the fold computes only sometimes stays there, unless the map has it anyway.
  const Expr* with_terms(const Expr* node, Block& map, bool is_conditional, bool is_lazy) {
    if (node == nullptr) return nullptr;
    const auto needs_map = [&](const Expr* each) {
      return is_global_access(each) || own_.contains(each->variable);
    };
    if (node->type->is_number() && !is_ordered(node) && any_node(node, needs_map)) {
      const auto is_it = [&](const auto& known) { return same(known.first, node); };
      const bool is_variable = is_constant_path(node) && own_.contains(root_of(node)->variable);
      if (!is_lazy || is_variable || std::ranges::any_of(known_, is_it))
        return term_for(node, map, is_conditional);
    }
    std::vector<const Expr*> operands = node->operands;
    for (std::size_t i = 0; i < operands.size() && node->op != Op::address; ++i) {
      operands[i] = with_terms(operands[i], map, is_conditional,
                               is_lazy || (i > 0 && node->is_conditional()));
    }
    return build_.with_operands(node, std::move(operands));
  }

  const Expr* term_for(const Expr* value, Block& map, bool is_conditional) {
    for (const auto& [known, term] : known_) {
      if (same(known, value)) return term;
    }
    Variable* variable = build_.module.add(Variable{.name = "term", .type = value->type});
    const Expr* term = build_.variable(variable);
    result_.terms.push_back({variable, value, is_conditional});
    map.push_back(assign(term, value, loop_.location));
    known_.emplace_back(value, term);
    return term;
  }

  void find_inputs() {
    for_each_statement(result_.map, [&](const Stmt& each) {
      for_each_access(each, [&](const Expr* place, Access access) {
        const Variable* variable = root_of(place)->variable;
        const auto is_it = [&](const Expr* known) { return same(known, place); };
        if (access == Access::read && is_outside(variable) &&
            std::ranges::count(result_.terms, variable, &Fission::Term::variable) == 0 &&
            std::ranges::none_of(result_.inputs, is_it))
          result_.inputs.push_back(place);
      });
    });
  }

  Builder& build_;
  const ClosedForms& forms_;
  const Function& flat_;
  const Stmt& loop_;
  Variable* counter_;
  VariableSet own_;      // declared in the loop
  VariableSet ordered_;  // variables and ranges that only the fold may use
  std::vector<std::pair<const Expr*, const Expr*>> known_;  // values that have a term here
  Fission result_;
};

}  // namespace

std::optional<Fission> split_loop(Builder& build, const ClosedForms& forms, const Function& flat,
                                  const Stmt& loop, Variable* counter) {
  return Splitter(build, forms, flat, loop, counter).run();
}

}  // namespace clkc::schedule
