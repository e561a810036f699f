// Atomic access to numbers in global and local memory.
#pragma once

#include <atomic>
#include <bit>
#include <concepts>
#include <cstdint>
#include <type_traits>

namespace clk {
namespace detail {

// Defined in the prelude's atomics.cl.
namespace cl {
// clang-format off
std::uint32_t clk_atomic_load32(auto* p);
std::uint32_t clk_atomic_xchg32(auto* p, std::uint32_t v);
std::uint32_t clk_atomic_cas32(auto* p, std::uint32_t old, std::uint32_t v);
std::uint32_t clk_atomic_add32(auto* p, std::uint32_t v);
std::uint32_t clk_atomic_and32(auto* p, std::uint32_t v);
std::uint32_t clk_atomic_or32(auto* p, std::uint32_t v);
std::uint32_t clk_atomic_xor32(auto* p, std::uint32_t v);
std::uint32_t clk_atomic_umin32(auto* p, std::uint32_t v);
std::uint32_t clk_atomic_umax32(auto* p, std::uint32_t v);
std::int32_t  clk_atomic_min32(auto* p, std::int32_t v);
std::int32_t  clk_atomic_max32(auto* p, std::int32_t v);
float         clk_atomic_add_float(float* p, float v);

std::uint64_t clk_atomic_load64(auto* p);
std::uint64_t clk_atomic_xchg64(auto* p, std::uint64_t v);
std::uint64_t clk_atomic_cas64(auto* p, std::uint64_t old, std::uint64_t v);
std::uint64_t clk_atomic_add64(auto* p, std::uint64_t v);
std::uint64_t clk_atomic_and64(auto* p, std::uint64_t v);
std::uint64_t clk_atomic_or64(auto* p, std::uint64_t v);
std::uint64_t clk_atomic_xor64(auto* p, std::uint64_t v);
std::uint64_t clk_atomic_umin64(auto* p, std::uint64_t v);
std::uint64_t clk_atomic_umax64(auto* p, std::uint64_t v);
std::int64_t  clk_atomic_min64(auto* p, std::int64_t v);
std::int64_t  clk_atomic_max64(auto* p, std::int64_t v);
double        clk_atomic_add_double(double* p, double v);
// clang-format on
}  // namespace cl

void clk_atomics_support_only_memory_order_relaxed();

/// Accepts `std::memory_order_relaxed`, and makes any stronger order a compile error.
struct relaxed {
  relaxed() = default;
  consteval relaxed(std::memory_order order) {
    if (order != std::memory_order_relaxed) clk_atomics_support_only_memory_order_relaxed();
  }
};

}  // namespace detail

/// As `std::atomic_ref` with relaxed order, for kernels and the host, plus `fetch_min` and
/// `fetch_max`.
template <class T>
class atomic_ref {
  static_assert(!std::is_const_v<T>,
                "clk::atomic_ref needs something it can change: capture a variable by reference, "
                "or use a buffer whose elements are not const");
  static_assert(std::is_arithmetic_v<T> && (sizeof(T) == 4 || sizeof(T) == 8),
                "clk::atomic_ref works on 32- and 64-bit integers, float and double");

  using relaxed = detail::relaxed;
  using bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;

 public:
  using value_type = T;

  explicit atomic_ref(T& target) : target_(&target) {}
  atomic_ref(const atomic_ref&) = default;
  atomic_ref& operator=(const atomic_ref&) = delete;

#ifdef __CLKC__
#define CLK_ATOMIC(std_name, name, ...)                                                 \
  if constexpr (sizeof(T) == 4)                                                         \
    return std::bit_cast<T>(                                                            \
        detail::cl::clk_atomic_##name##32(target_ __VA_OPT__(, to_bits(__VA_ARGS__)))); \
  else                                                                                  \
    return std::bit_cast<T>(                                                            \
        detail::cl::clk_atomic_##name##64(target_ __VA_OPT__(, to_bits(__VA_ARGS__))))
#else
#define CLK_ATOMIC(std_name, name, ...) \
  return std::atomic_ref<T>(*target_).std_name(__VA_ARGS__ __VA_OPT__(, ) std::memory_order_relaxed)
#endif

  [[nodiscard]] T load(relaxed = {}) const { CLK_ATOMIC(load, load); }
  void store(T value, relaxed = {}) const { exchange(value); }
  T exchange(T value, relaxed = {}) const { CLK_ATOMIC(exchange, xchg, value); }

  bool compare_exchange_strong(T& expected, T desired, relaxed = {}, relaxed = {}) const {
#ifdef __CLKC__
    const bits old = to_bits(expected);
    bits seen;
    if constexpr (sizeof(T) == 4) {
      seen = detail::cl::clk_atomic_cas32(target_, old, to_bits(desired));
    } else {
      seen = detail::cl::clk_atomic_cas64(target_, old, to_bits(desired));
    }
    expected = std::bit_cast<T>(seen);
    return seen == old;
#else
    return std::atomic_ref<T>(*target_).compare_exchange_strong(expected, desired,
                                                                std::memory_order_relaxed);
#endif
  }
  bool compare_exchange_weak(T& expected, T desired, relaxed = {}, relaxed = {}) const {
    return compare_exchange_strong(expected, desired);
  }

  T fetch_add(T value, relaxed = {}) const {
#ifdef __CLKC__
    if constexpr (std::same_as<T, float>) {
      return detail::cl::clk_atomic_add_float(target_, value);
    } else if constexpr (std::same_as<T, double>) {
      return detail::cl::clk_atomic_add_double(target_, value);
    } else
#endif
    {
      CLK_ATOMIC(fetch_add, add, value);
    }
  }
  T fetch_sub(T value, relaxed = {}) const { return fetch_add(negated(value)); }

  T fetch_and(T value, relaxed = {}) const
    requires std::integral<T>
  {
    CLK_ATOMIC(fetch_and, and, value);
  }
  T fetch_or(T value, relaxed = {}) const
    requires std::integral<T>
  {
    CLK_ATOMIC(fetch_or, or, value);
  }
  T fetch_xor(T value, relaxed = {}) const
    requires std::integral<T>
  {
    CLK_ATOMIC(fetch_xor, xor, value);
  }

  /// Stores `std::min(old, value)` and gives `old`.
  T fetch_min(T value, relaxed = {}) const { return fetch_extreme<false>(value); }

  /// Stores `std::max(old, value)` and gives `old`.
  T fetch_max(T value, relaxed = {}) const { return fetch_extreme<true>(value); }

  // As in the standard library, these give the new value rather than a reference.
  operator T() const { return load(); }
  T operator=(T value) const {
    store(value);
    return value;
  }
  T operator+=(T value) const { return wrapping_sum(fetch_add(value), value); }
  T operator-=(T value) const { return *this += negated(value); }
  T operator&=(T value) const
    requires std::integral<T>
  {
    return fetch_and(value) & value;
  }
  T operator|=(T value) const
    requires std::integral<T>
  {
    return fetch_or(value) | value;
  }
  T operator^=(T value) const
    requires std::integral<T>
  {
    return fetch_xor(value) ^ value;
  }
  T operator++() const
    requires std::integral<T>
  {
    return *this += 1;
  }
  T operator--() const
    requires std::integral<T>
  {
    return *this -= 1;
  }
  T operator++(int) const
    requires std::integral<T>
  {
    return fetch_add(1);
  }
  T operator--(int) const
    requires std::integral<T>
  {
    return fetch_sub(1);
  }

 private:
  template <bool Largest>
  T fetch_extreme(T value) const {
#ifdef __CLKC__
    if constexpr (std::signed_integral<T> && Largest) {
      CLK_ATOMIC(, max, value);
    } else if constexpr (std::signed_integral<T>) {
      CLK_ATOMIC(, min, value);
    } else if constexpr (std::integral<T> && Largest) {
      CLK_ATOMIC(, umax, value);
    } else if constexpr (std::integral<T>) {
      CLK_ATOMIC(, umin, value);
    } else
#endif
    {
      T old = load();
      while ((Largest ? old < value : value < old) && !compare_exchange_strong(old, value)) {
      }
      return old;
    }
  }
#undef CLK_ATOMIC

  static bits to_bits(T value) { return std::bit_cast<bits>(value); }

  // Atomic arithmetic wraps around, for signed integers too.
  static T wrapping_sum(T a, T b) {
    if constexpr (std::integral<T>) {
      return std::bit_cast<T>(to_bits(a) + to_bits(b));
    } else {
      return a + b;
    }
  }
  static T negated(T value) {
    if constexpr (std::integral<T>) {
      return static_cast<T>(-static_cast<bits>(value));
    } else {
      return -value;
    }
  }

  T* target_;
};

}  // namespace clk
