#include <cublas_v2.h>
#include <cusparse.h>

#include <type_traits>

#include "cuda_support.cuh"
#include "plain_loops.hpp"

namespace bench::cuda {
namespace {

constexpr float one = 1;
constexpr float zero = 0;

template <class Loop>
__global__ void each_index(int n, Loop loop) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x;
  const int y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x >= n || y >= n) return;
  if constexpr (std::is_invocable_v<Loop, int>) {
    loop(x);
  } else {
    loop(y, x);
  }
}

template <class Status>
void require(Status status) {
  if (status != 0) throw std::runtime_error("cuBLAS or cuSPARSE failed");
}

template <class Handle, auto Create>
Handle handle() {
  static Handle made = nullptr;
  if (made == nullptr) require(Create(&made));
  return made;
}

}  // namespace

template <class Loop>
void run_plainly(int n, const Loop& loop) {
  if (std::is_invocable_v<Loop, int>) {
    each_index<<<(n + 255) / 256, 256>>>(n, loop);
  } else {
    each_index<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8)>>>(n, loop);
  }
  finish();
}

template void run_plainly(int, const plain::product<float*>&);
template void run_plainly(int, const plain::distances<float*>&);
template void run_plainly(int, const plain::weighted_rows<float*>&);
template void run_plainly(int, const plain::normalised_rows<float*>&);
template void run_plainly(int, const plain::window<float*>&);
template void run_plainly(int, const plain::sparse_rows<float*, std::uint32_t*>&);

// cuBLAS takes matrices by columns, so it sees each as its transpose.

void product(int n, const floats& a, const floats& b, const floats& out) {
  require(cublasSgemm(handle<cublasHandle_t, cublasCreate>(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n,
                      &one, b.data(), n, a.data(), n, &zero, out.data(), n));
  finish();
}

void weighted_rows(int n, const floats& a, const floats& b, const floats& out) {
  require(cublasSgemv(handle<cublasHandle_t, cublasCreate>(), CUBLAS_OP_T, n, n, &one, a.data(), n,
                      b.data(), 1, &zero, out.data(), 1));
  finish();
}

void sparse_rows(const words& starts, const words& columns, const floats& values, const floats& x,
                 const floats& out) {
  const auto library = handle<cusparseHandle_t, cusparseCreate>();
  cusparseSpMatDescr_t matrix = nullptr;
  cusparseDnVecDescr_t from = nullptr;
  cusparseDnVecDescr_t to = nullptr;
  require(cusparseCreateCsr(&matrix, out.size(), x.size(), values.size(), starts.data(),
                            columns.data(), values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
  require(cusparseCreateDnVec(&from, x.size(), x.data(), CUDA_R_32F));
  require(cusparseCreateDnVec(&to, out.size(), out.data(), CUDA_R_32F));
  const auto call = [&](auto function, auto space) {
    require(function(library, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix, from, &zero, to,
                     CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT, space));
  };
  std::size_t bytes = 0;
  call(cusparseSpMV_bufferSize, &bytes);
  call(cusparseSpMV, working_space.allocate(bytes));
  finish();
  cusparseDestroySpMat(matrix);
  cusparseDestroyDnVec(from);
  cusparseDestroyDnVec(to);
}

}  // namespace bench::cuda
