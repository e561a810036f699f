// Arithmetic on literals.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/nodes.hpp"

namespace clkc::ir {

constexpr std::uint64_t low_mask(unsigned bits) {
  return bits >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << bits) - 1;
}

/// Cuts `bits` to an integer type, and extends them again by its sign.
std::uint64_t wrap(const Type* type, std::uint64_t bits);

/// The comparison that holds when `op` does not, for anything but floats.
Op opposite_comparison(Op op);

/// The comparison that holds with the operands swapped.
Op mirrored_comparison(Op op);

/// These give nothing where C++ leaves the result undefined.
std::optional<std::uint64_t> fold_binary(Op op, const Expr* left, const Expr* right);
std::optional<std::uint64_t> fold_cast(const Type* type, const Expr* literal);

/// A limit on an integer expression taken as unsigned, from its form alone.
std::uint64_t largest_value(const Expr* integer);

/// The memory image of a constant, or nothing if it holds an address.
std::optional<std::string> bytes_of(const Expr* constant);

}  // namespace clkc::ir
