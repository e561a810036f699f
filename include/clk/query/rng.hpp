// Counter-based random numbers: Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random
// numbers: as easy as 1, 2, 3" (2011).
//
// The seed is the key. The stream is the upper half of the counter, so every stream is its own
// sequence and costs nothing to start. Integers and uniforms involve no rounding, so they are the
// same everywhere.
#pragma once

#include <bit>
#include <clk/error.hpp>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <type_traits>

namespace clk {
namespace detail {

struct philox_block {
  std::uint32_t x, y, z, w;

  bool operator==(const philox_block&) const = default;
};

constexpr philox_block philox(philox_block counter, std::uint64_t key) {
  auto key_low = static_cast<std::uint32_t>(key);
  auto key_high = static_cast<std::uint32_t>(key >> 32);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t first = std::uint64_t{0xD2511F53} * counter.x;
    const std::uint64_t second = std::uint64_t{0xCD9E8D57} * counter.z;
    counter = {static_cast<std::uint32_t>(second >> 32) ^ counter.y ^ key_low,
               static_cast<std::uint32_t>(second),
               static_cast<std::uint32_t>(first >> 32) ^ counter.w ^ key_high,
               static_cast<std::uint32_t>(first)};
    key_low += 0x9E3779B9;
    key_high += 0xBB67AE85;
  }
  return counter;
}

}  // namespace detail

/// A generator for kernels and the host. Give each work-item its own stream, such as its index.
class rng {
 public:
  using result_type = std::uint32_t;

  constexpr explicit rng(std::uint64_t seed, std::uint64_t stream = 0)
      : seed_(seed), stream_(stream) {}

  static constexpr result_type min() { return 0; }
  static constexpr result_type max() { return 0xffffffff; }

  constexpr result_type operator()() {
    if (unused_ == 0) {
      block_ = detail::philox({low(blocks_), high(blocks_), low(stream_), high(stream_)}, seed_);
      ++blocks_;
      unused_ = 4;
    }
    // Shifting, unlike indexing, keeps the block in registers.
    const std::uint32_t result = block_.x;
    block_ = {block_.y, block_.z, block_.w, 0};
    --unused_;
    return result;
  }

  /// A number in [0, 1).
  template <std::floating_point T = float>
  constexpr T uniform() {
    if constexpr (std::same_as<T, float>) {
      return static_cast<float>((*this)() >> 8) * 0x1p-24F;
    } else {
      return static_cast<T>(next64() >> 11) * T(0x1p-53);
    }
  }

  /// An integer from `lo` to `hi`, both included, without bias.
  template <std::integral Lo, std::integral Hi>
  constexpr std::common_type_t<Lo, Hi> uniform_int(Lo lo, Hi hi) {
    using T = std::common_type_t<Lo, Hi>;
    if (static_cast<T>(hi) < static_cast<T>(lo)) CLK_THROW("uniform_int needs lo <= hi");
    const auto first = static_cast<std::uint64_t>(static_cast<T>(lo));
    const std::uint64_t width = static_cast<std::uint64_t>(static_cast<T>(hi)) - first;
    return static_cast<T>(first + (width < max() ? below(low(width) + 1) : up_to(width)));
  }

  /// A normal deviate of mean 0 and standard deviation 1, by the Box-Muller transform.
  template <std::floating_point T = float>
  T normal() {
    const T radius = std::sqrt(T(-2) * std::log(T(1) - uniform<T>()));
    return radius * std::cos(2 * std::numbers::pi_v<T> * uniform<T>());
  }

 private:
  static constexpr std::uint32_t low(std::uint64_t v) { return static_cast<std::uint32_t>(v); }
  static constexpr std::uint32_t high(std::uint64_t v) { return low(v >> 32); }

  constexpr std::uint64_t next64() {
    const std::uint64_t first = (*this)();
    return first << 32 | (*this)();
  }

  // Lemire's method: scale by multiplying, and redraw the few values that would cause bias.
  constexpr std::uint64_t below(std::uint32_t limit) {
    std::uint64_t scaled = 0;
    do {
      scaled = std::uint64_t{(*this)()} * limit;
    } while (low(scaled) < limit && low(scaled) < (0U - limit) % limit);
    return high(scaled);
  }

  constexpr std::uint64_t up_to(std::uint64_t largest) {
    std::uint64_t value = 0;
    do {
      value = next64() >> std::countl_zero(largest);
    } while (value > largest);
    return value;
  }

  std::uint64_t seed_;
  std::uint64_t stream_;
  std::uint64_t blocks_ = 0;
  detail::philox_block block_{};
  std::uint32_t unused_ = 0;
};

}  // namespace clk
