#include "schedule/privatise_atomics.hpp"

#include <algorithm>

#include "analysis/closed_forms.hpp"
#include "analysis/reductions.hpp"
#include "analysis/terms.hpp"
#include "ir/clone.hpp"
#include "ir/walk.hpp"
#include "schedule/group_reduction.hpp"
#include "schedule/index_space.hpp"
#include "schedule/nest.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr std::size_t most_totals = 8;
constexpr std::size_t most_binned_ranges = 3;
constexpr std::uint64_t bin_bytes_of_a_group = 16 << 10;
constexpr std::uint64_t bin_bytes_of_a_chunk = 256 << 10;

/// Where some updates gather.
struct Gathering {
  AtomicUpdate update;            // the first of them
  const Expr* address;            // of the total, or of the first bin
  const Argument* bins;           // null for a total
  Variable* parameter = nullptr;  // by which the item reaches it
  std::vector<const Stmt*> statements = {};
};

class Privatiser {
 public:
  Privatiser(Table& table, const Function& flat, bool takes_bins)
      : table_(table), build_(table.build), flat_(clone(build_, flat)), takes_bins_(takes_bins) {}

  /// Says whether a schedule without bins is worth trying too.
  bool run() {
    for (const Argument& argument : table_.kernel.arguments) gather(argument);
    const auto binned =
        static_cast<std::size_t>(std::ranges::count_if(gatherings_, &Gathering::bins));
    if (gatherings_.empty() || gatherings_.size() - binned > most_totals ||
        binned > most_binned_ranges)
      return binned != 0;
    const std::uint64_t bytes = table_.is_for_cpus ? bin_bytes_of_a_chunk : bin_bytes_of_a_group;
    bin_bytes_ = bytes / std::max<std::size_t>(binned, 1);

    Use use{.name = binned != 0 ? "atomics_in_bins" : "atomics_in_totals",
            .layout = table_.is_for_cpus ? grid::chunks : grid::resident,
            .group_size = table_.is_for_cpus ? std::uint16_t{1} : group_size,
            .depth = 8,
            .limits = {items_per_unit(binned == 0          ? 64
                                      : table_.is_for_cpus ? 16'384
                                                           : 2048)}};
    for (const Gathering& each : gatherings_) {
      if (each.bins == nullptr) continue;
      const auto limit = table_.limit_on(out_.of(each.bins->size), 0, capacity_of(each));
      if (!limit) return true;
      use.limits.push_back(*limit);
      use.limits.back().is_required = true;
    }
    const Location location = gatherings_.front().statements.front()->location;
    Function* item = gathering_item();
    Block code = out_.block([&] { write(item); });
    table_.add({.description = "gather these atomic updates in private, and make them once",
                .code = out_.with_locals(std::move(code)),
                .uses = {use},
                .needs = needs::distinct_ranges,
                .location = location});
    return binned != 0 && binned != gatherings_.size();
  }

 private:
  [[nodiscard]] std::int64_t capacity_of(const Gathering& each) const {
    return static_cast<std::int64_t>(bin_bytes_ / each.update.type->size);
  }

  /// Whether the pointer leads into the argument, or may.
  [[nodiscard]] bool may_reach(const Expr* pointer, const Argument& argument) const {
    if (pointer->type->space != Space::global) return false;
    const Argument* holder = holder_of(pointer);
    return holder == nullptr || holder == &argument;
  }

  [[nodiscard]] const Argument* holder_of(const Expr* pointer) const {
    const Expr* formula = forms_.of(pointer);
    if (formula == nullptr || formula->op != Op::address) return forms_.range_of(pointer);
    const auto& all = table_.kernel.arguments;
    const auto found =
        std::ranges::find(all, root_of(formula->operand())->variable, &Argument::variable);
    return found != all.end() ? &*found : forms_.range_of(pointer);
  }

  /// Counts the loads, stores and calls that may reach the argument's memory.
  [[nodiscard]] std::size_t uses_of(const Argument& argument) const {
    std::size_t count = 0;
    for_each_statement(flat_.body, [&](const Stmt& each) {
      for_each_access(each, [&](const Expr* place, Access access) {
        const Expr* root = root_of(place);
        count += access != Access::address && is_global_access(root) &&
                 (root->op == Op::deref ? may_reach(root->operand(), argument)
                                        : root->variable == argument.variable);
      });
    });
    for_each_node(flat_.body, [&](const Expr* node) {
      if (node->op != Op::builtin && node->op != Op::call) return;
      count += std::ranges::count_if(node->operands,
                                     [&](const Expr* each) { return may_reach(each, argument); });
    });
    return count;
  }

  /// Null unless the whole launch updates one place.
  [[nodiscard]] const Expr* common_address(const Expr* pointer) const {
    const Expr* formula = forms_.of(pointer);
    const auto differs = [](const Expr* node) {
      return node->op == Op::bounded ||
             (node->variable != nullptr && node->variable->is_automatic());
    };
    return formula != nullptr && !any_node(formula, differs) ? formula : nullptr;
  }

  void gather(const Argument& argument) {
    std::vector<std::pair<const Stmt*, AtomicUpdate>> updates;
    for_each_statement(flat_.body, [&](const Stmt& each) {
      const std::optional<AtomicUpdate> update = as_atomic_update(build_, each);
      if (update && holder_of(update->call->operand()) == &argument)
        updates.emplace_back(&each, *update);
    });
    if (updates.empty() || updates.size() != uses_of(argument)) return;
    const bool are_totals = std::ranges::all_of(
        updates, [&](const auto& each) { return common_address(each.second.call->operand()); });
    if (!are_totals && (!takes_bins_ || argument.kind != Argument::Kind::range)) return;

    Terms terms(build_, Terms::Width::exact);
    std::vector<Gathering> found;
    for (const auto& [statement, update] : updates) {
      const Expr* pointer = update.call->operand();
      if (!are_totals && pointer->type != argument.variable->type) return;
      const Expr* address = are_totals ? common_address(pointer) : out_.of(argument.variable);
      Gathering* own = nullptr;
      for (Gathering& known : found) {
        const std::optional<std::int64_t> apart =
            (terms.of(address) - terms.of(known.address)).constant();
        const bool is_alike = known.update.call->builtin->name == update.call->builtin->name;
        if (!is_alike && apart.value_or(0) == 0) return;  // their order could matter
        if (apart == 0) own = &known;
      }
      if (own == nullptr)
        own = &found.emplace_back(update, address, are_totals ? nullptr : &argument);
      own->statements.push_back(statement);
    }
    std::ranges::move(found, std::back_inserter(gatherings_));
  }

  [[nodiscard]] bool is_local(const Gathering& each) const {
    return each.bins != nullptr && !table_.is_for_cpus;
  }

  Function* gathering_item() {
    for (Gathering& each : gatherings_) {
      const Type* type =
          build_.types.pointer(each.update.type, is_local(each) ? Space::local : Space::private_);
      each.parameter = flat_.parameters.emplace_back(build_.module.add(
          Variable{.name = each.bins != nullptr ? "bins" : "total", .type = type}));
    }
    for_each_statement(flat_.body, [&](Stmt& statement) {
      for (const Gathering& each : gatherings_) {
        if (std::ranges::count(each.statements, &statement) != 0)
          statement = gathered(each, statement);
      }
    });
    return as_item(build_, table_.kernel, flat_, "in_private");
  }

  Stmt gathered(const Gathering& into, const Stmt& statement) {
    const Expr* call = statement.value;
    const Expr* pointer = out_.of(into.parameter);
    if (into.bins != nullptr)
      pointer =
          build_.pointer_add(pointer, build_.pointer_difference(call->operand(), into.address));
    if (!is_local(into)) {
      const Expr* place = build_.deref(pointer);
      return assign(place, into.update.combine(build_, place, call->operand(1)),
                    statement.location);
    }
    Builtin local = *call->builtin;
    local.name.replace(local.name.rfind('_'), std::string::npos, "_local");
    Stmt update = statement;
    update.value =
        build_.builtin(build_.module.add(local), call->type, {pointer, call->operand(1)});
    return update;
  }

  /// An untouched total is left alone, since its address may not even exist.
  void hand_on(const Gathering& from, const Expr* address, Value total) {
    const Type* bits = build_.types.integer(total->type->size, false);
    const Value is_untouched = out_.of(build_.bit_cast(bits, total))
                                   .equals(build_.bit_cast(bits, from.update.identity(build_)));
    const Expr* call = from.update.call;
    out_.when(!is_untouched, [&] {
      out_.run(build_.with_operands(call, {address, total.as(call->operand(1)->type)}));
    });
  }

  /// A GPU's work-items share them out.
  void for_each_bin(const Gathering& each, const Writer::Iteration& body) {
    out_.count("bin", table_.is_for_cpus ? out_.number(0) : worker_, out_.of(each.bins->size),
               LoopKind::serial, body, out_.number(table_.is_for_cpus ? 1 : group_size));
  }

  void write(Function* item) {
    if (!table_.is_for_cpus) worker_ = out_.let("worker", space_.linear_local_id());
    std::vector<Value> stores;
    std::vector<const Expr*> pointers;
    for (const Gathering& each : gatherings_) {
      const Type* type = each.update.type;
      const std::uint64_t count = each.bins != nullptr ? capacity_of(each) : 1;
      const Value store = is_local(each) ? out_.local("bins", build_.types.array(type, count))
                                         : out_.array(each.parameter->name, type, count);
      const auto clear = [&](Value bin) { out_.set(store[bin], each.update.identity(build_)); };
      each.bins != nullptr ? for_each_bin(each, clear) : clear(out_.number(0));
      stores.push_back(store);
      pointers.push_back(out_.start_of(store));
    }
    const auto visit = [&](const Point& at) { space_.call(item, at, pointers); };
    if (table_.is_for_cpus) {
      space_.each_in_chunk(LoopKind::checked_chunk, visit);
    } else {
      out_.run("clk_local_barrier");
      space_.each_by_strides(visit);
      out_.run("clk_local_barrier");
    }
    for (std::size_t i = 0; i < gatherings_.size(); ++i) {
      const Gathering& each = gatherings_[i];
      if (each.bins != nullptr) {
        for_each_bin(each, [&](Value bin) {
          hand_on(each, build_.pointer_add(each.address, bin), stores[i][bin]);
        });
      } else if (table_.is_for_cpus) {
        hand_on(each, each.address, stores[i][out_.number(0)]);
      } else {
        hand_on_for_group(each, stores[i][out_.number(0)]);
      }
    }
  }

  void hand_on_for_group(const Gathering& each, Value own) {
    const Value total = reduce_in_group(
        out_, each.update, own, {worker_, worker_, out_.number(group_size), out_.number(1)});
    out_.when(worker_.equals(0), [&] { hand_on(each, each.address, total); });
  }

  Table& table_;
  Builder& build_;
  Writer out_{build_, table_.kernel.location};
  IndexSpace space_{out_, table_.kernel};
  Function flat_;
  bool takes_bins_;
  ClosedForms forms_{build_, table_.kernel, flat_, true};
  std::vector<Gathering> gatherings_;
  std::uint64_t bin_bytes_ = 0;  // for each range
  Value worker_ = out_.number(0);
};

}  // namespace

void add_private_atomics(Table& table, const Function& flat) {
  // With more bins than fit, the totals still gain.
  if (Privatiser(table, flat, true).run()) Privatiser(table, flat, false).run();
}

}  // namespace clkc::schedule
