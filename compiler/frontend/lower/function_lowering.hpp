// Lowers one function's body. Its parts are spread over the files named below.
#pragma once

#include <clang/AST/ParentMap.h>

#include <functional>
#include <optional>
#include <vector>

#include "frontend/lower/program.hpp"

namespace clkc::frontend {

class FunctionLowering {
 public:
  FunctionLowering(Program& program, const clang::FunctionDecl* declaration,
                   ir::Function& function);

  void lower_body();
  void lower_as_failure(const std::string& message);

  /// Whether the function is a built-in, or one whose body Clang leaves to code generation.
  static bool needs_no_body(const clang::FunctionDecl* declaration);

 private:
  using Value = const ir::Expr*;
  using Values = std::vector<Value>;
  using Node = const clang::Expr*;

  struct Place {
    Value storage = nullptr;
    std::optional<Bits> bits = {};
  };

  /// An object to destroy on the way out of a scope or a full-expression.
  struct Cleanup {
    Value object;
    clang::QualType type;
    const clang::Stmt* scope = nullptr;
    ir::Variable* is_alive = nullptr;  // if it is built on only some paths
  };

  /// Values computed in order. Expressions are read where they are used, so one that statements
  /// follow is saved before them.
  class Sequence {
   public:
    explicit Sequence(FunctionLowering& owner) : owner_(owner) {}
    void add(Value value);
    Values finish();

   private:
    FunctionLowering& owner_;
    Values values_;
    std::vector<std::size_t> positions_;
  };

  /// Counts a level of nesting while it lives, and refuses code that would overflow the stack.
  class Nesting {
   public:
    Nesting(FunctionLowering& owner, const clang::Stmt* node);
    Nesting(const Nesting&) = delete;
    ~Nesting() { --depth_; }

   private:
    int& depth_;
  };

  // function_lowering.cpp: the frame, and emitting statements.
  void declare_parameters();
  void bind_captures(const clang::CXXRecordDecl* lambda, Value closure);
  void lower_member_initializers(const clang::CXXConstructorDecl* constructor);
  void schedule_member_destructors(const clang::CXXDestructorDecl* destructor);
  void forward_to_lambda(const clang::CXXMethodDecl* invoker);
  Values parameter_values() const;
  const ir::Type* type_of(Node node);
  ir::Location locate(Node node) const { return context_.locate(node->getExprLoc()); }
  void emit(ir::Stmt statement);
  void emit(ir::Stmt::Kind kind, Value value = nullptr, std::string_view text = {});
  void store(Value target, Value value);
  ir::Block nested(const std::function<void()>& lower);
  Value save(Value value, const std::string& name = "t");
  Value pinned(Value place);
  Value new_temporary(const ir::Type* type);
  void repeat(std::uint64_t first, std::uint64_t end, const std::function<void(Value)>& body);

  // lifetimes.cpp
  Value full_expression(const std::function<Value()>& lower);
  void scoped(const clang::Stmt* scope, const std::function<void()>& lower);
  ir::Block branch(const std::function<void()>& lower);
  void destroy(Value object, clang::QualType type);
  void destroy_later(std::vector<Cleanup>& stack, Value object, clang::QualType type);
  void unwind(const std::vector<Cleanup>& stack, std::size_t depth);
  Value materialize(Node initializer, bool outlives_expression);

  // locals.cpp
  void declaration(const clang::Decl* node);
  void bind_parts(const clang::VarDecl* variable);
  void local_variable(const clang::VarDecl* variable);
  bool can_recompute(const clang::VarDecl* variable) const;

  // statements.cpp
  void statement(const clang::Stmt* node);
  void directed_statement(const clang::Stmt* node);
  void plain_statement(const clang::Stmt* node);
  void assembly(const clang::GCCAsmStmt* node);
  void attributed(const clang::AttributedStmt* node);
  void compound(const clang::CompoundStmt* node);
  void refusable(const clang::Stmt* node);
  ir::Block body_of(const clang::Stmt* node);

  Value condition(Node node, const clang::VarDecl* variable = nullptr);
  void if_statement(const clang::IfStmt* node);
  void loop(const clang::Stmt* node, const clang::VarDecl* variable, Node test, Node step,
            const std::function<void()>& body);
  void for_statement(const clang::ForStmt* node);
  void range_for(const clang::CXXForRangeStmt* node);
  void switch_statement(const clang::SwitchStmt* node);
  void emit_case(const clang::SwitchCase* node);
  void case_label(const clang::SwitchCase* node);
  void return_statement(const clang::ReturnStmt* node);
  void goto_statement(const clang::GotoStmt* node);
  void try_statement(const clang::CXXTryStmt* node);
  Value statement_expression(const clang::StmtExpr* node);

  // loop_entries.cpp
  std::string_view entry_label(const clang::Stmt* target, std::size_t depth);
  void enter_loop(const clang::Stmt* node, ir::Stmt& lowered);
  bool enters_loop(const clang::LabelStmt* label) const;

  // openmp.cpp
  void openmp(const std::vector<OpenMpDirective>& directives, const clang::Stmt* node);
  void openmp_atomic(const OpenMpDirective& directive, const clang::Stmt* node);

  // atomics.cpp
  Value atomic_builtin(const std::string& name, const ir::Type* result, Values operands);
  Value atomic_update(std::string name, Value pointer, Value amount);
  Value atomic_fetch(llvm::StringRef name, Value pointer, Value amount);
  Value atomic_call(const clang::CallExpr* node, const clang::FunctionDecl* callee);
  Value atomic(const clang::AtomicExpr* node);
  [[noreturn]] void refuse_atomic(Node node) const;

  // places.cpp: glvalues.
  Node unwrap(Node node);
  Place place(Node node);
  Value object(Node node);
  Value address(Node node) { return build_.address(object(node)); }
  Value named(const clang::ValueDecl* declaration, Node use);
  Place field_of(Value record, const clang::FieldDecl* field);
  Place member_access(const clang::MemberExpr* node);
  void note_attributes(Node access);
  Value subscript(const clang::ArraySubscriptExpr* node);
  Value size_of(Value container);
  static bool gives_part(const clang::FunctionDecl* function);
  void check_part(const clang::CallExpr* node, const clang::CXXMethodDecl* method,
                  Values& arguments);
  Value checked(Value index, Value size, Node access);
  Place cast_place(const clang::CastExpr* node);
  Value to_base(Value object, const clang::CastExpr* node);
  std::int64_t base_offset(const clang::CastExpr* node, clang::QualType derived);
  Place binary_place(const clang::BinaryOperator* node);
  Value load(Node node);
  Value load_extreme(Node node);
  Value read(const Place& place, clang::QualType type);
  void write(const Place& place, Value value);
  Place assignment(const clang::BinaryOperator* node, bool is_used);
  void assign_to(const Place& target, Value stored, const clang::BinaryOperator* node);
  Place increment(const clang::UnaryOperator* node, bool is_used);

  // values.cpp: prvalues.
  Value value(Node node);
  Value folded_opaque(Node node);
  Value value_of_kind(Node node);
  [[noreturn]] void refuse_expression(Node node) const;
  Value named_constant(Node node);
  void discard(Node node);
  Value unary(const clang::UnaryOperator* node);
  Value binary(const clang::BinaryOperator* node);
  Value logical(const clang::BinaryOperator* node);
  Values operands_of(const clang::BinaryOperator* node, const std::function<Value(Node)>& lower);
  Value three_way(const clang::BinaryOperator* node, Value left, Value right,
                  clang::QualType operand_type);
  Value choose(const clang::AbstractConditionalOperator* node,
               const std::function<Value(Node)>& arm);
  Value cast_value(const clang::CastExpr* node);
  Value member_pointer_cast(const clang::CastExpr* node);
  Value reinterpret(const ir::Type* type, Value object);

  // arithmetic.cpp: operators and conversions, with those of `_Complex` and `__int128`.
  Value arithmetic(clang::BinaryOperatorKind kind, Value left, Value right, clang::QualType type);
  Value complex_arithmetic(ir::Op op, Value left, Value right);
  Value wide_arithmetic(ir::Op op, Value left, Value right, bool is_signed);
  Value convert(Value value, clang::QualType from, clang::QualType to);
  Value part(Value record, std::size_t position);

  // halves.cpp: `_Float16`.
  enum class HalfRounding : std::uint8_t { each_operation, end_of_arithmetic, casts_and_stores };
  HalfRounding half_rounding();
  Value widen_half(Value half);
  Value round_to_half(Value real);
  Value unrounded(Node node);
  Value half_operand(Node node);
  void update_half(const Place& target, Value amount, const clang::CompoundAssignOperator* node);
  Value half_operation(const clang::BinaryOperator* node);

  // initializers.cpp: building an object in its place.
  void initialize(Value target, Node node);
  void initialize_field(Value record, const clang::FieldDecl* field, Node node);
  void initialize_list(Value target, Node list);
  Value trivial_copy(const clang::CXXConstructExpr* node);
  void construct(Value target, const clang::CXXConstructExpr* node);
  void copy_array(Value target, const clang::ArrayInitLoopExpr* node);
  bool is_plain_value(Node node);
  Value list_value(Node list);
  void assign_object(Value target, Value source, clang::QualType type);
  Value placement_new(const clang::CXXNewExpr* node);

  // calls.cpp
  Value call(const clang::CallExpr* node, Value result);
  Value direct_call(const clang::CallExpr* node, Value result);
  Value method_call(const clang::CallExpr* node, const clang::CXXMethodDecl* method, Value result);
  Value indirect_call(const clang::CallExpr* node, Value result);
  Value element_access(const clang::CallExpr* node, const clang::CXXMethodDecl* method,
                       llvm::ArrayRef<Node> operands);
  Values evaluate_arguments(Node call, llvm::ArrayRef<Node> operands, bool has_object = false);
  Value argument(Node node);
  Value emit_call(Value call);
  Value invoke(const clang::FunctionDecl* callee, Values arguments, clang::SourceLocation where);
  Value call_support(const std::string& name, Values arguments);

  // virtual_calls.cpp
  void mark_as(const clang::CXXRecordDecl* record);
  Value virtual_call(const clang::CallExpr* node, const clang::CXXMethodDecl* method, Node receiver,
                     Values arguments, Value result);

  // failures.cpp
  void fail(Node ending, const clang::Stmt* cause);
  std::optional<ir::Diagnostic> attempt(const std::function<void()>& lower);
  void run_or_fail(Node ending, const clang::Stmt* cause, const std::function<void()>& lower);

  // builtins.cpp, printf.cpp
  static bool is_builtin(const clang::FunctionDecl* callee);
  std::optional<Value> special_form(const clang::CallExpr* node, const clang::FunctionDecl* callee);
  Value builtin(const clang::FunctionDecl* callee, const Values& arguments,
                clang::SourceLocation where);
  Value device_function(const clang::FunctionDecl* callee, const Values& arguments,
                        clang::SourceLocation where);
  Value opencl(const std::string& name, const ir::Type* result, Values arguments);
  Value math_function(llvm::StringRef name, const ir::Type* result, const Values& arguments);
  Value next_toward(const clang::CallExpr* node, const clang::FunctionDecl* callee);
  Value copy_memory(const clang::CallExpr* node, bool may_overlap);
  Value count_bits(const clang::CallExpr* node, llvm::StringRef name);
  Value overflow_check(const clang::CallExpr* node, clang::BinaryOperatorKind kind);
  void print(const clang::CallExpr* node, llvm::StringRef function);
  Value printed_text(Node node);
  void emit_print(Values arguments, Node call);

  Program& program_;
  Context& context_;
  ir::Builder& build_;
  TypeLowering& types_;
  const clang::FunctionDecl* declaration_;
  ir::Function& function_;

  ir::Block* block_ = nullptr;
  clang::SourceLocation here_;
  int depth_ = 0;

  llvm::DenseMap<const clang::ValueDecl*, Value> places_;
  llvm::DenseMap<const clang::OpaqueValueExpr*, Value> opaque_values_;
  llvm::DenseMap<const clang::ValueDecl*, clang::FieldDecl*> captures_;
  Value closure_ = nullptr;
  Value result_ = nullptr;  // the place of an indirect result
  Value this_ = nullptr;
  Value under_construction_ = nullptr;  // what `this` means in a default member initialiser
  Value array_index_ = nullptr;
  const clang::VarDecl* being_declared_ = nullptr;
  Node address_operand_ = nullptr;  // may be one past the end
  Node discarded_ = nullptr;
  clang::SourceLocation directed_;  // the last token whose OpenMP directives were applied

  std::vector<Cleanup> cleanups_;
  std::vector<Cleanup> temporaries_;
  const clang::Stmt* scope_ = nullptr;
  ir::Block* expression_block_ = nullptr;  // where the current full-expression began
  std::vector<std::size_t> break_depths_;
  std::vector<std::size_t> continue_depths_;
  std::vector<const clang::Stmt*> open_loops_;
  std::vector<std::size_t> loops_at_switch_;
  llvm::DenseMap<const clang::LabelDecl*, std::size_t> label_depths_;
  std::map<std::pair<const clang::Stmt*, std::size_t>, std::string_view> entry_labels_;
  std::optional<clang::ParentMap> parents_;  // made at the first goto
};

}  // namespace clkc::frontend
