// Heat spreads through a plate from two hot spots. Each MPI rank owns a band of rows and keeps it
// on its device; only the rows at the band's edges move.
//
//     mpirun -n 4 heat [picture.png]
#include <mpi.h>
#include <stb_image_write.h>

#include <algorithm>
#include <clk/clk.hpp>
#include <cstdint>
#include <iostream>
#include <vector>

constexpr int height = 250;
constexpr int width = 400;
constexpr int steps = 2000;

struct colour {
  std::uint8_t red, green, blue;
};

/// Black through red and yellow to white.
colour glow(float temperature) {
  const auto channel = [=](float start) {
    return static_cast<std::uint8_t>(255 * std::clamp(3 * temperature - start, 0.0f, 1.0f));
  };
  return {channel(0), channel(1), channel(2)};
}

constexpr bool is_heated(int y, int x) {
  const auto within = [=](int centre_y, int centre_x, int radius) {
    return (y - centre_y) * (y - centre_y) + (x - centre_x) * (x - centre_x) < radius * radius;
  };
  return within(100, 140, 30) || within(160, 260, 18);
}

constexpr int first_row(int rank, int ranks) { return height * rank / ranks; }

/// Sends one row of `band` to a neighbour, and stores the opposite neighbour's in a halo row.
void pass_row(const clk::buffer<float>& band, int sent_row, int to, int halo_row, int from) {
  const auto row = [&](int index, int neighbour) {
    return band.slice(index * width, neighbour == MPI_PROC_NULL ? 0 : width);
  };
  const auto sent = row(sent_row, to).read();
  std::vector<float> received(row(halo_row, from).size());
  MPI_Sendrecv(sent.data(), static_cast<int>(sent.size()), MPI_FLOAT, to, 0, received.data(),
               static_cast<int>(received.size()), MPI_FLOAT, from, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
  row(halo_row, from).assign(received);
}

/// This rank's rows of the picture.
clk::buffer<colour> simulate(int rank, int ranks) {
  const int top = first_row(rank, ranks);
  const int rows = first_row(rank + 1, ranks) - top;
  const int above = rank > 0 ? rank - 1 : MPI_PROC_NULL;
  const int below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;

  // Rows 0 and rows + 1 are halos. The plate's rim stays at zero.
  clk::buffer<float> now((rows + 2) * width), next((rows + 2) * width);
  for (int step = 0; step < steps; ++step) {
    pass_row(now, 1, above, rows + 1, below);
    pass_row(now, rows, below, 0, above);
    clk::parallel_for({rows, width - 2}, [=](int y, int x) {
      const int at = (y + 1) * width + x + 1;
      const float mean = (now[at - 1] + now[at + 1] + now[at - width] + now[at + width]) / 4;
      next[at] = is_heated(top + y, x + 1) ? 1.0f : mean;
    });
    now.swap(next);
  }

  clk::buffer<colour> pixels(rows * width, clk::uninitialized);
  clk::parallel_for(pixels.size(), [=](int i) { pixels[i] = glow(now[width + i]); });
  return pixels;
}

/// The whole picture on rank 0.
std::vector<colour> gather(std::span<const colour> band, int ranks) {
  constexpr int row_bytes = width * sizeof(colour);
  std::vector<int> sizes(ranks), offsets(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    offsets[rank] = first_row(rank, ranks) * row_bytes;
    sizes[rank] = first_row(rank + 1, ranks) * row_bytes - offsets[rank];
  }
  std::vector<colour> picture(height * width);
  MPI_Gatherv(band.data(), static_cast<int>(band.size_bytes()), MPI_BYTE, picture.data(),
              sizes.data(), offsets.data(), MPI_BYTE, 0, MPI_COMM_WORLD);
  return picture;
}

int main(int argc, char** argv) {
  int threading = 0, rank = 0, ranks = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);  // drivers have threads
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const char* path = argc > 1 ? argv[1] : "heat.png";
  try {
    if (ranks > height) throw std::runtime_error("there are more ranks than rows");
    const std::vector<colour> picture = gather(simulate(rank, ranks).read(), ranks);
    if (rank == 0) {
      if (stbi_write_png(path, width, height, 3, picture.data(), 0) == 0) {
        throw std::runtime_error(std::string("cannot write ") + path);
      }
      std::cout << "wrote " << path << "; rank 0 of " << ranks << " ran on "
                << clk::current_device().name() << " and sent it "
                << clk::statistics().bytes_to_device << " bytes\n";
    }
  } catch (const std::exception& problem) {
    std::cerr << "rank " << rank << ": " << problem.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
