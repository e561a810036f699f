// The stage that numbers elements.
//
// After a filter an element's number is not its position. Then the end first records which
// positions survive, one bit each, with a running count for every 64. The elements themselves are
// still never stored.
#pragma once

#include <bit>
#include <clk/query/collect.hpp>
#include <clk/query/scan.hpp>
#include <clk/query/stages.hpp>
#include <cstddef>
#include <cstdint>
#include <tuple>

namespace clk {
namespace detail {

template <class Base>
struct survivor_bits {
  Base base;

  std::uint64_t operator()(std::size_t word) const {
    const std::size_t count = smaller(base.size() - word * 64, 64);
    std::uint64_t bits = 0;
    for (std::size_t bit = 0; bit < count; ++bit) {
      detail::visit_element(base, word * 64 + bit,
                            [&](const auto&) { bits |= std::uint64_t{1} << bit; });
    }
    return bits;
  }
};

struct count_bits {
  std::size_t operator()(std::uint64_t bits) const {
    return static_cast<std::size_t>(std::popcount(bits));
  }
};

struct numbers_by_position {
  static std::size_t of(std::size_t position) { return position; }
};

struct numbers_of_survivors {
  buffer<std::uint64_t> bits;
  buffer<std::size_t> counts;

  [[nodiscard]] std::size_t of(std::size_t position) const {
    const std::uint64_t earlier = (std::uint64_t{1} << position % 64) - 1;
    return counts.data()[position / 64] + count_bits{}(bits.data()[position / 64] & earlier);
  }
};

template <class Base>
struct enumerated {
  using value_type = std::tuple<std::size_t, typename Base::value_type>;
  using reference = std::tuple<std::size_t, reference_of<Base>>;
  static constexpr bool filtered = Base::filtered;
  static constexpr bool in_host_memory = Base::in_host_memory;
  static constexpr callees calls = filtered ? Base::calls.repeated() : Base::calls;

  Base base;
  std::conditional_t<filtered, numbers_of_survivors, numbers_by_position> numbers;

  void prepare() {
    base.prepare();
    numbers.bits =
        detail::collect(clk::iota((size() + 63) / 64) | clk::transform(survivor_bits<Base>{base}));
    numbers.counts =
        clk::exclusive_scan(std::size_t{0}).apply(numbers.bits | clk::transform(count_bits{}));
  }
  [[nodiscard]] std::size_t size() const { return base.size(); }
  [[nodiscard]] value_type at(std::size_t i) const { return value_type(i, base.at(i)); }
  [[nodiscard]] decltype(auto) read(std::size_t i) const { return base.read(i); }
  void feed(std::size_t i, auto&& raw, const auto& sink) const {
    base.feed(i, raw, [&](const auto& element) {
      const value_type numbered(numbers.of(i), element);
      sink(numbered);
    });
  }
  [[nodiscard]] reference refer(std::size_t i) const {
    return reference(i, detail::reference_at(base, i));
  }
  void lend(std::size_t i, const auto& sink) const {
    detail::visit_reference(base, i, [&](auto& element) {
      const reference numbered(numbers.of(i), element);
      sink(numbered);
    });
  }
  [[nodiscard]] auto settled() const {
    return enumerated<decltype(base.settled())>{base.settled(), {}};
  }
};

struct enumerate_stage : query_stage {
  template <class P>
  [[nodiscard]] enumerated<P> apply(const P& pipeline) const {
    return {pipeline, {}};
  }
};

}  // namespace detail

/// Replaces each element by a tuple of its number, counting from 0, and itself.
inline detail::enumerate_stage enumerate() { return {}; }

}  // namespace clk
