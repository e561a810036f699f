#include "core/footprint_boxes.hpp"

#include <algorithm>
#include <bit>
#include <tuple>

namespace clk::detail::footprint {
namespace {

using wide = __int128;

/// A box is split by remainders only into this many parts.
constexpr std::int64_t largest_modulus = 8;

estimate exactly(wide value) { return {.low = value, .high = value}; }

wide floor_divide(wide a, wide b) { return a / b - (a % b < 0 ? 1 : 0); }

estimate scaled(estimate value, wide factor) {
  for (wide& stride : value.strides) stride *= factor;
  std::tie(value.low, value.high) = std::minmax({value.low * factor, value.high * factor});
  return value;
}

estimate sum(estimate a, const estimate& b) {
  for (int d = 0; d < axes; ++d) a.strides[d] += b.strides[d];
  return {a.strides, a.low + b.low, a.high + b.high, a.cure ? a.cure : b.cure};
}

class estimator {
 public:
  estimator(std::span<const term> terms, std::span<const std::int64_t> values, touch_estimate& made)
      : terms_(terms), values_(values), made_(made), over_(made.over), known_(terms.size()) {}

  const estimate& of(std::size_t number) {
    std::optional<estimate>& known = known_[number];
    if (!known) known = wrapped(terms_[number], compute(terms_[number], values_[number]));
    return *known;
  }

 private:
  [[nodiscard]] std::optional<wide> constant(const estimate& value) const {
    const auto [least, greatest] = value.range(over_);
    return least == greatest ? std::optional(least) : std::nullopt;
  }

  [[nodiscard]] estimate between(wide low, wide high, const estimate& a,
                                 const estimate& b = {}) const {
    if (low == high) return exactly(low);
    for (const auto& cure : {a.cure, b.cure, a.widest(over_)}) {
      if (cure) return {{}, low, high, cure};
    }
    return {{}, low, high, b.widest(over_)};
  }

  /// Words of 64 bits count as signed.
  [[nodiscard]] estimate anything(const term& term, const estimate& a,
                                  const estimate& b = {}) const {
    const wide count = wide{1} << 8 * term.bytes;
    const wide least = term.is_signed || term.bytes == 8 ? -count / 2 : 0;
    return between(least, least + count - 1, a, b);
  }

  [[nodiscard]] estimate wrapped(const term& term, const estimate& value) const {
    const auto [least, greatest] = value.range(over_);
    const wide shift = cut(term, static_cast<std::int64_t>(least)) - least;
    const bool is_whole = cut(term, static_cast<std::int64_t>(greatest)) == greatest + shift;
    if (!is_whole) {
      estimate all = anything(term, value);
      if (least < 0 && greatest >= 0) all.cure = cure_for_sign(value);
      return all;
    }
    estimate result = sum(value, exactly(shift));
    // An axis of one step could have any stride, and products of those must not overflow.
    for (int d = 0; d < axes; ++d) {
      if (over_[d].count == 1 && result.strides[d] != static_cast<std::int32_t>(result.strides[d]))
        result.strides[d] = 0;
    }
    return result;
  }

  /// Splits where it passes zero, if only one axis changes it.
  [[nodiscard]] std::optional<split> cure_for_sign(const estimate& value) const {
    std::optional<split> how = value.cure ? std::nullopt : value.widest(over_);
    if (!how) return value.cure;
    estimate rest = value;
    rest.strides[how->axis] = 0;
    if (constant(rest)) {
      how->at = static_cast<std::int64_t>(
          std::clamp<wide>(-value.low / value.strides[how->axis], 1, over_[how->axis].count - 1));
    }
    return how;
  }

  estimate along(int axis) {
    made_.matters[axis] = true;
    estimate value = exactly(over_[axis].first);
    value.strides[axis] = over_[axis].step;
    return value;
  }

  /// Points past the end of a loop only repeat its last iteration.
  estimate iteration(int axis, const estimate& last) {
    progression& steps = made_.over[axis];
    const wide room = std::max<wide>(last.range(over_).second, 0) - steps.first;
    made_.is_possible &= room >= 0;
    steps.count =
        static_cast<std::int64_t>(std::clamp<wide>(room / steps.step + 1, 1, steps.count));
    return along(axis);
  }

  [[nodiscard]] estimate comparison(const term& term, const estimate& a, const estimate& b) const {
    const bool is_equality = term.operation == op::equal;
    bool is_reversed = false;
    if (!is_equality && !term.is_signed) {
      for (const estimate* operand : {&a, &b}) {
        const auto [least, greatest] = operand->range(over_);
        if (least < 0 && greatest >= 0) return {{}, 0, 1, cure_for_sign(*operand)};
        is_reversed ^= least < 0;
      }
    }
    const estimate difference = sum(a, scaled(b, -1));
    const auto [least, greatest] = difference.range(over_);
    if (is_equality ? least > 0 || greatest < 0 || least == greatest : least >= 0 || greatest < 0)
      return exactly((is_equality ? least == 0 : (least < 0) != is_reversed) ? 1 : 0);
    return {{}, 0, 1, cure_for_sign(difference)};
  }

  /// Of a number that is not negative, by one that is positive.
  [[nodiscard]] estimate division(const estimate& value, wide divisor, bool gives_rest) const {
    estimate quotient;
    estimate rest = value;
    for (int d = 0; d < axes; ++d) {
      if (value.strides[d] % divisor == 0)
        quotient.strides[d] = std::exchange(rest.strides[d], 0) / divisor;
    }
    const auto [least, greatest] = rest.range(over_);
    const wide low = floor_divide(least, divisor);
    const wide high = floor_divide(greatest, divisor);
    if (low == high)
      return gives_rest ? sum(rest, exactly(-low * divisor)) : sum(quotient, exactly(low));
    estimate result =
        gives_rest ? between(0, divisor - 1, rest) : sum(quotient, between(low, high, rest));
    if (!rest.cure && high == low + 1) {
      result.cure = cure_for_sign(sum(rest, exactly(-high * divisor)));
    } else if (!rest.cure && result.cure && divisor <= largest_modulus) {
      result.cure->modulus = static_cast<std::int64_t>(divisor);
    }
    return result;
  }

  [[nodiscard]] estimate arithmetic(const term& term, const estimate& a, const estimate& b) const {
    const op operation = term.operation;
    if (operation == op::add || operation == op::subtract)
      return sum(a, operation == op::add ? b : scaled(b, -1));
    if (operation == op::equal || operation == op::less) return comparison(term, a, b);
    const std::optional<wide> left = constant(a);
    const std::optional<wide> right = constant(b);
    if (operation == op::multiply && (left || right))
      return right ? scaled(a, *right) : scaled(b, *left);
    if (left && right)
      return exactly(
          operate(term, static_cast<std::int64_t>(*left), static_cast<std::int64_t>(*right)));
    if (operation == op::shift_left && right && (*right & 63) < 62)
      return scaled(a, wide{1} << (*right & 63));
    const auto [a_least, a_greatest] = a.range(over_);
    const auto [b_least, b_greatest] = b.range(over_);
    if (a_least < 0 || b_least < 0) return anything(term, a, b);
    if (operation == op::multiply) return between(a_least * b_least, a_greatest * b_greatest, a, b);
    if (right && *right > 0 && (operation == op::divide || operation == op::remainder))
      return division(a, *right, operation == op::remainder);
    if (right && operation == op::shift_right) return division(a, wide{1} << (*right & 63), false);
    if (operation == op::bit_and) {
      return right && (*right & (*right + 1)) == 0
                 ? division(a, *right + 1, true)
                 : between(0, std::min(a_greatest, b_greatest), a, b);
    }
    if (operation != op::bit_or && operation != op::bit_xor) return anything(term, a, b);
    const wide all_bits =
        (wide{1} << std::bit_width(static_cast<std::uint64_t>(a_greatest | b_greatest))) - 1;
    return between(operation == op::bit_or ? std::max(a_least, b_least) : 0, all_bits, a, b);
  }

  estimate compute(const term& term, std::int64_t somewhere) {
    if (term.operation == op::index) return along(static_cast<int>(term.value));
    if (term.operation == op::iteration)
      return iteration(item_axes + static_cast<int>(term.value), of(term.first));
    if (term.operation < op::add) return exactly(somewhere);
    if (term.operation != op::select) return arithmetic(term, of(term.first), of(term.second));
    const estimate& test = of(term.value);
    if (const auto known = constant(test)) return of(*known != 0 ? term.first : term.second);
    const auto [a_least, a_greatest] = of(term.first).range(over_);
    const auto [b_least, b_greatest] = of(term.second).range(over_);
    return between(std::min(a_least, b_least), std::max(a_greatest, b_greatest), test);
  }

  std::span<const term> terms_;
  std::span<const std::int64_t> values_;
  touch_estimate& made_;
  const box& over_;
  std::vector<std::optional<estimate>> known_;
};

}  // namespace

std::int64_t operate(const term& term, std::int64_t a, std::int64_t b) {
  const auto x = static_cast<std::uint64_t>(a);
  const auto y = static_cast<std::uint64_t>(b);
  const bool is_signed = term.is_signed;
  switch (term.operation) {
    case op::add:
      return static_cast<std::int64_t>(x + y);
    case op::subtract:
      return static_cast<std::int64_t>(x - y);
    case op::multiply:
      return static_cast<std::int64_t>(x * y);
    case op::divide:
      if (b == 0 || (is_signed && b == -1)) return static_cast<std::int64_t>(x * y);
      return is_signed ? a / b : static_cast<std::int64_t>(x / y);
    case op::remainder:
      if (b == 0 || (is_signed && b == -1)) return 0;
      return is_signed ? a % b : static_cast<std::int64_t>(x % y);
    case op::shift_left:
      return a << (b & 63);
    case op::shift_right:
      return is_signed ? a >> (b & 63) : static_cast<std::int64_t>(x >> (b & 63));
    case op::bit_and:
      return a & b;
    case op::bit_or:
      return a | b;
    case op::bit_xor:
      return a ^ b;
    case op::equal:
      return a == b ? 1 : 0;
    default:
      return (is_signed ? a < b : x < y) ? 1 : 0;
  }
}

std::int64_t cut(const term& term, std::int64_t value) {
  const int spare = 64 - 8 * term.bytes;
  const std::uint64_t kept = static_cast<std::uint64_t>(value) << spare;
  return term.is_signed ? static_cast<std::int64_t>(kept) >> spare
                        : static_cast<std::int64_t>(kept >> spare);
}

std::vector<box> parts_of(const box& whole, split how) {
  const auto [first, count, step] = whole[how.axis];
  std::vector<box> parts;
  const auto add = [&](progression part) { parts.emplace_back(whole)[how.axis] = part; };
  if (how.modulus == 0 || count <= how.modulus) {
    how.at = std::clamp<std::int64_t>(how.at, 1, count - 1);
    add({first, how.at, step});
    add({first + how.at * step, count - how.at, step});
    return parts;
  }
  for (std::int64_t rest = 0; rest < how.modulus; ++rest)
    add({first + rest * step, (count - rest - 1) / how.modulus + 1, step * how.modulus});
  return parts;
}

std::pair<wide, wide> estimate::range(const box& over) const {
  std::pair ends(low, high);
  for (int d = 0; d < axes; ++d) {
    if (strides[d] != 0)
      (strides[d] < 0 ? ends.first : ends.second) += strides[d] * (over[d].count - 1);
  }
  return ends;
}

std::optional<split> estimate::widest(const box& over) const {
  std::optional<split> how;
  wide most = 0;
  for (int d = 0; d < axes; ++d) {
    const wide change = (strides[d] < 0 ? -strides[d] : strides[d]) * (over[d].count - 1);
    if (change <= most) continue;
    most = change;
    how = split{d, over[d].count / 2};
  }
  return how;
}

touch_estimate estimate_touch(std::span<const term> terms, std::span<const std::int64_t> values,
                              const touch& access, const box& over) {
  touch_estimate made{over};
  estimator estimates(terms, values, made);
  const estimate& condition = estimates.of(access.condition);
  made.offset = estimates.of(access.offset);
  const auto [least, greatest] = condition.range(made.over);
  made.is_possible &= least != 0 || greatest != 0;
  made.cure = made.offset.cure;
  if (least <= 0 && greatest >= 0)
    made.cure = condition.cure ? condition.cure : condition.widest(made.over);
  return made;
}

}  // namespace clk::detail::footprint
