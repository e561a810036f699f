#include "stubs/execution_header.hpp"

namespace clkc::stubs {

void include_execution_header(const frontend::Context& context, const Preprocessing& preprocessing,
                              Rewriter& rewriter) {
  const std::vector<Inclusion>& all = preprocessing.inclusions;
  auto inclusion = std::ranges::find(all, "execution", &Inclusion::name);
  while (inclusion != all.end() && !rewriter.can_edit(inclusion->hash)) {
    const clang::FileID holder = context.ast.getSourceManager().getFileID(inclusion->hash);
    inclusion = std::ranges::find(all, holder, &Inclusion::entered);
  }
  if (inclusion != all.end())
    rewriter.insert_before(inclusion->hash, "#include <clk/stdpar/execution.hpp>\n");
}

}  // namespace clkc::stubs
