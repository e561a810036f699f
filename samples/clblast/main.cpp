// Hands clk buffers to CLBlast and takes the result back. Nothing is copied on the way.
#include <clblast.h>

#include <clk/clk.hpp>
#include <iostream>

int main() try {
  constexpr std::size_t rows = 4;
  constexpr std::size_t columns = 1000;
  clk::buffer<float> matrix(rows * columns), ones(columns, 1.0f), sums(rows);
  clk::parallel_for({rows, columns}, [=](std::size_t row, std::size_t column) {
    matrix[row * columns + column] = static_cast<float>(row * column);
  });

  // Later uses of these buffers wait for whatever CLBlast puts on this queue.
  const clk::queue queue;
  cl_command_queue native_queue = queue.native();
  const clblast::StatusCode status = clblast::Gemv(
      clblast::Layout::kRowMajor, clblast::Transpose::kNo, rows, columns, 1.0f, matrix.native(), 0,
      columns, ones.native(), 0, 1, 0.0f, sums.native(), 0, 1, &native_queue);
  if (status != clblast::StatusCode::kSuccess) {
    std::cerr << "CLBlast failed with status " << static_cast<int>(status) << '\n';
    return 1;
  }

  clk::parallel_for(rows, [=](std::size_t row) { sums[row] /= columns; });
  std::cout << "row means: " << sums << '\n';
  const clk::counters moved = clk::statistics();
  std::cout << moved.bytes_to_device << " bytes went to the device, " << moved.bytes_to_host
            << " came back\n";
} catch (const clk::error& problem) {
  std::cerr << problem.what() << '\n';
  return 1;
}
