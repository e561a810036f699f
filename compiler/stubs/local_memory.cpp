#include "stubs/local_memory.hpp"

#include <clk/detail/abi.hpp>

namespace clkc::stubs {

void defuse_oversized_locals(const frontend::Program& program, const Preprocessing& preprocessing,
                             Rewriter& rewriter) {
  std::map<clang::SourceLocation, bool> is_oversized;  // in every instance of a template
  for (const auto& [declaration, variable] : program.group_variables()) {
    is_oversized.try_emplace(declaration->getBeginLoc(), true).first->second &=
        variable->type->size > clk::detail::host_local_memory_size;
  }
  const std::vector<clang::Token>& tokens = preprocessing.expanded_tokens;
  for (const auto& [start, is_defused] : is_oversized) {
    if (!is_defused || !rewriter.can_edit(start)) continue;
    const auto keyword =
        std::ranges::find(std::ranges::find(tokens, start, &clang::Token::getLocation),
                          tokens.end(), clang::tok::kw_thread_local, &clang::Token::getKind);
    if (keyword == tokens.end()) continue;
    rewriter.insert_before(keyword->getLocation(), "/*");
    rewriter.insert_after(keyword->getLocation(), "*/");
  }
}

}  // namespace clkc::stubs
