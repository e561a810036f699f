#include "races/launch.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "races/symbolic.hpp"

namespace clkc::races {
namespace {

constexpr Interval unknown_range = {1, Int{1} << 28};

/// A tiny group and a huge one: a kernel may rely on its group being at most or at least some size.
constexpr std::array<int, Launch::samples> group_sizes = {4, 1024, 64};

/// No two differ by the same amount in all samples, and the samples differ in parity.
Int ordinary_value(int sample, std::size_t position, bool is_size) {
  const Int n = position % 64;
  const Int base = std::array{101, 163, 238}[sample] + n * std::array{22, 36, 52}[sample];
  return (is_size ? 32 * base + base % 32 : base) + 4 * (n * n * (sample + 1) % 23);
}

/// Which of a shape's `given` values the argument is, if it is a whole capture or argument.
std::optional<std::int64_t> key_of(const ir::Path& path) {
  using Kind = ir::Step::Kind;
  if (path.empty() || (path.size() > 1 && (path.size() > 2 || path[1].kind != Kind::follow)))
    return std::nullopt;
  if (path[0].kind == Kind::member) return path[0].field->offset;
  return path[0].kind == Kind::argument ? std::optional(path[0].amount) : std::nullopt;
}

/// The unknown that the source names first, such as `n` in `n - 2 * radius`.
Term leading_unknown(Term term) {
  const TermSet unknowns = variables_in(term, uses_unknown);
  if (unknowns.empty()) return {};
  return *std::ranges::min_element(unknowns, {}, [](Term each) { return each->constant; });
}

Int value_under(Term term, TermMap values) { return substitute(term, values)->constant; }

}  // namespace

Launch::Launch(Terms& terms, const ir::Kernel& kernel, const ir::LaunchShape& shape)
    : terms(terms), is_grouped(kernel.grouped), is_direct(shape.is_direct) {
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
  for (const ir::Argument& argument : kernel.arguments) {
    const std::optional<std::int64_t> key = key_of(argument.path);
    const auto given = key ? shape.given.find(*key) : shape.given.end();
    const Term value = given != shape.given.end() ? term_of(given->second) : Term();
    if (argument.size != nullptr) {
      const bool is_unknown = value && value->form == Node::Form::variable;
      const Term size = captured_[{argument.size, 0}] =
          is_unknown ? value : add_unknown(Role::size);
      if (roles_[size->constant] == Role::other) roles_[size->constant] = Role::size;
    } else if (value && is_whole(argument.variable->type)) {
      captured_[{argument.variable, 0}] = value;
    }
  }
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
  if (!value) value = add_unknown(Role::other);
  return value;
}

/// Adjusts the values until the dimension has whole groups, and enough of them.
bool Launch::fit(const Dimension& dimension, TermMap& values) const {
  const Term unknown = leading_unknown(dimension.extent);
  const auto extent = [&] { return value_under(dimension.extent, values); };
  const auto width = [&] { return is_grouped ? value_under(dimension.group_size, values) : 1; };
  if (width() < 1) return false;
  if (unknown && roles_[unknown->constant] == Role::size) {
    for (int tries = 0; tries < 3 && extent() < 3 * width() + 16; ++tries)
      values[unknown] = values[unknown] * 33;
    if (extent() % width() != 0) values[unknown] = values[unknown] * width();
    if (values[unknown]->constant > unknown_range.high) return false;
  } else if (!unknown && dimension.group_size->form == Node::Form::variable) {
    values[dimension.group_size] = terms.constant(
        std::gcd(static_cast<std::int64_t>(extent()), static_cast<std::int64_t>(width())));
  }
  return extent() > 0 && extent() % width() == 0;
}

std::optional<TermMap> Launch::sample(int which) const {
  TermMap values;
  for (std::size_t i = 0; i < unknowns_.size(); ++i) {
    // One sample has them in the other order, so that no verdict rests on which is larger.
    const std::size_t place = which == 1 ? unknowns_.size() - 1 - i : i;
    values[unknowns_[i]] = terms.constant(
        roles_[i] == Role::group_size ? group_sizes[which]
                                      : ordinary_value(which, place, roles_[i] == Role::size));
  }
  for (const Dimension& dimension : dimensions) {
    if (!fit(dimension, values)) return std::nullopt;
  }
  return values;
}

}  // namespace clkc::races
