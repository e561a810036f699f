// Under MANAGED, clkc puts one of these behind each local array of a function that launches. A
// pointer into the array is then checked against it, and only the array is copied to a device.
//
// This comes before the user's first line, so it includes nothing of the standard library.
#pragma once

namespace clk::detail {

class declared_array {
 public:
#ifndef __clang__
  [[gnu::access(none, 2)]]  // or g++ warns that the array is not initialised
#endif
  constexpr declared_array(const volatile void* first, decltype(sizeof 0) bytes) noexcept
      : first_(first), bytes_(bytes) {
    if (!__builtin_is_constant_evaluated()) announce(true);
  }
  declared_array(const declared_array&) = delete;
  declared_array& operator=(const declared_array&) = delete;
  constexpr ~declared_array() {
    if (!__builtin_is_constant_evaluated()) announce(false);
  }

 private:
  /// The library clk-managed defines it.
  [[gnu::visibility("default")]] void announce(bool is_alive) const noexcept;

  const volatile void* first_;
  decltype(sizeof 0) bytes_;
};

}  // namespace clk::detail
