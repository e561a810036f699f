// Statements.
#include <llvm/Support/SaveAndRestore.h>

#include "frontend/lower/function_lowering.hpp"
#include "frontend/lower/named_results.hpp"
#include "frontend/lower/stand_ins.hpp"
#include "ir/walk.hpp"

namespace clkc::frontend {
namespace {

using Kind = ir::Stmt::Kind;

template <class Test>
bool contains(const clang::Stmt* node, const Test& test) {
  return node != nullptr && (test(node) || llvm::any_of(node->children(), [&](const auto* child) {
                               return contains(child, test);
                             }));
}

/// Whether a jump from outside could land in it.
bool has_label(const clang::Stmt* node) {
  if (node == nullptr || isa<clang::Expr>(node)) return false;
  if (isa<clang::SwitchStmt>(node)) return contains(node, llvm::IsaPred<clang::LabelStmt>);
  return isa<clang::LabelStmt, clang::SwitchCase>(node) ||
         llvm::any_of(node->children(), has_label);
}

/// Such assembly only talks to the host's optimiser, or to who reads its output.
bool has_no_instructions(llvm::StringRef assembly) {
  assembly = assembly.trim();
  return assembly.empty() || (assembly.starts_with("#") && !assembly.contains('\n'));
}

bool is_loop(const clang::Stmt* node) {
  return isa<clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::CXXForRangeStmt>(node);
}

}  // namespace

void FunctionLowering::statement(const clang::Stmt* node) {
  if (node == nullptr) return;
  Node ending = program_.endings.from(node);
  if (ending == nullptr || has_label(node)) return directed_statement(node);
  run_or_fail(ending, node, [&] { directed_statement(node); });
}

void FunctionLowering::directed_statement(const clang::Stmt* node) {
  const OpenMpDirectives& directives = context_.options.openmp;
  const auto found = directives.empty() ? directives.end() : directives.find(node->getBeginLoc());
  if (found == directives.end() || found->first == directed_) return plain_statement(node);
  const llvm::SaveAndRestore applied(directed_, found->first);
  here_ = found->first;
  openmp(found->second, node);
}

void FunctionLowering::plain_statement(const clang::Stmt* node) {
  const Nesting nesting(*this, node);
  const auto* expression = dyn_cast<clang::Expr>(node);
  const clang::SourceLocation start =
      expression != nullptr ? expression->getExprLoc() : node->getBeginLoc();
  if (start.isValid()) here_ = start;
  if (expression != nullptr) {
    full_expression([&]() -> Value {
      discard(expression);
      return nullptr;
    });
    return;
  }
  switch (node->getStmtClass()) {
    case clang::Stmt::NullStmtClass:
      return;
    case clang::Stmt::CompoundStmtClass:
      return scoped(node, [&] { compound(cast<clang::CompoundStmt>(node)); });
    case clang::Stmt::DeclStmtClass:
      for (const clang::Decl* declared : cast<clang::DeclStmt>(node)->decls())
        declaration(declared);
      return;
    case clang::Stmt::AttributedStmtClass:
      return attributed(cast<clang::AttributedStmt>(node));
    case clang::Stmt::IfStmtClass:
      return scoped(node, [&] { if_statement(cast<clang::IfStmt>(node)); });
    case clang::Stmt::WhileStmtClass: {
      const auto* loop_node = cast<clang::WhileStmt>(node);
      return loop(node, loop_node->getConditionVariable(), loop_node->getCond(), nullptr,
                  [&] { statement(loop_node->getBody()); });
    }
    case clang::Stmt::DoStmtClass:
      return loop(node, nullptr, cast<clang::DoStmt>(node)->getCond(), nullptr,
                  [&] { statement(cast<clang::DoStmt>(node)->getBody()); });
    case clang::Stmt::ForStmtClass:
      return scoped(node, [&] { for_statement(cast<clang::ForStmt>(node)); });
    case clang::Stmt::CXXForRangeStmtClass:
      return scoped(node, [&] { range_for(cast<clang::CXXForRangeStmt>(node)); });
    case clang::Stmt::SwitchStmtClass:
      return scoped(node, [&] { switch_statement(cast<clang::SwitchStmt>(node)); });
    case clang::Stmt::CaseStmtClass:
    case clang::Stmt::DefaultStmtClass:
      return case_label(cast<clang::SwitchCase>(node));
    case clang::Stmt::BreakStmtClass:
      unwind(cleanups_, break_depths_.back());
      return emit(Kind::break_);
    case clang::Stmt::ContinueStmtClass:
      unwind(cleanups_, continue_depths_.back());
      return emit(Kind::continue_);
    case clang::Stmt::ReturnStmtClass:
      return return_statement(cast<clang::ReturnStmt>(node));
    case clang::Stmt::LabelStmtClass: {
      const auto* label = cast<clang::LabelStmt>(node);
      label_depths_[label->getDecl()] = cleanups_.size();
      if (label->getDecl()->isUsed())
        emit(Kind::label, nullptr, context_.module.keep(label->getName()));
      if (enters_loop(label)) emit(Kind::label, nullptr, entry_label(label, open_loops_.size()));
      return statement(label->getSubStmt());
    }
    case clang::Stmt::GotoStmtClass:
      return goto_statement(cast<clang::GotoStmt>(node));
    case clang::Stmt::CXXTryStmtClass:
      return try_statement(cast<clang::CXXTryStmt>(node));
    case clang::Stmt::GCCAsmStmtClass:
      return assembly(cast<clang::GCCAsmStmt>(node));
    case clang::Stmt::CoroutineBodyStmtClass:
      context_.unsupported(here_, "a coroutine");
    default:
      context_.unsupported(here_, "this statement");
  }
}

/// With no instructions, an output keeps its value or gets that of the input in its register.
void FunctionLowering::assembly(const clang::GCCAsmStmt* node) {
  if (!has_no_instructions(node->generateAsmString(context_.ast)))
    context_.unsupported(here_, "inline assembly");
  std::vector<int> source(node->getNumOutputs(), -1);
  for (unsigned i = 0; i < node->getNumInputs(); ++i) {
    const std::string constraint(node->getInputConstraint(i));
    const llvm::StringRef tie = llvm::StringRef(constraint).ltrim('%').split(',').first;
    int output = tie.starts_with("[") ? node->getNamedOperand(tie.drop_front().drop_back()) : -1;
    if (llvm::to_integer(tie, output, 10) || output >= 0) source[output] = static_cast<int>(i);
  }
  full_expression([&]() -> Value {
    std::vector<std::pair<Place, Value>> outputs(source.size());
    for (unsigned i = 0; i < source.size(); ++i) {
      Node output = node->getOutputExpr(i);
      const bool is_kept = node->isOutputPlusConstraint(i) || node->getOutputConstraint(i) == "=m";
      if (source[i] >= 0 ? type_of(output) != type_of(node->getInputExpr(source[i])) : !is_kept)
        context_.unsupported(here_, "inline assembly whose output is not a copy of an input");
      if (source[i] >= 0) {
        outputs[i].first = place(output);
        outputs[i].first.storage = pinned(outputs[i].first.storage);
      } else if (output->HasSideEffects(context_.ast)) {
        discard(output);
      }
    }
    for (unsigned i = 0; i < node->getNumInputs(); ++i) {
      Node input = node->getInputExpr(i);
      if (const auto tied = std::ranges::find(source, static_cast<int>(i)); tied != source.end()) {
        outputs[tied - source.begin()].second = save(value(input));
      } else if (input->HasSideEffects(context_.ast)) {
        discard(input);
      }
    }
    for (const auto& [target, given] : outputs) {
      if (given != nullptr) write(target, given);
    }
    return nullptr;
  });
}

/// `#pragma unroll` and `#pragma GCC unroll` reach the driver.
void FunctionLowering::attributed(const clang::AttributedStmt* node) {
  const std::size_t start = block_->size();
  statement(node->getSubStmt());
  const auto lowered =
      std::find_if(block_->rbegin(), block_->rend() - static_cast<std::ptrdiff_t>(start),
                   [](const ir::Stmt& each) { return each.is(Kind::loop); });
  for (const clang::Attr* attribute : node->getAttrs()) {
    const auto* hint = dyn_cast<clang::LoopHintAttr>(attribute);
    if (hint == nullptr || lowered == block_->rend() - static_cast<std::ptrdiff_t>(start)) continue;
    if (hint->getOption() == clang::LoopHintAttr::UnrollCount) {
      const llvm::APSInt count = hint->getValue()->EvaluateKnownConstInt(context_.ast);
      lowered->text = context_.module.keep("unroll " + llvm::toString(count, 10));
    } else if (hint->getOption() == clang::LoopHintAttr::Unroll) {
      lowered->text = hint->getState() == clang::LoopHintAttr::Disable ? "unroll 1" : "unroll";
    }
  }
}

/// What cannot be reached need not be legal on a device.
void FunctionLowering::compound(const clang::CompoundStmt* node) {
  program_.endings.of(node);
  for (const auto* child = node->body_begin(); child != node->body_end(); ++child) {
    if (child != node->body_begin() && ir::leaves(*block_) &&
        std::none_of(child, node->body_end(), has_label))
      return;
    refusable(*child);
  }
  const OpenMpDirectives& directives = context_.options.openmp;
  if (const auto last = directives.find(node->getRBracLoc()); last != directives.end())
    openmp(last->second, nullptr);
}

/// In a library, a refusal waits until the passes have had a chance to remove the code.
void FunctionLowering::refusable(const clang::Stmt* node) {
  const auto lower = [&] { statement(node); };
  if (!function_.location.in_library || !loops_at_switch_.empty()) return lower();
  std::optional<ir::Diagnostic> refusal = attempt(lower);
  if (!refusal) return;
  if (is_of_boost_math(function_.display_name)) {
    refusal->advice = refusal->name == std::string_view("long-double")
                          ? "use 'double', and no policy with promote_double<true>"
                          : "call this function of Boost.Math on the host, and capture its results";
  }
  if (!refusal->location.in_library || refusal->name == std::string_view("limit") ||
      contains(declaration_->getBody(), llvm::IsaPred<clang::LabelStmt>)) {
    throw ir::UserError(*refusal);
  }
  emit({.kind = Kind::fail, .refusal = context_.module.add(*refusal)});
}

ir::Block FunctionLowering::body_of(const clang::Stmt* node) {
  return nested([&] { scoped(node, [&] { refusable(node); }); });
}

/// `variable` is what the condition declares, if anything.
FunctionLowering::Value FunctionLowering::condition(Node node, const clang::VarDecl* variable) {
  const auto test = [&] { return full_expression([&] { return value(node); }); };
  if (!llvm::isa_and_nonnull<clang::DecompositionDecl>(variable)) {
    if (variable != nullptr) declaration(variable);
    return test();
  }
  // The whole is tested before `get` takes it apart.
  local_variable(variable);
  Value holds = save(test());
  bind_parts(variable);
  return holds;
}

void FunctionLowering::if_statement(const clang::IfStmt* node) {
  statement(node->getInit());
  Value test = node->isConsteval() ? build_.boolean(node->isNegatedConsteval())
                                   : condition(node->getCond(), node->getConditionVariable());
  if (test->is_literal()) {
    const clang::Stmt* taken = test->bits != 0 ? node->getThen() : node->getElse();
    if (node->isConstexpr() || !has_label(test->bits != 0 ? node->getElse() : node->getThen())) {
      return scoped(taken, [&] { statement(taken); });
    }
  }
  ir::Block body = body_of(node->getThen());
  emit(ir::if_then(test, std::move(body), body_of(node->getElse()), {}));
}

void FunctionLowering::loop(const clang::Stmt* node, const clang::VarDecl* variable, Node test,
                            Node step, const std::function<void()>& body) {
  const bool tests_last = isa<clang::DoStmt>(node);
  const std::size_t depth = cleanups_.size();
  const llvm::SaveAndRestore current(scope_, node);
  ir::Stmt lowered{.kind = Kind::loop};
  lowered.head = nested([&] {
    if (test == nullptr || tests_last) return;
    Value holds = condition(test, variable);
    if (cleanups_.size() == depth) return emit(Kind::loop_condition, holds);
    ir::Block exit = nested([&] {
      unwind(cleanups_, depth);
      emit(Kind::break_);
    });
    emit(ir::if_then(build_.unary(ir::Op::logical_not, holds), std::move(exit), {}, {}));
  });
  // The condition's variable lives until after the step.
  const std::size_t body_depth = cleanups_.size();
  break_depths_.push_back(depth);
  continue_depths_.push_back(body_depth);
  open_loops_.push_back(node);
  lowered.body = nested([&] {
    body();
    if (!ir::leaves(*block_)) unwind(cleanups_, body_depth);
  });
  cleanups_.resize(body_depth);
  break_depths_.pop_back();
  continue_depths_.pop_back();
  open_loops_.pop_back();
  lowered.other = nested([&] {
    statement(step);
    unwind(cleanups_, depth);
    if (tests_last) emit(Kind::loop_condition, condition(test));
  });
  cleanups_.resize(depth);
  enter_loop(node, lowered);
  emit(std::move(lowered));
}

void FunctionLowering::for_statement(const clang::ForStmt* node) {
  statement(node->getInit());
  if (const auto* start = dyn_cast_or_null<clang::DeclStmt>(node->getInit())) {
    for (const clang::Decl* declared : start->decls()) {
      Value counter = places_.lookup(dyn_cast<clang::VarDecl>(declared));
      if (counter != nullptr && counter->variable != nullptr) counter->variable->loop_scoped = true;
    }
  }
  here_ = node->getBeginLoc();
  loop(node, node->getConditionVariable(), node->getCond(), node->getInc(),
       [&] { statement(node->getBody()); });
}

void FunctionLowering::range_for(const clang::CXXForRangeStmt* node) {
  statement(node->getInit());
  const std::string element = node->getLoopVariable()->getNameAsString();
  const std::string prefix = element.empty() ? "" : element + "_";
  const std::size_t start = block_->size();
  statement(node->getRangeStmt());
  for (const ir::Stmt& each : llvm::drop_begin(*block_, start)) {
    if (each.variable != nullptr && each.variable->type->is_array())
      each.variable->name = prefix + "values";
  }
  statement(node->getBeginStmt());
  statement(node->getEndStmt());
  Value iterator = places_.lookup(cast<clang::VarDecl>(node->getBeginStmt()->getSingleDecl()));
  if (iterator != nullptr && iterator->variable != nullptr) {
    iterator->variable->name = prefix + "it";
    iterator->variable->loop_scoped = true;
  }
  loop(node, nullptr, node->getCond(), node->getInc(), [&] {
    statement(node->getLoopVarStmt());
    statement(node->getBody());
  });
}

void FunctionLowering::switch_statement(const clang::SwitchStmt* node) {
  statement(node->getInit());
  Value chosen = condition(node->getCond(), node->getConditionVariable());
  if (chosen->type->is_record()) context_.unsupported(here_, "a switch on a 128-bit integer");
  if (chosen->type->size < 4) chosen = build_.cast(build_.types.i32(), chosen);
  break_depths_.push_back(cleanups_.size());
  loops_at_switch_.push_back(open_loops_.size());
  ir::Block body = body_of(node->getBody());
  break_depths_.pop_back();
  loops_at_switch_.pop_back();
  emit({.kind = Kind::switch_, .value = chosen, .body = std::move(body)});
}

void FunctionLowering::case_label(const clang::SwitchCase* node) {
  if (loops_at_switch_.back() == open_loops_.size()) {
    emit_case(node);
  } else {
    emit(Kind::label, nullptr, entry_label(node, open_loops_.size()));
  }
  statement(node->getSubStmt());
}

void FunctionLowering::emit_case(const clang::SwitchCase* node) {
  if (const auto* label = dyn_cast<clang::CaseStmt>(node)) {
    Value first = value(label->getLHS());
    Value last = label->caseStmtIsGNURange() ? value(label->getRHS()) : first;
    if (last->bits - first->bits > 1024)
      context_.unsupported(here_, "a case range of over 1024 values");
    emit(Kind::case_, first);
    for (std::uint64_t next = first->bits; next != last->bits;) {
      emit(Kind::case_, build_.literal(first->type, ++next));
    }
  } else {
    emit(Kind::case_);
  }
}

void FunctionLowering::return_statement(const clang::ReturnStmt* node) {
  const clang::VarDecl* named_result = returned_variable(node);
  const bool is_in_place = result_ != nullptr && named_result != nullptr &&
                           named_result->isNRVOVariable() &&
                           places_.lookup(named_result) == result_;
  Value returned = full_expression([&]() -> Value {
    Node operand = node->getRetValue();
    if (operand == nullptr || is_in_place) return nullptr;
    if (result_ != nullptr) {
      initialize(result_, operand);
    } else if (function_.result->is_void()) {
      discard(operand);
    } else {
      return declaration_->getReturnType()->isReferenceType() ? address(operand) : value(operand);
    }
    return nullptr;
  });
  std::vector<Cleanup> leaving = cleanups_;
  if (is_in_place)
    std::erase_if(leaving, [&](const Cleanup& cleanup) { return cleanup.object == result_; });
  if (returned != nullptr && !leaving.empty()) returned = save(returned, "result");
  unwind(leaving, 0);
  emit(Kind::return_, returned);
}

void FunctionLowering::goto_statement(const clang::GotoStmt* node) {
  std::vector<const clang::Stmt*> around_label;
  std::vector<const clang::Stmt*> loops;
  if (!parents_) parents_.emplace(declaration_->getBody());
  for (const clang::Stmt* ancestor = node->getLabel()->getStmt(); ancestor != nullptr;
       ancestor = parents_->getParent(ancestor)) {
    around_label.push_back(ancestor);
    if (isa<clang::Expr>(ancestor)) context_.unsupported(here_, "a label inside an expression");
    if (is_loop(ancestor)) loops.push_back(ancestor);
  }
  std::size_t depth = cleanups_.size();
  if (const auto earlier = label_depths_.find(node->getLabel()); earlier != label_depths_.end()) {
    depth = earlier->second;
  }
  while (depth > 0 && !llvm::is_contained(around_label, cleanups_[depth - 1].scope)) --depth;
  unwind(cleanups_, depth);
  const std::size_t shared = llvm::count_if(
      loops, [&](const clang::Stmt* each) { return llvm::is_contained(open_loops_, each); });
  emit(Kind::goto_, nullptr,
       shared < loops.size() ? entry_label(node->getLabel()->getStmt(), shared)
                             : context_.module.keep(node->getLabel()->getNameAsString()));
}

/// A throw ends the work-item, so only handlers that tidy up and throw again can be left out.
void FunctionLowering::try_statement(const clang::CXXTryStmt* node) {
  for (unsigned i = 0; i < node->getNumHandlers(); ++i) {
    const bool throws_again = contains(
        node->getHandler(i), [](const auto* inner) { return isa<clang::CXXThrowExpr>(inner); });
    // Boost.Math's handlers are for arguments beyond any `int`, which may as well fail.
    const bool is_needless = throws_again || is_of_boost_math(function_.display_name);
    if (!is_needless || !context_.locate(here_).in_library) {
      context_.refuse(here_, "exceptions", "a kernel cannot catch exceptions",
                      "test for the condition; a throw reaches the host as a clk::error");
    }
  }
  statement(node->getTryBlock());
}

FunctionLowering::Value FunctionLowering::statement_expression(const clang::StmtExpr* node) {
  const clang::CompoundStmt* body = node->getSubStmt();
  const bool jumps = contains(body, [](const auto* inner) {
    return isa<clang::ReturnStmt, clang::GotoStmt, clang::BreakStmt, clang::ContinueStmt>(inner);
  });
  if ((jumps && !temporaries_.empty()) || types_.is_indirect(node->getType())) {
    context_.unsupported(node->getBeginLoc(), "this statement expression");
  }
  Value result = nullptr;
  scoped(body, [&] {
    for (const clang::Stmt* child : body->body()) {
      if (child == body->body_back() && !node->getType()->isVoidType() && isa<clang::Expr>(child)) {
        result = save(condition(cast<clang::Expr>(child)));
      } else {
        statement(child);
      }
    }
  });
  return result;
}

}  // namespace clkc::frontend
