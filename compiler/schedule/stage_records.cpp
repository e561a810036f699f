#include "schedule/stage_records.hpp"

#include <algorithm>
#include <map>

#include "analysis/dependence.hpp"
#include "analysis/loops.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/index_space.hpp"
#include "schedule/nest.hpp"
#include "schedule/speculation.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;

namespace {

constexpr int team_size = 32;
constexpr std::int64_t shortest_record = 3;
constexpr std::int64_t longest_record = 32;  // a bit for each number
constexpr std::uint64_t most_stage_bytes = 24 << 10;

class RecordStager {
 public:
  RecordStager(Table& table, const Function& flat)
      : table_(table),
        build_(table.build),
        flat_(with_plain_addresses(build_, table.kernel, flat)) {}

  void run() {
    std::uint64_t bytes = 0;
    for (const Argument& argument : table_.kernel.arguments) {
      std::optional<Records> found = records_in(argument);
      if (!found) continue;
      bytes += group_size * (found->length | 1) * argument.variable->type->element->size;
      if (bytes <= most_stage_bytes) ranges_.push_back(std::move(*found));
    }
    const Usage usage(flat_.body);
    const auto is_fixed = [&](const Variable* index) { return usage.is_fixed(index); };
    if (ranges_.empty() || !std::ranges::all_of(flat_.parameters, is_fixed)) return;
    const int last = space_.last();
    Use use{.name = "records",
            .layout = grid::groups,
            .group_size = group_size,
            .limits = {items_per_unit(2 * group_size), extent_from(last, team_size)}};
    use.tile[last] = last == 0 ? group_size : team_size;
    if (last > 0) {
      use.tile[last - 1] = group_size / team_size;
      use.limits.push_back(extent_from(last - 1, use.tile[last - 1]));
    }
    Block code = out_.block([&] { write_group(); });
    table_.add({.description = "store neighbouring items' records side by side",
                .code = tidied(build_, out_.with_locals(std::move(code))),
                .uses = {use},
                .needs = needs::distinct_ranges});
  }

 private:
  struct Records {
    const Argument* range;
    std::int64_t length = 0;
    const Expr* start = nullptr;  // the element at which the item's own starts, modulo 2^32
    std::map<const Expr*, const Expr*> positions = {};  // of each place in that
  };

  std::optional<Records> records_in(const Argument& range) {
    if (range.kind != Argument::Kind::range || !range.written) return std::nullopt;
    const Type* element = range.variable->type->element;
    Terms& terms = dependence_.terms;
    std::optional<Term> start;
    std::map<const Expr*, Term> offsets;
    std::int64_t low = INT32_MAX;
    std::int64_t high = INT32_MIN;
    for (const Expr* place : dependence_.places_in(flat_.body, &range)) {
      const bool is_plain = place->op == Op::deref && place->type == element &&
                            element->is_number() && element->size >= 4 &&
                            forms_.range_of(place->operand()) == &range;
      std::optional<Term> rest = is_plain ? dependence_.address_of(place) : std::nullopt;
      if (rest)
        rest = (*rest - terms.of(out_.of(range.variable)))
                   .divided_by(static_cast<std::int64_t>(element->size));
      if (!rest) return std::nullopt;
      std::array<std::int64_t, 2> ends{};
      for (const auto& [atoms, factor] : rest->factors) {
        const auto counter = std::ranges::find(
            counters_, atoms.size() == 1 ? terms.atom(atoms.front())->variable : nullptr,
            &ShortCounter::counter);
        if ((!atoms.empty() && counter == counters_.end()) || std::abs(factor) > INT32_MAX)
          continue;
        offsets[place].factors.insert_or_assign(atoms, factor);
        const std::int64_t least = atoms.empty() ? 1 : counter->least;
        const std::int64_t most = atoms.empty() ? 1 : counter->most;
        ends[0] += std::min(factor * least, factor * most);
        ends[1] += std::max(factor * least, factor * most);
      }
      *rest = *rest - offsets[place];
      if (rest != start.value_or(*rest)) return std::nullopt;
      start = rest;
      low = std::min(low, ends[0]);
      high = std::max(high, ends[1]);
    }
    const auto parts = start ? terms.linear_in(*start, flat_.parameters.back()) : std::nullopt;
    Records records{&range, parts ? parts->factor.constant().value_or(0) : 0};
    const auto takes_address = [&](const Expr* node) {
      return node->op == Op::address && offsets.contains(root_of(node->operand()));
    };
    if (records.length < shortest_record || records.length > longest_record ||
        high - low >= records.length || 2 * (high - low + 1) < records.length ||
        any_node(flat_.body, takes_address))
      return std::nullopt;
    records.start = terms.as_expression(*start + constant_term(low), build_.types.u32());
    const auto is_counter = [&](const Expr* node) { return forms_.is_counter(node->variable); };
    if (records.start == nullptr || !is_harmless(records.start) ||
        any_node(records.start, is_counter))
      return std::nullopt;
    for (const auto& [place, offset] : offsets)
      records.positions[place] =
          terms.as_expression(offset - constant_term(low), build_.types.i32());
    return records;
  }

  /// Gives `visit` each of this work-item's share of its team's numbers: its element in the range,
  /// its item's work-item, and its position in the record.
  void for_share(const Records& records, const std::function<void(Value, Value, Value)>& visit) {
    const Value first = out_.let("first", out_.of(records.start) - lane_ * records.length);
    out_.count("share", out_.number(0), out_.number(records.length), LoopKind::unrolled,
               [&](Value share) {
                 const Value at = out_.let("at", (lane_ + share * team_size).as(first->type));
                 visit(first + at, worker_ - lane_ + at / records.length,
                       (at % records.length).as(lane_->type));
               });
  }

  void write_group() {
    const Point first = space_.group_tile();
    const int last = space_.last();
    worker_ = out_.let("worker", space_.local_id());
    lane_ = out_.let("lane", worker_ % team_size);
    Value is_inside = out_.of(build_.boolean(true));
    for (int d = 0; d <= last; ++d) {
      const Value own = first[d] + (last == 0       ? worker_
                                    : d == last     ? lane_
                                    : d == last - 1 ? worker_ / team_size
                                                    : out_.number(0));
      out_.let(flat_.parameters[d], own);
      is_inside = is_inside && own < space_.end(d);
    }
    std::vector<Value> stages;
    std::vector<Value> masks;
    Block body = flat_.body;
    for (const Records& each : ranges_) {
      const Variable* range = each.range->variable;
      // An odd length keeps neighbours in different banks.
      const Type* record = build_.types.array(range->type->element, each.length | 1);
      const Value stage = stages.emplace_back(
          out_.local(range->name + "_stage", build_.types.array(record, group_size)));
      masks.push_back(out_.let(range->name + "_set", build_.zero(build_.types.u32())));
      redirect(body, each, stage[worker_], masks.back());
      if (!each.range->read) continue;
      for_share(each, [&](Value element, Value owner, Value position) {
        out_.when(element < out_.of(each.range->size), [&] {
          out_.set(stage[owner][position], out_.of(each.range->variable)[element]);
        });
      });
      out_.run("clk_local_barrier");
    }
    out_.when(is_inside, [&] { out_.add(std::move(body)); });
    for (std::size_t i = 0; i < ranges_.size(); ++i) {
      const Value all = out_.local("numbers_set", build_.types.array(masks[i]->type, group_size));
      out_.set(all[worker_], masks[i]);
      out_.run("clk_local_barrier");
      for_share(ranges_[i], [&](Value element, Value owner, Value position) {
        out_.when(all[owner].apply(Op::shift_right, position).apply(Op::bit_and, 1) > 0, [&] {
          out_.set(out_.of(ranges_[i].range->variable)[element], stages[i][owner][position]);
        });
      });
    }
  }

  void redirect(Block& body, const Records& records, Value own, Value mask) {
    const auto position_of = [&](const Expr* place) -> const Expr* {
      const auto is_it = [&](const auto& known) { return same(known.first, place); };
      const auto found = std::ranges::find_if(records.positions, is_it);
      return found != records.positions.end() ? found->second : nullptr;
    };
    for_each_block(body, [&](Block& block) {
      block = out_.block([&] {
        for (Stmt& each : block) {
          if (const Expr* position = position_of(each.target))
            out_.set(mask,
                     mask.apply(Op::bit_or,
                                out_.number(1).as(mask->type).apply(Op::shift_left, position)));
          out_.add(std::move(each));
        }
      });
    });
    build_.rewrite(body, [&](const Expr* node, bool) -> const Expr* {
      const Expr* position = node->op == Op::deref ? position_of(node) : nullptr;
      return position != nullptr ? own[position] : node;
    });
  }

  Table& table_;
  Builder& build_;
  Writer out_{build_, table_.kernel.location};
  IndexSpace space_{out_, table_.kernel};
  Function flat_;
  ClosedForms forms_{build_, table_.kernel, flat_, false};
  Dependence dependence_{build_, forms_};
  std::vector<ShortCounter> counters_ = short_counters_of(flat_.body);
  std::vector<Records> ranges_;
  Value worker_ = out_.number(0);
  Value lane_ = worker_;
};

}  // namespace

void add_staged_records(Table& table, const Function& flat) { RecordStager(table, flat).run(); }

}  // namespace clkc::schedule
