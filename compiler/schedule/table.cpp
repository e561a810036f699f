#include "schedule/table.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/terms.hpp"
#include "analysis/usage.hpp"
#include "ir/walk.hpp"
#include "schedule/index_space.hpp"

namespace clkc::schedule {

using namespace analysis;
using namespace ir;
using clk::detail::given_size;

namespace {

constexpr std::size_t most_assumed = 2;

std::optional<given_size> as_given(const Kernel& kernel, const Expr* place) {
  if (!place->type->is_integer() || !is_constant_path(place)) return std::nullopt;
  const Variable* root = root_of(place)->variable;
  for (std::size_t i = 0; i < kernel.arguments.size() && !root->may_change; ++i) {
    const Argument& argument = kernel.arguments[i];
    const auto position = static_cast<std::uint16_t>(i);
    if (argument.size == root) return given_size{position};
    if (argument.variable == root && argument.kind == Argument::Kind::value) {
      return given_size{position, static_cast<std::uint16_t>(offset_in_root(place)),
                        static_cast<std::uint8_t>(place->type->size), place->type->is_signed};
    }
  }
  return std::nullopt;
}

struct Sum {
  const Expr* size;  // or null
  std::int32_t constant;
};

std::optional<Sum> as_size_and_constant(Builder& build, const Expr* value) {
  Terms terms(build, Terms::Width::of_indexes);
  Term term = terms.of(value);
  const auto constant = static_cast<std::int32_t>(term.factors[{}]);
  term.factors.erase(Term::Product());
  if (term.factors.empty()) return Sum{nullptr, constant};
  const auto& [atoms, factor] = *term.factors.begin();
  if (term.factors.size() != 1 || atoms.size() != 1 || factor != 1) return std::nullopt;
  return Sum{terms.atom(atoms.front()), constant};
}

std::int32_t saturated(double value) {
  return static_cast<std::int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
}

std::uint32_t bytes_declared(const Block& code, Space space) {
  std::uint32_t bytes = 0;
  for_each_statement(code, [&](const Stmt& each) {
    if (each.variable != nullptr && each.variable->space == space)
      bytes += (each.variable->type->size + 15) / 16 * 16;
  });
  return bytes;
}

}  // namespace

Limit extent_from(int dimension, std::int32_t least) {
  return {.what = Limit::of::extent, .first = static_cast<std::uint8_t>(dimension), .least = least};
}

Limit items_per_unit(std::int32_t least, std::int32_t most) {
  return {.what = Limit::of::items_per_unit, .least = least, .most = most};
}

void Table::add_deferred_checks(Entry& entry, const DeferredChecks& checks) {
  const auto marks = [&](const Expr* node) {
    return node->variable == checks.mark ||
           (node->op == Op::call && mentions(node->callee->body, checks.mark));
  };
  if (!any_node(entry.code, marks)) return;
  Writer out(build, kernel.location);
  IndexSpace space(out, kernel);
  entry.code = out.block([&] {
    const Value mark = out.let(checks.mark, build.zero(checks.mark->type));
    out.add(std::move(entry.code));
    out.when(mark > 0,
             [&] { space.each_in_chunk(LoopKind::serial, space.calling(checks.checker)); });
  });
  entry.needs |= needs::distinct_ranges;
}

void Table::add(Entry entry) {
  if (deferred) add_deferred_checks(entry, *deferred);
  Schedule schedule{.description = entry.description};
  if (!entry.uses.empty()) schedule.description.insert(0, is_for_cpus ? "CPUs " : "GPUs ");
  if (!shape.lengths.empty()) {
    const std::string rank = std::to_string(kernel.rank);
    schedule.description.insert(5, shape.is_of_loops
                                       ? "collapse its loops into " + rank + " indexes, and "
                                       : "take the index as " + rank + ", and ");
    if (shape.is_of_loops) entry.needs |= needs::distinct_ranges;
    entry.is_from_nest = true;
  }
  std::string names;
  if (entry.is_from_nest)
    entry.needs |= needs::narrow_indexes | (kernel.proof.checks.empty() ? 0 : needs::proof);
  for (Use& use : entry.uses) {
    const auto require = [&](const Expr* value, std::int64_t most) {
      use.limits.push_back(limit_on(value, 0, most).value_or(items_per_unit(1, 0)));
      use.limits.back().is_required = true;
    };
    for (const Expr* size : entry.is_from_nest ? assumed_ : decltype(assumed_)())
      require(size, INT32_MAX - 1);
    if (shape.start != nullptr) require(shape.start, 0);
    for (const Expr* value : shape.not_negative) require(value, INT32_MAX);
    std::erase_if(use.limits, [](const Limit& each) { return each.what == Limit::of::nothing; });
    std::ranges::stable_partition(use.limits, &Limit::is_required);
    clk::detail::schedule row{.code = static_cast<std::uint8_t>(kernel.schedules.size() + 1),
                              .is_for_cpus = is_for_cpus,
                              .layout = use.layout,
                              .needs = static_cast<std::uint8_t>(use.needs | entry.needs),
                              .tile = use.tile,
                              .group_size = use.group_size,
                              .depth = use.depth,
                              .local_bytes = bytes_declared(entry.code, Space::local),
                              .private_bytes = bytes_declared(entry.code, Space::private_),
                              .passes = use.passes,
                              .reorders_floats = use.reorders_floats};
    std::ranges::transform(shape.lengths, row.rows.begin(), [&](const Expr* length) {
      const auto [size, constant] = as_size_and_constant(build, length).value();
      const int number = size != nullptr ? number_of(size).value() + 1 : 0;
      return clk::detail::row_length{constant, static_cast<std::uint8_t>(number),
                                     shape.is_of_loops};
    });
    // The last preferences give way if the row is full.
    while (use.limits.size() > row.limits.size() && !use.limits.back().is_required)
      use.limits.pop_back();
    if (use.name.size() >= sizeof row.name || use.limits.size() > row.limits.size())
      throw InternalError("the schedule " + use.name + " does not fit its row");
    std::ranges::copy(use.name, row.name);
    std::ranges::copy(use.limits, row.limits.begin());
    schedule.uses.push_back(row);
    names += (names.empty() ? "" : ", ") + use.name;
  }
  if (!names.empty()) remark(entry.location, schedule.description + " (" + names + ")");
  const Effects effects = effects_of(entry.code);
  schedule.code = build.module.add(Function{.name = kernel.name,
                                            .location = kernel.location,
                                            .result = build.types.void_type(),
                                            .body = std::move(entry.code),
                                            .effects = effects});
  kernel.schedules.push_back(std::move(schedule));
}

bool Table::is_given(const Expr* place) const { return as_given(kernel, place).has_value(); }

bool Table::is_row_length(const Expr* length) const {
  const std::optional<Sum> sum = as_size_and_constant(build, length);
  return sum && (sum->size != nullptr
                     ? is_given(sum->size)
                     : std::cmp_greater_equal(sum->constant, clk::detail::row_length::shortest));
}

void Table::remark(Location where, const std::string& text) {
  remarks_.add(kernel, "schedule", where.token != 0 ? where : kernel.location, text);
}

bool Table::assume_not_negative(const Expr* value) {
  const Expr* size = value->op == Op::cast ? value->operand() : value;
  const auto is_it = [&](const Expr* known) { return same(known, size); };
  if (std::ranges::any_of(assumed_, is_it)) return true;
  if (!as_given(kernel, size) || assumed_.size() == most_assumed) return false;
  assumed_.push_back(size);
  return true;
}

std::optional<std::uint8_t> Table::number_of(const Expr* size) {
  const std::optional<given_size> given = as_given(kernel, size);
  if (!given) return std::nullopt;
  const auto position = std::ranges::find(kernel.sizes, *given) - kernel.sizes.begin();
  if (position > UINT8_MAX) return std::nullopt;
  if (position == std::ssize(kernel.sizes)) kernel.sizes.push_back(*given);
  return position;
}

std::optional<Limit> Table::limit_on(const Expr* value, std::int64_t least, std::int64_t most) {
  Terms terms(build, Terms::Width::of_indexes);
  Term term = terms.of(value);
  const auto offset = static_cast<double>(term.factors[{}]);
  term.factors.erase(Term::Product());
  if (term.factors.empty()) {
    const bool holds = offset >= static_cast<double>(least) && offset <= static_cast<double>(most);
    return holds ? Limit{} : items_per_unit(1, 0);
  }
  std::vector<std::pair<Term::Product, std::int64_t>> parts(term.factors.begin(),
                                                            term.factors.end());
  std::ranges::sort(parts, std::greater(), [](const auto& part) { return part.second; });
  auto [atoms, factor] = parts.front();
  const bool subtracts = parts.size() == 2 && parts.back().second == -factor && atoms.size() == 1 &&
                         parts.back().first.size() == 1;
  if (factor <= 0 || atoms.size() > 2 || (parts.size() > 1 && !subtracts)) return std::nullopt;
  if (subtracts) atoms.push_back(parts.back().first.front());
  const std::optional<std::uint8_t> first = number_of(terms.atom(atoms.front()));
  const std::optional<std::uint8_t> second = number_of(terms.atom(atoms.back()));
  if (!first || !second) return std::nullopt;
  const auto scaled = [&, factor = factor](std::int64_t end) {
    return (static_cast<double>(end) - offset) / static_cast<double>(factor);
  };
  return Limit{.what = subtracts           ? Limit::of::difference
                       : atoms.size() == 2 ? Limit::of::product
                                           : Limit::of::size,
               .first = *first,
               .second = *second,
               .least = saturated(std::ceil(scaled(least))),
               .most = most >= INT32_MAX ? INT32_MAX : saturated(std::floor(scaled(most)))};
}

void Table::fix_sizes_in(const Expr* value) {
  for_each_node(value, [&](const Expr* node) {
    if (kernel.fixed_sizes.size() < clk::detail::schedule_table::most_fixed &&
        number_of(node) == kernel.fixed_sizes.size())
      kernel.fixed_sizes.push_back(node);
  });
}

}  // namespace clkc::schedule
