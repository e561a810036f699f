#include "opencl/legalize/place_tables.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

/// Adds the tables that the code names, and those that they point to.
void find_tables(const Expr* node, std::vector<Variable*>& tables,
                 std::unordered_set<const Variable*>& seen) {
  Variable* table = node->variable;
  if (table == nullptr || table->initializer == nullptr || !seen.insert(table).second) return;
  tables.push_back(table);
  if (!table->type->holds_pointers) return;
  for_each_node(table->initializer, [&](const Expr* entry) { find_tables(entry, tables, seen); });
}

std::vector<Variable*> pointed_to_by(const Variable* table) {
  std::vector<Variable*> tables;
  std::unordered_set<const Variable*> seen;
  if (table->type->holds_pointers)
    for_each_node(table->initializer, [&](const Expr* entry) { find_tables(entry, tables, seen); });
  return tables;
}

std::vector<Variable*> tables_of(const Kernel& kernel) {
  std::vector<Variable*> tables;
  std::unordered_set<const Variable*> seen;
  for (const Function* function : reachable_functions({kernel.entry}))
    for_each_node(function->body, [&](const Expr* node) { find_tables(node, tables, seen); });
  return tables;
}

/// NVIDIA's driver cannot build constants that point to themselves, however indirectly. So each
/// work-item builds those, and the tables that lead to them, in its own memory.
void build_cycles_at_entry(Builder& build, std::vector<std::vector<Variable*>>& tables_by_kernel) {
  constexpr std::uint64_t most_bytes = 16 * 1024;
  std::unordered_map<const Variable*, std::vector<Variable*>> reached;
  for (const std::vector<Variable*>& tables : tables_by_kernel) {
    for (const Variable* table : tables) reached.try_emplace(table, pointed_to_by(table));
  }
  const auto is_cyclic = [&](const Variable* table) {
    return std::ranges::count(reached.at(table), table) > 0;
  };
  std::unordered_set<Variable*> built;
  std::unordered_set<Variable*> too_large;  // for some kernel, which has all that they lead to
  for (const std::vector<Variable*>& tables : tables_by_kernel) {
    std::uint64_t bytes = 0;
    for (Variable* table : tables) {
      if (std::ranges::none_of(reached.at(table), is_cyclic)) continue;
      built.insert(table);
      bytes += table->type->size;
    }
    if (bytes > most_bytes) too_large.insert(tables.begin(), tables.end());
  }
  std::erase_if(built, [&](Variable* table) { return too_large.contains(table); });
  for (std::size_t i = 0; i < tables_by_kernel.size(); ++i) {
    Kernel& kernel = build.module.kernels[i];
    for (Variable* table : tables_by_kernel[i]) {
      if (!built.contains(table)) continue;
      kernel.assembled.push_back(table);
      kernel.entry->body.insert(kernel.entry->body.begin(),
                                assign(build.variable(table), table->initializer, kernel.location));
    }
    std::erase_if(tables_by_kernel[i], [&](Variable* table) { return built.contains(table); });
  }
  for (Variable* table : built) {
    *table = {.name = table->name, .type = table->type, .storage = Variable::Storage::captured};
  }
}

}  // namespace

void place_tables(Builder& build) {
  // Drivers keep constants of their own there too.
  constexpr std::uint64_t budget = 48 * 1024;
  std::vector<std::vector<Variable*>> tables_by_kernel;
  std::unordered_set<const Variable*> pointed_to;
  for (const Kernel& kernel : build.module.kernels) {
    for (const Variable* table : tables_by_kernel.emplace_back(tables_of(kernel))) {
      if (!table->type->holds_pointers) continue;
      for_each_node(table->initializer,
                    [&](const Expr* entry) { pointed_to.insert(entry->variable); });
    }
  }
  build_cycles_at_entry(build, tables_by_kernel);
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

bool has_unportable_tables(const Kernel& kernel) {
  constexpr std::uint64_t least_constant_space = 64 * 1024;
  std::uint64_t bytes = 0;
  for (const Variable* table : tables_of(kernel)) {
    if (table->space == Space::constant) bytes += table->type->size;
    if (std::ranges::count(pointed_to_by(table), table) > 0) return true;
  }
  return bytes > least_constant_space;
}

}  // namespace clkc::opencl
