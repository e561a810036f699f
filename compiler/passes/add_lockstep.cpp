#include "passes/add_lockstep.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "ir/walk.hpp"
#include "passes/counted_loop.hpp"
#include "passes/lockstep_flatten.hpp"
#include "passes/lockstep_variance.hpp"
#include "passes/usage.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint64_t most_lanes = 64;  // CLK_LANES in the prelude's launch.cl
constexpr std::uint64_t most_bytes_of_a_lane = 256;

/// Checks that the launch cannot prove, printing, and whatever could hide a private address.
bool rules_out_lockstep(const Expr* node) {
  if (node->op == Op::bounded) return !node->proved_at_launch;
  if (node->op == Op::cast) return node->operand()->type->is_pointer();
  return node->op == Op::builtin && (node->builtin->atomic || node->builtin->name == "printf" ||
                                     node->builtin->name == "clk_from_private");
}

bool is_candidate(const Kernel& kernel) {
  bool has_loop = false;
  for (const Function* function : reachable_functions({kernel.item})) {
    has_loop |= any_statement(function->body, is_long_loop);
    if (any_node(function->body, rules_out_lockstep) ||
        any_statement(function->body,
                      [](const Stmt& each) { return each.is(Kind::fail) || each.is(Kind::label); }))
      return false;
  }
  return has_loop && !kernel.grouped;
}

/// Whether a value can be taken apart into numbers and global pointers, and put together again.
bool is_separable(const Type* type) {
  if (type->is_pointer()) return type->space == Space::global;
  if (type->is_array()) return is_separable(type->element);
  return !type->is_union && !type->holds_pointers && !has_overlaid_data(type) &&
         std::ranges::all_of(type->fields,
                             [](const Field& each) { return is_separable(each.type); });
}

class LockstepWriter {
 public:
  LockstepWriter(Builder& build, Function& flat, const Variance& variance)
      : build_(build),
        function_(flat),
        variance_(variance),
        usage_(flat.body),
        index_type_(build.types.launch_index()),
        lane_(build.module.add(Variable{.name = "lane", .type = index_type_, .loop_scoped = true})),
        lanes_(build.module.add(Variable{.name = "lanes", .type = index_type_})) {}

  /// False if the lanes' variables cannot be kept.
  bool run() {
    Variable* index = function_.parameters.back();
    Variable* first = build_.module.add(Variable{.name = "first", .type = index_type_});
    if (!usage_.is_fixed(index)) return false;
    function_.parameters.back() = first;
    function_.parameters.push_back(lanes_);
    if (std::ranges::any_of(function_.parameters,
                            [&](Variable* each) { return variance_.varies(each); }))
      return false;
    const Expr* sum = build_.binary(Op::add, build_.variable(first), build_.variable(lane_));
    recomputed_[index] =
        build_.module.add(Expr{.op = Op::cast, .type = index->type, .operands = {sum}});
    kept_.push_back(index);

    gather_stretches(function_.body);
    find_kept_variables();
    Block arrays;
    for (Variable* variable : kept_) {
      if (!recomputed_.contains(variable) && !add_arrays(variable, arrays)) return false;
    }
    for_each_stretch([&](Stmt& stretch) {
      stretch.body = with_transfers(std::move(stretch.body), &stretch == &function_.body.back());
    });
    declare_lane_counters();
    function_.body.insert(function_.body.begin(), arrays.begin(), arrays.end());
    return true;
  }

 private:
  /// One number of a kept variable, and this lane's element of the array for it.
  struct Part {
    const Expr* own;
    const Expr* kept;
  };

  [[nodiscard]] bool is_stretch(const Stmt& statement) const {
    return statement.is(Kind::loop) && mentions(statement.head, lane_);
  }

  template <class Visit>
  void for_each_stretch(const Visit& visit) {
    for_each_statement(function_.body, [&](Stmt& each) {
      if (is_stretch(each)) visit(each);
    });
  }

  Stmt new_stretch(Location location) {
    const Expr* lane = build_.variable(lane_);
    const Expr* next = build_.binary(Op::add, lane, build_.literal(index_type_, 1));
    return {.kind = Kind::loop,
            .location = location,
            .head = {{.kind = Kind::loop_condition,
                      .value = build_.binary(Op::less, lane, build_.variable(lanes_))}},
            .other = {assign(lane, next, location)}};
  }

  /// Wraps each run of the lanes' own statements in a loop.
  void gather_stretches(Block& block) {
    Block out;
    for (Stmt& statement : block) {
      const bool is_open = !out.empty() && is_stretch(out.back());
      if (!variance_.is_shared(statement)) {
        if (!is_open) out.push_back(new_stretch(statement.location));
        out.back().body.push_back(std::move(statement));
        continue;
      }
      statement.is_long_sum = false;
      for (Block* nested : {&statement.body, &statement.other}) gather_stretches(*nested);
      // A shared declaration need not cut a stretch in two.
      const bool moves_up = is_open && statement.is(Kind::declare) &&
                            !statement.variable->loop_scoped &&
                            !effects_of(out.back().body).writes_memory;
      out.insert(moves_up ? out.end() - 1 : out.end(), std::move(statement));
    }
    block = std::move(out);
  }

  void declare_lane_counters() {
    for_each_block(function_.body, [&](Block& block) {
      for (auto each = block.begin(); each != block.end(); ++each) {
        if (is_stretch(*each))
          each = block.insert(each, declare(lane_, build_.zero(index_type_), each->location)) + 1;
      }
    });
  }

  void find_kept_variables() {
    std::unordered_map<const Variable*, int> stretches_using;
    for_each_stretch([&](const Stmt& stretch) {
      for (const Variable* variable : used_in(stretch.body)) ++stretches_using[variable];
    });
    for_each_statement(function_.body, [&](const Stmt& each) {
      const std::optional<CountedLoop> loop =
          is_stretch(each) ? std::nullopt : as_counted_loop(each);
      const Variable* counter = loop ? root_of(loop->counter)->variable : nullptr;
      if (counter != nullptr && counter->loop_scoped && !variance_.varies(counter))
        counters_.insert(counter);
    });
    for_each_stretch([&](const Stmt& stretch) {
      for (const Stmt& each : stretch.body) {
        if (!each.is(Kind::declare)) continue;
        if (can_recompute(each)) recomputed_[each.variable] = each.value;
        if (can_recompute(each) || stretches_using[each.variable] > 1)
          kept_.push_back(each.variable);
      }
    });
  }

  /// An index that is worked out anew still shows the driver that lanes are neighbours in memory.
  [[nodiscard]] bool can_recompute(const Stmt& declaration) const {
    const Type* type = declaration.variable->type;
    if (declaration.value == nullptr || !usage_.is_fixed(declaration.variable) ||
        (!type->is_integer() && !type->is_pointer()))
      return false;
    return !any_node(declaration.value, [&](const Expr* node) {
      const Variable* used = node->variable;
      if (used == nullptr)
        return node->op == Op::deref || node->op == Op::call || node->op == Op::builtin;
      if (variance_.varies(used)) return !recomputed_.contains(used);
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
    return usage_.is_memory(variable) || any_node(function_.body, [&](const Expr* node) {
             return node->op == Op::index && root_of(node)->variable == variable &&
                    !is_constant_path(node);
           });
  }

  bool add_arrays(Variable* variable, Block& out) {
    lane_bytes_ += variable->type->size;
    if (lane_bytes_ > most_bytes_of_a_lane || !is_separable(variable->type) ||
        needs_memory(variable))
      return false;
    add_arrays(build_.variable(variable), variable->name, parts_[variable], out);
    return true;
  }

  void add_arrays(const Expr* place, const std::string& name, std::vector<Part>& parts,
                  Block& out) {
    const Type* type = place->type;
    if (!type->is_aggregate()) {
      Variable* array = build_.module.add(Variable{
          .name = name + "_of", .type = build_.types.array(type, most_lanes), .temporary = true});
      out.push_back(declare(array, nullptr, function_.location));
      parts.push_back({place, build_.index(build_.variable(array), build_.variable(lane_))});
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
  Function& function_;
  const Variance& variance_;
  Usage usage_;
  const Type* index_type_;
  Variable* lane_;
  Variable* lanes_;
  std::vector<Variable*> kept_;  // those that may outlive their stretch, in order of declaration
  std::unordered_set<const Variable*> counters_;  // shared ones, which no round sees change
  std::unordered_map<const Variable*, const Expr*> recomputed_;
  std::unordered_map<const Variable*, std::vector<Part>> parts_;
  std::uint64_t lane_bytes_ = 0;
};

}  // namespace

void add_lockstep(Builder& build, Kernel& kernel) {
  if (!is_candidate(kernel)) return;
  std::optional<Function> flat = flatten(build, *kernel.item);
  if (!flat) return;
  const Variance variance(*flat);
  if (!variance.keeps_step(flat->body) || !variance.stays_close(flat->body) ||
      !variance.branches_cheaply(flat->body) || !LockstepWriter(build, *flat, variance).run())
    return;
  flat->name = kernel.name + "_in_lockstep";
  kernel.lockstep = build.module.add(std::move(*flat));

  Block& entry = kernel.entry->body;
  std::vector<const Expr*> arguments = entry.back().value->operands;
  const Type* index_type = build.types.launch_index();
  const Expr* first = arguments.back();
  arguments.back() = build.cast(index_type, first);
  arguments.push_back(
      build.builtin(build.module.add(Builtin{"CLK_LANES_FROM"}), index_type, {first}));
  const Location location = entry.back().location;
  entry.insert(entry.end() - 1, {.kind = Kind::evaluate,
                                 .location = location,
                                 .value = build.call(kernel.lockstep, arguments, location)});
}

}  // namespace clkc::passes
