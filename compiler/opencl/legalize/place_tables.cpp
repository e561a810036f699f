#include "opencl/legalize/place_tables.hpp"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "ir/clone.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

/// Drivers keep constants of their own there too.
constexpr std::uint64_t constant_budget = 48 * 1024;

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

bool fit_constant_space(const std::vector<Variable*>& tables) {
  std::uint64_t bytes = 0;
  for (const Variable* table : tables) bytes += table->type->size;
  return bytes <= constant_budget && std::ranges::none_of(tables, [](const Variable* table) {
           return std::ranges::count(pointed_to_by(table), table) > 0;
         });
}

class TablePacker {
 public:
  TablePacker(Builder& build, const std::vector<Variable*>& tables) : build_(build) {
    std::uint64_t size = 0;
    for (const Variable* table : tables) {
      // No table starts at null, nor where another ends.
      const std::uint64_t align = std::max({table->align, table->type->align, std::uint64_t{8}});
      offsets_[table] = (size / align + 1) * align;
      size = offsets_[table] + table->type->size;
    }
    std::vector<const Expr*> bytes(size, build_.zero(build_.types.u8()));
    for (const Variable* table : tables) {
      std::ranges::transform(
          *bytes_of(with_offsets(table->initializer)), &bytes[offsets_[table]], [&](char byte) {
            return build_.literal(build_.types.u8(), static_cast<unsigned char>(byte));
          });
    }
    const Type* type = build_.types.array(build_.types.u8(), size);
    pack_ = build_.module.add(Variable{.name = "tables",
                                       .type = type,
                                       .storage = Variable::Storage::table,
                                       .space = Space::global,
                                       .initializer = build_.aggregate(type, std::move(bytes))});
  }

  /// Other kernels may share the functions, so it changes copies.
  void run(Kernel& kernel) {
    const std::vector<Function*> tops = kernel.top_functions();
    for (Function* function : reachable_functions(tops)) {
      if (std::ranges::count(tops, function) == 0)
        function = copies_[function] = build_.module.add(clone(build_, *function));
      build_.rewrite(function->body, [&](const Expr* node, bool) { return in_pack(node); });
    }
    kernel.item = copies_.at(kernel.item);
  }

 private:
  /// Of a place in a table, or of what a constant pointer leads to.
  std::uint64_t offset_of(const Expr* node) const {
    const auto steps = [&](std::uint64_t size) { return node->operand(1)->bits * size; };
    switch (node->op) {
      case Op::variable:
        return offsets_.at(node->variable);
      case Op::member:
        return offset_of(node->operand()) + node->field->offset;
      case Op::index:
        return offset_of(node->operand()) + steps(node->type->size);
      case Op::pointer_add:
        return offset_of(node->operand()) + steps(node->type->element->size);
      case Op::byte_offset:
        return offset_of(node->operand()) + steps(1);
      default:
        return node->operands.empty() ? node->bits : offset_of(node->operand());
    }
  }

  const Expr* with_offsets(const Expr* constant) {
    if (constant->type->is_pointer())
      return build_.literal(build_.types.u64(), offset_of(constant));
    if (!constant->type->holds_pointers) return constant;
    std::vector<const Expr*> parts = constant->operands;
    for (const Expr*& part : parts) part = with_offsets(part);
    return build_.with_operands(constant, std::move(parts));
  }

  const Expr* make(Op op, const Type* type, std::vector<const Expr*> operands) {
    return build_.module.add(Expr{.op = op, .type = type, .operands = std::move(operands)});
  }

  const Type* global(const Type* object) { return build_.types.pointer(object, Space::global); }

  const Expr* start() {
    const Type* byte = build_.types.u8();
    return make(Op::address, global(byte),
                {build_.index(build_.variable(pack_), build_.zero(build_.types.i32()))});
  }

  const Expr* place_at(const Expr* offset, const Expr* original) {
    return make(Op::deref, original->type,
                {make(Op::byte_offset, global(storage_type(original)), {start(), offset})});
  }

  /// Reads go to the pack, and a pointer to what they read is its offset again.
  const Expr* in_pack(const Expr* node) {
    const auto is_constant = [](const Expr* pointer) {
      return pointer->type->is_pointer() && pointer->type->space == Space::constant;
    };
    const auto prelude = [&](const char* name, const Type* result, const Expr* argument) {
      return build_.builtin(build_.module.add(Builtin{name}), result, {argument});
    };
    const Type* u64 = build_.types.u64();
    if (copies_.contains(node->callee)) {
      Expr redirected = *node;
      redirected.callee = copies_.at(node->callee);
      return build_.module.add(std::move(redirected));
    }
    if (offsets_.contains(node->variable))
      return place_at(build_.literal(u64, offsets_.at(node->variable)), node);
    if (node->op == Op::deref && is_constant(node->operand()))
      return place_at(prelude("clk_from_constant", u64, node->operand()), node);
    if (node->op != Op::address || !is_constant(node)) return node;
    const Expr* address = make(Op::address, global(node->type->element), node->operands);
    const Expr* offset =
        build_.binary(Op::subtract, make(Op::cast, u64, {address}), make(Op::cast, u64, {start()}));
    const Type* untyped = build_.types.pointer(build_.types.void_type(), Space::constant);
    return build_.cast(node->type, prelude("clk_to_constant", untyped, offset));
  }

  Builder& build_;
  Variable* pack_ = nullptr;
  std::unordered_map<const Variable*, std::uint64_t> offsets_;
  std::unordered_map<const Function*, Function*> copies_;
};

}  // namespace

void place_tables(Builder& build) {
  std::vector<std::vector<Variable*>> tables_by_kernel;
  std::unordered_set<const Variable*> pointed_to;
  for (const Kernel& kernel : build.module.kernels) {
    for (const Variable* table : tables_by_kernel.emplace_back(tables_of(kernel))) {
      if (!table->type->holds_pointers) continue;
      for_each_node(table->initializer,
                    [&](const Expr* entry) { pointed_to.insert(entry->variable); });
    }
  }
  for (std::vector<Variable*>& tables : tables_by_kernel) {
    std::ranges::stable_sort(tables, {}, [](const Variable* table) { return table->type->size; });
    std::uint64_t total = 0;
    for (Variable* table : tables) {
      total += table->type->size;
      if (total > constant_budget && !table->type->holds_pointers && !pointed_to.contains(table))
        table->space = Space::global;
    }
  }
}

void pack_tables(Builder& build, Kernel& kernel) {
  std::vector<Variable*> tables = tables_of(kernel);
  std::erase_if(tables, [](const Variable* table) { return table->space != Space::constant; });
  if (!fit_constant_space(tables)) TablePacker(build, tables).run(kernel);
}

}  // namespace clkc::opencl
