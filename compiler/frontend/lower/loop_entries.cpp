// Jumps into a loop, as in Duff's device. The passes need loops that are entered at the top, so
// such a jump lands before the loop and notes its target. The first round skips the test and jumps
// on.
#include "frontend/lower/function_lowering.hpp"

namespace clkc::frontend {
namespace {

using Kind = ir::Stmt::Kind;

/// The labels in `node`, and the cases whose switch is outside it.
void find_targets(const clang::Stmt* node, bool with_cases,
                  std::vector<const clang::Stmt*>& found) {
  if (node == nullptr || isa<clang::Expr>(node)) return;
  if (isa<clang::LabelStmt>(node) || (with_cases && isa<clang::SwitchCase>(node)))
    found.push_back(node);
  for (const clang::Stmt* child : node->children())
    find_targets(child, with_cases && !isa<clang::SwitchStmt>(node), found);
}

bool jumps_to(const clang::Stmt* label, const clang::Stmt* node, const clang::Stmt* except) {
  if (node == nullptr || node == except) return false;
  const auto* jump = dyn_cast<clang::GotoStmt>(node);
  return (jump != nullptr && jump->getLabel()->getStmt() == label) ||
         llvm::any_of(node->children(),
                      [&](const clang::Stmt* child) { return jumps_to(label, child, except); });
}

}  // namespace

/// The label that leads to `target`, for jumps from within `depth` loops.
std::string_view FunctionLowering::entry_label(const clang::Stmt* target, std::size_t depth) {
  const auto [entry, is_new] = entry_labels_.try_emplace({target, depth});
  if (is_new)
    entry->second = context_.module.keep("clk_entry_" + std::to_string(entry_labels_.size()));
  return entry->second;
}

/// Whether a jump to it comes from outside the innermost loop.
bool FunctionLowering::enters_loop(const clang::LabelStmt* label) const {
  return !open_loops_.empty() && jumps_to(label, declaration_->getBody(), open_loops_.back());
}

/// Emits the landings, and adapts `lowered`. Call it just before that is emitted.
void FunctionLowering::enter_loop(const clang::Stmt* node, ir::Stmt& lowered) {
  std::vector<const clang::Stmt*> targets;
  find_targets(node, true, targets);
  std::erase_if(targets, [&](const clang::Stmt* target) {
    return isa<clang::LabelStmt>(target) && !jumps_to(target, declaration_->getBody(), node);
  });
  if (targets.empty()) return;

  const std::size_t depth = open_loops_.size();
  const ir::Type* i32 = build_.types.i32();
  ir::Variable* variable = context_.module.add(ir::Variable{.name = "entry", .type = i32});
  emit(ir::declare(variable, nullptr, {}));
  Value entry = build_.variable(variable);
  store(entry, build_.zero(i32));
  ir::Block onwards;
  for (const auto& [i, target] : llvm::enumerate(targets)) {
    emit(Kind::goto_, nullptr, entry_label(node, depth));
    const auto* as_case = dyn_cast<clang::SwitchCase>(target);
    if (as_case != nullptr && loops_at_switch_.back() == depth) {
      emit_case(as_case);
    } else {
      emit(Kind::label, nullptr, entry_label(target, depth));
    }
    store(entry, build_.literal(i32, i + 1));
    ir::Block jump = nested([&, inner = target] {
      store(entry, build_.zero(i32));
      emit(Kind::goto_, nullptr, entry_label(inner, depth + 1));
    });
    Value is_wanted = build_.binary(ir::Op::equal, entry, build_.literal(i32, i + 1));
    onwards.push_back(ir::if_then(is_wanted, std::move(jump), {}, context_.locate(here_)));
  }
  emit(Kind::label, nullptr, entry_label(node, depth));

  if (!lowered.head.empty() && lowered.head.back().is(Kind::loop_condition)) {
    Value ends = build_.unary(ir::Op::logical_not, lowered.head.back().value);
    lowered.head.back() =
        ir::if_then(ends, nested([&] { emit(Kind::break_); }), {}, context_.locate(here_));
  }
  llvm::append_range(onwards, std::exchange(lowered.head, {}));
  lowered.body.insert(lowered.body.begin(), onwards.begin(), onwards.end());
}

}  // namespace clkc::frontend
