#include "analysis/polynomials.hpp"

#include <algorithm>

namespace clkc::analysis {

std::size_t Polynomials::add(Terms terms) {
  constexpr std::size_t most_terms = 12;
  constexpr std::size_t highest_degree = 6;
  constexpr std::int64_t largest_factor = 1 << 28;  // so that no sum of products overflows
  std::erase_if(terms, [](const auto& term) { return term.second == 0; });
  const auto is_unwieldy = [](const auto& term) {
    return term.first.size() > highest_degree || term.second > largest_factor ||
           term.second < -largest_factor;
  };
  if (terms.size() > most_terms || std::ranges::any_of(terms, is_unwieldy)) return 0;
  polynomials_.push_back(std::move(terms));
  return polynomials_.size() - 1;
}

std::size_t Polynomials::constant(std::int64_t value) { return add({{{}, value}}); }

std::size_t Polynomials::symbol(Span value) {
  std::size_t number = symbols_.size();
  if (bounds_.is_given(value))
    number = given_symbols_.try_emplace(value.node, number).first->second;
  if (number == symbols_.size()) symbols_.push_back(value);
  return add({{{number}, 1}});
}

std::size_t Polynomials::sum(std::size_t left, std::size_t right, std::int64_t right_factor) {
  if (left == 0 || right == 0) return 0;
  Terms terms = polynomials_[left];
  for (const auto& [symbols, factor] : polynomials_[right]) terms[symbols] += factor * right_factor;
  return add(std::move(terms));
}

std::size_t Polynomials::product(std::size_t left, std::size_t right) {
  if (left == 0 || right == 0) return 0;
  Terms terms;
  for (const auto& [left_symbols, left_factor] : polynomials_[left]) {
    for (const auto& [right_symbols, right_factor] : polynomials_[right]) {
      std::vector<std::size_t> symbols;
      std::ranges::merge(left_symbols, right_symbols, std::back_inserter(symbols));
      terms[symbols] += left_factor * right_factor;
    }
  }
  return add(std::move(terms));
}

bool Polynomials::is_multiple(std::size_t polynomial, std::int64_t divisor) const {
  return polynomial != 0 && std::ranges::all_of(polynomials_[polynomial], [&](const auto& term) {
           return term.second % divisor == 0;
         });
}

Span Polynomials::values_of(std::size_t polynomial) {
  Span total = bounds_.constant({0, 0});
  for (const auto& [symbols, factor] : polynomials_[polynomial]) {
    Span term = bounds_.constant({factor, factor});
    for (const std::size_t symbol : symbols)
      term = bounds_.apply("multiply", term, symbols_[symbol]);
    total = bounds_.apply("add", total, term);
  }
  return total;
}

}  // namespace clkc::analysis
