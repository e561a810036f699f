// Folds associate as written, while concepts and if constexpr select code per argument type.
#include <concepts>
#include <cstdint>

template <class T>
concept Sized = requires(const T& t) {
  { t.size() } -> std::convertible_to<int>;
};

struct Box {
  int side;
  int size() const { return side * side; }
};

template <std::integral T>
long measure(T v) {
  return v;
}
template <std::signed_integral T>
long measure(T v) {
  return -v;
}

template <class T>
  requires(!std::integral<T>)
long measure(const T& v) {
  if constexpr (Sized<T>)
    return v.size();
  else
    return static_cast<long>(v * 4);
}

template <class... Ts>
long from_left(Ts... vs) {
  return (... - measure(vs));
}
template <class... Ts>
long from_right(Ts... vs) {
  return (measure(vs) - ... - sizeof...(vs));
}

inline std::uint64_t run(std::uint32_t seed) {
  const int n = static_cast<int>(seed % 1024);
  std::uint64_t h = from_left(n, seed * 3, Box{n % 9}, n / 4.0);
  h = h * 131 + from_right(n, seed * 3, Box{n % 9}, n / 2.0f);
  return h * 131 + from_right();
}
