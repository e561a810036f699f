#include "passes/checks/check_atomic_order.hpp"

#include <algorithm>
#include <map>

#include "ir/algorithm_kernel.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;

namespace {

bool is_order_mark(const Expr* node) {
  return node != nullptr && node->op == Op::builtin &&
         (node->builtin->name == ordered_access || node->builtin->name == ordered_store);
}

bool is_atomic_operation(const Expr* node) {
  return node->op == Op::builtin && node->builtin->atomic;
}

bool is_private_place(const Expr* place) {
  const Expr* root = root_of(place);
  return root->op == Op::variable ? root->variable->is_automatic()
                                  : root->operand()->type->space == Space::private_;
}

/// What some code may do to the memory that items share. Branches count as if all were taken.
struct SharedEffects {
  bool has_atomic = false;
  bool writes = false;    // an atomic counts too
  bool releases = false;  // an atomic follows a write
  int ordered_stores = 0;

  void append(SharedEffects next) {
    releases |= next.releases || (writes && next.has_atomic);
    has_atomic |= next.has_atomic;
    writes |= next.writes;
    ordered_stores = std::min(ordered_stores + next.ordered_stores, 2);
  }

  void repeat() { releases |= has_atomic; }
};

class SharedEffectsWalk {
 public:
  SharedEffects of(const Function& function) {
    if (const auto known = known_.find(&function); known != known_.end()) return known->second;
    SharedEffects effects = of(function.body);
    if (has_statement(function.body, Stmt::Kind::label)) effects.repeat();
    return known_[&function] = effects;
  }

 private:
  SharedEffects of(const Block& block) {
    SharedEffects effects;
    for (const Stmt& statement : block) {
      SharedEffects own = of(statement.value);
      own.append(of(statement.target));
      own.append({.writes = statement.target != nullptr && !is_private_place(statement.target)});
      for (const Block* nested : {&statement.head, &statement.body, &statement.other})
        own.append(of(*nested));
      if (statement.is(Stmt::Kind::loop)) own.repeat();
      effects.append(own);
    }
    return effects;
  }

  SharedEffects of(const Expr* node) {
    SharedEffects effects;
    if (node == nullptr) return effects;
    for (const Expr* operand : node->operands) effects.append(of(operand));
    if (node->op == Op::call) effects.append(of(*node->callee));
    if (node->op == Op::indirect_call) effects.append({true, true, true, 2});
    if (node->op == Op::builtin) {
      effects.append({.has_atomic = node->builtin->atomic,
                      .writes = node->builtin->written_arguments != 0,
                      .ordered_stores = node->builtin->name == ordered_store ? 1 : 0});
    }
    return effects;
  }

  std::map<const Function*, SharedEffects> known_;
};

/// The size of its elements, or of itself if it is no range.
std::uint64_t element_size(const Argument& argument) {
  return argument.kind == Argument::Kind::range ? argument.type->range->element->size
                                                : argument.type->size;
}

bool is_one_object(const Argument& argument) {
  if (argument.kind != Argument::Kind::range || argument.type->range->is_one_object) return true;
  return argument.held && argument.held->holder.kind == Holder::Kind::allocation &&
         !argument.held->is_indexed;
}

bool is_order_unobservable(const Kernel& kernel, bool only_stores, std::uint64_t atomic_size) {
  const SharedEffects effects = SharedEffectsWalk().of(*kernel.item);
  if (only_stores && effects.ordered_stores == 1) return true;
  // An atomic operation counts as a read and a write.
  const auto is_updated = [](const Argument& each) { return each.read && each.written; };
  const auto atomics = std::ranges::find_if(kernel.arguments, is_updated);
  if (kernel.heap.writes || std::ranges::count_if(kernel.arguments, is_updated) != 1 ||
      element_size(*atomics) != atomic_size)
    return false;
  return !effects.releases || (is_one_object(*atomics) &&
                               std::ranges::count_if(kernel.arguments, &Argument::written) == 1);
}

}  // namespace

void check_atomic_order(const Kernel& kernel) {
  const Expr* mark = nullptr;
  bool only_stores = true;
  std::uint64_t narrowest = UINT64_MAX;
  for (const Function* function : reachable_functions({kernel.item})) {
    for_each_node(function->body, [&](const Expr* node) {
      if (is_atomic_operation(node)) narrowest = std::min(narrowest, node->type->size);
      if (!is_order_mark(node)) return;
      if (mark == nullptr) mark = node;
      only_stores &= node->builtin->name == ordered_store;
    });
  }
  if (mark == nullptr || is_order_unobservable(kernel, only_stores, narrowest)) return;
  throw UserError({"unsupported", "a device's atomics order no other access, as this one must",
                   "pass std::memory_order_relaxed, if that is enough", mark->location});
}

void drop_atomic_order(Module& module) {
  for (Function* function : module.functions()) {
    for_each_block(function->body, [](Block& block) {
      std::erase_if(block, [](const Stmt& statement) { return is_order_mark(statement.value); });
    });
  }
}

}  // namespace clkc::passes
