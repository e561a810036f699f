#include "passes/bind/bind_references.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/clone.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;

namespace {

/// The address that each reference member always holds.
using Referents = std::unordered_map<const Field*, const Expr*>;

/// The host sets the members of whatever it hands over.
void drop_members_of(const Type* type, Referents& referents,
                     std::unordered_set<const Type*>& seen) {
  if (type == nullptr || !seen.insert(type).second) return;
  drop_members_of(type->element, referents, seen);
  for (const Field& field : type->fields) {
    referents.erase(&field);
    drop_members_of(field.type, referents, seen);
  }
}

Referents find_referents(const Kernel& kernel, const Captures& captures,
                         const std::vector<Function*>& functions) {
  Referents referents;
  const auto note = [&](const Field* field, const Expr* value) {
    if (field == nullptr || !field->is_reference) return;
    const bool is_captured = value != nullptr && value->op == Op::address &&
                             captures.is_captured(value->operand()) &&
                             needs_assembly(value->operand()->type);
    const Expr*& known = referents.try_emplace(field, value).first->second;
    if (!is_captured || known == nullptr || !same(known, value)) known = nullptr;
  };
  std::vector<const Type*> given;
  given.reserve(kernel.roots.size());
  for (const auto& [root, path] : kernel.roots) given.push_back(root->type);
  for (const Function* function : functions) {
    for_each_statement(function->body, [&](const Stmt& statement) {
      if (statement.target != nullptr) note(statement.target->field, statement.value);
    });
    for_each_node(function->body, [&](const Expr* node) {
      if (node->op == Op::address) note(node->operand()->field, nullptr);
      if (node->variable != nullptr && !node->variable->is_automatic()) given.push_back(node->type);
      if (node->op != Op::aggregate || !node->type->is_record() || node->type->is_union) return;
      for (std::size_t i = 0; i < node->operands.size(); ++i)
        note(&node->type->fields[i], node->operand(i));
    });
  }
  std::erase_if(referents, [](const auto& each) { return each.second == nullptr; });
  std::unordered_set<const Type*> seen;
  for (const Type* type : given) {
    if (!referents.empty()) drop_members_of(type, referents, seen);
  }
  return referents;
}

class ReferenceBinder {
 public:
  ReferenceBinder(Builder& build, const Referents& referents)
      : build_(build), referents_(referents) {}

  [[nodiscard]] bool affects(const Function& function) const {
    return any_node(function.body, [&](const Expr* node) {
      return referents_.contains(node->field) || copies_.contains(node->callee) ||
             sets_referent(node);
    });
  }

  Function& copy(const Function& function) {
    Function*& own = copies_[&function] = build_.module.add(clone(build_, function));
    own->for_locals = nullptr;
    return *own;
  }

  /// Nothing reads the members afterwards, so they are set to null.
  void rewrite(Function& function) {
    for_each_statement(function.body, [&](Stmt& statement) {
      if (statement.target != nullptr && referents_.contains(statement.target->field))
        statement.value = build_.zero(statement.value->type);
    });
    build_.rewrite(function.body, [&](const Expr* node, bool is_value) {
      if (is_value && node->op == Op::member && referents_.contains(node->field))
        return referents_.at(node->field);
      if (node->op == Op::call && copies_.contains(node->callee))
        return build_.call(copies_.at(node->callee), node->operands, node->location);
      if (!sets_referent(node)) return node;
      std::vector<const Expr*> parts = node->operands;
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if (referents_.contains(&node->type->fields[i])) parts[i] = build_.zero(parts[i]->type);
      }
      return build_.aggregate(node->type, std::move(parts));
    });
  }

 private:
  [[nodiscard]] bool sets_referent(const Expr* node) const {
    return node->op == Op::aggregate &&
           std::ranges::any_of(node->type->fields,
                               [&](const Field& field) { return referents_.contains(&field); });
  }

  Builder& build_;
  const Referents& referents_;
  std::unordered_map<const Function*, Function*> copies_;
};

}  // namespace

bool bind_references(Builder& build, Kernel& kernel, const Captures& captures,
                     const std::function<void(Function&)>& rebind) {
  const std::vector<Function*> functions = reachable_functions({kernel.item});
  const Referents referents = find_referents(kernel, captures, functions);
  // A pointer to a function would go on leading to the original.
  const auto calls_indirectly = [](const Function* function) {
    return any_node(function->body, [](const Expr* node) { return node->op == Op::indirect_call; });
  };
  if (referents.empty() || std::ranges::any_of(functions, calls_indirectly)) return false;

  ReferenceBinder binder(build, referents);
  std::vector<Function*> changed;
  for (Function* function : functions) {
    if (!binder.affects(*function)) continue;
    binder.rewrite(
        *changed.emplace_back(function == kernel.item ? function : &binder.copy(*function)));
  }
  for (Function* function : changed) rebind(*function);
  return true;
}

}  // namespace clkc::passes
