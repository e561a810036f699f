#include "opencl/print/pointer_facts.hpp"

#include <ranges>

#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

bool has_own_null(const Type* type) {
  return type->is_pointer() && (type->space == Space::private_ || type->space == Space::local);
}

PointerFacts::PointerFacts(Module& module) : unused_pointer_(module.types.u64()) {
  for (const Function* function : module.functions()) {
    for_each_statement(function->body, [&](const Stmt& statement) {
      // Null fits any view.
      const bool clears = statement.target != nullptr && statement.target->op == Op::member &&
                          statement.value->is_literal(0);
      note_views(clears ? statement.target->operand() : statement.target);
      note_views(statement.value);
    });
    find_writes(*function);
  }
  for (auto& [field, view] : views_) {
    if (has_own_null(view) && seen_as_bytes_.contains(field)) view = field->type;
  }
}

void PointerFacts::note_view(const Field* field, const Expr* use) {
  if (!field->type->is_pointer() || use->is_literal(0)) return;
  const Type*& view = views_.try_emplace(field, use->type).first->second;
  if (view != use->type) view = field->type;
}

/// Zero bytes make a null pointer only in a slot.
void PointerFacts::note_bytes(const Type* type) {
  if (!type->holds_pointers) return;
  if (type->is_array()) note_bytes(type->element);
  for (const Field& field : type->fields) {
    if (seen_as_bytes_.insert(&field).second) note_bytes(field.type);
  }
}

void PointerFacts::note_views(const Expr* expression) {
  for_each_node(expression, [&](const Expr* node) {
    if (node->op == Op::member) note_view(node->field, node);
    if (node->op == Op::byte_offset && !node->type->element->holds_pointers)
      note_bytes(node->operand()->type->element);
    if (node->op == Op::member && node->operand()->type->is_union)
      note_bytes(node->operand()->type);
    if (node->op == Op::aggregate && node->type->is_record()) {
      for (std::size_t i = 0; i < node->operands.size(); ++i) {
        note_view(node->field != nullptr ? node->field : &node->type->fields[i], node->operand(i));
      }
    }
    if (node->variable != nullptr && node->variable->type->holds_pointers &&
        seen_tables_.insert(node->variable).second) {
      note_views(node->variable->initializer);
    }
  });
}

const Type* PointerFacts::declared_type(const Field* field) const {
  if (!field->type->is_pointer()) return field->type;
  const auto view = views_.find(field);
  return view != views_.end() ? view->second : unused_pointer_;
}

void PointerFacts::mark_written(const Expr* pointer) {
  if (pointer == nullptr || !pointer->type->is_pointer()) return;
  if (pointer->op == Op::variable) written_through_.insert(pointer->variable);
  if (pointer->op == Op::pointer_add || pointer->op == Op::byte_offset)
    mark_written(pointer->operand());
  if (pointer->op == Op::select) {
    mark_written(pointer->operand(1));
    mark_written(pointer->operand(2));
  }
  if (pointer->op == Op::address && root_of(pointer->operand())->op == Op::deref) {
    mark_written(root_of(pointer->operand())->operand());
  }
}

void PointerFacts::find_writes(const Function& function) {
  for_each_node(function.body, [&](const Expr* node) {
    for (std::size_t i = 0; i < node->operands.size(); ++i) {
      const bool may_write =
          node->op == Op::aggregate ||
          (node->op == Op::builtin && node->builtin->name == "clk_from_global") ||
          (node->op == Op::call && !points_to_const(node->callee->parameters[i])) ||
          (node->op == Op::builtin &&
           (node->builtin->atomic || (node->builtin->written_arguments >> i & 1) != 0));
      if (may_write) mark_written(node->operand(i));
    }
  });
  std::vector<const Stmt*> statements;
  for_each_statement(function.body, [&](const Stmt& each) { statements.push_back(&each); });
  // A write marks the pointers that came before it, so going backwards takes few rounds.
  for (std::size_t known = -1; known != written_through_.size();) {
    known = written_through_.size();
    for (const Stmt* statement : statements | std::views::reverse) {
      const Expr* target = statement->target;
      if (target != nullptr && root_of(target)->op == Op::deref)
        mark_written(root_of(target)->operand());
      const Variable* holder = target != nullptr ? target->variable : statement->variable;
      if (holder == nullptr || !points_to_const(holder)) mark_written(statement->value);
    }
  }
}

bool PointerFacts::points_to_const(const Variable* variable) const {
  const Type* type = variable->type;
  return type->is_pointer() && !type->is_slot() && !type->element->is_array() &&
         !written_through_.contains(variable);
}

}  // namespace clkc::opencl
