// Arrays that move between the host and devices when the other side needs them.
#pragma once

#include <clk/detail/count.hpp>
#include <clk/detail/elements.hpp>
#include <clk/detail/host_context.hpp>
#include <clk/detail/storage.hpp>
#include <clk/error.hpp>
#include <cstddef>
#include <initializer_list>
#include <iosfwd>
#include <iterator>
#include <memory>
#include <new>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace clk {

template <class T>
class buffer;

/// `buffer<T>(n, clk::uninitialized)` leaves the elements unset.
inline constexpr struct uninitialized_t {
} uninitialized;

namespace detail {

template <class T>
inline constexpr bool is_buffer = false;
template <class T>
inline constexpr bool is_buffer<buffer<T>> = true;

template <class Range>
concept host_range_type = std::ranges::input_range<Range> && !is_buffer<std::remove_cvref_t<Range>>;

template <class Range, class T>
concept host_range_of =
    host_range_type<Range> && std::is_convertible_v<std::ranges::range_reference_t<Range>, T>;

template <class Range, class T>
concept contiguous_range_of =
    std::ranges::contiguous_range<Range> && std::ranges::sized_range<Range> &&
    std::is_same_v<std::ranges::range_value_t<Range>, T>;

struct buffer_access;

template <class T, std::size_t Extent = std::dynamic_extent>
class held_span;

}  // namespace detail

/// A shared handle to elements of plain data: copies refer to the same elements, and a const handle
/// can still write them. `buffer<const T>` cannot.
///
/// On the host, `[]`, `begin` and `data` wait for launches, fetch the elements and count as a
/// write. The pointers they give stay true for as long as any handle exists.
template <class T>
class buffer {
 public:
  using element_type = T;
  using value_type = std::remove_const_t<T>;
  using size_type = std::size_t;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;
  using const_reference = const T&;
  using iterator = T*;
  using const_iterator = const T*;

  buffer() = default;

  /// Zeroes, apart from members that a default constructor sets.
  template <detail::integer Size>
  explicit buffer(Size count) : buffer(allocate(count, true)) {
    if constexpr (std::is_default_constructible_v<value_type> &&
                  !std::is_trivially_default_constructible_v<value_type>) {
      alignas(T) std::byte bytes[sizeof(T)] = {};
      asm volatile(""
                   :
                   : "r"(bytes)
                   : "memory");  // or the constructor makes the zeroes dead stores
      detail::fill_bytes(range(), ::new (static_cast<void*>(bytes)) value_type(), sizeof(T));
    }
  }

  template <detail::integer Size>
  buffer(Size count, uninitialized_t) : buffer(allocate(count, false)) {}

  template <detail::integer Size>
  buffer(Size count, const value_type& value) : buffer(allocate(count, false)) {
    detail::fill_bytes(range(), std::addressof(value), sizeof(T));
  }

  buffer(std::initializer_list<value_type> values) : buffer(copy_of(values)) {}

  template <detail::host_range_of<value_type> Range>
  explicit buffer(Range&& values) : buffer(copy_of(contiguous(values))) {}

  /// Wraps memory that was created in the context of one of clk's queues, and retains it.
  [[nodiscard]] static buffer adopt(_cl_mem* memory, detail::dim count) {
    return buffer(detail::adopt_storage(memory, count.value, sizeof(T), alignof(T)), count.value);
  }

  buffer(const buffer& other) noexcept : data_(other.data_), size_(other.size_) { share(other); }

  template <class Writable>
    requires std::is_same_v<const Writable, T> && (!std::is_const_v<Writable>)
  buffer(const buffer<Writable>& other) noexcept : data_(other.data_), size_(other.size_) {
    share(other);
  }

  buffer(buffer&& other) noexcept { swap(other); }

  /// Makes this handle refer to other elements. On a temporary that would do nothing.
  buffer& operator=(buffer other) & noexcept {
    swap(other);
    return *this;
  }
  buffer& operator=(buffer) && = delete;  // to copy into a slice, use its assign()

  ~buffer() {
#ifndef __CLKC__
    if (storage_ != nullptr) detail::drop_handle(*storage_);
#endif
  }

  void swap(buffer& other) & noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
#ifndef __CLKC__
    std::swap(storage_, other.storage_);
    std::swap(granted_epoch_, other.granted_epoch_);
#endif
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_; }
  [[nodiscard]] std::size_t size_bytes() const noexcept { return size_ * sizeof(T); }
  [[nodiscard]] bool empty() const noexcept { return size_ == 0; }

#ifdef __CLKC__
  T& operator[](std::size_t index) const { return data_[index]; }  // clkc adds the check
#else
  [[gnu::always_inline]] T& operator[](detail::located_index index) const {
#ifndef CLK_UNCHECKED
    if (detail::current_host_context() != detail::host_context::proved_kernel &&
        index.value >= size_) {
      detail::throw_bad_index(index.value, index.is_signed, size_, index.file, index.line);
    }
#endif
    return data()[index.value];
  }
#endif

  [[nodiscard, gnu::always_inline]] T* data() const {
#ifndef __CLKC__
    if (must_acquire()) [[unlikely]] {
      acquire();
    }
#endif
    return data_;
  }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }
  [[nodiscard]] T& front() const { return (*this)[0]; }
  [[nodiscard]] T& back() const { return (*this)[size_ - 1]; }

  /// Waits and fetches, but leaves the copies on devices valid.
  [[nodiscard]] std::span<const T> read() const& {
#ifndef __CLKC__
    if (must_acquire()) detail::acquire_on_host(range(), detail::access::read);
#endif
    return {data_, size_};
  }

  /// The same for a temporary. The span holds a handle, so a range-for over it is safe.
  [[nodiscard]] detail::held_span<T> read() const&& { return {read(), *this}; }

  // The overloads without const keep std::span's own constructor, which calls data(), from winning.
  operator std::span<const T>() const { return read(); }
  operator std::span<const T>() { return read(); }
  operator std::span<T>() const
    requires(!std::is_const_v<T>)
  {
    return {data(), size_};
  }

  /// A handle to some of the same elements. Host access to it moves only those.
  [[nodiscard]] buffer slice(std::size_t offset, std::size_t count) const {
    if (offset > size_ || count > size_ - offset) {
#ifdef __CLKC__
      CLK_THROW("the slice reaches past the end of its buffer");
#else
      detail::throw_bad_slice(offset, count, size_);
#endif
    }
    buffer part(*this);
    part.data_ = data_ + offset;
    part.size_ = count;
    return part;
  }

  [[nodiscard]] std::vector<value_type> to_vector() const {
    const std::span<const T> values = peek();
    return std::vector<value_type>(values.begin(), values.end());
  }

  /// New elements with the same values.
  [[nodiscard]] buffer<value_type> clone() const {
    buffer<value_type> result(size_, uninitialized);
    detail::copy_bytes(range(), result.range());
    return result;
  }

  /// Overwrites the elements with a range of the same size.
  template <detail::host_range_of<value_type> Range>
    requires(!std::is_const_v<T>)
  void assign(Range&& values) const {
    const auto source = contiguous(values);
    if (source.size() != size_) detail::throw_unequal_sizes("assign", source.size(), size_);
    detail::assign_bytes(range(), std::span<const T>(source).data());
  }

  void assign(std::initializer_list<value_type> values) const
    requires(!std::is_const_v<T>)
  {
    assign(std::span(values.begin(), values.size()));
  }

  void assign(const buffer<const T>& values) const
    requires(!std::is_const_v<T>)
  {
    if (values.size_ != size_) detail::throw_unequal_sizes("copy", values.size_, size_);
    detail::copy_bytes(values.range(), range());
  }

  void fill(const value_type& value) const
    requires(!std::is_const_v<T>)
  {
    detail::fill_bytes(range(), std::addressof(value), sizeof(T));
  }

  /// The `cl_mem` on the current device, up to date; null if there are no elements. It counts as a
  /// write, so call it again each time other code is to use the buffer.
  [[nodiscard]] _cl_mem* native() const {
    return storage_ != nullptr ? detail::native_memory(*storage_) : nullptr;
  }

  /// How many elements into `native()` a slice starts.
  [[nodiscard]] std::size_t native_offset() const {
    if (storage_ == nullptr) return 0;
    return static_cast<std::size_t>(data_ - reinterpret_cast<T*>(storage_->host));
  }

 private:
  template <class>
  friend class buffer;
  friend struct detail::buffer_access;

  buffer(detail::storage_header* storage, std::size_t count)
      : data_(storage != nullptr ? reinterpret_cast<T*>(storage->host) : nullptr),
        size_(count),
        storage_(storage) {
    static_assert(std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T>,
                  "a clk::buffer holds plain data: numbers, enums, and arrays and structs of them");
    static_assert(sizeof(buffer) == sizeof(detail::buffer_layout));
  }

  static buffer allocate(detail::dim count, bool zeroed) {
    return buffer(detail::create_storage(count.value, sizeof(T), alignof(T), zeroed), count.value);
  }

  static buffer copy_of(std::span<const T> values) {
    buffer result = allocate(values.size(), false);
    detail::assign_bytes(result.range(), values.data());
    return result;
  }

  /// A span of `values` if they already lie as a buffer's do, else a converted copy.
  template <class Range>
  static auto contiguous(Range& values) {
    if constexpr (detail::contiguous_range_of<Range&, value_type>) {
      return std::span<const T>(std::ranges::data(values), std::ranges::size(values));
    } else if constexpr (std::is_same_v<value_type, bool>) {  // std::vector<bool> packs its bits
      const auto bytes = converted<unsigned char>(values);
      buffer result = allocate(bytes.size(), false);
      detail::assign_bytes(result.range(), bytes.data());
      return result;
    } else {
      return converted<value_type>(values);
    }
  }

  template <class Element, class Range>
  static std::vector<Element> converted(Range& values) {
    std::vector<Element> result;
    if constexpr (std::ranges::sized_range<Range&>) result.reserve(std::ranges::size(values));
    for (auto&& value : values) result.push_back(static_cast<value_type>(value));
    return result;
  }

  [[nodiscard]] detail::storage_range range() const { return {storage_, data_, size_bytes()}; }

  /// `read()` for a caller that keeps no pointer.
  [[nodiscard]] std::span<const T> peek() const {
#ifndef __CLKC__
    if (must_acquire()) detail::fetch_to_host(range());
#endif
    return {data_, size_};
  }

  /// A handle made inside a kernel owns nothing: the launch keeps the elements alive.
  template <class Other>
  void share([[maybe_unused]] const buffer<Other>& other) noexcept {
#ifndef __CLKC__
    if (detail::current_host_context() == detail::host_context::ordinary_code &&
        other.storage_ != nullptr) {
      storage_ = other.storage_;
      granted_epoch_ = __atomic_load_n(&other.granted_epoch_, __ATOMIC_ACQUIRE);
      detail::add_handle(*storage_);
    }
#endif
  }

  [[nodiscard, gnu::always_inline]] bool must_acquire() const {
    return detail::current_host_context() == detail::host_context::ordinary_code &&
           storage_ != nullptr &&
           __atomic_load_n(&granted_epoch_, __ATOMIC_ACQUIRE) !=
               storage_->epoch.load(std::memory_order_relaxed);
  }

  [[gnu::noinline]] void acquire() const {
    const auto how = std::is_const_v<T> ? detail::access::read : detail::access::read_write;
    __atomic_store_n(&granted_epoch_, detail::acquire_on_host(range(), how), __ATOMIC_RELEASE);
  }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  detail::storage_header* storage_ = nullptr;
  mutable std::uint64_t granted_epoch_ =
      0;  // host access is free while the storage is in this epoch
};

template <detail::host_range_type Range>
buffer(Range&&) -> buffer<std::ranges::range_value_t<Range>>;
template <class T>
buffer(std::initializer_list<T>) -> buffer<T>;

namespace detail {

/// A span that keeps its buffer's elements alive, as do its parts.
template <class T, std::size_t Extent>
class held_span : public std::span<const T, Extent> {
  using span = std::span<const T, Extent>;

 public:
  held_span() = default;
  held_span(span elements, buffer<T> owner = {}) : span(elements), owner_(std::move(owner)) {}

  [[nodiscard]] held_span<T> first(std::size_t count) const { return {span::first(count), owner_}; }
  [[nodiscard]] held_span<T> last(std::size_t count) const { return {span::last(count), owner_}; }
  [[nodiscard]] held_span<T> subspan(std::size_t offset,
                                     std::size_t count = std::dynamic_extent) const {
    return {span::subspan(offset, count), owner_};
  }

  template <std::size_t Count>
  [[nodiscard]] held_span<T, Count> first() const {
    return {span::template first<Count>(), owner_};
  }
  template <std::size_t Count>
  [[nodiscard]] held_span<T, Count> last() const {
    return {span::template last<Count>(), owner_};
  }
  template <std::size_t Offset, std::size_t Count = std::dynamic_extent>
  [[nodiscard]] auto subspan() const {
    const auto part = span::template subspan<Offset, Count>();
    return held_span<T, decltype(part)::extent>(part, owner_);
  }

 private:
  buffer<T> owner_;
};

struct buffer_access {
  /// The host address of the elements, without waiting or fetching. A launch maps it back.
  template <class T>
  static T* address(const buffer<T>& elements) {
    return elements.data_;
  }

  template <class T>
  static std::span<const T> peek(const buffer<T>& elements) {
    return elements.peek();
  }

  /// The storage of `elements`, which must not be empty.
  template <class T>
  static storage_header& storage_of(const buffer<T>& elements) {
    return *elements.storage_;
  }

  /// For the few results of a launch that only the host will read.
  template <class T>
  static buffer<T> for_host(std::size_t count) {
    return {borrow_result_storage(count, sizeof(T), alignof(T)), count};
  }
};

}  // namespace detail

/// Copies between buffers, or between a buffer and a host range, of equal size. They may overlap.
template <class From, class T>
  requires requires(From&& from, const buffer<T>& to) { to.assign(std::forward<From>(from)); }
void copy(From&& from, const buffer<T>& to) {
  to.assign(std::forward<From>(from));
}

template <class T, detail::host_range_type To>
  requires std::ranges::sized_range<To> && std::ranges::output_range<To, const T&>
void copy(const buffer<T>& from, To&& to) {
  const auto size = static_cast<std::size_t>(std::ranges::size(to));
  if (from.size() != size) detail::throw_unequal_sizes("copy", from.size(), size);
  const std::span<const T> values = detail::buffer_access::peek(from);
  if constexpr (detail::contiguous_range_of<To&, std::remove_const_t<T>>) {
    if (size != 0) {
      __builtin_memmove(static_cast<void*>(std::ranges::data(to)), values.data(),
                        values.size_bytes());
    }
  } else {
    auto out = std::ranges::begin(to);
    for (const T& value : values) *out++ = value;
  }
}

/// Prints `[1, 2, 3]`.
template <class Char, class Traits, class T>
std::basic_ostream<Char, Traits>& operator<<(std::basic_ostream<Char, Traits>& out,
                                             const buffer<T>& values) {
  const std::span<const T> elements = detail::buffer_access::peek(values);
  const char* separator = "";
  out << '[';
  for (const T& value : elements) {
    out << std::exchange(separator, ", ");
    if constexpr (std::is_same_v<const T, const signed char> ||
                  std::is_same_v<const T, const unsigned char>) {
      out << +value;
    } else {
      out << value;
    }
  }
  return out << ']';
}

}  // namespace clk

// As for the std::span that it is.
template <class T, std::size_t Extent>
inline constexpr bool std::ranges::enable_borrowed_range<clk::detail::held_span<T, Extent>> = true;
template <class T, std::size_t Extent>
inline constexpr bool std::ranges::enable_view<clk::detail::held_span<T, Extent>> = true;

#include <clk/detail/host_loops.hpp>
