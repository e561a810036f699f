#include "cuda_support.cuh"

namespace bench::cuda {

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpy(to, from, bytes, cudaMemcpyDefault));
  finish();
}

}  // namespace bench::cuda
