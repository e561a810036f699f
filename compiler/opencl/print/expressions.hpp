// Prints expressions, with only the casts and parentheses that C needs or a reader wants.
#pragma once

#include <string>
#include <unordered_map>

#include "opencl/print/declarations.hpp"
#include "opencl/print/literals.hpp"

namespace clkc::opencl {

class ExpressionPrinter {
 public:
  explicit ExpressionPrinter(Declarations& declarations) : declarations_(declarations) {}

  /// The names of the variables in scope, apart from tables.
  std::unordered_map<const ir::Variable*, std::string> names;

  std::string value(const ir::Expr* node) { return print(node).text; }

  /// For where C converts to the node's type by itself: a return, an argument, an initialiser.
  std::string converted(const ir::Expr* node) { return in_any_width(unconverted(node)).text; }
  std::string initializer(const ir::Type* declared, const ir::Expr* node);
  std::string static_initializer(const ir::Type* declared, const ir::Expr* node);
  std::string assignment(const ir::Expr* target, const ir::Expr* stored);

 private:
  enum Precedence : std::uint8_t {
    conditional,
    logical_or,
    logical_and,
    bit_or,
    bit_xor,
    bit_and,
    equality,
    relational,
    shift,
    additive,
    multiplicative,
    prefix,
    postfix,
  };

  struct Text {
    std::string text;
    Precedence precedence = postfix;
  };

  /// A node, or what is under its cast, with the type that it has in C.
  struct Operand {
    const ir::Expr* node;
    const ir::Type* type;
  };

  static Precedence precedence_of(ir::Op op);
  static std::string at_least(Precedence precedence, const Text& text);
  Operand as_written(const ir::Expr* node) const;
  Operand peeled(const ir::Expr* node) const;
  Operand unconverted(const ir::Expr* node) const;
  Operand as_count(const ir::Expr* node) const;
  std::pair<Operand, Operand> balanced(const ir::Expr* left, const ir::Expr* right) const;
  const ir::Type* common_type(const ir::Type* left, const ir::Type* right) const;

  Text print(Operand operand);
  Text print(const ir::Expr* node);
  Text in_any_width(Operand operand);
  Text in_any_width(const ir::Expr* node);
  Text pointer_order(const ir::Expr* node);
  Text literal(const ir::Expr* node, bool as_int);
  Text cast_to(const ir::Type* type, const Text& operand);
  Text storage(const ir::Expr* place);
  Text member(const ir::Expr* node);
  Text address(const ir::Expr* place);
  static std::string slot_member(const ir::Expr* use);
  std::string with_null(const char* macro, const ir::Expr* pointer, const std::string& text);
  std::string slot_value(const ir::Expr* stored);
  Text typed(const ir::Expr* pointer);
  Text moved(const ir::Type* type, const Text& pointer, const std::string& bytes);
  bool is_slot(const ir::Expr* place) const;
  Text binary(const ir::Expr* node);
  std::string format_literal(std::string_view format);
  Text call(const ir::Expr* node);
  const ir::Expr* unwrapped(const ir::Expr* aggregate);
  std::string braces(const ir::Expr* node);
  std::string compound_assignment(const ir::Expr* target, const ir::Expr* stored);

  Declarations& declarations_;
  bool is_static_ = false;
};

}  // namespace clkc::opencl
