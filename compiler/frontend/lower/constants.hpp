// Lowers what Clang can evaluate: literals, and the tables behind constant variables.
#pragma once

#include <functional>
#include <map>

#include "frontend/lower/hierarchy.hpp"
#include "frontend/lower/types.hpp"

namespace clkc::frontend {

class ConstantLowering {
 public:
  using FunctionAddress =
      std::function<const ir::Expr*(const clang::FunctionDecl*, clang::SourceLocation)>;

  ConstantLowering(Context& context, TypeLowering& types, Hierarchy& hierarchy,
                   FunctionAddress function_address)
      : context_(context),
        build_(context.build),
        types_(types),
        hierarchy_(hierarchy),
        function_address_(std::move(function_address)) {}

  const ir::Expr* lower(const clang::APValue& value, clang::QualType type,
                        clang::SourceLocation where);

  /// What `T()` gives for a type without constructors: zeroes, but -1 for a pointer to a member.
  const ir::Expr* value_initialized(clang::QualType type, clang::SourceLocation where);

  /// The value of an expression without side effects, if Clang can compute it.
  const ir::Expr* try_fold(const clang::Expr* expression);

  /// Whether uses of a local variable go to its constant value. Host compilers need not capture it.
  bool is_constant_local(const clang::VarDecl* variable) const;

  /// The place of a variable that is not on the stack. Refuses one that no launch could read.
  const ir::Expr* global(const clang::ValueDecl* variable, clang::SourceLocation where);

  /// The global behind a variable without an initialiser, whose value each launch brings.
  [[nodiscard]] const clang::VarDecl* source_of(const ir::Variable* table) const {
    return late_tables_.lookup(table);
  }

  const ir::Expr* string(const clang::StringLiteral* literal);

  /// The characters of a literal, for an array of `type`.
  const ir::Expr* characters(const clang::StringLiteral* literal, const ir::Type* type);

  const ir::Expr* integer(const llvm::APSInt& value, const ir::Type* type);

 private:
  const ir::Expr* table(const void* key, const std::string& name, clang::QualType type,
                        const clang::APValue& value, clang::SourceLocation where);
  const ir::Expr* at_launch(const clang::VarDecl* variable, clang::QualType type, bool is_constant,
                            clang::SourceLocation where);
  const ir::Expr* pointer(const clang::APValue& value, const ir::Type* type,
                          clang::SourceLocation where);
  const ir::Expr* pointed_object(const clang::APValue::LValueBase& base,
                                 clang::SourceLocation where);
  const ir::Expr* member_pointer(const clang::APValue& value, clang::QualType type,
                                 clang::SourceLocation where);
  const ir::Expr* array(const clang::APValue& value, clang::QualType type,
                        clang::SourceLocation where);
  const ir::Expr* record(const clang::APValue& value, clang::QualType type,
                         clang::SourceLocation where);
  const ir::Expr* with_bits(const ir::Expr* storage, Bits bits, const ir::Expr* value);
  const ir::Expr* as_bytes(const ir::Expr* value, const ir::Type* bytes,
                           clang::SourceLocation where);

  Context& context_;
  ir::Builder& build_;
  TypeLowering& types_;
  Hierarchy& hierarchy_;
  FunctionAddress function_address_;
  llvm::DenseMap<const void*, ir::Variable*> tables_;
  llvm::DenseMap<const clang::VarDecl*, ir::Variable*> late_globals_;
  llvm::DenseMap<const ir::Variable*, const clang::VarDecl*> late_tables_;
  std::map<std::pair<const ir::Type*, llvm::StringRef>, ir::Variable*> strings_;
};

}  // namespace clkc::frontend
