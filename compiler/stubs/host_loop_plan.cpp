#include "stubs/host_loop_plan.hpp"

#include <llvm/Support/SaveAndRestore.h>

#include "stubs/host_effects.hpp"

namespace clkc::stubs {
namespace {

/// C++ for an interval; empty if nothing is known.
using Interval = std::string;

Interval call_of(const std::string& function, std::initializer_list<Interval> operands) {
  if (llvm::is_contained(operands, "")) return {};
  return "::clk::detail::" + function + "(" + llvm::join(operands, ", ") + ")";
}

bool is_plain_integer(clang::QualType type) {
  const auto* builtin = type->getAs<clang::BuiltinType>();
  return builtin != nullptr && builtin->isInteger() && !type.isVolatileQualified() &&
         builtin->getKind() != clang::BuiltinType::Int128 &&
         builtin->getKind() != clang::BuiltinType::UInt128 && !type->isBooleanType();
}

std::string of_type(const std::string& function, clang::QualType type) {
  return "loops::" + function + "<" + type.getCanonicalType().getUnqualifiedType().getAsString() +
         ">";
}

const char* interval_function(clang::BinaryOperatorKind kind) {
  static const std::map<clang::BinaryOperatorKind, const char*> names = {
      {clang::BO_Add, "add"},         {clang::BO_Sub, "subtract"},  {clang::BO_Mul, "multiply"},
      {clang::BO_Div, "divide"},      {clang::BO_Rem, "remainder"}, {clang::BO_Shl, "shift_left"},
      {clang::BO_Shr, "shift_right"}, {clang::BO_And, "bit_and"}};
  return names.contains(kind) ? names.at(kind) : nullptr;
}

const clang::VarDecl* variable_in(const clang::Expr* node) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(node->IgnoreParenImpCasts());
  return name != nullptr ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
}

/// Whether a second copy of the code means what the first does.
bool can_be_copied(const clang::Stmt* node, bool is_in_switch = false) {
  if (node == nullptr) return true;
  if (isa<clang::LabelStmt, clang::LambdaExpr>(node) ||
      (isa<clang::SwitchCase>(node) && !is_in_switch))
    return false;
  const auto is_automatic = [](const clang::Decl* each) {
    return isa<clang::VarDecl>(each) && cast<clang::VarDecl>(each)->hasLocalStorage();
  };
  const auto* declarations = dyn_cast<clang::DeclStmt>(node);
  return (declarations == nullptr || llvm::all_of(declarations->decls(), is_automatic)) &&
         llvm::all_of(node->children(), [&](const clang::Stmt* child) {
           return can_be_copied(child, is_in_switch || isa<clang::SwitchStmt>(node));
         });
}

/// What a loop adds to `counter` each time; 0 if that is no small constant.
int step_of(const clang::ASTContext& ast, const clang::Expr* increment,
            const clang::VarDecl* counter) {
  if (const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(increment)) {
    if (variable_in(unary->getSubExpr()) != counter) return 0;
    return unary->isIncrementOp() ? 1 : unary->isDecrementOp() ? -1 : 0;
  }
  const auto* update = dyn_cast_or_null<clang::CompoundAssignOperator>(increment);
  if (update == nullptr || variable_in(update->getLHS()) != counter) return 0;
  const std::optional<llvm::APSInt> amount = update->getRHS()->getIntegerConstantExpr(ast);
  if (!amount || *amount <= 0 || *amount > 1 << 20) return 0;
  const auto step = static_cast<int>(amount->getExtValue());
  return update->getOpcode() == clang::BO_AddAssign   ? step
         : update->getOpcode() == clang::BO_SubAssign ? -step
                                                      : 0;
}

/// A `for`, or a `while` whose last statement stands for the increment.
struct LoopParts {
  const clang::Stmt* init = nullptr;
  const clang::Expr* test = nullptr;
  std::vector<const clang::Stmt*> body = {};
  const clang::Expr* increment = nullptr;
};

std::optional<LoopParts> parts_of(const clang::Stmt* node) {
  if (const auto* loop = dyn_cast<clang::ForStmt>(node))
    return LoopParts{loop->getInit(), loop->getCond(), {loop->getBody()}, loop->getInc()};
  const auto* loop = dyn_cast<clang::WhileStmt>(node);
  const auto* block = loop != nullptr ? dyn_cast<clang::CompoundStmt>(loop->getBody()) : nullptr;
  if (block == nullptr || !isa_and_nonnull<clang::Expr>(block->body_back())) return std::nullopt;
  return LoopParts{nullptr,
                   loop->getCond(),
                   {block->body_begin(), block->body_end() - 1},
                   cast<clang::Expr>(block->body_back())};
}

class Planner {
 public:
  Planner(const clang::FunctionDecl* function, const clang::Stmt* nest,
          const std::set<clang::SourceLocation>& sites)
      : function_(function),
        ast_(function->getASTContext()),
        nest_(nest),
        sites_(sites),
        effects_(function, nest) {}

  std::optional<HostLoopPlan> run() {
    if (!effects_.is_known() || !can_be_copied(nest_)) return std::nullopt;
    visit(nest_);
    for (const auto& [base, text] : uncertain_) {
      if (llvm::is_contained(opened_, text))
        plan_.subscripts[base->getBeginLoc()] = {base->getEndLoc(), false};
    }
    for (const std::string& text : opened_)
      plan_.conditions.push_back(call_of("loops::open", {text}));
    return opened_.empty() ? std::nullopt : std::optional(plan_);
  }

 private:
  void visit(const clang::Stmt* node) {
    if (node == nullptr || isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(node))
      return;
    if (const std::optional<LoopParts> loop = parts_of(node))
      return visit_loop(*loop, node == nest_);
    if (node == nest_) return;
    if (isa<clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(node)) {
      const llvm::SaveAndRestore in_loop(has_jumped_);
      for (const clang::Stmt* child : node->children()) visit(child);
      return;
    }
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    const clang::Stmt* const test = isa<clang::IfStmt>(node) ? cast<clang::IfStmt>(node)->getCond()
                                    : isa<clang::SwitchStmt>(node)
                                        ? cast<clang::SwitchStmt>(node)->getCond()
                                    : isa<clang::AbstractConditionalOperator>(node) ||
                                            (binary != nullptr && binary->isLogicalOp())
                                        ? *node->child_begin()
                                        : nullptr;
    const bool was_in_branch = is_in_branch_;
    for (const clang::Stmt* child : node->children()) {
      visit(child);
      is_in_branch_ |= test != nullptr && child == test;
    }
    is_in_branch_ = was_in_branch;
    has_jumped_ |=
        isa<clang::BreakStmt, clang::ContinueStmt, clang::ReturnStmt, clang::GotoStmt>(node);
    if (const auto* declarations = dyn_cast<clang::DeclStmt>(node)) {
      for (const clang::Decl* each : declarations->decls()) declare(cast<clang::VarDecl>(each));
    } else if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(node)) {
      if (sites_.contains(call->getEndLoc()) && call->getOperator() == clang::OO_Subscript &&
          call->getNumArgs() == 2)
        add_subscript(call->getArg(0)->IgnoreImpCasts(), call->getArg(1));
    } else if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(node)) {
      if (sites_.contains(subscript->getEndLoc()))
        add_subscript(subscript->getLHS()->IgnoreImpCasts(), subscript->getRHS());
    }
  }

  void visit_loop(const LoopParts& loop, bool is_outermost) {
    const auto [counter, values] = counter_of(loop, is_outermost);
    if (is_outermost && values.empty()) return;
    visit(loop.init);
    visit(loop.test);
    if (!values.empty()) {
      const std::string& name = name_interval(counter, values);
      if (!is_in_branch_ && !has_jumped_) plan_.conditions.push_back("!" + name + ".empty()");
    }
    const llvm::SaveAndRestore in_loop(has_jumped_);
    for (const clang::Stmt* each : loop.body) visit(each);
    visit(loop.increment);
    known_.erase(counter);
  }

  /// The variable that the loop counts with, and its values in the body.
  std::pair<const clang::VarDecl*, Interval> counter_of(const LoopParts& loop, bool is_outermost) {
    const auto* test = dyn_cast_or_null<clang::BinaryOperator>(loop.test);
    const clang::VarDecl* counter = test != nullptr ? variable_in(test->getLHS()) : nullptr;
    if (counter == nullptr || !is_plain_integer(counter->getType()) ||
        !is_plain_integer(test->getLHS()->getType()) ||
        llvm::any_of(loop.body, [&](const clang::Stmt* each) {
          return HostEffects(function_, each).may_change(counter);
        })) {
      return {};
    }
    const auto* declared = dyn_cast_or_null<clang::DeclStmt>(loop.init);
    const auto* assigned = dyn_cast_or_null<clang::BinaryOperator>(loop.init);
    const clang::Expr* first =
        declared != nullptr && declared->isSingleDecl() && declared->getSingleDecl() == counter
            ? counter->getInit()
        : assigned != nullptr && assigned->getOpcode() == clang::BO_Assign &&
                variable_in(assigned->getLHS()) == counter
            ? assigned->getRHS()
            : nullptr;
    const Interval start = first != nullptr ? interval_of(first)
                           : is_outermost && loop.init == nullptr
                               ? call_of("loops::value", {text_of(test->getLHS())})
                               : "";
    if (start.empty()) return {};

    const int step = step_of(ast_, loop.increment, counter);
    const clang::BinaryOperatorKind kind = test->getOpcode();
    const std::optional<llvm::APSInt> constant =
        first != nullptr ? first->getIntegerConstantExpr(ast_) : std::nullopt;
    const bool is_unsigned = test->getLHS()->getType()->isUnsignedIntegerType();
    // If the outermost loop starts past its end, its interval is empty, and the copy does not run.
    const bool meets_end =
        step == 1 && (is_outermost || (is_unsigned && constant && constant->isZero()));
    const bool rises = step > 0 && (kind == clang::BO_LT || kind == clang::BO_LE ||
                                    (kind == clang::BO_NE && meets_end));
    // A negative counter that is compared as unsigned would pass.
    const bool falls = step < 0 && (kind == clang::BO_GT || kind == clang::BO_GE) &&
                       (!is_unsigned || counter->getType()->isUnsignedIntegerType());
    if (!rises && !falls) return {};
    Interval last = interval_of(test->getRHS());
    if (kind != clang::BO_LE && kind != clang::BO_GE)
      last = call_of("bounds::add", {last, rises ? "{-1, -1}" : "{1, 1}"});
    return {counter, call_of(of_type(rises ? "rising" : "falling", counter->getType()),
                             {start, last, std::to_string(std::abs(step))})};
  }

  void declare(const clang::VarDecl* variable) {
    if (variable->getInit() == nullptr || !is_plain_integer(variable->getType()) ||
        effects_.may_change(variable))
      return;
    if (const Interval values = interval_of(variable->getInit()); !values.empty())
      name_interval(variable, values);
  }

  const std::string& name_interval(const clang::VarDecl* variable, const Interval& values) {
    const std::string& name = known_[variable] = "clk_values_" + std::to_string(named_++);
    plan_.declarations +=
        "[[maybe_unused]] const ::clk::detail::bounds::interval " + name + " = " + values + "; ";
    return name;
  }

  /// A buffer that the loop may well not touch is not fetched for it.
  void add_subscript(const clang::Expr* base, const clang::Expr* index) {
    const std::string text = is_path(base) ? text_of(base) : "";
    if (text.empty() || !base->getBeginLoc().isFileID() || !base->getEndLoc().isFileID()) return;
    if (is_in_branch_ || has_jumped_) return void(uncertain_.emplace_back(base, text));
    if (!llvm::is_contained(opened_, text)) opened_.push_back(text);
    const std::string proof = call_of("loops::holds", {text, interval_of(index->IgnoreImpCasts())});
    if (!proof.empty() && !llvm::is_contained(plan_.conditions, proof))
      plan_.conditions.push_back(proof);
    plan_.subscripts[base->getBeginLoc()] = {base->getEndLoc(), !proof.empty()};
  }

  /// Whether it names the same object before the nest as in it, and follows no pointer but `this`.
  [[nodiscard]] bool is_path(const clang::Expr* node) const {
    node = node->IgnoreParenImpCasts();
    if (const auto* member = dyn_cast<clang::MemberExpr>(node)) {
      return member->isArrow() ? isa<clang::CXXThisExpr>(member->getBase()->IgnoreParenImpCasts())
                               : is_path(member->getBase());
    }
    const auto* name = dyn_cast<clang::DeclRefExpr>(node);
    if (name == nullptr) return false;
    const auto* binding = dyn_cast<clang::BindingDecl>(name->getDecl());
    return !effects_.declares(binding != nullptr ? binding->getDecomposedDecl() : name->getDecl());
  }

  /// As the source has it; empty if it cannot stand elsewhere.
  [[nodiscard]] std::string text_of(const clang::Expr* node) const {
    const llvm::StringRef text =
        clang::Lexer::getSourceText(clang::CharSourceRange::getTokenRange(node->getSourceRange()),
                                    ast_.getSourceManager(), ast_.getLangOpts());
    return text.find_first_of("\r\n") == llvm::StringRef::npos ? text.str() : "";
  }

  [[nodiscard]] bool is_invariant(const clang::Expr* node) const {
    if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(node)) {
      if (call->getNumArgs() != 0 || !is_path(call->getCallee())) return false;
      const HostEffects own(function_, node);
      return own.is_total() && effects_.leaves_alone(own);
    }
    const auto* load = dyn_cast<clang::ImplicitCastExpr>(node);
    if (load != nullptr && load->getCastKind() == clang::CK_LValueToRValue)
      return is_path(load->getSubExpr()) && effects_.leaves_alone(HostEffects(function_, node));
    return isa<clang::IntegerLiteral, clang::SubstNonTypeTemplateParmExpr>(node) ||
           (isa<clang::DeclRefExpr>(node) &&
            isa<clang::EnumConstantDecl>(cast<clang::DeclRefExpr>(node)->getDecl()));
  }

  [[nodiscard]] Interval interval_of(const clang::Expr* node) const {
    if (const auto* inner = dyn_cast<clang::ParenExpr>(node)) {
      // A macro's own tokens have no text.
      const bool is_whole_macro =
          node->getBeginLoc().isMacroID() && node->isIntegerConstantExpr(ast_);
      return is_whole_macro ? call_of("loops::value", {text_of(node)})
                            : interval_of(inner->getSubExpr());
    }
    if (!is_plain_integer(node->getType()) && !node->getType()->isUnscopedEnumerationType())
      return {};
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(node);
        name != nullptr && known_.contains(name->getDecl()))
      return known_.at(name->getDecl());
    if (is_invariant(node)) return call_of("loops::value", {text_of(node)});
    if (!is_plain_integer(node->getType())) return {};
    if (const auto* conversion = dyn_cast<clang::CastExpr>(node)) {
      const Interval operand = interval_of(conversion->getSubExpr());
      const clang::CastKind kind = conversion->getCastKind();
      if (kind == clang::CK_IntegralCast) return call_of(of_type("as", node->getType()), {operand});
      return kind == clang::CK_LValueToRValue || kind == clang::CK_NoOp ? operand : "";
    }
    const auto* binary = dyn_cast<clang::BinaryOperator>(node);
    const char* function = binary != nullptr ? interval_function(binary->getOpcode()) : nullptr;
    if (function == nullptr) return {};
    return call_of(of_type("as", node->getType()),
                   {call_of(std::string("bounds::") + function,
                            {interval_of(binary->getLHS()), interval_of(binary->getRHS())})});
  }

  const clang::FunctionDecl* function_;
  const clang::ASTContext& ast_;
  const clang::Stmt* nest_;
  const std::set<clang::SourceLocation>& sites_;
  const HostEffects effects_;

  HostLoopPlan plan_;
  std::map<const clang::ValueDecl*, std::string> known_;  // the names of variables' intervals
  std::size_t named_ = 0;
  std::vector<std::string> opened_;
  std::vector<std::pair<const clang::Expr*, std::string>> uncertain_;
  bool is_in_branch_ = false;
  bool has_jumped_ = false;  // in this iteration of the innermost loop, perhaps
};

}  // namespace

std::optional<HostLoopPlan> plan_host_loop(const clang::FunctionDecl* function,
                                           const clang::Stmt* loop,
                                           const std::set<clang::SourceLocation>& sites) {
  return Planner(function, loop, sites).run();
}

}  // namespace clkc::stubs
