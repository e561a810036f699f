// Arrays of several dimensions, over elements that lie elsewhere.
#pragma once

#include <clk/buffer.hpp>
#include <clk/detail/count.hpp>
#include <clk/detail/elements.hpp>
#include <clk/detail/host_context.hpp>
#include <clk/detail/index_space.hpp>
#include <clk/error.hpp>
#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

namespace clk {
namespace detail {

[[noreturn]] void throw_bad_extents(std::initializer_list<dim> extents, std::size_t size);

/// Eigen's matrices, maps and blocks, which may have gaps.
template <class Range>
concept strided_matrix = requires(Range& matrix) {
  matrix.data() + matrix.innerStride() + matrix.outerStride() + matrix.innerSize();
};

template <class Range>
concept has_own_elements = requires(Range& object) { std::span(clk_elements(object)); };

template <class Range>
concept sized_contiguous =
    std::ranges::contiguous_range<Range&> && std::ranges::sized_range<Range&>;

template <class Range>
concept has_data_and_size = requires(Range& object) { std::span(object.data(), object.size()); };

/// `std::mdspan`
template <class Range>
concept mapped_array =
    requires(Range& array) { array.data_handle() + array.mapping().is_exhaustive(); };

/// `cv::Mat_`
template <class Range>
concept typed_image = requires(Range& image) { image[0] + image.total() + image.isContinuous(); };

inline void require_no_gaps(bool has_none) {
  if (!has_none) CLK_THROW("a clk::view needs elements without gaps between them");
}

template <class Range>
  requires has_own_elements<Range> || sized_contiguous<Range> || has_data_and_size<Range> ||
           strided_matrix<Range> || mapped_array<Range> || typed_image<Range>
auto viewed_span(Range& elements) {
  if constexpr (is_buffer<std::remove_const_t<Range>>) {
    return std::span(buffer_access::address(elements), elements.size());
  } else if constexpr (has_own_elements<Range>) {
    return std::span(clk_elements(elements));
  } else if constexpr (strided_matrix<Range>) {
    require_no_gaps((elements.innerSize() <= 1 || elements.innerStride() == 1) &&
                    (elements.outerSize() <= 1 || elements.outerStride() == elements.innerSize()));
    return std::span(elements.data(), static_cast<std::size_t>(elements.size()));
  } else if constexpr (mapped_array<Range>) {
    require_no_gaps(elements.empty() || elements.mapping().is_exhaustive());
    return std::span(elements.data_handle(), static_cast<std::size_t>(elements.size()));
  } else if constexpr (typed_image<Range>) {
    require_no_gaps(elements.empty() || elements.isContinuous());
    return std::span(elements.empty() ? nullptr : elements[0], elements.total());
  } else if constexpr (sized_contiguous<Range>) {
    return std::span(std::ranges::data(elements), std::ranges::size(elements));
  } else {
    return std::span(elements.data(), detail::elements::count_in(elements));
  }
}

template <class Range>
using viewed_element = typename decltype(detail::viewed_span(std::declval<Range&>()))::element_type;

/// A temporary container would take its elements with it.
template <class Range, class T>
concept viewable_as = (std::is_lvalue_reference_v<Range> || is_buffer<std::remove_cvref_t<Range>> ||
                       std::ranges::borrowed_range<Range>) &&
                      std::is_convertible_v<viewed_element<Range> (*)[], T (*)[]>;

/// No array, since a kernel takes an array that it captures by reference for memory that may
/// change, and could prove nothing with it.
template <std::size_t Rank>
struct extent_list {
  std::size_t size = 0;
  extent_list<Rank - 1> inner;

  extent_list() = default;
  explicit extent_list(std::size_t first, auto... rest) : size(first), inner(rest...) {}

  [[nodiscard]] std::size_t at(std::size_t dimension) const {
    return dimension == 0 ? size : inner.at(dimension - 1);
  }
};

template <>
struct extent_list<1> {
  std::size_t size = 0;

  extent_list() = default;
  explicit extent_list(std::size_t last) : size(last) {}

  [[nodiscard]] std::size_t at(std::size_t) const { return size; }
};

/// The buffer that a view is of, if any. A kernel needs only the view's span.
template <class T>
struct view_owner {
  buffer<T> handle;

#ifdef __CLKC__
  view_owner() = default;
  view_owner(const view_owner&) {}
  view_owner& operator=(const view_owner&) { return *this; }
#endif
};

template <class T, class Dimensions>
struct view_parts;

/// clkc reads the members by name. It calls the elements what the program calls the view, since it
/// leaves `base` out of names.
template <class T, std::size_t... Dimension>
struct view_parts<T, std::index_sequence<Dimension...>> {
#ifdef __CLKC__
  template <std::size_t>
  using index = std::size_t;
#else
  template <std::size_t>
  using index = located_index;
#endif

  std::span<T> base;
  view_owner<T> owner;
  extent_list<sizeof...(Dimension)> extents;

  [[gnu::always_inline]] T& operator()(index<Dimension>... indexes) const {
    std::size_t position = 0;
    ((position = position * extents.at(Dimension) + checked(indexes, extents.at(Dimension))), ...);
    return data()[position];
  }

#ifdef __cpp_multidimensional_subscript
  [[gnu::always_inline]] T& operator[](index<Dimension>... indexes) const {
    return (*this)(indexes...);
  }
#else
  [[gnu::always_inline]] T& operator[](index<0> only) const
    requires(sizeof...(Dimension) == 1)
  {
    return (*this)(only);
  }
#endif

  [[nodiscard, gnu::always_inline]] std::size_t extent(index<0> dimension) const {
    return extents.at(checked(dimension, sizeof...(Dimension)));
  }

  [[nodiscard, gnu::always_inline]] T* data() const {
#ifndef __CLKC__
    static_cast<void>(owner.handle.data());  // waits and fetches
#endif
    return base.data();
  }

  [[gnu::always_inline]] static std::size_t checked(index<0> at,
                                                    [[maybe_unused]] std::size_t size) {
#ifdef __CLKC__
    return at;  // clkc makes each access itself, with its checks
#else
#ifndef CLK_UNCHECKED
    if (current_host_context() != host_context::proved_kernel && at.value >= size)
      throw_bad_index(at.value, at.is_signed, size, at.file, at.line);
#endif
    return at.value;
#endif
  }
};

}  // namespace detail

/// The first elements of a buffer or a host range, as an array whose last index runs fastest:
/// `grid(row, column)`. Each index is checked against its own extent.
///
/// As with a span, copies refer to the same elements, and a const view can still write them. It
/// keeps a buffer alive, and on the host it waits and fetches as the buffer does.
template <class T, std::size_t Rank>
class view : detail::view_parts<T, std::make_index_sequence<Rank>> {
  static_assert(Rank >= 1 && Rank <= detail::most_indexes, "a clk::view has one to six extents");

  using parts = detail::view_parts<T, std::make_index_sequence<Rank>>;

 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;

  view() = default;

  /// Extents that are negative, or need more elements than there are, are an error.
  template <detail::viewable_as<T> Range, detail::integer... Extent>
    requires(sizeof...(Extent) == Rank)
  view(Range&& elements, Extent... sizes) {
    const std::span<T> all = detail::viewed_span(elements);
    const std::size_t count = count_within(all.size(), detail::dim(sizes)...);
    this->base = std::span<T>(all.data(), count);
    this->extents = detail::extent_list<Rank>(static_cast<std::size_t>(sizes)...);
#ifndef __CLKC__
    if constexpr (detail::is_buffer<std::remove_cvref_t<Range>>)
      this->owner.handle = elements.slice(0, count);
#endif
  }

  template <class Writable>
    requires std::is_same_v<const Writable, T> && (!std::is_const_v<Writable>)
  view(const view<Writable, Rank>& other) {
    this->base = other.base;
    this->extents = other.extents;
#ifndef __CLKC__
    this->owner.handle = other.owner.handle;
#endif
  }

  using parts::operator();
  using parts::operator[];
  using parts::data;
  using parts::extent;

  [[nodiscard]] static constexpr std::size_t rank() { return Rank; }
  [[nodiscard]] std::size_t size() const { return this->base.size(); }
  [[nodiscard]] bool empty() const { return size() == 0; }

  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size(); }

 private:
  template <class, std::size_t>
  friend class view;

  static std::size_t count_within(std::size_t available, auto... sizes) {
    if (((sizes.value < 1) || ...)) return 0;
    std::size_t count = 1;
    if ((__builtin_mul_overflow(count, sizes.value, &count) || ...) || count > available) {
#ifdef __CLKC__
      CLK_THROW("the extents of a view need more elements than it is given");
#else
      detail::throw_bad_extents({sizes...}, available);
#endif
    }
    return count;
  }
};

template <class Range, detail::integer... Extent>
  requires(sizeof...(Extent) > 0)
view(Range&&, Extent...) -> view<detail::viewed_element<Range>, sizeof...(Extent)>;

}  // namespace clk
