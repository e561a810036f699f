// What the CUDA peers share.
#pragma once

#include <stdexcept>

#include "cuda_peers.hpp"

namespace bench::cuda {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

inline void finish() {
  check(cudaGetLastError());
  check(cudaDeviceSynchronize());
}

/// Memory that is kept between calls, so that no peer is timed allocating.
struct scratch {
  using value_type = char;

  char* allocate(std::size_t bytes) {
    if (bytes > size) {
      memory = cuda::allocate(bytes);
      size = bytes;
    }
    return static_cast<char*>(memory.get());
  }
  void deallocate(char*, std::size_t) {}

  std::shared_ptr<void> memory;
  std::size_t size = 0;
};

inline scratch working_space, result_space;

/// A CUB algorithm is called twice, first to ask how much space it needs.
template <class Algorithm>
void run_cub(Algorithm algorithm) {
  std::size_t bytes = 0;
  check(algorithm(nullptr, bytes));
  check(algorithm(working_space.allocate(bytes), bytes));
}

/// The same for an algorithm whose few results are wanted on the host.
template <class T, class Algorithm>
std::vector<T> fetch_from_cub(std::size_t count, Algorithm algorithm) {
  T* on_device = reinterpret_cast<T*>(result_space.allocate(count * sizeof(T)));
  run_cub([&](void* space, std::size_t& bytes) { return algorithm(space, bytes, on_device); });
  std::vector<T> results(count);
  check(cudaMemcpy(results.data(), on_device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return results;
}

}  // namespace bench::cuda
