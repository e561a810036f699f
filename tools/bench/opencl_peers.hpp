// Plain OpenCL on clk's current device, in a context of its own. The kernels are in peers.cl.
#pragma once

#include <CL/cl.h>

#include <cstddef>
#include <initializer_list>
#include <vector>

namespace bench::opencl {

void check(cl_int status);
cl_command_queue queue();
void finish();
cl_mem allocate(std::size_t bytes);

template <class T>
class array {
 public:
  explicit array(std::size_t count) : array(std::vector<T>(count)) {}
  explicit array(const std::vector<T>& values)
      : size_(values.size()), memory_(allocate(size_ * sizeof(T))) {
    write(values);
  }
  array(const array&) = delete;
  array& operator=(const array&) = delete;
  ~array() { clReleaseMemObject(memory_); }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] cl_mem memory() const { return memory_; }

  void write(const std::vector<T>& values) const {
    check(clEnqueueWriteBuffer(queue(), memory_, CL_TRUE, 0, size_ * sizeof(T), values.data(), 0,
                               nullptr, nullptr));
  }

  void read(std::vector<T>& values) const {
    check(clEnqueueReadBuffer(queue(), memory_, CL_TRUE, 0, values.size() * sizeof(T),
                              values.data(), 0, nullptr, nullptr));
  }

  void copy_from(const array& source) const {
    check(clEnqueueCopyBuffer(queue(), source.memory_, memory_, 0, 0, size_ * sizeof(T), 0, nullptr,
                              nullptr));
    finish();
  }

  [[nodiscard]] std::vector<T> first(std::size_t count) const {
    std::vector<T> values(count);
    read(values);
    return values;
  }

  [[nodiscard]] std::vector<T> to_vector() const { return first(size_); }

 private:
  std::size_t size_;
  cl_mem memory_;
};

/// How division and square root round: `exact` as in C++ and clk, `loose` as OpenCL does by
/// default.
enum class rounding { exact, loose };

class kernel {
 public:
  /// The sizes are in OpenCL's order, the fastest dimension first.
  kernel(const char* name, std::initializer_list<std::size_t> global,
         std::initializer_list<std::size_t> local = {256}, rounding how = rounding::exact);
  kernel(const kernel&) = delete;
  kernel& operator=(const kernel&) = delete;
  ~kernel() { clReleaseKernel(kernel_); }

  template <class... Argument>
  void enqueue(const Argument&... arguments) const {
    cl_uint position = 0;
    (set(position++, arguments), ...);
    check(clEnqueueNDRangeKernel(queue(), kernel_, global_.size(), nullptr, global_.data(),
                                 local_.data(), 0, nullptr, nullptr));
  }

  template <class... Argument>
  void operator()(const Argument&... arguments) const {
    enqueue(arguments...);
    finish();
  }

 private:
  template <class T>
  void set(cl_uint position, const T& value) const {
    check(clSetKernelArg(kernel_, position, sizeof(T), &value));
  }

  template <class T>
  void set(cl_uint position, const array<T>& values) const {
    cl_mem memory = values.memory();
    check(clSetKernelArg(kernel_, position, sizeof(cl_mem), static_cast<const void*>(&memory)));
  }

  cl_kernel kernel_;
  std::vector<std::size_t> global_, local_;
};

}  // namespace bench::opencl
