#include "passes/place_tables.hpp"

#include <algorithm>
#include <functional>
#include <unordered_set>

#include "ir/walk.hpp"

namespace clkc::passes {

using namespace ir;

void place_tables(Module& module) {
  // Drivers keep constants of their own there too.
  constexpr std::uint64_t budget = 48 * 1024;
  std::vector<std::vector<Variable*>> tables_by_kernel;
  std::unordered_set<const Variable*> pointed_to;
  for (const Kernel& kernel : module.kernels) {
    std::vector<Variable*>& tables = tables_by_kernel.emplace_back();
    std::unordered_set<const Variable*> seen;
    const std::function<void(const Expr*)> note = [&](const Expr* node) {
      Variable* table = node->variable;
      if (table == nullptr || table->initializer == nullptr || !seen.insert(table).second) return;
      tables.push_back(table);
      if (!table->type->holds_pointers) return;
      for_each_node(table->initializer, [&](const Expr* entry) {
        pointed_to.insert(entry->variable);
        note(entry);
      });
    };
    for (const Function* function : reachable_functions({kernel.entry}))
      for_each_node(function->body, note);
  }
  for (std::vector<Variable*>& tables : tables_by_kernel) {
    std::ranges::stable_sort(tables, {}, [](const Variable* table) { return table->type->size; });
    std::uint64_t total = 0;
    for (Variable* table : tables) {
      total += table->type->size;
      if (total > budget && !table->type->holds_pointers && !pointed_to.contains(table))
        table->space = Space::global;
    }
  }
}

}  // namespace clkc::passes
