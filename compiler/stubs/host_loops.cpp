#include "stubs/host_loops.hpp"

#include "frontend/discover/user_functions.hpp"
#include "stubs/host_effects.hpp"
#include "stubs/host_loop_plan.hpp"

namespace clkc::stubs {
namespace {

class LoopVersions {
 public:
  LoopVersions(const frontend::Context& context, Rewriter& rewriter)
      : sources_(context.ast.getSourceManager()), rewriter_(rewriter) {
    for (const ir::FaultSite& site : context.module.fault_sites)
      in_kernels_.insert(frontend::source_location(site.location));
    for (const clang::FunctionDecl* function : frontend::user_functions(context))
      collect(function, function->getBody(), nullptr);
  }

  /// `declared` is where the functions that a copy calls have all been seen.
  bool run(clang::SourceLocation declared) {
    clang::SourceLocation copied_to;
    for (const auto& [start, loop] : loops_) {  // the loops of a file are in its order
      const bool is_inside_copy = copied_to.isValid() && start < copied_to &&
                                  sources_.isWrittenInSameFile(start, copied_to);
      if (is_inside_copy || !loop.has_subscripts || !rewriter_.can_edit(start) ||
          sources_.isBeforeInTranslationUnit(start, declared))
        continue;
      const clang::SourceLocation last = last_token(loop);
      if (last.isInvalid() || rewriter_.has_edits(start, last)) continue;
      if (const std::optional<HostLoopPlan> plan = common_plan(loop)) {
        write(*plan, start, last);
        copied_to = last;
      }
    }
    return copied_to.isValid();
  }

 private:
  /// A `for` or `while` in the source.
  struct Loop {
    std::vector<std::pair<const clang::FunctionDecl*, const clang::Stmt*>> instances;
    const clang::ForStmt* outer = nullptr;  // if this is all of its body
    bool has_subscripts = false;
  };

  /// Gives whether the code subscripts a buffer on the host.
  bool collect(const clang::FunctionDecl* function, const clang::Stmt* node,
               const clang::ForStmt* outer) {
    if (node == nullptr || isa<clang::LambdaExpr>(node)) return false;
    const auto* loop = dyn_cast<clang::ForStmt>(node);
    const auto* block = dyn_cast<clang::CompoundStmt>(node);
    const clang::ForStmt* const around = loop != nullptr                          ? loop
                                         : block != nullptr && block->size() == 1 ? outer
                                                                                  : nullptr;
    const clang::CXXOperatorCallExpr* subscript = as_buffer_subscript(node);
    bool found = subscript != nullptr && !in_kernels_.contains(subscript->getExprLoc());
    if (found) sites_.insert(subscript->getEndLoc());
    for (const clang::Stmt* child : node->children()) found |= collect(function, child, around);
    if (isa<clang::ForStmt, clang::WhileStmt>(node) && node->getBeginLoc().isFileID()) {
      Loop& known = loops_[node->getBeginLoc()];
      known.instances.emplace_back(function, node);
      known.outer = outer;
      known.has_subscripts |= found;
    }
    return found;
  }

  /// The tokens of its file lie around it.
  const clang::Token* token_at(clang::SourceLocation where) {
    const auto [entry, is_new] = tokens_.try_emplace(sources_.getFileID(where));
    if (is_new) entry->second = rewriter_.raw_tokens(entry->first);
    return &*std::ranges::lower_bound(entry->second, where, std::less(),
                                      &clang::Token::getLocation);
  }

  /// Whether a pragma or an attribute may be about the loop, which must then stay in its place.
  bool may_be_annotated(clang::SourceLocation start) {
    if (!start.isFileID()) return true;
    const clang::ForStmt* outer = loops_.at(start).outer;
    if (outer != nullptr && may_be_annotated(outer->getBeginLoc())) return true;
    const clang::Token* const first = token_at(start);
    if (first == tokens_.at(sources_.getFileID(start)).data()) return true;
    return !first[-1].isOneOf(clang::tok::semi, clang::tok::l_brace, clang::tok::r_brace) &&
           (outer == nullptr || first[-1].getLocation() != outer->getRParenLoc());
  }

  /// Invalid if the loop's text cannot be copied or surrounded.
  clang::SourceLocation last_token(const Loop& loop) {
    const clang::Stmt* written = loop.instances.front().second;
    const clang::SourceLocation end = sources_.getExpansionRange(written->getEndLoc()).getEnd();
    if (may_be_annotated(written->getBeginLoc()) ||
        !sources_.isWrittenInSameFile(written->getBeginLoc(), end))
      return {};
    const clang::Token* last = token_at(end);
    if (last[1].is(clang::tok::semi)) ++last;
    // A pack's name cannot stand outside its expansion.
    const bool is_bound =
        std::any_of(token_at(written->getBeginLoc()), last, [](const clang::Token& each) {
          return each.isOneOf(clang::tok::hash, clang::tok::ellipsis);
        });
    return last->isOneOf(clang::tok::semi, clang::tok::r_brace) && !is_bound
               ? last->getLocation()
               : clang::SourceLocation();
  }

  /// The instances of a template share the text.
  [[nodiscard]] std::optional<HostLoopPlan> common_plan(const Loop& loop) const {
    std::optional<HostLoopPlan> common;
    for (const auto& [function, instance] : loop.instances) {
      std::optional<HostLoopPlan> plan = plan_host_loop(function, instance, sites_);
      if (!plan || (common && plan != common)) return std::nullopt;
      common = std::move(plan);
    }
    return common;
  }

  void write(const HostLoopPlan& plan, clang::SourceLocation start, clang::SourceLocation last) {
    const char* done = sources_.getCharacterData(start);
    std::string copy;
    const auto copy_to = [&](clang::SourceLocation token, bool with_it) {
      const char* const end =
          sources_.getCharacterData(token) + (with_it ? token_at(token)->getLength() : 0);
      copy.append(std::exchange(done, end), end);
    };
    for (const auto& [first, subscript] : plan.subscripts) {
      copy_to(first, false);
      copy += std::string(" ::clk::detail::loops::opened<") +
              (subscript.is_proved ? "true" : "false") + ">(";
      copy_to(subscript.last, true);
      copy += ")";
    }
    copy_to(last, true);
    rewriter_.surround(start, last,
                       "{ " + plan.declarations + "if (::clk::detail::loops::may_be_fast() && " +
                           llvm::join(plan.conditions, " && ") + ") [[likely]] {\n" +
                           line_directive(sources_, start) + copy + " } else {",
                       "}}");
  }

  const clang::SourceManager& sources_;
  Rewriter& rewriter_;
  std::set<clang::SourceLocation> in_kernels_;
  std::set<clang::SourceLocation> sites_;
  std::map<clang::SourceLocation, Loop> loops_;
  std::map<clang::FileID, std::vector<clang::Token>> tokens_;
};

}  // namespace

bool version_host_loops(const frontend::Context& context, Rewriter& rewriter) {
  const clang::NamedDecl* helper = context.find("clk::detail::loops::opened");
  return helper != nullptr && LoopVersions(context, rewriter).run(helper->getLocation());
}

}  // namespace clkc::stubs
