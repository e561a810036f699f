// Chains of element-wise launches. Run it with CLK_BUILD=wait, so that a chain is fused soon.
#include <chrono>
#include <functional>
#include <random>
#include <thread>

#include "checks.hpp"

namespace {

using words = clk::buffer<unsigned>;

/// Repeats `round` until its launches are fused, or long after they would have been. Gives the most
/// that one round fused.
template <class Round>
std::uint64_t most_fused_in(const Round& round, std::uint64_t enough) {
  std::uint64_t most = 0;
  for (int i = 0; i < 400 && most < enough && !testing::Test::HasFailure(); ++i) {
    const std::uint64_t before = clk::statistics().fused_launches;
    round();
    clk::finish();
    most = std::max(most, clk::statistics().fused_launches - before);
  }
  return most;
}

struct body {
  float position, speed;

  void move(float time) { position += speed * time; }
};

TEST(Fusion, JoinsAChainAndRoundsAsItsStepsWould) {
  for (const int n : {1003, 70'001}) {
    const clk::buffer<float> force(n, 1.1f), scaled(n);
    const clk::buffer<body> bodies(n);
    body expected{};
    float time = 0;
    const auto round = [&] {
      time += 0.37f;
      clk::parallel_for(n, [=](std::size_t i) { scaled[i] = force[i] * time; });
      clk::parallel_for(n, [=](int i) { bodies[i].speed -= scaled[i]; });
      clk::parallel_for(n, [=](unsigned i) { bodies[i].move(0.5f); });
      const volatile float product = 1.1f * time;
      expected.speed -= product;
      expected.move(0.5f);
    };
    EXPECT_EQ(most_fused_in(round, 3), 3);
    for (const body& each : bodies.to_vector()) {
      ASSERT_EQ(each.speed, expected.speed);
      ASSERT_EQ(each.position, expected.position);
    }
  }
}

TEST(Fusion, JoinsViewsOverRanges) {
  const int rows = 203, columns = 150;
  const words cells(rows * columns);
  const clk::view grid(cells, rows, columns);
  unsigned rounds = 0;
  const auto round = [&] {
    const clk::range inner_rows(1, rows - 1), inner_columns(2, columns);
    clk::parallel_for({inner_rows, inner_columns}, [=](int r, int c) { grid(r, c) += r; });
    clk::parallel_for({inner_rows, inner_columns}, [=](int r, int c) { grid(r, c) += c; });
    ++rounds;
  };
  EXPECT_EQ(most_fused_in(round, 2), 2);
  for (int r = 0; r < rows; ++r) {
    for (int c = 0; c < columns; ++c)
      ASSERT_EQ(grid(r, c), r >= 1 && r < rows - 1 && c >= 2 ? rounds * (r + c) : 0);
  }
}

void mix(const words& to, const words& from, unsigned shift, std::size_t count) {
  clk::parallel_for(count, [=](std::size_t i) { to[i] = 3 * to[i] + from[i + shift]; });
}

void mix_pairs(const words& to, const words& from, std::size_t count) {
  clk::parallel_for(count, [=](std::size_t i) { to[i] = 3 * to[i] + (from[i] ^ from[i + 1]); });
}

TEST(Fusion, KeepsApartWhatCrossesItems) {
  constexpr std::size_t count = 20'000;
  std::mt19937 random(1);
  const std::uint64_t before = clk::statistics().fused_launches;
  for (int program = 0; program < 8; ++program) {
    std::vector<std::vector<unsigned>> expected(3, std::vector<unsigned>(count + 2));
    std::vector<words> all;
    for (std::vector<unsigned>& each : expected) {
      std::ranges::generate(each, std::ref(random));
      all.emplace_back(each);
    }
    const unsigned seed = random();
    for (int round = 0; round < 60; ++round) {
      std::mt19937 choose(seed);
      std::vector<std::function<void()>> on_host;  // which would break the chain
      for (int step = 0; step < 5; ++step) {
        const std::size_t to = choose() % 3, from = (to + 1 + choose() % 2) % 3;
        const unsigned kind = choose() % 6;
        const unsigned offset = kind == 0, shift = kind == 1;
        const words target = all[to].slice(offset, count + 2 - offset);
        kind == 2 ? mix_pairs(target, all[from], count) : mix(target, all[from], shift, count);
        on_host.emplace_back([=, &expected] {
          for (std::size_t i = 0; i < count; ++i) {
            unsigned& result = expected[to][i + offset];
            result =
                3 * result + (expected[from][i + shift] ^ (kind == 2 ? expected[from][i + 1] : 0));
          }
        });
      }
      for (const auto& step : on_host) step();
      clk::finish();
    }
    for (std::size_t i = 0; i < all.size(); ++i) ASSERT_EQ(all[i].to_vector(), expected[i]);
  }
  EXPECT_GT(clk::statistics().fused_launches, before);
}

TEST(Fusion, JoinsGathersAndFailsAsTheyWouldApart) {
  constexpr int n = 30'000;
  const clk::buffer<int> table(counting(n)), near(counting(n)), far(counting(n)), a(n), b(n), c(n);
  std::array<clk::event, 3> done;
  const int line = __LINE__;
  const auto round = [&] {
    done[0] = clk::parallel_for(n, [=](int i) { a[i] = table[near[i]]; });
    done[1] = clk::parallel_for(n, [=](int i) { b[i] = 2 * table[far[i]]; });
    done[2] = clk::parallel_for(n, [=](int i) { c[i] = a[i] + table[near[i]]; });
  };
  ASSERT_EQ(most_fused_in(round, 3), 3);
  // The records of so many launches wrap round the end of the log.
  for (int bad = 0, fused = 0; bad < 700 && fused < 3 * 180; ++bad) {
    const std::uint64_t before = clk::statistics().fused_launches;
    near[bad] = 7;
    far[bad] = n + bad;
    round();
    ASSERT_THAT(error_from([&] { done[1].wait(); }),
                AllOf(HasSubstr("fusion_test.cpp:" + std::to_string(line + 3)),
                      HasSubstr("index " + std::to_string(n + bad) + " is out of range"),
                      HasSubstr("work-item " + std::to_string(bad) + " ")));
    ASSERT_NO_THROW(done[0].wait());
    ASSERT_NO_THROW(done[2].wait());
    ASSERT_EQ(c[bad], 14);
    far[bad] = 0;
    fused += static_cast<int>(clk::statistics().fused_launches - before);
    ASSERT_GE(fused, bad / 2);
  }
}

class KnownChain : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(most_fused_in([&] { fill(1), double_up(x); }, 2), 2);
  }

  clk::event fill(unsigned value) const {
    return clk::parallel_for(x.size(), [x = x, value](std::size_t i) { x[i] = value; });
  }
  clk::event double_up(const words& from) const {
    return clk::parallel_for(x.size(), [x = x, from](std::size_t i) { x[i] = 2 * from[i]; });
  }

  const words x = words(50'000);
};

TEST_F(KnownChain, MayEndEarly) {
  fill(2).wait();
  EXPECT_EQ(x.to_vector().back(), 2);
  fill(3);
  EXPECT_EQ(x.to_vector().back(), 3);
  const clk::event first = fill(4);
  double_up(x);
  while (!first.done()) std::this_thread::yield();
  EXPECT_EQ(x.to_vector().back(), 8);
  fill(5);
  clk::queue().parallel_for(1, [x = x](int) { ++x[0]; });
  EXPECT_EQ(x.to_vector().front(), 6);
}

TEST_F(KnownChain, IsNotWaitedForIfNothingFollows) {
  const std::uint64_t before = clk::statistics().fused_launches;
  fill(2);
  std::this_thread::sleep_for(std::chrono::milliseconds(300));
  double_up(x);
  EXPECT_EQ(x.to_vector().back(), 4);
  EXPECT_EQ(clk::statistics().fused_launches, before);
}

TEST_F(KnownChain, FailsAtTheStepThatFails) {
  const clk::event first = fill(2);
  const clk::event second = double_up(words(x.size() - 1));
  EXPECT_NO_THROW(first.wait());
  EXPECT_THAT(error_from([&] { second.wait(); }),
              AllOf(HasSubstr("fusion_test.cpp:"), HasSubstr("index 49999 is out of range")));
}

}  // namespace
