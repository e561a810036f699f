#include "frontend/launch_shapes.hpp"

#include <llvm/ADT/FoldingSet.h>

#include <set>

namespace clkc::frontend {
namespace {

using ir::HostValue;
using ir::Op;
using Variables = std::set<const clang::Decl*>;

constexpr int most_steps = 200;  // through the initialisers behind one launch

/// Finds the variables that are used in any way but being read.
void find_changed(const clang::Stmt* node, Variables& changed) {
  if (node == nullptr) return;
  if (const auto* lambda = dyn_cast<clang::LambdaExpr>(node)) {
    for (const auto& [capture, value] : llvm::zip(lambda->captures(), lambda->capture_inits())) {
      if (lambda->isInitCapture(&capture)) find_changed(value, changed);
    }
    return find_changed(lambda->getBody(), changed);
  }
  if (const auto* use = dyn_cast<clang::DeclRefExpr>(node)) changed.insert(use->getDecl());
  const auto* conversion = dyn_cast<clang::ImplicitCastExpr>(node);
  if (conversion != nullptr && isa<clang::DeclRefExpr>(conversion->getSubExpr()->IgnoreParens()) &&
      (conversion->isPRValue() || conversion->getType().isConstQualified())) {
    return;
  }
  for (const clang::Stmt* child : node->children()) find_changed(child, changed);
}

/// Without parentheses, copies, and conversions that keep every likely size.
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

class ShapeReader {
 public:
  ShapeReader(const clang::ASTContext& ast, const clang::FunctionDecl* function,
              const Variables& changed)
      : ast_(ast), function_(function), changed_(changed) {}

  ir::LaunchShape read(const clang::CallExpr* launch, bool is_named) {
    read_sizes(plain(launch->getArg(0)));
    const auto* lambda = is_named ? nullptr : dyn_cast<clang::LambdaExpr>(plain(launch->getArg(1)));
    shape_.is_direct = is_named || lambda != nullptr;
    for (unsigned i = 1; is_named && i < launch->getNumArgs(); ++i) give(i - 1, launch->getArg(i));
    if (lambda != nullptr) {
      for (const auto& [field, value] :
           llvm::zip(lambda->getLambdaClass()->fields(), lambda->capture_inits())) {
        if (value != nullptr) give(ast_.getFieldOffset(field) / ast_.getCharWidth(), value);
      }
    }
    shape_.unknowns = static_cast<int>(unknowns_.size());
    return std::move(shape_);
  }

 private:
  /// The variable that `node` names, if it keeps its first value.
  const clang::VarDecl* steady_variable(const clang::Expr* node) const {
    const auto* use = dyn_cast<clang::DeclRefExpr>(node);
    const auto* variable = use != nullptr ? dyn_cast<clang::VarDecl>(use->getDecl()) : nullptr;
    if (variable == nullptr || variable->getType()->isReferenceType() ||
        variable->getType().isVolatileQualified()) {
      return nullptr;
    }
    const bool is_local = variable->hasLocalStorage() && variable->getDeclContext() == function_;
    const bool is_steady =
        variable->getType().isConstQualified() || (is_local && !changed_.contains(variable));
    return is_steady ? variable : nullptr;
  }

  const clang::Expr* initializer(const clang::Expr* node) {
    const clang::VarDecl* variable = steady_variable(node);
    if (variable == nullptr || isa<clang::ParmVarDecl>(variable) || !variable->hasInit() ||
        ++steps_ > most_steps) {
      return nullptr;
    }
    const auto* list = dyn_cast<clang::InitListExpr>(variable->getInit());
    return list != nullptr && list->getNumInits() == 1 ? list->getInit(0) : variable->getInit();
  }

  /// The same text gives the same unknown. A range stands for its size.
  HostValue unknown(const clang::Expr* node, bool is_fresh = false) {
    llvm::FoldingSetNodeID text;
    node->Profile(text, ast_, true);
    if (is_fresh) text.AddInteger(unknowns_.size());
    const auto known = llvm::find(unknowns_, text);
    const std::int64_t number = known - unknowns_.begin();
    if (known == unknowns_.end()) unknowns_.push_back(text);
    return {Op::variable, number};
  }

  /// `is_earlier`: it was computed before the launch, so only what cannot change since is of use.
  std::optional<HostValue> value_of(const clang::Expr* written, bool is_earlier) {
    clang::Expr::EvalResult result;
    if (written->getType()->isIntegerType() && written->EvaluateAsInt(result, ast_) &&
        result.Val.getInt().isRepresentableByInt64()) {
      return HostValue{Op::literal, result.Val.getInt().getExtValue()};
    }
    const clang::Expr* node = plain(written);
    if (node != written) return value_of(node, is_earlier);
    if (!node->getType()->isIntegerType()) return std::nullopt;
    if (const clang::Expr* first = initializer(node)) {
      if (std::optional<HostValue> value = value_of(first, true)) return value;
    }
    if (std::optional<HostValue> value = arithmetic(node, is_earlier)) return value;
    if (const auto* call = dyn_cast<clang::CXXMemberCallExpr>(node);
        call != nullptr && call->getMethodDecl() != nullptr &&
        call->getMethodDecl()->getNameAsString() == "size") {
      node = plain(call->getImplicitObjectArgument());
    }
    if (is_earlier && steady_variable(node) == nullptr) return std::nullopt;
    return unknown(node);
  }

  std::optional<HostValue> arithmetic(const clang::Expr* node, bool is_earlier) {
    const auto* call = dyn_cast<clang::CallExpr>(node);
    const bool rounds_up = call != nullptr && call->getDirectCallee() != nullptr &&
                           plain_name(call->getDirectCallee()) == "clk::round_up";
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

  void give(std::int64_t key, const clang::Expr* node) {
    if (plain(node)->getType()->isRecordType()) {
      shape_.given[key] = unknown(plain(node));
    } else if (std::optional<HostValue> value = value_of(node, false)) {
      shape_.given[key] = std::move(*value);
    }
  }

  std::vector<HostValue> list_of(const clang::Expr* node, bool is_earlier) {
    std::vector<const clang::Expr*> sizes = {node};
    if (const auto* list = dyn_cast<clang::InitListExpr>(plain(node))) {
      sizes.assign(list->inits().begin(), list->inits().end());
    } else if (!plain(node)->getType()->isIntegralOrEnumerationType()) {
      return {};
    }
    std::vector<HostValue> values;
    for (const clang::Expr* size : sizes) {
      const std::optional<HostValue> value = value_of(size, is_earlier);
      values.push_back(value ? *value : unknown(size, true));
    }
    return values;
  }

  void read_sizes(const clang::Expr* node) {
    const clang::Expr* first = node->getType()->isRecordType() ? initializer(node) : nullptr;
    const bool is_earlier = first != nullptr;
    if (is_earlier) node = plain(first);
    const auto* groups = dyn_cast<clang::CXXConstructExpr>(node);
    if (groups == nullptr || groups->getNumArgs() != 2) {
      shape_.extent = list_of(node, is_earlier);
      return;
    }
    shape_.extent = list_of(groups->getArg(0), is_earlier);
    shape_.group_size = list_of(groups->getArg(1), is_earlier);
    if (shape_.extent.size() != shape_.group_size.size()) shape_.extent = shape_.group_size = {};
  }

  const clang::ASTContext& ast_;
  const clang::FunctionDecl* function_;
  const Variables& changed_;
  ir::LaunchShape shape_;
  std::vector<llvm::FoldingSetNodeID> unknowns_;
  int steps_ = 0;
};

/// The class or the function that the call launches, if it is a launch.
const clang::Decl* launched_by(const clang::CallExpr* call) {
  const clang::FunctionDecl* callee = call->getDirectCallee();
  if (callee == nullptr || callee->getIdentifier() == nullptr || call->getNumArgs() == 0 ||
      callee->getTemplateSpecializationArgs() == nullptr) {
    return nullptr;
  }
  const clang::TemplateArgument& first = callee->getTemplateSpecializationArgs()->get(0);
  const clang::Decl* kernel = nullptr;
  if (callee->getName() == "launch" && first.getKind() == clang::TemplateArgument::Declaration)
    kernel = first.getAsDecl();
  if (callee->getName() == "parallel_for" && call->getNumArgs() > 1)
    kernel = call->getArg(1)->getType()->getAsCXXRecordDecl();
  return kernel != nullptr && plain_name(callee).starts_with("clk::") ? kernel : nullptr;
}

void find_launches(const clang::Stmt* node, std::vector<const clang::CallExpr*>& launches) {
  if (node == nullptr || isa<clang::LambdaExpr>(node)) return;
  for (const clang::Stmt* child : node->children()) find_launches(child, launches);
  const auto* call = dyn_cast<clang::CallExpr>(node);
  if (call != nullptr && launched_by(call) != nullptr) launches.push_back(call);
}

}  // namespace

LaunchShapes find_launch_shapes(const Context& context,
                                const std::vector<const clang::FunctionDecl*>& functions) {
  LaunchShapes shapes;
  for (const clang::FunctionDecl* function : functions) {
    std::vector<const clang::CallExpr*> launches;
    find_launches(function->getBody(), launches);
    if (launches.empty()) continue;
    Variables changed;
    find_changed(function->getBody(), changed);
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(function)) {
      for (const auto* member : constructor->inits()) find_changed(member->getInit(), changed);
    }
    for (const clang::CallExpr* launch : launches) {
      const clang::Decl* kernel = launched_by(launch);
      ir::LaunchShape shape = ShapeReader(context.ast, function, changed)
                                  .read(launch, isa<clang::FunctionDecl>(kernel));
      std::vector<ir::LaunchShape>& known = shapes[kernel->getCanonicalDecl()];
      if (!llvm::is_contained(known, shape)) known.push_back(std::move(shape));
    }
  }
  return shapes;
}

}  // namespace clkc::frontend
