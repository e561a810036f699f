// Interval arithmetic, by which a launch proves a kernel's indexes in range before it runs.
// Generated code names these functions, and clkc itself folds constants with them.
#pragma once

namespace clk::detail::bounds {

__extension__ using number = __int128;

/// The integers from `low` to `high`. It is empty for code that cannot run.
struct interval {
  number low = 0;
  number high = 0;

  [[nodiscard]] constexpr bool empty() const { return low > high; }
  [[nodiscard]] constexpr bool within(interval other) const {
    return empty() || (low >= other.low && high <= other.high);
  }
};

/// Anything outside it might overflow in the next step, and fits no C++ integer type anyway.
constexpr interval anything{-(number{1} << 100), number{1} << 100};
// Neither is `inline`, which would keep a shared library from being unloaded.
constexpr interval nothing{1, 0};

constexpr number least(number a, number b) { return a < b ? a : b; }
constexpr number greatest(number a, number b) { return a < b ? b : a; }
constexpr interval exactly(number value) { return {value, value}; }

/// The bounds of an operation that is monotonic in each operand.
template <class Operation>
constexpr interval corners(interval a, interval b, Operation operation) {
  if (a.empty() || b.empty()) return nothing;
  const interval large{anything.low + 1, anything.high - 1};
  if (!a.within(large) || !b.within(large)) return anything;
  interval result{anything.high, anything.low};
  for (int corner = 0; corner < 4; ++corner) {
    number value = 0;
    if (!operation(corner < 2 ? a.low : a.high, corner % 2 == 0 ? b.low : b.high, value))
      return anything;
    result = {least(result.low, value), greatest(result.high, value)};
  }
  return result.within(large) ? result : anything;
}

constexpr interval add(interval a, interval b) {
  return corners(
      a, b, [](number x, number y, number& out) { return !__builtin_add_overflow(x, y, &out); });
}

constexpr interval subtract(interval a, interval b) { return add(a, {-b.high, -b.low}); }

constexpr interval multiply(interval a, interval b) {
  return corners(a, b, [](number x, number y, number& out) {
    const number limit = number{1} << 63;
    const bool is_safe = (x > -limit && x < limit && y > -2 * limit && y < 2 * limit) ||
                         (y > -limit && y < limit && x > -2 * limit && x < 2 * limit);
    if (is_safe) out = x * y;
    return is_safe;
  });
}

constexpr interval divide(interval a, interval b) {
  return corners(a, b, [&](number x, number y, number& out) {
    if (b.low <= 0) return false;
    out = x / y;
    return true;
  });
}

constexpr interval remainder(interval a, interval b) {
  if (a.empty() || b.empty()) return nothing;
  if (b.low <= 0) return anything;
  return {least(0, greatest(a.low, 1 - b.high)), greatest(0, least(a.high, b.high - 1))};
}

constexpr interval shift_left(interval a, interval b) {
  if (b.empty()) return nothing;
  return b.within({0, 62}) ? multiply(a, {number{1} << b.low, number{1} << b.high}) : anything;
}

constexpr interval shift_right(interval a, interval b) {
  return corners(a, b, [](number x, number y, number& out) {
    if (y < 0 || y > 63) return false;
    out = x >> y;
    return true;
  });
}

constexpr interval bit_and(interval a, interval b) {
  if (a.empty() || b.empty()) return nothing;
  if (a.low < 0 && b.low < 0) return anything;
  return {0, a.low < 0 ? b.high : b.low < 0 ? a.high : least(a.high, b.high)};
}

/// Also for exclusive or.
constexpr interval bit_or(interval a, interval b) {
  if (a.empty() || b.empty()) return nothing;
  if (a.low < 0 || b.low < 0) return anything;
  number ones = 0;
  while (ones < greatest(a.high, b.high)) ones = 2 * ones + 1;
  return {0, ones};
}

constexpr interval either(interval a, interval b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return {least(a.low, b.low), greatest(a.high, b.high)};
}

/// A value as a type with the range `type` holds it: if it may have wrapped, it could be any.
constexpr interval fit(interval a, interval type) { return a.within(type) ? a : type; }

/// The error of a conclusion that holds only if `a` is within `limits`.
constexpr interval unless_within(interval a, interval limits) {
  return a.within(limits) ? exactly(0) : anything;
}

/// A conclusion `a`, even an empty one, that holds only if its `error` is zero.
constexpr interval assuming(interval a, interval error) {
  return error.within(exactly(0)) ? a : anything;
}

// What is left of `a` where a comparison with `b` holds.
constexpr interval at_most(interval a, interval b) {
  return b.empty() ? nothing : interval{a.low, least(a.high, b.high)};
}
constexpr interval at_least(interval a, interval b) {
  return b.empty() ? nothing : interval{greatest(a.low, b.low), a.high};
}
constexpr interval below(interval a, interval b) { return at_most(a, {b.low - 1, b.high - 1}); }
constexpr interval above(interval a, interval b) { return at_least(a, {b.low + 1, b.high + 1}); }
constexpr interval equal_to(interval a, interval b) { return at_most(at_least(a, b), b); }
constexpr interval other_than(interval a, interval b) {
  if (b.low != b.high) return a;
  return {a.low == b.low ? a.low + 1 : a.low, a.high == b.low ? a.high - 1 : a.high};
}

/// All values of a counter that starts in `start` and moves by `step`, short of wrapping.
constexpr interval counting(interval start, interval step) {
  if (start.empty()) return nothing;
  return {step.low < 0 ? anything.low : start.low, step.high > 0 ? anything.high : start.high};
}

/// The multiples of `step` in `a`.
constexpr interval multiples(interval a, interval step) {
  if (a.empty() || step.low != step.high || step.low <= 0) return a;
  const auto floor = [&](number x) { return x - (x % step.low + step.low) % step.low; };
  return {-floor(-a.low), floor(a.high)};
}

/// The low 32 bits of a single number. Anything else gives more than 32 bits hold.
constexpr unsigned long long residue(interval a) {
  return a.low == a.high ? static_cast<unsigned>(a.low) : ~0ULL;
}

constexpr bool is_index(interval index, interval size) {
  return size.empty() || index.within({0, size.low - 1});
}

}  // namespace clk::detail::bounds
