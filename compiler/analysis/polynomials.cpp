#include "analysis/polynomials.hpp"

#include <algorithm>
#include <cstdlib>

namespace clkc::analysis {

std::size_t Polynomials::add(Term term) {
  constexpr std::size_t most_terms = 12;
  constexpr std::size_t highest_degree = 6;
  constexpr std::int64_t largest_factor = 1 << 28;  // so that no sum of products overflows
  const auto is_unwieldy = [](const auto& part) {
    return part.first.size() > highest_degree || part.second > largest_factor ||
           part.second < -largest_factor;
  };
  if (term.factors.size() > most_terms || std::ranges::any_of(term.factors, is_unwieldy)) return 0;
  polynomials_.push_back(std::move(term));
  return polynomials_.size() - 1;
}

std::size_t Polynomials::constant(std::int64_t value) { return add(constant_term(value)); }

std::size_t Polynomials::symbol(Span value) {
  std::size_t number = symbols_.size();
  if (bounds_.is_given(value))
    number = given_symbols_.try_emplace(value.node, number).first->second;
  if (number == symbols_.size()) symbols_.push_back(value);
  return add({{{{number}, 1}}});
}

std::size_t Polynomials::sum(std::size_t left, std::size_t right, std::int64_t right_factor) {
  if (left == 0 || right == 0) return 0;
  return add(polynomials_[left] + polynomials_[right] * constant_term(right_factor));
}

std::size_t Polynomials::product(std::size_t left, std::size_t right) {
  if (left == 0 || right == 0) return 0;
  return add(polynomials_[left] * polynomials_[right]);
}

bool Polynomials::is_multiple(std::size_t polynomial, std::int64_t divisor) const {
  return polynomial != 0 && polynomials_[polynomial].divided_by(divisor).has_value();
}

std::size_t Polynomials::with(std::size_t polynomial, std::size_t symbol, std::size_t value) {
  const auto& only = polynomials_[symbol].factors;
  if (only.size() != 1 || only.begin()->first.size() != 1 || only.begin()->second != 1)
    return polynomial;
  const std::size_t replaced = only.begin()->first.front();
  const Term whole = polynomials_[polynomial];
  std::size_t result = constant(0);
  for (const auto& [symbols, factor] : whole.factors) {
    std::size_t term = constant(factor);
    for (const std::size_t each : symbols)
      term = product(term, each == replaced ? value : add({{{{each}, 1}}}));
    result = sum(result, term);
  }
  return result;
}

std::size_t Polynomials::unknowns_in(std::size_t polynomial) const {
  std::set<std::size_t> all;
  for (const auto& term : polynomials_[polynomial].factors)
    all.insert(term.first.begin(), term.first.end());
  return std::ranges::count_if(all, [&](std::size_t each) {
    return !bounds_.is_given(symbols_[each]) && !stand_ins_.contains(each);
  });
}

std::vector<std::size_t> Polynomials::in_terms_of(std::size_t polynomial, Span known) {
  std::vector<std::size_t> found;
  const Term whole = polynomials_[polynomial];
  const Term part = polynomials_[known.polynomial];
  for (const auto& [symbols, sign] : part.factors) {
    if (symbols.size() != 1 || std::abs(sign) != 1 || bounds_.is_given(symbols_[symbols.front()]))
      continue;
    const auto has_it = [&](const auto& term) {
      return std::ranges::count(term.first, symbols.front()) != 0;
    };
    if (std::ranges::count_if(part.factors, has_it) != 1 ||
        std::ranges::none_of(whole.factors, has_it))
      continue;
    const std::size_t rest = add(part - Term{{{symbols, sign}}});
    stand_ins_.insert(symbols_.size());
    symbols_.push_back(known);
    const std::size_t stand_in = add({{{{symbols_.size() - 1}, 1}}});
    const std::size_t solved = product(sum(stand_in, rest, -1), constant(sign));
    const std::size_t result = with(polynomial, add({{{symbols, 1}}}), solved);
    if (result != 0) found.push_back(result);
  }
  return found;
}

Span Polynomials::values_of(std::size_t polynomial) {
  Span total = bounds_.constant({0, 0});
  for (const auto& [symbols, factor] : polynomials_[polynomial].factors) {
    Span term = bounds_.constant({factor, factor});
    for (const std::size_t symbol : symbols)
      term = bounds_.apply("multiply", term, symbols_[symbol]);
    total = bounds_.apply("add", total, term);
  }
  return total;
}

}  // namespace clkc::analysis
