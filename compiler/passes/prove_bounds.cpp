#include "passes/prove_bounds.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <unordered_set>

#include "ir/constants.hpp"
#include "ir/walk.hpp"
#include "passes/symbolic_bounds.hpp"
#include "passes/usage.hpp"

namespace clkc::passes {

using namespace ir;
using Kind = Stmt::Kind;

namespace {

constexpr std::int64_t step_budget = 400000;
constexpr std::size_t most_facts = 48;

enum class Verdict : std::uint8_t { always_holds, provable, unprovable };

struct Findings {
  std::unordered_map<const Expr*, Verdict> verdicts;  // the worst over all calls and kernels
  std::unordered_map<const Function*, Usage> usages;

  [[nodiscard]] Verdict verdict(const Expr* check) const {
    const auto found = verdicts.find(check);
    return found != verdicts.end() ? found->second : Verdict::unprovable;
  }

  void note(const Expr* check, Verdict verdict) {
    Verdict& worst = verdicts.try_emplace(check, verdict).first->second;
    worst = std::max(worst, verdict);
  }
};

bool is_whole_number(const Type* type) { return type->is_integer() || type->is_bool(); }

/// What is under the casts that keep its value.
const Expr* widened(const Expr* node) {
  while (node->op == Op::cast && preserves_value(node->operand()->type, node->type))
    node = node->operand();
  return node;
}

bool is_assertion(const Stmt& statement) {
  return statement.is(Kind::if_) && statement.other.empty() && statement.body.size() == 1 &&
         statement.body.front().is(Kind::fail);
}

/// What is known at one point of a function.
struct State {
  std::unordered_map<const Variable*, Span> variables;
  std::vector<std::pair<const Expr*, Span>> facts;  // about expressions, from the guards passed

  std::vector<const Expr*> orderings;  // the guards passed that have the form `a < b`

  void forget(const Variable* variable) {
    std::erase_if(orderings, [&](const Expr* ordering) { return mentions(ordering, variable); });
    variables.erase(variable);
    std::erase_if(facts, [&](const auto& fact) { return mentions(fact.first, variable); });
  }

  void forget_written(const Block& block) {
    for_each_statement(block, [&](const Stmt& statement) {
      if (statement.target != nullptr && statement.target->op == Op::variable)
        forget(statement.target->variable);
    });
  }
};

/// Runs a kernel on intervals, following each call with its own arguments.
class Prover {
 public:
  Prover(Builder& build, const Kernel& kernel, Findings& findings)
      : build_(build), kernel_(kernel), findings_(findings) {}

  void run() {
    std::vector<Span> indexes;
    indexes.reserve(kernel_.rank);
    for (int d = 0; d < kernel_.rank; ++d)
      indexes.push_back(below(bounds_.leaf({.kind = Bound::Kind::extent, .low = d})));
    call(*kernel_.item, indexes);
    const std::vector<Function*> functions = reachable_functions({kernel_.item});
    const auto calls_blindly = [](const Function* function) {
      return any_node(function->body,
                      [](const Expr* node) { return node->op == Op::indirect_call; });
    };
    if (budget_ > 0 && std::ranges::none_of(functions, calls_blindly)) return;
    for (const Function* function : functions) {
      for_each_node(function->body,
                    [&](const Expr* node) { findings_.note(node, Verdict::unprovable); });
    }
  }

  [[nodiscard]] BoundsProof proof() const {
    std::vector<BoundsCheck> needed;
    for (const auto& [check, index, size] : obligations_) {
      if (findings_.verdicts.at(check) == Verdict::provable)
        needed.push_back({index, size, check->operand(1)->is_literal()});
    }
    return bounds_.proof(needed);
  }

 private:
  struct Activation {
    const Usage* usage;
    bool has_labels;
    std::optional<Span> result;
  };

  Span below(Span limit) { return bounds_.refine(bounds_.of_type(&u64_), Op::less, limit); }

  Span call(const Function& function, const std::vector<Span>& arguments) {
    Activation activation{
        &findings_.usages.try_emplace(&function, function.body).first->second,
        any_statement(function.body, [](const Stmt& each) { return each.is(Kind::label); }),
        {}};
    Activation* outer = std::exchange(activation_, &activation);
    State state;
    for (std::size_t i = 0; i < function.parameters.size(); ++i)
      set(function.parameters[i], arguments[i], state);
    run(function.body, state);
    activation_ = outer;
    const bool may_give_up = runs_on() && function.effects.may_fail;
    return may_give_up ? unknown(function.result)
                       : activation.result.value_or(unknown(function.result));
  }

  Span unknown(const Type* type) { return bounds_.of_type(is_whole_number(type) ? type : &u64_); }

  [[nodiscard]] bool is_tracked(const Variable* variable) const {
    const Usage& usage = *activation_->usage;
    return activation_->has_labels ? usage.is_fixed(variable) : !usage.is_memory(variable);
  }

  void set(const Variable* variable, Span value, State& state) const {
    state.forget(variable);
    if (is_whole_number(variable->type) && is_tracked(variable)) state.variables[variable] = value;
  }

  std::optional<Span> captured(const Expr* place) {
    if (!is_constant_path(place) || root_of(place)->variable->may_change) return std::nullopt;
    std::int64_t offset = 0;
    for (const Expr* part = place; part->is_part(); part = part->operand()) {
      offset += static_cast<std::int64_t>(
          part->op == Op::member ? part->field->offset : part->operand(1)->bits * part->type->size);
    }
    for (std::size_t i = 0; i < kernel_.arguments.size(); ++i) {
      const Argument& argument = kernel_.arguments[i];
      if (argument.size == root_of(place)->variable)
        return bounds_.leaf({.kind = Bound::Kind::range_size, .first = i});
      if (argument.variable != root_of(place)->variable || argument.kind == Argument::Kind::range)
        continue;
      return bounds_.leaf(
          {.kind = Bound::Kind::argument, .first = i, .low = offset, .type = place->type});
    }
    return std::nullopt;
  }

  Span launch_query(const Expr* node) {
    const std::string& name = node->builtin->name;
    if (!kernel_.grouped || node->operands.size() != 1 || !node->operand()->is_literal() ||
        node->operand()->bits >= static_cast<std::uint64_t>(kernel_.rank)) {
      return unknown(node->type);
    }
    const std::int64_t dimension = kernel_.rank - 1 - node->operand()->signed_value();
    const Span all = bounds_.leaf({.kind = Bound::Kind::extent, .low = dimension});
    const Span group = bounds_.leaf({.kind = Bound::Kind::group_extent, .low = dimension});
    if (name == "get_global_size" || name == "get_global_id")
      return name == "get_global_id" ? below(all) : all;
    if (name == "get_local_size" || name == "get_local_id")
      return name == "get_local_id" ? below(group) : group;
    const Span groups = bounds_.apply("divide", all, group);
    return name == "get_num_groups" ? groups
           : name == "get_group_id" ? below(groups)
                                    : unknown(node->type);
  }

  Span exact(const Expr* node, const State& state) {
    const Span value = evaluate(node, state);
    return is_whole_number(node->type) ? bounds_.fit(value, node->type) : value;
  }

  Span arithmetic(const Expr* node, const State& state) {
    if (node->op == Op::add || node->op == Op::subtract || node->op == Op::multiply) {
      const Span left = evaluate(node->operand(0), state);
      const Span right = evaluate(node->operand(1), state);
      Span result = bounds_.apply(node->op == Op::add        ? "add"
                                  : node->op == Op::multiply ? "multiply"
                                                             : "subtract",
                                  left, right);
      result.low_known = result.high_known = result.low_known && result.high_known;
      return result;
    }
    const Span left = exact(node->operand(0), state);
    const Span right = exact(node->operand(1), state);
    const bool right_known = right.low_known && right.high_known;
    switch (node->op) {
      case Op::remainder:
        return {bounds_.apply("remainder", left, right).node, left.low_known && right_known,
                right_known};
      case Op::bit_and: {
        const bool known = right_known || (left.low_known && left.high_known);
        return {bounds_.apply("bit_and", left, right).node, known, known};
      }
      case Op::shift_right: {
        const bool leaves_few =
            node->operand(1)->is_literal() && node->type->bits() - node->operand(1)->bits <= 16;
        Span result = bounds_.apply("shift_right", left, right);
        result.high_known |= leaves_few;
        return result;
      }
      default:
        return bounds_.apply(node->op == Op::divide       ? "divide"
                             : node->op == Op::shift_left ? "shift_left"
                                                          : "bit_or",
                             left, right);
    }
  }

  Span check(const Expr* node, const State& state) {
    const Span index = exact(node->operand(0), state);
    const Span size = exact(node->operand(1), state);
    const auto fixed_index = bounds_.constant_value(index);
    const auto fixed_size = bounds_.constant_value(size);
    Verdict verdict = index.low_known && index.high_known && size.high_known ? Verdict::provable
                                                                             : Verdict::unprovable;
    if (fixed_index && fixed_size) {
      verdict = clk::detail::bounds::is_index(*fixed_index, *fixed_size) ? Verdict::always_holds
                                                                         : Verdict::unprovable;
    }
    const auto repeats_guard = [&](const Expr* ordering) {
      return !ordering->operand()->type->is_signed &&
             same(widened(ordering->operand(0)), widened(node->operand(0))) &&
             same(widened(ordering->operand(1)), widened(node->operand(1)));
    };
    if (std::ranges::any_of(state.orderings, repeats_guard)) verdict = Verdict::always_holds;
    findings_.note(node, verdict);
    if (verdict == Verdict::provable) obligations_.emplace_back(node, index.node, size.node);
    return index;
  }

  /// Also judges the checks inside.
  Span evaluate(const Expr* node, const State& state) {
    --budget_;
    const Span value = compute(node, state);
    const auto fact = std::find_if(state.facts.rbegin(), state.facts.rend(),
                                   [&](const auto& each) { return same(each.first, node); });
    return fact != state.facts.rend() ? fact->second : value;
  }

  Span compute(const Expr* node, const State& state) {
    const bool is_whole = is_whole_number(node->type);
    if (node->op == Op::bounded) return check(node, state);
    if (node->op == Op::select || node->op == Op::logical_and || node->op == Op::logical_or) {
      evaluate(node->operand(0), state);
      const Span first =
          exact(node->operand(1), assuming(node->operand(0), node->op != Op::logical_or, state));
      if (node->op != Op::select) return unknown(node->type);
      return bounds_.apply("either", first,
                           exact(node->operand(2), assuming(node->operand(0), false, state)));
    }
    if (is_whole && node->is_binary() && node->op < Op::equal) return arithmetic(node, state);
    if (is_whole && node->op == Op::cast && is_whole_number(node->operand()->type)) {
      const bool widens = node->type->size > node->operand()->type->size;
      Span value = widens ? exact(node->operand(), state) : evaluate(node->operand(), state);
      value.high_known &= value.low_known;  // a negative number may become a huge one
      return value;
    }
    std::vector<Span> operands;
    operands.reserve(node->operands.size());
    for (const Expr* operand : node->operands) operands.push_back(evaluate(operand, state));
    if (node->op == Op::call && budget_ > 0 && (is_whole || node->callee->effects.may_fail))
      return call(*node->callee, operands);
    if (!is_whole) return unknown(node->type);
    if (node->is_literal()) {
      using clk::detail::bounds::number;
      return bounds_.constant(clk::detail::bounds::exactly(
          node->type->is_signed ? number{node->signed_value()} : number{node->bits}));
    }
    if (node->op == Op::negate)
      return bounds_.apply("multiply", operands[0], bounds_.constant({-1, -1}));
    if (node->op == Op::builtin) return launch_query(node);
    if (const auto known = state.variables.find(node->variable); known != state.variables.end())
      return known->second;
    return captured(node).value_or(unknown(node->type));
  }

  [[nodiscard]] bool is_stable(const Expr* node) const {
    return !any_node(node, [&](const Expr* part) {
      return part->op == Op::deref || part->op == Op::call || part->op == Op::bounded ||
             (part->op == Op::builtin && !part->builtin->pure) ||
             (part->op == Op::variable &&
              !(part->variable->type->is_aggregate() ? activation_->usage->is_fixed(part->variable)
                                                     : is_tracked(part->variable)));
    });
  }

  void learn(const Expr* node, Op comparison, Span limit, const State& before, State& state) {
    if (node->is_literal() || !is_stable(node)) return;
    const Span refined = bounds_.refine(exact(node, before), comparison, limit);
    if (node->op == Op::variable) {
      state.variables[node->variable] = refined;
      return;
    }
    if (state.facts.size() >= most_facts) state.facts.erase(state.facts.begin());
    state.facts.emplace_back(node, refined);
    if (node->op != Op::cast || !is_whole_number(node->operand()->type)) return;
    if (preserves_value(node->operand()->type, node->type))
      return learn(node->operand(), comparison, limit, before, state);
    // `size_t(i) < n` also says that i is not negative, or else n is huge and this gives nothing.
    if (!node->type->is_signed && node->operand()->type->size <= node->type->size) {
      const Span signed_view = bounds_.fit(refined, node->operand()->type);
      learn(node->operand(), Op::equal, {signed_view.node, refined.high_known, refined.high_known},
            before, state);
    }
  }

  /// What a call of a one-line test such as `inside(x, y)` says about its arguments; null if
  /// unclear.
  const Expr* predicate_of(const Expr* call) {
    const Function& callee = *call->callee;
    if (callee.body.size() != 1 || !callee.effects.pure() || callee.effects.reads_memory ||
        callee.body.front().value == nullptr ||
        !std::ranges::all_of(
            callee.parameters,
            [](const Variable* parameter) { return parameter->type->is_number(); }) ||
        any_node(callee.body, [](const Expr* node) { return node->op == Op::address; })) {
      return nullptr;
    }
    return build_.rewrite(callee.body.front().value, true, [&](const Expr* node, bool) {
      const auto parameter = std::ranges::find(callee.parameters, node->variable);
      return parameter != callee.parameters.end()
                 ? call->operand(parameter - callee.parameters.begin())
                 : node;
    });
  }

  /// Whether constants alone show that the test has this outcome.
  bool is_settled(const Expr* test, bool outcome, const State& state) {
    if (test->op == Op::logical_not) return is_settled(test->operand(), !outcome, state);
    if (test->op == (outcome ? Op::logical_and : Op::logical_or)) {
      return is_settled(test->operand(0), outcome, state) &&
             is_settled(test->operand(1), outcome, state);
    }
    if (!test->is_comparison() || !test->operand()->type->is_integer()) return false;
    const auto otherwise = bounds_.constant_value(bounds_.refine(
        exact(test->operand(0), state), outcome ? opposite_comparison(test->op) : test->op,
        exact(test->operand(1), state)));
    return otherwise && otherwise->empty();
  }

  State assuming(const Expr* test, bool holds, State state) {
    budget_ -= static_cast<std::int64_t>(state.variables.size() / 8);
    if (budget_ < 0 || activation_->has_labels) return state;
    if (test->op == Op::logical_not) return assuming(test->operand(), !holds, std::move(state));
    if (test->op == (holds ? Op::logical_and : Op::logical_or)) {
      return assuming(test->operand(1), holds, assuming(test->operand(0), holds, std::move(state)));
    }
    if (const Expr* inner = test->op == Op::call ? predicate_of(test) : nullptr)
      return assuming(inner, holds, std::move(state));
    if (const auto named = conditions_.find(test->variable); named != conditions_.end()) {
      return assuming(named->second, holds, std::move(state));
    }
    if (!test->is_comparison() || !test->operand()->type->is_integer()) return state;
    const Op comparison = holds ? test->op : opposite_comparison(test->op);
    State refined = state;
    if ((comparison == Op::less || comparison == Op::greater) && is_stable(test) &&
        refined.orderings.size() < most_facts) {
      const std::size_t smaller = comparison == Op::less ? 0 : 1;
      refined.orderings.push_back(
          build_.binary(Op::less, test->operand(smaller), test->operand(1 - smaller)));
      if (refined.orderings.back()->op != Op::less) refined.orderings.pop_back();
    }
    learn(test->operand(0), comparison, exact(test->operand(1), state), state, refined);
    learn(test->operand(1), mirrored_comparison(comparison), exact(test->operand(0), state), state,
          refined);
    return refined;
  }

  /// In a kernel with barriers an item runs on after it fails, so an assert guards nothing.
  [[nodiscard]] bool ends(const Block& block) const {
    return leaves(block) && !(runs_on() && any_statement(block, [](const Stmt& each) {
                                return each.is(Kind::fail);
                              }));
  }

  [[nodiscard]] bool runs_on() const { return kernel_.item->effects.synchronises; }

  void run_if(const Stmt& statement, State& state) {
    if (is_assertion(statement)) {
      findings_.note(statement.value, is_settled(statement.value, false, state)
                                          ? Verdict::always_holds
                                          : Verdict::unprovable);
    }
    State taken = assuming(statement.value, true, state);
    State skipped = assuming(statement.value, false, state);
    run(statement.body, taken);
    run(statement.other, skipped);
    if (!switches_.empty() && is_jump_target(statement)) {
      state = switches_.back();
      return;
    }
    if (ends(statement.body) != ends(statement.other)) {
      state = std::move(ends(statement.body) ? skipped : taken);
      return;
    }
    for (const Block* branch : {&statement.body, &statement.other}) {
      for_each_statement(*branch, [&](const Stmt& each) {
        if (each.target == nullptr || each.target->op != Op::variable) return;
        const Variable* variable = each.target->variable;
        state.forget(variable);
        if (!taken.variables.contains(variable) || !skipped.variables.contains(variable)) return;
        state.variables[variable] =
            bounds_.apply("either", bounds_.fit(taken.variables[variable], variable->type),
                          bounds_.fit(skipped.variables[variable], variable->type));
      });
    }
  }

  /// All the values of a variable that only the loop's step changes, and always in one direction.
  std::optional<Span> counter_values(const Stmt& loop, const Stmt& step, const State& before,
                                     const State& inside) {
    if (!step.is(Kind::assign) || step.target->op != Op::variable || !step.value->is_binary())
      return std::nullopt;
    const Variable* counter = step.target->variable;
    const Type* type = counter->type;
    if (!before.variables.contains(counter) || activation_->usage->of(counter).writes != 1 ||
        type->size < 4 || step.value->operand(0)->variable != counter) {
      return std::nullopt;
    }
    const Span start = bounds_.fit(before.variables.at(counter), type);
    const Span limits = bounds_.of_type(type);
    const Op op = step.value->op;
    const Expr* amount = step.value->operand(1);
    if (op == Op::shift_right ||
        (op == Op::divide && amount->is_literal() && amount->signed_value() > 0)) {
      return bounds_.apply("either", bounds_.apply("either", start, bounds_.constant({0, 0})),
                           bounds_.apply("shift_right", start, bounds_.constant({63, 63})));
    }
    if (op != Op::add && op != Op::subtract) return std::nullopt;
    // An unsigned counter may wrap, unless the loop's own test stops it first.
    const Expr* test = loop.head.size() == 1 && loop.head.front().is(Kind::loop_condition)
                           ? loop.head.front().value
                           : nullptr;
    const bool is_stopped = test != nullptr && amount->is_literal(1) &&
                            test->op == (op == Op::add ? Op::less : Op::greater) &&
                            test->operand(0)->variable == counter;
    if (!type->is_signed && !is_stopped) return std::nullopt;
    Span stride = exact(amount, inside);
    if (op == Op::subtract) stride = bounds_.apply("multiply", stride, bounds_.constant({-1, -1}));
    const bool is_steady = stride.low_known && stride.high_known;
    return Span{bounds_.apply("equal_to", bounds_.apply("counting", start, stride), limits).node,
                is_steady && (op == Op::add ? start.low_known : limits.low_known),
                is_steady && op == Op::subtract && start.high_known};
  }

  /// `for (first = 0; first < n; first += 16)` stops well short of `n - 1` if 16 divides `n`.
  void keep_to_strides(const Stmt& step, const State& before, const State& outside, State& inside) {
    const Variable* counter = step.target != nullptr ? step.target->variable : nullptr;
    if (!before.variables.contains(counter) || !inside.variables.contains(counter) ||
        step.value->op != Op::add || step.value->operand(0)->variable != counter ||
        step.value->operand(1)->is_literal(1) || activation_->usage->of(counter).writes != 1 ||
        counter->type->size < 4) {
      return;
    }
    const Span stride = exact(step.value->operand(1), outside);
    // An unsigned counter that wraps keeps its remainder only by a power of two.
    if (!counter->type->is_signed &&
        !std::has_single_bit(step.value->operand(1)->is_literal() ? step.value->operand(1)->bits
                                                                  : 0))
      return;
    const Span start = bounds_.fit(before.variables.at(counter), counter->type);
    Span& values = inside.variables[counter];
    const Span steps = bounds_.apply(
        "multiples", bounds_.apply("subtract", bounds_.fit(values, counter->type), start), stride);
    values.node = bounds_
                      .apply("equal_to", bounds_.fit(values, counter->type),
                             bounds_.apply("add", start, steps))
                      .node;
  }

  void run_loop(const Stmt& loop, State& state) {
    const State before = state;
    for (const Block* part : {&loop.head, &loop.body, &loop.other}) state.forget_written(*part);
    State inside = state;
    for (const Stmt& step : loop.other) {
      if (const auto values = counter_values(loop, step, before, state))
        inside.variables[step.target->variable] = *values;
    }
    run(loop.head, inside);
    for (const Stmt& step : loop.other) keep_to_strides(step, before, state, inside);
    State at_step = inside;
    at_step.forget_written(loop.body);
    run(loop.body, inside);
    run(loop.other, at_step);
  }

  void run(const Block& block, State& state) {
    for (const Stmt& statement : block) {
      if (budget_ < 0) return;
      if (statement.target != nullptr) evaluate(statement.target, state);
      const Variable* variable =
          statement.target != nullptr ? statement.target->variable : statement.variable;
      const Span value = statement.value != nullptr ? evaluate(statement.value, state) : Span{};
      if (variable != nullptr)
        set(variable, statement.value != nullptr ? value : unknown(variable->type), state);
      if (statement.is(Kind::declare) && statement.value != nullptr && variable->type->is_bool() &&
          activation_->usage->is_fixed(variable) &&
          !any_node(statement.value,
                    [&](const Expr* part) {
                      return part->variable != nullptr &&
                             !activation_->usage->is_fixed(part->variable);
                    }) &&
          is_stable(statement.value)) {
        conditions_[variable] = statement.value;
      }
      if (statement.is(Kind::if_)) run_if(statement, state);
      if (statement.is(Kind::loop)) run_loop(statement, state);
      if (statement.is(Kind::loop_condition))
        state = assuming(statement.value, true, std::move(state));
      if (statement.is(Kind::case_)) state = switches_.back();
      if (statement.is(Kind::switch_)) {
        state.forget_written(statement.body);
        State inside = switches_.emplace_back(state);
        run(statement.body, inside);
        switches_.pop_back();
      }
      if (statement.is(Kind::return_) && statement.value != nullptr &&
          is_whole_number(statement.value->type)) {
        const Span returned = bounds_.fit(value, statement.value->type);
        activation_->result =
            bounds_.apply("either", activation_->result.value_or(returned), returned);
      }
    }
  }

  Builder& build_;
  const Kernel& kernel_;
  Findings& findings_;
  SymbolicBounds bounds_;
  const Type u64_{.kind = Type::Kind::integer, .size = 8};
  Activation* activation_ = nullptr;
  std::vector<State> switches_;
  std::unordered_map<const Variable*, const Expr*> conditions_;  // what named bools stand for
  std::vector<std::tuple<const Expr*, std::size_t, std::size_t>> obligations_;
  std::int64_t budget_ = step_budget;
};

const Expr* with_verdicts(Builder& build, const Findings& findings, bool at_launch,
                          const Expr* node) {
  if (node == nullptr) return nullptr;
  std::vector<const Expr*> operands = node->operands;
  for (const Expr*& operand : operands)
    operand = with_verdicts(build, findings, at_launch, operand);
  const Verdict verdict = node->op == Op::bounded ? findings.verdict(node) : Verdict::unprovable;
  if (verdict == Verdict::always_holds) return operands.front();
  if (verdict == Verdict::unprovable || !at_launch)
    return build.with_operands(node, std::move(operands));
  Expr marked = *node;
  marked.operands = std::move(operands);
  marked.proved_at_launch = true;
  return build.module.add(std::move(marked));
}

void prove(Builder& build, bool at_launch) {
  Findings findings;
  std::deque<Prover> provers;
  for (const Kernel& kernel : build.module.kernels) {
    Prover& prover = provers.emplace_back(build, kernel, findings);
    if (kernel.item->effects.may_fail) prover.run();
  }
  for (std::size_t i = 0; i < provers.size() && at_launch; ++i)
    build.module.kernels[i].proof = provers[i].proof();
  for (Function* function : build.module.functions()) {
    for_each_block(function->body, [&](Block& block) {
      std::erase_if(block, [&](const Stmt& statement) {
        return is_assertion(statement) &&
               findings.verdict(statement.value) == Verdict::always_holds;
      });
      for (Stmt& statement : block) {
        statement.target = with_verdicts(build, findings, at_launch, statement.target);
        statement.value = with_verdicts(build, findings, at_launch, statement.value);
      }
    });
    function->effects = effects_of(function->body);
  }
}

}  // namespace

void remove_needless_checks(Builder& build) { prove(build, false); }

void prove_bounds(Builder& build) { prove(build, true); }

}  // namespace clkc::passes
