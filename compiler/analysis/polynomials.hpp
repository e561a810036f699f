// Integers as polynomials in the values that they were computed from. Where intervals see
// `row * n` and `row * n + n` as unrelated, these show that they are `n` apart.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "analysis/symbolic_bounds.hpp"
#include "analysis/terms.hpp"

namespace clkc::analysis {

/// A polynomial is named by its number, where 0 is none. It equals its value modulo 2^32.
class Polynomials {
 public:
  explicit Polynomials(SymbolicBounds& bounds) : bounds_(bounds) {}

  std::size_t constant(std::int64_t value);

  /// Stands for a value in that span. Each number that a launch is given has only one.
  std::size_t symbol(Span value);

  std::size_t sum(std::size_t left, std::size_t right, std::int64_t right_factor = 1);
  std::size_t product(std::size_t left, std::size_t right);

  [[nodiscard]] bool is_multiple(std::size_t polynomial, std::int64_t divisor) const;
  Span values_of(std::size_t polynomial);

  /// With `value` in place of `symbol`, a polynomial that is just one. Else it is left as it is.
  std::size_t with(std::size_t polynomial, std::size_t symbol, std::size_t value);

  /// The same value with a new symbol for `known`, in place of each of its own that will do.
  std::vector<std::size_t> in_terms_of(std::size_t polynomial, Span known);

  /// How many of its symbols are neither given to the launch nor made by `in_terms_of`.
  [[nodiscard]] std::size_t unknowns_in(std::size_t polynomial) const;
  [[nodiscard]] std::size_t term_count(std::size_t polynomial) const {
    return polynomials_[polynomial].factors.size();
  }

 private:
  std::size_t add(Term term);

  SymbolicBounds& bounds_;
  std::vector<Term> polynomials_ = {{}};  // whose atoms are the symbols
  std::vector<Span> symbols_;
  std::set<std::size_t> stand_ins_;                   // the symbols that `in_terms_of` has made
  std::map<std::size_t, std::size_t> given_symbols_;  // by node
};

}  // namespace clkc::analysis
