// Integers and addresses as polynomials, so that `n * i + k` and `k + i * n` are the same, and a
// row's ends are seen to be `n` apart.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "ir/builder.hpp"

namespace clkc::analysis {

/// Modulo 2^64. An address counts bytes.
struct Term {
  using Product = std::vector<std::size_t>;  // of atoms, sorted

  std::map<Product, std::int64_t> factors = {};

  [[nodiscard]] std::optional<std::int64_t> constant() const;
  [[nodiscard]] std::optional<Term> divided_by(std::int64_t divisor) const;

  friend Term operator+(Term left, const Term& right);
  friend Term operator-(const Term& left, const Term& right);
  friend Term operator*(const Term& left, const Term& right);
  friend auto operator<=>(const Term&, const Term&) = default;
};

Term constant_term(std::int64_t value);

/// Whatever is no sum or product is an atom, named by its operation and its operands' terms.
class Terms {
 public:
  enum class Width : std::uint8_t {
    exact,
    /// Takes it that nothing of 32 bits wraps. That changes no index into a range below 2^31.
    of_indexes,
  };

  Terms(ir::Builder& build, Width width) : build_(build), width_(width) {}

  /// The value must be the same wherever its variables are in scope, as a closed form is.
  Term of(const ir::Expr* value);

  /// `term` is `factor * variable + rest`, where neither has the variable. Nothing if it is not.
  struct Linear {
    Term factor;
    Term rest;
  };
  std::optional<Linear> linear_in(const Term& term, ir::Variable* variable);

  [[nodiscard]] bool mentions(const Term& term, const ir::Variable* variable) const;
  [[nodiscard]] const ir::Expr* atom(std::size_t number) const { return atoms_[number]; }

  /// Null if an atom is no integer.
  const ir::Expr* as_expression(const Term& term, const ir::Type* type);

 private:
  using Key = std::tuple<ir::Op, const ir::Type*, std::uint64_t, const void*, std::string,
                         std::vector<Term>>;

  std::optional<Term> arithmetic(const ir::Expr* node);
  std::optional<Term> address_of(const ir::Expr* place);

  ir::Builder& build_;
  Width width_;
  std::map<Key, std::size_t> numbers_;
  std::vector<const ir::Expr*> atoms_;
};

}  // namespace clkc::analysis
