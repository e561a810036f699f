// Intervals whose ends a launch can compute from its sizes and its captured numbers.
#pragma once

#include <map>
#include <optional>

#include <clk/detail/interval.hpp>

#include "ir/kernel.hpp"

namespace clkc::analysis {

struct Span {
  std::size_t node = 0;
  /// Whether each end says more than the limits of a type do. A check that rests on an end that
  /// does not would fail every launch's proof, and take the other checks with it.
  bool low_known = true;
  bool high_known = true;

  // What else the prover knows of the value. Only `fit` and `refine` keep these.
  const ir::Variable* base = nullptr;  // of a pointer, whose interval counts bytes from there
  std::size_t polynomial = 0;
  std::size_t record = 0;  // of a struct: which list has its members, counting from 1
};

class SymbolicBounds {
 public:
  using Interval = clk::detail::bounds::interval;

  Span leaf(ir::Bound bound);
  Span constant(Interval interval);
  Span of_type(const ir::Type* type);

  /// `name` is a function of clk/detail/interval.hpp. An end is known if both operands' ends are.
  Span apply(const std::string& name, Span first, Span second);

  /// What is left of `value` where `value comparison limit` holds.
  Span refine(Span value, ir::Op comparison, Span limit);

  /// Sums and products are kept modulo their type's range until something looks at them.
  Span fit(Span value, const ir::Type* type);

  [[nodiscard]] std::optional<Interval> constant_value(Span span) const;

  /// Whether it is one number in each launch, unless something on the way to it wraps.
  [[nodiscard]] bool is_uniform(Span span) const { return is_uniform_[span.node]; }

  /// Whether it is one of the numbers that a launch is given.
  [[nodiscard]] bool is_given(Span span) const {
    return is_uniform(span) && nodes_[span.node].kind != ir::Bound::Kind::between &&
           nodes_[span.node].kind != ir::Bound::Kind::operation;
  }

  /// The integer at `offset` in a variable that the launch hands to the kernel, if it is one.
  std::optional<Span> captured(const ir::Kernel& kernel, const ir::Variable* variable,
                               std::uint64_t offset, const ir::Type* type);

  /// Just the `needed` nodes and their operands. Renumbers the former to match.
  [[nodiscard]] std::vector<ir::Bound> extract(const std::vector<std::size_t*>& needed) const;

  /// Just the nodes that these checks need.
  [[nodiscard]] ir::BoundsProof proof(const std::vector<ir::BoundsCheck>& checks) const;

 private:
  std::vector<ir::Bound> nodes_;
  std::vector<bool> is_uniform_;
  std::map<ir::Bound, std::size_t> numbers_;
};

}  // namespace clkc::analysis
