#include "stubs/endings.hpp"

#include "frontend/discover/user_functions.hpp"
#include "opencl/print/text.hpp"

namespace clkc::stubs {
namespace {

/// By their token, so the instances of a template count once.
using Calls = std::map<std::uint32_t, const clang::CallExpr*>;

void find_noreturn_calls(const clang::Stmt* node, Calls& found) {
  if (node == nullptr) return;
  const auto* call = dyn_cast<clang::CallExpr>(node);
  const clang::FunctionDecl* callee = call != nullptr ? call->getDirectCallee() : nullptr;
  if (callee != nullptr && callee->isNoReturn() && callee->getNameAsString() != "__assert_fail")
    found.emplace(call->getExprLoc().getRawEncoding(), call);
  for (const clang::Stmt* child : node->children()) find_noreturn_calls(child, found);
}

}  // namespace

void intercept_noreturn_calls(const frontend::Context& context, Rewriter& rewriter) {
  const auto is_ending = [](const ir::FaultSite& site) {
    return !site.message.empty() && !site.location.in_library;
  };
  if (llvm::none_of(context.module.fault_sites, is_ending)) return;
  Calls calls;
  for (const clang::FunctionDecl* function : frontend::user_functions(context))
    find_noreturn_calls(function->getBody(), calls);
  for (const ir::FaultSite& site : llvm::make_filter_range(context.module.fault_sites, is_ending)) {
    const auto call = calls.extract(site.location.token);
    if (call.empty() || !rewriter.can_edit(call.mapped()->getBeginLoc())) continue;
    rewriter.insert_before(call.mapped()->getBeginLoc(),
                           "(::clk::detail::end_work_item_if_in_kernel(" +
                               quoted_place(context, site.location) + ", " +
                               opencl::quoted(site.message) + "), ");
    rewriter.insert_after(call.mapped()->getEndLoc(), ")");
  }
}

std::string quoted_place(const frontend::Context& context, ir::Location location) {
  const clang::SourceManager& sources = context.ast.getSourceManager();
  const clang::PresumedLoc where =
      sources.getPresumedLoc(sources.getFileLoc(frontend::source_location(location)));
  return opencl::quoted(
      where.isValid() ? where.getFilename() + (":" + std::to_string(where.getLine())) : "");
}

}  // namespace clkc::stubs
