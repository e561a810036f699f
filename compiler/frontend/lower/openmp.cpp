// OpenMP directives in code that a kernel runs. A work-item is one thread, so a loop's directive
// leaves the loop as it is. `omp atomic` is honoured, and the rest is refused.
#include <llvm/ADT/FoldingSet.h>
#include <llvm/ADT/ScopeExit.h>

#include "frontend/lower/function_lowering.hpp"

namespace clkc::frontend {
namespace {

using Kind = ir::Stmt::Kind;

/// The names in every clause of these kinds.
std::vector<std::string> listed_in(const OpenMpDirective& directive,
                                   std::initializer_list<llvm::StringRef> clauses) {
  std::vector<std::string> names;
  bool is_inside = false;
  for (const std::string& word : directive.words) {
    if (is_inside) names.push_back(word);
    is_inside = llvm::is_contained(clauses, word) || (is_inside && word != ")");
  }
  return names;
}

void find_names(const clang::Stmt* node, std::vector<const clang::DeclRefExpr*>& found) {
  if (node == nullptr) return;
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(node)) found.push_back(name);
  for (const clang::Stmt* child : node->children()) find_names(child, found);
}

const clang::Expr* bare(const clang::Stmt* node) {
  const auto* expression = dyn_cast_or_null<clang::Expr>(node);
  return expression != nullptr ? expression->IgnoreParenImpCasts() : nullptr;
}

/// The left side of an assignment, or the operand of `++` or `--`; else null.
const clang::Expr* target_of(const clang::Expr* node) {
  const auto* binary = dyn_cast_or_null<clang::BinaryOperator>(node);
  const auto* unary = dyn_cast_or_null<clang::UnaryOperator>(node);
  return binary != nullptr && binary->isAssignmentOp()         ? bare(binary->getLHS())
         : unary != nullptr && unary->isIncrementDecrementOp() ? bare(unary->getSubExpr())
                                                               : nullptr;
}

/// The statement of an `omp atomic`, taken apart. The specification calls its location `x`.
class AtomicStatement {
 public:
  AtomicStatement(const clang::ASTContext& ast, const clang::Stmt* whole, bool reads, bool captures)
      : ast_(ast) {
    const auto* block = dyn_cast<clang::CompoundStmt>(whole);
    const auto* assignment = dyn_cast_or_null<clang::BinaryOperator>(bare(whole));
    if (assignment != nullptr && (reads || captures)) {
      update = reads ? nullptr : bare(assignment->getRHS());
      location = reads ? bare(assignment->getRHS()) : target_of(update);
    } else if (block != nullptr && block->size() == 2) {
      // One of the two is `v = x`, and the other changes x.
      for (const auto& [copy, change] : {std::pair(block->body_front(), block->body_back()),
                                         std::pair(block->body_back(), block->body_front())}) {
        if (!take_update(change)) continue;
        const auto* read = dyn_cast_or_null<clang::BinaryOperator>(bare(copy));
        if (read != nullptr && mentions_location(read->getRHS()) &&
            (is_location(bare(read->getRHS())) || isa<clang::IfStmt>(change)))
          return;
      }
      location = nullptr;
    } else {
      take_update(whole);
    }
  }

  [[nodiscard]] bool is_location(const clang::Stmt* node) const {
    if (!isa<clang::Expr>(node) || !cast<clang::Expr>(node)->isGLValue()) return false;
    llvm::FoldingSetNodeID given;
    llvm::FoldingSetNodeID wanted;
    node->Profile(given, ast_, true);
    location->Profile(wanted, ast_, true);
    return given == wanted;
  }

  [[nodiscard]] bool mentions_location(const clang::Stmt* node) const {
    return node != nullptr &&
           (is_location(node) || llvm::any_of(node->children(), [&](const clang::Stmt* child) {
              return mentions_location(child);
            }));
  }

  const clang::Expr* location = nullptr;
  const clang::Expr* update = nullptr;  // null if it is conditional, or there is none

 private:
  bool take_update(const clang::Stmt* node) {
    bool is_conditional = false;
    while (isa<clang::IfStmt, clang::CompoundStmt>(node) && !node->children().empty()) {
      const auto* choice = dyn_cast<clang::IfStmt>(node);
      is_conditional |= choice != nullptr;
      node = choice != nullptr ? choice->getThen() : *node->child_begin();
    }
    update = is_conditional ? nullptr : bare(node);
    location = target_of(bare(node));
    return location != nullptr;
  }

  const clang::ASTContext& ast_;
};

/// The operation of the device's that does the update, or null. `operand` is null for `++` and
/// `--`.
const char* native_update(const AtomicStatement& atomic, const clang::Expr*& operand,
                          bool& subtracts) {
  if (const auto* step = dyn_cast_or_null<clang::UnaryOperator>(atomic.update)) {
    subtracts = step->isDecrementOp();
    return "add";
  }
  const auto* compound = dyn_cast_or_null<clang::CompoundAssignOperator>(atomic.update);
  if (compound == nullptr) return nullptr;
  const clang::QualType type = atomic.location->getType().getCanonicalType().getUnqualifiedType();
  const clang::QualType common = compound->getComputationResultType().getCanonicalType();
  if (type != common && !(type->isIntegerType() && common->isIntegerType())) return nullptr;
  operand = compound->getRHS();
  subtracts = compound->getOpcode() == clang::BO_SubAssign;
  switch (compound->getOpcode()) {
    case clang::BO_AddAssign:
    case clang::BO_SubAssign:
      return "add";
    case clang::BO_AndAssign:
      return "and";
    case clang::BO_OrAssign:
      return "or";
    case clang::BO_XorAssign:
      return "xor";
    default:
      return nullptr;
  }
}

}  // namespace

/// Lowers `node`, which is null for directives at the end of a block.
void FunctionLowering::openmp(const std::vector<OpenMpDirective>& directives,
                              const clang::Stmt* node) {
  std::vector<std::pair<Value, Value>> originals;
  for (const OpenMpDirective& directive : directives) {
    const std::string name = directive.words.empty() ? "" : directive.words.front();
    if (name == "atomic" && node != nullptr && &directive == &directives.back())
      return openmp_atomic(directive, node);
    const bool is_parallel_loop = name == "parallel" && directive.words.size() > 1 &&
                                  (directive.words[1] == "for" || directive.words[1] == "loop");
    if (!is_parallel_loop &&
        !llvm::is_contained({"simd", "unroll", "nothing", "assume", "declare"}, name)) {
      context_.refuse(directive.where, "openmp", "a kernel cannot use 'omp " + name + "'",
                      "use 'omp atomic' or clk::atomic_ref for what work-items share");
    }
    // The loop works on copies of these, so they keep their values.
    std::vector<std::string> names = listed_in(directive, {"private", "firstprivate"});
    if (const auto* loop = dyn_cast_or_null<clang::ForStmt>(node);
        loop != nullptr && is_parallel_loop) {
      if (const auto* counter =
              dyn_cast_or_null<clang::DeclRefExpr>(target_of(bare(loop->getInit()))))
        names.push_back(counter->getDecl()->getNameAsString());
    }
    for (const std::string& kept : listed_in(directive, {"lastprivate", "linear"}))
      std::erase(names, kept);
    std::vector<const clang::DeclRefExpr*> uses;
    find_names(node, uses);
    for (const clang::DeclRefExpr* use : uses) {
      Value variable = places_.lookup(use->getDecl());
      if (variable != nullptr && std::erase(names, use->getDecl()->getNameAsString()) > 0)
        originals.emplace_back(variable, save(variable, "original"));
    }
  }
  if (node != nullptr) plain_statement(node);
  for (const auto& [variable, original] : originals) store(variable, original);
}

/// The statement runs on a private copy of its location, between a load and a compare-and-swap, or
/// after the one operation that does the same.
void FunctionLowering::openmp_atomic(const OpenMpDirective& directive, const clang::Stmt* node) {
  const auto says = [&](const char* word) { return llvm::is_contained(directive.words, word); };
  const auto refuse = [&](const std::string& what, const std::string& advice) {
    context_.refuse(directive.where, "openmp", "a kernel cannot use 'omp atomic' " + what, advice);
  };
  if (says("seq_cst") || says("acq_rel") || says("acquire") || says("release"))
    refuse("with this memory order", "atomics on a device are relaxed");
  const AtomicStatement atomic(context_.ast, node, says("read"), says("capture"));
  if (atomic.location == nullptr || !atomic.location->isGLValue())
    refuse("on this statement", "use clk::atomic_ref");
  const Place place_of_x = place(atomic.location);
  const ir::Type* type = place_of_x.storage->type;
  const bool is_own = place_of_x.storage->op == ir::Op::variable &&
                      place_of_x.storage->variable->storage != ir::Variable::Storage::group;
  if (is_own) return plain_statement(node);
  if (place_of_x.bits || !type->is_number() || type->size < 4)
    refuse("on this type", "use a number of 32 or 64 bits");
  Value pointer = save(build_.address(place_of_x.storage), "p");
  Value copy = new_temporary(type);

  // Every other operand is computed once, and stands in the statement as its value.
  std::vector<std::pair<clang::Stmt**, clang::Stmt*>> replaced;
  const llvm::scope_exit restore([&] {
    for (const auto& [slot, original] : replaced) *slot = original;
  });
  Node operand = nullptr;
  bool subtracts = false;
  const char* native = native_update(atomic, operand, subtracts);
  Value amount = build_.cast(type, build_.literal(build_.types.i32(), 1));
  std::vector<std::pair<clang::Stmt**, Value>> bindings;
  const std::function<void(clang::Stmt*)> bind_operands = [&](clang::Stmt* parent) {
    for (clang::Stmt*& child : parent->children()) {
      const auto* part = dyn_cast_or_null<clang::Expr>(child);
      if (child == nullptr) continue;
      if (atomic.is_location(child)) {
        bindings.emplace_back(&child, copy);
      } else if (part == nullptr || atomic.mentions_location(child) ||
                 isa<clang::CompoundStmt, clang::IfStmt>(parent)) {
        bind_operands(child);
      } else if (!part->getType()->isFunctionPointerType()) {
        bindings.emplace_back(&child, part->isGLValue() ? pinned(object(part)) : save(value(part)));
        if (part == operand)
          amount = convert(bindings.back().second, part->getType(), atomic.location->getType());
      }
    }
  };
  if (operand != nullptr && atomic.mentions_location(operand)) native = nullptr;
  const std::size_t depth = temporaries_.size();
  bind_operands(const_cast<clang::Stmt*>(node));
  for (const auto& [slot, bound] : bindings) {
    const auto* part = cast<clang::Expr>(*slot);
    auto* stand_in = new (context_.ast)
        clang::OpaqueValueExpr(part->getExprLoc(), part->getType(), part->getValueKind());
    opaque_values_[stand_in] = bound;
    replaced.emplace_back(slot, std::exchange(*slot, stand_in));
  }

  const ir::Type* bits = build_.types.integer(type->size, false);
  const std::string width = std::to_string(type->size * 8);
  if (native != nullptr) {
    store(copy, atomic_update(subtracts ? "sub" : native, pointer, amount));
    if (says("capture")) plain_statement(node);
  } else {
    ir::Stmt retry{.kind = Kind::loop};
    retry.body = nested([&] {
      Value seen = atomic_builtin("load" + width, bits, {pointer});
      store(copy, build_.bit_cast(type, seen));
      plain_statement(node);
      if (says("read")) return emit(Kind::break_);
      Value found =
          atomic_builtin("cas" + width, bits, {pointer, seen, build_.bit_cast(bits, copy)});
      emit(ir::if_then(build_.binary(ir::Op::equal, found, seen),
                       nested([&] { emit(Kind::break_); }), {}, {}));
    });
    emit(std::move(retry));
  }
  unwind(temporaries_, depth);
  temporaries_.resize(depth);
}

}  // namespace clkc::frontend
