// Asks an object for the span that its pointer members lead into. Classes are known by their shape,
// so no library is included. clkc reads the result's type, and launch stubs call the function.
#pragma once

#include <clk/error.hpp>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>

namespace clk::detail::elements {

/// In the order of clkc's `Holder::Kind`.
enum class rule : std::uint8_t { declared, sized, library, bits };

/// `Starts` says that the pointer member is always to the first element.
template <rule Rule, class Pointer, bool Starts = false>
  requires std::is_pointer_v<std::remove_cvref_t<Pointer>> && requires(Pointer at) { sizeof *at; }
struct found {
  found(std::remove_cvref_t<Pointer> at, auto elements)
      : first(at), count(static_cast<std::size_t>(elements)) {}

  std::remove_cvref_t<Pointer> first;
  std::size_t count;
};

/// The overload of `span_of` with the highest rank wins. `member` is the address of the pointer.
template <int Rank>
struct rank : rank<Rank - 1> {};
template <>
struct rank<0> {
  const void* member;
};
using best = rank<9>;

void clk_elements() = delete;  // so that only argument-dependent lookup finds one

template <class T>
auto span_of(const T& object, rank<9>)
    -> found<rule::declared, decltype(clk_elements(object).data())> {
  auto&& span = clk_elements(object);
  return {span.data(), span.size()};
}

/// `std::vector<bool>`
template <class T>
auto span_of(const T& bits, rank<8>) -> found<rule::bits, decltype(bits.begin()._M_p)> {
  constexpr std::size_t word = 8 * sizeof *bits.begin()._M_p;
  return {bits.begin()._M_p, (bits.size() + word - 1) / word};
}

/// `std::valarray`
template <class T>
auto span_of(const T& values, rank<7>)
    -> found<rule::library, decltype(&values.cshift(0)[0]), true> {
  return {values.size() != 0 ? &const_cast<T&>(values)[0] : nullptr, values.size()};
}

/// `std::mdspan`
template <class T>
auto span_of(const T& view, rank<6>) -> found<rule::sized, decltype(view.data_handle())>
  requires requires { view.mapping().required_span_size(); }
{
  return {view.data_handle(), view.mapping().required_span_size()};
}

template <class T>
concept owns_matrix = requires(T& matrix) { matrix.resizeLike(matrix); };

/// Eigen. Strides may leave gaps, and may be negative.
template <class T>
auto span_of(const T& matrix, rank<5>)
    -> found<rule::library, decltype(matrix.data()), owns_matrix<T>>
  requires requires { matrix.innerStride() * matrix.outerStride() * matrix.outerSize(); }
{
  if (matrix.size() == 0) return {matrix.data(), 0};
  const std::ptrdiff_t inner = (matrix.innerSize() - 1) * matrix.innerStride();
  const std::ptrdiff_t outer = (matrix.outerSize() - 1) * matrix.outerStride();
  const std::ptrdiff_t low = (inner < 0 ? inner : 0) + (outer < 0 ? outer : 0);
  return {matrix.data() + low, inner + outer - 2 * low + 1};
}

/// Eigen's sparse matrices and vectors, which have an array for each of their pointers.
template <class T>
auto span_of(const T& matrix, rank<4> asked) -> found<rule::library, const unsigned char*, true>
  requires requires { matrix.valuePtr() + *matrix.innerIndexPtr() + *matrix.outerIndexPtr(); }
{
  const unsigned char* first = nullptr;
  __builtin_memcpy(static_cast<void*>(&first), asked.member, sizeof first);
  const auto is = [&](const void* array) { return array == first; };
  const auto* const starts = matrix.outerIndexPtr();
  const auto outer = static_cast<std::size_t>(matrix.outerSize());
  if (is(starts)) return {first, (outer + 1) * sizeof *starts};
  if (is(matrix.innerNonZeroPtr())) return {first, outer * sizeof *starts};
  const auto entries =
      static_cast<std::size_t>(starts != nullptr ? starts[outer] : matrix.nonZeros());
  return {first, entries * (is(matrix.valuePtr()) ? sizeof *matrix.valuePtr() : sizeof *starts)};
}

/// `cv::Mat`. Its steps and sizes lie behind pointers too, the sizes just after their number.
template <class T>
auto span_of(const T& image, rank<4> asked) -> found<rule::library, decltype(image.datastart)>
  requires requires { image.step.p[0] * image.elemSize(); }
{
  using bytes = decltype(image.datastart);
  const auto dimensions = static_cast<std::size_t>(image.dims > 2 ? image.dims : 2);
  if (asked.member == &image.step.p)
    return {reinterpret_cast<bytes>(image.step.p), dimensions * sizeof *image.step.p};
  if (asked.member == &image.size.p)
    return {reinterpret_cast<bytes>(image.size.p - 1), (dimensions + 1) * sizeof *image.size.p};
  if (image.empty()) return {image.data, 0};
  std::size_t count = image.elemSize();
  for (int d = 0; d < image.dims; ++d)
    count += static_cast<std::size_t>(image.size.p[d] - 1) * image.step.p[d];
  return {image.data, count};
}

/// The `size()` of a Boost.MultiArray is only its first extent.
template <class T>
std::size_t count_in(T& object) {
  if constexpr (requires { object.num_elements(); }) {
    return static_cast<std::size_t>(object.num_elements());
  } else {
    return static_cast<std::size_t>(object.size());
  }
}

template <class T>
auto span_of(const T& object, rank<3>) -> found<rule::sized, decltype(object.data())>
  requires requires { static_cast<std::size_t>(object.size()); }
{
  return {object.data(), elements::count_in(object)};
}

template <class T>
auto span_of(const T& object, rank<2>)
    -> found<rule::sized, decltype(const_cast<T&>(object).data())>
  requires requires(T& changing) { static_cast<std::size_t>(changing.size()); }
{
  return {const_cast<T&>(object).data(), elements::count_in(const_cast<T&>(object))};
}

template <class T>
auto span_of(const T& object, rank<1>) -> found<rule::sized, decltype(object.begin())>
  requires requires { object.end() - object.begin(); }
{
  return {object.begin(), object.end() - object.begin()};
}

template <class T>
void span_of(const T&, rank<0>);

/// clkc instantiates this, which leaves the class's own functions alone.
template <class T>
auto probe(const T& object) -> decltype(elements::span_of(object, best{}))* {
  return nullptr;
}

/// A pointer, as elements of its own type and an offset into them.
struct held_pointer {
  const void* first = nullptr;
  std::size_t count = 0;
  std::int64_t offset = 0;
};

/// The pointer at `position` in a `T`. If it has a `name`, it has to lead into the span.
template <class T>
held_pointer hold(const void* object, std::size_t position, std::size_t element_size,
                  const char* name = nullptr) {
  const char* const member = static_cast<const char*>(object) + position;
  const char* pointer = nullptr;
  __builtin_memcpy(static_cast<void*>(&pointer), member, sizeof pointer);
  if (pointer == nullptr) return {};
  best asked{};
  asked.member = member;
  const auto span = elements::span_of(*static_cast<const T*>(object), asked);
  const auto first = reinterpret_cast<std::uintptr_t>(span.first);
  const std::size_t bytes = span.count * sizeof *span.first;
  const std::size_t distance = reinterpret_cast<std::uintptr_t>(pointer) - first;
  if (distance > bytes) {
    if (name != nullptr) {
      CLK_THROW(std::string("the captured pointer '") + name +
                "' leads outside the elements that its class says it has");
    }
    return {pointer};
  }
  const std::size_t before = distance / element_size;
  return {pointer - before * element_size, before + (bytes - distance) / element_size,
          static_cast<std::int64_t>(before)};
}

/// A plain pointer, as the allocation that it leads into, or as its one object unless `is_indexed`.
/// The library clk-managed defines it.
[[gnu::visibility("default")]] held_pointer hold_managed(const void* pointer,
                                                         std::size_t element_size, bool is_indexed);

}  // namespace clk::detail::elements
