#include "opencl/legalize/lift_globals.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "analysis/usage.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace analysis;
using namespace ir;

namespace {

bool needs_lifting(const Variable* variable) {
  return variable != nullptr && !variable->is_automatic() && variable->space != Space::constant;
}

struct Written {
  std::size_t position;
  std::string name;
};

/// How the source knows a parameter or a part of a captured object. What it does not know goes
/// last.
Written as_written(const Function& function, const Variable* variable) {
  const std::string& name = variable->name;
  const bool is_captured = variable->storage == Variable::Storage::captured;
  Written best{function.written_parameters.size(), name};
  std::size_t longest = 0;
  for (std::size_t i = 0; i < function.written_parameters.size(); ++i) {
    const auto& [own, captured] = function.written_parameters[i];
    if (variable->is_automatic() && own == name) return {i, name};
    if (!is_captured || !captured || captured->size() <= longest ||
        !(name + "_").starts_with(*captured + "_"))
      continue;
    longest = captured->size();
    const std::string part = name.substr(longest);
    const bool is_implicit = own == "self" || own == "captures";
    const bool names_range = part.empty() || part == "_size";
    best = {i, !is_implicit ? own + part : names_range ? name : part.substr(1)};
  }
  return best;
}

class Lifter {
 public:
  explicit Lifter(Builder& build) : build_(build) {}

  void run() {
    const std::vector<Function*> functions = build_.module.functions();
    for (const Function* function : functions) {
      collect(*function);
      find_order(*function);
    }
    std::unordered_set<const Function*> entries;
    for (Kernel& kernel : build_.module.kernels) {
      for (const Function* top : kernel.top_functions()) entries.insert(top);
      lift_entry(kernel);
    }
    for (Function* function : functions) {
      if (!entries.contains(function)) lift(*function);
    }
  }

 private:
  void collect(const Function& function) {
    std::vector<Variable*>& used = used_[&function];
    std::unordered_set<const Variable*> seen;
    const auto add = [&](Variable* variable) {
      if (needs_lifting(variable) && seen.insert(variable).second) used.push_back(variable);
    };
    for_each_node(function.body, [&](const Expr* node) {
      add(node->variable);
      if (node->op == Op::address) addressed_.insert(root_of(node->operand())->variable);
      if (node->op == Op::call) std::ranges::for_each(used_[node->callee], add);
    });
    for_each_statement(function.body, [&](const Stmt& each) {
      if (each.is(Stmt::Kind::declare) && !each.variable->is_automatic() &&
          each.variable->may_change)
        addressed_.insert(each.variable);  // a schedule's own, which its items store to
    });
    // A range's size goes beside its pointer, and the fault record last.
    std::unordered_map<std::string, std::size_t> first_use;
    const auto stem = [](const Variable* variable) {
      return variable->name.ends_with("_size") ? variable->name.substr(0, variable->name.size() - 5)
                                               : variable->name;
    };
    for (const Variable* variable : used) first_use.try_emplace(stem(variable), first_use.size());
    std::ranges::stable_sort(used, {}, [&](const Variable* variable) {
      return std::tuple(variable->type->is_in_prelude, first_use[stem(variable)],
                        variable->name.size());
    });
  }

  void find_order(const Function& function) {
    std::vector<std::size_t> positions;
    positions.reserve(function.parameters.size() + used_[&function].size());
    for (const Variable* variable : function.parameters)
      positions.push_back(as_written(function, variable).position);
    for (const Variable* variable : used_[&function])
      positions.push_back(as_written(function, variable).position);
    std::vector<std::size_t>& order = orders_[&function];
    order.resize(positions.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return positions[i]; });
  }

  /// `all` has something for each of the function's own parameters, then for each lifted variable.
  template <class T>
  std::vector<T> in_written_order(const Function& function, const std::vector<T>& all) const {
    std::vector<T> ordered;
    ordered.reserve(all.size());
    for (const std::size_t i : orders_.at(&function)) ordered.push_back(all[i]);
    return ordered;
  }

  [[nodiscard]] bool by_pointer(const Variable* variable) const {
    return variable->space != Space::private_ || addressed_.contains(variable) ||
           contains_array(variable->type);
  }

  /// An array goes as a pointer to its first element, so that subscripts stay as they were.
  Variable* stand_in(const Variable* variable) {
    const Type* type = variable->type;
    if (by_pointer(variable))
      type = build_.types.pointer(type->is_array() ? type->element : type, variable->space);
    return build_.module.add(Variable{.name = variable->name, .type = type});
  }

  const Expr* address_of(const Expr* place, Space space) {
    if (place->op == Op::deref) return place->operand();
    return build_.module.add(Expr{.op = Op::address,
                                  .type = build_.types.pointer(storage_type(place), space),
                                  .operands = {place}});
  }

  const Expr* through(Variable* pointer, const Expr* use) {
    const Expr* value = build_.variable(pointer);
    if (use->type->is_array())
      value = build_.cast(build_.types.pointer(use->type, pointer->type->space), value);
    return build_.module.add(Expr{.op = Op::deref, .type = use->type, .operands = {value}});
  }

  const Expr* passed(Variable* variable,
                     const std::unordered_map<const Variable*, Variable*>& own) {
    if (const auto found = own.find(variable); found != own.end())
      return build_.variable(found->second);
    const Expr* place = build_.variable(variable);
    if (!by_pointer(variable)) return place;
    return address_of(
        place->type->is_array() ? build_.index(place, build_.zero(build_.types.i32())) : place,
        variable->space);
  }

  void rewrite(Function& function, const std::unordered_map<const Variable*, Variable*>& own) {
    build_.rewrite(function.body, [&](const Expr* node, bool) {
      if (const auto found = own.find(node->variable); found != own.end()) {
        return by_pointer(node->variable) ? through(found->second, node)
                                          : build_.variable(found->second);
      }
      if (node->op == Op::address && node->operand()->op == Op::deref)
        return node->operand()->operand();
      if (node->op == Op::index && node->operand()->op == Op::deref) {
        const Expr* array = node->operand()->operand();
        if (array->op == Op::byte_offset && array->operand(1)->is_literal(0) &&
            array->operand()->type->element == storage_type(node)) {
          return build_.module.add(
              Expr{.op = Op::deref,
                   .type = node->type,
                   .operands = {build_.pointer_add(array->operand(), node->operand(1))}});
        }
      }
      if (node->op != Op::call) return node;
      std::vector<const Expr*> arguments = node->operands;
      for (Variable* variable : used_[node->callee]) arguments.push_back(passed(variable, own));
      return build_.with_operands(node, in_written_order(*node->callee, arguments));
    });
  }

  void lift(Function& function) {
    std::unordered_map<const Variable*, Variable*> own;
    for (const Variable* variable : used_[&function]) {
      function.parameters.push_back(own[variable] = stand_in(variable));
      own[variable]->name = as_written(function, variable).name;
    }
    function.parameters = in_written_order(function, function.parameters);
    rewrite(function, own);
  }

  void lift_entry(Kernel& kernel) {
    for (Variable* variable : used_[kernel.entry]) {
      if (variable->storage == Variable::Storage::group) kernel.group_variables.push_back(variable);
      if (variable->storage != Variable::Storage::table) continue;
      kernel.arguments.push_back({.kind = Argument::Kind::table,
                                  .type = variable->type,
                                  .variable = variable,
                                  .table = variable});
    }
    std::unordered_map<const Variable*, Variable*> own;
    for (Argument& argument : kernel.arguments) {
      if (argument.variable->space != Space::global) continue;
      Variable* pointer = own[argument.variable] = stand_in(argument.variable);
      pointer->storage = Variable::Storage::captured;
      argument.variable = pointer;
    }
    for (Function* top : kernel.top_functions()) rewrite(*top, own);
  }

  Builder& build_;
  std::unordered_map<const Function*, std::vector<Variable*>> used_;
  std::unordered_map<const Function*, std::vector<std::size_t>> orders_;
  std::unordered_set<const Variable*> addressed_;
};

}  // namespace

void lift_globals(Builder& build) { Lifter(build).run(); }

}  // namespace clkc::opencl
