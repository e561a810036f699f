// What the launch stubs at the end of a generated file are written with.
#pragma once

#include <clk/detail/abi.hpp>
#include <clk/detail/elements.hpp>
#include <clk/detail/interval.hpp>
#include <clk/detail/tags.hpp>
#include <cstddef>
#include <tuple>
#include <type_traits>

#ifdef __clang__
#define CLK_PER_COMPILER(for_gcc, for_clang) for_clang
#else
#define CLK_PER_COMPILER(for_gcc, for_clang) for_gcc
#endif

namespace clk::detail {

/// Lets any type be followed by `*`, `&` or `[N]`.
template <class Type>
using spelled = Type;

template <class Binding>
struct bound_object;
template <class Kernel, class... Index>
struct bound_object<binding<kernel_key<Kernel, Index...>>> {
  using type = Kernel;
};

/// The type of the function object that a binding is for.
template <class Binding>
using object_of = typename bound_object<Binding>::type;

template <class Type>
Type read_at(const void* object, std::ptrdiff_t offset = 0) {
  Type value;
  __builtin_memcpy(&value, static_cast<const char*>(object) + offset, sizeof(Type));
  return value;
}

inline const char* part_at(const void* object, std::ptrdiff_t offset) {
  return static_cast<const char*>(object) + offset;
}

inline const char* follow(const void* pointer, std::ptrdiff_t offset = 0) {
  return read_at<const char*>(pointer, offset);
}

/// Zeros stand in for the object behind a null pointer, which the kernel fails before it uses.
template <std::size_t Size>
const char* follow_or_zeros(const void* pointer, std::ptrdiff_t offset = 0) {
  alignas(64) static char zeros[Size];
  const char* const object = follow(pointer, offset);
  return object != nullptr ? object : zeros;
}

template <class Type>
const char* address_of(const Type& object) {
  return &const_cast<const char&>(reinterpret_cast<const volatile char&>(object));
}

/// Explicit instantiations of this may name private members.
template <class Type, bool Same>
struct same_layout {
  static_assert(Same,
                "this compiler lays out the type differently from clkc, so it cannot cross to a "
                "kernel. If it has a base with padding at its end, fill that with a member");
};

/// The captures at the front of a closure are laid out as a struct's members are.
template <class... Captures>
struct front_layout {
  template <class Type>
  using stored = std::conditional_t<std::is_reference_v<Type>, const void*, std::decay_t<Type>>;

  template <class... More>
  front_layout<Captures..., More...> operator+(types<More...>) const;

  static constexpr std::size_t offset_of(std::size_t position) {
    constexpr std::size_t sizes[] = {sizeof(stored<Captures>)...};
    constexpr std::size_t alignments[] = {alignof(stored<Captures>)...};
    std::size_t offset = 0;
    for (std::size_t i = 0;; offset += sizes[i++]) {
      offset = (offset + alignments[i] - 1) / alignments[i] * alignments[i];
      if (i == position) return offset;
    }
  }

  template <std::size_t Position>
  static const auto& get(const char* object) {
    using capture = std::tuple_element_t<Position, std::tuple<Captures...>>;
    const char* place = object + offset_of(Position);
    if constexpr (std::is_reference_v<capture>) place = follow(place);
    return *static_cast<const std::remove_reference_t<capture>*>(static_cast<const void*>(place));
  }
};

template <class... Captures>
constexpr std::size_t count_of(types<Captures...>) {
  return sizeof...(Captures);
}

/// Element `Index` of moved capture number `Group`, which has several if it is a pack.
template <std::size_t Group, std::size_t Index, class Site, class Lambda, class... Groups>
const auto& front_capture(const closure<Site, Lambda, types<Groups...>>& object) {
  constexpr std::size_t position = [] {
    constexpr std::size_t counts[] = {count_of(Groups{})...};
    std::size_t before = Index;
    for (std::size_t i = 0; i != Group; ++i) before += counts[i];
    return before;
  }();
  return decltype((front_layout<>{} + ... + Groups{}))::template get<position>(address_of(object));
}

}  // namespace clk::detail
