// Ranges that a kernel only fills: they are not uploaded, and a CPU may stream them past its cache.
// Whatever the kernel does not set must keep its value.
#include <cstring>
#include <random>
#include <span>
#include <stop_token>

#include "checks.hpp"

namespace {

constexpr int untouched = -7;

template <class Launch>
std::uint64_t bytes_uploaded_by(Launch launch) {
  const std::uint64_t before = clk::statistics().bytes_to_device;
  launch();
  return clk::statistics().bytes_to_device - before;
}

/// Leaves other numbers in the device memory that the next launch of this size will reuse.
void soil_device_memory(std::size_t size) {
  ints scrap(size);
  clk::parallel_for(size, [&](std::size_t i) { scrap[i] = 12345; });
}

struct point {
  int x, y, z;
  bool operator==(const point&) const = default;
};

TEST(Output, IsNotUploadedIfTheLaunchSetsAllOfIt) {
  const ints in = counting(6000);
  ints transposed(6000, untouched);
  EXPECT_EQ(bytes_uploaded_by([&] {
              const int rows = 60, columns = 100;
              clk::parallel_for({rows, columns}, [&](int y, int x) {
                transposed[x * rows + y] = in[y * columns + x];
              });
            }),
            if_copied(sizeof(int) * in.size()));
  for (int at = 0; at < 6000; ++at) ASSERT_EQ(transposed[at], at % 60 * 100 + at / 60);

  const clk::buffer<point> points(std::vector<point>(1000));
  std::ranges::fill(points, point{1, 1, 1});
  EXPECT_EQ(bytes_uploaded_by([&] {
              clk::parallel_for(1000, [=](int i) {
                if (i % 2 == 0) {
                  points[i] = {i, 0, 0};
                  return;
                }
                points[i].x = i;
                points[i].y = points.size() > 5 ? 0 : 1;
                points[i].z = 0;
              });
            }),
            0);
  for (int i = 0; i < 1000; ++i) ASSERT_EQ(points[i], (point{i, 0, 0}));
}

// Only a launch that has proved its bounds can skip the upload.
TEST(Output, IsProvedByAGuardThatFollowsItsIndex) {
  const int rows = 30, columns = 700;
  const ints in = counting(21'000);
  ints out(in.size());
  EXPECT_EQ(bytes_uploaded_by([&] {
              clk::parallel_for({rows, columns}, [&](int y, int x) {
                const int at = y * columns + x;
                if (y == 0 || y == rows - 1 || x == 0 || x == columns - 1) {
                  out[at] = in[at];
                } else {
                  out[at] = (in[at - 1] + in[at + 1] + in[at - columns] + in[at + columns]) / 4;
                }
              });
            }),
            if_copied(sizeof(int) * in.size()));
  EXPECT_EQ(out, in);
}

TEST(Output, IsProvedByGuardsOnSumsAndOnPartsOfItsIndex) {
  int rows = 30, columns = 700;
  const ints in = counting(21'000);
  ints out(in.size());
  EXPECT_EQ(bytes_uploaded_by([&] {
              clk::parallel_for(rows * columns, [&](int at) {
                const int y = at / columns, x = at % columns;
                const bool is_inner = y > 0 && y + 1 < rows && x - 1 >= 0 && x + 1 < columns;
                out[at] = is_inner ? (in[at - columns - 1] + in[at + columns + 1]) / 2 : in[at];
              });
            }),
            if_copied(sizeof(int) * in.size()));
  EXPECT_EQ(out, in);
}

TEST(Output, KeepsWhatTheLaunchDoesNotReach) {
  constexpr int size = 3000;
  const auto expect_kept = [&](int kept, const auto& launch) {
    soil_device_memory(size);
    ints out(size, untouched);
    launch(std::span(out));
    EXPECT_EQ(std::ranges::count(out, untouched), kept);
    EXPECT_EQ(std::ranges::count(out, 1), size - kept);
  };
  using range = std::span<int>;
  expect_kept(1, [](range out) { clk::parallel_for(size - 1, [=](int i) { out[i + 1] = 1; }); });
  expect_kept(1500, [](range out) { clk::parallel_for(1500, [=](int i) { out[2 * i] = 1; }); });
  expect_kept(3, [](range out) {
    clk::parallel_for({3, 999}, [=](int y, int x) { out[y * 1000 + x] = 1; });
  });
  expect_kept(1, [](range out) {
    clk::parallel_for(size, [=](int i) {
      if (i != 700) out[i] = 1;
    });
  });
  expect_kept(300, [](range out) {
    clk::parallel_for(size, [=](int i) {
      for (int round = 0; round < i % 10; ++round) out[i] = 1;
    });
  });
  expect_kept(size, [](range out) {
    std::stop_source stopped;
    stopped.request_stop();
    clk::parallel_for(size, [=](int i) { out[i] = 1; }, {.stop = stopped.get_token()});
  });
}

TEST(Output, KeepsWhatAFailedLaunchDidNotSet) {
  soil_device_memory(3000);
  const clk::buffer<int> in(2000);
  ints out(3000, untouched);
  EXPECT_THAT(error_from([&] { clk::parallel_for(3000, [&](int i) { out[i] = in[i]; }); }),
              HasSubstr("out of range for size 2000"));
  EXPECT_EQ(std::count(out.begin() + 2000, out.end(), untouched), 1000);
}

TEST(Output, KeepsOtherMembersAndPadding) {
  soil_device_memory(3000);
  std::vector<point> points(1000, {1, 2, 3});
  clk::parallel_for(1000, [&](int i) { points[i].x = points[i].z = 0; });
  EXPECT_EQ(std::ranges::count(points, point{0, 2, 0}), 1000);

  struct padded {
    char letter;
    int number;
  };
  soil_device_memory(2000);
  std::vector<padded> records(1000);
  std::memset(records.data(), 0, sizeof(padded) * records.size());
  clk::parallel_for(1000, [&](int i) {
    records[i].letter = 0;
    records[i].number = 0;
  });
  EXPECT_EQ(std::ranges::count(std::as_bytes(std::span(records)), std::byte{0}), 8000);
}

TEST(Output, MayBeReadThroughAnotherArgument) {
  ints values = counting(3000);
  const std::span<const int> in(values);
  const std::span<int> out(values);
  clk::parallel_for(3000, [=](int i) { out[i] = in[i] + 1; });
  EXPECT_EQ(values, counting(3000, 1));
}

TEST(Output, LandsInPlaceAtAnyAlignment) {
  std::mt19937 random(1);
  const auto below = [&](unsigned limit) { return static_cast<int>(random() % limit); };
  for (int round = 0; round < 40; ++round) {
    const int planes = 1 + below(2), rows = 1 + below(3), columns = 200 + below(3000);
    const int pitch = columns + below(3), first = below(70), skipped = below(70);
    const int size = first + planes * rows * pitch + 70;
    std::vector<point> points(size + skipped, {untouched, 0, 0});
    std::vector<char> letters(size, 'u');
    const auto fill = [=](std::span<point> wide, std::span<char> narrow) {
      return [=](int plane, int row, int column) {
        const int at = first + (plane * rows + row) * pitch + column;
        wide[at] = {plane, row, column};
        narrow[at] = static_cast<char>('a' + column % 20);
      };
    };
    auto expected_points = points;
    auto expected_letters = letters;
    const auto on_host = fill(std::span(expected_points).subspan(skipped), expected_letters);
    for (int i = 0; i < planes * rows * columns; ++i)
      on_host(i / columns / rows, i / columns % rows, i % columns);

    clk::parallel_for({planes, rows, columns}, fill(std::span(points).subspan(skipped), letters));
    ASSERT_EQ(points, expected_points) << round;
    ASSERT_EQ(letters, expected_letters) << round;
  }
}

TEST(Output, MayHaveNeighboursThatAreSetElsewhere) {
  constexpr int size = 5000;
  const clk::buffer<int> forwards(size), shifted(size + 1), backwards(size);
  clk::parallel_for(size, [=](int i) {
    forwards[i] = i;
    shifted[i + 1] = i + 1;
    backwards[size - 1 - i] = size - 1 - i;
  });
  EXPECT_EQ(forwards.to_vector(), counting(size));
  EXPECT_EQ(shifted.to_vector(), counting(size + 1));
  EXPECT_EQ(backwards.to_vector(), counting(size));
}

}  // namespace
