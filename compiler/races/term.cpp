#include "races/term.hpp"

#include <algorithm>

namespace clkc::races {

using Form = Node::Form;

namespace {

constexpr Int huge = Int{1} << 110;
constexpr std::uint32_t heaviest = 1U << 20;

Int clamped_product(Int a, Int b) {
  Int product = 0;
  if (__builtin_mul_overflow(a, b, &product)) return (a < 0) == (b < 0) ? huge : -huge;
  return std::clamp(product, -huge, huge);
}

Int exact_product(Int a, Int b) {
  const Int product = clamped_product(a, b);
  if (product == huge || product == -huge) throw Unrepresentable();
  return product;
}

Int floor_remainder(Int dividend, Int divisor) {
  return dividend - floor_quotient(dividend, divisor) * divisor;
}

Int common_factor(const Sum& sum) {
  Int common = 0;
  for (auto [atom, factor] : sum.parts) {
    while (factor != 0) common = std::exchange(factor, common % factor);
  }
  return common < 0 ? -common : common;
}

void add(Sum& sum, Term term, Int factor) {
  const Sum more(term);
  sum.constant += exact_product(more.constant, factor);
  for (const auto& [atom, inner] : more.parts)
    sum.parts.emplace_back(atom, exact_product(inner, factor));
}

Term to_term(Terms& terms, Sum sum) {
  std::ranges::sort(sum.parts, {}, [](const auto& part) { return part.first->serial; });
  Node node{.constant = sum.constant, .range = {sum.constant, sum.constant}};
  for (auto part = sum.parts.begin(); part != sum.parts.end();) {
    const Term atom = part->first;
    Int factor = 0;
    for (; part != sum.parts.end() && part->first == atom; ++part) factor += part->second;
    if (factor == 0) continue;
    node.operands.push_back(atom);
    node.factors.push_back(factor);
    const Interval range = scaled(atom->range, factor);
    node.range = {node.range.low + range.low, node.range.high + range.high};
  }
  if (node.constant == 0 && node.factors == std::vector<Int>{1}) return node.operands.front();
  return terms.intern(std::move(node));
}

Term make(Form form, std::vector<Term> operands, Interval range, unsigned uses = 0) {
  Terms& terms = *operands.front()->owner;
  if (range.low == range.high) return terms.constant(range.low);
  return terms.intern({form, std::move(operands), {}, 0, range, uses});
}

bool fits(Term term, Interval range) {
  return term->range.low >= range.low && term->range.high <= range.high;
}

/// Takes each run of ones in the mask out by division.
Term masked(Term term, Int mask) {
  Terms& terms = *term->owner;
  if (mask < 0) return term - masked(term, ~mask);
  Term result = terms.constant(0);
  while (mask != 0) {
    const Int lowest = mask & -mask;
    const Int run = mask & ~(mask + lowest);
    result =
        result +
        modulo(quotient(term, terms.constant(lowest)), terms.constant(run / lowest + 1)) * lowest;
    mask -= run;
  }
  return result;
}

/// Whether all the bits of `low` lie below those of `high`.
bool lies_below(Term low, Term high) {
  const Sum sum(high);
  const Int bits = common_factor(sum) | sum.constant;
  return fits(low, {0, (bits & -bits) - 1});
}

}  // namespace

Int floor_quotient(Int dividend, Int divisor) {
  const Int truncated = dividend / divisor;
  return dividend % divisor != 0 && (dividend < 0) != (divisor < 0) ? truncated - 1 : truncated;
}

Interval scaled(Interval range, Int factor) {
  const Int first = clamped_product(range.low, factor);
  const Int second = clamped_product(range.high, factor);
  return {std::min(first, second), std::max(first, second)};
}

std::size_t Terms::Contents::operator()(Term term) const {
  auto hash = static_cast<std::size_t>(term->form);
  const auto mix = [&](Int value) {
    hash = (hash ^ static_cast<std::size_t>(value ^ (value >> 64))) * 0x100000001b3;
  };
  mix(term->constant);
  mix(term->range.high);
  for (const Term operand : term->operands) mix(operand->serial);
  std::ranges::for_each(term->factors, mix);
  return hash;
}

bool Terms::Contents::operator()(Term first, Term second) const {
  return first->form == second->form && first->constant == second->constant &&
         first->operands == second->operands && first->factors == second->factors &&
         first->range == second->range && first->uses == second->uses;
}

Term Terms::intern(Node node) {
  for (const Term operand : node.operands) {
    node.uses |= operand->uses;
    node.weight = std::min(node.weight + operand->weight, heaviest);
  }
  if (const auto known = interned_.find(Term(&node)); known != interned_.end()) return *known;
  node.serial = nodes_.size();
  node.owner = this;
  return *interned_.emplace(&nodes_.emplace_back(std::move(node))).first;
}

Term Terms::variable(Use kind, int number, Interval range) {
  if (range.low >= range.high) return constant(range.low);
  return intern({Form::variable, {}, {}, number, range, kind});
}

Sum::Sum(Term term) {
  if (term->form != Form::sum) {
    parts.emplace_back(term, 1);
    return;
  }
  constant = term->constant;
  for (std::size_t i = 0; i < term->operands.size(); ++i)
    parts.emplace_back(term->operands[i], term->factors[i]);
}

Term operator+(Term a, Term b) {
  if (b.is(0)) return a;
  Sum sum(a);
  add(sum, b, 1);
  return to_term(*a->owner, std::move(sum));
}

Term operator+(Term a, Int b) { return a + a->owner->constant(b); }

Term operator-(Term a, Term b) {
  Sum sum(a);
  add(sum, b, -1);
  return to_term(*a->owner, std::move(sum));
}

Term operator*(Term a, Int b) {
  Sum sum(a->owner->constant(0));
  add(sum, a, b);
  return to_term(*a->owner, std::move(sum));
}

Term operator*(Term a, Term b) {
  if (a.is_constant()) return b * a->constant;
  if (b.is_constant()) return a * b->constant;
  if (b->serial < a->serial) std::swap(a, b);
  const Interval low = scaled(a->range, b->range.low);
  const Interval high = scaled(a->range, b->range.high);
  return make(Form::product, {a, b}, {std::min(low.low, high.low), std::max(low.high, high.high)},
              uses_nonlinear);
}

Term quotient(Term dividend, Term divisor) {
  if (divisor->range.high < 1) throw Unrepresentable();
  if (divisor.is(1)) return dividend;
  const auto [low, high] = dividend->range;
  const Int least = std::max<Int>(divisor->range.low, 1);
  const Int most = divisor->range.high;
  if (Sum sum(dividend); divisor.is_constant() && common_factor(sum) % most == 0) {
    for (auto& [atom, factor] : sum.parts) factor /= most;
    sum.constant = floor_quotient(sum.constant, most);
    return to_term(*dividend->owner, std::move(sum));
  }
  // In `i * a / b` all depends on which of two unknowns is larger.
  const bool is_ratio =
      dividend.uses(uses_item) && dividend.uses(uses_unknown) && divisor.uses(uses_unknown);
  return make(
      Form::quotient, {dividend, divisor},
      {floor_quotient(low, low < 0 ? least : most), floor_quotient(high, high < 0 ? most : least)},
      (divisor.is_constant() ? 0 : uses_nonlinear) | (is_ratio ? uses_mode : 0));
}

Term modulo(Term dividend, Term divisor) {
  const Int most = divisor->range.high;
  if (most < 1) throw Unrepresentable();
  if (!divisor.is_constant())
    return make(Form::modulo, {dividend, divisor}, {0, most - 1}, uses_nonlinear);
  Sum sum(dividend);
  std::erase_if(sum.parts, [&](const auto& part) { return part.second % most == 0; });
  sum.constant = floor_remainder(sum.constant, most);
  const Term rest = to_term(*dividend->owner, std::move(sum));
  return fits(rest, {0, most - 1}) ? rest : make(Form::modulo, {rest, divisor}, {0, most - 1});
}

Term bit_and(Term a, Term b) {
  if (a.is_constant()) return masked(b, a->constant);
  if (b.is_constant()) return masked(a, b->constant);
  if (lies_below(a, b) || lies_below(b, a)) return a->owner->constant(0);
  if (a.is_truth() && b.is_truth()) return both(a, b);
  const Interval range = {a->range.low < 0 && b->range.low < 0 ? -(Int{1} << 64) : 0,
                          std::max({a->range.high, b->range.high, Int{1}})};
  const bool has_unknown = a.uses(uses_unknown) || b.uses(uses_unknown);
  return make(Form::bit_and, {a, b}, range, uses_nonlinear | (has_unknown ? uses_unknown_bits : 0));
}

Term select(Term test, Term if_true, Term if_false) {
  test = is_true(test);
  if (test.is_constant() || if_true == if_false) return test.is(0) ? if_false : if_true;
  if (fits(if_true, {0, 1}) && fits(if_false, {0, 1}))
    return either(both(test, if_true), both(is_zero(test), if_false));
  return make(Form::select, {test, if_true, if_false},
              {std::min(if_true->range.low, if_false->range.low),
               std::max(if_true->range.high, if_false->range.high)});
}

Term wrap(Term term, Interval range) {
  if (fits(term, range)) return term;
  Terms& terms = *term->owner;
  const Int size = range.high - range.low + 1;
  const auto nearest_zero = [&](Int value) {
    return floor_remainder(value + size / 2, size) - size / 2;
  };
  const Sum written(term);
  Sum sum(terms.constant(written.constant));
  for (const auto& [atom, factor] : written.parts) {
    const bool is_as_wide =
        atom->form == Form::wrap && atom->range.high - atom->range.low >= size - 1;
    add(sum, is_as_wide ? atom->operands.front() : atom, nearest_zero(factor));
  }
  sum.constant = nearest_zero(sum.constant);
  const Term inner = to_term(terms, std::move(sum));
  const Int turns = floor_quotient(inner->range.low - range.low, size);
  if (turns == floor_quotient(inner->range.high - range.low, size)) return inner + -turns * size;
  return make(Form::wrap, {inner}, range);
}

Term is_natural(Term term) {
  Terms& terms = *term->owner;
  if (term->range.low >= 0 || term->range.high < 0) return terms.constant(term->range.low >= 0);
  return make(Form::is_natural, {quotient(term, terms.constant(common_factor(Sum(term))))}, {0, 1});
}

Term is_zero(Term term) {
  Terms& terms = *term->owner;
  if (term.is_constant()) return terms.constant(term.is(0));
  if (term->form == Form::is_natural) return is_natural(term->operands.front() * -1 + -1);
  if (term->form == Form::is_zero && term->operands.front().is_truth())
    return term->operands.front();
  if (!term.is_truth() && term.uses(uses_unknown) && !term.uses(uses_item))
    return make(Form::is_zero, {term}, {0, 1}, uses_mode);
  if (term->range.low > 0 || term->range.high < 0) return terms.constant(0);
  // At the end of its range an equality is an inequality, which bounds can use.
  if (term->form == Form::variable && term->range.low == 0) return is_natural(term * -1);
  return make(Form::is_zero, {term}, {0, 1});
}

Term is_true(Term term) { return term.is_truth() ? term : is_zero(is_zero(term)); }

Term is_within(Term term, Interval range) {
  return both(is_natural(term + -range.low), is_natural(term * -1 + range.high));
}

Term both(Term a, Term b) {
  a = is_true(a);
  b = is_true(b);
  if (a.is(0) || b.is(1) || a == b) return a;
  if (b.is(0) || a.is(1)) return b;
  return make(Form::both, {a, b}, {0, 1});
}

Term either(Term a, Term b) {
  if (a == is_zero(b)) return a->owner->constant(1);
  return is_zero(both(is_zero(a), is_zero(b)));
}

Term substitute(Term term, TermMap& known) {
  if (const auto found = known.find(term); found != known.end()) return found->second;
  std::vector<Term> operands;
  operands.reserve(term->operands.size());
  for (const Term operand : term->operands) operands.push_back(substitute(operand, known));
  const auto rebuild = [&] {
    const Term a = operands.front();
    const Term b = operands.back();
    switch (term->form) {
      case Form::product:
        return a * b;
      case Form::quotient:
        return quotient(a, b);
      case Form::modulo:
        return modulo(a, b);
      case Form::bit_and:
        return bit_and(a, b);
      case Form::wrap:
        return wrap(a, term->range);
      case Form::select:
        return select(a, operands[1], b);
      case Form::is_natural:
        return is_natural(a);
      case Form::is_zero:
        return is_zero(a);
      case Form::both:
        return both(a, b);
      default:
        Sum sum(term->owner->constant(term->constant));
        for (std::size_t i = 0; i < operands.size(); ++i) add(sum, operands[i], term->factors[i]);
        return to_term(*term->owner, std::move(sum));
    }
  };
  const Term result = operands == term->operands ? term : rebuild();
  return known[term] = result;
}

TermSet variables_in(Term term, unsigned kinds) {
  TermSet seen;
  TermSet variables;
  for_each_term(term, seen, [&](Term each) {
    if (each->form == Form::variable && each.uses(kinds)) variables.insert(each);
  });
  return variables;
}

}  // namespace clkc::races
