#include "races/launch.hpp"

#include <algorithm>
#include <array>
#include <clk/detail/index_space.hpp>
#include <numeric>
#include <span>

#include "ir/given_keys.hpp"
#include "races/symbolic.hpp"

namespace clkc::races {
namespace {

constexpr int sample_count = 3;
constexpr Interval unknown_range = {1, Int{1} << 28};

/// A tiny group and a huge one: a kernel may rely on its group being at most or at least some size.
constexpr std::array<int, sample_count> group_sizes = {4, 1024, 64};

/// No two differ by the same amount in all samples, and the samples differ in parity.
Int ordinary_value(int sample, std::size_t position, bool is_size) {
  const Int n = position % 64;
  const Int base = std::array{101, 163, 238}[sample] + n * std::array{22, 36, 52}[sample];
  return (is_size ? 32 * base + base % 32 : base) + 4 * (n * n * (sample + 1) % 23);
}

bool is_member(const ir::Step& step) { return step.kind == ir::Step::Kind::member; }

bool is_in(const ir::Step& step, std::string_view type) {
  return is_member(step) && step.from->in_library && step.from->name.starts_with(type);
}

/// Which of a shape's `given` values the path leads to, if it could be one.
std::optional<std::int64_t> key_of(std::span<const ir::Step> path) {
  using Kind = ir::Step::Kind;
  if (path.size() >= 2 && is_in(path[path.size() - 2], "index_space")) {
    const bool is_first = path[path.size() - 2].field->name == "first";
    return is_first ? ir::first_key(path.back().amount) : ir::extent_key(path.back().amount);
  }
  if (path.size() >= 2 && is_in(path[0], "placed_kernel")) path = path.subspan(2);
  if (!path.empty() && path.back().kind == Kind::follow) path = path.first(path.size() - 1);
  if (path.size() == 1 && path[0].kind == Kind::argument) return path[0].amount;
  std::int64_t key = 0;
  for (const ir::Step& step : path) {
    if (is_member(step)) {
      key += static_cast<std::int64_t>(step.field->offset);
    } else if (step.kind == Kind::argument || step.kind == Kind::follow) {
      key = ir::key_behind(key + step.amount);
    } else {
      return std::nullopt;
    }
  }
  return key;
}

bool is_launched_object(const ir::Path& path) {
  return path.size() == 2 && is_in(path[0], "placed_kernel");
}

/// The unknown that the source names first, such as `n` in `n - 2 * radius`.
Term leading_unknown(Term term) {
  const TermSet unknowns = variables_in(term, uses_unknown);
  if (unknowns.empty()) return {};
  return *std::ranges::min_element(unknowns, {}, [](Term each) { return each->constant; });
}

}  // namespace

Launch::Launch(Terms& terms, const ir::Kernel& kernel, const ir::LaunchShape& shape)
    : terms(terms), is_grouped(kernel.grouped), is_direct(shape.is_direct), shape_(shape) {
  for (int i = 0; i < shape.unknowns; ++i) add_unknown(Role::other);
  for (int d = 0; d < kernel.rank; ++d) {
    const Term extent = size_of(shape.extent, d, Role::size);
    const Term size = is_grouped ? size_of(shape.group_size, d, Role::group_size) : extent;
    const Int width = std::clamp<Int>(size->range.high, 1, is_grouped ? 1 << 12 : most_items);
    Int groups = is_grouped && extent != size ? std::min(extent->range.high, most_items) : 1;
    if (size.is_constant()) groups /= width;
    dimensions.push_back({extent, size, terms.variable(uses_id, d, {0, width - 1}),
                          terms.variable(uses_group, d, {0, groups - 1})});
  }
  for (const auto& [unknown, limit] : shape.caps) caps.emplace_back(unknowns_[unknown], limit);
  for (const auto& [root, path] : kernel.roots) {
    const std::int64_t key = key_of(path).value_or(0);
    if (key >= 0) continue;
    const Term value = given(key);
    placement_[key] = value ? value : add_unknown(Role::other);
  }
  for (const ir::Argument& argument : kernel.arguments) {
    const std::optional<std::int64_t> key = key_of(argument.path);
    if (argument.size != nullptr) {
      const Term value = given(key);
      const Term size = captured_[{argument.size, 0}] = value ? value : add_unknown(Role::size);
      if (size->form == Node::Form::variable)
        roles_[size->constant] = std::max(roles_[size->constant], Role::size);
      bytes_[argument.variable] = size * argument.variable->type->element->size;
    } else if (is_whole(argument.variable->type)) {
      captured_[{argument.variable, 0}] = given(key);
    } else if (key && (argument.path.empty() || is_member(argument.path.back()) ||
                       is_launched_object(argument.path))) {
      struct_keys_[argument.variable] = *key;
    }
  }
}

Term Launch::given(std::optional<std::int64_t> key) {
  if (key && placement_.contains(*key)) return placement_.at(*key);
  const auto found = key ? shape_.given.find(*key) : shape_.given.end();
  return found != shape_.given.end() ? term_of(found->second) : Term();
}

std::vector<std::int64_t> Launch::own_indexes(const std::vector<std::int64_t>& ids,
                                              const TermMap& values) const {
  if (placement_.empty()) return ids;
  const auto value = [&](std::int64_t key) {
    const Term known = placement_.contains(key) ? evaluated(placement_.at(key), values) : Term();
    return known && known.is_constant() ? static_cast<std::int64_t>(known->constant) : 0;
  };
  clk::detail::index_space space;
  for (int& d = space.rank; placement_.contains(ir::first_key(d)); ++d) {
    space.first[d] = value(ir::first_key(d));
    space.extent[d] = std::max<std::int64_t>(value(ir::extent_key(d)), 1);
  }
  const std::vector<std::uint64_t> counters(ids.begin(), ids.end());
  std::vector<std::int64_t> indexes(space.rank);
  clk::detail::place(space, space.rank, counters.data(), indexes.data());
  return indexes;
}

Term Launch::bytes_in(const ir::Variable* elements) const {
  const auto found = bytes_.find(elements);
  return found != bytes_.end() ? found->second : Term();
}

Term Launch::add_unknown(Role role) {
  roles_.push_back(role);
  return unknowns_.emplace_back(
      terms.variable(uses_unknown, static_cast<int>(unknowns_.size()), unknown_range));
}

Term Launch::term_of(const ir::HostValue& value) {
  if (value.op == ir::Op::literal) return terms.constant(value.number);
  if (value.op == ir::Op::variable) return unknowns_[value.number];
  const Term left = term_of(value.operands[0]);
  const Term right = term_of(value.operands[1]);
  Term is_defined = terms.constant(1);
  return left && right ? apply(value.op, left, right, is_defined) : Term();
}

Term Launch::size_of(const std::vector<ir::HostValue>& sizes, std::size_t dimension, Role role) {
  const Term size = dimension < sizes.size() ? term_of(sizes[dimension]) : Term();
  if (!size) return add_unknown(role);
  if (const Term unknown = leading_unknown(size))
    roles_[unknown->constant] = std::max(roles_[unknown->constant], role);
  return size;
}

Term Launch::captured(const ir::Variable* variable, std::uint64_t offset) {
  Term& value = captured_[{variable, offset}];
  if (const auto whole = struct_keys_.find(variable); !value && whole != struct_keys_.end())
    value = given(whole->second + offset);
  if (!value) value = add_unknown(Role::other);
  return value;
}

/// Adjusts the values until the dimension has whole groups, and enough of them.
bool Launch::fit(const Dimension& dimension, Int least_items, TermMap& values) const {
  const Term unknown = leading_unknown(dimension.extent);
  const auto extent = [&] { return evaluated(dimension.extent, values)->constant; };
  const auto width = [&] {
    return is_grouped ? evaluated(dimension.group_size, values)->constant : 1;
  };
  if (width() < 1) return false;
  if (unknown && roles_[unknown->constant] == Role::size) {
    for (int tries = 0; tries < 3 && extent() < 3 * width() + 16 + least_items; ++tries)
      values[unknown] = values[unknown] * 33;
    if (extent() % width() != 0) values[unknown] = values[unknown] * width();
    if (values[unknown]->constant > unknown_range.high) return false;
  } else if (!unknown && dimension.group_size->form == Node::Form::variable) {
    values[dimension.group_size] = terms.constant(
        std::gcd(static_cast<std::int64_t>(extent()), static_cast<std::int64_t>(width())));
  }
  return extent() > 0 && extent() % width() == 0;
}

std::vector<TermMap> Launch::samples_beyond(std::size_t dimension, Int items) const {
  std::vector<TermMap> all(sample_count);
  for (int which = 0; which < sample_count; ++which) {
    TermMap& values = all[which];
    for (std::size_t i = 0; i < unknowns_.size(); ++i) {
      // One sample has them in the other order, so that no verdict rests on which is larger.
      const std::size_t place = which == 1 ? unknowns_.size() - 1 - i : i;
      values[unknowns_[i]] = terms.constant(
          roles_[i] == Role::group_size ? group_sizes[which]
                                        : ordinary_value(which, place, roles_[i] == Role::size));
    }
    for (std::size_t d = 0; d < dimensions.size(); ++d) {
      if (!fit(dimensions[d], d == dimension ? 2 * items : 0, values)) return {};
    }
  }
  return all;
}

}  // namespace clkc::races
