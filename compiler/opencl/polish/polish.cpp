#include "opencl/polish/polish.hpp"

#include <algorithm>
#include <map>

#include "analysis/usage.hpp"
#include "ir/builtins.hpp"
#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::uint32_t heaviest_joined = 48;

bool has_effects(const Expr* value) { return any_node(value, has_side_effects); }

/// Writes a choice of the smaller or larger of two numbers as a call, which names each only once.
class Extremes {
 public:
  explicit Extremes(Builder& build) : build_(build) {}

  const Expr* as_call(const Expr* node) {
    if (node->op != Op::select || node->operand()->op != Op::less || !node->type->is_number() ||
        node->type->size < 4 || node->type->is_in_prelude)
      return node;
    const Expr* test = node->operand();
    const Expr* b = node->operand(1);
    const Expr* a = node->operand(2);
    const bool is_max = same(test->operand(0), a) && same(test->operand(1), b);
    const bool is_min = same(test->operand(0), b) && same(test->operand(1), a);
    if ((!is_max && !is_min) || has_effects(test)) return node;
    if (node->type->is_integer()) {
      if (a->is_literal()) std::swap(a, b);
      return build_.builtin(is_max ? "max" : "min", node->type, {a, b});
    }
    if (is_plain(a) && is_plain(b)) return node;
    return build_.call(floating_function(node->type, is_max), {a, b}, {});
  }

 private:
  static bool is_plain(const Expr* value) {
    return value->weight <= 4 && (value->variable == nullptr || !value->variable->is_anonymous);
  }

  /// OpenCL's own differ from C++'s for NaNs.
  Function* floating_function(const Type* type, bool is_max) {
    Function*& function = functions_[{type, is_max}];
    if (function != nullptr) return function;
    function = build_.module.add(
        Function{.name = is_max ? "max" : "min", .owner = type, .result = type, .effects = {}});
    for (const char* name : {"a", "b"})
      function->parameters.push_back(build_.module.add(Variable{.name = name, .type = type}));
    const Expr* a = build_.variable(function->parameters[0]);
    const Expr* b = build_.variable(function->parameters[1]);
    const Expr* takes_b = is_max ? build_.binary(Op::less, a, b) : build_.binary(Op::less, b, a);
    function->body = {{.kind = Kind::return_, .value = build_.select(takes_b, b, a)}};
    return function;
  }

  Builder& build_;
  std::map<std::pair<const Type*, bool>, Function*> functions_;
};

class Joiner {
 public:
  Joiner(Builder& build, const Function& function) : build_(build), usage_(function.body) {}

  void join(Block& block) {
    Block out;
    out.reserve(block.size());
    for (Stmt& statement : block) {
      if (!out.empty() && chooses(statement, out.back())) {
        const Expr* choice = build_.select(statement.value, statement.body.front().value,
                                           statement.other.front().value);
        statement = declare(out.back().variable, choice, statement.location);
        chosen_.push_back(statement.variable);
        out.pop_back();
      }
      while (!out.empty() && can_move(out.back(), statement)) {
        build_.rewrite(statement, [&](const Expr* node, bool) {
          return node->variable == out.back().variable ? out.back().value : node;
        });
        out.pop_back();
      }
      out.push_back(std::move(statement));
    }
    block = std::move(out);
  }

 private:
  /// Whether both branches do nothing but set the temporary that was just declared.
  [[nodiscard]] bool chooses(const Stmt& branch, const Stmt& declaration) const {
    const Variable* variable = declaration.variable;
    const auto sets_it = [&](const Block& arm) {
      return arm.size() == 1 && arm.front().is(Kind::assign) &&
             arm.front().target->variable == variable &&
             arm.front().value->weight <= heaviest_joined;
    };
    return branch.is(Kind::if_) && variable != nullptr && variable->temporary &&
           variable->type->is_number() && declaration.value == nullptr &&
           usage_.of(variable).writes == 2 && !usage_.is_memory(variable) &&
           !has_effects(branch.value) && sets_it(branch.body) && sets_it(branch.other);
  }

  [[nodiscard]] bool reads_memory(const Expr* value) const {
    bool reads = any_node(value, [](const Expr* node) {
      return node->op == Op::call && node->callee->effects.reads_memory;
    });
    for_each_access(value, Access::read, [&](const Expr* place, Access access) {
      const Variable* variable = root_of(place)->variable;
      reads |= access == Access::read && (variable == nullptr || usage_.is_memory(variable));
    });
    return reads;
  }

  /// Whether the two may be computed in either order.
  [[nodiscard]] bool commute(const Expr* first, const Expr* second) const {
    if (has_effects(first)) return !has_effects(second) && !reads_memory(second);
    return !has_effects(second) || !reads_memory(first);
  }

  /// The operations around the temporary's use come after it anyway. All beside it must commute.
  [[nodiscard]] bool fits_in(const Expr* user, const Stmt& declaration) const {
    const bool is_lazy = user->is_conditional();
    if (is_lazy && !mentions(user->operand(), declaration.variable) &&
        has_effects(declaration.value))
      return false;
    // A prelude's macro may drop or repeat an argument.
    if (user->op == Op::builtin && user->builtin->name.starts_with("clk_") &&
        kind_of(*user->builtin) != BuiltinKind::instruction && has_effects(declaration.value))
      return false;
    return std::ranges::all_of(user->operands, [&](const Expr* operand) {
      return mentions(operand, declaration.variable) ? fits_in(operand, declaration)
                                                     : commute(declaration.value, operand);
    });
  }

  [[nodiscard]] bool can_move(const Stmt& declaration, const Stmt& next) const {
    const Variable* variable = declaration.variable;
    if (variable == nullptr || declaration.value == nullptr || next.value == nullptr ||
        !variable->temporary || !variable->type->is_number() || usage_.of(variable).reads != 1 ||
        declaration.value->weight + next.value->weight > heaviest_joined)
      return false;
    const bool is_fixed =
        usage_.is_fixed(variable) || (!chosen_.empty() && chosen_.back() == variable);
    if (!is_fixed || !mentions(next.value, variable) || !fits_in(next.value, declaration))
      return false;
    // The store itself comes last, but finding its place may not.
    bool finds_place = true;
    for (const Expr* place = next.target; place != nullptr && place->op != Op::variable;
         place = place->is_part() ? place->operand() : nullptr) {
      if (place->op != Op::member)
        finds_place &= commute(declaration.value, place->operands.back());
    }
    return finds_place;
  }

  Builder& build_;
  Usage usage_;
  std::vector<const Variable*> chosen_;
};

std::string name_for_result(const Function& callee) {
  static const std::map<std::string, std::string> nouns = {
      {"add", "sum"},      {"sub", "difference"}, {"mul", "product"},   {"div", "quotient"},
      {"cmul", "product"}, {"cmulf", "product"},  {"cdiv", "quotient"}, {"cdivf", "quotient"},
      {"min", "least"},    {"max", "greatest"},   {"lambda", "result"}, {"call", "result"}};
  const auto found = nouns.find(callee.name);
  return found != nouns.end() ? found->second : callee.name + "_result";
}

/// Empty if the value suggests none.
std::string name_for(const Expr* value) {
  switch (value->op) {
    case Op::add:
      return "sum";
    case Op::subtract:
    case Op::pointer_difference:
      return "difference";
    case Op::multiply:
      return "product";
    case Op::divide:
      return "quotient";
    case Op::remainder:
      return "rest";
    case Op::cast:
      return name_for(value->operand());
    case Op::member:
      return value->field->name;
    case Op::call:
      return name_for_result(*value->callee);
    default:
      return value->type->is_closure ? "captures" : "";
  }
}

}  // namespace

void polish(Builder& build) {
  build.folds_on_rewrite = false;
  Extremes extremes(build);
  for (Function* function : build.module.functions()) {
    build.rewrite(function->body, [&](const Expr* node, bool) { return extremes.as_call(node); });
    Joiner joiner(build, *function);
    for_each_block(function->body, [&](Block& block) { joiner.join(block); });
    for_each_statement(function->body, [](const Stmt& statement) {
      if (statement.variable == nullptr || !statement.variable->is_anonymous ||
          statement.value == nullptr)
        return;
      if (std::string name = name_for(statement.value); !name.empty())
        statement.variable->name = std::move(name);
    });
  }
}

}  // namespace clkc::opencl
