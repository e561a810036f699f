#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <clk/clk.hpp>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <vector>

namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(Groups, IdsAndSizesCountFromTheSlowestDimension) {
  using record = std::array<std::size_t, 18>;
  const clk::buffer<record> seen(4 * 6 * 10);
  clk::parallel_for(clk::groups({4, 6, 10}, {2, 3, 5}), [=](clk::item<3> it) {
    record& own = seen[(it.global_id(0) * 6 + it.global_id(1)) * 10 + it.global_id(2)];
    for (int d = 0; d < 3; ++d) {
      own[d] = it.local_id(d);
      own[3 + d] = it.group_id(d);
      own[6 + d] = it.local_size(d);
      own[9 + d] = it.global_size(d);
      own[12 + d] = it.group_count(d);
    }
    own[15] = it.local_linear_id();
    own[16] = it.local_linear_size();
    own[17] = it.exclusive_scan(std::size_t{1});
  });
  for (std::size_t i = 0; i < seen.size(); ++i) {
    const std::size_t z = i / 60, y = i / 10 % 6, x = i % 10;
    const std::size_t linear = (z % 2 * 3 + y % 3) * 5 + x % 5;
    ASSERT_EQ(seen[i], (record{z % 2, y % 3, x % 5, z / 2, y / 3, x / 5, 2, 3, 5, 4, 6, 10, 2, 2, 2,
                               linear, 30, linear}));
  }
}

TEST(Groups, BarrierSharesALocalTile) {
  constexpr std::size_t rows = 16, columns = 24;
  const clk::buffer<std::size_t> transposed(rows * columns);
  const clk::queue queue;
  queue.parallel_for(clk::groups({rows, columns}, {8, 8}), [=](clk::item<2> it) {
    CLK_LOCAL std::size_t tile[8][9];
    const std::size_t y = it.local_id(0), x = it.local_id(1);
    tile[y][x] = it.global_id(0) * columns + it.global_id(1);
    it.barrier();
    transposed[(it.group_id(1) * 8 + y) * rows + it.group_id(0) * 8 + x] = tile[x][y];
  });
  for (std::size_t i = 0; i < transposed.size(); ++i) {
    ASSERT_EQ(transposed[i], i % rows * columns + i / rows);
  }
}

TEST(Groups, EachLocalBufferHasItsOwnMemory) {
  const clk::buffer<int> out(60);
  for (const int size : {1, 5, 12}) {
    const clk::local_buffer<int> ids(size);
    const clk::local_buffer<short> tens(size);
    clk::parallel_for(clk::groups(60, size), [=](clk::item<1> it) {
      ids[it.local_id()] = static_cast<int>(it.global_id());
      tens[it.local_id()] = static_cast<short>(10 * it.local_id());
      it.barrier();
      const std::size_t mirror = ids.size() - 1 - it.local_id();
      out[it.global_id()] = 1000 * ids[mirror] + tens[mirror];
    });
    for (int i = 0; i < 60; ++i) {
      const int mirror = size - 1 - i % size;
      ASSERT_EQ(out[i], 1000 * (i - i % size + mirror) + 10 * mirror);
    }
  }
}

}  // namespace

CLK_KERNEL void sum_groups(clk::item<1> it, std::span<const int> in, std::span<int> sums) {
  const int sum = it.reduce(in[it.global_id()], std::plus{});
  if (it.local_id() == 0) sums[it.group_id()] = sum;
}

namespace {

TEST(Groups, NamedKernelTakesAnItem) {
  const clk::buffer<int> in{1, 2, 3, 4, 5, 6};
  const clk::buffer<int> sums(2);
  clk::launch<sum_groups>(clk::groups(6, 3), in, sums);
  EXPECT_EQ(sums.to_vector(), (std::vector{6, 15}));
}

/// A polynomial hash: joining is associative but does not commute. `Padding` sets its size.
template <std::size_t Padding>
struct digest {
  std::uint16_t hash = 0;
  std::uint16_t scale = 1;
  std::array<std::uint8_t, Padding> last{};

  static digest of(std::size_t i) {
    digest result{static_cast<std::uint16_t>(i * i + 7), 31, {}};
    result.last[Padding - 1] = static_cast<std::uint8_t>(i);
    return result;
  }
  friend digest operator+(const digest& a, const digest& b) {
    return {static_cast<std::uint16_t>(1U * a.hash * b.scale + b.hash),
            static_cast<std::uint16_t>(1U * a.scale * b.scale), b.last};
  }
  bool operator==(const digest&) const = default;
};

template <class T>
void expect_ordered_collectives(std::initializer_list<std::size_t> group_sizes) {
  for (const std::size_t size : group_sizes) {
    const clk::buffer<std::array<T, 4>> results(2 * size);
    clk::parallel_for(clk::groups(2 * size, size), [=](clk::item<1> it) {
      const T own = T::of(it.global_id());
      results[it.global_id()] = {it.reduce(own), it.inclusive_scan(own),
                                 it.exclusive_scan(own, T::of(99)),
                                 it.broadcast(own, it.local_size() / 2)};
    });
    for (std::size_t first : {std::size_t{0}, size}) {
      T total;
      for (std::size_t i = first; i < first + size; ++i) total = total + T::of(i);
      T inclusive;
      T exclusive = T::of(99);
      for (std::size_t i = first; i < first + size; ++i) {
        inclusive = inclusive + T::of(i);
        ASSERT_EQ(results[i], (std::array{total, inclusive, exclusive, T::of(first + size / 2)}))
            << "item " << i << ", group size " << size;
        exclusive = exclusive + T::of(i);
      }
    }
  }
}

TEST(Collectives, KeepOrderForAnyGroupSize) { expect_ordered_collectives<digest<2>>({1, 33, 601}); }

TEST(Collectives, UseSubGroups) {
  if (std::getenv("HAS_SUB_GROUPS") == nullptr) GTEST_SKIP();
  const clk::buffer<unsigned> width(1);
  clk::parallel_for(clk::groups(64, 64), [=](clk::item<1> it) {
    unsigned lanes = 0;
#ifdef __CLKC__
    lanes = clk::detail::cl::clk_shuffle_width();
#endif
    if (it.global_id() == 0) width[0] = lanes;
  });
  EXPECT_THAT(width[0], AllOf(testing::Gt(1), testing::Lt(64)));
}

TEST(Collectives, TakeLargeTypes) { expect_ordered_collectives<digest<150>>({37}); }

TEST(Collectives, VoteAndStartFromTheIdentity) {
  const clk::buffer<int> flags{0, 0, 0, 0, 1, 0, 1, 1, 1};
  const clk::buffer<int> votes(9), products(9);
  clk::parallel_for(clk::groups(9, 3), [=](clk::item<1> it) {
    const int flag = flags[it.global_id()];
    const bool any = it.any(flag != 0);
    const bool all = it.all(flag != 0);
    votes[it.global_id()] = (any ? 1 : 0) + (all ? 10 : 0);
    products[it.global_id()] = it.exclusive_scan(flag + 2, std::multiplies{});
  });
  EXPECT_EQ(votes.to_vector(), (std::vector{0, 0, 0, 1, 1, 1, 11, 11, 11}));
  EXPECT_EQ(products.to_vector(), (std::vector{1, 2, 4, 1, 2, 6, 1, 3, 9}));
}

TEST(GroupErrors, SizeMustBeAMultipleOfTheGroupSize) {
  const auto launch = [](int size, int group_size) {
    clk::launch<sum_groups>(clk::groups(size, group_size), clk::buffer<int>(1024),
                            clk::buffer<int>(4));
  };
  EXPECT_THAT([&] { launch(1000, 256); },
              ThrowsMessage<clk::error>(
                  AllOf(HasSubstr("1000"), HasSubstr("256"), HasSubstr("clk::round_up"))));
  EXPECT_THROW(launch(8, 0), clk::error);
  EXPECT_THROW(launch(-8, 4), clk::error);
}

TEST(GroupErrors, RoundUpNeverWrapsAround) {
  static_assert(clk::round_up(1000, 256) == 1024 && clk::round_up(0U, 7) == 0);
  EXPECT_THROW(clk::round_up(INT32_MAX, 256), clk::error);
  EXPECT_THROW(clk::round_up(5, 0), clk::error);
}

TEST(GroupErrors, LimitsAreReportedWithTheirNumbers) {
  const auto launch = [](std::size_t group_size, std::size_t local_bytes) {
    const clk::local_buffer<char> scratch(local_bytes);
    const clk::buffer<char> out(1);
    clk::parallel_for(clk::groups(group_size, group_size), [=](clk::item<1> it) {
      if (it.global_id() == 0) out[0] = scratch[0] = 1;
    }).wait();
  };
  const clk::device device = clk::current_device();
  const std::size_t too_many = 2 * device.max_group_size();
  EXPECT_THAT([&] { launch(too_many, 1); },
              ThrowsMessage<clk::error>(HasSubstr(std::to_string(too_many))));
  EXPECT_THAT([&] { launch(1, 2 * device.local_memory_size()); },
              ThrowsMessage<clk::error>(HasSubstr(std::to_string(device.local_memory_size()))));
}

TEST(GroupErrors, AFixedArrayLargerThanAStackIsReportedToo) {
  const clk::buffer<int> out(8);
  const auto launch = [&] {
    clk::parallel_for(clk::groups(8, 8), [=](clk::item<1> it) {
      CLK_LOCAL int huge[16 << 20];
      huge[it.local_id()] = 1;
      it.barrier();
      out[it.global_id()] = huge[out[it.global_id()]];
    }).wait();
  };
  EXPECT_THAT(launch, ThrowsMessage<clk::error>(HasSubstr("67108864 bytes of local memory")));
}

TEST(GroupErrors, ALoopThatWaitsForDataEndsAfterAFault) {
  const clk::buffer<int> values{1, 2, 3, 4, 5, 6, 7, 8};
  const clk::buffer<int> out(8);
  const auto search = [&](int wanted) {
    clk::parallel_for(clk::groups(8, 4), [=](clk::item<1> it) {
      std::size_t first = 0;
      while (!it.any(values[first + it.local_id()] == wanted)) first += 4;
      out[it.global_id()] = static_cast<int>(first);
    }).wait();
  };
  EXPECT_THAT([&] { search(9); }, ThrowsMessage<clk::error>(HasSubstr("out of range for size 8")));
  search(6);
  EXPECT_THAT(out.to_vector(), testing::Each(4));
}

TEST(GroupErrors, AFaultBetweenBarriersEndsTheLaunch) {
  const clk::local_buffer<int> scratch(8);
  const clk::buffer<int> out(16);
  const auto launch = [&](std::size_t shift) {
    clk::parallel_for(clk::groups(16, 8), [=](clk::item<1> it) {
      scratch[it.local_id()] = 1;
      it.barrier();
      const int next = scratch[it.local_id() + shift];
      it.barrier();
      out[it.global_id()] = next;
    }).wait();
  };
  EXPECT_THAT([&] { launch(1); }, ThrowsMessage<clk::error>(HasSubstr("groups_test.cpp")));
  launch(0);
  EXPECT_EQ(out.to_vector(), std::vector(16, 1));
}

TEST(GroupErrors, HostReportsABarrierThatSomeItemsMiss) {
  const clk::buffer<int> waits{1, 0, 1, 1};
  const auto launch = [&] {
    clk::queue(clk::host_device())
        .parallel_for(clk::groups(4, 4),
                      [=](clk::item<1> it) {
                        if (waits[it.global_id()] != 0) it.barrier();
                      })
        .wait();
  };
  EXPECT_THAT(launch, ThrowsMessage<clk::error>(HasSubstr("3 of the 4 items")));
}

}  // namespace
