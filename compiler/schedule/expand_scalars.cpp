#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/jam.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint64_t most_bytes_of_an_item = 256;
constexpr std::uint64_t vector_bytes = 64;  // a long array is for a CPU, which takes it by vectors

/// Whether a value can be taken apart into numbers and global pointers, and put together again.
bool is_separable(const Type* type) {
  if (type->is_pointer()) return type->space == Space::global;
  if (type->is_array()) return is_separable(type->element);
  return !type->is_union && !type->holds_pointers && !has_overlaid_data(type) &&
         std::ranges::all_of(type->fields,
                             [](const Field& each) { return is_separable(each.type); });
}

class Expansion {
 public:
  Expansion(Builder& build, Block& body, const Copies& copies)
      : build_(build), body_(body), copies_(copies), usage_(body) {}

  std::optional<std::uint64_t> run() {
    for (const auto& [index, value] : copies_.indexes) {
      if (!usage_.is_fixed(index)) return std::nullopt;
      recomputed_[index] = value;
      kept_.push_back(index);
      own_.insert(index);
    }
    find_kept_variables();
    Block arrays;
    for (Variable* variable : kept_) {
      variable->loop_scoped = false;
      if (!recomputed_.contains(variable) && !add_arrays(variable, arrays)) return std::nullopt;
    }
    for_each_stretch([&](Stmt& stretch) {
      if (!stretch.body.empty())
        stretch.body = with_transfers(std::move(stretch.body), &stretch == &body_.back());
    });
    body_.insert(body_.begin(), arrays.begin(), arrays.end());
    return item_bytes_;
  }

 private:
  /// One number of a kept variable, and this item's element of the array for it.
  struct Part {
    const Expr* own;
    const Expr* kept;
  };

  template <class Visit>
  void for_each_stretch(const Visit& visit) {
    for_each_statement(body_, [&](Stmt& each) {
      if (is_stretch(each)) visit(each);
    });
  }

  void find_kept_variables() {
    std::unordered_map<const Variable*, int> stretches_using;
    for_each_stretch([&](const Stmt& stretch) {
      for (const Variable* variable : used_in(stretch.body)) ++stretches_using[variable];
      for (const Stmt& each : stretch.body) own_.insert(each.variable);
    });
    keep_variables(body_, stretches_using);
  }

  void keep_variables(const Block& block,
                      const std::unordered_map<const Variable*, int>& stretches_using) {
    for (const Stmt& statement : block) {
      if (is_stretch(statement)) {
        for (const Stmt& each : statement.body) {
          if (!each.is(Kind::declare)) continue;
          if (can_recompute(each)) recomputed_[each.variable] = each.value;
          if (can_recompute(each) || stretches_using.at(each.variable) > 1)
            kept_.push_back(each.variable);
        }
        continue;
      }
      const std::optional<CountedLoop> loop = as_counted_loop(statement);
      const Variable* counter = loop ? root_of(loop->counter)->variable : nullptr;
      counters_.insert(counter);
      keep_variables(statement.body, stretches_using);
      counters_.erase(counter);
      keep_variables(statement.other, stretches_using);
    }
  }

  /// An index that is worked out anew still shows the driver that items are neighbours in memory.
  [[nodiscard]] bool can_recompute(const Stmt& declaration) const {
    const Type* type = declaration.variable->type;
    if (declaration.value == nullptr || !usage_.is_fixed(declaration.variable) ||
        (!type->is_integer() && !type->is_pointer()))
      return false;
    return !any_node(declaration.value, [&](const Expr* node) {
      const Variable* used = node->variable;
      if (used == nullptr)
        return node->op == Op::deref || node->op == Op::call || node->op == Op::builtin;
      if (own_.contains(used)) return !recomputed_.contains(used);
      return !usage_.is_fixed(used) && !counters_.contains(used);
    });
  }

  static std::unordered_set<const Variable*> used_in(const Block& block) {
    std::unordered_set<const Variable*> used;
    for_each_statement(block, [&](const Stmt& each) { used.insert(each.variable); });
    for_each_node(block, [&](const Expr* node) { used.insert(node->variable); });
    return used;
  }

  /// Such a variable would really be copied for each stretch, where others only fill registers.
  [[nodiscard]] bool needs_memory(const Variable* variable) const {
    constexpr std::uint64_t largest_copied = 16;
    if (!contains_array(variable->type) || variable->type->size <= largest_copied) return false;
    return usage_.is_memory(variable) || any_node(body_, [&](const Expr* node) {
             return node->op == Op::index && root_of(node)->variable == variable &&
                    !is_constant_path(node);
           });
  }

  bool add_arrays(Variable* variable, Block& out) {
    item_bytes_ += variable->type->size;
    if (item_bytes_ > most_bytes_of_an_item || !is_separable(variable->type) ||
        needs_memory(variable))
      return false;
    add_arrays(build_.variable(variable), variable->name, parts_[variable], out);
    return true;
  }

  void add_arrays(const Expr* place, const std::string& name, std::vector<Part>& parts,
                  Block& out) {
    const Type* type = place->type;
    if (!type->is_aggregate()) {
      Variable* array =
          build_.module.add(Variable{.name = name + "_of",
                                     .type = build_.types.array(type, copies_.capacity),
                                     .temporary = true});
      if (copies_.aligns_long_arrays && copies_.capacity >= vector_bytes * 4)
        array->align = vector_bytes;
      out.push_back(declare(array, copies_.starts_zeroed ? build_.zero(array->type) : nullptr,
                            body_.front().location));
      parts.push_back({place, build_.index(build_.variable(array), copies_.slot)});
    }
    for (const Field& field : type->fields) {
      if (!field.overlaid)
        add_arrays(build_.member(place, &field), name + "_" + field.name, parts, out);
    }
    for (std::uint64_t i = 0; type->is_array() && i < type->count; ++i) {
      add_arrays(build_.index(place, build_.literal(build_.types.i32(), i)),
                 name + std::to_string(i), parts, out);
    }
  }

  /// Fetches the kept variables that a stretch uses, and puts back those that it may change.
  Block with_transfers(Block stretch, bool is_last) {
    const Location location = stretch.front().location;
    const Usage usage(stretch);
    std::unordered_set<const Variable*> needed = used_in(stretch);
    Block before;
    Block after;
    for (Variable* variable : kept_ | std::views::reverse) {
      if (!needed.contains(variable)) continue;
      const bool is_new = std::ranges::count(stretch, variable, &Stmt::variable) != 0;
      if (const auto formula = recomputed_.find(variable); formula != recomputed_.end()) {
        if (is_new) continue;
        for_each_node(formula->second, [&](const Expr* node) { needed.insert(node->variable); });
        before.insert(before.begin(), declare(variable, formula->second, location));
        continue;
      }
      const std::vector<Part>& parts = parts_[variable];
      if (!is_new)
        before.insert(before.begin(),
                      declare(variable, assembled(build_.variable(variable), parts), location));
      if (is_last || (!is_new && usage.is_fixed(variable))) continue;
      for (const Part& part : parts) after.push_back(assign(part.kept, part.own, location));
    }
    for (Block* rest : {&stretch, &after}) std::ranges::move(*rest, std::back_inserter(before));
    return before;
  }

  const Expr* assembled(const Expr* place, const std::vector<Part>& parts) {
    const Type* type = place->type;
    if (!type->is_aggregate())
      return std::ranges::find_if(parts, [&](const Part& each) { return same(each.own, place); })
          ->kept;
    std::vector<const Expr*> operands;
    operands.reserve(type->fields.size() + type->count);
    for (const Field& field : type->fields) {
      operands.push_back(field.overlaid ? build_.zero(field.type)
                                        : assembled(build_.member(place, &field), parts));
    }
    for (std::uint64_t i = 0; type->is_array() && i < type->count; ++i)
      operands.push_back(
          assembled(build_.index(place, build_.literal(build_.types.i32(), i)), parts));
    return build_.aggregate(type, std::move(operands));
  }

  Builder& build_;
  Block& body_;
  const Copies& copies_;
  Usage usage_;
  std::unordered_set<const Variable*> own_;
  std::vector<Variable*> kept_;  // those that may outlive their stretch, in order of declaration
  /// Those of the loops around the statement at hand, which stay as they are while it is in scope.
  std::unordered_set<const Variable*> counters_;
  std::unordered_map<const Variable*, const Expr*> recomputed_;
  std::unordered_map<const Variable*, std::vector<Part>> parts_;
  std::uint64_t item_bytes_ = 0;
};

}  // namespace

std::optional<std::uint64_t> expand_scalars(Builder& build, Block& body, const Copies& copies) {
  return Expansion(build, body, copies).run();
}

}  // namespace clkc::schedule
