#include "frontend/discover/host_values.hpp"

#include <map>

namespace clkc::frontend {

using ir::HostValue;
using ir::Op;

namespace {

constexpr int most_steps = 200;  // through the initialisers behind one launch

/// A comparison with anything less asks only whether there is work to do.
constexpr std::int64_t least_cap = 3;

bool is_one_of(const clang::NamedDecl* declaration, std::initializer_list<llvm::StringRef> names) {
  return declaration != nullptr && llvm::is_contained(names, plain_name(declaration));
}

/// Whether the call leaves the variables that it names as they are, but for a range's elements.
bool only_reads_arguments(const clang::CallExpr* call) {
  return is_one_of(call->getDirectCallee(), {"clk::launch", "clk::queue::launch", "clk::on_device",
                                             "std::vector::operator[]", "std::vector::begin",
                                             "std::vector::end", "std::vector::data"});
}

std::optional<Op> operation_of(const clang::Expr* node) {
  static const std::map<clang::BinaryOperatorKind, Op> operations = {
      {clang::BO_Add, Op::add},        {clang::BO_Sub, Op::subtract},
      {clang::BO_Mul, Op::multiply},   {clang::BO_Div, Op::divide},
      {clang::BO_Rem, Op::remainder},  {clang::BO_Shl, Op::shift_left},
      {clang::BO_Shr, Op::shift_right}};
  const auto* binary = dyn_cast<clang::BinaryOperator>(node);
  if (binary == nullptr || !operations.contains(binary->getOpcode())) return std::nullopt;
  return operations.at(binary->getOpcode());
}

/// The operands of `std::min(n, 8)`, `n & 7` and the like, which may limit its value.
std::vector<const clang::Expr*> limits_of(const clang::Expr* node) {
  if (const auto* call = dyn_cast<clang::CallExpr>(node);
      call != nullptr && is_one_of(call->getDirectCallee(), {"std::min", "std::clamp"})) {
    return {call->arg_begin(), call->arg_end()};
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(node))
    return {choice->getTrueExpr(), choice->getFalseExpr()};
  const auto* mask = dyn_cast<clang::BinaryOperator>(node);
  if (mask != nullptr && mask->getOpcode() == clang::BO_And)
    return {mask->getLHS(), mask->getRHS()};
  return {};
}

const clang::VarDecl* variable_of(const clang::Expr* node) {
  const auto* use = dyn_cast<clang::DeclRefExpr>(node);
  return use != nullptr ? dyn_cast<clang::VarDecl>(use->getDecl()) : nullptr;
}

}  // namespace

const clang::Expr* plain(const clang::Expr* node) {
  while (true) {
    const clang::Expr* inner = node->IgnoreImplicit()->IgnoreParenImpCasts();
    const auto* construction = dyn_cast<clang::CXXConstructExpr>(inner);
    const auto* written = dyn_cast<clang::ExplicitCastExpr>(inner);
    if (construction != nullptr && construction->getNumArgs() == 1 &&
        (construction->getConstructor()->isCopyOrMoveConstructor() ||
         plain_name(construction->getConstructor()->getParent()) == "clk::detail::dim")) {
      inner = construction->getArg(0);
    } else if (written != nullptr && (written->getCastKind() == clang::CK_NoOp ||
                                      written->getCastKind() == clang::CK_ConstructorConversion)) {
      inner = written->getSubExpr();
    }
    if (inner == node) return node;
    node = inner;
  }
}

bool is_range(clang::QualType type) {
  return is_one_of(type->getAsCXXRecordDecl(),
                   {"clk::buffer", "clk::local_buffer", "std::vector", "std::span",
                    "std::basic_string", "std::basic_string_view"});
}

VariableUses::VariableUses(const clang::FunctionDecl* function) : function(function) {
  find(function->getBody());
  if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) {
    for (const auto* member : constructor->inits()) find(member->getInit());
  }
}

void VariableUses::find(const clang::Stmt* node) {
  if (node == nullptr) return;
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
    for (const auto& [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
      if (lambda->isInitCapture(&capture)) find(value);
    }
    return find(lambda->getBody());
  }
  const auto* use = dyn_cast<clang::DeclRefExpr>(node);
  if (use != nullptr && !use->getType().isConstQualified()) changed.insert(use->getDecl());
  const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(node);
  if (conversion != nullptr && isa<clang::DeclRefExpr>(conversion->getSubExpr()->IgnoreParens()) &&
      (conversion->isPRValue() || conversion->getType().isConstQualified())) {
    return;
  }
  const auto* binary = dyn_cast<clang::BinaryOperator>(node);
  if (binary != nullptr && binary->isRelationalOp()) comparisons.push_back(binary);
  const auto* call = dyn_cast<clang::CallExpr>(node);
  const bool only_reads = call != nullptr && only_reads_arguments(call);
  for (const clang::Stmt* child : node->children()) {
    const auto* method = only_reads ? dyn_cast<clang::MemberExpr>(child) : nullptr;
    if (method != nullptr && isa<clang::CXXMethodDecl>(method->getMemberDecl()))
      child = method->getBase();
    if (!only_reads || !isa<clang::DeclRefExpr>(child)) find(child);
  }
}

const clang::VarDecl* HostValues::steady_variable(const clang::Expr* node) const {
  const clang::VarDecl* variable = variable_of(node);
  if (variable == nullptr || variable->getType()->isReferenceType() ||
      variable->getType().isVolatileQualified()) {
    return nullptr;
  }
  const bool is_local = variable->hasLocalStorage() && variable->getDeclContext() == uses_.function;
  const bool is_steady =
      variable->getType().isConstQualified() || (is_local && !uses_.changed.contains(variable));
  return is_steady ? variable : nullptr;
}

const clang::Expr* HostValues::initializer(const clang::Expr* node) {
  const clang::VarDecl* variable = steady_variable(node);
  if (variable == nullptr || isa<clang::ParmVarDecl>(variable) || !variable->hasInit() ||
      ++steps_ > most_steps) {
    return nullptr;
  }
  const auto* list = dyn_cast<clang::InitListExpr>(variable->getInit());
  return list != nullptr && list->getNumInits() == 1 ? list->getInit(0) : variable->getInit();
}

std::optional<std::int64_t> HostValues::constant(const clang::Expr* node) const {
  clang::Expr::EvalResult result;
  if (node->isValueDependent() || !node->getType()->isIntegerType() ||
      !node->EvaluateAsInt(result, ast_) || !result.Val.getInt().isRepresentableByInt64()) {
    return std::nullopt;
  }
  return result.Val.getInt().getExtValue();
}

/// The same text gives the same unknown. A range stands for its size.
HostValue HostValues::unknown(const clang::Expr* node, bool is_fresh) {
  llvm::FoldingSetNodeID text;
  node->Profile(text, ast_, true);
  if (is_fresh) text.AddInteger(unknowns_.size());
  const auto known = llvm::find(unknowns_, text);
  const std::int64_t number = known - unknowns_.begin();
  if (known != unknowns_.end()) return {Op::variable, number};
  unknowns_.push_back(text);
  const clang::VarDecl* variable = variable_of(plain(node));
  if (variable != nullptr && !isa<clang::ParmVarDecl>(variable) && variable->hasInit())
    node = variable->getInit();
  for (const clang::Expr* limit : limits_of(plain(node))) {
    if (const auto value = constant(plain(limit))) caps_.push_back({number, *value});
  }
  return {Op::variable, number};
}

HostValue HostValues::value_or_unknown(const clang::Expr* node, bool is_earlier) {
  const std::optional<HostValue> value = value_of(node, is_earlier);
  return value ? *value : unknown(node, true);
}

std::optional<HostValue> HostValues::value_of(const clang::Expr* written, bool is_earlier) {
  if (const auto value = constant(written)) return HostValue{Op::literal, *value};
  const clang::Expr* node = plain(written);
  if (node != written) return value_of(node, is_earlier);
  if (!node->getType()->isIntegerType() && !is_range(node->getType())) return std::nullopt;
  if (const clang::Expr* first = initializer(node)) {
    if (std::optional<HostValue> value = value_of(first, true)) return value;
  }
  if (std::optional<HostValue> value = arithmetic(node, is_earlier)) return value;
  if (std::optional<HostValue> value = constructed_size(node, is_earlier)) return value;
  if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(node);
      call != nullptr && call->getMethodDecl() != nullptr &&
      call->getMethodDecl()->getNameAsString() == "size") {
    node = plain(call->getImplicitObjectArgument());
    if (is_range(node->getType())) return value_of(node, is_earlier);
  }
  if (is_earlier && steady_variable(node) == nullptr) return std::nullopt;
  return unknown(node);
}

std::optional<HostValue> HostValues::arithmetic(const clang::Expr* node, bool is_earlier) {
  const auto* call = dyn_cast<clang::CallExpr>(node);
  const bool rounds_up = call != nullptr && is_one_of(call->getDirectCallee(), {"clk::round_up"});
  const std::optional<Op> op = operation_of(node);
  if (!op && !rounds_up) return std::nullopt;
  const auto* binary = dyn_cast<clang::BinaryOperator>(node);
  const auto left = value_of(op ? binary->getLHS() : call->getArg(0), is_earlier);
  const auto right = value_of(op ? binary->getRHS() : call->getArg(1), is_earlier);
  if (!left || !right) return std::nullopt;
  if (op) return HostValue{*op, 0, {*left, *right}};
  const HostValue padded{Op::add, 0, {*left, {Op::subtract, 0, {*right, {Op::literal, 1}}}}};
  return HostValue{Op::multiply, 0, {{Op::divide, 0, {padded, *right}}, *right}};
}

/// Of a buffer or a vector that is made from a count, a list or another range.
std::optional<HostValue> HostValues::constructed_size(const clang::Expr* node, bool is_earlier) {
  const auto* construction = dyn_cast<clang::CXXConstructExpr>(node);
  if (construction == nullptr || construction->getNumArgs() == 0 ||
      !is_one_of(node->getType()->getAsCXXRecordDecl(),
                 {"clk::buffer", "clk::local_buffer", "std::vector"})) {
    return std::nullopt;
  }
  const clang::Expr* first = plain(construction->getArg(0));
  const auto* list = dyn_cast<clang::CXXStdInitializerListExpr>(first);
  if (list == nullptr) return value_of(first, is_earlier);
  const auto* array = ast_.getAsConstantArrayType(list->getSubExpr()->getType());
  if (array == nullptr) return std::nullopt;
  return HostValue{Op::literal, array->getSize().getSExtValue()};
}

void HostValues::describe_unknowns(ir::LaunchShape& shape) {
  shape.unknowns = static_cast<int>(unknowns_.size());
  shape.caps = caps_;
  for (const clang::BinaryOperator* comparison : uses_.comparisons) {
    const std::optional<std::int64_t> right = constant(comparison->getRHS());
    const std::optional<std::int64_t> limit = right ? right : constant(comparison->getLHS());
    if (!limit || *limit < least_cap || comparison->isValueDependent()) continue;
    steps_ = 0;
    const auto value = value_of(right ? comparison->getLHS() : comparison->getRHS(), false);
    if (value && value->op == Op::variable && value->number < shape.unknowns)
      shape.caps.push_back({value->number, *limit});
  }
}

}  // namespace clkc::frontend
