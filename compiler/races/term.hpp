// Terms over the integers, simplified as they are built.
//
// Sums are kept in a normal form and equal terms are one node, so most index arithmetic cancels
// without a solver. Each node knows its range, which removes the wrap-around of C++'s types where
// it cannot happen. A truth is a term that is 0 or 1.
#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

namespace clkc::races {

using Int = __int128;

struct Interval {
  Int low = 0;
  Int high = 0;

  bool operator==(const Interval&) const = default;
};

/// A coefficient outgrew `Int`, or a term divides by zero.
struct Unrepresentable : std::exception {};

Int floor_quotient(Int dividend, Int divisor);

/// `range` times `factor`, held far enough below the limits of `Int` for sums to be safe.
Interval scaled(Interval range, Int factor);

/// What occurs in a term.
enum Use : std::uint8_t {
  uses_id = 1,  // the item's index, within its group if it has one
  uses_group = 2,
  uses_round = 4,
  uses_unknown = 8,
  uses_mode = 16,          // an unknown picks a case, so it has special values
  uses_unknown_bits = 32,  // an unknown is a mask, so it has special values
  uses_nonlinear = 64,
  uses_item = uses_id | uses_group | uses_round,
};

struct Node;
class Terms;

/// A handle. The default one stands for a value that is not known.
class Term {
 public:
  Term() = default;
  explicit Term(const Node* node) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  const Node* operator->() const { return node_; }
  bool operator==(const Term&) const = default;

  [[nodiscard]] bool is_constant() const;
  [[nodiscard]] bool is(Int value) const;
  [[nodiscard]] bool is_truth() const;
  [[nodiscard]] bool uses(unsigned any_of) const;

  struct Hash {
    std::size_t operator()(Term term) const { return std::hash<const Node*>()(term.node_); }
  };

 private:
  const Node* node_ = nullptr;
};

using TermMap = std::unordered_map<Term, Term, Term::Hash>;
using TermSet = std::unordered_set<Term, Term::Hash>;

struct Node {
  enum class Form : std::uint8_t {
    sum,       // `constant` plus the operands times `factors`
    variable,  // `constant` tells it from others
    product,
    quotient,  // rounded down, by a positive divisor
    modulo,
    bit_and,
    wrap,  // into `range`
    select,
    // Truths.
    is_natural,  // at least zero
    is_zero,
    both,
  };

  Form form = Form::sum;
  std::vector<Term> operands = {};
  std::vector<Int> factors = {};
  Int constant = 0;
  Interval range = {};
  unsigned uses = 0;
  std::uint32_t weight = 1;  // its size as a tree, up to a limit
  std::uint32_t serial = 0;  // orders the operands of sums
  Terms* owner = nullptr;
};

/// Owns the nodes.
class Terms {
 public:
  Term constant(Int value) { return intern({.constant = value, .range = {value, value}}); }
  Term variable(Use kind, int number, Interval range);
  Term intern(Node node);

 private:
  struct Contents {
    std::size_t operator()(Term term) const;
    bool operator()(Term first, Term second) const;
  };

  std::deque<Node> nodes_;
  std::unordered_set<Term, Contents, Contents> interned_;
};

/// Any term, seen as a sum.
struct Sum {
  explicit Sum(Term term);

  std::vector<std::pair<Term, Int>> parts;
  Int constant = 0;
};

Term operator+(Term a, Term b);
Term operator+(Term a, Int b);
Term operator-(Term a, Term b);
Term operator*(Term a, Term b);
Term operator*(Term a, Int b);
Term quotient(Term dividend, Term divisor);
Term modulo(Term dividend, Term divisor);
Term bit_and(Term a, Term b);
Term select(Term test, Term if_true, Term if_false);

/// The value in `range`, whose size is a power of two, that has the same low bits.
Term wrap(Term term, Interval range);

Term is_natural(Term term);
Term is_zero(Term term);
Term is_true(Term term);
Term is_within(Term term, Interval range);
Term both(Term a, Term b);
Term either(Term a, Term b);

/// Replaces the terms that `known` has, and adds to it what the others become.
Term substitute(Term term, TermMap& known);

/// The same, leaving `values` as they are.
inline Term evaluated(Term term, TermMap values) { return substitute(term, values); }

/// Visits each node that `seen` lacks, and adds it.
template <class Visit>
void for_each_term(Term term, TermSet& seen, const Visit& visit) {
  if (!seen.insert(term).second) return;
  visit(term);
  for (const Term operand : term->operands) for_each_term(operand, seen, visit);
}

/// The variables of the given kinds.
TermSet variables_in(Term term, unsigned kinds);

inline bool Term::is_constant() const {
  return node_->form == Node::Form::sum && node_->operands.empty();
}
inline bool Term::is(Int value) const { return is_constant() && node_->constant == value; }
inline bool Term::is_truth() const { return node_->form >= Node::Form::is_natural; }
inline bool Term::uses(unsigned any_of) const { return (node_->uses & any_of) != 0; }

}  // namespace clkc::races
