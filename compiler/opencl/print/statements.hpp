// Prints one function, with its loops in the form that the user wrote them.
#pragma once

#include <deque>
#include <map>
#include <span>

#include "opencl/print/expressions.hpp"

namespace clkc::opencl {

class StatementPrinter {
 public:
  StatementPrinter(Declarations& declarations, const ir::Function& function);

  std::string definition();

  // The parts from which a kernel's entry is written.
  ExpressionPrinter expressions;
  Scope& scope() { return scopes_.back(); }
  std::string declaration(const ir::Variable* variable, const std::string& qualifier = {});
  std::string body(std::span<const ir::Stmt> statements);
  /// The body of a schedule, whose names last only to its end.
  std::string alternative(const ir::Function& code);

 private:
  void note_addresses(const ir::Function& function);
  void line(const std::string& text);
  void mark_line(ir::Location location);
  void block(std::span<const ir::Stmt> statements);
  void braced(const std::string& opening, const std::function<void()>& contents,
              const std::string& closing = "}");
  std::string simple(const ir::Stmt& statement);
  void branch(const ir::Stmt& statement, const std::string& lead);
  void loop(const ir::Stmt& statement, const ir::Stmt* start);
  const std::string& label(std::string_view name);

  Declarations& declarations_;
  const ir::Function& function_;
  std::unordered_set<const ir::Variable*> addressed_;
  std::deque<Scope> scopes_;
  Scope label_scope_;
  std::map<std::string_view, std::string> labels_;
  std::vector<std::string> continue_labels_;  // empty where `continue` itself will do
  std::size_t depth_ = 1;
  std::string out_;
};

}  // namespace clkc::opencl
