#include "passes/checks/lower_faults.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_set>

#include "analysis/checks.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"

namespace clkc::passes {

using namespace analysis;
using namespace ir;
using Kind = Stmt::Kind;

namespace {

bool is_check(const Expr* node) { return node->op == Op::bounded; }

class FaultLowering {
 public:
  explicit FaultLowering(Builder& build) : build_(build), module_(build.module) {
    Type* record = module_.types.new_record("clk_fault", 24, 8);
    record->fields.push_back({"site", module_.types.u32()});
    record->is_in_prelude = true;
    fault_ = module_.add(
        Variable{.name = "fault", .type = record, .storage = Variable::Storage::captured});
    noted_ = module_.add(Variable{.name = "noted_position",
                                  .type = module_.types.u32(),
                                  .storage = Variable::Storage::captured});
    sink_ = module_.add(Variable{.name = "sink",
                                 .type = module_.types.pointer(module_.types.u8(), Space::global),
                                 .storage = Variable::Storage::captured});
  }

  void run(Kernel& kernel) {
    position_ = lower_position_notes(kernel);
    if (!kernel.item->effects.may_fail) return;
    kernel.fault = fault_;
    runs_on_ = kernel.item->effects.synchronises;
    is_users_kernel_ = !kernel.location.in_library;
    const std::vector<Function*> tops = kernel.top_functions();
    for (Function* function : reachable_functions(tops)) {
      if (std::ranges::count(tops, function) != 0) continue;
      if (runs_on_ && !summaries_.contains(function)) silence_after_failure(*function);
      if (function->effects.may_fail && !summaries_.contains(function)) lower(*function);
      const Summary& summary = summaries_[function];
      kernel.faults_when_proved |= summary.faults_when_proved;
      kernel.sink_bytes = std::max(kernel.sink_bytes, summary.sink_bytes);
    }
    if (kernel.sink_bytes > 0) kernel.sink = sink_;
    for (const Schedule& schedule : kernel.schedules) report_faults(kernel, *schedule.code);
  }

 private:
  struct Summary {
    bool faults_when_proved = false;
    bool faults_in_library = false;  // so that a caller has to say where
    std::uint64_t sink_bytes = 0;
  };

  /// Gives the variable in which a reduction that can fail keeps its body's position; else null.
  Variable* lower_position_notes(Kernel& kernel) {
    if (!kernel.grouped || !kernel.location.in_library) return nullptr;
    const auto is_note = [](const Stmt& each) {
      return each.is(Kind::evaluate) && each.value->op == Op::builtin &&
             each.value->builtin->name == "clk_note_position";
    };
    const std::vector<Function*> functions = reachable_functions(kernel.top_functions());
    const bool may_fail = kernel.item->effects.may_fail;
    bool has_notes = false;
    for (Function* function : functions) {
      for_each_block(function->body, [&](Block& block) {
        if (!may_fail) std::erase_if(block, is_note);
        for (Stmt& note : block | std::views::filter(is_note)) {
          has_notes = true;
          note.value = prelude("clk_note_position", note.value->type,
                               {address_of(noted_), fault_address(), note.value->operands.back()});
        }
      });
    }
    return has_notes ? kernel.assembled.emplace_back(noted_) : nullptr;
  }

  /// After each call that a schedule makes for one item. It stops there, unless barriers follow.
  void report_faults(const Kernel& kernel, Function& code) {
    const Type* u64 = module_.types.u64();
    std::vector<const Expr*> report = {build_.variable(fault_)};
    for (int d = 0; d < 3; ++d) {
      const Expr* axis = build_.literal(module_.types.i32(), kernel.rank - 1 - d);
      report.push_back(d >= kernel.rank       ? build_.zero(module_.types.i32())
                       : position_ != nullptr ? build_.variable(position_)
                       : kernel.grouped       ? build_.builtin("get_global_id", u64, {axis})
                                              : build_.variable(kernel.entry->parameters[d]));
    }
    Block failing = {{.kind = Kind::evaluate,
                      .location = kernel.location,
                      .value = build_.builtin("clk_report", module_.types.void_type(), report)}};
    if (!code.effects.synchronises && !kernel.grouped)
      failing.push_back({.kind = Kind::return_, .location = kernel.location});
    for_each_block(code.body, [&](Block& block) {
      const auto runs_item = [&](const Stmt& each) {
        const Expr* call = each.value;
        return each.is(Kind::evaluate) && call->op == Op::call && call->callee->effects.may_fail &&
               (kernel.grouped || mentions(call, kernel.entry->parameters.back()));
      };
      if (const auto call = std::ranges::find_if(block, runs_item); call != block.end())
        block.insert(call + 1, if_then(has_failed(), failing, {}, kernel.location));
    });
  }

  void lower(Function& function) {
    function_ = &function;
    summary_ = &summaries_[&function];
    const Usage usage(function.body);
    usage_ = &usage;
    lower(function.body, {});
  }

  /// Whether others could see what the statement does. A collective must go on using local memory,
  /// and a query its own bookkeeping, since other items rely on those.
  [[nodiscard]] bool is_visible(const Stmt& statement, Space space) const {
    if (statement.location.in_library && (space == Space::local || !is_users_kernel_)) return false;
    if (statement.target != nullptr) {
      const Expr* root = root_of(statement.target);
      return (root->op == Op::deref ? root->operand()->type->space : root->variable->space) ==
             space;
    }
    const Expr* call = statement.value;
    if (call == nullptr || space != Space::global) return false;
    if (call->op == Op::call) return call->callee->role == Function::Role::mixed_store;
    return call->op == Op::builtin &&
           (call->builtin->name == "printf" ||
            (call->builtin->written_arguments != 0 &&
             std::ranges::any_of(call->operands, [](const Expr* operand) {
               return operand->type->space == Space::global;
             })));
  }

  /// An item that runs on only to keep in step changes no global memory, and gives its group
  /// zeroes.
  void silence_after_failure(Function& function) {
    if (function.role == Function::Role::mixed_store) return;
    for_each_block(function.body, [&](Block& block) {
      Block out;
      for (Stmt& statement : block) {
        if (is_visible(statement, Space::local) && !has_side_effects(statement.value)) {
          statement.value =
              build_.select(has_failed(), build_.zero(statement.value->type), statement.value);
        } else if (is_visible(statement, Space::global)) {
          statement = unless_failed(std::move(statement), out);
        }
        out.push_back(std::move(statement));
      }
      block = std::move(out);
    });
  }

  Stmt unless_failed(Stmt statement, Block& before) {
    const Location location = statement.location;
    Block otherwise;
    if (statement.is(Kind::declare)) {
      before.push_back(declare(statement.variable, build_.zero(statement.value->type), location));
      statement = assign(build_.variable(statement.variable), statement.value, location);
    } else if (statement.is(Kind::return_)) {
      otherwise.push_back({.kind = Kind::return_,
                           .location = location,
                           .value = build_.zero(statement.value->type)});
    }
    return if_then(build_.unary(Op::logical_not, has_failed()), {std::move(statement)},
                   std::move(otherwise), location);
  }

  const Expr* prelude(const char* name, const Type* result, std::vector<const Expr*> arguments) {
    return build_.builtin(name, result, std::move(arguments));
  }

  const Expr* address_of(Variable* variable) {
    return module_.add(Expr{.op = Op::address,
                            .type = module_.types.pointer(variable->type, Space::private_),
                            .operands = {build_.variable(variable)}});
  }

  const Expr* fault_address() { return address_of(fault_); }

  const Expr* has_failed() {
    return build_.cast(module_.types.boolean(),
                       build_.member(build_.variable(fault_), &fault_->type->fields.front()));
  }

  const Expr* site(Location location, std::string_view message, bool signed_index = false) {
    const auto [entry, is_new] =
        sites_.try_emplace({location.token, message, signed_index}, sites_.size() + 1);
    if (is_new) module_.fault_sites.push_back({location, std::string(message), signed_index});
    const Expr* number = build_.literal(module_.types.i32(), entry->second);
    summary_->faults_in_library |= location.in_library;
    return location.in_library ? prelude("clk_in_library", module_.types.u32(), {number}) : number;
  }

  template <class Change>
  const Expr* with_each_operand(const Expr* node, const Change& change) {
    std::vector<const Expr*> operands = node->operands;
    for (const Expr*& operand : operands) operand = (this->*change)(operand);
    return build_.with_operands(node, std::move(operands));
  }

  /// True if the check fails, which it then records. Its operands have no checks left.
  const Expr* fails(const Expr* check) {
    const Expr* index = checked_element(build_, check);
    const Expr* size = check->operand(1);
    const bool is_signed =
        check->operands.size() > 2 || (index->op == Op::cast && index->operand()->type->is_signed);
    summary_->faults_when_proved |= !check->proved_at_launch;
    if (strayed_ != nullptr) {
      const Type* truth = module_.types.boolean();
      const Expr* strays =
          index->op == Op::cast && index->operand()->type == module_.types.i32()
              ? prelude("clk_int_strays", truth, {address_of(strayed_), index->operand(), size})
              : prelude("clk_strays", truth, {address_of(strayed_), index, size});
      if (!check->proved_at_launch) return strays;
      const char* is_needed = size->is_literal() ? "CLK_CHECKS_ARRAYS" : "CLK_CHECKS_ALL";
      return build_.binary(Op::logical_and, prelude(is_needed, truth, {}), strays);
    }
    return prelude(!check->proved_at_launch ? "clk_bad_index"
                   : size->is_literal()     ? "clk_bad_unless_array_proved"
                                            : "clk_bad_unless_proved",
                   module_.types.boolean(),
                   {fault_address(), site(check->location, {}, is_signed), index, size});
  }

  Stmt give_up(Location location) {
    return {.kind = Kind::return_,
            .location = location,
            .value = function_->result->is_void() ? nullptr : build_.zero(function_->result)};
  }

  /// An index is printed in its check and again in its access, so a long one gets a name.
  void name_long_indexes(Stmt& statement, Block& out) {
    constexpr std::uint32_t longest_repeated = 8;
    if (statement.is(Kind::loop_condition)) return;
    std::vector<std::pair<const Expr*, const Expr*>> named;
    build_.rewrite(statement, [&](const Expr* node, bool) {
      if (!is_check(node)) return node;
      const Expr* index =
          node->operand()->op == Op::cast ? node->operand()->operand() : node->operand();
      // Computing it early must be harmless, since the access may be conditional.
      const bool could_fail = any_node(index, [](const Expr* part) {
        return part->op == Op::deref || part->op == Op::index || part->op == Op::call ||
               part->op == Op::bounded || (part->is_division() && !part->operand(1)->is_literal());
      });
      if (index->weight <= longest_repeated || could_fail || !index->type->is_integer())
        return node;
      auto known =
          std::ranges::find_if(named, [&](const auto& each) { return same(each.first, index); });
      if (known == named.end()) {
        out.push_back(declare(module_.temporary(index->type, "index"), index, statement.location));
        known = named.emplace(named.end(), index, build_.variable(out.back().variable));
      }
      std::vector<const Expr*> operands = node->operands;
      operands[0] = build_.cast(node->type, known->second);
      return build_.with_operands(node, std::move(operands));
    });
  }

  /// `passed` holds the checks that have already been made, and cannot have changed since.
  void hoist_checks(const Expr*& value, std::vector<const Expr*>& passed, Location location,
                    Block& out) {
    for_each_check(build_, value, [&](const Expr* guard, const Expr* check) {
      if (std::ranges::any_of(passed, [&](const Expr* earlier) { return same(earlier, check); }))
        return;
      if (guard->is_literal()) passed.push_back(check);
      out.push_back(if_then(build_.binary(Op::logical_and, guard, fails(check)),
                            {give_up(location)}, {}, location));
    });
    value = unchecked(build_, value);
  }

  /// The place without the checks on its own indexes; `bad` gathers those.
  const Expr* open_place(const Expr* node, const Expr*& bad) {
    const bool is_step = node->is_part() || node->op == Op::deref || node->op == Op::pointer_add ||
                         node->op == Op::address;
    if (!is_step) return guarded(node);
    std::vector<const Expr*> operands = node->operands;
    const bool loads_pointer =
        (node->op == Op::deref || node->op == Op::pointer_add) && is_place(operands[0]);
    operands[0] = loads_pointer ? guarded(operands[0]) : open_place(operands[0], bad);
    if (operands.size() > 1) operands[1] = open_index(operands[1], bad);
    return build_.with_operands(node, std::move(operands));
  }

  /// The same for an index. That of a view is a sum, with a check for each dimension.
  const Expr* open_index(const Expr* node, const Expr*& bad) {
    if (!is_check(node) && node->op != Op::add && node->op != Op::multiply) return guarded(node);
    std::vector<const Expr*> operands = node->operands;
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] = is_check(node) && i > 0 ? guarded(operands[i]) : open_index(operands[i], bad);
    node = build_.with_operands(node, std::move(operands));
    if (!is_check(node)) return node;
    bad = build_.binary(Op::logical_or, bad, fails(node));
    return node->operand();
  }

  /// A gather from a range that takes the first element instead of a bad one; else null. A GPU then
  /// has no branch to keep its loads from overlapping.
  const Expr* with_safe_index(const Expr* load) {
    const Expr* root = root_of(load);
    const Expr* pointer = root->op == Op::deref ? root->operand() : nullptr;
    if (pointer == nullptr || pointer->op != Op::pointer_add || !has_constant_parts(load))
      return nullptr;
    const Expr* check = pointer->operand(1);
    const auto is_its_range = [&](const Kernel& kernel) {
      return std::ranges::any_of(kernel.arguments, [&](const Argument& each) {
        return each.size != nullptr && each.size == check->operand(1)->variable &&
               each.variable == pointer->operand()->variable;
      });
    };
    if (!is_unproved(check) || check->operands.size() > 2 ||
        std::ranges::none_of(module_.kernels, is_its_range))
      return nullptr;
    check = with_each_operand(check, &FaultLowering::guarded);
    const Expr* index =
        check->operand()->op == Op::cast ? check->operand()->operand() : check->operand();
    const Expr* safe = build_.select(fails(check), build_.zero(index->type), index);
    if (std::ranges::none_of(gathered_sizes_,
                             [&](auto* each) { return same(each, check->operand(1)); }))
      gathered_sizes_.push_back(check->operand(1));
    return build_.rewrite(load, true, [&](const Expr* node, bool) {
      return node == pointer
                 ? build_.pointer_add(pointer->operand(), build_.cast(check->type, safe))
                 : node;
    });
  }

  /// The value, made harmless if one of its checks fails.
  const Expr* guarded(const Expr* node) {
    if (node == nullptr || !any_node(node, is_check)) return node;
    if (const Expr* load = strayed_ != nullptr ? with_safe_index(node) : nullptr) return load;
    const bool is_address = node->op == Op::address || node->op == Op::pointer_add;
    if (node->is_part() || node->op == Op::deref ||
        (is_address && node->type->space == Space::global)) {
      const Expr* bad = build_.boolean(false);
      const Expr* open = open_place(node, bad);
      if (!is_address || bad->is_literal())
        return build_.select(bad, build_.zero(node->type), open);
      summary_->sink_bytes = std::max(summary_->sink_bytes, node->type->element->size);
      return build_.select(bad, build_.cast(node->type, build_.variable(sink_)), open);
    }
    if (is_address && node->op == Op::address)
      return build_.with_operands(node, {clamped(node->operand())});
    node = with_each_operand(node, &FaultLowering::guarded);
    if (!is_check(node)) return node;
    const Expr* first = node->operands.size() > 2
                            ? build_.cast(node->type, build_.unary(Op::negate, node->operand(2)))
                            : build_.zero(node->type);
    return build_.select(fails(node), first, node->operand());
  }

  /// A place in private or local memory, which ends with the launch, falls back to its first
  /// element.
  const Expr* clamped(const Expr* place) {
    std::vector<const Expr*> operands = place->operands;
    for (std::size_t i = 0; i < operands.size(); ++i)
      operands[i] = i == 0 && place->is_part() ? clamped(operands[i]) : guarded(operands[i]);
    return build_.with_operands(place, std::move(operands));
  }

  void run_on(Stmt statement, Block& out) {
    statement.value = guarded(statement.value);
    const Expr* bad = build_.boolean(false);
    if (statement.target != nullptr) statement.target = open_place(statement.target, bad);
    if (statement.is(Kind::loop) && could_run_forever(statement)) {
      statement.body.insert(statement.body.begin(), if_then(has_failed(), {{.kind = Kind::break_}},
                                                            {}, statement.location));
    }
    const Location location = statement.location;
    out.push_back(bad->is_literal() ? std::move(statement)
                                    : if_then(build_.unary(Op::logical_not, bad),
                                              {std::move(statement)}, {}, location));
  }

  /// A loop without barriers whose end may depend on a zero that a bad load gave.
  static bool could_run_forever(const Stmt& loop) {
    const Expr* test = loop.head.size() == 1 ? loop.head.front().value : nullptr;
    const bool is_counted = test != nullptr && test->op == Op::less &&
                            test->operand(1)->is_literal() && loop.other.size() == 1 &&
                            same(loop.other.front().target, test->operand(0)) &&
                            loop.other.front().value->op == Op::add &&
                            loop.other.front().value->operand(1)->is_literal();
    return !is_counted && !effects_of(loop.head).synchronises &&
           !effects_of(loop.body).synchronises && !effects_of(loop.other).synchronises;
  }

  /// C cannot assign an array, and a copy would cost more than the checks do.
  static bool can_restore(const Stmt& loop) {
    return std::ranges::none_of(carried_by({loop}),
                                [](const Variable* carried) { return carried->type->is_array(); });
  }

  /// Runs a loop with no way out and nothing to record, and again with both if an index strayed.
  /// A CPU predicts the way out, and goes straight to the second form.
  void try_first(Stmt loop, const std::vector<const Expr*>& passed, Block& out) {
    const Location location = loop.location;
    loop.is_tried_first = false;
    Block again;
    for (Variable* carried : carried_by({loop})) {
      carried->loop_scoped = false;
      Variable* saved = module_.temporary(carried->type, carried->name + "_before");
      out.push_back(declare(saved, build_.variable(carried), location));
      again.push_back(assign(build_.variable(carried), build_.variable(saved), location));
    }
    again.push_back(clone(build_, Block{loop}).front());
    lower(again, passed);

    strayed_ = module_.temporary(module_.types.boolean(), "strayed");
    const Expr* tries = prelude("CLK_TRIES_FIRST", module_.types.boolean(), {});
    for_each_block(loop.body, [&](Block& block) {
      Block guarded;
      for (Stmt& each : block) run_on(std::move(each), guarded);
      block = std::move(guarded);
    });
    for (const Expr* size : std::exchange(gathered_sizes_, {}))
      tries = build_.binary(Op::logical_and, tries,
                            build_.binary(Op::not_equal, size, build_.zero(size->type)));
    out.push_back(declare(strayed_, build_.unary(Op::logical_not, tries), location));
    out.push_back(if_then(tries, {std::move(loop)}, {}, location));
    out.push_back(
        if_then(build_.variable(std::exchange(strayed_, nullptr)), std::move(again), {}, location));
  }

  void after_call(const Expr* call, Location location, Block& out) {
    const bool names_place =
        summaries_[call->callee].faults_in_library && !call->location.in_library;
    summary_->faults_in_library |= summaries_[call->callee].faults_in_library && !names_place;
    const Expr* failed = names_place
                             ? prelude("clk_failed_in_call", module_.types.boolean(),
                                       {fault_address(), site(call->location, "a call failed")})
                             : has_failed();
    if (!runs_on_) {
      out.push_back(if_then(failed, {give_up(location)}, {}, location));
    } else if (names_place) {
      out.push_back({.kind = Kind::evaluate, .location = location, .value = failed});
    }
  }

  void lower(Block& block, std::vector<const Expr*> passed) {
    Block out;
    for (Stmt& statement : block) {
      const Location location = statement.location;
      if (!passed.empty() && is_jump_target(statement)) passed.clear();
      if (!runs_on_) {
        name_long_indexes(statement, out);
        hoist_checks(statement.value, passed, location, out);
        hoist_checks(statement.target, passed, location, out);
        keep_lasting(passed);
        if (statement.is(Kind::evaluate) && !has_side_effects(statement.value)) continue;
      }
      if (statement.is_tried_first && !runs_on_ && can_restore(statement)) {
        try_first(std::move(statement), passed, out);
        continue;
      }
      for (Block* nested : {&statement.head, &statement.body, &statement.other})
        lower(*nested, passed);

      const Expr* value = statement.value;
      const bool calls =
          value != nullptr && value->op == Op::call && value->callee->effects.may_fail;
      if (statement.is(Kind::fail)) {
        summary_->faults_when_proved = true;
        out.push_back({.kind = Kind::evaluate,
                       .location = location,
                       .value = prelude("clk_fail", module_.types.void_type(),
                                        {fault_address(), site(location, statement.text)})});
        if (!runs_on_ || (!function_->effects.synchronises && !function_->result->holds_pointers))
          out.push_back(give_up(location));
        continue;
      }
      if (calls && statement.is(Kind::return_)) {
        Variable* result = module_.temporary(value->type, "result");
        Stmt saved = declare(result, value, location);
        runs_on_ ? run_on(std::move(saved), out) : out.push_back(std::move(saved));
        after_call(value, location, out);
        statement.value = build_.variable(result);
        out.push_back(std::move(statement));
        continue;
      }
      runs_on_ ? run_on(std::move(statement), out) : out.push_back(std::move(statement));
      if (calls) after_call(value, location, out);
    }
    block = std::move(out);
  }

  void keep_lasting(std::vector<const Expr*>& passed) const {
    constexpr std::size_t most = 32;
    std::erase_if(passed, [&](const Expr* check) {
      return any_node(check, [&](const Expr* node) {
        return node->op == Op::deref || node->op == Op::call ||
               (node->variable != nullptr && !usage_->is_fixed(node->variable));
      });
    });
    if (passed.size() > most) passed.erase(passed.begin(), passed.end() - most);
  }

  Builder& build_;
  Module& module_;
  Variable* fault_;
  Variable* sink_;
  Variable* strayed_ = nullptr;              // while a loop is tried first
  std::vector<const Expr*> gathered_sizes_;  // of the ranges whose first elements that may load
  Variable* noted_;
  Variable* position_ = nullptr;  // `noted_`, if the kernel reports that
  std::map<std::tuple<std::uint32_t, std::string_view, bool>, std::size_t> sites_;
  std::map<const Function*, Summary> summaries_;
  bool runs_on_ = false;
  bool is_users_kernel_ = false;
  const Function* function_ = nullptr;
  const Usage* usage_ = nullptr;
  Summary* summary_ = nullptr;
};

}  // namespace

void lower_faults(Builder& build) {
  FaultLowering lowering(build);
  for (Kernel& kernel : build.module.kernels) lowering.run(kernel);
}

}  // namespace clkc::passes
