// Storage for plain data whose type may have constructors.
#pragma once

#include <cstdint>
#include <new>
#include <type_traits>

namespace clk::detail {

/// Room for one `T`. It is trivial whatever `T` is, so it can be left uninitialised, live in local
/// memory and be copied while empty.
template <class T>
struct slot {
  alignas(T) unsigned char bytes[sizeof(T)];

  void set(const T& value) { ::new (static_cast<void*>(bytes)) T(value); }
  [[nodiscard]] const T& get() const { return *reinterpret_cast<const T*>(bytes); }
};

template <class T>
  requires(std::is_trivially_default_constructible_v<T> && std::is_trivially_copyable_v<T> &&
           std::is_copy_assignable_v<T>)
struct slot<T> {
  T value;

  void set(const T& new_value) { value = new_value; }
  [[nodiscard]] const T& get() const { return value; }
};

/// A value as 32-bit words. With `memcpy`, NVIDIA's compiler would take it apart byte by byte.
template <class T>
union as_words {
  static constexpr unsigned count = (sizeof(T) + 3) / 4;

  std::uint32_t words[count];
  slot<T> whole;
};

}  // namespace clk::detail
