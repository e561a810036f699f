// Ranges for serial C++ that throw at any access out of range, however the element is reached.
#pragma once

#include <compare>
#include <cstddef>
#include <iterator>
#include <type_traits>
#include <utility>

struct out_of_range {};

/// It may point anywhere, until it is used.
template <class T>
struct strict_pointer {
  using iterator_category = std::forward_iterator_tag;
  using value_type = std::remove_const_t<T>;
  using difference_type = std::ptrdiff_t;
  using pointer = T*;
  using reference = T&;

  T* first = nullptr;
  std::size_t size = 0;
  std::ptrdiff_t at = 0;

  T& operator[](std::ptrdiff_t offset) const {
    if (static_cast<std::size_t>(at + offset) >= size) throw out_of_range();
    return first[at + offset];
  }
  T& operator*() const { return (*this)[0]; }
  strict_pointer operator+(std::ptrdiff_t offset) const { return {first, size, at + offset}; }
  strict_pointer& operator++() { return *this = *this + 1; }
  strict_pointer operator++(int) { return std::exchange(*this, *this + 1); }
  strict_pointer& operator+=(std::ptrdiff_t offset) { return *this = *this + offset; }
  auto operator<=>(const strict_pointer&) const = default;
};

template <class T>
struct strict_span {
  T* elements = nullptr;
  std::size_t count = 0;

  [[nodiscard]] std::size_t size() const { return count; }
  [[nodiscard]] strict_pointer<T> data() const { return {elements, count}; }
  [[nodiscard]] strict_pointer<T> begin() const { return data(); }
  [[nodiscard]] strict_pointer<T> end() const { return {elements, count, std::ptrdiff_t(count)}; }
  T& operator[](std::size_t index) const { return data()[static_cast<std::ptrdiff_t>(index)]; }

  [[nodiscard]] strict_span subspan(std::size_t offset, std::size_t length) const {
    if (offset > count || length > count - offset) throw out_of_range();
    return {elements + offset, length};
  }
  [[nodiscard]] strict_span subspan(std::size_t offset) const {
    return subspan(offset, count - offset);
  }
  [[nodiscard]] strict_span first(std::size_t length) const { return subspan(0, length); }
  [[nodiscard]] strict_span last(std::size_t length) const {
    return subspan(count - length, length);
  }
};

/// What `std::span(pointer, count)` makes. It may claim too much, until that is used.
template <class T>
struct claimed_span {
  claimed_span(strict_pointer<T> start, std::size_t length) : first(start), count(length) {}

  [[nodiscard]] strict_pointer<T> begin() const { return first; }
  [[nodiscard]] strict_pointer<T> end() const { return first + static_cast<std::ptrdiff_t>(count); }
  [[nodiscard]] std::size_t size() const { return count; }
  T& operator[](std::size_t index) const {
    if (index >= count) throw out_of_range();
    return first[static_cast<std::ptrdiff_t>(index)];
  }

  strict_pointer<T> first;
  std::size_t count;
};

template <class T, std::size_t Size>
struct strict_array {
  T elements[Size];

  strict_pointer<T> data() { return {elements, Size}; }
  T& operator[](std::size_t index) { return data()[static_cast<std::ptrdiff_t>(index)]; }
};

template <class Body>
void each_index(int count, const Body& body) {
  for (int i = 0; i < count; ++i) body(i);
}
