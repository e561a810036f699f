// Indexes that need not start at zero.
#pragma once

#include <clk/detail/count.hpp>
#include <cstdint>

namespace clk {

/// The indexes from `first` up to, but without, `last`. It stands wherever a launch takes a size.
class range {
 public:
  /// The ends may be negative, and of different types. `last < first` is an error.
  template <detail::integer First, detail::integer Last>
  constexpr range(First first, Last last) : first_(end_at(first)), last_(end_at(last)) {
    if (last_ < first_) detail::throw_backward_range(first_, last_);
  }

  /// From 0, so that a size can stand beside ranges.
  template <detail::integer Size>
  constexpr range(Size size) : first_(0), last_(end_at(size)) {
    if (last_ < 0) detail::throw_negative_size(last_);
  }

  [[nodiscard]] constexpr std::int64_t first() const { return first_; }
  [[nodiscard]] constexpr std::int64_t last() const { return last_; }
  [[nodiscard]] constexpr std::uint64_t size() const {
    return static_cast<std::uint64_t>(last_) - static_cast<std::uint64_t>(first_);
  }

  friend bool operator==(const range&, const range&) = default;

 private:
  static constexpr std::int64_t end_at(auto index) {
    std::int64_t end = 0;
    if (__builtin_add_overflow(+index, 0, &end)) detail::throw_end_beyond_64_bits();
    return end;
  }

  std::int64_t first_;
  std::int64_t last_;
};

}  // namespace clk
