#include "opencl/print/literals.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <limits>

namespace clkc::opencl {
namespace {

template <class... Value>
std::string digits(Value... value) {
  std::array<char, 40> buffer{};
  return {buffer.data(), std::to_chars(buffer.begin(), buffer.end(), value...).ptr};
}

}  // namespace

bool fits_int(const ir::Expr* literal) {
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  return literal->type->is_integer() && literal->signed_value() <= limit &&
         literal->signed_value() >= (literal->type->is_signed ? -limit : 0);
}

std::string integer_text(const ir::Expr* literal, bool as_int) {
  const ir::Type* type = literal->type;
  if (fits_int(literal) && (as_int || type->size < 4)) return digits(literal->signed_value());
  if (!type->is_signed) {
    const bool reads_as_bits = literal->bits >= 0xff000000;
    return (reads_as_bits ? "0x" + digits(literal->bits, 16) : digits(literal->bits)) +
           (type->size == 8 ? "UL" : "u");
  }
  const std::string suffix = type->size == 8 ? "L" : "";
  // The most negative number has no positive twin to negate.
  if (literal->bits == ~std::uint64_t{0} << (type->bits() - 1))
    return "(" + digits(literal->signed_value() + 1) + suffix + " - 1)";
  return digits(literal->signed_value()) + suffix;
}

std::string floating_text(const ir::Expr* literal, bool constant_expression) {
  const bool is_float = literal->type->size == 4;
  const double value = literal->floating_value();
  const std::string sign = std::signbit(value) ? "-" : "";
  // NVIDIA's INFINITY is not a constant expression.
  if (std::isinf(value) && constant_expression)
    return sign + (is_float ? "(1.0f / 0.0f)" : "(1.0 / 0.0)");
  if (std::isinf(value)) return sign + (is_float ? "INFINITY" : "(double)INFINITY");
  if (std::isnan(value)) {
    if (constant_expression) return sign + (is_float ? "(0.0f / 0.0f)" : "(0.0 / 0.0)");
    return (is_float ? "as_float(0x" : "as_double(0x") + digits(literal->bits, 16) +
           (is_float ? "u)" : "UL)");
  }
  std::string text = is_float ? digits(static_cast<float>(value)) : digits(value);
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return is_float ? text + "f" : text;
}

}  // namespace clkc::opencl
