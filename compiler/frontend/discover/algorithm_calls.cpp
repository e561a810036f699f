#include "frontend/discover/algorithm_calls.hpp"

#include <llvm/ADT/SetVector.h>

#include <set>

#include "frontend/discover/user_functions.hpp"

namespace clkc::frontend {
namespace {

bool is_defined_by_clk(const Context& context, const clang::FunctionDecl* function) {
  if (function == nullptr || function->getBody() == nullptr) return false;
  const clang::SourceLocation body = function->getBody()->getBeginLoc();
  return context.locate(body).in_library &&
         context.ast.getSourceManager().getFilename(body).contains("clk/");
}

/// Follows clk's own code from a function, as far as the instances of one template.
class OwnCodeWalk {
 public:
  OwnCodeWalk(const Context& context, const clang::FunctionDecl* start, llvm::StringRef goal)
      : context_(context),
        goal_(context.find(goal)),
        marker_(context.find("clk::detail::stdpar::stays_on_host")) {
    visit(start->getBody());
  }

  std::vector<const clang::FunctionDecl*> instances;
  std::optional<std::string> reason_to_stay;

 private:
  void visit(const clang::Stmt* node) {
    if (node == nullptr) return;
    if (const auto* call = dyn_cast<clang::CallExpr>(node);
        call != nullptr && call->getDirectCallee() == marker_) {
      reason_to_stay = cast<clang::StringLiteral>(call->getArg(0)->IgnoreImpCasts())->getString();
    }
    if (const auto* use = dyn_cast<clang::DeclRefExpr>(node)) enter(use->getDecl());
    if (const auto* use = dyn_cast<clang::MemberExpr>(node)) enter(use->getMemberDecl());
    for (const clang::Stmt* child : node->children()) visit(child);
  }

  void enter(const clang::ValueDecl* named) {
    const auto* function = dyn_cast<clang::FunctionDecl>(named);
    if (!is_defined_by_clk(context_, function) || !seen_.insert(function).second) return;
    if (function->getPrimaryTemplate() == goal_) {
      instances.push_back(function);
    } else {
      visit(function->getBody());
    }
  }

  const Context& context_;
  const clang::NamedDecl* goal_;
  const clang::NamedDecl* marker_;
  std::set<const clang::FunctionDecl*> seen_;
};

/// The program's own queries may launch any other kernel too.
bool has_algorithm_type(const clang::FunctionDecl* kernel) {
  const clang::QualType object = kernel->getTemplateSpecializationArgs()->get(0).getAsType();
  return object.getAsString().find("clk::detail::stdpar::") != std::string::npos;
}

/// Whether the argument is `function` or `&function`, perhaps in a cast that picks an overload,
/// written out in the main file.
bool names_function(const clang::SourceManager& sources, const clang::Expr* argument) {
  const clang::Expr* node = argument->IgnoreParenImpCasts();
  if (const auto* choice = dyn_cast<clang::ExplicitCastExpr>(node);
      choice != nullptr && choice->getCastKind() == clang::CK_NoOp)
    node = choice->getSubExpr()->IgnoreParenImpCasts();
  if (const auto* address = dyn_cast<clang::UnaryOperator>(node);
      address != nullptr && address->getOpcode() == clang::UO_AddrOf)
    node = address->getSubExpr()->IgnoreParens();
  const auto* name = dyn_cast<clang::DeclRefExpr>(node);
  return name != nullptr && isa<clang::FunctionDecl>(name->getDecl()) &&
         argument->getType()->isFunctionPointerType() &&
         sources.isWrittenInMainFile(argument->getBeginLoc()) &&
         sources.isWrittenInMainFile(argument->getEndLoc());
}

}  // namespace

AlgorithmCalls::AlgorithmCalls(const Context& context) {
  constexpr llvm::StringLiteral offload_name = "clk::detail::stdpar::offload";
  const auto* offloads = dyn_cast_or_null<clang::FunctionTemplateDecl>(context.find(offload_name));
  if (offloads == nullptr) return;
  for (const clang::FunctionDecl* function : user_functions(context)) {
    for (const clang::CallExpr* call : calls_in(function->getBody())) {
      const clang::FunctionDecl* callee = call->getDirectCallee();
      if (!is_defined_by_clk(context, callee) || !callee->isInStdNamespace()) continue;
      const ir::InlinedCall site{plain_name(callee), context.locate(call->getBeginLoc())};
      const OwnCodeWalk walk(context, callee, offload_name);
      for (const clang::FunctionDecl* each : walk.instances) {
        offloads_[each].calls.push_back(site);
        const clang::QualType probe = each->getTemplateSpecializationArgs()->get(0).getAsType();
        by_probe_[probe.getCanonicalType().getTypePtr()].emplace(call->getBeginLoc(), call);
      }
      for (const auto& [parameter, argument] : llvm::zip(callee->parameters(), call->arguments())) {
        // A reference is a value to store or to look for.
        if (!walk.instances.empty() && !parameter->getType()->isReferenceType() &&
            names_function(context.ast.getSourceManager(), argument))
          named_functions_.emplace(argument->getBeginLoc(), argument->getEndLoc());
      }
      if (walk.reason_to_stay) unsuited_.push_back({site, {"", *walk.reason_to_stay, "", {}}});
    }
  }
  for (const clang::FunctionDecl* offload : offloads->specializations()) {
    if (offload->hasBody() && offloads_[offload].calls.empty())
      offloads_[offload].calls.emplace_back();
  }
  for (const auto& [instance, offload] : offloads_) {
    for (const auto* kernel : OwnCodeWalk(context, instance, "clk::detail::call_kernel").instances)
      kernels_.try_emplace(kernel, offload.calls.front())
          .first->second.offloads.push_back(instance);
  }
}

std::string AlgorithmCalls::with_function_objects(const clang::ASTContext& ast) const {
  if (named_functions_.empty()) return "";
  const clang::SourceManager& sources = ast.getSourceManager();
  std::string text = sources.getBufferData(sources.getMainFileID()).str();
  for (const auto& [first, last] : llvm::reverse(named_functions_)) {
    const auto end = clang::Lexer::getLocForEndOfToken(last, 0, sources, ast.getLangOpts());
    text.insert(sources.getFileOffset(end), ")>");
    text.insert(sources.getFileOffset(first), "::clk::fn<(");
  }
  return text;
}

std::vector<const clang::CallExpr*> AlgorithmCalls::calls_that_share() const {
  std::map<clang::SourceLocation, const clang::CallExpr*> sharing;
  for (const auto& calls : llvm::make_second_range(by_probe_)) {
    if (calls.size() > 1) sharing.insert(calls.begin(), calls.end());
  }
  const auto all = llvm::make_second_range(sharing);
  return {all.begin(), all.end()};
}

const ir::InlinedCall* AlgorithmCalls::caller_of(const clang::FunctionDecl* kernel) const {
  const auto found = kernels_.find(kernel);
  return found != kernels_.end() ? &found->second.caller : nullptr;
}

bool AlgorithmCalls::is_left_out(const clang::FunctionDecl* kernel) const {
  const auto found = kernels_.find(kernel);
  if (found == kernels_.end()) return false;
  const auto is_on_host = [&](auto* each) {
    return offloads_.find(each)->second.refusal.has_value();
  };
  return found->second.is_refused ||
         (llvm::all_of(found->second.offloads, is_on_host) && has_algorithm_type(kernel));
}

bool AlgorithmCalls::send_to_host(const ir::Diagnostic& error) {
  if (error.name == llvm::StringRef("data-race")) return false;
  for (Launched& kernel : llvm::make_second_range(kernels_)) {
    if (&kernel.caller != error.kernel.inlined_at) continue;
    kernel.is_refused = true;
    for (const clang::FunctionDecl* offload : kernel.offloads) {
      if (!offloads_[offload].refusal) offloads_[offload].refusal = error;
    }
    return true;
  }
  return false;
}

std::vector<AlgorithmCalls::HostCall> AlgorithmCalls::host_calls() const {
  std::vector<HostCall> all = unsuited_;
  for (const Offload& offload : llvm::make_second_range(offloads_)) {
    if (!offload.refusal) continue;
    for (const ir::InlinedCall& call : offload.calls) all.push_back({call, *offload.refusal});
  }
  // A call in a template may have another cause in each instance.
  const auto place = [](const HostCall& each) {
    const std::uint32_t cause = each.reason.location.token;
    return std::pair(each.call.location.token != 0 ? each.call.location.token : cause, cause);
  };
  std::ranges::stable_sort(all, {}, place);
  all.erase(std::ranges::unique(all, {}, place).begin(), all.end());
  return all;
}

}  // namespace clkc::frontend
