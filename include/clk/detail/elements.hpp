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
template <rule Rule, bool Starts, class Element>
struct found {
  const volatile Element* first;
  std::size_t count;
};

template <rule Rule, bool Starts = false, class Element>
found<Rule, Starts, std::remove_cv_t<Element>> span_at(Element* first, auto count) {
  return {first, static_cast<std::size_t>(count)};
}

template <class T>
concept typed_pointer = std::is_pointer_v<std::remove_cvref_t<T>> && requires(T at) { sizeof *at; };

template <class T>
concept sized = requires(T& object) {
  { object.data() } -> typed_pointer;
  static_cast<std::size_t>(object.size());
};

void clk_elements() = delete;  // so that only argument-dependent lookup finds one

/// Strides may leave gaps, and may be negative.
template <class Matrix>
auto span_of_matrix(const Matrix& matrix) {
  const std::ptrdiff_t inner = (matrix.innerSize() - 1) * matrix.innerStride();
  const std::ptrdiff_t outer = (matrix.outerSize() - 1) * matrix.outerStride();
  const bool is_empty = matrix.size() == 0;
  const std::ptrdiff_t low = is_empty ? 0 : (inner < 0 ? inner : 0) + (outer < 0 ? outer : 0);
  const std::ptrdiff_t high = is_empty ? -1 : inner + outer - low;
  constexpr bool owns = requires(Matrix& other) { other.resizeLike(other); };
  return span_at<rule::library, owns>(matrix.data() + low, high - low + 1);
}

/// Its steps and sizes lie behind pointers too. The number of sizes comes just before them.
template <class Image>
auto span_of_image(const Image& image, const void* member) {
  const auto bytes = [](const auto* first, std::size_t count) {
    return span_at<rule::library>(reinterpret_cast<const unsigned char*>(first),
                                  count * sizeof *first);
  };
  const auto dimensions = static_cast<std::size_t>(image.dims > 2 ? image.dims : 2);
  if (member == &image.step.p) return bytes(image.step.p, dimensions);
  if (member == &image.size.p) return bytes(image.size.p - 1, dimensions + 1);
  if (image.empty()) return bytes(image.data, 0);
  std::size_t count = image.elemSize();
  for (int d = 0; d < image.dims; ++d)
    count += static_cast<std::size_t>(image.size.p[d] - 1) * image.step.p[d];
  return bytes(image.data, count);
}

/// `member` is the address of the pointer. The result is void if the class does not say.
template <class T>
auto span_of([[maybe_unused]] const T& object, [[maybe_unused]] const void* member) {
  if constexpr (requires { clk_elements(object); }) {
    const auto& span = clk_elements(object);
    return span_at<rule::declared>(span.data(), span.size());
  } else if constexpr (requires { object.begin()._M_p + object.size(); }) {  // std::vector<bool>
    constexpr std::size_t word = 8 * sizeof *object.begin()._M_p;
    return span_at<rule::bits>(object.begin()._M_p, (object.size() + word - 1) / word);
  } else if constexpr (requires { object.cshift(0), object[0]; }) {  // std::valarray
    return span_at<rule::library, true>(object.size() != 0 ? &object[0] : nullptr, object.size());
  } else if constexpr (requires {  // std::mdspan
                         { object.data_handle() } -> typed_pointer;
                         object.mapping().required_span_size();
                       }) {
    return span_at<rule::sized>(object.data_handle(), object.mapping().required_span_size());
  } else if constexpr (requires {  // Eigen
                         requires sized<const T>;
                         object.innerStride() * object.innerSize();
                         object.outerStride() * object.outerSize();
                       }) {
    return span_of_matrix(object);
  } else if constexpr (requires { object.datastart + object.step.p[0] * object.elemSize(); }) {
    return span_of_image(object, member);  // cv::Mat
  } else if constexpr (sized<const T>) {
    return span_at<rule::sized>(object.data(), object.size());
  } else if constexpr (sized<T>) {
    return span_at<rule::sized>(const_cast<T&>(object).data(), const_cast<T&>(object).size());
  }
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
  const auto span = elements::span_of(*static_cast<const T*>(object), member);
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

}  // namespace clk::detail::elements
