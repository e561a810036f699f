// Local memory whose size is chosen at run time.
#pragma once

#include <clk/detail/count.hpp>
#include <clk/detail/host_context.hpp>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

namespace clk {
namespace detail {

std::uint64_t new_local_buffer_key();

/// The running group's memory for the local buffer that has this key.
void* host_local_memory(std::uint64_t key, std::size_t count, std::size_t element_size,
                        std::size_t alignment);

}  // namespace detail

/// A work-group kernel that captures it gets `count` uninitialised elements for each group.
template <class T>
class local_buffer {
  static_assert(std::is_trivially_destructible_v<T> && !std::is_polymorphic_v<T>,
                "a clk::local_buffer holds plain data: numbers, enums, and arrays and structs of "
                "them");

 public:
  using value_type = T;

  template <detail::integer Size>
  explicit local_buffer(Size count)
      : size_(detail::dim(count).value), key_(detail::new_local_buffer_key()) {}

#ifdef __CLKC__
  T& operator[](std::size_t index) const { return data_[index]; }  // clkc adds the check
  [[nodiscard]] T* data() const { return data_; }
#else
  T& operator[](detail::located_index index) const {
#ifndef CLK_UNCHECKED
    if (index.value >= size_) {
      detail::throw_bad_index(index.value, index.is_signed, size_, index.file, index.line);
    }
#endif
    return data()[index.value];
  }
  [[nodiscard]] T* data() const {
    return static_cast<T*>(detail::host_local_memory(key_, size_, sizeof(T), alignof(T)));
  }
#endif

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] T* begin() const { return data(); }
  [[nodiscard]] T* end() const { return data() + size_; }
  operator std::span<T>() const { return {data(), size_}; }

 private:
  // clkc and the runtime rely on the names and order of the first two.
  T* data_ = nullptr;
  std::size_t size_;
  std::uint64_t key_;  // on the host, groups that run at once share this object but not its memory
};

}  // namespace clk
