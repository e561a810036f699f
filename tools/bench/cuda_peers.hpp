// CUDA, CUB and Thrust. Each function returns when its work is complete. They are defined only if
// CLK_BENCH_CUDA is set, so use them under `#if`.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace bench::cuda {

std::shared_ptr<void> allocate(std::size_t bytes);
void copy_bytes(void* to, const void* from, std::size_t bytes);

template <class T>
class array {
 public:
  explicit array(std::size_t count) : array(std::vector<T>(count)) {}
  explicit array(const std::vector<T>& values)
      : size_(values.size()), memory_(allocate(size_ * sizeof(T))) {
    copy_bytes(data(), values.data(), size_ * sizeof(T));
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  void copy_from(const array& other) const { copy_bytes(data(), other.data(), size_ * sizeof(T)); }

  [[nodiscard]] std::vector<T> first(std::size_t count) const {
    std::vector<T> values(count);
    copy_bytes(values.data(), data(), count * sizeof(T));
    return values;
  }

  [[nodiscard]] std::vector<T> to_vector() const { return first(size_); }

 private:
  std::size_t size_;
  std::shared_ptr<void> memory_;
};

using floats = array<float>;
using words = array<std::uint32_t>;

void triad(float scale, const floats& a, const floats& b, const floats& out);
void scatter_add(const words& indexes, const floats& values, const floats& out);
float sum(const floats& values);
float sum_of_squares_above(float threshold, const floats& values, const floats& squares,
                           const floats& kept, bool keeps_scratch);
std::vector<std::uint64_t> histogram(const words& values, int bins);
void scan(const words& values, const words& out);
std::size_t filter_above(float threshold, const floats& values, const floats& out);
void sort(const words& keys, const words& out);

}  // namespace bench::cuda
