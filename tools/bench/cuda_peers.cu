#include <thrust/copy.h>
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/transform.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "cuda_support.cuh"

namespace bench::cuda {
namespace {

constexpr int block = 256;

template <class T>
int count_of(const array<T>& values) {
  return static_cast<int>(values.size());
}

struct above {
  float threshold;
  __device__ bool operator()(float value) const { return value > threshold; }
};

struct square {
  __device__ float operator()(float value) const { return value * value; }
};

__global__ void triad_kernel(int count, float scale, const float* a, const float* b, float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) out[i] = a[i] + scale * b[i];
}

__global__ void scatter_kernel(int count, const std::uint32_t* indexes, const float* in,
                               float* out) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) atomicAdd(&out[indexes[i]], in[i]);
}

}  // namespace

void triad(float scale, const floats& a, const floats& b, const floats& out) {
  triad_kernel<<<count_of(a) / block, block>>>(count_of(a), scale, a.data(), b.data(), out.data());
  finish();
}

void scatter_add(const words& indexes, const floats& values, const floats& out) {
  const int count = count_of(values);
  scatter_kernel<<<count / block, block>>>(count, indexes.data(), values.data(), out.data());
  finish();
}

float sum(const floats& values) {
  return fetch_from_cub<float>(1, [&](void* space, std::size_t& bytes, float* total) {
    return cub::DeviceReduce::Sum(space, bytes, values.data(), total, count_of(values));
  })[0];
}

float sum_of_squares_above(float threshold, const floats& values, const floats& squares,
                           const floats& kept, bool keeps_scratch) {
  const auto three_calls = [&](const auto& policy) {
    float* last = thrust::transform(policy, values.data(), values.data() + values.size(),
                                    squares.data(), square{});
    last = thrust::copy_if(policy, squares.data(), last, kept.data(), above{threshold});
    return thrust::reduce(policy, kept.data(), last);
  };
  return keeps_scratch ? three_calls(thrust::cuda::par(working_space))
                       : three_calls(thrust::cuda::par);
}

std::vector<std::uint64_t> histogram(const words& values, int bins) {
  const auto counts =
      fetch_from_cub<unsigned>(bins, [&](void* space, std::size_t& bytes, unsigned* out) {
        return cub::DeviceHistogram::HistogramEven(space, bytes, values.data(), out, bins + 1, 0U,
                                                   static_cast<unsigned>(bins), count_of(values));
      });
  return {counts.begin(), counts.end()};
}

void scan(const words& values, const words& out) {
  run_cub([&](void* space, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(space, bytes, values.data(), out.data(), count_of(values));
  });
  finish();
}

std::size_t filter_above(float threshold, const floats& values, const floats& out) {
  return fetch_from_cub<int>(1, [&](void* space, std::size_t& bytes, int* kept) {
    return cub::DeviceSelect::If(space, bytes, values.data(), out.data(), kept, count_of(values),
                                 above{threshold});
  })[0];
}

void sort(const words& keys, const words& out) {
  run_cub([&](void* space, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortKeys(space, bytes, keys.data(), out.data(), count_of(keys));
  });
  finish();
}

}  // namespace bench::cuda
