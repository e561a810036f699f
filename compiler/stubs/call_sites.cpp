#include "stubs/call_sites.hpp"

#include "stubs/endings.hpp"

namespace clkc::stubs {

bool mark_call_sites(const frontend::Context& context, llvm::ArrayRef<const clang::CallExpr*> calls,
                     Rewriter& rewriter) {
  bool has_marked = false;
  for (const clang::CallExpr* call : calls) {
    const clang::SourceLocation first = call->getArg(0)->getBeginLoc();
    const clang::SourceLocation last = call->getArg(0)->getEndLoc();
    if (!rewriter.can_edit(first) || !rewriter.can_edit(last)) continue;
    rewriter.surround(first, last, "::clk::detail::stdpar::called_at((",
                      "), " + quoted_place(context, context.locate(call->getBeginLoc())) + ")");
    has_marked = true;
  }
  return has_marked;
}

}  // namespace clkc::stubs
