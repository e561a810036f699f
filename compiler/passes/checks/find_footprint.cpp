#include "passes/checks/find_footprint.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

#include "analysis/usage.hpp"
#include "ir/constants.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;
using clk::detail::footprint::op;
using clk::detail::footprint::term;
using clk::detail::footprint::touch;

namespace {

constexpr std::size_t most_terms = 1000;
constexpr std::size_t most_touches = 24;
constexpr std::uint64_t longest_table = 32;
constexpr int step_budget = 4000;

/// The number of a term. It has none if memory decides.
using Term = std::optional<std::uint16_t>;

/// An integer, a pointer as bytes into an argument, or an aggregate. That has its `members`, or is
/// a copy of those bytes, which count as read only when they are used.
struct Known {
  Term term = {};
  std::optional<std::uint16_t> argument = {};
  std::vector<Known> members = {};

  bool operator==(const Known&) const = default;
};

class FootprintFinder {
 public:
  explicit FootprintFinder(Kernel& kernel) : kernel_(kernel) {}

  void run() {
    std::vector<Known> indexes;
    indexes.reserve(kernel_.rank);
    for (int d = 0; d < kernel_.rank; ++d) indexes.push_back({add({op::index, 8, true, 0, 0, d})});
    if (kernel_.grouped) indexes.clear();  // it asks for them
    call(*kernel_.item, indexes, number(1));
    const auto is_elsewhere = [&](const touch& each) {
      return each.argument != touches_.front().argument;
    };
    if (std::ranges::none_of(touches_, &touch::writes) ||
        std::ranges::none_of(touches_, is_elsewhere))
      return;
    for (touch each : touches_) {
      each.condition = keep(each.condition);
      each.offset = keep(each.offset);
      kernel_.touches.push_back(each);
    }
  }

 private:
  struct Activation {
    const Usage* usage;
    std::unordered_map<const Variable*, Known> variables = {};
    Known result = {};
    int returns = 0;
  };

  std::uint16_t keep(std::uint16_t number) {
    if (const auto known = kept_.find(number); known != kept_.end()) return known->second;
    term copy = terms_[number];
    if (copy.operation >= op::add || copy.operation == op::iteration) copy.first = keep(copy.first);
    if (copy.operation >= op::add) copy.second = keep(copy.second);
    if (copy.operation == op::select) copy.value = keep(copy.value);
    kernel_.terms.push_back(copy);
    return kept_[number] = kernel_.terms.size() - 1;
  }

  Term add(const term& made) {
    if (terms_.size() >= most_terms) return {};
    const auto [entry, is_new] = numbers_.try_emplace(made, terms_.size());
    if (is_new) terms_.push_back(made);
    return entry->second;
  }

  Term number(std::int64_t value) { return add({op::constant, 8, true, 0, 0, value}); }

  Term apply(op operation, Term first, Term second, const Type* type = nullptr) {
    if (!first || !second) return {};
    return add({operation, static_cast<std::uint8_t>(type != nullptr ? type->size : 8),
                type == nullptr || type->is_signed, *first, *second, 0});
  }

  Term both(Term a, Term b) {
    if (!a && !b) return {};
    if (a == number(0) || b == number(0)) return number(0);
    return a == number(1) ? b : apply(op::bit_and, a, b);
  }
  Term negated(Term test) { return apply(op::equal, test, number(0)); }
  Term choose(Term test, Term a, Term b) {
    return test && a && b ? add({op::select, 8, true, *a, *b, *test}) : Term();
  }

  std::optional<std::int64_t> constant(Term number) const {
    return number && terms_[*number].operation == op::constant
               ? std::optional(terms_[*number].value)
               : std::nullopt;
  }

  Known moved(const Known& pointer, Term count, std::uint64_t size) {
    const auto start = constant(pointer.term);
    const auto steps = constant(count);
    if (start && steps)
      return {number(static_cast<std::int64_t>(*start + *steps * size)), pointer.argument};
    return {apply(op::add, pointer.term,
                  apply(op::multiply, count, number(static_cast<std::int64_t>(size)))),
            pointer.argument};
  }

  bool is_in_range(const Known& at) const {
    return at.argument && kernel_.arguments[*at.argument].kind == Argument::Kind::range;
  }

  /// The value of a range's pointer or size, and the address of any other capture.
  Known captured(const Variable* variable) {
    for (std::size_t i = 0; i < kernel_.arguments.size() && !variable->may_change; ++i) {
      const Argument& argument = kernel_.arguments[i];
      const auto position = static_cast<std::uint16_t>(i);
      if (argument.size == variable) return {add({op::range_size, 8, false, position, 0, 0})};
      if (argument.variable == variable) return {number(0), position};
    }
    return {};
  }

  Known load(const Known& at, const Type* type, Term when) {
    if (!at.argument) return {};
    if (type->is_aggregate()) return at;
    note(at, type, false, when);
    const auto offset = constant(at.term);
    if (is_in_range(at) || !offset || *offset < 0 ||
        *offset + type->size > kernel_.arguments[*at.argument].variable->type->size ||
        !(type->is_integer() || type->is_bool()))
      return {};
    return {add({op::argument, static_cast<std::uint8_t>(type->size), type->is_signed, *at.argument,
                 0, *offset})};
  }

  Known read(const Expr* place, Term when) {
    if (place->op == Op::deref) return load(evaluate(place->operand(), when), place->type, when);
    if (place->op == Op::variable) {
      if (const auto known = activation_->variables.find(place->variable);
          known != activation_->variables.end())
        return known->second;
      if (place->variable->initializer != nullptr && place->type->count <= longest_table &&
          !place->type->holds_pointers)
        return evaluate(place->variable->initializer, when);
      const Known at = captured(place->variable);
      return at.argument && !is_in_range(at) ? load(at, place->type, when) : at;
    }
    const Known whole = evaluate(place->operand(), when);
    if (whole.members.empty()) return load(part_of(whole, place, when), place->type, when);
    if (place->op == Op::member)
      return whole.members[field_position(place->operand()->type, place->field)];
    const Term index = evaluate(place->operand(1), when).term;
    Known chosen = whole.members.front();
    for (std::size_t i = 1; i < whole.members.size(); ++i)
      chosen = either(apply(op::equal, index, number(static_cast<std::int64_t>(i))),
                      whole.members[i], chosen);
    return chosen;
  }

  Known part_of(const Known& whole, const Expr* part, Term when) {
    return part->op == Op::member
               ? moved(whole, number(1), part->field->offset)
               : moved(whole, evaluate(part->operand(1), when).term, part->type->size);
  }

  Known address_of(const Expr* place, Term when) {
    if (place->op == Op::deref) return evaluate(place->operand(), when);
    if (place->is_part()) return part_of(address_of(place->operand(), when), place, when);
    const Known at = place->op == Op::variable ? captured(place->variable) : Known();
    return at.argument && !is_in_range(at) ? at : Known();
  }

  void note(const Known& at, const Type* type, bool writes, Term when) {
    if (!is_in_range(at) || !at.term || !when || type->is_empty) return;
    const touch made{*at.argument, *when, *at.term, static_cast<std::uint32_t>(type->size), writes};
    const bool has_room =
        std::ranges::count(touches_, writes, &touch::writes) < std::ptrdiff_t{most_touches};
    if (has_room && std::ranges::count(touches_, made) == 0) touches_.push_back(made);
  }

  Term compare(Op comparison, Term a, Term b, const Type* type) {
    if (comparison == Op::equal) return apply(op::equal, a, b, type);
    if (comparison == Op::less) return apply(op::less, a, b, type);
    if (comparison == Op::greater) return apply(op::less, b, a, type);
    return negated(compare(opposite_comparison(comparison), a, b, type));
  }

  /// What a built-in such as `get_local_id` gives.
  Term position(const Expr* node) {
    if (!kernel_.grouped || node->operands.size() != 1 || !node->operand()->is_literal()) return {};
    const std::int64_t dimension = kernel_.rank - 1 - node->operand()->signed_value();
    if (dimension < 0 || dimension >= kernel_.rank) return {};
    const auto along = [&](op what) { return add({what, 8, true, 0, 0, dimension}); };
    const std::string_view name = node->builtin->name;
    if (name == "get_global_id") return along(op::index);
    if (name == "get_global_size") return along(op::extent);
    if (name == "get_local_size") return along(op::group_extent);
    if (name == "get_local_id")
      return apply(op::remainder, along(op::index), along(op::group_extent));
    if (name == "get_group_id") return apply(op::divide, along(op::index), along(op::group_extent));
    return name == "get_num_groups" ? apply(op::divide, along(op::extent), along(op::group_extent))
                                    : Term();
  }

  Term builtin(const Expr* node, const std::vector<Known>& operands) {
    const std::string_view name = node->builtin->name;
    if (name != "abs" && name != "min" && name != "max") return position(node);
    const Type* type = node->operand()->type;
    if (!type->is_integer()) return {};
    const Term a = operands[0].term;
    const Term b = name == "abs" ? apply(op::subtract, number(0), a, type) : operands[1].term;
    const Term is_less = apply(op::less, a, b, type);
    return name == "min" ? choose(is_less, a, b) : choose(is_less, b, a);
  }

  Known operate(const Expr* node, Term when) {
    static const std::map<Op, op> same_in_both = {{Op::add, op::add},
                                                  {Op::subtract, op::subtract},
                                                  {Op::multiply, op::multiply},
                                                  {Op::divide, op::divide},
                                                  {Op::remainder, op::remainder},
                                                  {Op::shift_left, op::shift_left},
                                                  {Op::shift_right, op::shift_right},
                                                  {Op::bit_and, op::bit_and},
                                                  {Op::bit_or, op::bit_or},
                                                  {Op::bit_xor, op::bit_xor}};
    std::vector<Known> operands;
    operands.reserve(node->operands.size());
    for (const Expr* operand : node->operands) operands.push_back(evaluate(operand, when));
    if (node->op == Op::call) return call(*node->callee, operands, when);
    if (node->op == Op::aggregate) {
      const bool is_whole = operands.size() == (node->type->is_array() ? node->type->count
                                                                       : node->type->fields.size());
      if (!is_whole || node->type->is_union || operands.size() > longest_table) return {};
      return {.members = std::move(operands)};
    }
    if (node->op == Op::builtin) return {builtin(node, operands)};
    if (node->op == Op::pointer_add)
      return moved(operands[0], operands[1].term, node->type->element->size);
    if (node->op == Op::byte_offset) return moved(operands[0], operands[1].term, 1);
    if (operands.size() == 2 && operands[0].argument &&
        operands[0].argument == operands[1].argument) {
      const auto [a, b] = std::pair(operands[0].term, operands[1].term);
      if (node->is_comparison()) return {compare(node->op, a, b, nullptr)};
      if (node->op == Op::pointer_difference)
        return {apply(op::divide, apply(op::subtract, a, b),
                      number(static_cast<std::int64_t>(node->operand()->type->element->size)))};
    }
    if (operands.empty() || operands[0].argument || node->type->is_floating()) return {};
    const Term first = operands[0].term;
    if (node->op == Op::bounded) return {first};
    if (node->op == Op::logical_not) return {negated(first)};
    if (node->op == Op::cast) return {apply(op::add, first, number(0), node->type)};
    if (node->op == Op::negate) return {apply(op::subtract, number(0), first, node->type)};
    if (node->is_comparison())
      return {compare(node->op, first, operands[1].term, node->operand()->type)};
    const auto found = same_in_both.find(node->op);
    return {found != same_in_both.end() ? apply(found->second, first, operands[1].term, node->type)
                                        : Term()};
  }

  /// `when` is the condition under which it is evaluated.
  Known evaluate(const Expr* node, Term when) {
    if (node == nullptr || --budget_ < 0) return {};
    if (node->is_literal())
      return {node->type->is_integer() || node->type->is_bool() ? number(node->signed_value())
                                                                : Term()};
    if (node->op == Op::address) return address_of(node->operand(), when);
    if (is_place(node) || node->is_part()) return read(node, when);
    if (!node->is_conditional()) return operate(node, when);
    const Term test = evaluate(node->operand(), when).term;
    const Known first =
        evaluate(node->operand(1), both(when, node->op == Op::logical_or ? negated(test) : test));
    if (node->op != Op::select)
      return {apply(node->op == Op::logical_or ? op::bit_or : op::bit_and, test, first.term)};
    return either(test, first, evaluate(node->operand(2), both(when, negated(test))));
  }

  Known either(Term test, Known first, const Known& second) {
    if (!first.members.empty() && first.members.size() == second.members.size()) {
      for (std::size_t i = 0; i < first.members.size(); ++i)
        first.members[i] = either(test, first.members[i], second.members[i]);
      return first;
    }
    return first.argument == second.argument
               ? Known{choose(test, first.term, second.term), first.argument}
               : Known{};
  }

  Known call(const Function& function, const std::vector<Known>& arguments, Term when) {
    if (budget_ < 0 || function.role == Function::Role::vouches ||
        has_statement(function.body, Kind::label))
      return {};
    Activation activation{&usages_.try_emplace(&function, function.body).first->second};
    Activation* outer = std::exchange(activation_, &activation);
    for (std::size_t i = 0; i < arguments.size(); ++i) set(function.parameters[i], arguments[i]);
    run(function.body, when);
    activation_ = outer;
    return activation.result;
  }

  void set(const Variable* variable, Known value) {
    if (variable != nullptr && variable->is_automatic() && !activation_->usage->is_memory(variable))
      activation_->variables[variable] = std::move(value);
  }

  void store(const Expr* target, const Known& value, Term when) {
    const Known at = address_of(target, when);
    note(at, target->type, true, when);
    if (is_in_range(at) && target->type->is_aggregate()) note(value, target->type, false, when);
    set(root_of(target)->variable, target->is_part() ? Known() : value);
  }

  void forget_written(const Stmt& statement) {
    for (const Block* part : {&statement.head, &statement.body, &statement.other})
      for_each_statement(*part, [&](const Stmt& each) { set(stored_by(each), {}); });
  }

  /// Gives the condition under which the code after it runs.
  Term run_if(const Stmt& statement, Term when) {
    const Term test = evaluate(statement.value, when).term;
    budget_ -= static_cast<int>(activation_->variables.size() / 4);
    auto taken = activation_->variables;
    const Term in_body = both(when, test);
    const Term in_other = both(when, negated(test));
    const Term after_body = run(statement.body, in_body);
    std::swap(taken, activation_->variables);
    const Term after_other = run(statement.other, in_other);
    for (auto& [variable, value] : activation_->variables) {
      const Known other = taken[variable];
      if (other != value) value = either(test, other, value);
    }
    const auto may_leave = [](const Stmt& each) { return each.is_jump(); };
    if (!any_statement(statement.body, may_leave) && !any_statement(statement.other, may_leave))
      return when;
    return apply(op::bit_or, after_body, after_other);
  }

  /// Later iterations are known to run only in a loop that counts and has no other way out.
  void run_loop(const Stmt& loop, Term when) {
    const Expr* test = sole_condition(loop.head);
    const Stmt* step = loop.other.size() == 1 ? &loop.other.front() : nullptr;
    const Variable* counter =
        step != nullptr && step->is(Kind::assign) ? step->target->variable : nullptr;
    const bool counts =
        test != nullptr && test->is_comparison() && test->op != Op::equal && counter != nullptr &&
        test->operand()->variable == counter &&
        (step->value->op == Op::add || step->value->op == Op::subtract ||
         step->value->op == Op::pointer_add) &&
        step->value->operand()->variable == counter &&
        !any_statement(loop.body, [&](const Stmt& each) {
          return stored_by(each) == counter || each.is(Kind::break_) || each.is(Kind::return_);
        });
    const auto [first, range, unused] = counts ? evaluate(step->target, when) : Known();
    when = both(when, evaluate(test, when).term);
    if (first) {
      forget_written(loop);
      const bool rises = step->value->op != Op::subtract;
      // A pointer counts in bytes.
      const Type* type = range ? nullptr : counter->type;
      Term stride = evaluate(step->value->operand(1), {}).term;
      if (range) stride = moved({number(0)}, stride, counter->type->element->size).term;
      const Known end = evaluate(test->operand(1), {});
      const Term limit = end.argument == range ? end.term : Term();
      const Op comparison = test->op != Op::not_equal ? test->op : rises ? Op::less : Op::greater;
      const bool is_strict = comparison == Op::less || comparison == Op::greater;
      const Term distance = apply(op::subtract, rises ? limit : first, rises ? first : limit);
      const Term last =
          apply(op::divide, apply(op::subtract, distance, number(is_strict ? 1 : 0)), stride);
      const int depth = std::min(depth_, clk::detail::footprint::most_loops - 1);
      const Term iteration = last ? add({op::iteration, 8, true, *last, 0, depth}) : number(0);
      const Term distance_gone = stride ? apply(op::multiply, iteration, stride) : number(0);
      const Term now = apply(rises ? op::add : op::subtract, first, distance_gone, type);
      set(counter, {now, range});
      when = both(when, compare(comparison, now, limit, type));
    }
    ++depth_;
    run(loop.body, when);
    --depth_;
  }

  Term run(const Block& block, Term when) {
    for (const Stmt& statement : block) {
      if (--budget_ < 0) return {};
      if (statement.is(Kind::if_)) {
        when = run_if(statement, when);
        continue;
      }
      const Known value = evaluate(statement.value, when);
      if (statement.target != nullptr) store(statement.target, value, when);
      set(statement.variable, value);
      if (statement.is(Kind::return_)) {
        Known& result = activation_->result;
        result = activation_->returns++ == 0 ? value : either(when, value, result);
      }
      if (statement.is_jump()) return number(0);
      if (statement.is(Kind::loop)) run_loop(statement, when);
      if (statement.is(Kind::loop) || statement.is(Kind::switch_)) {
        forget_written(statement);
        if (is_left_by(statement, Kind::continue_)) when = {};
        if (is_left_by(statement, Kind::return_)) {
          when = {};
          activation_->result = {};
          ++activation_->returns;
        }
      }
    }
    return when;
  }

  Kernel& kernel_;
  std::vector<term> terms_;
  std::map<term, std::uint16_t> numbers_;
  std::map<std::uint16_t, std::uint16_t> kept_;
  std::vector<touch> touches_;
  std::unordered_map<const Function*, Usage> usages_;
  Activation* activation_ = nullptr;
  int budget_ = step_budget;
  int depth_ = 0;  // of loops
};

}  // namespace

void find_footprint(Kernel& kernel) {
  // The query library's kernels see to their own ranges, apart from those that have an item for
  // each call of the user's function.
  constexpr std::array element_wise = {"call_on_elements", "element_probe", "record_elements"};
  if (!kernel.location.in_library || std::ranges::any_of(element_wise, [&](const char* name) {
        return kernel.name.starts_with(name);
      }))
    FootprintFinder(kernel).run();
}

}  // namespace clkc::passes
