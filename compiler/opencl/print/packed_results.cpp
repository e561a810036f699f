#include "opencl/print/packed_results.hpp"

#include <algorithm>
#include <optional>

#include "ir/walk.hpp"

namespace clkc::opencl {

using namespace ir;

namespace {

constexpr std::uint64_t register_bytes = 8;
constexpr std::uint64_t largest_in_registers = 2 * register_bytes;
constexpr std::uint64_t largest_parameter = 64;
constexpr std::size_t heaviest_inlined = 200;

/// Nothing for a union, whose other members would be lost if it were passed number by number.
std::optional<std::uint64_t> count_numbers(const Type* type) {
  if (type->is_union || type->is_slot() || type->is_in_prelude || has_overlaid_data(type))
    return std::nullopt;
  if (type->is_array()) {
    const std::optional<std::uint64_t> each = count_numbers(type->element);
    return each ? std::optional(*each * type->count) : std::nullopt;
  }
  std::uint64_t count = type->is_record() ? 0 : 1;
  for (const Field& field : type->fields) {
    const std::optional<std::uint64_t> own = count_numbers(field.type);
    if (!own) return std::nullopt;
    count += *own;
  }
  return count;
}

}  // namespace

bool gains_by_unpacking(const Function& function) {
  const Type* result = function.result;
  const auto can_unpack = [](const Variable* parameter) {
    return parameter->type->size <= largest_parameter && count_numbers(parameter->type);
  };
  return result->is_record() && result->size <= largest_in_registers &&
         count_numbers(result).value_or(0) > (result->size + register_bytes - 1) / register_bytes &&
         std::ranges::all_of(function.parameters, can_unpack) &&
         weight_of(function.body) <= heaviest_inlined;
}

}  // namespace clkc::opencl
