// Makes expressions and statements, folding what is plain at first sight.
#pragma once

#include <functional>
#include <vector>

#include "ir/module.hpp"

namespace clkc::ir {

class Builder {
 public:
  explicit Builder(Module& module) : module(module), types(module.types) {}

  Module& module;
  Types& types;

  /// Takes the low bits for an integer type, and the encoding for a floating one.
  const Expr* literal(const Type* type, std::uint64_t bits);
  const Expr* floating(const Type* type, double value);
  const Expr* boolean(bool value) { return literal(types.boolean(), value ? 1 : 0); }
  const Expr* zero(const Type* type);

  const Expr* variable(Variable* variable);
  const Expr* deref(const Expr* pointer, Location location = {});
  const Expr* member(const Expr* record, const Field* field);
  const Expr* member(const Expr* record, const FieldPath& path);
  const Expr* index(const Expr* array, const Expr* position, Location location = {});
  const Expr* address(const Expr* place);

  const Expr* unary(Op op, const Expr* operand);
  const Expr* binary(Op op, const Expr* left, const Expr* right);
  const Expr* select(const Expr* condition, const Expr* if_true, const Expr* if_false);
  const Expr* larger(const Expr* a, const Expr* b) { return select(binary(Op::less, a, b), b, a); }
  const Expr* smaller(const Expr* a, const Expr* b) { return select(binary(Op::less, b, a), b, a); }
  /// From one integer or pointer to another, as a `u64` that wraps if `high` is the lower.
  const Expr* distance(const Expr* low, const Expr* high) {
    const Type* wide = types.u64();
    return high->type->is_pointer() ? cast(wide, pointer_difference(high, low))
                                    : binary(Op::subtract, cast(wide, high), cast(wide, low));
  }
  const Expr* cast(const Type* type, const Expr* operand);
  const Expr* bit_cast(const Type* type, const Expr* operand);
  const Expr* bounded(const Expr* position, const Expr* size, Location location,
                      const Expr* origin = nullptr, bool is_of_view = false);

  const Expr* pointer_add(const Expr* pointer, const Expr* count);
  const Expr* pointer_difference(const Expr* left, const Expr* right);
  const Expr* byte_offset(const Type* type, const Expr* pointer, const Expr* bytes);

  const Expr* aggregate(const Type* type, std::vector<const Expr*> parts,
                        const Field* union_member = nullptr);
  const Expr* builtin(const Builtin* callee, const Type* result, std::vector<const Expr*> arguments,
                      Location location = {});
  /// One that builtins.def lists.
  const Expr* builtin(std::string_view name, const Type* result,
                      std::vector<const Expr*> arguments);
  const Expr* call(Function* callee, std::vector<const Expr*> arguments, Location location);

  /// The same node over other operands: as it is, or folded anew.
  const Expr* with_operands(const Expr* node, std::vector<const Expr*> operands);
  const Expr* refold(const Expr* node, std::vector<const Expr*> operands);

  /// Gets each node after its operands, and is told whether the node is used as a value rather than
  /// as a place or a part of one.
  using Rewriter = std::function<const Expr*(const Expr* node, bool is_value)>;
  const Expr* rewrite(const Expr* expression, bool is_value, const Rewriter& rewriter);
  void rewrite(Stmt& statement, const Rewriter& rewriter);  // not those nested in it
  void rewrite(Block& block, const Rewriter& rewriter);

  /// Once pointers have spaces, a place's type may be a view that folding would lose.
  bool folds_on_rewrite = true;

 private:
  const Expr* make(Op op, const Type* type, std::vector<const Expr*> operands);
  const Expr* fold_identity(Op op, const Expr* left, const Expr* right);
  const Expr* fold_pointer_comparison(Op op, const Expr* left, const Expr* right);
  const Expr* part_at(const Expr* place, std::uint64_t offset, const Type* type);
};

Stmt declare(Variable* variable, const Expr* value, Location location);
Stmt assign(const Expr* target, const Expr* value, Location location);
Stmt if_then(const Expr* condition, Block body, Block other, Location location);
Stmt loop_while(const Expr* condition, Block body, Block step, Location location);

/// The element that a check is about, counted from the start of its range.
const Expr* checked_element(Builder& build, const Expr* check);

/// A `Rewriter` that takes out bounds checks.
const Expr* without_check(const Expr* node, bool is_value);

}  // namespace clkc::ir
