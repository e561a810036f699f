#include "schedule/lockstep_writer.hpp"

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

#include "analysis/counted_loop.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/lockstep_flatten.hpp"
#include "schedule/lockstep_variance.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint64_t most_bytes_of_a_lane = 256;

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
  LockstepWriter(Builder& build, Function& flat, const Lanes& lanes)
      : build_(build),
        function_(flat),
        lanes_(lanes),
        variance_(flat, lanes),
        usage_(flat.body),
        lane_(lanes.lane),
        index_type_(lane_->type) {}

  bool run() {
    Variable* index = function_.parameters.back();
    Variable* first = build_.module.add(Variable{.name = "first", .type = index_type_});
    if (!usage_.is_fixed(index)) return false;
    function_.parameters.back() = first;
    function_.parameters.push_back(lanes_.all.to->variable);
    if (std::ranges::any_of(function_.parameters,
                            [&](Variable* each) { return variance_.varies(each); }))
      return false;
    const Expr* sum = build_.binary(Op::add, build_.variable(first), build_.variable(lane_));
    recomputed_[index] =
        build_.module.add(Expr{.op = Op::cast, .type = index->type, .operands = {sum}});
    kept_.push_back(index);

    gather_stretches(function_.body, lanes_.all, false);
    find_kept_variables();
    Block arrays;
    for (Variable* variable : kept_) {
      variable->loop_scoped = false;
      if (!recomputed_.contains(variable) && !add_arrays(variable, arrays)) return false;
    }
    for_each_stretch([&](Stmt& stretch) {
      stretch.body = with_transfers(std::move(stretch.body), &stretch == &function_.body.back());
    });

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

  void open_stretch(LaneRange range, bool is_repeated, Location location, Block& out) {
    const Expr* lane = build_.variable(lane_);
    const Expr* next = build_.binary(Op::add, lane, build_.literal(index_type_, 1));
    out.push_back(declare(lane_, range.from, location));
    Stmt& stretch = out.emplace_back(loop_while(build_.binary(Op::less, lane, range.to), {},
                                                {assign(lane, next, location)}, location));
    if (range.form == LaneRange::Form::unrolled) stretch.text = "unroll";
    stretch.wants_wide_vectors = is_repeated && range.form == LaneRange::Form::wide;
  }

  static bool starts_long_loop(const Stmt& statement, const Block& block) {
    return statement.is(Kind::declare) && statement.variable->loop_scoped &&
           &statement != &block.back() && is_long_loop(*std::next(&statement));
  }

  /// Wraps each run of the lanes' own statements in a loop.
  void gather_stretches(Block& block, LaneRange range, bool is_loop_body) {
    Block out;
    bool did_loop = false;
    for (Stmt& statement : block) {
      const bool is_open = !out.empty() && is_stretch(out.back());
      if (!variance_.is_shared(statement)) {
        // A long loop would keep the rest of its stretch from vectors.
        const bool loops = has_long_loop(statement) || starts_long_loop(statement, block);
        if (!is_open || loops != did_loop)
          open_stretch(range, is_loop_body && !loops, statement.location, out);
        did_loop = loops;
        out.back().body.push_back(std::move(statement));
        continue;
      }
      statement.is_long_sum = false;
      if (const auto part = lanes_.narrowings.find(statement.variable);
          part != lanes_.narrowings.end())
        range = part->second;
      for (Block* nested : {&statement.body, &statement.other})
        gather_stretches(*nested, range, statement.is(Kind::loop));
      // A shared declaration need not cut a stretch in two.
      const bool moves_up = is_open && statement.is(Kind::declare) &&
                            !statement.variable->loop_scoped &&
                            !effects_of(out.back().body).writes_memory;
      out.insert(moves_up ? out.end() - 2 : out.end(), std::move(statement));
    }
    block = std::move(out);
  }

  void find_kept_variables() {
    std::unordered_map<const Variable*, int> stretches_using;
    for_each_stretch([&](const Stmt& stretch) {
      for (const Variable* variable : used_in(stretch.body)) ++stretches_using[variable];
    });
    keep_variables(function_.body, stretches_using);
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
  const Lanes& lanes_;
  Variance variance_;
  Usage usage_;
  Variable* lane_;
  const Type* index_type_;
  std::vector<Variable*> kept_;  // those that may outlive their stretch, in order of declaration
  /// Those of the loops around the statement at hand, which stay as they are while it is in scope.
  std::unordered_set<const Variable*> counters_;
  std::unordered_map<const Variable*, const Expr*> recomputed_;
  std::unordered_map<const Variable*, std::vector<Part>> parts_;
  std::uint64_t lane_bytes_ = 0;
};

}  // namespace

bool write_lockstep(Builder& build, Function& flat, const Lanes& lanes) {
  return LockstepWriter(build, flat, lanes).run();
}

}  // namespace clkc::schedule
